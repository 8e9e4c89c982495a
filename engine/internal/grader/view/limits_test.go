package view

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func nested(open, middle, end string, levels int) string {
	return strings.Repeat(open, levels) + middle + strings.Repeat(end, levels)
}

func padded(start, end string, size int) string {
	return start + strings.Repeat(" ", size-len(start)-len(end)) + end
}

// Each limit lets a file of its size through whole, and stops the next size.
func TestEachLimitInGoAndPython(t *testing.T) {
	t.Parallel()
	truncated := func(e Entry) bool { return e.Truncated }
	refused := func(e Entry) bool { return e.Error != "" }
	lastMemberRefused := func(e Entry) bool {
		return at(e.View, "entries", int(at(e.View, "entry_count").(float64))-1, "view_error") != nil
	}
	noise := sparseNoise(DataGet.InflatedBytes + 1)
	limits := map[string]struct {
		limit   int
		file    func(n int) string
		stopped func(Entry) bool
	}{
		"lines":      {DataGet.Lines, func(n int) string { return strings.Repeat("a\n", n) }, truncated},
		"XML nodes":  {DataGet.XMLNodes, func(n int) string { return "<a> <!---->" + strings.Repeat("<b/>", n-3) + "</a>" }, truncated},
		"XML depth":  {DataGet.XMLDepth, func(n int) string { return nested("<a>", "text", "</a>", n) }, truncated},
		"XML abyss":  {MaxXMLNesting, func(n int) string { return nested("<a>", "", "</a>", n) }, refused},
		"JSON depth": {MaxJSONDepth, func(n int) string { return nested(`{"[":`, "[ ]", "}", n) }, refused},
		"JSON size":  {DataGet.ParsedBytes, func(n int) string { return padded("[1", "]", n) }, refused},
		"key file":   {DataGet.ParsedBytes, func(n int) string { return padded("[a]\n#", "\n", n) }, refused},
		"file size":  {DataGet.FileBytes, func(n int) string { return strings.Repeat("\x00", n) }, refused},
		"gzip size":  {DataGet.InflatedBytes, func(n int) string { return gzipped(noise[:n]) }, refused},
		"gzip ratio": {DataGet.Inflation * 1000, func(n int) string {
			packed := gzipped(strings.Repeat("a", n))
			return packed + strings.Repeat("\x00", 1000-len(packed))
		}, refused},
		"zip member": {DataGet.InflatedBytes, func(n int) string { return zipped(t, "m", noise[:n]) }, lastMemberRefused},
		"zip total": {DataGet.ZipBytes, func(n int) string {
			full := noise[:DataGet.InflatedBytes]
			return zipped(t, "a", full, "b", full, "c", full, "d", full, "e", noise[:n-DataGet.ZipBytes])
		}, lastMemberRefused},
		"zip members": {DataGet.ZipEntries, func(n int) string {
			members := []string{"folder/", ""}
			for i := range n {
				members = append(members, strconv.Itoa(i), "")
			}
			return zipped(t, members...)
		}, truncated},
		"rows": {DataGet.Rows, func(n int) string {
			return testkit.Database(t, fmt.Sprintf("CREATE TABLE t AS SELECT value FROM generate_series(1, %d);", n))
		}, truncated},
		"tables": {DataGet.Tables, func(n int) string {
			statements := ""
			for i := range n {
				statements += fmt.Sprintf("CREATE TABLE t%d(a);", i)
			}
			return testkit.Database(t, statements)
		}, truncated},
		"table size": {DataGet.TableBytes / 2, func(n int) string {
			return testkit.Database(t, fmt.Sprintf("CREATE TABLE t AS SELECT zeroblob(%d);", n))
		}, func(e Entry) bool { return at(e.View, "tables", "t", "error") != nil }},
	}
	files := map[string]string{}
	for name, c := range limits {
		files["at/"+name], files["past/"+name] = c.file(c.limit), c.file(c.limit+1)
	}
	entries, _ := agree(t, files)
	for name, c := range limits {
		assert.False(t, c.stopped(entries["at/"+name]), name)
		assert.True(t, c.stopped(entries["past/"+name]), name)
		assert.NotEmpty(t, entries["at/"+name].Near, name)
	}
}

// Without the limits, each of these would overflow a stack or outlast the test's time.
func TestHostileFilesAreRefused(t *testing.T) {
	t.Parallel()
	const size = 1 << 20
	entries, _ := agree(t, map[string]string{
		"brackets":     strings.Repeat("[", size),
		"tags":         strings.Repeat("<a>", size),
		"bomb":         strings.Repeat(gzipped(strings.Repeat("\x00", 16<<20)), 100),
		"text-comment": "<a>" + strings.Repeat("<!--", size),
		"text-targets": "<a>" + strings.Repeat("<?a ", size),
		"text-spaces":  "<a" + strings.Repeat(" ", size),
		"text-name":    "<a><?" + strings.Repeat("a", size),
		"text-zeros":   "<a>&#" + strings.Repeat("0", size) + "</a>",
		"text-quotes":  `["` + strings.Repeat(`[\"`, size),
		"text-laughs":  `<!DOCTYPE a [<!ENTITY b "ha"><!ENTITY c "&b;&b;&b;">]><a>&c;</a>`,
	})
	for name, entry := range entries {
		if strings.HasPrefix(name, "text-") {
			assert.Equal(t, Text, entry.Format, name)
		} else {
			assert.Contains(t, entry.Error, "more than", name)
		}
	}
}

func TestNearNamesThePartAndTheLimit(t *testing.T) {
	assert.Empty(t, viewOf("a", []byte(strings.Repeat("a\n", 3999))).Near)
	var lines strings.Builder
	for i := range 4000 {
		fmt.Fprintln(&lines, i)
	}
	near := viewOf("a.zip", []byte(zipped(t, "notes", lines.String()))).Near
	assert.Equal(t, `[4000 of at most 5000 lines in "notes"]`, fmt.Sprint(near))
}

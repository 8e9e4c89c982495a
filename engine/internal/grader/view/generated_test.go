package view

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) some(most int, separator string, piece func() string) string {
	pieces := make([]string, g.IntN(most+1))
	for i := range pieces {
		pieces[i] = piece()
	}
	return strings.Join(pieces, separator)
}

func (g generator) element(depth int) string {
	name := g.pick("a", "b", "p:c", "é", "_x.1-2")
	tag := "<" + name + g.some(2, "", func() string {
		return g.pick(` a="1"`, " b = 'x\t&quot;>\r\n'", ` p:a=""`, ` xmlns:q="v" q:z="1"`, ` xml:space="preserve"`, ` xml:space="default"`)
	})
	if depth == 0 {
		tag += ` xmlns:p="u"`
	}
	if depth > 3 || g.IntN(4) == 0 {
		return tag + g.pick("/>", " />")
	}
	return tag + ">" + g.some(5, "", func() string {
		if g.IntN(3) == 0 {
			return g.element(depth + 1)
		}
		return g.pick(" ", "\r\n\t", "text", "&amp;&#x1F600;", "&#32;", "&#13;", "]]", "<![CDATA[]]>", "<![CDATA[ <] ]]>", "<!-- - -->", "<?p?>", "<?p x?y?>", "\u00a0")
	}) + "</" + name + g.pick(">", "\n>")
}

func (g generator) xml() string {
	return g.pick("", `<?xml version="1.0"?>`, "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\n") +
		g.pick("", "", "<!--c-->", "<!DOCTYPE a>", `<!DOCTYPE p:c SYSTEM "s" >`, `<!DOCTYPE a PUBLIC '' "">`,
			`<!DOCTYPE a [<!ELEMENT a (b|(a,b?))*><!ATTLIST a a CDATA " d " b NMTOKENS #IMPLIED>]>`) + g.element(0) + g.pick("", "\n", "<?p?>")
}

func (g generator) json(depth int) string {
	text := func() string {
		return `"` + g.some(3, "", func() string { return g.pick("a", "é", "[", `\"`, `\\`, `\n`, `\ud83d`, `\uDE00`, `\u0000`, "-0") }) + `"`
	}
	switch kind := g.IntN(7); {
	case depth > 3 || kind == 0:
		return g.pick("true", "null", "0", "-12", "2.50", "1e3", "9007199254740991", "123456789.123456789e-3", "1e22")
	case kind == 1:
		return strconv.FormatFloat(math.Float64frombits(g.Uint64()), 'g', []int{-1, -1, 15, 17}[g.IntN(4)], 64)
	case kind == 2:
		return text()
	case kind < 5:
		return "[" + g.some(4, ", ", func() string { return g.json(depth + 1) }) + "]"
	}
	return "{" + g.some(4, ",\r\n", func() string { return text() + ":" + g.json(depth+1) }) + "}"
}

func (g generator) keyFile() string {
	return g.some(8, g.pick("\n", "\r\n"), func() string {
		return g.pick("[g]", " [g h]\u3000", "[[]", "k=v", "\ufeffk\u00a0=\t v ", "k[de]=]", "# c", ";", "", "\v", "k=\r")
	})
}

// mutate damages content in a place or two, with what matters to the parsers.
func (g generator) mutate(content string) string {
	for range 1 + g.IntN(2) {
		at := g.IntN(len(content) + 1)
		end := min(at+g.IntN(3), len(content))
		insert := g.pick("", "", "<", ">", "/", "&", ";", ":", "=", `"`, "'", "-", "--", "?", "!", "[", "]", "]]>", "{", "}", ",", `\`, " ", "\r", "\n", "0", "e", ".", "x", "xml", "\x1f", "\u0085")
		content = content[:at] + insert + content[end:]
	}
	return content
}

// Python reads XML with expat, so this also holds the scanner to a second implementation.
// $AGENTPACK_TEST_SEED tries other cases than the usual ones.
func TestGeneratedFilesInGoAndPython(t *testing.T) {
	t.Parallel()
	seed, _ := strconv.ParseUint(os.Getenv("AGENTPACK_TEST_SEED"), 10, 64)
	g := generator{rand.New(rand.NewPCG(seed, 3))}
	files := map[string]string{}
	for i := range 400 {
		archive := zipped(t, "a.xml", g.xml(), "folder/", "", "é.json", g.json(0))
		originals := map[string]string{
			"a.xml": g.xml(), "b.xml": g.xml(), "markup": g.xml(), "a.json": g.json(0), "ini": g.keyFile(),
			"deep":       nested("[", g.json(0), "]", MaxJSONDepth-1),
			"binary.zip": archive, "binary.gz": gzipped(g.keyFile()) + gzipped(g.xml()), "binary.utf16": inUTF16(g.xml()+"😀", i%2 == 0),
		}
		// The order of a map changes from run to run, and would give one seed other cases each time.
		for _, name := range slices.Sorted(maps.Keys(originals)) {
			content := originals[name]
			// Libraries differ on what they make of a damaged archive.
			if i%4 > 0 && !strings.HasPrefix(name, "binary") {
				content = g.mutate(content)
			}
			files[fmt.Sprintf("%d-%s", i, name)] = content
		}
	}
	entries, _ := agree(t, files)

	outcomes := map[string]int{}
	for _, entry := range entries {
		outcomes[fmt.Sprint(entry.Format, entry.Error != "")]++
	}
	for _, outcome := range []string{"xmlfalse", "jsonfalse", "jsontrue", "keyfilefalse", "textfalse", "zipfalse"} {
		assert.Greater(t, outcomes[outcome], 10, "too few cases end as %s", outcome)
	}
}

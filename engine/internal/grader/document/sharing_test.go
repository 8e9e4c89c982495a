package document

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSharingChangesNoReadingAndTakesOverMostRecords(t *testing.T) {
	for format, write := range map[string]func(records []string) string{
		"text": func(records []string) string { return strings.Join(records, "\n") },
		"csv":  func(records []string) string { return strings.Join(records, "\n") },
		"json": func(records []string) string { return `{"all": [[` + strings.Join(records, "],[") + "]]}" },
	} {
		read := func(records []string, like *Node) *Node {
			document, err := Read(format, []byte(write(records)), Options{Like: like})
			require.NoError(t, err)
			return document.Root
		}
		random := rand.New(rand.NewPCG(1, 2))
		var records []string
		for i := range 200 {
			records = append(records, fmt.Sprintf(`%d,"%d"`, i, random.IntN(3)))
		}
		first := read(records, nil)
		for range 50 {
			at := random.IntN(len(records) - 3)
			added := slices.Repeat([]string{`0,"new"`}, random.IntN(20))
			edited := slices.Replace(slices.Clone(records), at, at+random.IntN(4), added...)
			second := read(edited, first)
			require.Equal(t, read(edited, nil), second, format)

			var before, after sharing
			before.collect(first)
			after.collect(second)
			own := slices.DeleteFunc(after.records, func(record *Node) bool { return slices.Contains(before.records, record) })
			assert.Len(t, own, len(added), format)
		}
		assert.Equal(t, read(records, nil), first, format)
	}
}

func TestOnlyPlainNumeralsAreNumbers(t *testing.T) {
	for _, text := range strings.Fields("0 -0 50.0 -3.25 1e+5 2.5E-3") {
		assert.Equal(t, Number, typeOf(text), text)
	}
	for _, text := range []string{"", "007", "+49", "12e4", "1.", ".5", "-", "1 ", " 1", "1e", "1-2", "2024-01-02", "1,5"} {
		assert.Empty(t, typeOf(text), text)
	}
}

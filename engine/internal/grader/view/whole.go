package view

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/lenient"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Grading has the limits of the views that checks read. whole_views.py has the same.
var Grading = Limits{
	Lines: 2_000_000, XMLNodes: 2_000_000, XMLDepth: 200, Tables: 1000, Rows: 1_000_000, ZipEntries: 10_000,
	FileBytes: 256 << 20, TableBytes: 256 << 20, ParsedBytes: 64 << 20, InflatedBytes: 64 << 20, Inflation: 1000, ZipBytes: 128 << 20,
}

// CutShortReason names the limits past which a view for grading is truncated.
const CutShortReason = "a file past a limit of grading (2,000,000 lines or XML nodes, 200 XML levels, " +
	"1,000,000 rows, 1,000 tables, 10,000 zip members)"

// ReadWhole is Read for checks: it has the limits of Grading, and reads past one
// oddity. structured is for a check with a pointer, for which JSON with comments
// and a key file with a bare key are not plain text.
func ReadWhole(files *tree.Plan, path string, structured bool) Entry {
	entry := Grading.read(files, path)
	isOdd := entry.Format == Binary || entry.Format == JSON && entry.Error != "" || entry.Format == Text && structured
	if !isOdd || entry.Compression != "" {
		return entry
	}
	file, _ := files.Get(path)
	data, err := file.Source.Read(int64(Grading.ParsedBytes))
	text, encoding := lenient.Text(data)
	if err != nil || encoding == "" {
		return entry
	}
	entry = Grading.ofContent(path, []byte(text))
	if entry.Error == "" && (entry.Format != Text || !structured) {
		return entry
	}
	if mended := Grading.ofContent(path, []byte(exactNumbers(lenient.JSON(text)))); mended.Format == JSON {
		return mended
	}
	if mended := Grading.ofContent(path, []byte(bareKey().ReplaceAllString(text, "$1="))); mended.Format == KeyFile {
		return mended
	}
	return entry
}

var bareKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^([ \t]*\w[\w.-]*)[ \t]*\r?$`) })

var stringOrNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?`)
})

// exactNumbers rewrites the numbers that a view cannot hold: a long integer as a
// SQLite view has it, and any other as the nearest double.
func exactNumbers(json string) string {
	return stringOrNumber().ReplaceAllStringFunc(json, func(token string) string {
		if token[0] == '"' || ExactNumber(token) {
			return token
		}
		value, _ := strconv.ParseFloat(token, 64)
		switch {
		case value == 0:
			return "0"
		case !strings.ContainsAny(token, ".eE"):
			return `{"integer": "` + token + `"}`
		case math.Abs(value) > maxSafeInteger:
			return `"` + token + `"`
		}
		return strconv.FormatFloat(value, 'e', -1, 64)
	})
}

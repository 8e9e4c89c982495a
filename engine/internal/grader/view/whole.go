package view

import (
	"regexp"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/jsonfile"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Grading has the limits of the views that checks read.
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
	decoded := text.Read(data)
	if err != nil || decoded.Encoding == "" {
		return entry
	}
	entry = Grading.ofContent(path, []byte(decoded.Text))
	if entry.Error == "" && (entry.Format != Text || !structured) {
		return entry
	}
	rounding := Grading
	rounding.roundsNumbers = true
	if mended := rounding.ofContent(path, []byte(jsonfile.WithoutComments(decoded.Text))); mended.Format == JSON {
		return mended
	}
	if mended := Grading.ofContent(path, []byte(bareKey().ReplaceAllString(decoded.Text, "$1="))); mended.Format == KeyFile {
		return mended
	}
	return entry
}

var bareKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^([ \t]*\w[\w.-]*)[ \t]*\r?$`) })

package view

import (
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
)

// Limits bound a view. Past the first six it is truncated. Past the rest there is an
// error in place of the view of a file, table or member.
type Limits struct {
	Lines, XMLNodes, XMLDepth, Tables, Rows, ZipEntries int

	FileBytes, TableBytes int
	ParsedBytes           int // JSON and key files
	InflatedBytes         int // a gzip file or one zip member
	Inflation             int // times the compressed size
	ZipBytes              int // all members together

	// roundsNumbers lets JSON have a view although a double would alter one of its numbers.
	roundsNumbers bool
}

// DataGet has the limits of the views that agentenv's data/get returns.
var DataGet = Limits{
	Lines: 5000, XMLNodes: 5000, XMLDepth: 64, Tables: 64, Rows: 500, ZipEntries: 1000,
	FileBytes: MaxFileBytes, TableBytes: 16 << 20, ParsedBytes: 4 << 20, InflatedBytes: MaxInflatedBytes, Inflation: sniff.MaxInflation, ZipBytes: 64 << 20,
}

// The limits of DataGet that other readers of files share.
const (
	MaxFileBytes     = 64 << 20
	MaxInflatedBytes = sniff.MaxBytes
)

// Past these any view is an error.
const (
	MaxJSONDepth  = sniff.MaxJSONDepth
	MaxXMLNesting = sniff.MaxXMLDepth
)

// NearPercent is the share of a limit from which Entry.Near lists it.
const NearPercent = 80

// Usage is how much of one limit a file takes. Counting may stop at Limit+1.
type Usage struct {
	Part  string `json:"part,omitempty"` // the table or zip member; empty for the whole file
	Unit  string `json:"unit"`           // "lines", "rows", "XML nodes", "bytes", ...
	Used  int    `json:"used"`
	Limit int    `json:"limit"`
}

// String reads like `4900 of at most 5000 lines in "notes.txt"`.
func (u Usage) String() string {
	amount := fmt.Sprintf("%d of at most %d %s", u.Used, u.Limit, u.Unit)
	if u.Used > u.Limit {
		amount = fmt.Sprintf("more than the limit of %d %s", u.Limit, u.Unit)
	}
	if u.Part == "" {
		return amount
	}
	return fmt.Sprintf("%s in %q", amount, u.Part)
}

func (e *Entry) measure(part, unit string, used, limit int) {
	if used > 0 && int64(used)*100 >= int64(limit)*NearPercent {
		e.Near = append(e.Near, Usage{Part: part, Unit: unit, Used: used, Limit: limit})
	}
}

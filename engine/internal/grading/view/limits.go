package view

import "fmt"

// Past these a view is truncated.
const (
	MaxLines      = 5000
	MaxXMLNodes   = 5000
	MaxXMLDepth   = 64
	MaxTables     = 64
	MaxRows       = 500
	MaxZipEntries = 1000
)

// Past these there is an error in place of the view of a file, table or member.
const (
	MaxFileBytes     = 64 << 20
	MaxParsedBytes   = 4 << 20 // JSON and key files
	MaxJSONDepth     = 500
	MaxXMLNesting    = 10000
	MaxTableBytes    = 16 << 20
	MaxInflatedBytes = 16 << 20 // a gzip file or one zip member
	MaxInflation     = 100      // times the compressed size
	MaxZipBytes      = 64 << 20 // all members together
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

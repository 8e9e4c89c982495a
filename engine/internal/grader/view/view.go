// Package view turns a file into the JSON that listed checks read, and that people see in a diff.
//
// Where the engine does not run, agentpack_views.py makes the same views for agentenv's data/get.
// The two agree on every sound file, so change them together.
package view

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

// The formats of views. A bundle has no dconf reader, so only Describe says Dconf, where Read and Of say Binary.
const (
	SQLite  = sniff.SQLite
	Dconf   = sniff.Dconf
	Zip     = sniff.Zip
	JSON    = sniff.JSON
	XML     = sniff.XML
	KeyFile = sniff.KeyFile
	Text    = sniff.Text
	Binary  = sniff.Binary
)

// Gzip is the only compression that a view looks through.
const Gzip = sniff.Gzip

// Entry is the record of one file in the state that data/get returns.
type Entry struct {
	Format      string // empty when an error came before detection
	Compression string // Gzip or empty
	Error       string // why there is no view
	// View holds only map[string]any, []any, string, float64, bool and nil.
	View      any
	Truncated bool
	// Near lists the limits that the file has nearly or wholly used up. It is
	// no part of the record.
	Near []Usage
}

// Record is the entry as a plain JSON tree.
func (e Entry) Record() map[string]any {
	record := map[string]any{"format": orNull(e.Format), "view": e.View}
	if e.Error != "" {
		record["error"] = e.Error
	} else {
		record["truncated"] = e.Truncated
	}
	if e.Compression != "" {
		record["compression"] = e.Compression
	}
	return record
}

// Compact writes a JSON tree on one line, without HTML escapes.
func Compact(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a tree holds nothing that JSON lacks
	return strings.TrimSuffix(out.String(), "\n")
}

// Read views the file at path. A SQLite database is read from a copy, with the
// -wal and -journal files beside it in the plan.
func Read(files *tree.Plan, path string) Entry { return DataGet.read(files, path) }

func (l Limits) read(files *tree.Plan, path string) Entry {
	file, ok := files.Get(path)
	if !ok {
		return failed("", "there is no such file")
	}
	data, err := file.Source.Read(int64(l.FileBytes))
	if errors.Is(err, tree.ErrTooLarge) {
		return l.fileTooLarge()
	} else if err != nil {
		return failed("", "the file cannot be read: "+err.Error())
	}
	return l.ofFile(path, data, files)
}

func (l Limits) ofFile(path string, data []byte, files *tree.Plan) Entry {
	var entry Entry
	switch {
	case unpack.IsGzip(data):
		entry = l.gzipView(path, data)
	case sniff.ByMagic(data) == SQLite:
		entry = l.sqliteView(data, files, path)
	default:
		entry = l.ofContent(path, data)
	}
	entry.measure("", "bytes", len(data), l.FileBytes)
	return entry
}

// ofContent views bytes that are not decompressed any further.
func (l Limits) ofContent(name string, data []byte) Entry {
	var parsed Entry
	isJSON := func(content string) (ok bool) {
		parsed, ok = l.jsonView(content, len(data))
		return ok
	}
	isXML := func(content string) (ok bool) {
		parsed, ok = l.xmlView(content)
		return ok
	}
	sample, _ := sniff.Whole(name, data)
	switch sample.Syntax(isJSON, isXML) {
	case SQLite:
		return failed(SQLite, "a database inside an archive or a compressed file is not read")
	case Zip:
		return l.zipView(data)
	case JSON, XML:
		return parsed
	case KeyFile:
		return l.keyFileView(sample.Text, len(data))
	case Text:
		return l.textView(sample.Text)
	}
	return Entry{Format: Binary}
}

func failed(format, reason string) Entry { return Entry{Format: format, Error: reason} }

func (l Limits) fileTooLarge() Entry { return failed("", largerThan("the file", l.FileBytes)) }

func largerThan(what string, limit int) string {
	return fmt.Sprintf("%s is larger than %d MiB", what, limit>>20)
}

func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}

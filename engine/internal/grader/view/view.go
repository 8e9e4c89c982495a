// Package view turns a file into the JSON that checks read. A bundle does the
// same at run time with agentpack_views.py, and the two agree on every input,
// error messages included: change them together.
package view

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

// The formats. A bundle has no dconf reader, so Read and Of call a dconf
// database Binary; only Describe and the Detect functions say Dconf.
const (
	SQLite  = "sqlite"
	Dconf   = "dconf"
	Zip     = "zip"
	JSON    = "json"
	XML     = "xml"
	KeyFile = "keyfile"
	Text    = "text"
	Binary  = "binary"
)

// Gzip is the only compression that a view looks through.
const Gzip = "gzip"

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

// Of views data as a file of that name with nothing beside it.
func Of(name string, data []byte) Entry {
	l := DataGet
	if len(data) > l.FileBytes {
		return l.fileTooLarge()
	}
	return l.ofFile(name, data, new(tree.Plan))
}

func (l Limits) ofFile(path string, data []byte, files *tree.Plan) Entry {
	var entry Entry
	switch {
	case unpack.IsGzip(data):
		entry = l.gzipView(path, data)
	case magicFormat(data) == SQLite:
		entry = l.sqliteView(data, files, path)
	default:
		entry = l.ofContent(path, data)
	}
	entry.measure("", "bytes", len(data), l.FileBytes)
	return entry
}

// ofContent views bytes that are not decompressed any further.
func (l Limits) ofContent(name string, data []byte) Entry {
	switch magicFormat(data) {
	case SQLite:
		return failed(SQLite, "a database inside an archive or a compressed file is not read")
	case Zip:
		return l.zipView(data)
	case Dconf:
		return Entry{Format: Binary}
	}
	content, encoding := decode(data)
	if encoding == "" {
		return Entry{Format: Binary}
	}
	if mayBeJSON(name, content) {
		if entry, ok := l.jsonView(content, len(data)); ok {
			return entry
		}
	}
	if mayBeXML(name, content) {
		if entry, ok := l.xmlView(content); ok {
			return entry
		}
	} else if isKeyFile(content) {
		return l.keyFileView(content, len(data))
	}
	return l.textView(content)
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

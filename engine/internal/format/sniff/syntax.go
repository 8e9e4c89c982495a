package sniff

import (
	"bufio"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/format/ini"
	"github.com/agentpack/rules_agentpack/engine/internal/format/jsonfile"
	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

// The syntaxes.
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

// Gzip is the only compression that Of looks through.
const Gzip = "gzip"

// The signs of the syntaxes.
var (
	SQLiteSigns = Signs{Magic: []string{"SQLite format 3\x00"}}
	DconfSigns  = Signs{Magic: []string{"GVariant\x00"}}
	// A zip archive may also be empty, or the first part of several.
	ZipSigns = Signs{Magic: []string{"PK\x03\x04", "PK\x05\x06\x00", "PK\x06\x06", "PK\x07\x08"}}

	JSONSigns = Signs{Extensions: []string{".json"}, Starts: []string{"{", "["}}
	XMLSigns  = Signs{Extensions: []string{".xml", ".xbel", ".plist", ".svg", ".ui"}, Starts: []string{"<?xml", "<!DOCTYPE"}, Test: startsWithTag}
)

func startsWithTag(s *Sample) bool {
	tag, isOpened := strings.CutPrefix(s.Start(), "<")
	first, size := utf8.DecodeRuneInString(tag)
	return isOpened && size > 0 && markup.IsNameStart(first)
}

// ByMagic is the syntax that the first bytes announce, if any.
func ByMagic(data []byte) string {
	switch {
	case hasMagic(data, SQLiteSigns):
		return SQLite
	case hasMagic(data, DconfSigns):
		return Dconf
	case hasMagic(data, ZipSigns):
		return Zip
	}
	return ""
}

// The limits of detection. Text that is nested deeper is judged by what comes before.
const (
	// MaxBytes is the largest file that is worth holding in memory for Of, and the most that Of inflates.
	MaxBytes = 16 << 20
	// MaxInflation is how many times its size a gzip file may inflate to.
	MaxInflation = 100
	MaxJSONDepth = 500
	MaxXMLDepth  = 10000
)

// Kind is what a file holds.
type Kind struct {
	Format      string
	Compression string // Compression is Gzip or empty. The other fields describe what is compressed.
	Encoding    string // Encoding is empty unless the file is text.
}

// IsText reports whether the format is Text, JSON, XML or KeyFile.
func (k Kind) IsText() bool { return k.Encoding != "" }

// Syntax names the syntax of a sample from Whole. A text with the signs of JSON or XML is that only if it parses,
// which isJSON and isXML decide, so that a caller who wants the value need not parse twice.
func (s *Sample) Syntax(isJSON, isXML func(string) bool) string {
	if syntax := ByMagic(s.Data); syntax != "" {
		return syntax
	}
	mayBeXML := s.Fits(XMLSigns)
	switch {
	case !s.IsText:
		return Binary
	case s.Fits(JSONSigns) && isJSON(s.Text):
		return JSON
	case mayBeXML && isXML(s.Text):
		return XML
	case !mayBeXML && ini.IsStrict(s.Text):
		return KeyFile
	}
	return Text
}

// Of finds a file's syntax. A gzip file that is damaged or past the limits counts as Binary, with its Compression.
func Of(name string, data []byte) (kind Kind) {
	if unpack.IsGzip(data) {
		content, err := unpack.Gunzip(data, min(MaxBytes, MaxInflation*len(data)))
		if err != nil {
			return Kind{Format: Binary, Compression: Gzip}
		}
		data, kind.Compression = content, Gzip
	}
	sample, encoding := Whole(name, data)
	kind.Format, kind.Encoding = sample.Syntax(isJSON, isXML), encoding
	return kind
}

func isJSON(content string) bool { return jsonfile.Survey(content, MaxJSONDepth).IsJSON }

func isXML(content string) bool {
	scanner := markup.NewScanner(content)
	for scanner.Depth() <= MaxXMLDepth {
		if scanner.Next() == markup.Done {
			break
		}
	}
	return scanner.Err() == nil
}

// OfStream is for a caller that asks only whether a file of this size is text, and
// in which encoding. Past a small size it holds little of the file, and any text then counts as Text.
func OfStream(source tree.Source, size int64) (Kind, error) {
	if size < text.NULWindow {
		data, err := source.Read(MaxBytes)
		return Of("", data), err
	}
	file, err := source.Open()
	if err != nil {
		return Kind{}, err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 128<<10)
	head, err := reader.Peek(text.NULWindow)
	if err != nil {
		return Kind{}, err
	}
	if unpack.IsGzip(head) {
		return Kind{Format: Binary, Compression: Gzip}, nil
	}
	if syntax := ByMagic(head); syntax != "" {
		return Kind{Format: syntax}, nil
	}
	encoding, err := text.SoundEncoding(reader)
	if encoding == "" {
		return Kind{Format: Binary}, err
	}
	return Kind{Format: Text, Encoding: encoding}, nil
}

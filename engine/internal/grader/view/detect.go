package view

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

// Kind is what a file holds.
type Kind struct {
	Format      string
	Compression string // Gzip or empty; the other fields then describe the content
	Encoding    string // UTF8, UTF16LE or UTF16BE; empty unless the file is text
}

// IsText reports whether the format is Text, JSON, XML or KeyFile.
func (k Kind) IsText() bool { return k.Encoding != "" }

// MaxDetectBytes is the largest file that is worth holding in memory for DetectBytes.
const MaxDetectBytes = 16 << 20

// DetectText is for a caller that asks only whether a file of this size is text, and
// in which encoding. Past a small size it streams, and any text then counts as Text.
func DetectText(source tree.Source, size int64) (Kind, error) {
	if size >= nulWindow {
		return detectStream(source)
	}
	data, err := source.Read(MaxDetectBytes)
	if err != nil {
		return Kind{}, err
	}
	return DetectBytes("", data), nil
}

// DetectBytes finds a file's format without building its view. A gzip file that
// is damaged or past the limits counts as Binary, with its Compression.
func DetectBytes(name string, data []byte) (kind Kind) {
	if unpack.IsGzip(data) {
		kind.Compression = Gzip
		var err error
		if data, err = Gunzip(data); err != nil {
			return Kind{Format: Binary, Compression: Gzip}
		}
	}
	if kind.Format = magicFormat(data); kind.Format != "" {
		return kind
	}
	var content string
	content, kind.Encoding = decode(data)
	switch {
	case kind.Encoding == "":
		kind.Format = Binary
	case mayBeJSON(name, content) && scanJSON(content).isJSON:
		kind.Format = JSON
	case mayBeXML(name, content):
		kind.Format = Text
		if isXML(content) {
			kind.Format = XML
		}
	case isKeyFile(content):
		kind.Format = KeyFile
	default:
		kind.Format = Text
	}
	return kind
}

func detectStream(source tree.Source) (Kind, error) {
	file, err := source.Open()
	if err != nil {
		return Kind{}, err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 128<<10)
	head, err := reader.Peek(nulWindow)
	if err != nil {
		return Kind{}, err
	}
	if unpack.IsGzip(head) {
		return Kind{Format: Binary, Compression: Gzip}, nil
	}
	if format := magicFormat(head); format != "" {
		return Kind{Format: format}, nil
	}
	encoding := encodingOf(head)
	for encoding != "" {
		chunk, err := reader.Peek(reader.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return Kind{}, err
		}
		if len(chunk) == 0 {
			return Kind{Format: Text, Encoding: encoding}, nil
		}
		if err == nil {
			chunk = wholeCharacters(chunk, encoding)
		}
		if !validText(chunk, encoding) {
			break
		}
		if _, err := reader.Discard(len(chunk)); err != nil {
			return Kind{}, err
		}
	}
	return Kind{Format: Binary}, nil
}

// magicFormat is the format that the first bytes announce, if any.
func magicFormat(data []byte) string {
	starts := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }
	switch {
	case starts("SQLite format 3\x00"):
		return SQLite
	case starts("GVariant"):
		return Dconf
	case starts(zipLocal), len(data) >= zipEndSize && (starts(zipEnd) || starts(zip64End) || starts(zipSpanned)):
		return Zip
	}
	return ""
}

func mayBeJSON(name, content string) bool {
	start := strings.TrimLeftFunc(content, isSpace)
	return hasExtension(name, ".json") || strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")
}

func mayBeXML(name, content string) bool {
	if hasExtension(name, ".xml", ".xbel", ".plist", ".svg", ".ui") {
		return true
	}
	tag, ok := strings.CutPrefix(strings.TrimLeftFunc(content, isSpace), "<")
	if !ok || tag == "" {
		return false
	}
	first, _ := utf8.DecodeRuneInString(tag)
	return isNameStart(first) || strings.HasPrefix(tag, "?xml") || strings.HasPrefix(tag, "!DOCTYPE")
}

func hasExtension(name string, extensions ...string) bool {
	for _, extension := range extensions {
		// Cutting by bytes keeps the folding to ASCII.
		if len(name) >= len(extension) && strings.EqualFold(name[len(name)-len(extension):], extension) {
			return true
		}
	}
	return false
}

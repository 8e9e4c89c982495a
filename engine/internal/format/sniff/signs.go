// Package sniff tells what a file holds.
//
// A format is known by its Signs, and a Sample of a file fits them or does not. This package has the signs of the
// syntaxes that package format parses. A format built on one of them, such as xlsx on zip, has its signs
// in the table of package document.
package sniff

import (
	"archive/zip"
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

// Signs says how a format is recognised. Any one sign is enough.
type Signs struct {
	Magic []string // Magic holds a file's first bytes.
	// Bytes looks at the start of a file whose magic is not at its very beginning, or is too short to tell.
	Bytes func([]byte) bool
	// Declared has parts of media types, which an OpenDocument or Office file declares of itself.
	Declared []string

	// Only text has the other signs.
	Extensions []string // These match in any case.
	Starts     []string // White space may come before these.
	Test       func(*Sample) bool
}

// Sample is a file as signs see it.
type Sample struct {
	Name string
	Data []byte
	// IsText says that the signs of text apply. Text then has the file's text, or the start of it.
	IsText bool
	Text   string

	declared *string
}

// Whole decodes all of a file, which is text only if all of it is in its encoding.
func Whole(name string, data []byte) (sample *Sample, encoding string) {
	sample = &Sample{Name: name, Data: data}
	if ByMagic(data) != "" {
		return sample, ""
	}
	file := text.Read(data)
	if file.Encoding == "" || file.IsMended {
		return sample, ""
	}
	sample.IsText, sample.Text = true, file.Text
	return sample, file.Encoding
}

// Head decodes the start of a file, looks through compression, and lets text have a few letters of Windows-1252.
func Head(name string, data []byte) *Sample {
	const length = 64 << 10
	if compression := unpack.CompressionOf(data); compression != nil {
		name, data = strings.TrimSuffix(name, compression.Extension), compression.Head(data, length)
	}
	file := text.Read(data[:min(len(data), length)])
	isUnknown := file.Encoding == text.UTF8 && file.IsMended && isMostlyNotUTF8(data)
	return &Sample{Name: name, Data: data, IsText: file.Encoding != "" && !isUnknown, Text: file.Text}
}

// isMostlyNotUTF8 tells an unknown encoding from a few letters of Windows-1252.
func isMostlyNotUTF8(data []byte) bool {
	invalid := 0
	for rest := data; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 {
			invalid++
		}
		rest = rest[size:]
	}
	return invalid > 8 && invalid*4 > len(data)
}

// Fits reports whether the sample shows one of the signs.
func (s *Sample) Fits(signs Signs) bool {
	if hasMagic(s.Data, signs) || signs.Bytes != nil && signs.Bytes(s.Data) || slices.ContainsFunc(signs.Declared, s.declares) {
		return true
	}
	return s.IsText && (slices.ContainsFunc(signs.Extensions, s.hasExtension) || slices.ContainsFunc(signs.Starts, s.StartsWith) ||
		signs.Test != nil && signs.Test(s))
}

func hasMagic(data []byte, signs Signs) bool {
	return slices.ContainsFunc(signs.Magic, func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) })
}

// Start is the text without its leading white space.
func (s *Sample) Start() string { return strings.TrimLeftFunc(s.Text, text.IsSpace) }

// StartsWith looks at Start.
func (s *Sample) StartsWith(prefix string) bool { return strings.HasPrefix(s.Start(), prefix) }

func (s *Sample) hasExtension(extension string) bool {
	// Cutting by bytes keeps the folding to ASCII.
	return len(s.Name) >= len(extension) && strings.EqualFold(s.Name[len(s.Name)-len(extension):], extension)
}

func (s *Sample) declares(mediaType string) bool {
	if s.declared == nil {
		s.declared = new(s.Members("mimetype", "[Content_Types].xml"))
	}
	return strings.Contains(*s.declared, mediaType)
}

// Members joins the content of some small members of a zip archive. It is empty for any other file.
func (s *Sample) Members(names ...string) string {
	const maxBytes = 4 << 20
	if ByMagic(s.Data) != Zip {
		return ""
	}
	// A damaged archive or member gives nothing here, and the format's reader says why.
	members, _ := unpack.OpenZip(s.Data)
	var joined strings.Builder
	for _, name := range names {
		at := slices.IndexFunc(members, func(member *zip.File) bool { return member.Name == name })
		if at >= 0 && members[at].UncompressedSize64 <= maxBytes {
			content, _ := unpack.Unzip(members[at])
			joined.WriteString(content)
		}
	}
	return joined.String()
}

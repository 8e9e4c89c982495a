package document

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

// Python holds the twins of the readers.
//
//go:embed python/*.py
var Python embed.FS

// The limits of a document. Past one it is unreadable, for a reason that names the limit.
const (
	MaxFileBytes     = 256 << 20
	MaxInflatedBytes = 128 << 20 // of all that is read from one compressed file
	MaxPlaces        = 4_000_000 // cells, lines, values and the like
	MaxElements      = 1_000_000 // of one XML file, besides the rows of a sheet
	MaxDepth         = 100
	MaxPixels        = 40_000_000
)

// Options says how a file is read.
type Options struct {
	// Require names what is read although it is free by default, such as "widths".
	Require []string
	// MaxPlaces lowers that limit, so that a file which is far too large is refused early.
	MaxPlaces int
	// Size, if set, spares the decoding of a picture of another size.
	Size string
	// WAL is the content of the -wal file beside a database.
	WAL []byte
}

// Document is the meaning of a file.
type Document struct {
	Root   *Node
	Places int
	// Unread maps the members of an archive that were not read, other than its bookkeeping, to their checksums.
	Unread map[string]uint32
	// Remarks are sentences about what the reader assumed.
	Remarks []string
}

// Format is a way to read a file.
type Format struct {
	// Ignores says what the reader leaves out.
	Ignores string
	// Partial is set if two files of other content may well read the same.
	Partial bool
	// Module is the Python file that has the twin.
	Module string
	read   func(r *reading, data []byte) []*Node
}

const (
	freeInText   = "line ends, the encoding, and blank lines at the end"
	freeInSheets = "the cursor, zoom, widths, save metadata, the place and size of pictures, and the place and look of charts"
	freeInWriter = "the cursor, zoom, column widths, save metadata, unused styles, and empty paragraphs at the end"
	freeInSlides = "the view, save metadata, unused layouts, the look of charts, and the timing of animations"
)

// Formats has every format, by name.
var Formats = map[string]Format{
	"text":     {read: (*reading).lines, Module: "text_files", Ignores: freeInText},
	"csv":      {read: separatedBy(','), Module: "text_files", Ignores: "quoting, " + freeInText},
	"csv;":     {read: separatedBy(';'), Module: "text_files", Ignores: "quoting, " + freeInText},
	"tsv":      {read: separatedBy('\t'), Module: "text_files", Ignores: "quoting, " + freeInText},
	"ini":      {read: (*reading).ini, Module: "text_files", Ignores: "comments, spacing, and the order of keys"},
	"json":     {read: (*reading).json, Module: "text_files", Ignores: "comments, spacing, and the order of keys"},
	"xml":      {read: (*reading).xml, Module: "xml_files", Ignores: "comments, indentation, prefixes, and the order of attributes"},
	"svg":      {read: (*reading).svg, Module: "svg", Ignores: "comments, metadata, the editor's view, generated ids, the spelling of paths, and differences below 0.005"},
	"abiword":  {read: (*reading).abiword, Module: "abiword", Ignores: "save metadata, history, unused styles, and empty paragraphs at the end"},
	"sqlite":   {read: (*reading).sqlite, Module: "sqlite_files", Ignores: "the order of rows, and SQLite's own tables"},
	"dconf":    {read: (*reading).dconf, Module: "dconf_files", Ignores: "the types of values"},
	"xlsx":     {read: (*reading).xlsx, Module: "xlsx", Ignores: freeInSheets},
	"ods":      {read: (*reading).ods, Module: "ods", Ignores: freeInSheets},
	"gnumeric": {read: (*reading).gnumeric, Module: "gnumeric", Ignores: "formatting within a cell's text, " + freeInSheets},
	"docx":     {read: (*reading).docx, Module: "docx_files", Ignores: freeInWriter},
	"odt":      {read: (*reading).odt, Module: "odf_text", Ignores: freeInWriter},
	"pptx":     {read: (*reading).pptx, Module: "pptx_files", Ignores: freeInSlides},
	"odp":      {read: (*reading).odp, Module: "odp", Ignores: freeInSlides},
	"zip":      {read: (*reading).zip, Module: "archives", Ignores: "the order, times and compression of members"},
	"png":      {read: (*reading).png, Module: "pictures", Ignores: "metadata"},
	"jpeg":     {read: (*reading).jpeg, Module: "pictures", Partial: true, Ignores: "the picture: only its size is compared"},
	"pdf":      {read: (*reading).pdf, Module: "pdf", Partial: true, Ignores: "what the pages show: only their number and size are compared"},
}

// reading is the work on one file.
type reading struct {
	Options
	Document
	inflated int64
}

// unreadable is raised by fail and caught by Read. It spares each step of each
// reader the passing on of an error that none of them could handle.
type unreadable struct{ error }

func fail(format string, args ...any) { panic(unreadable{fmt.Errorf(format, args...)}) }

// Read reads a file as one of Formats. An error is the reason that it cannot be.
func Read(format string, data []byte, options Options) (document *Document, err error) {
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case unreadable:
			err = raised.error
		default:
			panic(raised)
		}
	}()
	r := &reading{Options: options}
	r.MaxPlaces = min(cmp.Or(r.MaxPlaces, MaxPlaces), MaxPlaces)
	r.Root = &Node{Kind: "document", Children: Formats[format].read(r, r.gunzip(data))}
	// Gnumeric compresses or not as its settings say. Elsewhere a file of the other kind is a wrong file.
	if unpack.IsGzip(data) && format != "gnumeric" {
		r.Root.Children = append(r.Root.Children, fact("compression", "gzip"))
	}
	return &r.Document, nil
}

func (r *reading) requires(name string) bool { return slices.Contains(r.Require, name) }

// spend counts places before they are made.
func (r *reading) spend(places int) {
	if r.Places += places; r.Places > r.MaxPlaces {
		fail("it has more than the limit of %d cells, lines or values", r.MaxPlaces)
	}
}

func (r *reading) spendBytes(size uint64) {
	if r.inflated += int64(min(size, MaxInflatedBytes+1)); r.inflated > MaxInflatedBytes {
		fail("it inflates to more than the limit of %d MiB", MaxInflatedBytes>>20)
	}
}

func (r *reading) gunzip(data []byte) []byte {
	if !unpack.IsGzip(data) {
		return data
	}
	// The first pass keeps nothing, so that a bomb costs no memory.
	size, err := gunzipTo(io.Discard, data, MaxInflatedBytes+1)
	if r.spendBytes(uint64(size)); err != nil {
		fail("its gzip stream is damaged")
	}
	out := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, _ = gunzipTo(out, data, size)
	return out.Bytes()
}

func gunzipTo(out io.Writer, data []byte, limit int64) (int64, error) {
	stream, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return 0, err
	}
	stream.Multistream(false)
	return io.Copy(out, io.LimitReader(stream, limit))
}

// withoutBlankEnd drops the blank lines, empty rows or empty paragraphs at the end.
func (r *reading) withoutBlankEnd(nodes []*Node) []*Node {
	isBlank := func(n *Node) bool {
		return (n.Kind == Line || n.Kind == Row || n.Kind == Paragraph) && len(n.Children) == 0 && strings.Trim(n.Value, " \t") == ""
	}
	for len(nodes) > 0 && isBlank(nodes[len(nodes)-1]) && !r.requires("blank_lines") {
		nodes = nodes[:len(nodes)-1]
	}
	return nodes
}

// IsPastLimit tells a file that is too large from one that is not of its format.
func IsPastLimit(err error) bool { return strings.Contains(err.Error(), " the limit of ") }

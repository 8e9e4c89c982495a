package document

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

// The limits of every document. A format may have more in its row of the table.
// Past one it is unreadable, for a reason that names the limit.
const (
	MaxFileBytes     = 256 << 20
	MaxInflatedBytes = 128 << 20 // of all that is read from one compressed file
	MaxPlaces        = 4_000_000 // cells, lines, values and the like
	MaxDepth         = 100
)

// Options says how a file is read.
type Options struct {
	// Require names what is read although it is free by default, such as "widths".
	Require []string
	// MaxPlaces lowers that limit, so that a file which is far too large is refused early.
	MaxPlaces int
	// WAL is the content of the -wal file beside a database.
	WAL []byte
	// Like, if it is set, is the root of a similar document, whose nodes the result may share.
	Like *Node

	// show, if it is set, is given each picture that is read.
	show func(image.Image)
}

// Document is the meaning of a file.
type Document struct {
	Root   *Node
	Places int
	// Remarks are sentences about what the reader assumed.
	Remarks []string
	// Defaults has the values that a file of settings gives as the defaults of keys, by the names of their nodes.
	Defaults map[string]string
}

// reading is the work on one file.
type reading struct {
	Options
	Document
	sharing
	// rows is the table, which a reader cannot name itself because the table names the readers.
	rows     formats
	limits   limits
	inflated int64
	// embedding counts the files that this one lies within.
	embedding       int
	isEmbeddingFull bool
	archive         *archive // archive is nil unless the file is an archive.
}

// unreadable is raised by fail and caught by attempt. It spares each step of each
// reader the passing on of an error that none of them could handle.
type unreadable struct{ error }

func fail(format string, args ...any) { panic(unreadable{fmt.Errorf(format, args...)}) }

// attempt runs a step of a reader that may refuse, and gives its reason.
func attempt(step func()) (err error) {
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case unreadable:
			err = raised.error
		default:
			panic(raised)
		}
	}()
	step()
	return nil
}

// Read reads a file as one of Formats. An error is the reason that it cannot be.
func Read(format string, data []byte, options Options) (*Document, error) {
	row, isKnown := Formats[format]
	if !isKnown {
		return nil, fmt.Errorf("this grader has no reader for the format %q", format)
	}
	r := &reading{Options: options, rows: table}
	r.MaxPlaces = min(cmp.Or(r.MaxPlaces, MaxPlaces), MaxPlaces)
	if options.Like != nil {
		r.collect(options.Like)
	}
	if err := attempt(func() { r.readAs(row, data) }); err != nil {
		return nil, err
	}
	if !r.requires("encoding") {
		compose(r.Root)
	}
	return &r.Document, nil
}

func (r *reading) readAs(format Format, data []byte) {
	r.limits = format.limits
	compression := unpack.CompressionOf(data)
	if compression != nil {
		data = r.decompress(compression, data)
	}
	r.Root = &Node{Kind: "document", Children: format.read(r, data)}
	if compression != nil && (compression.Name != "gzip" || !format.gzipIsFree) {
		r.Root.Children = append(r.Root.Children, fact("compression", compression.Name))
	}
}

func (r *reading) requires(name string) bool { return slices.Contains(r.Require, name) }

// spend counts places before they are made.
func (r *reading) spend(places int) {
	if r.Places += places; r.Places > r.MaxPlaces {
		fail("it has more than %w of %d cells, lines or values", errLimit, r.MaxPlaces)
	}
}

func (r *reading) spendBytes(size uint64) {
	if r.inflated += int64(min(size, MaxInflatedBytes+1)); r.inflated > MaxInflatedBytes {
		fail("it inflates to more than %w of %d MiB", errLimit, MaxInflatedBytes>>20)
	}
}

func (r *reading) decompress(compression *unpack.Compression, data []byte) []byte {
	content, err := compression.Content(data, MaxInflatedBytes)
	if errors.Is(err, tree.ErrTooLarge) {
		r.spendBytes(MaxInflatedBytes + 1)
	} else if err != nil {
		fail("its %s stream is damaged", compression.Name)
	}
	r.spendBytes(uint64(len(content)))
	return content
}

// withoutBlankEnd drops the blank lines or empty rows at the end.
func (r *reading) withoutBlankEnd(nodes []*Node) []*Node {
	isBlank := func(n *Node) bool {
		return (n.Kind == Line || n.Kind == Row) && len(n.Children) == 0 && strings.Trim(n.Value, " \t") == ""
	}
	for len(nodes) > 0 && isBlank(nodes[len(nodes)-1]) && !r.requires("blank_lines") {
		nodes = nodes[:len(nodes)-1]
	}
	return nodes
}

// errLimit is part of the reason for refusing a file that is too large, whether a reader or the XML parser gives it.
var errLimit = markup.ErrLimit

// IsPastLimit tells a file that is too large from one that is not of its format.
func IsPastLimit(err error) bool { return errors.Is(err, errLimit) }

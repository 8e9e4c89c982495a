package fill

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// Template is a file in which some parameter occurs. Several goroutines may fill it at once.
type Template struct {
	Uses Uses
	Fill func(Values) ([]byte, error)
}

// maxNesting is how deep archives within archives are entered.
const maxNesting = 4

// Compile reads a file. The template is nil if no parameter occurs in it. wal is the log beside a database, which the template takes in.
func (p *Parameters) Compile(name string, data, wal []byte) (*Template, error) {
	if sniff.ByMagic(data) == sniff.SQLite {
		return p.sqlite(data, wal)
	}
	return p.compile(name, data, 0)
}

func (p *Parameters) compile(name string, data []byte, nesting int) (*Template, error) {
	switch magic := sniff.ByMagic(data); {
	case nesting > maxNesting:
		return nil, nil
	case magic == sniff.SQLite:
		return p.sqlite(data, nil)
	case magic == sniff.Zip:
		book, _ := p.forWorkbook(name, data)
		return book.zip(data, nesting)
	case unpack.IsGzip(data):
		return p.gzip(name, data, nesting)
	}
	formats := document.Detect(name, data, nil)
	if len(formats) == 0 {
		return nil, nil
	} else if sniff.Head(name, data).IsText && unpack.CompressionOf(data) == nil && formats[0] != "pdf" {
		return p.textFile(name, data, formats)
	}
	return nil, p.refuseUnreachable(formats[0], data)
}

// wordyFormats hold words that a reader shows, and that may be out of reach of any slot.
var wordyFormats = []string{"pdf", "tar", "mp3", "flac", "ogg", "mail", "mbox", "ini", "yaml", "toml", "icalendar", "vcard"}

// refuseUnreachable keeps a file from holding the saved value in every variant.
func (p *Parameters) refuseUnreachable(format string, data []byte) (err error) {
	if !slices.Contains(wordyFormats, format) {
		return nil
	}
	if read, readErr := document.Read(format, data, document.Options{}); readErr == nil {
		walk(read.Root, func(n *document.Node) {
			if found := p.find(n.Value); len(found) > 0 && n.Type == "" {
				err = fmt.Errorf("it holds %q, the value of %s, where a file in %s format cannot be rewritten; save the task with a value that this file lacks, or use a desktop_task_set",
					p.Saved[found[0].parameter], p.Names[found[0].parameter], format)
			}
		})
	}
	return err
}

func walk(n *document.Node, visit func(*document.Node)) {
	visit(n)
	for _, child := range n.Children {
		walk(child, visit)
	}
}

func (p *Parameters) gzip(name string, data []byte, nesting int) (*Template, error) {
	content, err := unpack.Gunzip(data, document.MaxInflatedBytes)
	if err != nil {
		return nil, nil //nolint:nilerr // A file that cannot be read is compared by its bytes, which hold no word.
	}
	inner, err := p.compile(strings.TrimSuffix(name, ".gz"), content, nesting+1)
	if inner == nil {
		return nil, err
	}
	return &Template{Uses: inner.Uses, Fill: func(values Values) ([]byte, error) {
		filled, err := inner.Fill(values)
		var out bytes.Buffer
		compressor := gzip.NewWriter(&out)
		// Writing to memory cannot fail.
		_, _ = compressor.Write(filled)
		_ = compressor.Close()
		return out.Bytes(), err
	}}, nil
}

// writer gives what a slot holds in a variant.
type writer func(Values) (string, error)

// slot is a stretch of a text that is written anew for each variant.
type slot struct {
	start, end int
	write      writer
}

// draft is a text and the slots that have been found in it. They do not overlap.
type draft struct {
	*Parameters
	source string
	slots  []slot
	uses   Uses
}

func (p *Parameters) draft(source string) *draft {
	return &draft{Parameters: p, source: source, uses: p.NoUses()}
}

// add ignores a nil writer, which is what the functions that make one give for a text without parameters.
func (d *draft) add(start, end int, write writer) {
	if write == nil {
		return
	}
	at, _ := slices.BinarySearchFunc(d.slots, start, func(s slot, start int) int { return cmp.Compare(s.start, start) })
	d.slots = slices.Insert(d.slots, at, slot{start, end, write})
}

func (d *draft) phrase(text string) phrase {
	found := d.find(text)
	for _, o := range found {
		d.uses[o.parameter]++
	}
	return phrase{text, found}
}

// words writes a text with its saved values replaced.
func (d *draft) words(text string) writer {
	h := d.phrase(text)
	if len(h.found) == 0 {
		return nil
	}
	return func(values Values) (string, error) { return h.with(values, verbatim), nil }
}

// wholeNumber writes a number that is a saved value.
func (d *draft) wholeNumber(literal string) writer {
	parameter := d.numbered(literal)
	if parameter < 0 {
		return nil
	}
	d.uses[parameter]++
	return func(values Values) (string, error) { return d.number(parameter, values) }
}

// then passes all that a writer writes through a function.
func (w writer) then(change func(string) string) writer {
	if w == nil {
		return nil
	}
	return func(values Values) (string, error) {
		written, err := w(values)
		return change(written), err
	}
}

// within makes a writer of a text in which find adds slots of its own.
func (d *draft) within(text string, find func(*draft)) writer {
	inner := &draft{Parameters: d.Parameters, source: text, uses: d.uses}
	find(inner)
	if len(inner.slots) == 0 {
		return nil
	}
	return inner.write
}

func (d *draft) write(values Values) (string, error) {
	var out strings.Builder
	out.Grow(len(d.source))
	from := 0
	for _, s := range d.slots {
		written, err := s.write(values)
		if err != nil {
			return "", err
		}
		out.WriteString(d.source[from:s.start])
		out.WriteString(written)
		from = s.end
	}
	out.WriteString(d.source[from:])
	return out.String(), nil
}

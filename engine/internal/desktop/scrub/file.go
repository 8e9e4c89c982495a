package scrub

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// Outcome is a file as it ships.
type Outcome struct {
	Source       tree.Source
	Scrubbed     bool // its content changed
	Recompressed bool // only its gzip header changed
	Unscrubbed   bool // it still holds the identity, or could not be looked into
	HoldsHome    bool // The file is Unscrubbed, and for certain holds the home's path.
}

// Scrubber scrubs the files of one identity.
type Scrubber struct {
	rules   []rule
	needles []needle
}

// Scrubber prepares for many files.
func (id Identity) Scrubber() *Scrubber {
	rules := id.rules()
	return &Scrubber{rules: rules, needles: append(needlesOf(rules), id.homeNeedles()...)}
}

// File scrubs text, also in UTF-16 and inside gzip, and leaves other content as
// it is. No content is kept: the outcome reads source again.
func (s *Scrubber) File(name string, source tree.Source) (Outcome, error) {
	if len(s.rules) == 0 {
		return Outcome{Source: source}, nil
	}
	look := newProbe(s.needles)
	if err := source.Copy(look); err != nil {
		return Outcome{}, err
	}
	if bytes.HasPrefix(look.head, []byte(plainGzipHeader[:3])) {
		return s.gzipFile(name, source, look.head)
	}
	return s.content(name, source, look)
}

func (s *Scrubber) content(name string, source tree.Source, look *probe) (Outcome, error) {
	if unpack.IsPacked(look.head) {
		return s.searchInside(Outcome{Source: source, Unscrubbed: look.distinctive || look.home, HoldsHome: look.home})
	}
	if !look.mentions {
		return Outcome{Source: source}, nil
	}
	kind, err := detect(name, source, look)
	if err != nil || !kind.IsText() || kind.Compression != "" {
		return Outcome{Source: source, Unscrubbed: look.distinctive || look.home, HoldsHome: look.home}, err
	}
	trial, err := s.rewrite(io.Discard, source, kind)
	if err != nil || !trial.changed {
		return Outcome{Source: source, Unscrubbed: trial.skipped}, err
	}
	return Outcome{Scrubbed: true, Unscrubbed: trial.skipped, Source: tree.Stream(func(out io.Writer) error {
		buffered := bufio.NewWriterSize(out, int(min(look.size, 64<<10)))
		if _, err := s.rewrite(buffered, source, kind); err != nil {
			return err
		}
		return buffered.Flush()
	})}, nil
}

// searchInside adds what an archive holds to its outcome. It is never rewritten: an application may
// depend on how its documents are packed.
func (s *Scrubber) searchInside(archive Outcome) (Outcome, error) {
	whole, err := unpack.Walk(archive.Source, func(_ string, copyTo func(io.Writer)) {
		look := newProbe(s.needles)
		copyTo(look)
		archive.HoldsHome = archive.HoldsHome || look.home
		archive.Unscrubbed = archive.Unscrubbed || look.distinctive || look.home
	})
	archive.Unscrubbed = archive.Unscrubbed || !whole
	return archive, err
}

// detect finds the kind of a file. Parsing is slow, so it does that only if a rule must tell names from values.
func detect(name string, source tree.Source, look *probe) (sniff.Kind, error) {
	if !look.valuesOnly || look.size > sniff.MaxBytes {
		return sniff.OfStream(source, look.size)
	}
	// The buffer is sized at once, because growing it would use several times the memory.
	content := bytes.NewBuffer(make([]byte, 0, look.size))
	err := source.Copy(content)
	return sniff.Of(name, content.Bytes()), err
}

func (s *Scrubber) rewrite(out io.Writer, source tree.Source, kind sniff.Kind) (*rewriter, error) {
	var syntax syntax
	switch kind.Format {
	case sniff.JSON:
		syntax = new(jsonSyntax)
	case sniff.XML:
		syntax = new(xmlSyntax)
	}
	if kind.Encoding == text.UTF8 {
		writer := newRewriter(out, s.rules, syntax)
		return writer, pour(source, writer)
	}
	// The byte order mark passes through as a character, and so is kept.
	utf16 := unicode.UTF16(unicode.Endianness(kind.Encoding == text.UTF16LE), unicode.IgnoreBOM)
	encoder := transform.NewWriter(out, utf16.NewEncoder())
	writer := newRewriter(encoder, s.rules, syntax)
	return writer, pour(source, transform.NewWriter(writer, utf16.NewDecoder()), writer, encoder)
}

// pour copies source into the first of a chain of writers, and closes them in turn.
func pour(source tree.Source, chain ...io.WriteCloser) error {
	if err := source.Copy(chain[0]); err != nil {
		return err
	}
	for _, writer := range chain {
		if err := writer.Close(); err != nil {
			return err
		}
	}
	return nil
}

const (
	// plainGzipHeader has no name, no time, and "unknown" for the system.
	plainGzipHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
	gzipHeaderSize  = len(plainGzipHeader)
)

var errUnreadableGzip = errors.New("the gzip file is damaged or past the limits of a view")

func (s *Scrubber) gzipFile(name string, source tree.Source, header []byte) (Outcome, error) {
	inside := tree.Stream(func(out io.Writer) error {
		packed, err := source.Read(view.MaxInflatedBytes)
		if err != nil {
			return err
		}
		content, err := view.Gunzip(packed)
		if err != nil {
			return errUnreadableGzip
		}
		_, err = out.Write(content)
		return err
	})
	look := newProbe(s.needles)
	if err := inside.Copy(look); errors.Is(err, errUnreadableGzip) || errors.Is(err, tree.ErrTooLarge) {
		return s.searchInside(Outcome{Source: source, Unscrubbed: true})
	} else if err != nil {
		return Outcome{}, err
	}
	outcome, err := s.content(name, inside, look)
	if err != nil || !outcome.Scrubbed && string(header) == plainGzipHeader {
		return Outcome{Source: source, Unscrubbed: outcome.Unscrubbed, HoldsHome: outcome.HoldsHome}, err
	}
	content := outcome.Source
	outcome.Recompressed = !outcome.Scrubbed
	outcome.Source = tree.Stream(func(out io.Writer) error {
		packer := gzip.NewWriter(out)
		packer.ModTime = time.Unix(0, 0) // this library writes the zero Time as a date
		return pour(content, packer)
	})
	return outcome, nil
}

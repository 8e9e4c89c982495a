package fill

import (
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

var (
	textEscapes      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")
	attributeEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;", "\r", "&#13;", "\n", "&#10;", "\t", "&#9;")
)

// element is a start tag.
type element struct {
	markup.Name
	attributes []markup.Attribute
	start, end int
	parent     *element
	hasFormula bool // The element is a cell of a workbook, and an element with its formula has started.
}

func (e *element) get(name string) string {
	if at := slices.IndexFunc(e.attributes, func(a markup.Attribute) bool { return a.Local == name }); at >= 0 {
		return e.attributes[at].Value
	}
	return ""
}

func (e *element) isWithin(names ...string) bool {
	return e != nil && (slices.Contains(names, e.Local) || e.parent.isWithin(names...))
}

// run is a piece of a paragraph's text. An application starts a new one wherever the formatting, or only the editing session, changes.
type run struct {
	start, end int
	text       string
	spell      func(string) (string, error) // spell gives the markup for the piece's new text.
}

// xmlDraft is a draft while its document is being scanned.
type xmlDraft struct {
	*draft
	at   position
	runs []run // runs holds the runs since the last place at which a word must end.
}

// dialect says where one kind of XML holds what its users wrote. The rest, such as a width of 36, is left alone.
type dialect struct {
	// attribute gives a writer of an attribute's value, or nil.
	attribute func(x *xmlDraft, e *element, a markup.Attribute) writer
	// text adds a slot or a run for the text between two offsets.
	text func(x *xmlDraft, e *element, text string, start, end int)
	// endsWords names the elements at whose start and end a word ends. If it is nil, all do.
	endsWords []string
}

var plainXML = dialect{
	attribute: func(x *xmlDraft, _ *element, a markup.Attribute) writer {
		if a.Written == "xmlns" || strings.HasPrefix(a.Written, "xmlns:") {
			return nil
		}
		return x.words(a.Value)
	},
	text: (*xmlDraft).addPlainRun,
}

// dialectOf goes by the root element. Within an office file, a part that no dialect knows holds no content.
func dialectOf(root *element, isOfficePart bool) dialect {
	switch {
	case strings.Contains(root.Namespace, ":opendocument:"):
		return openDocument
	case strings.Contains(root.Namespace, "gnumeric.org"):
		return gnumeric
	case root.Local == "abiword" || root.Local == "svg":
		return proseOnly
	case isOfficePart:
		return officeOpenXML
	}
	return plainXML
}

// xml finds no slot in a document that is not well formed. officePart is its name within an office file, or else empty.
func (p *Parameters) xml(source, officePart string) *draft {
	scanner := markup.NewScanner(source)
	x := &xmlDraft{draft: p.draft(scanner.Source())}
	if p.results != nil {
		x.at.sheet = p.results.sheetOfPart[officePart]
	}
	var open *element
	var known dialect
	for {
		start := scanner.Offset()
		kind := scanner.Next()
		end := scanner.Offset()
		switch kind {
		case markup.Done:
			if scanner.Err() != nil {
				return p.draft(source)
			}
			return x.draft
		case markup.Start:
			open = &element{scanner.Name, slices.Clone(scanner.Attributes), start, end, open, false}
			if open.Local == "f" && open.parent != nil {
				open.parent.hasFormula = true
			}
			if open.parent == nil {
				known = dialectOf(open, officePart != "")
			}
			x.passBoundary(known, open)
			x.at.start(open)
			x.addTag(known, open)
		case markup.End:
			x.passBoundary(known, open)
			x.at.end(open)
			open = open.parent
		case markup.Text:
			known.text(x, open, scanner.Text, start, end)
		case markup.Remark:
		}
	}
}

// addTag writes a start tag anew if one of its attributes holds a parameter.
func (x *xmlDraft) addTag(known dialect, e *element) {
	if spaces, isSpace := spacesOf(e); isSpace && x.source[e.end-2] == '/' {
		x.runs = append(x.runs, run{e.start, e.end, spaces, spellOpenDocument})
		return
	}
	writers := make([]writer, len(e.attributes))
	for i, a := range e.attributes {
		writers[i] = known.attribute(x, e, a)
	}
	if !slices.ContainsFunc(writers, func(w writer) bool { return w != nil }) {
		return
	}
	closing := ">"
	if x.source[e.end-2] == '/' {
		closing = "/>"
	}
	x.add(e.start, e.end, func(values Values) (tag string, err error) {
		for i, a := range e.attributes {
			if writers[i] != nil && err == nil {
				a.Value, err = writers[i](values)
			}
			tag += " " + a.Written + `="` + attributeEscapes.Replace(a.Value) + `"`
		}
		return "<" + e.Written + tag + closing, err
	})
}

func (x *xmlDraft) addPlainRun(_ *element, text string, start, end int) {
	x.runs = append(x.runs, run{start, end, text, func(filled string) (string, error) { return textEscapes.Replace(filled), nil }})
}

// passBoundary searches the runs so far as one text, if no word can go on past this element. A value that
// is split over runs is written into the first of them, and so takes that one's formatting.
func (x *xmlDraft) passBoundary(known dialect, e *element) {
	if len(x.runs) == 0 || known.endsWords != nil && !slices.Contains(known.endsWords, e.Local) {
		return
	}
	var joined strings.Builder
	for _, r := range x.runs {
		joined.WriteString(r.text)
	}
	found, offset := x.phrase(joined.String()).found, 0
	for _, r := range x.runs {
		own := phrase{text: r.text}
		for _, o := range found {
			if o.start < offset {
				o.parameter = dropped
			}
			o.start, o.end = max(o.start-offset, 0), min(o.end-offset, len(r.text))
			if o.start < o.end {
				own.found = append(own.found, o)
			}
		}
		if own.found != nil {
			x.add(r.start, r.end, func(values Values) (string, error) { return r.spell(own.with(values, verbatim)) })
		}
		offset += len(r.text)
	}
	x.runs = nil
}

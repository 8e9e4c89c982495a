package document

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// docxField is a field that has begun and not ended.
type docxField struct {
	instruction strings.Builder
	isLocked    bool
	inResult    bool
	// isRecomputed says that an application works out the result afresh, so that it means nothing.
	isRecomputed bool
	link         string
}

var recomputedFields = []string{"PAGE", "NUMPAGES", "DATE", "TIME", "SAVEDATE", "PRINTDATE", "EDITTIME", "REVNUM", "FILENAME", "FILESIZE", "NUMWORDS", "NUMCHARS", "PAGEREF"}

var fieldPatterns = sync.OnceValue(func() (p struct{ word, idleSwitch *regexp.Regexp }) {
	p.word = regexp.MustCompile(`"[^"]*"|\\.|[^\s"]+`)
	// These switches keep the formatting of the last result, or ask for digits, which a number has anyway.
	p.idleSwitch = regexp.MustCompile(`(?i)\\\*\s*(?:MERGEFORMAT|ARABIC)\b`)
	return p
})

// beginResult reads a field's instruction, once that is complete.
func (d *docxReader) beginResult(field *docxField, format Properties, parts *paragraphParts) {
	field.inResult = true
	terms := fieldPatterns().word.FindAllString(fieldPatterns().idleSwitch.ReplaceAllString(field.instruction.String(), ""), -1)
	if len(terms) == 0 {
		return
	}
	name, terms := strings.ToUpper(terms[0]), terms[1:]
	for i, term := range terms {
		terms[i] = d.bookmarkTarget(strings.Trim(term, `"`))
	}
	if name == "HYPERLINK" {
		field.link = words(slices.DeleteFunc(terms, func(term string) bool { return term == `\l` || term == `\h` })...)
		return
	}
	if field.isRecomputed = !field.isLocked && slices.Contains(recomputedFields, name); field.isRecomputed {
		parts.add("{"+name+"}", format)
	}
	if !field.isRecomputed || len(terms) > 0 {
		d.spend(1)
		parts.objects = append(parts.objects, &Node{Kind: "field", Value: words(name, words(terms...)), Format: Properties{"locked": flag(field.isLocked)}.Pack()})
	}
}

func (d *docxReader) fieldCharacter(e *markup.Element, format Properties, parts *paragraphParts) {
	kind, field := e.Get("fldCharType"), pick(d.fields, len(d.fields)-1)
	if kind == "begin" {
		if len(d.fields) == MaxDepth {
			fail("its fields are nested deeper than %w of %d levels", errLimit, MaxDepth)
		}
		d.fields = append(d.fields, &docxField{isLocked: isTrue(e.Get("fldLock"))})
		return
	} else if field == nil {
		return
	}
	if !field.inResult {
		d.beginResult(field, format, parts)
	}
	if kind == "end" {
		d.fields = d.fields[:len(d.fields)-1]
	}
}

// withinFields gives the link that the open fields make of their text, and whether that text means nothing.
func (d *docxReader) withinFields() (link string, isRecomputed bool) {
	for _, field := range d.fields {
		link = cmp.Or(field.link, link)
		isRecomputed = isRecomputed || field.isRecomputed
	}
	return link, isRecomputed
}

// isMadeUp tells the name of a bookmark that an application sets by itself, as for a table of contents.
func isMadeUp(bookmark string) bool { return strings.HasPrefix(bookmark, "_") }

// bookmarkTarget puts the text that a made-up bookmark marks in the place of its name.
func (d *docxReader) bookmarkTarget(name string) string {
	if !isMadeUp(name) {
		return name
	}
	if d.bookmarks == nil {
		d.bookmarks = bookmarkedTexts(d.body, drawingText)
	}
	return cmp.Or(d.bookmarks[name], "_")
}

// bookmarkedTexts gives, for each bookmark in a docx or odt body, the start of the paragraph that it is in or before.
func bookmarkedTexts(body *markup.Element, textOf func(*markup.Element) string) map[string]string {
	texts := map[string]string{}
	var waiting []string
	var visit func(e *markup.Element)
	visit = func(e *markup.Element) {
		if e.Name() == "bookmarkStart" || e.Name() == "bookmark-start" || e.Name() == "bookmark" {
			waiting = append(waiting, e.Peek("name"))
		}
		for _, child := range e.Children() {
			visit(child)
		}
		if (e.Name() == "p" || e.Name() == "h") && waiting != nil {
			text := "“" + shortened(textOf(e)) + "”"
			for _, name := range waiting {
				texts[name] = text
			}
			waiting = nil
		}
	}
	visit(body)
	return texts
}

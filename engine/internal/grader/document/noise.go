package document

import (
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// noiseRow lists what is left out of the residue for one reason. Its patterns are parted by white space:
//
//	cursor            an element, with all below it
//	view/cursor       the same, but only directly below <view>. Every form may name a parent like this.
//	view@zoom         an attribute. "view@*" is every attribute of the element, and "@id" is one on any element.
//	view@zoom=100     a default: the attribute when it has this value. Write true as 1, false as 0, a length as 1.0pt, and a space as ␣.
//	view@a,b,c=0      several attributes at once
//	zoom=100          an element's text when it has this value
//	views?            an element that means nothing when nothing is left in it
//	item[name]        no noise, but says that such elements go by this attribute's value, in patterns and in the residue
//	part:thumbnail    the parts to which a relationship of this kind leads
//	member:Thumbs/    the members of the archive whose names start like this
type noiseRow struct{ patterns, reason string }

// noise is a table of rows, made ready for look-ups.
type noise struct {
	rules   map[noiseKey]bool
	keys    map[string]string // the attribute that names an element, by its tag
	parts   map[string]bool
	members []string
}

// noiseKey has an empty parent or element for any.
type noiseKey struct{ parent, element, attribute, value string }

// These stand where a noiseKey has an attribute or a value. No XML has them.
const (
	wholeElement  = "\x00element"
	emptyElement  = "\x00empty"
	textOfElement = "\x00text"
	anyValue      = "\x00any"
)

// noiseOf joins lists of rows into a table, when it is first needed.
func noiseOf(lists ...[]noiseRow) func() *noise {
	return sync.OnceValue(func() *noise {
		n := &noise{rules: map[noiseKey]bool{}, keys: map[string]string{}, parts: map[string]bool{}}
		for _, row := range slices.Concat(lists...) {
			for pattern := range strings.FieldsSeq(row.patterns) {
				n.add(pattern)
			}
		}
		return n
	})
}

func (n *noise) add(pattern string) {
	if kind, isPart := strings.CutPrefix(pattern, "part:"); isPart {
		n.parts[kind] = true
		return
	} else if start, isMember := strings.CutPrefix(pattern, "member:"); isMember {
		n.members = append(n.members, start)
		return
	} else if tag, key, isKeyed := strings.Cut(pattern, "["); isKeyed && !strings.Contains(tag, "=") {
		n.keys[tag] = strings.TrimSuffix(key, "]")
		return
	}
	place, value, hasValue := strings.Cut(pattern, "=")
	place, attributes, hasAttributes := strings.Cut(place, "@")
	place, mayBeEmpty := strings.CutSuffix(place, "?")
	switch {
	case mayBeEmpty:
		attributes = emptyElement
	case !hasAttributes && hasValue:
		attributes = textOfElement
	case !hasAttributes:
		attributes = wholeElement
	}
	key := noiseKey{element: place, value: anyValue}
	if parent, element, hasParent := strings.Cut(place, "/"); hasParent {
		key.parent, key.element = parent, element
	}
	if hasValue {
		key.value = strings.ReplaceAll(value, "␣", " ")
	}
	for key.attribute = range strings.SplitSeq(attributes, ",") {
		n.rules[key] = true
	}
}

func (n *noise) has(parent, element, attribute, value string) bool {
	return n.rules[noiseKey{"", element, attribute, value}] || parent != "" && n.rules[noiseKey{parent, element, attribute, value}]
}

// covers reports whether an attribute, or an element's text, is noise or has its default.
func (n *noise) covers(parent, element, attribute, value string) bool {
	return n.has(parent, element, attribute, value) || n.has(parent, element, attribute, anyValue) ||
		n.has("", "", attribute, value) || n.has("", "", attribute, anyValue) ||
		attribute != textOfElement && n.has(parent, element, "*", anyValue)
}

func (n *noise) coversElement(parent, element string) bool {
	return n.has(parent, element, wholeElement, anyValue)
}

func (n *noise) isNothingIfEmpty(parent, element string) bool {
	return n.has(parent, element, emptyElement, anyValue)
}

func (n *noise) coversMember(name string) bool {
	return slices.ContainsFunc(n.members, func(start string) bool { return strings.HasPrefix(name, start) })
}

// nameOf is an element's tag, or the value of the attribute that the table says it goes by.
func (n *noise) nameOf(e *markup.Element) string {
	if key := n.keys[e.Name()]; key != "" && e.Peek(key) != "" {
		return withoutEquals(e.Peek(key))
	}
	return e.Name()
}

// officeNoise holds for xlsx, docx and pptx alike.
var officeNoise = []noiseRow{
	{"member:[Content_Types].xml", "It follows from the parts, and changes with their names."},
	{"part:thumbnail", "It is a picture of the content."},
	{"part:extended-properties", "It has the application's name and version, the editing time and counts of the content."},
	{"coreProperties/created coreProperties/modified lastModifiedBy lastPrinted revision coreProperties/creator coreProperties/language",
		"A save sets these from the clock, the user and the locale. The author counts if a task requires metadata."},
	{"category? contentStatus? coreProperties/identifier? coreProperties/version? property@pid,fmtid", "An empty property is none, and the others go by their names."},
	{"part:printerSettings", "It is a printer driver's own memory."},
	{"AlternateContent/Fallback @Ignorable Choice@Requires", "These are for programs that lack a feature, and repeat what is beside them."},
	{"@space=preserve extLst? ext? ext@uri", "These wrap content, and are none."},
	{"creationId modId", "These are ids that an application makes up."},
}

// odfNoise holds for ods, odt and odp alike.
var odfNoise = []noiseRow{
	{"member:mimetype member:META-INF/manifest.xml", "They follow from the kind of document and its members."},
	{"member:Thumbnails/ member:ObjectReplacements/ member:layout-cache", "They are pictures of the content, or of its layout."},
	{"member:Configurations2/ member:manifest.rdf", "LibreOffice writes its toolbars and a list of the members into every file."},
	{"meta/generator meta/date creation-date meta/creator initial-creator editing-cycles editing-duration document-statistic print-date printed-by meta/language",
		"A save sets these from the clock, the user and the content. The author counts if a task requires metadata."},
	{"document-content@version document-styles@version document-meta@version document-settings@version @transformation", "This is the version of the format."},
	{"font-face-decls", "A font counts where it is used."},
	{"scripts? meta? @type=simple @show=embed @actuate=onLoad", "These are written whether or not they say anything."},
}

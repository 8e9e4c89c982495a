package change

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
)

// Level says how much of a difference counts as an edit. Apps rewrite much on
// every save, and a check on that would fail an agent that did the task well.
type Level int

// The levels. Each includes those before it.
const (
	Content  Level = iota // what a person typed or chose
	Layout                // styles, blank lines, dates that may be today's
	Volatile              // timestamps, generated ids, window state, metadata
	never                 // what the task's author has ruled out
)

// Filter decides what counts.
type Filter struct {
	Level    Level
	Volatile tree.Patterns // more names that never count
	Checked  []string      // names that checks use, and that are content whatever they sound like
}

// The lists hold names between spaces, so that they cost nothing at start-up.
const (
	volatileNames = " gnm:Version gnm:Attributes gnm:MaxCol gnm:MaxRow gnm:SheetNameIndex gnm:Selections gnm:SheetLayout gnm:UIData" +
		" ExprID office:document-meta office:meta office:settings text:sequence-decls text:soft-page-break sodipodi:namedview" +
		" sodipodi:docname dimension spans sheetViews bookViews calcPr fileVersion uniqueCount w:proofErr w:lastRenderedPageBreak" +
		" mc:Ignorable xsi:schemaLocation xml:space xid-max metadata history sqlite_sequence sqlite_stat1 sqlite_stat4 "
	layoutNames = " gnm:Calculation gnm:Names gnm:PrintInformation gnm:Styles gnm:Cols gnm:Rows gnm:Solver ValueType ValueFormat" +
		" office:automatic-styles office:font-face-decls office:styles office:master-styles office:scripts office:forms office:value-type" +
		" calcext:value-type table:calculation-settings table:named-expressions table:table-column table:number-columns-repeated table:number-rows-repeated" +
		" sheetPr sheetFormatPr sheetProtection cols pageMargins pageSetup printOptions headerFooter customHeight w:sectPr w:pPr w:rPr" +
		" pagesize styles style props flags pos sort_order sortOrder "

	volatileWords = " timestamp stamp mtime ctime atime modified created updated accessed visited opened saved changed edited" +
		" modification creation recent recents recently mru session cursor caret scroll selection selected zoom geometry" +
		" maximized maximised revision rev etag checksum generator version cache rsid usn "
	windowWords   = " window win dialog pane paned panel sidebar column col splitter bounds "
	geometryWords = " x y w h width height size position pos left top state "
	idWords       = " id uid uuid guid oid xid rowid pk key paraid textid "

	volatileMembers = " mimetype meta.xml settings.xml manifest.rdf [Content_Types].xml META-INF Thumbnails Configurations2" +
		" docProps _rels theme calcChain.xml fontTable.xml webSettings.xml layout-cache preview.png mergedimage.png "
	layoutMembers = " styles.xml numbering.xml "

	incidentalFolders  = " .cache cache Cache caches log logs thumbnails .thumbnails backup backups Crashpad "
	incidentalSuffixes = " .log .bak .old .orig .tmp .swp .swx .pid .xbel "
)

func listed(list, name string) bool {
	return name != "" && !strings.Contains(name, " ") && strings.Contains(list, " "+name+" ")
}

func anyListed(list string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return listed(list, name) })
}

// IgnoresFile reports whether a file is a by-product: a log, lock, backup or cache.
func (f Filter) IgnoresFile(file string) bool {
	_, ruledOut := f.Volatile.Match(file)
	parts := strings.Split(file, "/")
	name := parts[len(parts)-1]
	return ruledOut || snapshot.HasLockName(file) || listed(incidentalSuffixes, path.Ext(name)) ||
		anyListed(incidentalFolders, parts[:len(parts)-1]) || strings.Contains(name, ".log.") ||
		slices.ContainsFunc([]string{"~", "-wal", "-shm", "-journal"}, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// LooksLikeDocument tells a person's file from an app's, which lies in a hidden folder.
func LooksLikeDocument(file string) bool { return !strings.Contains("/"+file, "/.") }

func (f Filter) classify(n *Node) {
	n.Identifier = isIdentifier(n)
	n.Ignored = f.levelOf(n) > f.Level
}

func (f Filter) levelOf(n *Node) Level {
	if _, ruledOut := f.Volatile.Match(n.Name); ruledOut {
		return never
	}
	switch {
	case n.Fixed && !n.IsLeaf():
		return Content
	case n.Kind == Line, n.Kind == Text && !n.IsWholeText:
		if !isWords(n.Value) {
			return Layout
		}
		return Content
	case n.Identifier, n.IsLeaf() && isMoment(n):
		return Volatile
	case slices.Contains(f.Checked, n.Name):
		return Content
	case n.Kind == Member:
		return levelOfMember(n.Name)
	}
	return levelOfName(n)
}

func levelOfMember(name string) Level {
	switch parts := strings.Split(name, "/"); {
	case anyListed(volatileMembers, parts):
		return Volatile
	case anyListed(layoutMembers, parts):
		return Layout
	}
	return Content
}

func levelOfName(n *Node) Level {
	if n.Name == "" {
		return Content
	}
	words := wordsOf(n.Name)
	last := words[len(words)-1]
	switch {
	case listed(volatileNames, n.Name), n.Kind == Attribute && n.Fixed, anyListed(volatileWords, words),
		len(words) > 1 && (words[0] == "last" && last != "name" || last == "at"),
		n.Kind == Table && listed(" log logs history undo migrations ", last),
		listed(geometryWords, last) && (anyListed(windowWords, words) || n.Parent.Kind == Object && anyListed(windowWords, wordsOf(n.Parent.Name))),
		// What the root says of itself is its format and its writer, and counts follow from the content.
		n.Kind == Attribute && n.Parent.Fixed && listed(" v d count fileformat ", n.Name):
		return Volatile
	case listed(layoutNames, n.Name), strings.HasSuffix(n.Name, "style-name"),
		n.Kind == Attribute && listed(" c row ", n.Parent.Name) && listed(" s t ht ", n.Name),
		n.IsLeaf() && len(words) == 1 && (last == "time" || strings.HasSuffix(last, "date") && len(last) <= len("mdate")):
		return Layout
	}
	return Content
}

// wordsOf splits a name such as "w14:paraId" or "last_opened" into lower-case
// words, of which there is at least one.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name[strings.LastIndexByte(name, ':')+1:] {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if previous = r; !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	if words := strings.Fields(spaced.String()); len(words) > 0 {
		return words
	}
	return []string{""}
}

func isIdentifier(n *Node) bool {
	if !n.IsLeaf() || n.Kind == Line || n.Kind == Text {
		return false
	}
	text, isString := n.Value.(string)
	_, isNumber := n.Value.(float64)
	switch {
	case isString && isRandom(text):
		return true
	case n.IsKey && isNumber:
		return len(check.Member[[]any](n.Parent.Parent.Value, "primary_key")) == 1
	}
	// {"id": "north"} was chosen by somebody.
	return (isNumber || strings.ContainsAny(text, "0123456789")) && listed(idWords, strings.Join(wordsOf(n.Name), ""))
}

// isRandom recognises UUIDs and digests.
func isRandom(text string) bool {
	const shortest = 24
	return len(text) >= shortest && strings.Trim(text, "0123456789abcdefABCDEF-{}") == ""
}

// isMoment recognises a written timestamp, or Unix time in one of the usual units.
func isMoment(n *Node) bool {
	if text, ok := n.Value.(string); ok && check.IsTimestamp(text) {
		return true
	}
	const from, until = 1.4e9, 2.2e9 // 2014 to 2039
	number, _ := check.Number(n.Value)
	return slices.ContainsFunc([]float64{1, 1e3, 1e6, 1e9}, func(unit float64) bool { return number >= from*unit && number < until*unit })
}

func isParagraph(tag string) bool {
	return listed(" p h si is para ", tag[strings.LastIndexByte(tag, ':')+1:])
}

// isFiller recognises an empty paragraph or cell, as opposed to a flag such as <done/>.
func isFiller(n *Node) bool {
	return (len(n.Children) > 0 || isParagraph(n.Name)) && !slices.ContainsFunc(n.Children, func(child *Node) bool {
		return !child.Ignored || child.Identifier && !isParagraph(n.Name)
	})
}

// IsLabel reports whether a leaf says which one its parent is.
func (n *Node) IsLabel() bool {
	return n.isAddress() || listed(" name title label ", wordsOf(n.Name)[0])
}

// isAddress reports whether a leaf is a label that does not change when its parent is edited.
func (n *Node) isAddress() bool {
	return n.Identifier || n.IsKey || n.IsLeaf() && listed(" id key r row col ref ", strings.ToLower(n.Name))
}

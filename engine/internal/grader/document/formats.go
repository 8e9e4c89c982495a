package document

import "github.com/agentpack/rules_agentpack/engine/internal/format/sniff"

// Format is all that is known of a way to read a file.
type Format struct {
	Name string
	// Ignores says what the reader leaves out.
	Ignores string
	// Partial is set if two files of other content may well read the same.
	Partial bool

	signs  sniff.Signs
	read   func(r *reading, data []byte) []*Node
	limits limits
	// isText says that a file which the reader refuses can still be read as lines.
	isText bool
	// asLinesFor names what the reader cannot keep. A task that requires it has the file read as lines.
	asLinesFor string
	// gzipIsFree is set if the application compresses or not as its settings say.
	gzipIsFree bool
}

// limits has the limits that only some formats have.
type limits struct {
	elements int // This counts the elements of one XML file, but not those within the rows of a sheet.
	pixels   int64
}

var xmlLimits = limits{elements: 1_000_000}

const (
	freeInText   = "line ends, the encoding, and blank lines at the end"
	freeInSheets = "the cursor, zoom, widths, save metadata, the place and size of pictures, and the place and look of charts"
	freeInWriter = "the cursor, zoom, column widths, save metadata, unused styles, and empty paragraphs at the end"
	freeInSlides = "the view, save metadata, unused layouts, the look of charts, and the timing of animations"
)

// table has a row for each format. A file is of the first whose signs it shows.
var table = []Format{
	{
		Name: "sqlite", read: (*reading).sqlite,
		signs:   sniff.SQLiteSigns,
		Ignores: "the order of rows, and SQLite's own tables",
	},
	{
		Name: "dconf", read: (*reading).dconf,
		signs:   sniff.DconfSigns,
		Ignores: "the types of values",
	},
	{
		Name: "png", read: (*reading).png, limits: limits{pixels: 40_000_000},
		signs:   sniff.Signs{Magic: []string{"\x89PNG\r\n\x1a\n"}},
		Ignores: "metadata",
	},
	{
		Name: "jpeg", read: (*reading).jpeg,
		signs:   sniff.Signs{Magic: []string{"\xff\xd8\xff"}},
		Partial: true, Ignores: "the picture: only its size is compared",
	},
	{
		Name: "pdf", read: (*reading).pdf,
		signs:   sniff.Signs{Magic: []string{"%PDF-"}},
		Partial: true, Ignores: "what the pages show: only their number and size are compared",
	},
	{
		Name: "ods", read: (*reading).ods, limits: xmlLimits,
		signs:   sniff.Signs{Declared: []string{"application/vnd.oasis.opendocument.spreadsheet"}},
		Ignores: freeInSheets,
	},
	{
		Name: "odt", read: (*reading).odt, limits: xmlLimits,
		signs:   sniff.Signs{Declared: []string{"application/vnd.oasis.opendocument.text"}},
		Ignores: freeInWriter,
	},
	{
		Name: "odp", read: (*reading).odp, limits: xmlLimits,
		signs:   sniff.Signs{Declared: []string{"application/vnd.oasis.opendocument.presentation", "application/vnd.oasis.opendocument.graphics"}},
		Ignores: freeInSlides,
	},
	{
		Name: "pptx", read: (*reading).pptx, limits: xmlLimits,
		signs:   sniff.Signs{Declared: []string{"presentationml.slideMaster+xml"}},
		Ignores: freeInSlides,
	},
	{
		Name: "xlsx", read: (*reading).xlsx, limits: xmlLimits,
		signs:   sniff.Signs{Declared: []string{"spreadsheetml.worksheet+xml"}},
		Ignores: freeInSheets,
	},
	{
		Name: "docx", read: (*reading).docx, limits: xmlLimits,
		signs:   sniff.Signs{Declared: []string{"wordprocessingml.document.main+xml", "wordprocessingml.template.main+xml", "ms-word.document.macroEnabled"}},
		Ignores: freeInWriter,
	},
	{
		Name: "zip", read: (*reading).zip,
		signs:   sniff.ZipSigns,
		Ignores: "the order, times and compression of members",
	},
	{
		Name: "tsv", read: separatedBy('\t'), isText: true, asLinesFor: "quoting",
		signs:   sniff.Signs{Extensions: []string{".tsv"}, Test: isCSVWith('\t')},
		Ignores: "quoting, " + freeInText,
	},
	{
		Name: "csv;", read: separatedBy(';'), isText: true, asLinesFor: "quoting",
		signs:   sniff.Signs{Test: isCSVWith(';')},
		Ignores: "quoting, " + freeInText,
	},
	{
		Name: "csv", read: separatedBy(','), isText: true, asLinesFor: "quoting",
		signs:   sniff.Signs{Extensions: []string{".csv"}},
		Ignores: "quoting, " + freeInText,
	},
	// People choose these names for prose, whatever it starts with. Text that fits no row is also read this way.
	{
		Name: "text", read: (*reading).lines,
		signs:   sniff.Signs{Extensions: []string{".txt", ".md", ".html", ".htm", ".log"}},
		Ignores: freeInText,
	},
	{
		Name: "gnumeric", read: (*reading).gnumeric, isText: true, limits: xmlLimits, gzipIsFree: true,
		signs:   sniff.Signs{Test: hasRoot("<gnm:Workbook")},
		Ignores: "formatting within a cell's text, " + freeInSheets,
	},
	{
		Name: "abiword", read: (*reading).abiword, isText: true, limits: xmlLimits,
		signs:   sniff.Signs{Test: hasRoot("<abiword")},
		Ignores: "save metadata, history, unused styles, and empty paragraphs at the end",
	},
	{
		Name: "svg", read: (*reading).svg, isText: true, limits: xmlLimits, asLinesFor: "comments",
		signs:   sniff.Signs{Test: isDrawing},
		Ignores: "comments, metadata, the editor's view, generated ids, the spelling of paths, and differences below 0.005",
	},
	{
		Name: "xml", read: (*reading).xml, isText: true, limits: xmlLimits, asLinesFor: "comments",
		signs:   sniff.Signs{Starts: []string{"<"}},
		Ignores: "comments, indentation, prefixes, and the order of attributes",
	},
	{
		Name: "ini", read: (*reading).ini, isText: true, asLinesFor: "comments",
		signs:   sniff.Signs{Test: isSettingsFile},
		Ignores: "comments, spacing, and the order of keys",
	},
	{
		Name: "json", read: (*reading).json, isText: true, asLinesFor: "comments",
		signs:   sniff.Signs{Starts: sniff.JSONSigns.Starts, Test: isNamedAsJSON},
		Ignores: "comments, spacing, and the order of keys",
	},
}

// Formats has every format, by name.
var Formats = func() map[string]Format {
	byName := map[string]Format{}
	for _, format := range table {
		byName[format.Name] = format
	}
	return byName
}()

package document

import "github.com/agentpack/rules_agentpack/engine/internal/format/sniff"

// Format is all that is known of a way to read a file.
type Format struct {
	Name string
	// Ignores says what the reader leaves out.
	Ignores string
	// KeepsBytes is set for pictures, PDFs and sounds, which nobody saves by accident. Such a file that a task leaves alone
	// must keep its very bytes, and so is not stored in the expectation.
	KeepsBytes bool
	// KnowsNoise is set for a file of an application's own if the reader leaves out all that the application changes by itself.
	// If a task changes such a file, the rest of it must stay. The rest of any other hidden file may hold anything.
	KnowsNoise bool

	// isAt, if it is set, must accept the file's path. The signs must fit too.
	isAt   func(name string) bool
	signs  sniff.Signs
	read   func(r *reading, data []byte) []*Node
	limits limits
	// isText says that a file which the reader refuses can still be read as lines.
	isText bool
	// asLinesFor names what the reader cannot keep. A task that requires it has the file read as lines.
	asLinesFor string
	// showsPictures is set if Pictures has something to give.
	showsPictures bool
	// gzipIsFree is set if the application compresses or not as its settings say.
	gzipIsFree bool
}

type formats []Format

// limits has the limits that only some formats have.
type limits struct {
	elements int // This counts the elements of one XML file, but not those within the rows of a sheet.
}

var xmlLimits = limits{elements: 1_000_000}

const (
	freeInText   = "line ends, the encoding, and blank lines at the end"
	freeInSheets = "the cursor, zoom, fitted widths, save metadata, unused styles, and the font and number format of empty cells"
	freeInWriter = "the cursor, zoom, column widths, save metadata, unused styles, and empty paragraphs at the end"
	freeInSlides = "the view, save metadata, and unused layouts and styles"

	freeInBrowsers = "the order of keys, and the times, ids, counters and other records that the browser keeps among its settings"
	freeInPictures = "compression, thumbnails, and the program and time of saving"
	freeInSounds   = "padding, the encoder's name"
	freeInArchives = "the order, times, owners and compression of members, and their permissions other than to execute"
	freeInMail     = "the program, codings, the order of fields and recipients, and the date and id of a new message"
	freeInCards    = "the program, times of saving, the order of entries and fields, and the id of a new entry"
)

// table has a row for each format. A file is of the first whose signs it shows.
var table = formats{
	{
		Name: "firefox bookmarks", read: (*reading).firefoxBookmarks, KnowsNoise: true,
		isAt: pathEnds(`places\.sqlite`), signs: sniff.SQLiteSigns,
		Ignores: "the times and ids of bookmarks, and the history",
	},
	{
		Name: "chromium bookmarks", read: (*reading).chromiumBookmarks, isText: true, KnowsNoise: true,
		isAt: pathEnds(`(?:Account)?Bookmarks`), signs: sniff.Signs{Test: holds(`"bookmark_bar"`)},
		Ignores: "the times and ids of bookmarks",
	},
	{
		Name: "firefox settings", read: (*reading).mozillaSettings, isText: true, asLinesFor: "comments", KnowsNoise: true,
		isAt: isFirefoxSettings, signs: anyText,
		Ignores: freeInBrowsers,
	},
	{
		Name: "mozilla settings", read: (*reading).mozillaSettings, isText: true, asLinesFor: "comments",
		isAt: pathEnds(`prefs\.js|user\.js`), signs: anyText,
		Ignores: freeInBrowsers,
	},
	{
		Name: "chromium settings", read: (*reading).chromiumSettings, isText: true, KnowsNoise: true,
		isAt: pathEnds(`(?:Default|Profile \d+)/Preferences|Local State`), signs: sniff.Signs{Test: isChromiumSettings},
		Ignores: freeInBrowsers,
	},
	{
		Name: "vlcrc", read: (*reading).vlcSettings, isText: true, asLinesFor: "comments", KnowsNoise: true,
		isAt: pathEnds("vlcrc"), signs: anyText,
		Ignores: "comments, the order of keys, and keys that have their defaults",
	},
	{
		Name: "gimprc", read: (*reading).gimpSettings, isText: true, asLinesFor: "comments", KnowsNoise: true,
		isAt: pathEnds("gimprc"), signs: anyText,
		Ignores: "comments, spacing, the order of keys, and what dialogs remember",
	},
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
		Name: "png", read: (*reading).png, limits: xmlLimits, KeepsBytes: true, showsPictures: true,
		signs:   sniff.Signs{Magic: []string{pngMagic}},
		Ignores: freeInPictures,
	},
	{
		Name: "jpeg", read: (*reading).jpeg, limits: xmlLimits, KeepsBytes: true, showsPictures: true,
		signs:   sniff.Signs{Magic: []string{"\xff\xd8\xff"}},
		Ignores: freeInPictures,
	},
	{
		Name: "gif", read: (*reading).gif, KeepsBytes: true, showsPictures: true,
		signs:   sniff.Signs{Magic: []string{"GIF87a", "GIF89a"}},
		Ignores: freeInPictures,
	},
	{
		Name: "webp", read: (*reading).webp, limits: xmlLimits, KeepsBytes: true, showsPictures: true,
		signs:   sniff.Signs{Bytes: isRIFF("WEBP")},
		Ignores: freeInPictures,
	},
	{
		Name: "tiff", read: (*reading).tiff, limits: xmlLimits, KeepsBytes: true, showsPictures: true,
		signs:   sniff.Signs{Magic: []string{"II*\x00", "MM\x00*"}},
		Ignores: freeInPictures,
	},
	{
		Name: "bmp", read: (*reading).bmp, KeepsBytes: true, showsPictures: true,
		signs:   sniff.Signs{Bytes: isBMP},
		Ignores: freeInPictures,
	},
	{
		Name: "xcf", read: (*reading).xcf, limits: xmlLimits, KeepsBytes: true, showsPictures: true,
		signs:   sniff.Signs{Magic: []string{xcfMagic + "file", xcfMagic + "v0"}},
		Ignores: "the selection, the active layer, and " + freeInPictures,
	},
	{
		Name: "pdf", read: (*reading).pdf, KeepsBytes: true, showsPictures: true,
		signs:   sniff.Signs{Magic: []string{"%PDF-"}},
		Ignores: "save metadata, the tags of its structure, and shapes that no page shows",
	},
	{
		Name: "wav", read: (*reading).wav, KeepsBytes: true,
		signs:   sniff.Signs{Bytes: isRIFF("WAVE")},
		Ignores: freeInSounds + ", and dither",
	},
	{
		Name: "flac", read: (*reading).flac, KeepsBytes: true,
		signs:   sniff.Signs{Bytes: isFLAC},
		Ignores: freeInSounds + ", dither, and the level of compression",
	},
	{
		Name: "ogg", read: (*reading).ogg, KeepsBytes: true,
		signs:   sniff.Signs{Magic: []string{"OggS\x00"}},
		Ignores: freeInSounds + ", and the numbers of streams",
	},
	{
		Name: "mp3", read: (*reading).mp3, KeepsBytes: true,
		signs:   sniff.Signs{Bytes: isMP3},
		Ignores: freeInSounds + ", and the version of the tags",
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
		Ignores: freeInArchives,
	},
	{
		Name: "tar", read: (*reading).tar,
		signs:   sniff.Signs{Bytes: isTar},
		Ignores: freeInArchives,
	},
	// A compressed file whose content fits no row is read this way.
	{
		Name: "compressed", read: (*reading).compressed,
		Ignores: "the level and the time of compression",
	},
	{
		Name: "yaml", read: (*reading).yaml, isText: true, asLinesFor: "comments",
		signs:   sniff.Signs{Extensions: []string{".yaml", ".yml"}},
		Ignores: "comments, spacing, quoting, anchors, and the order of keys",
	},
	{
		Name: "toml", read: (*reading).toml, isText: true, asLinesFor: "comments",
		signs:   sniff.Signs{Extensions: []string{".toml"}},
		Ignores: "comments, spacing, quoting, and the order of keys",
	},
	{
		Name: "mail", read: (*reading).mail, isText: true,
		signs:   sniff.Signs{Extensions: []string{".eml"}},
		Ignores: freeInMail,
	},
	{
		Name: "mbox", read: (*reading).mbox, isText: true,
		signs:   sniff.Signs{Extensions: []string{".mbox"}, Test: isMailbox},
		Ignores: freeInMail,
	},
	{
		Name: "icalendar", read: (*reading).cards, isText: true,
		signs:   sniff.Signs{Extensions: []string{".ics"}, Starts: []string{"BEGIN:VCALENDAR"}},
		Ignores: freeInCards,
	},
	{
		Name: "vcard", read: (*reading).cards, isText: true,
		signs:   sniff.Signs{Starts: []string{"BEGIN:VCARD", "BEGIN:vCard", "begin:vcard"}},
		Ignores: freeInCards,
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
		Ignores: freeInSheets,
	},
	{
		Name: "abiword", read: (*reading).abiword, isText: true, limits: xmlLimits,
		signs:   sniff.Signs{Test: hasRoot("<abiword")},
		Ignores: "save metadata, history, unused styles, and empty paragraphs at the end",
	},
	{
		Name: "svg", read: (*reading).svg, isText: true, limits: xmlLimits, asLinesFor: "comments",
		signs:   sniff.Signs{Test: isDrawing},
		Ignores: "comments, the editor's view, generated ids, the spelling of paths, and differences below 0.005",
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
		Name: "settings", read: (*reading).plainSettings, isText: true, asLinesFor: "comments",
		signs:   sniff.Signs{Test: isPlainSettings},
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

package document

import (
	"archive/zip"
	"bytes"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/format/lenient"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

// Detect names the formats to try on a file, the best first. If none reads it,
// or there is none, it is compared by its bytes.
func Detect(name string, data []byte, require []string) []string {
	if unpack.IsGzip(data) {
		var start bytes.Buffer
		_, _ = gunzipTo(&start, data, 64<<10)
		data, name = start.Bytes(), strings.TrimSuffix(name, ".gz")
	}
	for magic, format := range magics {
		if bytes.HasPrefix(data, []byte(magic)) {
			return []string{format}
		}
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return []string{archiveFormat(data)}
	}
	text, encoding := lenient.Text(data[:min(len(data), 64<<10)])
	if encoding == "" || encoding == lenient.Latin1 && isMostlyNotUTF8(data) {
		return nil
	}
	format := textFormat(name, strings.TrimSpace(text))
	asLines := map[string]string{"csv": "quoting", "csv;": "quoting", "tsv": "quoting", "ini": "comments", "json": "comments", "xml": "comments", "svg": "comments"}
	if format == "text" || slices.Contains(require, asLines[format]) {
		return []string{"text"}
	}
	return []string{format, "text"}
}

var magics = map[string]string{
	"SQLite format 3\x00": "sqlite", "GVariant\x00": "dconf", "\x89PNG\r\n\x1a\n": "png", "\xff\xd8\xff": "jpeg", "%PDF-": "pdf",
}

// isMostlyNotUTF8 tells an unknown encoding from a few Latin-1 letters.
func isMostlyNotUTF8(data []byte) bool {
	invalid := 0
	for rest := data; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 {
			invalid++
		}
		rest = rest[size:]
	}
	return invalid > 8 && invalid*4 > len(data)
}

func archiveFormat(data []byte) string {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "zip"
	}
	// These two members say what an OpenDocument or Office file holds.
	var declared []byte
	for _, name := range []string{"mimetype", "[Content_Types].xml"} {
		if member, err := archive.Open(name); err == nil {
			content, _ := io.ReadAll(io.LimitReader(member, 1<<20))
			declared = append(declared, content...)
		}
	}
	for _, known := range [][2]string{
		{"ods", "application/vnd.oasis.opendocument.spreadsheet"}, {"odt", "application/vnd.oasis.opendocument.text"},
		{"odp", "application/vnd.oasis.opendocument.presentation"}, {"odp", "application/vnd.oasis.opendocument.graphics"},
		{"pptx", "presentationml.slideMaster+xml"}, {"xlsx", "spreadsheetml.worksheet+xml"},
		{"docx", "wordprocessingml.document.main+xml"}, {"docx", "wordprocessingml.template.main+xml"}, {"docx", "ms-word.document.macroEnabled"},
	} {
		if bytes.Contains(declared, []byte(known[1])) {
			return known[0]
		}
	}
	return "zip"
}

// textFormat goes by the name where people choose names, and by the content among an application's hidden files.
func textFormat(name, start string) string {
	extension := strings.ToLower(path.Ext(name))
	isHidden := strings.Contains("/"+name, "/.")
	isProse := slices.Contains([]string{".txt", ".md", ".html", ".htm", ".log"}, extension)
	switch {
	case extension == ".tsv":
		return "tsv"
	case extension == ".csv":
		heading, _, _ := strings.Cut(start, "\n")
		count := func(separator string) int { return strings.Count(heading, separator) }
		if count("\t") > max(count(","), count(";")) {
			return "tsv"
		} else if count(";") > count(",") {
			return "csv;"
		}
		return "csv"
	case isProse:
		return "text"
	case strings.HasPrefix(start, "<"):
		for _, root := range [][2]string{{"gnumeric", "<gnm:Workbook"}, {"abiword", "<abiword"}} {
			if strings.Contains(start[:min(len(start), 2048)], root[1]) {
				return root[0]
			}
		}
		if extension == ".svg" || extension == ".svgz" {
			return "svg"
		}
		return "xml"
	case slices.Contains([]string{".ini", ".cfg", ".conf", ".desktop", ".zim", ".geany"}, extension) || isHidden || strings.HasSuffix(name, "rc"):
		if looksLikeINI(start) {
			return "ini"
		}
	}
	if strings.HasPrefix(extension, ".json") || strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") || isHidden && strings.HasPrefix(start, "/") {
		return "json"
	}
	return "text"
}

// looksLikeINI wants a group, and more assignments than other lines, so that a script stays text in order.
func looksLikeINI(text string) bool {
	groups, balance := 0, 0
	for _, line := range splitLines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case isGroup(line) && !strings.ContainsAny(line, "{,"):
			groups++
		case strings.Contains(line, "="):
			balance++
		default:
			balance--
		}
	}
	return groups > 0 && balance >= 0
}

// WriterOf names the program that saved an office file, without its version. It is empty for other files.
func WriterOf(data []byte) string {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return ""
	}
	for _, name := range []string{"docProps/app.xml", "meta.xml"} {
		if member, err := archive.Open(name); err == nil {
			content, _ := io.ReadAll(io.LimitReader(member, 1<<20))
			return strings.TrimSpace(pick(regexp.MustCompile(`(?:Application|generator)>([^/<$0-9]*)`).FindStringSubmatch(string(content)), 1))
		}
	}
	return ""
}

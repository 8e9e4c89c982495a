package fill

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

var separators = map[string]string{"csv": ",", "csv;": ";", "tsv": "\t"}

// textFile takes the formats that may fit the file, the best first.
func (p *Parameters) textFile(name string, data []byte, formats []string) (*Template, error) {
	file := text.Read(data)
	format, read := "text", new(document.Document)
	for _, candidate := range formats {
		if tried, err := document.Read(candidate, data, document.Options{}); err == nil {
			format, read = candidate, tried
			break
		}
	}
	d, isCertain := p.draft(file.Text), true
	switch extension := strings.ToLower(path.Ext(name)); {
	case separators[format] != "":
		d.fields(separators[format])
	case format == "json" || format != "text" && json.Valid([]byte(file.Text)):
		d.json()
	case slices.Contains([]string{"xml", "svg", "gnumeric", "abiword"}, format):
		d = p.xml(file.Text, "")
	case extension == ".html" || extension == ".htm":
		d.html()
	default:
		d.lines(format)
		isCertain = format == "text"
	}
	if len(d.slots) == 0 {
		return nil, p.refuseUnreachable(format, data)
	}
	return &Template{Uses: d.uses, Fill: func(values Values) ([]byte, error) {
		written, err := d.write(values)
		if err != nil {
			return nil, err
		}
		filled, err := encodeAs(file, written)
		if err == nil && !isCertain {
			err = p.checkMeaning(format, read.Root, filled, values)
		}
		return filled, err
	}}, nil
}

// encodeAs saves a text as a file was saved.
func encodeAs(file text.File, written string) ([]byte, error) {
	if file.HasMark {
		written = "\ufeff" + written
	}
	if file.Encoding != text.UTF8 {
		return unicode.UTF16(unicode.Endianness(file.Encoding == text.UTF16LE), unicode.IgnoreBOM).NewEncoder().Bytes([]byte(written))
	} else if !file.IsMended {
		return []byte(written), nil
	}
	encoded, err := charmap.Windows1252.NewEncoder().Bytes([]byte(written))
	if err != nil {
		return nil, fmt.Errorf("it is in Windows-1252, which cannot hold these values; save it as UTF-8 (%w)", err)
	}
	return encoded, nil
}

var jsonToken = pattern(`"(?:[^"\\]|\\.)*"|//.*|/\*(?s:.*?)\*/|-?[0-9][0-9.eE+-]*`)

func (d *draft) json() {
	for _, span := range jsonToken().FindAllStringIndex(d.source, -1) {
		token, decoded := d.source[span[0]:span[1]], ""
		if token[0] != '"' {
			d.add(span[0], span[1], d.wholeNumber(token))
		} else if json.Unmarshal([]byte(token), &decoded) == nil {
			d.add(span[0], span[1], d.words(decoded).then(quote.String))
		}
	}
}

// fields quotes a field of a table where its new value needs that.
func (d *draft) fields(separator string) {
	field := pattern(`"(?:[^"]|"")*"|[^\r\n` + separator + `]+`)()
	for _, span := range field.FindAllStringIndex(d.source, -1) {
		value := d.source[span[0]:span[1]]
		wasQuoted := len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"'
		if wasQuoted {
			value = strings.ReplaceAll(value[1:len(value)-1], `""`, `"`)
		}
		d.add(span[0], span[1], d.words(value).then(func(filled string) string {
			if wasQuoted || strings.ContainsAny(filled, "\"\r\n"+separator) {
				return `"` + strings.ReplaceAll(filled, `"`, `""`) + `"`
			}
			return filled
		}))
	}
}

var htmlToken = pattern(`<(?:script|style)\b(?s:.*?)</(?:script|style)>|<[^>]*>|[^<]+`)

// html replaces in the text between tags, and in the tags' quoted values.
func (d *draft) html() {
	quoted := pattern(`"[^"]*"`)()
	addText := func(start, end int) {
		d.add(start, end, d.words(html.UnescapeString(d.source[start:end])).then(html.EscapeString))
	}
	for _, span := range htmlToken().FindAllStringIndex(d.source, -1) {
		token := d.source[span[0]:span[1]]
		if token[0] != '<' {
			addText(span[0], span[1])
		} else if !strings.HasPrefix(token, "<script") && !strings.HasPrefix(token, "<style") {
			for _, value := range quoted.FindAllStringIndex(token, -1) {
				addText(span[0]+value[0]+1, span[0]+value[1]-1)
			}
		}
	}
}

var (
	cardEscapes = strings.NewReplacer(`\`, `\\`, ",", `\,`, ";", `\;`, "\n", `\n`)
	plainScalar = pattern(`^\pL[\pL\pN _./-]*$`)
)

// formatsWithoutStrings give double quotes no meaning.
var formatsWithoutStrings = []string{"text", "ini", "settings", "vlcrc", "mail", "mbox"}

// lines serves plain text, and the formats that are lines with a little syntax.
func (d *draft) lines(format string) {
	hasCRLF := strings.Contains(d.source, "\r\n")
	for _, o := range d.phrase(d.source).found {
		before := d.source[strings.LastIndexByte(d.source[:o.start], '\n')+1 : o.start]
		after, _, _ := strings.Cut(d.source[o.end:], "\n")
		_, isNumber := Number(d.Saved[o.parameter])
		write := writer(func(values Values) (string, error) { return values[o.parameter], nil })
		switch {
		case format == "icalendar" || format == "vcard":
			write = write.then(cardEscapes.Replace)
		case !slices.Contains(formatsWithoutStrings, format) && isInQuotes(before):
			write = write.then(func(value string) string {
				quoted := quote.String(value)
				return quoted[1 : len(quoted)-1]
			})
		case format == "yaml" && !isNumber && strings.TrimSpace(after) == "" && (strings.HasSuffix(before, ": ") || strings.HasSuffix(before, "- ")):
			write = write.then(yamlScalar)
		case hasCRLF:
			write = write.then(func(value string) string { return strings.ReplaceAll(value, "\n", "\r\n") })
		}
		d.add(o.start, o.end, write)
	}
}

func isInQuotes(before string) bool {
	return strings.Count(strings.NewReplacer(`\\`, "", `\"`, "").Replace(before), `"`)%2 == 1
}

func yamlScalar(value string) string {
	isKeyword := slices.Contains([]string{"true", "false", "null", "yes", "no", "on", "off"}, strings.ToLower(value))
	if isKeyword || !plainScalar().MatchString(value) {
		return quote.String(value)
	}
	return value
}

// checkMeaning reads a filled file back, for the formats whose syntax the slots do not know in full.
func (p *Parameters) checkMeaning(format string, saved *document.Node, filled []byte, values Values) error {
	contents := func(root *document.Node, change func(string) string) map[[2]string]int {
		counts := map[[2]string]int{}
		walk(root, func(n *document.Node) {
			if n.Type != "" || !utf8.ValidString(n.Value) {
				counts[[2]string{n.Type, ""}]++
			} else {
				// A reader may leave a value's escapes as they are written.
				counts[[2]string{"", strings.ReplaceAll(change(n.Value), `\`, "")}]++
			}
		})
		return counts
	}
	read, err := document.Read(format, filled, document.Options{})
	if err != nil || !maps.Equal(contents(saved, func(value string) string { return p.Text(value, values) }), contents(read.Root, verbatim)) {
		return fmt.Errorf("read as %s, it would not hold %q as the values that they replace; put the saved value in double quotes, or change the row", format, []string(values))
	}
	return nil
}

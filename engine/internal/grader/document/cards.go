package document

import (
	"cmp"
	"io"
	"mime/quotedprintable"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// iCalendar and vCard share one syntax. The libraries for them skip a line that they cannot parse, and this reader refuses it.
const (
	// These say which program saved an entry, when, and how often.
	cardNoise = "PRODID DTSTAMP LAST-MODIFIED SEQUENCE REV X-MOZ-GENERATION X-EVOLUTION-CALDAV-ETAG X-EVOLUTION-DATA-REVISION"
	// These are made up when an entry is created.
	cardStamps = "UID CREATED X-EVOLUTION-ALARM-UID"
)

// component is an event, a contact or the like, while it is read.
type component struct {
	name     string
	own      facts
	children []*Node
}

func (r *reading) cards(data []byte) []*Node {
	// A line may be folded within a character, so UTF-8 is unfolded before it is decoded.
	unfold := strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "")
	if text.Read(data[:min(len(data), 2)]).Encoding == text.UTF8 {
		data = []byte(unfold.Replace(string(data)))
	} else {
		data = []byte(unfold.Replace(text.Read(data).Text))
	}
	content, required := r.text(data)
	r.spend(strings.Count(content, "\n"))
	open := []*component{{}}
	for lines := splitLines(content); len(lines) > 0; {
		line := lines[0]
		length := 1
		// In vCard 2.1, a coded value goes on after an equals sign.
		if head, _, _ := strings.Cut(line, ":"); strings.Contains(strings.ToUpper(head), "QUOTED-PRINTABLE") {
			for length < len(lines) && strings.HasSuffix(lines[length-1], "=") {
				length++
			}
			line = strings.Join(lines[:length], "\n")
		}
		lines = lines[length:]
		if strings.TrimSpace(line) == "" {
			continue
		}
		name, value := cardLine(line)
		switch last := open[len(open)-1]; {
		case name == "BEGIN":
			open = append(open, &component{name: strings.ToUpper(value), own: facts{}})
			checkDepth(len(open))
		case len(open) == 1 || name == "END" && !strings.EqualFold(value, last.name):
			fail("its BEGIN and END lines do not match")
		case name == "END":
			open = open[:len(open)-1]
			parent := open[len(open)-1]
			parent.children = append(parent.children, present(last.node())...)
		case !isAmong(name, cardNoise):
			last.own.add(name, value)
		}
	}
	if len(open) > 1 {
		fail("its BEGIN and END lines do not match")
	}
	top := inCardOrder(open[0].children)
	if len(top) == 1 && top[0].Kind == "calendar" {
		top = top[0].Children
	}
	return append(top, required...)
}

// cardLine gives a property's name, and its value followed by its parameters in one spelling.
func cardLine(line string) (name, value string) {
	var pieces []string
	start, isQuoted := 0, false
	end := -1
	for i := 0; i < len(line) && end < 0; i++ {
		switch c := line[i]; {
		case c == '"':
			isQuoted = !isQuoted
		case !isQuoted && (c == ';' || c == ':'):
			pieces, start = append(pieces, line[start:i]), i+1
			if c == ':' {
				end = i
			}
		}
	}
	if end < 0 {
		fail("it has a line that is no property")
	}
	name, value = strings.ToUpper(pieces[0]), strings.TrimRight(line[end+1:], " ")
	var parameters []string
	for _, piece := range pieces[1:] {
		key, values, hasKey := strings.Cut(strings.ReplaceAll(piece, `"`, ""), "=")
		if !hasKey {
			key, values = "TYPE", key
		}
		switch key = strings.ToUpper(key); {
		case strings.EqualFold(values, "QUOTED-PRINTABLE"):
			plain := decoded("it has a damaged value", func() ([]byte, error) { return io.ReadAll(quotedprintable.NewReader(strings.NewReader(value))) })
			value = withLF(text.Mend(string(plain)))
		case key == "CHARSET" && strings.EqualFold(values, "UTF-8"), key == "VALUE" && isAmong(strings.ToUpper(values), "DATE-TIME TEXT"):
		case key == "TYPE" || key == "VALUE" || key == "ENCODING":
			for kind := range strings.SplitSeq(strings.ToLower(values), ",") {
				parameters = append(parameters, key+"="+kind)
			}
		default:
			parameters = append(parameters, key+"="+values)
		}
	}
	slices.Sort(parameters)
	return name, words(cardValue(name, value), when(parameters != nil, "("+strings.Join(parameters, "; ")+")"))
}

func cardValue(name, value string) string {
	const longestShown = 4096
	sorted := func(separator string) string {
		return strings.Join(slices.Sorted(strings.SplitSeq(value, separator)), separator)
	}
	switch {
	case len(value) > longestShown && isAmong(name, "PHOTO LOGO SOUND KEY ATTACH"):
		return digest([]byte(value))
	case name == "RRULE":
		return sorted(";")
	case name == "CATEGORIES" && !strings.Contains(value, `\`):
		return sorted(",")
	// A semicolon or a comma parts the fields of these, unless it is escaped. Empty fields at the end may be left out.
	case isAmong(name, "N ADR ORG CATEGORIES NICKNAME"):
		return strings.TrimRight(value, ";")
	}
	return strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\N`, "\n", `\,`, ",", `\;`, ";").Replace(value)
}

// node is nil for the rules of a zone such as Europe/Berlin, which each program copies from its own database.
func (c *component) node() *Node {
	if c.name == "VTIMEZONE" && strings.Contains(pick(c.own["TZID"], 0), "/") {
		return nil
	}
	for _, values := range c.own {
		slices.Sort(values)
	}
	n := &Node{Kind: strings.ToLower(c.name), Children: c.own.nodes()}
	if isAmong(c.name, "VCALENDAR VEVENT VTODO VJOURNAL VALARM VTIMEZONE VCARD") {
		n.Kind = n.Kind[1:]
	}
	for _, property := range n.Children {
		property.Type = when(isAmong(property.Name, cardStamps), Stamp)
	}
	n.Children = append(n.Children, inCardOrder(c.children)...)
	return n
}

// inCardOrder sorts entries by their start or name and then by all they say, since their order in a file means nothing.
func inCardOrder(entries []*Node) []*Node {
	keys := map[*Node]string{}
	for _, entry := range entries {
		var first string
		var rest strings.Builder
		var visit func(*Node)
		visit = func(n *Node) {
			for _, child := range n.Children {
				if n == entry && (child.Name == "DTSTART" || child.Name == "FN") {
					first = child.Value
				}
				rest.WriteString(when(child.Type != Stamp, child.Name+"\x00"+child.Value+"\x00"))
				visit(child)
			}
		}
		visit(entry)
		keys[entry] = composed(entry.Kind + "\x00" + first + "\x00" + rest.String())
	}
	slices.SortStableFunc(entries, func(a, b *Node) int { return cmp.Compare(keys[a], keys[b]) })
	return entries
}

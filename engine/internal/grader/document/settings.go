package document

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
)

// pathEnds makes a format's test of a file's path from a regular expression for its end.
func pathEnds(source string) func(name string) bool {
	pattern := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|/)(?:` + source + `)$`) })
	return func(name string) bool { return pattern().MatchString(name) }
}

// anyText is the sign of a format that its path alone tells.
var anyText = sniff.Signs{Starts: []string{""}}

func holds(part string) func(*sniff.Sample) bool {
	return func(s *sniff.Sample) bool { return strings.Contains(s.Text, part) }
}

// isFirefoxSettings leaves out Thunderbird, which keeps other records among its settings.
func isFirefoxSettings(name string) bool {
	return path.Base(name) == "prefs.js" && !strings.Contains(strings.ToLower(name), "thunderbird")
}

// isChromiumSettings leaves out the Local State of an Electron application, which lists no profiles.
func isChromiumSettings(s *sniff.Sample) bool {
	return s.StartsWith("{") && (path.Base(s.Name) == "Preferences" || strings.Contains(s.Text, `"info_cache"`))
}

// settings is keys in the making, by the names of their nodes.
type settings map[string]*Node

// set replaces what an earlier line gave the key.
func (s settings) set(name, value string) {
	s[name] = &Node{Kind: "key", Name: name, Type: typeOf(value), Value: value}
}

// add keeps what an earlier line gave the key, for a file in which a key may be given several times.
func (s settings) add(name, value string) {
	if earlier := s[name]; earlier != nil {
		value = earlier.Value + "\n" + value
	}
	s.set(name, value)
}

func (s settings) without(noise *settingsNoise) []*Node {
	return slices.DeleteFunc(named(s), func(key *Node) bool { return noise.covers(key.Name, key.Value) })
}

// Without leaves out the keys that have these default values, since such a key means what no key does.
func (d *Document) Without(defaults map[string]string) *Document {
	if d.Root == nil || len(defaults) == 0 {
		return d
	}
	plain := *d
	plain.Root = &Node{Kind: d.Root.Kind, Children: slices.DeleteFunc(slices.Clone(d.Root.Children), func(key *Node) bool {
		value, isKnown := defaults[key.Name]
		return isKnown && value == key.Value
	})}
	return &plain
}

var plainAssignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*([\w.*@/-]+)\s*[=:]\s*(.*?)\s*$`) })

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.ContainsAny(line[:1], "#;!")
}

// isPlainSettings wants a file of an application's own that is named as settings are, and starts with an assignment.
func isPlainSettings(s *sniff.Sample) bool {
	name := path.Base(s.Name)
	isNamed := slices.Contains([]string{".ini", ".cfg", ".conf", ".config", ".properties", ".prefs", ".xresources", ".xdefaults"}, extensionOf(s)) ||
		name == "config" || strings.HasSuffix(name, "rc") && !strings.HasSuffix(name, "shrc")
	lines := splitLines(withLF(s.Text))
	first := slices.IndexFunc(lines, func(line string) bool { return !isBlankOrComment(line) })
	return isHidden(s) && isNamed && first >= 0 && plainAssignment().MatchString(lines[first])
}

// plainSettings reads lines of "key=value" or "key: value" that lie in no group.
func (r *reading) plainSettings(data []byte) []*Node {
	text, facts := r.text(data)
	r.spend(strings.Count(text, "\n"))
	keys := settings{}
	for _, line := range slices.DeleteFunc(splitLines(text), isBlankOrComment) {
		parts := plainAssignment().FindStringSubmatch(line)
		if parts == nil {
			fail("it has a line that is no setting")
		}
		keys.add(segment(parts[1]), parts[2])
	}
	return append(named(keys), facts...)
}

// vlcSettings takes a commented-out assignment for the key's default, as VLC writes every option that it has.
func (r *reading) vlcSettings(data []byte) []*Node {
	text, facts := r.text(data)
	r.spend(strings.Count(text, "\n"))
	keys, group := settings{}, ""
	r.Defaults = map[string]string{}
	for _, line := range splitLines(text) {
		line, isComment := strings.CutPrefix(strings.TrimSpace(line), "#")
		key, value, isAssignment := strings.Cut(line, "=")
		switch {
		case isComment && isAssignment && !strings.Contains(key, " "):
			r.Defaults[group+segment(key)] = value
		case isComment || line == "":
		case line[0] == '[':
			name, _, _ := strings.Cut(line[1:], "]")
			group = segment(name)
		default:
			keys.set(group+segment(key), value)
		}
	}
	return append(keys.without(noiseOfVLC()), facts...)
}

const quotedString = `"(?:[^"\\]|\\.)*"`

var lispToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)#[^\n]*|` + quotedString + `|[^\s()"]+|\S`) })

// gimpSettings reads "(key value)", where a value may be more such lists.
func (r *reading) gimpSettings(data []byte) []*Node {
	text, facts := r.text(data)
	r.spend(strings.Count(text, "("))
	type list struct {
		name   string
		values []string
	}
	keys := settings{}
	var open []list
	previous := ""
	for _, token := range lispToken().FindAllString(text, -1) {
		last := len(open) - 1
		switch {
		case token[0] == '#':
			continue
		case token == "(":
			open = append(open, list{name: pick(open, last).name})
			checkDepth(len(open))
		case last < 0 || token == `"`:
			fail("it is not a list of settings in brackets")
		case token == ")":
			if closed := open[last]; closed.values != nil || previous != ")" {
				keys.add(closed.name, strings.Join(closed.values, " "))
			}
			open = open[:last]
		case previous == "(":
			open[last].name += segment(token)
		default:
			open[last].values = append(open[last].values, unquoted(token))
		}
		previous = token
	}
	if len(open) > 0 {
		fail("a bracket in it is not closed")
	}
	return append(keys.without(noiseOfGIMP()), facts...)
}

func unquoted(token string) string {
	if token[0] != '"' {
		return token
	}
	return unescaped(token[1 : len(token)-1])
}

// mozillaStatement matches white space, a comment, or a call with its key and its value.
var mozillaStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\A(?:\s+|(?://|#)[^\n]*|/\*.*?\*/|user_pref\s*\(\s*(` + quotedString + `)\s*,\s*(` + quotedString + `|[\w+-]+)\s*\)\s*;)`)
})

// mozillaSettings reads prefs.js and user.js.
func (r *reading) mozillaSettings(data []byte) []*Node {
	text, facts := r.text(data)
	r.spend(strings.Count(text, ";"))
	keys := settings{}
	for text != "" {
		parts := mozillaStatement().FindStringSubmatch(text)
		if parts == nil {
			fail("it has more than calls of user_pref")
		}
		if text = text[len(parts[0]):]; parts[1] != "" {
			keys.set(segment(unquoted(parts[1])), unquoted(parts[2]))
		}
	}
	if toolbars := keys["/browser.uiCustomization.state"]; toolbars != nil {
		toolbars.Value = addedButtons(toolbars.Value)
	}
	return append(keys.without(noiseOfFirefox()), facts...)
}

// addedButtons lists the buttons that the user put on Firefox's main toolbar. The rest of its state is Firefox's own notes.
func addedButtons(state string) string {
	var toolbars struct{ Placements map[string][]string }
	if json.Unmarshal([]byte(state), &toolbars) != nil {
		return state
	}
	added := slices.DeleteFunc(toolbars.Placements["nav-bar"], func(button string) bool {
		return slices.ContainsFunc(firefoxButtons, func(start string) bool { return strings.HasPrefix(button, start) })
	})
	return cmp.Or(strings.Join(added, " "), "none")
}

// chromiumSettings gives each value of Preferences or Local State a node of its own, since
// Chromium adds and drops the objects around a value as it pleases.
func (r *reading) chromiumSettings(data []byte) []*Node {
	return chromiumKeys("", "", r.json(data))
}

// chromiumKeys names the nodes by their way down from the item or document that holds them. above is the way down to that.
func chromiumKeys(above, within string, members []*Node) (keys []*Node) {
	for _, member := range members {
		name := within + member.Name
		switch {
		case member.Kind == "part":
		case member.Type == Object && member.Kind != Item:
			keys = append(keys, chromiumKeys(above, name, member.Children)...)
			continue
		case noiseOfChromium().covers(above+name, member.Value):
			continue
		case member.Type == Object || member.Type == Array:
			if member.Children = chromiumKeys(above+name, "", member.Children); member.Children == nil {
				continue
			}
		}
		member.Name = name
		keys = append(keys, member)
	}
	return keys
}

// Package scrub respells what ties a file to the person and the machine that
// made it: the home folder, user@host and the host name.
package scrub

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// The identity of the computer on which a bundle runs.
const (
	ComputerHome     = snapshot.ComputerHome
	computerUser     = "user"
	computerHostName = "localhost"
)

// Identity is where files came from. Any field may be empty.
type Identity struct {
	Home, User, HostName string
	// KeepHostName leaves the bare host name alone, for one that is a common word.
	KeepHostName bool
}

// rule is one spelling to replace.
type rule struct {
	from, to string
	// fits reports whether a match should be replaced, given the text on both sides of it.
	fits func(before, after []byte) bool
	// valuesOnly keeps the rule out of JSON keys and XML names, which a
	// program looks up and which match a host name only by accident.
	valuesOnly bool
}

func (id Identity) home() string {
	if id.Home == ComputerHome {
		return ""
	}
	return id.Home
}

func (id Identity) login() string {
	if id.User == "" || id.HostName == "" || id.User == computerUser && id.HostName == computerHostName {
		return ""
	}
	return id.User + "@" + id.HostName
}

// hostName is the host name to replace, or empty. A host name that equals the user's name
// stays, because a bare user name is never replaced.
func (id Identity) hostName() string {
	if id.KeepHostName || id.HostName == computerHostName || id.HostName == id.User {
		return ""
	}
	return id.HostName
}

// Strings lists the texts that the computer will not have.
func (id Identity) Strings() []string {
	return slices.DeleteFunc([]string{id.home(), id.login(), id.hostName()}, func(s string) bool { return s == "" })
}

// homeSpellings are a path's forms in plain text, JSON, file URIs and query strings.
var homeSpellings = []func(string) string{
	func(path string) string { return path },
	func(path string) string { return strings.ReplaceAll(path, "/", `\/`) },
	func(path string) string { return (&url.URL{Path: path}).EscapedPath() },
	url.PathEscape,
}

// homeRules replaces one home with another, in each of its spellings.
func homeRules(from, to string, fits func(before, after []byte) bool) (rules []rule) {
	for _, spell := range homeSpellings {
		spelled := spell(from)
		if !slices.ContainsFunc(rules, func(r rule) bool { return r.from == spelled }) {
			rules = append(rules, rule{from: spelled, to: spell(to), fits: fits})
		}
	}
	return rules
}

func (id Identity) rules() []rule {
	var rules []rule
	if home := id.home(); home != "" {
		fits := endsPath
		if strings.Count(home, "/") == 1 {
			fits = isWholePath
		}
		rules = homeRules(home, ComputerHome, fits)
	}
	if login := id.login(); login != "" {
		rules = append(rules, rule{from: login, to: computerUser + "@" + computerHostName, fits: isWholeWord, valuesOnly: true})
	}
	if name := id.hostName(); name != "" {
		rules = append(rules, rule{from: name, to: computerHostName, fits: isWholeWord, valuesOnly: true})
	}
	return rules
}

// Text scrubs a string.
func (id Identity) Text(s string) string {
	var out strings.Builder
	writer := newRewriter(&out, id.rules(), nil)
	_, _ = writer.Write([]byte(s)) // a Builder cannot fail
	_ = writer.Close()
	return out.String()
}

const (
	namePunctuation = "._-~+@"
	// sideBytes is the most that a rule looks at on either side of a match.
	sideBytes = utf8.UTFMax
)

func continues(r rune, punctuation string) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.N) || strings.ContainsRune(punctuation, r)
}

func goesOn(after []byte, punctuation string) bool {
	// In a URI, %80 and above are parts of a letter.
	if len(after) >= 2 && after[0] == '%' && strings.IndexByte("89ABCDEFabcdef", after[1]) >= 0 {
		return true
	}
	next, _ := utf8.DecodeRune(after)
	return continues(next, punctuation)
}

func isContinuation(before []byte, punctuation string) bool {
	for _, escape := range []string{`\n`, `\r`, `\t`} {
		if bytes.HasSuffix(before, []byte(escape)) {
			return false
		}
	}
	last, _ := utf8.DecodeLastRune(before)
	return continues(last, punctuation)
}

func endsPath(_, after []byte) bool { return !goesOn(after, namePunctuation) }

// isWholePath is for a home such as /root, which also ends /var/root and </root>.
func isWholePath(before, after []byte) bool {
	return endsPath(before, after) && !isContinuation(before, namePunctuation+"<")
}

// isWholeWord takes "name.local" for the host name, but not "www.name".
func isWholeWord(before, after []byte) bool {
	return !isContinuation(before, "_-.") && !goesOn(after, "_-")
}

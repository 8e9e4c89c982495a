// Package secret finds private keys and tokens by their content, and credential
// files by their name. Nothing that it returns quotes a secret.
package secret

import (
	"fmt"
	"strings"
)

// Match is the first secret in some content. The zero value means none.
type Match struct {
	Kind string // with its article, such as "a private key"
	Line int    // from 1; 0 when the whole file is meant
}

// Finding is a file that should not ship.
type Finding struct {
	Path string
	Match
}

func (f Finding) String() string {
	if f.Line == 0 {
		return fmt.Sprintf("%s looks like %s", f.Path, f.Kind)
	}
	return fmt.Sprintf("%s holds %s on line %d", f.Path, f.Kind, f.Line)
}

// Judge decides about the file at path, given what its content matched.
func Judge(path string, content Match) (Finding, bool) {
	inner, published := withinDependency(path)
	if published {
		// A dependency's test keys and stray .env files are public already. So is a
		// key in its code, with which a library such as ssh2 probes for an algorithm.
		harmless := isSample(inner) || content.Kind == privateKey && isCode(inner)
		return Finding{path, content}, content.Kind != "" && !harmless
	}
	if content.Kind == "" {
		content.Kind = kindByName(path)
	}
	return Finding{path, content}, content.Kind != ""
}

// Refusal is the error for findings that must not ship, or nil for none. option
// names the allow list as the user writes it, such as "allow_secrets".
func Refusal(findings []Finding, option string) error {
	switch len(findings) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("%s; leave the file out, or list it in %s if it is meant to ship", findings[0], option)
	}
	const shown = 20
	var list strings.Builder
	for _, finding := range findings[:min(len(findings), shown)] {
		list.WriteString("\n  " + finding.String())
	}
	if len(findings) > shown {
		fmt.Fprintf(&list, "\n  and %d more", len(findings)-shown)
	}
	return fmt.Errorf("%d files hold secrets; leave them out, or list those that are meant to ship in %s:%s",
		len(findings), option, list.String())
}

package apt

import (
	"errors"
	"net/url"
	"strings"
	"unicode"
)

// These errors do not quote the address, which may hold a password in a place that
// we do not recognise.
var (
	errCredentials = errors.New("holds a user name or password, which a bundle would publish")
	errScheme      = errors.New("does not start with http:// or https://")
	errMalformed   = errors.New("is not a valid URL with a host name and without white space")
)

// CheckAddress accepts what an image can fetch without credentials. Its error completes a sentence about the address.
func CheckAddress(address string) error {
	if hasCredentials(address) {
		return errCredentials
	}
	if !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
		return errScheme
	}
	if parsed, err := url.Parse(address); err != nil || parsed.Hostname() == "" || !isWord(address) {
		return errMalformed
	}
	return nil
}

// hasCredentials looks at text that starts with an address. It does not parse
// it, since apt takes passwords that a URL parser refuses.
func hasCredentials(text string) bool {
	address, _, _ := strings.Cut(text, " ")
	_, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	if strings.Contains(authority, "@") {
		return true
	}
	// A password with a slash in it looks like a port that is no number.
	_, port, hasPort := strings.Cut(authority[strings.LastIndexByte(authority, ']')+1:], ":")
	return hasPort && strings.Trim(port, "0123456789") != "" && strings.Contains(rest, "@")
}

// Redact removes every address with credentials from a recording's prose.
func Redact(prose string) string {
	words := strings.Split(prose, " ")
	for i, word := range words {
		if hasCredentials(word) {
			words[i] = "(an address with credentials)"
		}
	}
	return strings.Join(words, " ")
}

// isWord reports whether s can stand in a sources file, which has no quoting.
func isWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
}

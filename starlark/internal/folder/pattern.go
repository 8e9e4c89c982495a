package folder

import (
	"fmt"
	"strings"
)

// Pattern is a glob pattern, split at its slashes.
type Pattern []string

// ParsePattern checks a pattern as Bazel does.
func ParsePattern(text string) (Pattern, error) {
	pattern := Pattern(strings.Split(text, "/"))
	for _, segment := range pattern {
		problem := ""
		switch {
		case segment == "":
			problem = `it cannot be empty, start or end with "/", or hold "//"`
		case segment == "." || segment == "..":
			problem = fmt.Sprintf("it cannot have the part %q", segment)
		case segment != "**" && strings.Contains(segment, "**"):
			problem = `"**" must stand alone between slashes, as in "**/*.txt"`
		default:
			continue
		}
		return nil, fmt.Errorf("invalid glob pattern %q: %s", text, problem)
	}
	return pattern, nil
}

// Matches reports whether the whole of a slash-separated path matches.
func (p Pattern) Matches(path string) bool {
	// Going back to the latest "**" alone is enough, and keeps the time polynomial.
	next, retry, retryPath := 0, -1, ""
	for path != "" {
		name, rest, _ := strings.Cut(path, "/")
		switch {
		case next < len(p) && p[next] == "**":
			next++
			retry, retryPath = next, path
		case next < len(p) && matchesName(p[next], name):
			next, path = next+1, rest
		case retry >= 0:
			_, retryPath, _ = strings.Cut(retryPath, "/")
			next, path = retry, retryPath
		default:
			return false
		}
	}
	for next < len(p) && p[next] == "**" {
		next++
	}
	return next == len(p)
}

// matchesName matches one segment. A leading dot is matched by a bare "*" and
// by a pattern that starts with one, but not by "*.txt".
func matchesName(pattern, name string) bool {
	if pattern == "*" {
		return true
	}
	if name[0] == '.' && pattern[0] != '.' {
		return false
	}
	next, at, retry, retryAt := 0, 0, -1, 0
	for at < len(name) {
		switch {
		case next < len(pattern) && pattern[next] == '*':
			next++
			retry, retryAt = next, at
		case next < len(pattern) && pattern[next] == name[at]:
			next, at = next+1, at+1
		case retry >= 0:
			retryAt++
			next, at = retry, retryAt
		default:
			return false
		}
	}
	return strings.Trim(pattern[next:], "*") == ""
}

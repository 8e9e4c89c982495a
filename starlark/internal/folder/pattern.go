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

// Exclusion is a pattern of glob's exclude. Bazel compares those of two simple
// shapes as plain text, so that "**/*.txt" excludes ".a.txt", which it would not include.
type Exclusion struct {
	pattern    Pattern // nil for the simple shapes
	head, tail string
	exact      bool // head is the whole path
}

// ParseExclusion checks a pattern as Bazel does.
func ParseExclusion(text string) (Exclusion, error) {
	head, tail, recursive := strings.Cut(text, "**/*")
	if !strings.Contains(head, "*") && !strings.Contains(tail, "*") {
		return Exclusion{head: head, tail: tail, exact: !recursive}, nil
	}
	pattern, err := ParsePattern(text)
	return Exclusion{pattern: pattern}, err
}

func (e Exclusion) matches(path string) bool {
	switch {
	case e.pattern != nil:
		return e.pattern.Matches(path)
	case e.exact:
		return path == e.head
	}
	return strings.HasPrefix(path, e.head) && strings.HasSuffix(path, e.tail)
}

// matchesAllIn reports whether everything in a folder is sure to be excluded.
func (e Exclusion) matchesAllIn(folder string) bool {
	if e.pattern != nil {
		return e.pattern[len(e.pattern)-1] == "**" && e.pattern.Matches(folder)
	}
	return !e.exact && e.tail == "" && strings.HasPrefix(folder+"/", e.head)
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

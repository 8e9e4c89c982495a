package x11

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// Entry is a .desktop file.
type Entry struct {
	capture.DesktopEntry
	Argv []string // The Exec line, without placeholders for files such as %f.
	Dir  string   // The working directory, from the Path line.
}

// FindEntry reads the desktop entry with this id, or at this path.
func FindEntry(name string) (*Entry, error) {
	var id *string
	path, err := filepath.Abs(name)
	if !strings.Contains(name, "/") {
		id = new(strings.TrimSuffix(name, ".desktop"))
		path, err = entryPath(*id)
	}
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--desktop-entry: %w", err)
	}
	entry, err := parseEntry(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	entry.ID, entry.Path = id, path
	return entry, nil
}

// entryPath searches the XDG data folders, in which a/b.desktop has the id a-b.
func entryPath(id string) (string, error) {
	home, _ := os.UserHomeDir()
	folders := []string{cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share"))}
	folders = append(folders, filepath.SplitList(cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share"))...)
	var similar []string
	for _, folder := range folders {
		applications, found := filepath.Join(folder, "applications"), ""
		_ = fs.WalkDir(os.DirFS(applications), ".", func(path string, _ fs.DirEntry, _ error) error {
			other, isEntry := strings.CutSuffix(strings.ReplaceAll(path, "/", "-"), ".desktop")
			if isEntry && other == id {
				found = filepath.Join(applications, path)
				return fs.SkipAll
			}
			if isEntry && strings.Contains(strings.ToLower(other), strings.ToLower(id)) {
				similar = append(similar, other)
			}
			return nil
		})
		if found != "" {
			return found, nil
		}
	}
	slices.Sort(similar)
	if similar = slices.Compact(similar); len(similar) > 0 {
		return "", fmt.Errorf("no desktop entry has the id %q; did you mean %s?", id, strings.Join(similar[:min(len(similar), 5)], " or "))
	}
	return "", fmt.Errorf("no desktop entry has the id %q; install the application (the ids are the names in /usr/share/applications), or use --executable", id)
}

func parseEntry(content []byte) (*Entry, error) {
	// Old entries have translations in other encodings, which we do not read.
	if decoded, err := text.Decode(content); err == nil {
		content = decoded
	}
	keys, group := map[string]string{}, ""
	unescape := strings.NewReplacer(`\s`, " ", `\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`)
	for line := range strings.Lines(strings.ToValidUTF8(string(content), "\uFFFD")) {
		line = strings.TrimSpace(line)
		if key, value, ok := strings.Cut(line, "="); strings.HasPrefix(line, "[") {
			group = line
		} else if ok && group == "[Desktop Entry]" {
			keys[strings.TrimSpace(key)] = unescape.Replace(strings.TrimSpace(value))
		}
	}
	list := func(key string) []string {
		return strings.FieldsFunc(keys[key], func(r rune) bool { return r == ';' })
	}
	entry := &Entry{Dir: keys["Path"], DesktopEntry: capture.DesktopEntry{
		Name: capture.OrNull(keys["Name"]), Exec: capture.OrNull(keys["Exec"]), Icon: capture.OrNull(keys["Icon"]), StartupWMClass: capture.OrNull(keys["StartupWMClass"]),
		Categories: list("Categories"), MimeTypes: list("MimeType"), Terminal: keys["Terminal"] == "true",
	}}
	words, err := splitExec(keys["Exec"])
	if err != nil {
		return nil, err
	}
	for _, word := range words {
		if word == "%i" && keys["Icon"] != "" {
			entry.Argv = append(entry.Argv, "--icon", keys["Icon"])
		} else if word, keep := expandCodes(word, keys["Name"]); keep {
			entry.Argv = append(entry.Argv, word)
		}
	}
	if len(entry.Argv) == 0 {
		return nil, errors.New("it has no Exec line that names a program; use --executable")
	}
	return entry, nil
}

// splitExec splits as GLib does, which also accepts single quotes.
func splitExec(line string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && i+1 < len(line) && (quote == 0 || quote == '"' && strings.IndexByte("\"`$\\", line[i+1]) >= 0):
			i++
			word.WriteByte(line[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n'):
			if inWord {
				words, inWord = append(words, word.String()), false
				word.Reset()
			}
			continue
		default:
			word.WriteByte(c)
		}
		inWord = true
	}
	if quote != 0 {
		return nil, fmt.Errorf("a quote in Exec=%s is never closed", line)
	}
	if inWord {
		words = append(words, word.String())
	}
	return words, nil
}

var fieldCode = regexp.MustCompile(`(?s)%.`)

// expandCodes fills in a word's % codes for a launch with no file.
func expandCodes(word, name string) (expanded string, keep bool) {
	values := map[string]string{"%%": "%", "%c": name}
	expanded = fieldCode.ReplaceAllStringFunc(word, func(code string) string { return values[code] })
	return expanded, word == "" || expanded != ""
}

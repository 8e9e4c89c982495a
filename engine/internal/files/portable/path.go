package portable

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// WindowsFault says why Windows cannot hold a file or folder of this name, or is empty.
func WindowsFault(name string) string {
	for i := range len(name) {
		switch c := name[i]; {
		case c < ' ', c == '<', c == '>', c == ':', c == '"', c == '|', c == '?', c == '*':
			return fmt.Sprintf("it has %q in it", c)
		}
	}
	if last := name[len(name)-1]; last == '.' || last == ' ' {
		return "it ends in a dot or a space"
	}
	stem, _, _ := strings.Cut(name, ".")
	if stem = strings.TrimRight(stem, " "); len(stem) != 3 && len(stem) != 4 {
		return ""
	}
	switch device := strings.ToUpper(stem); {
	case device == "CON", device == "PRN", device == "AUX", device == "NUL",
		len(device) == 4 && (device[:3] == "COM" || device[:3] == "LPT") && device[3] >= '1' && device[3] <= '9':
		return device + " names a device"
	}
	return ""
}

// Fold is the same for all paths that macOS or Windows takes for one.
func Fold(path string) string {
	for i := range len(path) {
		if path[i] >= utf8.RuneSelf {
			// Going through upper case also joins letters with two lower cases, such as sigma.
			return strings.ToLower(strings.ToUpper(norm.NFD.String(path)))
		}
	}
	return strings.ToLower(path)
}

// Twins has an error for each file that macOS or Windows takes for another file
// or for a folder. Two such folders merely merge. The entries are sorted by path.
func Twins(entries []tree.Entry) (faults []error) {
	report := func(first tree.Entry, second, origin string) {
		faults = append(faults, fmt.Errorf("%s and %s differ only in case or Unicode form, so one would replace the other; rename one",
			withOrigin(first.Path, first.Origin), withOrigin(second, origin)))
	}
	files := make(map[string]int, len(entries))
	for i, entry := range entries {
		key := Fold(entry.Path)
		if first, taken := files[key]; taken {
			report(entries[first], entry.Path, entry.Origin)
		}
		files[key] = i
	}
	previous := ""
	for _, entry := range entries {
		for end := strings.LastIndexByte(entry.Path, '/'); end > 0; end = strings.LastIndexByte(entry.Path[:end], '/') {
			folder := entry.Path[:end+1]
			if strings.HasPrefix(previous, folder) {
				break
			}
			if file, taken := files[Fold(folder[:end])]; taken {
				report(entries[file], folder, entry.Origin)
			}
		}
		previous = entry.Path
	}
	return faults
}

func withOrigin(path, origin string) string {
	if origin == "" || origin == path {
		return fmt.Sprintf("%+q", path)
	}
	return fmt.Sprintf("%+q (from %s)", path, origin)
}

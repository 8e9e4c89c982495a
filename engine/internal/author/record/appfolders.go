package record

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// shortestStem is the shortest name that may be a mere prefix of a file's name.
const shortestStem = 3

// guessApplicationFolders lists where an application of these names would keep its settings and data.
func guessApplicationFolders(home string, getenv func(string) string, written []string, installedAs capture.Package) []capture.StateDirectory {
	var bases []string
	for _, xdg := range [][2]string{{"CONFIG", ".config"}, {"DATA", ".local/share"}, {"STATE", ".local/state"}, {"CACHE", ".cache"}} {
		base := getenv("XDG_" + xdg[0] + "_HOME")
		if !filepath.IsAbs(base) {
			base = filepath.Join(home, xdg[1])
		}
		bases = append(bases, base)
	}
	var names, paths []string
	for _, name := range written {
		if name != "" && name != "." && name != ".." && !strings.ContainsAny(name, "/\x00") {
			names = append(names, name, strings.ToLower(name))
		}
	}
	for _, name := range names {
		for _, base := range bases {
			paths = append(paths, filepath.Join(base, name))
		}
		paths = append(paths, filepath.Join(home, "."+name))
		if len(name) >= shortestStem {
			paths = append(paths, filepath.Join(bases[0], name+"rc"))
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "firefox") }) {
		// The list of Firefox's profiles is in its maker's folder, and is read too briefly to be seen open.
		paths = append(paths, filepath.Join(bases[0], "mozilla", "firefox"), filepath.Join(home, ".mozilla", "firefox"))
	}
	for _, base := range bases {
		paths = append(paths, existing(base, names, strings.EqualFold)...)
	}
	paths = append(paths, existing(home, names, isDotFileOf)...)
	if folder := map[string]string{"snap": "snap", "flatpak": ".var/app"}[installedAs.Kind]; folder != "" {
		paths = append(paths, filepath.Join(home, folder, capture.Text(installedAs.Name)))
	}

	var guesses []capture.StateDirectory
	for _, path := range text.Unique(paths) {
		// An application called "Config" or "Cache" does not own the folder that all share.
		if slices.ContainsFunc(bases, func(base string) bool { return tree.Within(base, path) }) {
			continue
		}
		guess := capture.StateDirectory{Path: path}
		if _, err := os.Stat(path); err == nil || isAbsent(err) {
			guess.ExistsAtStart = new(err == nil)
		} else {
			guess.ExistenceError = err.Error()
		}
		guesses = append(guesses, guess)
	}
	return guesses
}

func existing(folder string, names []string, belongs func(entry, name string) bool) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if slices.ContainsFunc(names, func(name string) bool { return belongs(entry.Name(), name) }) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// isDotFileOf matches .app, .apprc and .app-3.1, but not .apples.
func isDotFileOf(entry, name string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(entry), "."+strings.ToLower(name))
	return ok && (rest == "" || len(name) >= shortestStem && (rest == "rc" || len(rest) > 1 && strings.Contains("-._", rest[:1])))
}

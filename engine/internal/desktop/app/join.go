package app

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

//go:embed await_window.sh
var awaitWindowScript string

// All lists the launch of each application by itself, in the order in which they start. The main
// one comes last, so that it has the keyboard, and so that its window shows that all are ready.
func (l Launch) All() []Launch {
	main := l
	main.Others = nil
	all := append(slices.Clone(l.Others), main)
	for i := range all {
		all[i].Clock = l.Clock
	}
	return all
}

// HasElectron reports whether any of the applications is an Electron one.
func (l Launch) HasElectron() bool {
	return slices.ContainsFunc(l.All(), func(one Launch) bool { return one.Electron })
}

// scriptForAll starts one application after the other, since two that share a profile,
// as Calc and Writer do, would otherwise both try to set it up.
func (l Launch) scriptForAll() string {
	script := text.Newlines(awaitWindowScript)
	for i, one := range l.All() {
		script += "(" + one.Script() + ") &\n"
		if i < len(l.Others) {
			script += "await_window " + quote.Shell(one.WindowClass) + "\n"
		}
	}
	return script + "wait"
}

// Join puts another declared application on this one's desktop.
func (a *App) Join(other *App) error {
	class := other.Launch.WindowClass
	if strings.ContainsFunc(class, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return fmt.Errorf("its `window_class` %q is not plain ASCII, which only the main application's may be; make it the environment's `capture`", class)
	}
	if slices.ContainsFunc(a.Launch.All(), func(l Launch) bool { return l.WindowClass == class }) {
		return fmt.Errorf("another application has the `window_class` %q too, so nothing tells when each is ready; let one `command` open both windows", class)
	}
	a.Launch.Others = append(a.Launch.Others, other.Launch)
	return cmp.Or(a.Install.Join(other.Install), a.joinIdentity(other), a.joinState(other))
}

// joinIdentity keeps one original home, since a solution does not say which application saved a file.
func (a *App) joinIdentity(other *App) error {
	switch {
	case a.Identity.Home == "":
		a.Identity, a.scrubber = other.Identity, other.scrubber
	case other.Identity.Home != "" && other.Identity.Home != a.Identity.Home:
		return fmt.Errorf("its `original_home` is %q, and another application's is %q; make their files in one home", other.Identity.Home, a.Identity.Home)
	}
	return nil
}

func (a *App) joinState(other *App) error {
	if err := cmp.Or(a.joinSeed(other), joinMap("the dconf key", a.Dconf, other.Dconf), joinMap("the mode of", a.Modes, other.Modes)); err != nil {
		return err
	}
	a.Paths = collapse(slices.Concat(a.Paths, other.Paths))
	a.Documents = union(a.Documents, other.Documents)
	a.Scrubbed = union(a.Scrubbed, other.Scrubbed)
	a.Unscrubbed = union(a.Unscrubbed, other.Unscrubbed)
	a.Recompressed = union(a.Recompressed, other.Recompressed)
	a.Unseeded = append(a.Unseeded, other.Unseeded...)
	a.Limitations = append(a.Limitations, other.Limitations...)
	a.allowSecrets = slices.Concat(a.allowSecrets, other.allowSecrets)
	// Declaring the folders again finds one that is a file of another application.
	folders := union(a.Folders, other.Folders)
	a.Folders = nil
	return cmp.Or(a.declareFolders(folders), a.joinLinks(other))
}

func (a *App) joinLinks(other *App) error {
	if err := joinMap("the link", a.Links, other.Links); err != nil {
		return err
	}
	written := map[string]string{}
	for name, target := range a.Links {
		written[name] = string(target)
	}
	// Declaring them on a copy finds a link where another application has a file or a folder.
	trial := *a
	return trial.declareLinks(written)
}

func (a *App) joinSeed(other *App) error {
	for _, file := range other.Seed.Entries() {
		first, isTaken := a.Seed.Get(file.Path)
		if !isTaken {
			if err := a.Seed.Add(file.Path, file.Source, file.Origin); err != nil {
				return err
			}
			continue
		}
		if isSame, err := tree.SameContent(first.Source, file.Source); err != nil {
			return err
		} else if !isSame {
			return fmt.Errorf("%s and %s both become ~/%s, and differ; make them the same, or leave one out", first.Origin, file.Origin, file.Path)
		}
	}
	return nil
}

func joinMap[Value comparable](what string, into, from map[string]Value) error {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		if first, isTaken := into[key]; isTaken && first != from[key] {
			return fmt.Errorf("it sets %s %s to %v, and another application to %v; keep one", what, key, from[key], first)
		}
		into[key] = from[key]
	}
	return nil
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

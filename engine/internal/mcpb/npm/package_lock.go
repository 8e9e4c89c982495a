package npm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// packageLock is the "packages" of a package-lock.json or an npm-shrinkwrap.json, by their folder.
type packageLock map[string]*npmEntry

type npmEntry struct {
	Name, Version, Resolved, Integrity                string
	Link, Dev, Extraneous, InBundle, HasInstallScript bool
	dependencies
	target
}

func isInstalled(folder string) bool { return strings.Contains("/"+folder, "/"+modules) }

func (l *Lock) readPackageLock(content []byte) error {
	var file struct {
		LockfileVersion int
		Packages        packageLock
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return fmt.Errorf("it is not a whole package-lock.json (%w); restore it, or run `npm install`", err)
	}
	entries := file.Packages
	if file.LockfileVersion != 2 && file.LockfileVersion != 3 || entries[""] == nil {
		return fmt.Errorf("its lockfileVersion is %d, and only 2 and 3 list the installed packages; "+
			"run `npm install --package-lock-only --lockfile-version 3`", file.LockfileVersion)
	}
	maps.DeleteFunc(entries, func(_ string, entry *npmEntry) bool { return entry == nil })
	l.installer, l.places = byNpm, map[string]*node{}
	folders := slices.Sorted(maps.Keys(entries))
	for _, folder := range folders {
		entry := entries[folder]
		n := &node{
			name: cmp.Or(entry.Name, installedName(folder)), version: entry.Version, resolved: entry.Resolved, integrity: entry.Integrity,
			hasInstallScript: entry.HasInstallScript, inParentTarball: entries.isInParentTarball(folder), target: entry.target,
		}
		if folder == "" {
			n.name = entry.Name
		}
		l.places[folder] = n
		if isInstalled(folder) {
			l.packages = append(l.packages, n)
		} else {
			n.declare(entry.dependencies)
			l.addMember(folder, n)
		}
	}
	for _, folder := range folders {
		l.places[folder].edges = entries.edges(folder, l.places)
		// npm leaves out a member's name if its folder has the same.
		if member := l.members[entries[folder].Resolved]; entries[folder].Link && member != nil && entries[entries[folder].Resolved].Name == "" {
			member.name = installedName(folder)
		}
	}
	return nil
}

// installedName is the name by which the package in a folder is imported.
func installedName(folder string) string {
	if at := strings.LastIndex(folder, modules); at >= 0 {
		return folder[at+len(modules):]
	}
	return path.Base(folder)
}

func (p packageLock) edges(folder string, nodes map[string]*node) (edges []edge) {
	for _, e := range p[folder].runtime() {
		place, holder, found := p.resolve(folder, e.name)
		if found {
			e.to, e.holder = nodes[place], nodes[holder]
		}
		switch {
		case e.isPeer && !found: // Under --legacy-peer-deps, a lock lacks peers on purpose.
			continue
		case e.need == welcome && (p[place].Dev || p[place].Extraneous || !isInstalled(place)):
			continue
		case e.need == welcome: // `npm ci --omit=dev` installs it.
			e.need = optional
		}
		edges = append(edges, e)
	}
	return edges
}

// resolve looks for a package as Node does, and follows a link.
func (p packageLock) resolve(from, name string) (place, holder string, found bool) {
	for holder = from; ; holder = tree.Parent(holder) {
		place = path.Join(holder, modules, name)
		if entry := p[place]; entry != nil && entry.Link {
			return entry.Resolved, holder, p[entry.Resolved] != nil
		} else if entry != nil || holder == "" {
			return place, holder, entry != nil
		}
	}
}

// isInParentTarball reports whether a package comes within the tarball of one that
// bundles it. What a project bundles is marked too, but is downloaded like any other.
func (p packageLock) isInParentTarball(place string) bool {
	entry := p[place]
	for folder := tree.Parent(place); entry.InBundle && folder != ""; folder = tree.Parent(folder) {
		if outer := p[folder]; outer != nil && isInstalled(folder) && (!outer.InBundle || entry.Integrity == "") {
			return true
		}
	}
	return false
}

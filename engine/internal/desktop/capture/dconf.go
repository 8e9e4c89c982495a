package capture

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/dconf"
)

const maxDconfSize = 64 << 20

// ApplicationNames lists, in lower case, what the application may call itself
// in a dconf key.
func (c *Capture) ApplicationNames() []string {
	packageName, _, _ := strings.Cut(Text(c.Application.Package.Name), ":")
	names := []string{packageName, path.Base(c.Application.Executable.Path)}
	if entry := c.Application.DesktopEntry; entry != nil {
		id := Text(entry.ID)
		names = append(names, id[strings.LastIndexByte(id, '.')+1:], Text(entry.StartupWMClass))
	}
	if match := c.Session.WindowMatch; match != nil {
		names = append(names, match.Class, match.Instance)
	}
	for i, name := range names {
		names[i] = strings.ToLower(name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// ApplicationKeys reads the dconf database with this digest, and keeps the keys
// whose folder has one of the application's names in it.
func (c *Capture) ApplicationKeys(digest string) (map[string]string, error) {
	database, err := c.Content(digest).Read(maxDconfSize)
	if err != nil {
		return nil, err
	}
	keys, err := dconf.Keys(database)
	names := c.ApplicationNames()
	maps.DeleteFunc(keys, func(key, _ string) bool {
		group, _ := dconf.Split(key)
		return !slices.ContainsFunc(names, func(name string) bool { return isNamedIn(group, name) })
	})
	return keys, err
}

// isNamedIn reports whether one part of a dconf folder spells the name, or several
// in a row do: gnome-text-editor keeps its keys in org/gnome/TextEditor.
func isNamedIn(folder, name string) bool {
	squash := strings.NewReplacer("-", "", "_", "", ".", "", " ", "").Replace
	name, parts := squash(name), strings.Split(squash(strings.ToLower(folder)), "/")
	for first := range parts {
		for last := first; last < len(parts); last++ {
			if name != "" && strings.Join(parts[first:last+1], "") == name {
				return true
			}
		}
	}
	return false
}

// probeDconf reports whether some version of a file is a dconf database, and
// whether one has keys of the application.
func (c *Capture) probeDconf(file string) (isDconf, hasKeys bool) {
	for _, version := range c.Versions(file) {
		if version.SHA256 != "" && bytes.HasPrefix(c.Head(version.SHA256), []byte("GVariant")) {
			keys, _ := c.ApplicationKeys(version.SHA256) // A database that cannot be read counts as having no keys.
			isDconf, hasKeys = true, hasKeys || len(keys) > 0
		}
	}
	return isDconf, hasKeys
}

package capture

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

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

// probeDconf reports whether some version of a file is a dconf database, and
// whether one has keys of the application.
func (c *Capture) probeDconf(file string) (isDconf, hasKeys bool) {
	for _, version := range c.Versions(file) {
		if version.SHA256 != "" && bytes.HasPrefix(c.Head(version.SHA256), []byte("GVariant")) {
			isDconf = true
		}
	}
	return isDconf, hasKeys
}

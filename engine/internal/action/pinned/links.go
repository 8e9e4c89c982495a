package pinned

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// maxLinks is how many links Linux follows in one path. It ends a loop.
const maxLinks = 40

// copier plans the members of an archive, with a copy in each link's place.
type copier struct {
	*archive
	names []string // sorted
	files *tree.Plan
	skip  func(file string) bool
	bytes int64
}

// addFolder adds to files what is below a folder of the archive, unless skip names its new path.
func (a *archive) addFolder(files *tree.Plan, folder string, skip func(string) bool) error {
	c := &copier{archive: a, names: slices.Sorted(maps.Keys(a.members)), files: files, skip: skip}
	return c.copyFolder(c.resolve(folder), "", nil)
}

// below lists the members in a folder at any depth, by their paths from that folder.
func (c *copier) below(folder string) (names []string) {
	prefix := strings.TrimPrefix(folder+"/", "./")
	start, _ := slices.BinarySearch(c.names, prefix)
	for _, name := range c.names[start:] {
		rest, inside := strings.CutPrefix(name, prefix)
		if !inside {
			break
		}
		names = append(names, rest)
	}
	return names
}

// copyFolder is given the folders that are being copied already, to which no link may lead back.
func (c *copier) copyFolder(folder, dest string, open []string) error {
	for _, name := range c.below(folder) {
		if to := path.Join(dest, name); !c.skip(to) {
			if err := c.copyMember(path.Join(folder, name), to, append(open, folder)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *copier) copyMember(name, dest string, open []string) error {
	target := c.resolve(name)
	found, isMember := c.members[target]
	switch {
	case found.isSpecial:
		return fmt.Errorf("%q is not a regular file; list %q in exclude", name, dest)
	case isMember:
		if c.bytes += found.size; c.bytes > maxUnpackedBytes || c.files.Len() == maxMembers {
			return errTooLarge
		}
		return c.files.Add(dest, c.source(found), name)
	case len(c.below(target)) == 0:
		return fmt.Errorf("%q is a link to %q, which leads to no file of the archive; list %q in exclude", name, c.members[name].link, dest)
	case slices.Contains(open, target):
		return fmt.Errorf("%q is a link to %q, a folder that holds it; list %q in exclude", name, c.members[name].link, dest)
	}
	return c.copyFolder(target, dest, open)
}

// resolve follows the links in a path. What leaves the archive or never ends gives a path that no member has.
func (c *copier) resolve(name string) string {
	const outside = ".."
	resolved, rest := ".", strings.Split(name, "/")
	for followed := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		switch link := c.members[next].link; {
		case link == "":
			resolved = next
		case path.IsAbs(link) || followed == maxLinks:
			return outside
		default:
			rest = append(strings.Split(link, "/"), rest...)
			followed++
		}
	}
	return resolved
}

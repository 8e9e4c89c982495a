package python

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// pylock is a pylock.toml (PEP 751): a flat list of packages with markers.
type pylock struct {
	LockVersion    string `toml:"lock-version"`
	RequiresPython string `toml:"requires-python"`
	Environments   []string
	Extras         []string
	DefaultGroups  []string `toml:"default-groups"`
	Packages       []struct {
		Name, Version, Marker string
		Wheels                []pylockFile
		Archive               *pylockFile
		Directory             *struct{ Path string }
		VCS                   map[string]any
	}
}

type pylockFile struct {
	Name, URL, Path string
	Hashes          map[string]string
}

func (l *pylock) needs(options *Options) (needs, error) {
	if !strings.HasPrefix(l.LockVersion, "1.") {
		return nil, fmt.Errorf("its lock-version is %q, and only 1 is known; export it as a requirements file with hashes", l.LockVersion)
	}
	if err := options.require(l.RequiresPython); err != nil {
		return nil, err
	}
	extras := normalNames(options.Extras)
	for _, extra := range extras {
		if !slices.Contains(normalNames(l.Extras), extra) {
			return nil, fmt.Errorf("it has no extra %q; it has: %s", extra, cmp.Or(text.List(l.Extras), "none"))
		}
	}
	var listed []conditional
	for _, p := range l.Packages {
		d := &distribution{name: NormalName(p.Name), version: p.Version, fromVCS: p.VCS != nil}
		if p.Directory != nil {
			if d.folder = path.Clean(p.Directory.Path); d.folder == "." {
				continue // The package is the server itself.
			}
		}
		if p.Archive != nil {
			p.Wheels = append(p.Wheels, *p.Archive)
		}
		for _, file := range p.Wheels {
			d.wheels = append(d.wheels, newWheel(file.Name, file.URL, file.Path, file.Hashes))
		}
		listed = append(listed, conditional{d, p.Marker})
	}
	return func(e environment) ([]*distribution, error) {
		e.extras, e.groups = extras, normalNames(l.DefaultGroups)
		if err := requireSupported(e, l.Environments); err != nil {
			return nil, err
		}
		return applicable(e, listed)
	}, nil
}

func normalNames(names []string) (normal []string) {
	for _, name := range names {
		normal = append(normal, NormalName(name))
	}
	return normal
}

// conditional is a package that is installed where its marker holds.
type conditional struct {
	*distribution
	marker string
}

func applicable(e environment, listed []conditional) (found []*distribution, err error) {
	for _, c := range listed {
		if holds, err := e.holds(c.marker); err != nil {
			return nil, err
		} else if !holds {
			continue
		}
		if at := slices.IndexFunc(found, func(d *distribution) bool { return d.name == c.name && d.version != c.version }); at >= 0 {
			return nil, fmt.Errorf("it has both %s and %s for %s; keep one", found[at], c.distribution, e.values["sys_platform"])
		}
		found = append(found, c.distribution)
	}
	return found, nil
}

package python

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// uvLock is a uv.lock: a graph whose edges have markers.
type uvLock struct {
	Version        int
	RequiresPython string   `toml:"requires-python"`
	Supported      []string `toml:"supported-markers"`
	Package        []*uvPackage
}

type uvPackage struct {
	Name, Version string
	Source        map[string]string
	Dependencies  []uvDependency
	Optional      map[string][]uvDependency `toml:"optional-dependencies"`
	Wheels        []struct{ URL, Path, Filename, Hash string }
	Metadata      struct {
		RequiresDist []struct {
			Name, Specifier                              string
			Extras                                       []string
			Git, URL, Path, Directory, Editable, Virtual string
		} `toml:"requires-dist"`
	}

	distribution distribution
}

// uvDependency has a version and a source only if the lock has several packages of its name.
type uvDependency struct {
	Name, Version, Marker string
	Source                map[string]string
	Extra                 []string
}

func (p *uvPackage) folder() string {
	return cmp.Or(p.Source["editable"], p.Source["virtual"], p.Source["directory"])
}

func (p *uvPackage) declared() (declared []string) {
	for _, r := range p.Metadata.RequiresDist {
		if r.Git+r.URL+r.Path+r.Directory+r.Editable+r.Virtual != "" {
			declared = append(declared, r.Name+lock.AnyVersion)
		} else {
			declared = append(declared, Declaration(r.Name+"["+strings.Join(r.Extras, ",")+"]"+r.Specifier))
		}
	}
	return declared
}

func (l *uvLock) needs(options *Options, set *lock.Set) (needs, error) {
	if l.Version != 1 {
		return nil, errors.New("it is not a uv.lock of version 1; export it as a pylock.toml, or as a requirements file with hashes")
	}
	project, err := l.project(options.Workspace)
	if err := cmp.Or(err, options.require(l.RequiresPython)); err != nil {
		return nil, err
	}
	// Old versions of uv did not record them.
	set.Project, set.Declared, set.Relock = project.Name, project.declared(), "uv lock"
	var extras, conflictExtras []string
	for _, extra := range options.Extras {
		extra = NormalName(extra)
		if _, known := project.Optional[extra]; !known {
			return nil, fmt.Errorf("%s has no extra %q; it has: %s", project.Name, extra, cmp.Or(text.List(slices.Sorted(maps.Keys(project.Optional))), "none"))
		}
		// This is how markers name an extra that conflicts with another.
		extras, conflictExtras = append(extras, extra), append(conflictExtras, fmt.Sprintf("extra-%d-%s-%s", len(project.Name), project.Name, extra))
	}
	for _, p := range l.Package {
		p.distribution = distribution{name: p.Name, version: p.Version, fromVCS: p.Source["git"] != "", folder: p.folder()}
		for _, w := range p.Wheels {
			algorithm, value, _ := strings.Cut(w.Hash, ":")
			file := p.Source["path"]
			if w.Path != "" {
				file = path.Join(p.Source["registry"], w.Path)
			}
			p.distribution.wheels = append(p.distribution.wheels, newWheel(w.Filename, w.URL, file, map[string]string{algorithm: value}))
		}
	}
	return func(e environment) ([]*distribution, error) {
		if err := requireSupported(e, l.Supported); err != nil {
			return nil, err
		}
		e.extras = conflictExtras
		walk := uvWalk{uvLock: l, environment: e, project: project, seen: map[uvFeature]bool{}}
		err := walk.add(project, extras)
		return walk.found, err
	}, nil
}

// requireSupported refuses a platform that a lock was not resolved for, since packages would be missing.
func requireSupported(e environment, markers []string) error {
	for _, marker := range markers {
		if holds, err := e.holds(marker); holds || err != nil {
			return err
		}
	}
	if len(markers) == 0 {
		return nil
	}
	return fmt.Errorf("it is only for %s, and not for %s on %s; name the platforms that it is for",
		strings.Join(markers, " or "), e.values["sys_platform"], e.values["platform_machine"])
}

// project finds a member of the workspace by its name or its folder, or the root by nothing.
func (l *uvLock) project(workspace string) (*uvPackage, error) {
	var members []string
	for _, p := range l.Package {
		if p.folder() == "" {
			continue
		}
		if path.Clean(p.folder()) == path.Clean(workspace) || p.Name == NormalName(workspace) {
			return p, nil
		}
		members = append(members, p.Name)
	}
	return nil, fmt.Errorf("it has no project at %q; name one of its workspace members: %s", path.Clean(workspace), cmp.Or(text.List(members), "none"))
}

// uvFeature is a package, or one of its extras.
type uvFeature struct {
	*uvPackage
	extra string
}

type uvWalk struct {
	*uvLock
	environment
	project *uvPackage
	seen    map[uvFeature]bool
	found   []*distribution
}

func (w *uvWalk) add(p *uvPackage, extras []string) error {
	for _, extra := range append([]string{""}, extras...) {
		if w.seen[uvFeature{p, extra}] {
			continue
		}
		w.seen[uvFeature{p, extra}] = true
		dependencies := p.Optional[extra]
		if extra == "" {
			dependencies = p.Dependencies
			if p != w.project && p.Source["virtual"] == "" {
				w.found = append(w.found, &p.distribution)
			}
		}
		for _, dependency := range dependencies {
			if err := w.follow(p, dependency); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *uvWalk) follow(from *uvPackage, d uvDependency) error {
	if holds, err := w.holds(d.Marker); !holds {
		return err
	}
	for _, p := range w.Package {
		if p.Name == d.Name && (d.Version == "" || p.Version == d.Version) && (d.Source == nil || maps.Equal(p.Source, d.Source)) {
			return w.add(p, d.Extra)
		}
	}
	return fmt.Errorf("%s depends on %s, which the lock lacks; run `uv lock`", from.Name, d.Name)
}

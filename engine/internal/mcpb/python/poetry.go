package python

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// poetryLock is a poetry.lock. Since version 2.1, each package has its groups and the marker
// under which it is installed. Before that, one has to follow the project's dependencies.
type poetryLock struct {
	Package  []*poetryPackage
	Extras   map[string][]string
	Metadata struct {
		LockVersion    string                  `toml:"lock-version"`
		PythonVersions string                  `toml:"python-versions"`
		ContentHash    string                  `toml:"content-hash"`
		Files          map[string][]poetryFile // Version 1 has them here.
	}
}

type poetryFile struct{ File, Hash string }

type poetryPackage struct {
	Name, Version  string
	PythonVersions string `toml:"python-versions"`
	Groups         []string
	Markers        any // One marker, or one for each group.
	Files          []poetryFile
	Dependencies   map[string]any
	Extras         map[string][]string
	Source         struct{ Type, URL, Reference string }

	distribution distribution
}

const mainGroup = "main"

func (l *poetryLock) needs(options *Options, set *lock.Set) (needs, error) {
	if major, _, _ := strings.Cut(l.Metadata.LockVersion, "."); major != "1" && major != "2" {
		return nil, fmt.Errorf("its lock-version is %q, and only 1 and 2 are known; write a requirements file with `poetry export`", l.Metadata.LockVersion)
	}
	project, err := readPyproject(options.Files)
	if err := cmp.Or(err, options.require(l.Metadata.PythonVersions)); err != nil {
		return nil, err
	}
	set.Project, set.Relock = NormalName(cmp.Or(stringOf(tableOf(project["project"])["name"]), stringOf(project.poetry()["name"]))), "poetry lock"
	if !slices.Contains(project.contentHashes(), l.Metadata.ContentHash) {
		options.Findings.Add(finding.LockOutOfDate, "the dependencies in pyproject.toml are not those that poetry.lock was made for; run `poetry lock`")
	}
	extras, known := normalNames(options.Extras), slices.Sorted(maps.Keys(l.Extras))
	for _, extra := range extras {
		if !slices.Contains(normalNames(known), extra) {
			return nil, fmt.Errorf("it has no extra %q; it has: %s", extra, cmp.Or(text.List(known), "none"))
		}
	}
	var listed []conditional
	for _, p := range l.Package {
		p.describe(append(p.Files, l.Metadata.Files[p.Name]...), options.Index)
		if slices.Contains(p.Groups, mainGroup) {
			listed = append(listed, conditional{&p.distribution, cmp.Or(stringOf(p.Markers), stringOf(tableOf(p.Markers)[mainGroup]))})
		}
	}
	hasGroups := slices.ContainsFunc(l.Package, func(p *poetryPackage) bool { return p.Groups != nil })
	return func(e environment) ([]*distribution, error) {
		if e.extras = extras; hasGroups {
			return applicable(e, listed)
		}
		walk := poetryWalk{poetryLock: l, environment: e, project: set.Project, chosen: map[string]*poetryPackage{}, seen: map[string]bool{}}
		err := walk.follow("the project", project.dependencies(), l.Extras, extras)
		return walk.found, err
	}, nil
}

func readPyproject(files lock.Files) (project pyproject, err error) {
	content, err := lock.ReadText(files, "pyproject.toml")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("a poetry.lock is read with its pyproject.toml, and none is beside it; under a rule, name that file in `pyproject`")
	} else if err == nil {
		err = toml.Unmarshal(content, &project)
	}
	if err != nil {
		return nil, fmt.Errorf("pyproject.toml: %w", err)
	}
	return project, nil
}

func (p *poetryPackage) describe(files []poetryFile, index *Index) {
	p.distribution = distribution{name: NormalName(p.Name), version: p.Version, fromVCS: p.Source.Type == "git"}
	var address, onDisk string
	switch p.Source.Type {
	case "directory":
		p.distribution.folder = path.Clean(p.Source.URL)
	case "url":
		address = p.Source.URL
	case "file":
		onDisk = p.Source.URL
	case "legacy":
		index.ofPackage[p.distribution.name] = p.Source.URL
		index.addLogin("POETRY_HTTP_BASIC", namedIndex{p.Source.Reference, p.Source.URL})
	}
	for _, file := range files {
		algorithm, value, _ := strings.Cut(file.Hash, ":")
		p.distribution.wheels = append(p.distribution.wheels, newWheel(file.File, address, onDisk, map[string]string{algorithm: value}))
	}
}

// poetryWalk finds what a lock without groups installs in one environment.
type poetryWalk struct {
	*poetryLock
	environment
	project string // A plugin may depend on the project in turn.
	chosen  map[string]*poetryPackage
	seen    map[string]bool // A package with the extras that it was asked for.
	found   []*distribution
}

// follow adds the dependencies that apply. An optional one needs an extra that lists it.
func (w *poetryWalk) follow(user string, dependencies []poetryDependency, offered map[string][]string, extras []string) error {
	var wanted []string
	for extra, requirements := range offered {
		for _, requirement := range requirements {
			if slices.Contains(extras, NormalName(extra)) {
				wanted = append(wanted, RequiredName(requirement))
			}
		}
	}
	e := w.environment
	e.extras = extras
	for _, d := range dependencies {
		applies, err := d.applies(e)
		if err == nil && applies && d.name != w.project && (!d.optional || slices.Contains(wanted, d.name)) {
			err = w.add(user, d)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *poetryWalk) add(user string, d poetryDependency) error {
	p := w.chosen[d.name]
	if p == nil {
		if p = w.choose(d); p == nil {
			return fmt.Errorf("%s depends on %s, which the lock lacks; run `poetry lock`", user, d.name)
		}
		w.chosen[d.name] = p
		w.found = append(w.found, &p.distribution)
	}
	key := fmt.Sprint(d.name, d.extras)
	if w.seen[key] {
		return nil
	}
	w.seen[key] = true
	return w.follow(p.Name, poetryDependencies(p.Dependencies), p.Extras, d.extras)
}

// choose takes the highest version that fits, of the several that a lock may have for different environments.
func (w *poetryWalk) choose(d poetryDependency) *poetryPackage {
	named := slices.DeleteFunc(slices.Clone(w.Package), func(p *poetryPackage) bool { return p.distribution.name != d.name })
	if len(named) > 1 {
		named = slices.DeleteFunc(named, func(p *poetryPackage) bool {
			return !allows(d.versions, p.Version) || !allows(p.PythonVersions, w.values["python_full_version"])
		})
	}
	if len(named) == 0 {
		return nil
	}
	return slices.MaxFunc(named, func(a, b *poetryPackage) int {
		ours, _ := release(publicVersion(a.Version))
		theirs, _ := release(publicVersion(b.Version))
		return slices.Compare(ours, theirs)
	})
}

// Package python reads uv.lock, poetry.lock, pylock.toml and requirements files with hashes, and
// chooses wheels by markers and tags. It runs no interpreter and builds nothing.
package python

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// UsualPlatforms leaves out win32-arm64, for which many packages have no wheel.
var UsualPlatforms = slices.DeleteFunc(slices.Clone(lock.All), func(p lock.Platform) bool { return p == "win32-arm64" })

// Options says which packages of a lock are wanted, and for what.
type Options struct {
	Python    Version
	Platforms []lock.Platform
	Workspace string // A member of a uv workspace.
	Extras    []string
	Index     *Index
	Files     lock.Files
	Findings  *finding.List

	requiresPython string // What the lock was resolved for.
}

// require notes the versions of Python that a lock is for, and holds the chosen one to them.
func (o *Options) require(specifiers string) error {
	o.requiresPython = specifiers
	return o.Python.require(specifiers)
}

// distribution is one version of one package in a lock.
type distribution struct {
	name, version string
	wheels        []wheel
	fromVCS       bool
	folder        string // folder is set if the package is source code beside the lock.
}

func (d *distribution) String() string { return strings.TrimSpace(d.name + " " + d.version) }

// needs lists what a lock installs in an environment.
type needs func(environment) ([]*distribution, error)

// Select reads a lock of any kind, and chooses a wheel of each package for each platform.
func Select(ctx context.Context, content []byte, options Options) (*lock.Set, error) {
	set := &lock.Set{Python: options.Python.Short(), PythonRelease: options.Python.String(), Platforms: options.Platforms, Packages: []lock.Package{}}
	needed, err := parse(ctx, content, &options, set)
	if err != nil {
		return nil, err
	}
	chosen, faults := map[string]*lock.Package{}, map[*distribution]string{}
	for _, platform := range options.Platforms {
		distributions, err := needed(newEnvironment(options.Python, platform))
		if err != nil {
			return nil, err
		}
		for _, d := range distributions {
			switch best, found := bestWheel(d.wheels, options.Python, platform); {
			case d.folder != "":
				options.Findings.Add(finding.LocalPackage, "%s is source code in %s, and nothing here builds a wheel; "+
					"depend on a wheel of it, or pack its modules with the server's own files and allow this", d, d.folder)
			case d.fromVCS:
				faults[d] = d.String() + " comes from version control, so no hash pins its files; build a wheel of it, and depend on that"
			case !found:
				set.Gaps = append(set.Gaps, lock.Gap{Platform: platform, Problem: fmt.Sprintf("%s has no wheel for Python %s", d, set.Python)})
			case best.digest == download.Digest{}:
				faults[d] = fmt.Sprintf("%s has no hash for %s, so nothing pins it; lock it from an index that gives hashes", d, best.name)
			case chosen[best.name] == nil:
				chosen[best.name] = describe(d, best, platform)
			case !slices.Contains(chosen[best.name].Platforms, platform):
				chosen[best.name].Platforms = append(chosen[best.name].Platforms, platform)
			}
		}
	}
	if len(faults) > 0 {
		return nil, errors.New(strings.Join(slices.Sorted(maps.Values(faults)), "\n"))
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		set.Packages = append(set.Packages, *chosen[name])
	}
	set.Serves, err = servedByLock(needed, string(content), &options)
	return set, err
}

// servedByLock finds the versions of Python for which the lock gives the same packages. Another
// release of the resolved version may do with fewer, as when 3.11.3 no longer needs a backport.
func servedByLock(needed needs, source string, options *Options) (lock.PythonRange, error) {
	resolved := map[lock.Platform][]*distribution{}
	for _, platform := range options.Platforms {
		resolved[platform], _ = needed(newEnvironment(options.Python, platform)) // Select has seen it succeed.
	}
	served, isServed := narrow(lock.PythonRange{From: "3.0"}, options.Python, source, func(v Version) bool {
		return v.satisfies(options.requiresPython) && !slices.ContainsFunc(options.Platforms, func(platform lock.Platform) bool {
			found, err := needed(newEnvironment(v, platform))
			isNew := func(d *distribution) bool { return !slices.Contains(resolved[platform], d) }
			return err != nil || slices.ContainsFunc(found, isNew) || v.minor != options.Python.minor && len(found) != len(resolved[platform])
		})
	})
	if !isServed {
		return served, fmt.Errorf("it is for Python %s, and gives other packages there than for %s; name the version with its third number", options.requiresPython, options.Python)
	}
	return served, nil
}

func describe(d *distribution, w wheel, platform lock.Platform) *lock.Package {
	file := download.File{Name: w.name, Digest: w.digest, Advice: "add it to the archives, or set the registry (--registry) or PIP_INDEX_URL to the /simple address of an index that has it"}
	if w.address != "" {
		file.Addresses = []string{w.address}
	}
	return &lock.Package{Name: d.name, Version: d.version, Platforms: []lock.Platform{platform}, Archive: w.name, File: file, Path: w.path}
}

// parse tells the kind of a lock from its content, since a file may have any name.
// It notes in set what the lock records of its project.
func parse(ctx context.Context, content []byte, options *Options, set *lock.Set) (needs, error) {
	content, err := text.Decode(content)
	if err != nil {
		return nil, err
	}
	source := strings.ReplaceAll(text.Newlines(string(content)), "\r", "\n")
	isPylock, isUV := strings.Contains("\n"+source, "\nlock-version"), strings.Contains(source, "\n[[package]]")
	isPoetry := strings.Contains(source, "\n[metadata]\n")
	switch {
	case strings.Contains(source, "\nlock_version"):
		return nil, errors.New("it is a lock of PDM, which is not read; write a pylock.toml or a requirements file with `pdm export`")
	case isUV && !isPoetry:
		var file uvLock
		if _, err := toml.Decode(source, &file); err != nil {
			return nil, err
		}
		return file.needs(options, set)
	case options.Workspace != "":
		return nil, errors.New("only a uv.lock has workspace members; name none")
	case isPoetry:
		var file poetryLock
		if _, err := toml.Decode(source, &file); err != nil {
			return nil, err
		}
		return file.needs(options, set)
	case isPylock:
		var file pylock
		if _, err := toml.Decode(source, &file); err != nil {
			return nil, err
		}
		return file.needs(options)
	case len(options.Extras) > 0:
		return nil, errors.New("a requirements file has no extras to choose; compile it with them")
	}
	return requirementsNeeds(ctx, source, options)
}

// Package python reads uv.lock, pylock.toml and requirements files with hashes, and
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
	Findings  *finding.List
}

// distribution is one version of one package in a lock.
type distribution struct {
	name, version string
	wheels        []wheel
	fromVCS       bool
	folder        string // It is set if the package is source code beside the lock.
}

func (d *distribution) String() string { return strings.TrimSpace(d.name + " " + d.version) }

// needs lists what a lock installs in an environment.
type needs func(environment) ([]*distribution, error)

// Select reads a lock of any of the three kinds, and chooses a wheel of each package for each platform.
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
	return set, nil
}

func describe(d *distribution, w wheel, platform lock.Platform) *lock.Package {
	file := download.File{Name: w.name, Digest: w.digest, Advice: "add it to the archives, or set the registry to an index that has it"}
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
	switch {
	case strings.Contains(source, "\n[metadata]\n"):
		return nil, errors.New("it is a lock of Poetry or PDM, which is not read; write a requirements file with `poetry export` or `pdm export`")
	case isUV:
		var file uvLock
		if _, err := toml.Decode(source, &file); err != nil {
			return nil, err
		}
		return file.needs(options, set)
	case options.Workspace != "":
		return nil, errors.New("only a uv.lock has workspace members; name none")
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

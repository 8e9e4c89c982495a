package app

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/scrub"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Spec is the attributes of desktop_app.
type Spec struct {
	apt.Spec
	Launch
	Title        string            `json:"title"`
	Folders      []string          `json:"folders"`
	Paths        []string          `json:"paths"`
	Modes        map[string]string `json:"modes"`
	Links        map[string]string `json:"links"`
	OriginalHome string            `json:"original_home"`
	Dconf        map[string]string `json:"dconf"`
	AllowSecrets tree.Patterns     `json:"allow_secrets"`

	// Findings takes the warnings. If it is nil, they are dropped.
	Findings *finding.List `json:"-"`
}

// Declare checks a written-out application whose files are home. download may be nil.
func Declare(ctx context.Context, spec Spec, home *tree.Plan, download *apt.URLSpec) (*App, error) {
	packages, err := apt.Declare(spec.Spec, download)
	if err != nil {
		return nil, err
	}
	a := &App{Title: strings.TrimSpace(spec.Title), Install: packages}
	a.findings = cmp.Or(spec.Findings, new(finding.List))
	if spec.OriginalHome != "" {
		a.Identity = scrub.Identity{Home: path.Clean(spec.OriginalHome)}
		if !path.IsAbs(spec.OriginalHome) || a.Identity.Home == "/" {
			return nil, fmt.Errorf("`original_home` is %q; give the absolute path of the home in which the files were made", spec.OriginalHome)
		}
	}
	if err := cmp.Or(a.declareLaunch(spec.Launch), a.declareDconf(spec.Dconf)); err != nil {
		return nil, err
	}
	if err := a.declareSeed(ctx, home); err != nil {
		return nil, err
	}
	if err := cmp.Or(a.declareFolders(spec.Folders), a.declareLinks(spec.Links), a.declarePaths(spec.Paths), a.declareModes(spec.Modes)); err != nil {
		return nil, err
	}
	a.warnOfUnseededArguments()
	return a, a.screen(ctx, spec.AllowSecrets, hint.Attributes)
}

func (a *App) declareLaunch(launch Launch) error {
	if err := launch.check(); err != nil {
		return err
	}
	a.Launch = launch
	a.Launch.Command = make([]string, len(launch.Command))
	for i, word := range launch.Command {
		a.Launch.Command[i] = respell(word, a.Identity)
	}
	directory := launch.WorkingDirectory
	if !path.IsAbs(directory) && !tree.Within(directory, "~") {
		directory = "~/" + directory
	}
	if a.Launch.WorkingDirectory = strings.TrimSuffix(respell(directory, a.Identity), "/"); directory == "/" {
		a.Launch.WorkingDirectory = directory
	}
	a.Name = DeclaredName(launch.Command, a.Install.Package)
	if word := launch.Command[0]; len(launch.Command) == 1 && strings.Contains(word, " ") && !strings.ContainsAny(word[:1], "/~.") {
		return fmt.Errorf("`command` is the one word %q, and no shell splits it; write each word as an item of the list", word)
	}
	return nil
}

func (a *App) declareSeed(ctx context.Context, home *tree.Plan) error {
	files := new(tree.Plan)
	for _, entry := range home.Entries() {
		if tree.Within(entry.Path, dconfFolder) {
			return fmt.Errorf("%s is the desktop's dconf database; leave it out of `home`, and write the keys that `dconf dump /` shows in `dconf`", entry.Origin)
		}
		if reason := whyUnshippable(entry.Path); reason != "" {
			a.Unseeded = append(a.Unseeded, Omission{entry.Path, reason})
			continue
		}
		if size, known := entry.Source.KnownSize(); known && size > MaxSeedFileBytes {
			return tooLarge(entry.Origin, size, "of `home`")
		}
		if snapshot.HasLockName(entry.Path) {
			a.findings.Add(finding.SeedLockFile, "%s looks like a lock file, which can keep the application from starting", entry.Origin)
		}
		if err := files.Add(entry.Path, entry.Source, entry.Origin); err != nil {
			return err
		}
	}
	err := a.setSeed(ctx, files)
	if err == nil {
		a.Documents = slices.DeleteFunc(a.Seed.Paths(), func(path string) bool { return path[0] == '.' })
	}
	return err
}

func (a *App) declarePaths(written []string) error {
	if len(written) == 0 {
		// A listed folder is owned as it would be if it held a file.
		files := append(a.Seed.Paths(), a.linkNames()...)
		for _, folder := range a.Folders {
			files = append(files, folder+"/file")
		}
		a.Paths = DefaultPaths(files)
		return a.ownSidecars()
	}
	for _, owned := range written {
		cleaned := strings.TrimSuffix(strings.TrimPrefix(owned, "~/"), "/")
		if err := tree.CheckPath(cleaned); err != nil {
			return fmt.Errorf("`paths`: %w", err)
		} else if !canOwn(cleaned) || cleaned == "~" {
			return fmt.Errorf("`paths` has %q, which the whole desktop shares and a reset would delete; name the application's own folders and files", owned)
		}
		a.Paths = append(a.Paths, cleaned)
	}
	a.Paths = collapse(a.Paths)
	if err := a.ownSidecars(); err != nil {
		return err
	}
	if unowned := slices.DeleteFunc(slices.Concat(a.Seed.Paths(), a.Folders, a.linkNames()), a.Owns); len(unowned) > 0 {
		return fmt.Errorf("`paths` does not cover %s of `home`, `folders` or `links`, so a reset would not restore that; extend `paths`, or remove it to have it derived", text.List(unowned))
	}
	return nil
}

func (a *App) ownSidecars() error {
	var sidecars []string
	for _, owned := range a.Paths {
		file, seeded := a.Seed.Get(owned)
		if !seeded {
			continue
		}
		start, err := unpack.Head(file.Source, int64(len(sqliteMagic)))
		if err != nil {
			return err
		}
		if isSQLite(start) {
			sidecars = append(sidecars, SidecarsOf(owned)...)
		}
	}
	a.Paths = collapse(append(a.Paths, sidecars...))
	return nil
}

func (a *App) declareModes(written map[string]string) error {
	a.Modes = map[string]fs.FileMode{}
	for _, file := range slices.Sorted(maps.Keys(written)) {
		mode, err := snapshot.ParseMode(file, written[file])
		if err != nil {
			return err
		}
		seeded := norm.NFC.String(file)
		if _, ok := a.Seed.Get(seeded); !ok {
			return fmt.Errorf("`modes` names %q, which is no file of `home`; write its path relative to the home", file)
		}
		a.Modes[seeded] = mode
	}
	return nil
}

// warnOfUnseededArguments catches a wrong strip_prefix, which puts a file deeper
// than the command expects it.
func (a *App) warnOfUnseededArguments() {
	for _, file := range a.Launch.homeFiles() {
		if _, seeded := a.Seed.Get(file); seeded {
			continue
		}
		for _, seeded := range a.Seed.Paths() {
			if strings.HasSuffix(seeded, "/"+file) {
				a.findings.Add(finding.ArgumentNotSeeded, "`command` names ~/%s, and the seed has it at ~/%s; check `strip_prefix`", file, seeded)
				break
			}
		}
	}
}

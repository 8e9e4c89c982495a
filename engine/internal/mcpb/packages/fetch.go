// Package packages takes a server from its lock file to the files of its packages.
//
// Fetch reads the lock and gets the archives, and is the only step that may use the
// network. Under a driver it is an action of its own, whose output Open reads back.
// Install then lists the files for the platforms of one bundle, straight from the
// archives. No step runs a package's code.
package packages

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/npm"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/python"
)

const maxLockSize = 256 << 20

// Wanted says which packages of which lock to get.
type Wanted struct {
	Workspace     string   `json:"workspace"`
	Platforms     []string `json:"platforms"`
	Registry      string   `json:"registry"`
	PythonVersion string   `json:"python_version"` // It is empty for npm.
	Extras        []string `json:"extras"`

	Lock     string   `json:"-"` // A path on disk, as are the next two.
	Npmrc    string   `json:"-"`
	Archives []string `json:"-"`

	lockName string // For messages.
	// findsFiles lets the lock name archives on disk. An action may read only its inputs.
	findsFiles bool
}

// Fetched is a set of packages whose archives are on disk.
type Fetched struct {
	*lock.Set
	archives map[string]string // From Package.Archive to a path.
	// local returns the files of a folder, which is relative to the lock.
	local func(folder string) (*tree.Plan, error)

	// Close removes the archives that no cache keeps.
	Close func()
}

// Fetch reads the lock, and gets the archive of every package.
func Fetch(ctx context.Context, wanted Wanted, findings *finding.List) (*Fetched, error) {
	content, err := tree.File(wanted.Lock).Read(maxLockSize)
	if err != nil {
		return nil, err
	}
	selector := wanted.selectFromNpm
	if wanted.PythonVersion != "" {
		selector = wanted.selectWheels
	}
	set, client, err := selector(ctx, content, findings)
	fetched := &Fetched{Set: set, archives: map[string]string{}, Close: func() {}}
	if client != nil {
		fetched.Close = client.Close
	}
	if err == nil && !findings.Failed() {
		err = fetched.download(ctx, client, wanted, findings)
	}
	if err != nil {
		fetched.Close()
		return nil, fmt.Errorf("%s: %w", wanted.lockName, err)
	}
	return fetched, nil
}

func (w *Wanted) selectFromNpm(ctx context.Context, content []byte, _ *finding.List) (*lock.Set, *download.Client, error) {
	platforms, err := lock.ParsePlatforms(w.Platforms, lock.All)
	if err != nil {
		return nil, nil, err
	}
	parsed, err := npm.Parse(content)
	if err != nil {
		return nil, nil, err
	}
	settings, err := npm.LoadSettings(w.Npmrc, w.Registry)
	if err != nil {
		return nil, nil, err
	}
	client := download.NewClient(ctx, settings.Access())
	client.Given = w.Archives
	set, err := parsed.Select(w.Workspace, platforms, settings)
	return set, client, err
}

func (w *Wanted) selectWheels(ctx context.Context, content []byte, findings *finding.List) (*lock.Set, *download.Client, error) {
	platforms, err := lock.ParsePlatforms(w.Platforms, python.UsualPlatforms)
	if err != nil {
		return nil, nil, err
	}
	version, err := python.ParseVersion(w.PythonVersion)
	if err != nil {
		return nil, nil, err
	}
	index := python.NewIndex(w.Registry)
	index.Client = download.NewClient(ctx, index.Access())
	index.Client.Given = w.Archives
	set, err := python.Select(ctx, content, python.Options{
		Python: version, Platforms: platforms, Workspace: w.Workspace, Extras: w.Extras, Index: index, Findings: findings,
	})
	for i := 0; err == nil && i < len(set.Packages); i++ {
		set.Packages[i].File.Locate = func() ([]string, error) { return index.Locate(ctx, set.Packages[i]) }
	}
	return set, index.Client, err
}

func (f *Fetched) download(ctx context.Context, client *download.Client, wanted Wanted, findings *finding.List) error {
	if len(wanted.Platforms) > 0 {
		// Otherwise it is for a bundle to say which platforms matter.
		if reportGaps(f.Gaps, f.Platforms, findings); findings.Failed() {
			return nil
		}
	}
	var files []download.File
	var names, weak []string
	for _, p := range f.Packages {
		if p.Archive == "" || slices.Contains(names, p.Archive) {
			continue
		}
		files, names = append(files, p.File), append(names, p.Archive)
		if p.File.Digest.Algorithm() == "sha1" {
			weak = append(weak, p.File.Name)
		}
		if onDisk := besideLock(wanted.Lock, p.Path); wanted.findsFiles && p.Path != "" && disk.IsFile(onDisk) {
			client.Given = append(client.Given, onDisk)
		}
	}
	if weak != nil {
		findings.Add(finding.WeakHash, "only SHA-1 pins %s; make the lock again to get stronger hashes", text.List(weak))
	}
	var given []tree.Entry
	for _, file := range client.Given {
		given = append(given, tree.Entry{Origin: filepath.Base(file), Source: tree.File(file)})
	}
	if action.RefuseLFSPointers(findings, given); findings.Failed() {
		return nil
	}
	paths, err := client.Fetch(ctx, files)
	for i, path := range paths {
		f.archives[names[i]] = path
	}
	return err
}

func besideLock(lockFile, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(lockFile), path)
}

func reportGaps(gaps []lock.Gap, platforms []lock.Platform, findings *finding.List) {
	var problems []string
	affected := map[string][]lock.Platform{}
	for _, gap := range gaps {
		if slices.Contains(platforms, gap.Platform) {
			if affected[gap.Problem] == nil {
				problems = append(problems, gap.Problem)
			}
			affected[gap.Problem] = append(affected[gap.Problem], gap.Platform)
		}
	}
	wayOut := "lock a version that fits"
	if whole := slices.DeleteFunc(slices.Clone(platforms), func(p lock.Platform) bool {
		return slices.ContainsFunc(gaps, func(gap lock.Gap) bool { return gap.Platform == p })
	}); len(whole) > 0 {
		wayOut += ", or choose (in `platforms`, or each with --platform) among those that have every package: " + lock.Join(whole)
	}
	for _, problem := range problems {
		findings.Add(finding.PackageWrongPlatform, "on %s, %s; %s", lock.Join(affected[problem]), problem, wayOut)
	}
}

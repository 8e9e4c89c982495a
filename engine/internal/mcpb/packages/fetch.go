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
	"runtime"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/npm"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/python"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

// Wanted says which packages of which lock to get.
type Wanted struct {
	Workspace     string   `json:"workspace"`
	Only          []string `json:"only"` // See npm.Options.
	Platforms     []string `json:"platforms"`
	Registry      string   `json:"registry"`
	PythonVersion string   `json:"python_version"` // PythonVersion is empty for npm.
	Extras        []string `json:"extras"`

	Lock     string   `json:"-"` // A path on disk, as are the next two.
	Npmrc    string   `json:"-"`
	Archives []string `json:"-"`

	lockName string // For messages.
	// files is the project around the lock. An action may read only its inputs.
	files lock.Files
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

// fetcher is the state of one Fetch.
type fetcher struct {
	Wanted
	findings *finding.List
	client   *download.Client
	archives map[string]string // As in Fetched.
}

// Fetch reads the lock, and gets the archive of every package.
func Fetch(ctx context.Context, wanted Wanted, findings *finding.List) (*Fetched, error) {
	content, err := tree.File(wanted.Lock).Read(lock.MaxFileSize)
	if err != nil {
		return nil, err
	}
	f := &fetcher{Wanted: wanted, findings: findings, archives: map[string]string{}}
	selector := f.selectTarballs
	if wanted.PythonVersion != "" {
		selector = f.selectWheels
	}
	set, err := selector(ctx, content)
	fetched := &Fetched{Set: set, archives: f.archives, Close: func() {}}
	if f.client != nil {
		fetched.Close = f.client.Close
	}
	if err == nil && len(wanted.Platforms) > 0 {
		// Otherwise it is for a bundle to say which platforms matter.
		reportGaps(set.Gaps, set.Platforms, findings)
	}
	if err == nil && !findings.Failed() {
		f.reportWeakHashes(set.Packages)
		err = f.download(ctx, set.Packages)
	}
	if err != nil {
		fetched.Close()
		return nil, fmt.Errorf("%s: %w", wanted.lockName, err)
	}
	return fetched, nil
}

func (f *fetcher) connect(ctx context.Context, access download.Access) error {
	f.client = download.NewClient(ctx, access)
	return f.give(f.Archives...)
}

// give lets files on disk stand for downloads.
func (f *fetcher) give(files ...string) error {
	var given []tree.Entry
	for _, file := range files {
		given = append(given, tree.Entry{Origin: filepath.Base(file), Source: tree.File(file)})
	}
	f.client.Given = append(f.client.Given, files...)
	var pointers finding.List
	if !f.findings.Allows(finding.LFSPointer) {
		action.RefuseLFSPointers(&pointers, given)
	}
	return pointers.Err()
}

func (f *fetcher) selectTarballs(ctx context.Context, content []byte) (*lock.Set, error) {
	platforms, err := lock.ParsePlatforms(f.Platforms, lock.All)
	if err != nil {
		return nil, err
	}
	parsed, err := npm.Parse(content, f.files)
	if err != nil {
		return nil, err
	}
	settings, err := npm.LoadSettings(f.Npmrc, f.Registry)
	if err != nil {
		return nil, err
	}
	if err := f.connect(ctx, settings.Access()); err != nil {
		return nil, err
	}
	return parsed.Select(npm.Options{
		Workspace: f.Workspace, Only: f.Only, Platforms: platforms, Settings: settings, Findings: f.findings,
		ReadPackageJSON: func(packages []lock.Package) ([][]byte, error) { return f.readPackageJSON(ctx, packages) },
	})
}

func (f *fetcher) readPackageJSON(ctx context.Context, packages []lock.Package) ([][]byte, error) {
	if err := f.download(ctx, packages); err != nil {
		return nil, err
	}
	contents := make([][]byte, len(packages))
	return contents, parallel.Try(len(packages), runtime.GOMAXPROCS(0), func(i int) error {
		content, err := unpack.TopFile(f.archives[packages[i].Archive], "package.json", lock.MaxFileSize)
		if err == nil {
			contents[i], err = text.Decode(content)
		}
		if err != nil {
			return fmt.Errorf("the package.json of %s: %w", packages[i].File.Name, err)
		}
		return nil
	})
}

func (f *fetcher) selectWheels(ctx context.Context, content []byte) (*lock.Set, error) {
	platforms, err := lock.ParsePlatforms(f.Platforms, python.UsualPlatforms)
	if err != nil {
		return nil, err
	}
	version, err := python.ParseVersion(f.PythonVersion)
	if err != nil {
		return nil, err
	}
	index := python.NewIndex(f.Registry, f.files)
	if err := f.connect(ctx, index.Access()); err != nil {
		return nil, err
	}
	index.Client = f.client
	set, err := python.Select(ctx, content, python.Options{
		Python: version, Platforms: platforms, Workspace: f.Workspace, Extras: f.Extras, Index: index, Files: f.files, Findings: f.findings,
	})
	for i := 0; err == nil && i < len(set.Packages); i++ {
		set.Packages[i].File.Locate = func() ([]string, error) { return index.Locate(ctx, set.Packages[i]) }
	}
	return set, err
}

func (f *fetcher) reportWeakHashes(packages []lock.Package) {
	var weak []string
	for _, p := range packages {
		if p.File.Digest.Algorithm() == "sha1" {
			weak = append(weak, p.File.Name)
		}
	}
	if weak != nil {
		f.findings.Add(finding.WeakHash, "only SHA-1 pins %s; make the lock again to get stronger hashes", text.List(text.Unique(weak)))
	}
}

// download adds to the archives what they lack of some packages.
func (f *fetcher) download(ctx context.Context, packages []lock.Package) error {
	var files []download.File
	var names []string
	for _, p := range packages {
		for _, patch := range p.Patches {
			f.archives[patch.Archive] = patch.Path
		}
		if p.Archive == "" || f.archives[p.Archive] != "" || slices.Contains(names, p.Archive) {
			continue
		}
		files, names = append(files, p.File), append(names, p.Archive)
		if onDisk := f.files.Locate(p.Path); onDisk != "" {
			if err := f.give(onDisk); err != nil {
				return err
			}
		}
	}
	paths, err := f.client.Fetch(ctx, files)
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

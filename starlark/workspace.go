package starlark

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/rules"
	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/folder"
	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
)

// Workspace is a Bazel workspace. It reads each file and folder at most once,
// so open it again to see changes.
type Workspace struct {
	root    string
	current string // the folder given to Open, from the root
	loader  *loading.Loader
}

// Open finds the workspace whose root is at or above dir. Relative patterns start at dir.
func Open(dir string) (*Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		// Bazel starts from the real folder, whatever link led the shell there.
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	w := &Workspace{root: dir}
	for !isRoot(w.root) {
		if w.root == filepath.Dir(w.root) {
			return nil, fmt.Errorf("%s is in no workspace; put a MODULE.bazel file, which may be empty, in the top folder of your project", dir)
		}
		w.root = filepath.Dir(w.root)
	}
	if current, err := filepath.Rel(w.root, dir); err == nil && current != "." {
		w.current = filepath.ToSlash(current)
	}
	if w.loader, err = loading.New(folder.Root(w.root), rules.Files); err != nil {
		return nil, err
	}
	return w, nil
}

func isRoot(dir string) bool {
	for _, marker := range loading.RootMarkers {
		if info, err := os.Stat(filepath.Join(dir, marker)); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}

// Root is the absolute path of the workspace's top folder.
func (w *Workspace) Root() string { return w.root }

// WantedRules is the release of the rules that a workspace asks Bazel for.
type WantedRules = loading.WantedRules

// WantedRules reads that from MODULE.bazel or WORKSPACE. This package runs its own rules regardless.
func (w *Workspace) WantedRules() WantedRules { return w.loader.Wanted }

// Ignores reports whether packages and globs keep out of a folder. Its path has slashes and starts at the root.
func (w *Workspace) Ignores(folder string) bool {
	for ; folder != ""; folder = parentFolder(folder) {
		if w.loader.Ignores(folder) {
			return true
		}
	}
	return false
}

// Disk reads a workspace as package os does. Its paths start at the workspace's root, which is ".".
type Disk interface {
	ReadDir(path string) ([]fs.DirEntry, error)
	ReadFile(path string) ([]byte, error)
	Stat(path string) (fs.FileInfo, error) // only for a file's kind, and for os.SameFile
}

// Reopen returns the workspace with nothing read yet, and does all its reading
// through disk, from many goroutines. While disk gives the same answers, the
// same program gets the same Graph for the same patterns.
func (w *Workspace) Reopen(disk Disk) (*Workspace, error) {
	loader, err := loading.New(disk, rules.Files)
	if err != nil {
		return nil, err
	}
	return &Workspace{root: w.root, current: w.current, loader: loader}, nil
}

// Position is where a target is declared, such as "envs/BUILD.bazel:12", or empty.
// It loads the target's package if need be.
func (w *Workspace) Position(label string) string {
	l, err := w.loader.Scope("").Parse(label)
	if err != nil || l.Repo != "" {
		return ""
	}
	if p, err := w.loader.Package(context.Background(), l.Package); err == nil && p.Declared(l.Name) != nil {
		return p.Declared(l.Name).Position
	}
	return ""
}

// Target is a target that a pattern matched.
type Target struct {
	Label    string
	Kind     string // the name of its rule, or "source file", "generated file" or "package_group"
	Position string
}

// Query lists the targets that match, sorted by package and name. As in
// `bazel query`, wildcards include the targets tagged "manual". A package
// whose targets only Bazel can list is there as one Target, //package:all.
func (w *Workspace) Query(ctx context.Context, patterns []string) ([]Target, error) {
	matches, err := w.match(ctx, patterns, 0, true)
	if err != nil {
		return nil, err
	}
	targets := []Target{}
	for _, m := range matches {
		if m.err != nil && !m.named && dialect.AsBazelOnly(m.err) != nil {
			dir, _ := w.loader.PackageFolder(m.label.Package)
			targets = append(targets, Target{"//" + dir.Path + ":all", "package that needs Bazel", dir.Join(dir.BuildFile())})
			continue
		}
		if m.err != nil {
			return nil, m.err
		}
		target := Target{Label: m.label.String(), Kind: loading.SourceFile, Position: m.position()}
		if declared := m.pkg.Declared(m.label.Name); declared != nil {
			target.Kind = declared.Kind()
		}
		targets = append(targets, target)
	}
	return targets, nil
}

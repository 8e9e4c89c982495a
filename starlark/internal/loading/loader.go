// Package loading evaluates BUILD and .bzl files into packages of targets.
package loading

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/internal/spell"
	"github.com/agentpack/rules_agentpack/starlark/internal/folder"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
)

// OutputFolder holds what the driver builds. It is never searched for packages or sources.
const OutputFolder = "agentpack-bin"

// Loader loads each file of a workspace at most once. It is safe for concurrent use.
type Loader struct {
	Top *folder.Folder

	repository
	rules fs.FS // the folder rules/ of label.RulesRepo

	buildNames, embeddedNames starlark.StringDict
	bzlNames                  func() starlark.StringDict

	packages sync.Map // name to *packageSlot

	modules     sync.Map   // label.Label to *Module
	moduleMutex sync.Mutex // held while .bzl files run, so that a cycle is an error and no deadlock

	uses uses

	printMutex sync.Mutex
	printed    []printedLine
}

type packageSlot struct {
	mutex sync.Mutex
	pkg   *Package
	err   error
}

type printedLine struct{ file, text string }

// New reads the settings of the workspace on this disk.
func New(disk folder.Disk, rules fs.FS) (*Loader, error) {
	l := &Loader{rules: rules}
	l.repository = repository{
		Tree:      &folder.Tree{Disk: disk, Ignored: l.Ignores, Deleted: map[string]bool{}},
		rulesName: rulesModule,
		repos:     map[string]string{rulesModule: label.RulesRepo},
		ignored:   map[string]bool{OutputFolder: true},
	}
	l.Top = l.Tree.Top()
	l.defineNames()
	if err := l.readRepository(); err != nil {
		return nil, err
	}
	return l, nil
}

// Scope is where the labels in a package of the user's are written.
func (l *Loader) Scope(pkg string) label.Scope { return label.Scope{Package: pkg, Repos: l.repos} }

// PackageFolder finds a package without loading it.
func (l *Loader) PackageFolder(name string) (*folder.Folder, error) {
	found := l.Top.Find(name)
	if _, err := found.Parent.Entries(); err != nil {
		return nil, fmt.Errorf("cannot look for the package //%s: %w", name, err)
	}
	switch {
	case found.Folder == nil:
		return nil, fmt.Errorf("there is no package //%s: no such folder%s", name, spell.Hint(found.Missing, found.Parent.Names()))
	case found.Folder.Ignored || l.Tree.Deleted[name]:
		return nil, fmt.Errorf("there is no package //%s: the folder is ignored by .bazelignore, REPO.bazel or --deleted_packages", name)
	case found.Folder.BuildFile() == "":
		if _, err := found.Folder.Entries(); err != nil {
			return nil, fmt.Errorf("cannot read the package //%s: %w", name, err)
		}
		return nil, fmt.Errorf("there is no package //%s: add a BUILD.bazel file to the folder", name)
	}
	return found.Folder, nil
}

// Package loads a package of the user's repository.
func (l *Loader) Package(ctx context.Context, name string) (*Package, error) {
	stored, ok := l.packages.Load(name)
	if !ok {
		stored, _ = l.packages.LoadOrStore(name, new(packageSlot))
	}
	slot := stored.(*packageSlot)
	slot.mutex.Lock()
	defer slot.mutex.Unlock()
	if slot.pkg == nil && slot.err == nil {
		pkg, err := l.loadPackage(ctx, name)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		slot.pkg, slot.err = pkg, err
	}
	return slot.pkg, slot.err
}

// Printed returns what the files loaded so far gave to print, file by file.
func (l *Loader) Printed() []string {
	l.printMutex.Lock()
	defer l.printMutex.Unlock()
	slices.SortStableFunc(l.printed, func(a, b printedLine) int { return cmp.Compare(a.file, b.file) })
	var lines []string
	for _, line := range l.printed {
		lines = append(lines, line.text)
	}
	return lines
}

// evaluation is the client of the thread that runs one file.
type evaluation struct {
	loader *Loader
	ctx    context.Context
	file   string
	pkg    *Package // set for a BUILD file
	module *Module  // set for a .bzl file
}

func (e *evaluation) Print(position, message string) {
	e.loader.printMutex.Lock()
	defer e.loader.printMutex.Unlock()
	e.loader.printed = append(e.loader.printed, printedLine{e.file, position + ": " + message})
}

package typescript

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/script"
)

const (
	modules         = "node_modules"
	maxSourceSize   = 128 << 20
	maxPackagesSize = 8 << 30
)

// Files is where a project is read from. A name is a clean path from the project's
// folder, which is ".", and may start with "../".
type Files interface {
	Open(name string) (tree.Source, bool)
	// Below lists the files below a folder, but for those in node_modules and hidden ones.
	Below(folder string) []string
}

// Folder is a project on disk. What is installed there is not read, as it may not be what the lock says.
type Folder struct {
	Path     string
	Packages *tree.Plan // Packages stands for the project's node_modules, and may be nil.
}

func (f Folder) onDisk(name string) string { return filepath.Join(f.Path, filepath.FromSlash(name)) }

// Open implements Files.
func (f Folder) Open(name string) (tree.Source, bool) {
	if slices.Contains(strings.Split(name, "/"), modules) {
		return planned{cmp.Or(f.Packages, new(tree.Plan)), "."}.Open(name)
	}
	return tree.File(f.onDisk(name)), disk.IsFile(f.onDisk(name))
}

// Below implements Files. It follows no link to a folder, since a build tool's lead far away.
func (f Folder) Below(folder string) (names []string) {
	top := disk.FollowLinks(f.onDisk(folder))
	// A folder that cannot be read has no sources, and an import of one is reported.
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		below, _ := filepath.Rel(top, file)
		switch {
		case err != nil || file == top:
		case isSkipped(entry.Name()) && entry.IsDir():
			return filepath.SkipDir
		case !isSkipped(entry.Name()) && (entry.Type().IsRegular() || disk.IsFile(file)):
			names = append(names, path.Join(folder, filepath.ToSlash(below)))
		}
		return nil
	})
	slices.Sort(names)
	return names
}

func isSkipped(name string) bool { return name == modules || strings.HasPrefix(name, ".") }

// planned is a project at a folder of a plan.
type planned struct {
	plan   *tree.Plan
	folder string
}

func (p planned) Open(name string) (tree.Source, bool) {
	entry, found := p.plan.Get(path.Join(p.folder, name))
	return entry.Source, found
}

func (p planned) Below(folder string) (names []string) {
	for _, file := range p.plan.Paths() {
		if below, inside := cutFolder(file, path.Join(p.folder, folder)); inside && !slices.ContainsFunc(strings.Split(below, "/"), isSkipped) {
			names = append(names, path.Join(folder, below))
		}
	}
	return names
}

// relative is the path that leads from a folder to a name.
func relative(folder, name string) string {
	// Both paths are put deep enough that the ../ at their start leads nowhere unknown.
	const deep = "/1/2/3/4/5/6/7/8/9/10/11/12/13/14/15/16"
	between, _ := filepath.Rel(path.Join(deep, folder), path.Join(deep, name)) // Rel fails only if one path is absolute and the other is not.
	return filepath.ToSlash(between)
}

// cutFolder returns the path of a name below a folder, and whether it lies there.
func cutFolder(name, folder string) (string, bool) {
	below := relative(folder, name)
	return below, below != ".." && !strings.HasPrefix(below, "../")
}

func isWithin(name, folder string) bool {
	_, inside := cutFolder(name, folder)
	return inside
}

func exists(files Files, name string) bool {
	_, found := files.Open(name)
	return found
}

// readText returns a file as UTF-8 with LF line ends, so that a checkout on Windows gives the same bytes.
func readText(files Files, name string) ([]byte, error) {
	source, found := files.Open(name)
	if !found {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	content, err := source.Read(maxSourceSize)
	if err == nil {
		content, err = text.Decode(content)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return []byte(text.Newlines(string(content))), nil
}

// upwards lists a folder and those above it, as far as a repository is likely to reach.
func upwards(folder string) []string {
	const farthest = 16
	folders := []string{folder}
	for len(folders) < farthest {
		folders = append(folders, path.Join(folders[len(folders)-1], ".."))
	}
	return folders
}

// moduleType is the "type" of the package.json that is nearest to a folder, and whether there is one.
func moduleType(files Files, folder string) (string, bool) {
	for _, folder := range upwards(folder) {
		if content, err := readText(files, path.Join(folder, "package.json")); err == nil {
			return script.ModuleType(content), true
		}
	}
	return "", false
}

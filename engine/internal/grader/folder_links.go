package grader

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// nowhere starts the target of a link that must lead to nothing. Debian keeps this path free.
const nowhere = "/nonexistent"

func copyLinks(root *os.Root, home *match.Home) error {
	names := slices.Sorted(maps.Keys(home.Links))
	// With all folders made first, no link can come to lie behind another, where its ".." would climb higher.
	for _, name := range names {
		if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return copyFailure(name, err)
		}
	}
	for _, name := range names {
		if err := root.Symlink(confined(name, home.Links[name], root.Name()), name); err != nil {
			return copyFailure(name, err)
		}
	}
	return nil
}

// confined is what a link holds in a copy of the home, from which it must not lead out.
func confined(name string, target snapshot.Target, copied string) string {
	held, place := string(target), target.Place(name)
	climbsOut := tree.Within(path.Join(path.Dir(name), held), "..")
	if isRelative := !path.IsAbs(target.In("/")); isRelative && target.IsDirect() && !climbsOut {
		return held
	} else if target.IsDirect() && tree.Within(place, snapshot.ComputerHome) {
		return copied + strings.TrimPrefix(place, snapshot.ComputerHome)
	}
	return nowhere + place
}

// setModes gives the copy the home's modes. What a folder holds comes first, since the folder may shut its owner out.
func setModes(root *os.Root, home *match.Home) error {
	names := slices.Concat(home.Files.Paths(), home.Folders)
	slices.Sort(names)
	for _, name := range slices.Backward(slices.Compact(names)) {
		if err := root.Chmod(name, home.Mode(name)); err != nil {
			return copyFailure(name, err)
		}
	}
	return nil
}

// removeCopy also removes folders whose modes forbid that.
func removeCopy(folder string) {
	if os.RemoveAll(folder) == nil {
		return
	}
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(folder+"/"+name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(folder)
}

package loading

import (
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/starlark/internal/label"
)

// Unit is a package or a .bzl file of the workspace: what is evaluated as a whole.
// It is written "a/b" for a package and "a/b:c.bzl" for a file.
type Unit string

func unitOf(file label.Label) Unit { return Unit(file.Package + ":" + file.Name) }

// File is the label of a .bzl file. It is false for a package.
func (u Unit) File() (label.Label, bool) {
	pkg, name, isFile := strings.Cut(string(u), ":")
	return label.Label{Package: pkg, Name: name}, isFile
}

// uses notes the units that were evaluated, each with those that it looked at.
type uses struct {
	mutex sync.Mutex
	units map[Unit][]Unit
}

func (u *uses) add(user Unit, used ...Unit) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.units == nil {
		u.units = map[Unit][]Unit{}
	}
	list := u.units[user]
	for _, unit := range used {
		if at, found := slices.BinarySearch(list, unit); !found && unit != user {
			list = slices.Insert(list, at, unit)
		}
	}
	u.units[user] = list
}

// NoteUse notes that a target of one package depends on another package.
func (l *Loader) NoteUse(user, used string) { l.uses.add(Unit(user), Unit(used)) }

// Uses maps each unit that has been evaluated to those whose change could change it.
// Nothing may be loaded meanwhile, and the caller must not change the result.
func (l *Loader) Uses() map[Unit][]Unit { return l.uses.units }

// Finds reports whether the label of a .bzl file still leads to a file.
func (l *Loader) Finds(file label.Label) bool {
	_, err := l.moduleFolder(file)
	return err == nil
}

// IsSetting reports whether the file at this path was read for the settings of all packages.
func (l *Loader) IsSetting(path string) bool { return slices.Contains(l.settingFiles, path) }

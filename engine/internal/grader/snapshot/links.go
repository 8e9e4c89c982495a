package snapshot

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// ComputerHome is the home of the user on an agent's computer.
const ComputerHome = "/home/user"

// Target is what a symbolic link holds, in a form that does not depend on where the home is.
// An absolute path into the home starts with "~".
type Target string

// TargetOf spells what a link holds in a home that lies at this absolute path, which may be empty.
func TargetOf(held, home string) Target {
	held = filepath.ToSlash(held)
	for _, start := range []string{filepath.ToSlash(home), ComputerHome} {
		if start != "" && tree.Within(held, start) {
			return Target("~" + held[len(start):])
		}
	}
	if tree.Within(held, "~") {
		// To the kernel, a tilde is a name like any other.
		return Target("./" + held)
	}
	return Target(held)
}

// ParseTarget reads a target as a BUILD file has it.
func ParseTarget(written string) (Target, error) {
	if written == "" || strings.ContainsRune(written, 0) {
		return "", fmt.Errorf(`the target %q is no path; write it as for "ln -s", with "~/" for the home`, written)
	} else if tree.Within(written, "~") {
		return Target(written), nil
	}
	return TargetOf(written, ""), nil
}

// In is what the link holds in a home that lies at this path.
func (t Target) In(home string) string {
	if tree.Within(string(t), "~") {
		return home + string(t[1:])
	}
	return string(t)
}

// Place is the absolute path on the computer that the link with this name leads to, going by the text alone.
func (t Target) Place(name string) string {
	held := t.In(ComputerHome)
	if path.IsAbs(held) {
		return path.Clean(held)
	}
	return path.Join(ComputerHome, tree.Parent(name), held)
}

// IsDirect reports whether the target has ".." only at its start. After a name, which
// may be missing or a link itself, the text does not tell where ".." leads.
func (t Target) IsDirect() bool {
	isAfterName := false
	for part := range strings.SplitSeq(string(t), "/") {
		if part == ".." && isAfterName {
			return false
		}
		isAfterName = isAfterName || part != ".." && part != "."
	}
	return true
}

// LeadsAs reports whether the link with this name leads to the same place with either target.
func (t Target) LeadsAs(other Target, name string) bool {
	return t == other || t.IsDirect() && other.IsDirect() && t.Place(name) == other.Place(name)
}

// ParseMode reads a mode as a BUILD file has it. Whoever grades must be able to read what has it.
func ParseMode(name, written string) (fs.FileMode, error) {
	mode, err := strconv.ParseUint(written, 8, 9)
	if err != nil || mode&0o400 == 0 {
		return 0, fmt.Errorf("`modes` gives %q the mode %q; write octal permissions with which the owner can read, such as \"0600\"", name, written)
	}
	return fs.FileMode(mode), nil
}

// Octal spells modes as a BUILD file and a manifest have them.
func Octal(modes map[string]fs.FileMode) map[string]string {
	spelled := map[string]string{}
	for name, mode := range modes {
		spelled[name] = fmt.Sprintf("%04o", uint32(mode))
	}
	return spelled
}

// SeededMode is the mode of a seed's file that starts with these bytes, unless another is declared.
// It is the rule of agentpack_runtime.py, which knows only Linux's programs.
func SeededMode(head []byte) fs.FileMode {
	if bytes.HasPrefix(head, []byte("#!")) || bytes.HasPrefix(head, []byte("\x7fELF")) {
		return 0o755
	}
	return 0o644
}

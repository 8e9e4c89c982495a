package packages

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/npm"
)

// The names of lock files, in the order in which they are looked for.
var (
	npmLocks    = []string{"npm-shrinkwrap.json", "package-lock.json"}
	pythonLocks = []string{"uv.lock", "pylock.toml", "requirements.txt"}
)

// FetchForFolder is Fetch for a project on disk. It fills in what wanted leaves open:
// the lock is the folder's own or that of its workspace, and Python's version is that
// of .python-version. wanted.Archives may have folders.
func FetchForFolder(ctx context.Context, folder string, isPython bool, wanted Wanted, findings *finding.List) (*Fetched, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	if wanted.Lock == "" {
		if wanted.Lock, err = findLock(folder, isPython); err != nil {
			return nil, err
		}
	}
	wanted.lockName, wanted.findsFiles, wanted.Npmrc = wanted.Lock, true, besideLock(wanted.Lock, ".npmrc")
	isPython = !strings.HasSuffix(wanted.Lock, ".json") && (isPython || wanted.PythonVersion != "")
	if member := memberAt(folder, wanted.Lock); wanted.Workspace == "" && (!isPython || filepath.Base(wanted.Lock) == "uv.lock") {
		wanted.Workspace = member
	}
	switch {
	case !isPython && wanted.PythonVersion+strings.Join(wanted.Extras, "") != "":
		return nil, fmt.Errorf("%s is npm's, so --python-version and --extra do not apply; drop them", wanted.Lock)
	case isPython && wanted.PythonVersion == "":
		if wanted.PythonVersion, err = pinnedPython(folder, filepath.Dir(wanted.Lock)); err != nil {
			return nil, err
		}
	}
	if wanted.Archives, err = expandFolders(wanted.Archives); err != nil {
		return nil, err
	}
	fetched, err := Fetch(ctx, wanted, findings)
	if err != nil {
		return nil, err
	}
	fetched.local = func(member string) (*tree.Plan, error) {
		return tree.ReadFolderExcept(besideLock(wanted.Lock, member), func(name string, _ bool) bool {
			return path.Base(name) == modules || path.Base(name) == ".git"
		})
	}
	return fetched, nil
}

// memberAt is the folder's path below the lock, or empty if it is not below it.
func memberAt(folder, lockFile string) string {
	lockFolder, _ := filepath.Abs(filepath.Dir(lockFile))
	if member, err := filepath.Rel(lockFolder, folder); err == nil && member != "." && filepath.IsLocal(member) {
		return filepath.ToSlash(member)
	}
	return ""
}

func findLock(folder string, isPython bool) (string, error) {
	names := npmLocks
	if isPython {
		names = pythonLocks
	}
	for dir := folder; ; dir = filepath.Dir(dir) {
		for _, name := range names {
			if file := filepath.Join(dir, name); disk.IsFile(file) && (dir == folder || listsMember(file, memberAt(folder, file))) {
				return file, nil
			}
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("%s has no %s, and is in no workspace that has; make one, or name it with --lock", folder, strings.Join(names, " or "))
		}
	}
}

func listsMember(lockFile, member string) bool {
	content, _ := os.ReadFile(lockFile) // A lock that cannot be read is not this project's.
	if filepath.Base(lockFile) == "uv.lock" {
		return strings.Contains(string(content), `= "`+member+`" }`)
	}
	parsed, err := npm.Parse(content)
	return err == nil && parsed.HasMember(member)
}

// pinPattern matches what pyenv and uv write for CPython, such as 3.12 or cpython-3.12.4-macos-aarch64-none.
var pinPattern = regexp.MustCompile(`^(?:c?python[-@]?)?(3\.\d+(?:\.\d+)?)(?:-(?:linux|macos|windows)-.*)?$`)

func pinnedPython(folders ...string) (string, error) {
	for _, folder := range folders {
		file := filepath.Join(folder, ".python-version")
		content, _ := os.ReadFile(file)
		content, _ = text.Decode(content) // What cannot be read pins nothing.
		for line := range strings.Lines(string(content)) {
			pin, _, _ := strings.Cut(strings.TrimSpace(line), " ")
			if match := pinPattern.FindStringSubmatch(pin); match != nil {
				return match[1], nil
			} else if pin != "" && pin[0] != '#' {
				return "", fmt.Errorf("%s has %q, which is not a version of the usual CPython; name one with --python-version, such as 3.12", file, pin)
			}
		}
	}
	return "", errors.New("wheels are for a version of Python, and there is no .python-version; name one with --python-version, such as 3.12")
}

func expandFolders(paths []string) (files []string, err error) {
	for _, path := range paths {
		if disk.IsFile(path) {
			files = append(files, path)
			continue
		}
		plan, err := tree.ReadFolder(path)
		if err != nil {
			return nil, err
		}
		files = append(files, diskPaths(plan)...)
	}
	return files, nil
}

package packages

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/npm"
)

// The names of lock files, in the order in which they are looked for.
var (
	npmLocks    = []string{"npm-shrinkwrap.json", "package-lock.json", "pnpm-lock.yaml", "bun.lock", "yarn.lock", "bun.lockb"}
	pythonLocks = []string{"uv.lock", "poetry.lock", "pylock.toml", "requirements.txt"}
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
		if wanted.Lock, err = findLock(folder, isPython, findings); err != nil {
			return nil, err
		}
	}
	wanted.lockName, wanted.files, wanted.Npmrc = wanted.Lock, lock.Folder(filepath.Dir(wanted.Lock)), besideLock(wanted.Lock, ".npmrc")
	isPython = filepath.Ext(wanted.Lock) != ".json" && !slices.Contains(npmLocks, filepath.Base(wanted.Lock)) && (isPython || wanted.PythonVersion != "")
	if member := memberAt(folder, wanted.Lock); wanted.Workspace == "" && (!isPython || filepath.Base(wanted.Lock) == "uv.lock") {
		wanted.Workspace = member
	}
	switch {
	case !isPython && wanted.PythonVersion+strings.Join(wanted.Extras, "") != "":
		return nil, fmt.Errorf("%s is a lock for Node, so --python-version and --extra do not apply; drop them", wanted.Lock)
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

func findLock(folder string, isPython bool, findings *finding.List) (string, error) {
	names := npmLocks
	if isPython {
		names = pythonLocks
	}
	for dir := folder; ; dir = filepath.Dir(dir) {
		found := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			file := filepath.Join(dir, name)
			return !disk.IsFile(file) || dir != folder && !listsMember(file, memberAt(folder, file))
		})
		switch {
		case len(found) > 1 && !isPython:
			return filepath.Join(dir, chooseLock(dir, found, findings)), nil
		case len(found) > 0:
			return filepath.Join(dir, found[0]), nil
		case dir == filepath.Dir(dir):
			return "", fmt.Errorf("%s has none of %s, and is in no workspace that has; make one, or name it with --lock", folder, strings.Join(names, ", "))
		}
	}
}

// installerOf names the installer that writes one of npmLocks.
func installerOf(name string) string {
	return strings.Replace(name[:strings.IndexAny(name, "-.")], "package", "npm", 1)
}

// chooseLock takes the lock of the installer that package.json names.
func chooseLock(folder string, names []string, findings *finding.List) string {
	var described struct{ PackageManager string }
	content, _ := lock.ReadText(lock.Folder(folder), "package.json")
	_ = json.Unmarshal(content, &described) // What cannot be read names none.
	for _, name := range names {
		if strings.HasPrefix(described.PackageManager, installerOf(name)+"@") {
			return name
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return installerOf(name) != installerOf(names[0]) }) {
		findings.Add(finding.SeveralLocks, "%s has the locks %s, and the first is used; choose with --lock or with \"packageManager\" in package.json, or remove the others",
			folder, text.List(names))
	}
	return names[0]
}

func listsMember(lockFile, member string) bool {
	content, _ := os.ReadFile(lockFile) // A lock that cannot be read is not this project's.
	if filepath.Base(lockFile) == "uv.lock" {
		return strings.Contains(string(content), `= "`+member+`" }`)
	}
	project := lock.Folder(filepath.Dir(lockFile))
	parsed, err := npm.Parse(content, project)
	if err == nil {
		return parsed.HasMember(member)
	}
	// A workspace's lock that is refused must not pass for no lock at all.
	described, _ := lock.ReadText(project, "package.json")
	isWorkspace := strings.Contains(string(described), `"workspaces"`) || project.Locate("pnpm-workspace.yaml") != ""
	return isWorkspace && slices.Contains(npmLocks, filepath.Base(lockFile))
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

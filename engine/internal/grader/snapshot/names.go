package snapshot

import (
	"path"
	"slices"
	"strings"
)

// DconfDatabase is where the desktop keeps all applications' dconf keys.
const DconfDatabase = ".config/dconf/user"

// SidecarSuffixes name the files that SQLite keeps beside a database.
var SidecarSuffixes = []string{"-wal", "-journal"}

var lockNames = []string{"lock", "lockfile", ".lock", ".parentlock", "parent.lock", "singletonlock", "write.lock"}

// HasLockName reports whether a path's last part is a lock's name wherever it lies.
func HasLockName(file string) bool {
	name := strings.ToLower(path.Base(file))
	return slices.Contains(lockNames, name) || strings.HasPrefix(name, ".~lock.") && strings.HasSuffix(name, "#")
}

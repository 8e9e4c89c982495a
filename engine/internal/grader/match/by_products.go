package match

import "slices"

var (
	// A lock, or a cache that a program fills whenever it runs.
	lockName   = pattern(`(?s)(?:^|/)(?:\.~lock\..*#|lu[0-9a-z]+\.tmp|#[^/]*#|~\$[^/]*|Thumbs\.db|__pycache__(?:/[^/]*\.pyc)?)$`)
	backupName = pattern(`(?s)^(.*?)(?:(-wal|-shm|-journal|\.lock|\.lck)|~+|\.bak~?|\.orig|\.saved|\.tmp)$`)
	// A compiler's output has the name of its source, and a packager's folder an ending of its own.
	compiledName = pattern(`(?s)^(.*?)(?:\$[^/]*)?\.(o|class|pyc|elc|aux|toc|out|log|synctex\.gz)$`)
	packagerName = pattern(`(?s)\.egg-info(?:/|$)|(?:^|/)nohup\.out$`)
)

// sourcesOf has the endings of the files from which a file of each ending is compiled.
var sourcesOf = map[string][]string{
	"o": {".c", ".cc", ".cpp"}, "class": {".java"}, "pyc": {".py"}, "elc": {".el"},
	"aux": {".tex"}, "toc": {".tex"}, "out": {".tex"}, "log": {".tex"}, "synctex.gz": {".tex"},
}

func isBackup(name string) bool {
	parts := backupName().FindStringSubmatch(name)
	return parts != nil && parts[2] == ""
}

// isByProduct recognises a lock, a cache, and a backup of a file that is known. None is graded, even in a solution.
func (p *plan) isByProduct(name string, isKnown func(string) bool) bool {
	parts := backupName().FindStringSubmatch(name)
	return lockName().MatchString(name) || parts != nil && isKnown(parts[1]) && (parts[2] != "" || !p.requires("backups"))
}

// isFromRunning recognises what building or running a project leaves beside its known files.
// It may appear, but counts if the solution has it, since compiling may be the task.
func (p *plan) isFromRunning(name string, isKnown func(string) bool) bool {
	parts := compiledName().FindStringSubmatch(name)
	isCompiled := parts != nil && slices.ContainsFunc(sourcesOf[parts[2]], func(ending string) bool { return isKnown(parts[1] + ending) })
	return !p.requires("backups") && (isCompiled || packagerName().MatchString(name))
}

//go:build unix

package runner

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

// statOf includes the change time, which no edit can put back.
func statOf(path string, followLink bool) (cache.Stat, error) {
	flags := unix.AT_SYMLINK_NOFOLLOW
	if followLink {
		flags = 0
	}
	var stat unix.Stat_t
	err := error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(unix.AT_FDCWD, path, &stat, flags)
	}
	if err != nil {
		return cache.Stat{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	mode := fs.FileMode(stat.Mode).Perm()
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	default:
		mode |= fs.ModeIrregular
	}
	return cache.Stat{
		Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Inode: int64(stat.Ino), Mode: int64(mode),
	}, nil
}

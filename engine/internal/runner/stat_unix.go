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
	return statAt(unix.AT_FDCWD, path, flags)
}

// statBelow visits the stats of names in dir, without the walk down to it for each.
func statBelow(dir string, names []string, visit func(cache.Stat)) error {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	for _, name := range names {
		stat, err := statAt(fd, name, unix.AT_SYMLINK_NOFOLLOW)
		if err != nil {
			return err
		}
		visit(stat)
	}
	return nil
}

func statAt(dir int, path string, flags int) (cache.Stat, error) {
	var stat unix.Stat_t
	err := error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(dir, path, &stat, flags)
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

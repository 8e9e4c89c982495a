package record

import (
	"io/fs"
	"syscall"
)

func deviceAndInode(info fs.FileInfo) (device, inode uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return uint64(stat.Dev), stat.Ino //nolint:unconvert // Dev is 32 bits wide on some processors.
}

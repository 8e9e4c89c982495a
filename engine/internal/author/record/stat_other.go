//go:build !linux

package record

import "io/fs"

func deviceAndInode(fs.FileInfo) (device, inode uint64) { return 0, 0 }

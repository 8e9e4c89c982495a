//go:build unix

package tree

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// file is a bare descriptor. Setting up an os.File costs more than reading a small file does.
type file struct {
	fd   int
	in   *folder
	name string
}

// folder is where names are looked up, which spares the kernel the walk down to it.
type folder struct {
	fd   int
	path string
}

var workingFolder = &folder{fd: unix.AT_FDCWD}

// call makes a system call about this file, again if a signal interrupted it.
func (f file) call(op string, system func() error) error {
	for {
		if err := system(); err == nil {
			return nil
		} else if !errors.Is(err, unix.EINTR) {
			return &fs.PathError{Op: op, Path: filepath.Join(f.in.path, f.name), Err: err}
		}
	}
}

func (d *folder) open(name string, flags int, mode fs.FileMode) (file, error) {
	f := file{in: d, name: name}
	err := f.call("open", func() (err error) {
		f.fd, err = unix.Openat(d.fd, name, flags|unix.O_CLOEXEC, uint32(mode))
		return err
	})
	return f, err
}

func openFolder(path string) (*folder, error) {
	f, err := workingFolder.open(path, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	return &folder{fd: f.fd, path: path}, err
}

func (d *folder) close() { _ = unix.Close(d.fd) }

func (d *folder) mkdir(name string, mode fs.FileMode) error {
	return file{in: d, name: name}.call("mkdir", func() error { return unix.Mkdirat(d.fd, name, uint32(mode)) })
}

func (d *folder) create(name string, mode fs.FileMode) (file, error) {
	return d.open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, mode)
}

func openFile(path string) (file, error) { return workingFolder.open(path, unix.O_RDONLY, 0) }

func (f file) Read(p []byte) (n int, err error) {
	err = f.call("read", func() (err error) {
		n, err = unix.Read(f.fd, p[:min(len(p), maxTransfer)])
		return err
	})
	if err == nil && n == 0 && len(p) > 0 {
		err = io.EOF
	}
	return max(n, 0), err
}

// maxTransfer is the most that macOS takes in one call, rounded down.
const maxTransfer = 1 << 30

func (f file) Write(p []byte) (written int, err error) {
	for err == nil && written < len(p) {
		err = f.call("write", func() error {
			n, err := unix.Write(f.fd, p[written:written+min(len(p)-written, maxTransfer)])
			if written += max(n, 0); n == 0 && err == nil {
				return io.ErrShortWrite
			}
			return err
		})
	}
	return written, err
}

// Close is not repeated after a signal, since the descriptor is gone by then.
func (f file) Close() error {
	return f.call("close", func() error {
		if err := unix.Close(f.fd); !errors.Is(err, unix.EINTR) {
			return err
		}
		return nil
	})
}

func (f file) stat() (stat unix.Stat_t, err error) {
	err = f.call("stat", func() error { return unix.Fstat(f.fd, &stat) })
	return stat, err
}

func sizeOf(f file) (int64, error) {
	stat, err := f.stat()
	return stat.Size, err
}

// makeExecutable lets whoever may read the file run it, which honours the umask.
func makeExecutable(f file) error {
	stat, err := f.stat()
	if err != nil {
		return err
	}
	mode := fs.FileMode(stat.Mode).Perm()
	return f.call("chmod", func() error { return unix.Fchmod(f.fd, uint32(mode|mode&0o444>>2)) })
}

// asOSFile hands the descriptor over.
func asOSFile(f file) *os.File { return os.NewFile(uintptr(f.fd), filepath.Join(f.in.path, f.name)) }

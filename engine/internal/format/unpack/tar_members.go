package unpack

import (
	"archive/tar"
	"io"
	"io/fs"
	"path"
	"strings"
)

// TopFile reads one file of the folder at the top of a tarball, and no further than it must.
// The error is fs.ErrNotExist if there is no such file within the limit of size.
func TopFile(tarball, name string, limit int64) (content []byte, err error) {
	err = scanTar(tarball, func(_ int, header *tar.Header, member io.Reader) (err error) {
		if _, below, _ := strings.Cut(path.Clean(header.Name), "/"); below != name || header.Size > limit {
			return nil
		}
		if content, err = io.ReadAll(member); err != nil {
			return err
		}
		return errScanned
	})
	if err == nil && content == nil {
		err = fs.ErrNotExist
	}
	return content, err
}

// EachInTarball visits every entry in the tarball's own order, with the path that Archives.Tarball gives it.
func EachInTarball(tarball string, visit func(name string, header *tar.Header, content io.Reader) error) error {
	return scanTar(tarball, func(_ int, header *tar.Header, content io.Reader) error {
		name, err := memberPath(header.Name)
		if err != nil {
			return err
		}
		return visit(name, header, content)
	})
}

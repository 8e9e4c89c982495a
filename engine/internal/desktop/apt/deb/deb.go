// Package deb reads Debian's formats: what a .deb file says about itself, and the
// deb822 stanzas in which dpkg and apt write nearly everything.
package deb

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	// MaxControlArchiveBytes bounds control.tar, compressed and as far as it is unpacked.
	MaxControlArchiveBytes = 64 << 20
	// MaxControlBytes bounds the control file in it.
	MaxControlBytes = 1 << 20

	// maxWindowBytes is what the strongest settings of xz and zstd need.
	maxWindowBytes = 128 << 20
)

// Package is the facts of one .deb file.
type Package struct {
	Name, Version, Architecture string
	// Depends and PreDepends have one item per relation, with its alternatives and versions.
	Depends, PreDepends []string
	Sum                 tree.Sum
}

var errTruncated = errors.New("the package ends early; download it again")

// Read streams a package once. Its data archive is hashed but never unpacked.
func Read(source tree.Source) (Package, error) {
	var sum tree.Sum
	file, err := tree.Stream(func(w io.Writer) (err error) {
		sum, err = source.CopyAndSum(w)
		return err
	}).Open()
	if err != nil {
		return Package{}, err
	}
	defer file.Close()
	pkg, err := readArchive(bufio.NewReaderSize(file, 128<<10))
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Package{}, errTruncated
	} else if err != nil {
		return Package{}, err
	}
	pkg.Sum = sum // readArchive has read to the end, so the copy has finished.
	return pkg, nil
}

func readArchive(archive *bufio.Reader) (pkg Package, err error) {
	const magic = "!<arch>\ndebian-binary"
	if start, err := archive.Peek(len(magic)); err != nil && !errors.Is(err, io.EOF) {
		return pkg, err
	} else if string(start) != magic {
		return pkg, errors.New("the file is not a Debian package; a failed download often leaves a web page in its place")
	}
	_, err = archive.Discard(len("!<arch>\n"))
	for err == nil {
		var name string
		var size int64
		if name, size, err = memberHeader(archive); err != nil {
			break
		}
		switch {
		case name == "debian-binary":
			if version, _ := archive.Peek(2); len(version) == 2 && string(version) != "2." {
				return pkg, errors.New("the package is not in format 2, the only one that dpkg installs")
			}
		case strings.HasPrefix(name, "control.tar") && pkg.Name == "":
			pkg, err = readControlArchive(archive, name, size)
			size %= 2 // only the padding is left
			if err == nil {
				_, err = archive.Discard(int(size))
			}
			continue
		case strings.HasPrefix(name, "data.tar") && pkg.Name != "":
			if _, err = io.CopyN(io.Discard, archive, size); err == nil {
				_, err = io.Copy(io.Discard, archive)
			}
			return pkg, err
		case !strings.HasPrefix(name, "_"): // dpkg skips such members, which hold signatures
			return pkg, fmt.Errorf("the package has the member %q where dpkg expects another; rebuild it with dpkg-deb", name)
		}
		_, err = io.CopyN(io.Discard, archive, size+size%2)
	}
	return pkg, err
}

func memberHeader(archive io.Reader) (name string, size int64, err error) {
	var header [60]byte
	if _, err := io.ReadFull(archive, header[:]); err != nil {
		return "", 0, err
	}
	size, err = strconv.ParseInt(strings.TrimSpace(string(header[48:58])), 10, 64)
	if err != nil || size < 0 || string(header[58:]) != "`\n" {
		return "", 0, errors.New("the package has a damaged member header; download it again")
	}
	return strings.TrimRight(string(header[:16]), " /"), size, nil
}

func readControlArchive(archive io.Reader, name string, size int64) (Package, error) {
	if size > MaxControlArchiveBytes {
		return Package{}, fmt.Errorf("the package's %s is over the limit of %d MiB", name, MaxControlArchiveBytes>>20)
	}
	var packed bytes.Buffer
	if _, err := io.CopyN(&packed, archive, size); err != nil {
		return Package{}, err
	}
	control, err := findControl(name, packed.Bytes())
	if window := new(lzma.ErrDictSize); errors.As(err, &window) || errors.Is(err, zstd.ErrWindowSizeExceeded) {
		err = fmt.Errorf("it needs more than %d MiB of memory to unpack", maxWindowBytes>>20)
	}
	if err != nil {
		// Not wrapped: an early end in here is not an early end of the package.
		return Package{}, fmt.Errorf("the package's %s cannot be read: %s", name, err.Error())
	}
	return parseControl(control)
}

func findControl(name string, packed []byte) (string, error) {
	unpacked, err := decompress(strings.TrimPrefix(name, "control.tar"), packed)
	if err != nil {
		return "", err
	}
	defer unpacked.Close()
	bounded := &io.LimitedReader{R: unpacked, N: MaxControlArchiveBytes}
	for files := tar.NewReader(bounded); ; {
		header, err := files.Next()
		switch {
		case bounded.N == 0:
			return "", fmt.Errorf("it unpacks to more than the limit of %d MiB", MaxControlArchiveBytes>>20)
		case errors.Is(err, io.EOF):
			return "", errors.New("it has no control file")
		case err != nil:
			return "", err
		case path.Clean(header.Name) != "control":
		case header.Size > MaxControlBytes:
			return "", fmt.Errorf("its control file is over the limit of %d MiB", MaxControlBytes>>20)
		default:
			control, err := io.ReadAll(files)
			return string(control), err
		}
	}
}

func decompress(extension string, packed []byte) (io.ReadCloser, error) {
	input := bytes.NewReader(packed)
	switch extension {
	case "":
		return io.NopCloser(input), nil
	case ".gz":
		return gzip.NewReader(input)
	case ".xz":
		reader, err := xz.ReaderConfig{DictCap: maxWindowBytes}.NewReader(input)
		return io.NopCloser(reader), err
	case ".zst":
		reader, err := zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
		if err != nil {
			return nil, err
		}
		return reader.IOReadCloser(), nil
	}
	return nil, errors.New("dpkg takes it only plain or as gz, xz or zst")
}

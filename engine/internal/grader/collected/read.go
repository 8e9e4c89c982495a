package collected

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Archive is a collected home. Its files can be read until Close.
type Archive struct {
	Home *match.Home
	// Entries has every name of the home.
	Entries map[string]Entry

	// contents is a temporary file with the content of all files, one after another.
	contents *os.File
	length   int64
}

// Open reads an archive. It fails if any of it is damaged, and see ErrBeyondLimits.
func Open(path string) (*Archive, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	a := &Archive{Home: &match.Home{Home: snapshot.Home{Files: new(tree.Plan), Unknown: map[string]string{}}}, Entries: map[string]Entry{}}
	if a.contents, err = os.CreateTemp("", "agentpack-collected-"); err != nil {
		return nil, err
	}
	if err = a.read(file); err == nil {
		return a, nil
	}
	_ = a.Close()
	if isOfDisk := errors.As(err, new(*fs.PathError)); isOfDisk || errors.Is(err, ErrBeyondLimits) {
		return nil, err
	}
	return nil, fmt.Errorf("%s is damaged, or is not the home.tar of a Harbor trial: %w; fetch it again, or repeat the trial", path, err)
}

// Close removes the temporary file.
func (a *Archive) Close() error {
	return cmp.Or(a.contents.Close(), os.Remove(a.contents.Name()))
}

// tarOf undoes the encoding, if the file has one.
func tarOf(file *os.File) (io.Reader, error) {
	const (
		gzipInBase64 = "H4sIAAAA"
		blockSize    = 512
	)
	buffered := bufio.NewReaderSize(file, 1<<16)
	if start, _ := buffered.Peek(len(gzipInBase64)); string(start) == gzipInBase64 {
		return gzip.NewReader(base64.NewDecoder(base64.StdEncoding, buffered))
	}
	// A plain tar has no checksum of its content. Bytes that a text channel replaced change its length, though.
	info, err := file.Stat()
	if err == nil && (info.Size() == 0 || info.Size()%blockSize != 0) {
		err = fmt.Errorf("no tar file has %d bytes", info.Size())
	}
	return buffered, err
}

func (a *Archive) read(file *os.File) error {
	stream, err := tarOf(file)
	if err != nil {
		return err
	}
	var refused error
	members := tar.NewReader(stream)
	for {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			// The checksum comes after the end of the tar.
			_, err := io.Copy(io.Discard, stream)
			return cmp.Or(err, refused)
		} else if err != nil {
			return err
		}
		if reason, has := header.PAXRecords[refusalRecord]; has {
			refused = fmt.Errorf("%w: %s", ErrBeyondLimits, reason)
		} else if err := a.add(header, members); err != nil {
			return err
		}
	}
}

func (a *Archive) add(header *tar.Header, content io.Reader) error {
	name := strings.TrimSuffix(strings.TrimPrefix(header.Name, "./"), "/")
	// The collector of earlier datasets packed a path twice if two owned paths held it.
	if _, isKnown := a.Entries[name]; isKnown || name == "" {
		return nil
	}
	if !fs.ValidPath(strings.ToValidUTF8(name, "?")) {
		return fmt.Errorf("it holds %q, which is outside the home", header.Name)
	}
	a.Entries[name] = Entry{Mode: header.FileInfo().Mode(), Link: header.Linkname}
	a.Home.SetMode(name, header.FileInfo().Mode())
	reason, isOmitted := header.PAXRecords[omittedRecord]
	switch {
	case header.Typeflag == tar.TypeSymlink && header.Linkname != "":
		a.Home.AddLink(name, snapshot.TargetOf(header.Linkname, ""))
	case header.Typeflag == tar.TypeDir && isOmitted:
		// What such a folder hides must not count as deleted.
		a.Home.Unknown[name] = reason
	case header.Typeflag == tar.TypeDir:
		a.Home.Folders = append(a.Home.Folders, name)
		return nil
	case header.Typeflag == tar.TypeReg:
		source, err := a.sourceOf(header, content)
		if err != nil {
			return err
		}
		// A plan refuses some names, such as those that are not UTF-8. No task is about such a file.
		if a.Home.Files.Add(name, source, name) == nil {
			return nil
		}
	}
	a.Home.Others = append(a.Home.Others, name)
	return nil
}

func (a *Archive) sourceOf(header *tar.Header, content io.Reader) (tree.Source, error) {
	if reason, isOmitted := header.PAXRecords[omittedRecord]; isOmitted {
		source := tree.Stream(func(io.Writer) error {
			return &fs.PathError{Op: "read", Path: header.Name, Err: errors.New(reason)}
		})
		if sum, err := tree.ParseSum(header.PAXRecords[sumRecord]); err == nil {
			source = source.WithSum(sum)
		}
		return source, nil
	}
	start := a.length
	size, err := io.Copy(a.contents, content)
	a.length += size
	write := func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(a.contents, start, size))
		return err
	}
	return tree.Remote(size, write, tree.Stream(write).Sum), err
}

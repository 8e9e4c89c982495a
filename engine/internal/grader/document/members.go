package document

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

const (
	// maxEmbeddedPlaces is how much of the files within one file is read by its meaning. The rest is compared by
	// its bytes, so that an archive of a thousand photos can be graded.
	maxEmbeddedPlaces = 500_000
	maxEmbedding      = 4
	// minPlacesOfAStream is what a compressed member costs however small it is, since its decoder needs much memory.
	minPlacesOfAStream = 200
)

// embedded reads a file within a file, such as a member or an attachment. The node has no name yet.
func (r *reading) embedded(name string, content []byte) *Node {
	r.spend(1)
	if r.isEmbeddingFull || r.embedding == maxEmbedding {
		return asBytes(content)
	}
	isCompressed := unpack.CompressionOf(content) != nil
	if isCompressed {
		r.spend(minPlacesOfAStream)
	}
	for _, format := range r.rows.detect(name, content, r.Require) {
		inner := &reading{Options: Options{Require: r.Require, MaxPlaces: min(r.MaxPlaces, maxEmbeddedPlaces)}, rows: r.rows, embedding: r.embedding + 1}
		inner.Places, inner.inflated = r.Places, r.inflated
		err := attempt(func() { inner.readAs(format, content) })
		// Work that cannot be counted is done only once, or an archive of damaged members could cost any amount of it.
		if err != nil && (IsPastLimit(err) || isCompressed && !format.isText) {
			r.isEmbeddingFull = true
			r.Remarks = append(r.Remarks, fmt.Sprintf("%s and what follows it are compared by their bytes, as %v", name, err))
			break
		}
		r.Places, r.inflated, r.isEmbeddingFull = inner.Places, inner.inflated, inner.isEmbeddingFull
		if err == nil {
			return &Node{Kind: "file", Children: append(inner.Root.Children, fact("format", format.Name))}
		}
	}
	return asBytes(content)
}

func asBytes(content []byte) *Node {
	return &Node{Kind: "file", Children: []*Node{fact("bytes", digest(content))}}
}

// addUnique names a node. Of two with one name, neither hides the other.
func addUnique(nodes map[string]*Node, name string, n *Node) {
	if nodes[name] != nil {
		name = fmt.Sprintf("%s (again, as entry %d)", name, len(nodes)+1)
	}
	n.Name = name
	nodes[name] = n
}

// member is an entry of an archive.
type member struct {
	path    string
	mode    fs.FileMode
	content []byte // A link has its target here.
	extras  facts
}

// members leaves out the folders that hold something, since it is up to the program whether those are listed.
func (r *reading) members(all []member) []*Node {
	holders := map[string]bool{".": true}
	for i := range all {
		all[i].path = path.Clean(composed(text.Mend(all[i].path)))
		checkDepth(strings.Count(all[i].path, "/"))
		for folder := path.Dir(all[i].path); !holders[folder]; folder = path.Dir(folder) {
			holders[folder] = true
		}
	}
	slices.SortStableFunc(all, func(a, b member) int { return strings.Compare(a.path, b.path) })
	nodes := map[string]*Node{}
	for _, m := range all {
		var n *Node
		switch {
		case m.mode.IsDir() && holders[m.path]:
			continue
		case m.mode.IsDir():
			n = &Node{Kind: "folder"}
		case m.mode&fs.ModeSymlink != 0:
			n = &Node{Kind: "link", Value: text.Mend(string(m.content))}
		case !m.mode.IsRegular():
			n = &Node{Kind: "special file", Value: m.mode.Type().String()}
		default:
			n = r.embedded(m.path, m.content)
			// The other permissions depend on the umask, or on the program.
			rights := words(when(m.mode&0o100 != 0, "executable"), when(m.mode&fs.ModeSetuid != 0, "setuid"), when(m.mode&fs.ModeSetgid != 0, "setgid"))
			n.Children = append(n.Children, present(fact("permissions", rights))...)
		}
		n.Children = append(n.Children, m.extras.nodes()...)
		addUnique(nodes, "/"+m.path, n)
	}
	return named(nodes)
}

func isTar(data []byte) bool { return len(data) >= 512 && string(data[257:262]) == "ustar" }

func (r *reading) tar(data []byte) []*Node {
	const refusal = "it is not a tar archive, or is damaged"
	if !isTar(data) {
		fail(refusal)
	}
	input := bytes.NewReader(data)
	archive, own := tar.NewReader(input), facts{}
	var all []member
	contents := map[string][]byte{}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			fail(refusal)
		}
		r.spend(1)
		m := member{path: header.Name, mode: header.FileInfo().Mode(), extras: facts{}}
		for _, key := range slices.Sorted(maps.Keys(header.PAXRecords)) {
			// These records repeat the header's fields, or say how a sparse file is stored.
			if !isAmong(key, "path linkpath size uid gid uname gname mtime atime ctime hdrcharset") && !strings.HasPrefix(key, "GNU.sparse.") {
				m.extras.addResidue("record "+key, []byte(header.PAXRecords[key]))
			}
		}
		switch header.Typeflag {
		case tar.TypeXGlobalHeader:
			maps.Copy(own, m.extras)
			continue
		case tar.TypeSymlink:
			m.content = []byte(header.Linkname)
		case tar.TypeLink:
			// Which of two names holds the content depends on their order.
			m.content = contents[path.Clean(header.Linkname)]
			r.spendBytes(uint64(len(m.content)))
		default:
			m.content = r.tarContent(archive, header, data[len(data)-input.Len():])
			contents[path.Clean(header.Name)] = m.content
		}
		all = append(all, m)
	}
	own.addTrailer(data[len(data)-input.Len():])
	return append(r.members(all), own.nodes()...)
}

// tarContent copies only a sparse file. Any other lies whole at the start of rest.
func (r *reading) tarContent(archive *tar.Reader, header *tar.Header, rest []byte) []byte {
	isSparse := header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"]+header.PAXRecords["GNU.sparse.size"] != ""
	if !header.FileInfo().Mode().IsRegular() {
		return nil
	} else if !isSparse {
		return bigEndian(rest).take(int(header.Size))
	}
	r.spendBytes(uint64(header.Size))
	return decoded("its member "+header.Name+" is damaged", func() ([]byte, error) { return io.ReadAll(archive) })
}

func (r *reading) zip(data []byte) []*Node {
	archive, err := unpack.OpenZipWithFolders(data)
	if err != nil {
		fail("it is not a zip archive, or is damaged")
	}
	r.spend(len(archive.File))
	var all []member
	for _, file := range archive.File {
		m := member{path: file.Name, mode: file.Mode(), extras: facts{}}
		m.extras.add("comment", text.Mend(file.Comment))
		const encrypted = 1
		if file.Flags&encrypted != 0 {
			fail("its member %s needs a password", file.Name)
		} else if !m.mode.IsDir() {
			r.spendBytes(file.UncompressedSize64)
			m.content = []byte(decoded("its member "+file.Name+" is damaged", func() (string, error) { return unpack.Unzip(file) }))
		}
		all = append(all, m)
	}
	return append(r.members(all), present(fact("comment", text.Mend(archive.Comment)))...)
}

// compressed reads a compressed file whose content has no format.
func (r *reading) compressed(data []byte) []*Node { return []*Node{fact("bytes", digest(data))} }

package mcpb

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/files/zipwrite"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

// Budgets for reading a bundle that somebody else made.
const (
	DefaultMaxSize = 8 << 30
	maxMembers     = 1_000_000
)

// ErrOverBudget reports a bundle that unpacks to more than was allowed.
var ErrOverBudget = errors.New("over the size budget")

// Reader is an opened bundle, or any other zip file with safe names.
type Reader struct {
	path    string
	file    *zip.ReadCloser
	plan    *tree.Plan
	members map[string]*zip.File
}

// Open reads a bundle's directory. The members' declared sizes, which reading
// enforces, must not add up to more than maxSize.
func Open(path string, maxSize int64) (*Reader, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a folder or a special file; name an .mcpb file", path)
	}
	file, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = zipwrite.ErrNotZip
		if content, _ := tree.File(path).Read(1 << 10); action.IsLFSPointer(content) {
			err = errors.New("it is a Git LFS pointer, not the file; run `git lfs pull`")
		}
	}
	if file == nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r := &Reader{path: path, file: file, plan: new(tree.Plan), members: make(map[string]*zip.File, len(file.File))}
	if err := r.list(uint64(maxSize)); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return r, nil
}

// Close releases the file.
func (r *Reader) Close() error { return r.file.Close() }

func (r *Reader) list(budget uint64) error {
	if len(r.file.File) > maxMembers {
		return fmt.Errorf("it has %d members, and the limit is %d", len(r.file.File), maxMembers)
	}
	left := budget
	for _, member := range r.file.File {
		// Old Windows tools write backslashes, and `tar -a` a leading "./".
		name := strings.TrimPrefix(strings.ReplaceAll(member.Name, `\`, "/"), "./")
		switch {
		case name == "" || strings.HasSuffix(name, "/") || member.Mode().IsDir():
			continue
		case !filepath.IsLocal(name):
			return fmt.Errorf("the member %q would land outside the folder that it is unpacked in", member.Name)
		case !member.Mode().IsRegular():
			return fmt.Errorf("the member %q is a link or a special file, which a bundle cannot hold", member.Name)
		case member.UncompressedSize64 > left:
			return fmt.Errorf("%w: it unpacks to more than %d bytes", ErrOverBudget, budget)
		}
		left -= member.UncompressedSize64
		source := tree.Stream(func(out io.Writer) error { return r.copyMember(out, member) })
		if err := r.plan.Add(name, source, "a member of that name"); err != nil {
			return err
		}
		r.members[name] = member
	}
	return nil
}

func (r *Reader) copyMember(out io.Writer, member *zip.File) error {
	content, err := member.Open()
	if err == nil {
		defer content.Close()
		size := min(int64(member.UncompressedSize64)+1, 256<<10)
		_, err = io.CopyBuffer(out, content, make([]byte, size))
	}
	var onDisk *fs.PathError
	if err == nil || errors.As(err, &onDisk) || errors.Is(err, tree.ErrTooLarge) || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: the member %s is damaged: %w", r.path, member.Name, err)
}

// Members is the bundle's files, which can be read until the Reader is closed.
func (r *Reader) Members() *tree.Plan { return r.plan }

// Executables lists the members that have an executable mode.
func (r *Reader) Executables() []tree.Entry {
	return slices.DeleteFunc(r.plan.Entries(), func(member tree.Entry) bool { return !r.isExecutable(member.Path) })
}

func (r *Reader) isExecutable(path string) bool {
	member := r.members[path]
	return member != nil && member.Mode()&0o111 != 0
}

func (r *Reader) manifestText() ([]byte, error) {
	entry, present := r.plan.Get(manifest.FileName)
	if !present {
		return nil, fmt.Errorf("%s has no %s at its top, so it is not a bundle", r.path, manifest.FileName)
	}
	return readManifest(entry.Source)
}

// Manifest reads the bundle's manifest.
func (r *Reader) Manifest() (*manifest.Manifest, error) {
	content, err := r.manifestText()
	if err != nil {
		return nil, err
	}
	return manifest.Parse(content)
}

// Summary describes the bundle from its manifest and its directory.
func (r *Reader) Summary() (Summary, error) {
	m, err := r.Manifest()
	if err != nil {
		return Summary{}, err
	}
	paths := r.plan.Paths()
	return summarize(m, len(paths), func(i int) (string, int64, int64) {
		member := r.members[paths[i]]
		return paths[i], int64(member.UncompressedSize64), int64(member.CompressedSize64)
	}), nil
}

func isZip(path string) bool {
	head, _ := unpack.Head(tree.File(path), 2)
	return string(head) == "PK"
}

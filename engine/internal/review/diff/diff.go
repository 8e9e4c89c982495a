// Package diff explains why two folders, archives or files differ.
package diff

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/database"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// Kind says in what respect two things differ.
type Kind string

// The kinds from Order on occur only in zip archives.
const (
	Added       Kind = "added"
	Removed     Kind = "removed"
	Changed     Kind = "changed" // the views differ, or there are none
	Bytes       Kind = "bytes"   // the views are equal
	Format      Kind = "format"
	Order       Kind = "order"
	Time        Kind = "time"
	Mode        Kind = "mode"
	Compression Kind = "compression"
	Comment     Kind = "comment"
	Signature   Kind = "signature"
	Layout      Kind = "layout" // any other part of the headers
)

// MemberSeparator joins the path of an archive to that of a member.
const MemberSeparator = "!/"

// Difference is one finding about one file.
type Difference struct {
	Path    string   `json:"path"` // empty for the two arguments themselves
	Kind    Kind     `json:"kind"`
	Detail  string   `json:"detail,omitempty"`
	Changes []Change `json:"changes,omitempty"`
}

// Side is one of the two things compared.
type Side struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
}

// Report has differences exactly when the digests differ.
type Report struct {
	Equal       bool         `json:"equal"`
	A           Side         `json:"a"`
	B           Side         `json:"b"`
	Differences []Difference `json:"differences"`
}

// Compare compares the folders or files at two paths.
func Compare(ctx context.Context, a, b string) (*Report, error) {
	before, err := open(a)
	if err != nil {
		return nil, err
	}
	after, err := open(b)
	if err != nil {
		return nil, err
	}
	d := differ{ctx: ctx, found: []Difference{}}
	switch {
	case before.isFolder && after.isFolder:
		err = d.files("", before.files, after.files)
	case before.isFolder || after.isFolder:
		err = d.folderAndFile(before, after)
	case before.Digest != after.Digest:
		err = d.file("", before.file, after.file)
	}
	return &Report{Equal: len(d.found) == 0, A: before.Side, B: after.Side, Differences: d.found}, err
}

// file is a file among the neighbours that its view may need.
type file struct {
	plan *tree.Plan
	name string
}

func (f file) source() tree.Source {
	entry, _ := f.plan.Get(f.name)
	return entry.Source
}

func alone(name string, source tree.Source) file {
	// Only the extension matters to a view, and a member's own name need not be a legal path.
	name = "file" + filepath.Ext(name)
	if tree.CheckPath(name) != nil {
		name = "file"
	}
	f := file{plan: new(tree.Plan), name: name}
	_ = f.plan.Add(name, source, "") // the name is legal and the plan empty
	return f
}

type operand struct {
	Side
	isFolder bool
	files    *tree.Plan // of a folder, with their sums known
	file     file
}

func open(path string) (operand, error) {
	artifact, err := tree.Open(path)
	if err != nil {
		return operand{}, err
	}
	listing, err := artifact.List()
	if err != nil {
		return operand{}, err
	}
	o := operand{Side: Side{Path: path, Digest: listing.Digest().String()}, isFolder: artifact.Folder != nil, files: new(tree.Plan)}
	if !o.isFolder {
		o.file = alone(path, artifact.File)
		return o, nil
	}
	for i, entry := range artifact.Entries() {
		if err := o.files.Add(entry.Path, entry.Source.WithSum(listing[i].Sum), entry.Origin); err != nil {
			return operand{}, err
		}
	}
	return o, nil
}

type differ struct {
	ctx   context.Context
	found []Difference
	depth int // of archives within archives
}

func (d *differ) add(path string, kind Kind, format string, args ...any) {
	d.found = append(d.found, Difference{Path: path, Kind: kind, Detail: fmt.Sprintf(format, args...)})
}

func (d *differ) files(prefix string, before, after *tree.Plan) error {
	for _, name := range union(before.Paths(), after.Paths()) {
		a, had := before.Get(name)
		b, has := after.Get(name)
		switch {
		case !had:
			d.add(prefix+name, Added, "")
		case !has:
			d.add(prefix+name, Removed, "")
		default:
			same, err := tree.SameContent(a.Source, b.Source)
			if err == nil && !same {
				err = d.file(prefix+name, file{before, name}, file{after, name})
			} else if err == nil {
				err = d.sidecarsOnly(prefix+name, file{before, name}, file{after, name})
			}
			if err != nil {
				return fmt.Errorf("%s: %w", Printable(prefix+name), err)
			}
		}
	}
	return nil
}

// sidecarsOnly finds the rows that changed in a database whose own bytes did not.
func (d *differ) sidecarsOnly(path string, before, after file) error {
	same, err := tree.SameContent(file{before.plan, before.name + database.WALSuffix}.source(), file{after.plan, after.name + database.WALSuffix}.source())
	if err != nil || same {
		return err
	}
	a, b := view.Read(before.plan, before.name), view.Read(after.plan, after.name)
	if changes := Views(a, b); len(changes) > 0 {
		d.found = append(d.found, Difference{Path: path, Kind: Changed, Detail: "sqlite, through its -wal file", Changes: changes})
	}
	return nil
}

// folderAndFile compares a folder with the content of an archive.
func (d *differ) folderAndFile(before, after operand) error {
	kinds, packed := []string{"folder", "file"}, &after
	if after.isFolder {
		kinds, packed = []string{"file", "folder"}, &before
	}
	d.add("", Format, "%s", strings.Join(kinds, " -> "))
	zip, err := openZip(packed.file.source())
	if zip == nil {
		return err
	}
	defer zip.close()
	for _, name := range zip.order {
		if !strings.HasSuffix(name, "/") {
			if err := packed.files.Add(name, d.content(zip.members[name]), packed.Path); err != nil {
				return fmt.Errorf("%s cannot be compared with a folder: %w", packed.Path, err)
			}
		}
	}
	return d.files("", before.files, after.files)
}

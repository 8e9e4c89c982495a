// Package capturetest writes made-up captures for tests.
package capturetest

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Home is the home of every made-up recording.
const Home = "/home/ada"

// Recording is a capture under construction. Its methods take paths that are
// absolute or relative to Home.
type Recording struct {
	capture.Result
	content map[string]string // by digest
	current map[string]*capture.Facts
}

// New starts a recording of the archive package "sketch", whose state
// directory is ~/.config/sketch, on the machine adas-laptop.
func New() *Recording {
	state := Abs(".config/sketch")
	r := &Recording{content: map[string]string{}, current: map[string]*capture.Facts{}, Result: capture.Result{
		Host: capture.Host{Platform: "linux", Architecture: "x64", Display: ":0", Home: Home, Hostname: "adas-laptop", User: "ada"},
		Application: capture.Application{
			DesktopEntry: &capture.DesktopEntry{
				ID: new("org.example.Sketch"), Path: "/usr/share/applications/org.example.Sketch.desktop", Name: new("Sketch"), Exec: new("sketch"),
			},
			Argv:             []string{"sketch"},
			WorkingDirectory: Home,
			Executable:       capture.Executable{Path: "/usr/bin/sketch"},
			Package: capture.Package{
				Kind: "deb", Name: new("sketch"), Version: new("1.0"), Architecture: new("amd64"),
				Sources: []string{"http://mirror.example.com/ubuntu noble/universe amd64 Packages"}, SourceOrigins: []*string{new("Ubuntu")},
			},
			StateDirectories: []capture.StateDirectory{{Path: state}},
		},
		Session: capture.Session{EndReason: "application_exited", LaunchPID: 7, WindowMatch: &capture.WindowMatch{Class: "Sketch", Instance: "sketch"}},
		State:   capture.State{Roots: []string{Home}, ContentRoots: []string{state}, StateDirectories: []string{state}, Excluded: []string{}},
	}}
	return r.Checkpoint("baseline")
}

// Abs resolves a path against Home, without cleaning it.
func Abs(file string) string {
	if path.IsAbs(file) {
		return file
	}
	return Home + "/" + file
}

// Store keeps content in the capture and returns its digest.
func (r *Recording) Store(content string) string {
	digest := tree.SumOf([]byte(content)).Hex()
	r.content[digest] = content
	return digest
}

// Checkpoint starts the next checkpoint.
func (r *Recording) Checkpoint(name string) *Recording {
	r.State.Checkpoints = append(r.State.Checkpoints, capture.Checkpoint{Name: name, Trigger: "request", UncheckedPaths: new(0)})
	return r
}

// Last is the checkpoint that Write and Delete add to.
func (r *Recording) Last() *capture.Checkpoint {
	return &r.State.Checkpoints[len(r.State.Checkpoints)-1]
}

// Write gives a file this content at the latest checkpoint.
func (r *Recording) Write(file, content string) *Recording { return r.WriteMode(file, content, 0o644) }

// WriteMode is Write with a mode.
func (r *Recording) WriteMode(file, content string, mode int) *Recording {
	digest, size := r.Store(content), int64(len(content))
	r.Last().Retained = append(r.Last().Retained, capture.Retained{Path: Abs(file), SHA256: digest, Size: size})
	return r.change(file, &capture.Facts{Type: "file", Size: size, Mode: mode, MtimeNS: "0", SHA256: &digest})
}

// WriteUnretained puts a file there whose bytes the recording does not have.
func (r *Recording) WriteUnretained(file string) *Recording {
	return r.change(file, &capture.Facts{Type: "file", Mode: 0o644, MtimeNS: "0"})
}

// Omit is WriteUnretained with a recorded reason.
func (r *Recording) Omit(file, reason string) *Recording {
	r.State.OmittedContent = append(r.State.OmittedContent, capture.Omission{Path: Abs(file), Reason: reason})
	return r.WriteUnretained(file)
}

// Delete removes a file at the latest checkpoint.
func (r *Recording) Delete(file string) *Recording { return r.change(file, nil) }

func (r *Recording) change(file string, after *capture.Facts) *Recording {
	change := capture.Change{Path: Abs(file), Kind: "modified", Before: r.current[Abs(file)], After: after}
	r.current[change.Path] = after
	if change.Before == nil {
		change.Kind = "created"
	} else if after == nil {
		change.Kind = "deleted"
	}
	if len(r.State.Checkpoints) > 1 {
		r.Last().Changes = append(r.Last().Changes, change)
	}
	return r
}

// Select marks paths as chosen by the user.
func (r *Recording) Select(paths ...string) *Recording {
	for _, selected := range paths {
		r.State.ContentRoots = append(r.State.ContentRoots, Abs(selected), Abs(selected)+"-wal", Abs(selected)+"-journal")
		r.State.SelectedPaths = append(r.State.SelectedPaths, capture.SelectedPath{Path: Abs(selected), Physical: Abs(selected)})
	}
	return r
}

// StateDirectory adds a state directory, which is a link when physical differs.
func (r *Recording) StateDirectory(spelled, physical string) *Recording {
	r.Application.StateDirectories = append(r.Application.StateDirectories, capture.StateDirectory{Path: Abs(spelled)})
	r.State.StateDirectories = append(r.State.StateDirectories, Abs(physical))
	r.State.ContentRoots = append(r.State.ContentRoots, Abs(physical))
	return r
}

// Title adds a window of the application.
func (r *Recording) Title(title string) *Recording {
	r.Session.Windows = append(r.Session.Windows, capture.Window{ID: "0x1", Titles: []string{title}, Application: true})
	return r
}

// Opened records that the application held files open.
func (r *Recording) Opened(files ...string) *Recording {
	for _, file := range files {
		r.Session.OpenedFiles = append(r.Session.OpenedFiles, capture.OpenedFile{Path: Abs(file)})
	}
	return r
}

// Vendor makes the package a vendor's, and adds a usable repository that lists
// it. The pointer is good until the next call.
func (r *Recording) Vendor(uri, key string) *capture.AptRepository {
	pkg := &r.Application.Package
	if pkg.AptRepositories == nil {
		pkg.Sources, pkg.SourceOrigins = nil, nil
	}
	source := uri + " stable/main amd64 Packages"
	format := "binary"
	if strings.HasPrefix(key, "-----") {
		format = "armored"
	}
	pkg.Sources, pkg.SourceOrigins = append(pkg.Sources, source), append(pkg.SourceOrigins, new("Vendor"))
	pkg.AptRepositories = append(pkg.AptRepositories, capture.AptRepository{
		Source: source, URI: &uri, Suite: new("stable"), Components: []string{"main"}, Release: new("stable"),
		SigningKey: &capture.SigningKey{Path: "/etc/apt/keyrings/vendor.gpg", SHA256: r.Store(key), Format: format},
	})
	return &pkg.AptRepositories[len(pkg.AptRepositories)-1]
}

// DebFile makes the package one that was installed from a file.
func (r *Recording) DebFile(depends ...string) *capture.PackageFile {
	pkg := &r.Application.Package
	if pkg.AptRepositories == nil {
		pkg.Sources, pkg.SourceOrigins = nil, nil
	}
	pkg.PackageFile = &capture.PackageFile{
		Name: "sketch_1.0_amd64.deb", SHA256: strings.Repeat("ab", 32), Package: "sketch", Version: "1.0", Architecture: "amd64", Depends: depends,
	}
	return pkg.PackageFile
}

// Files is the capture's folder.
func (r *Recording) Files(t testing.TB) *tree.Plan {
	t.Helper()
	record, err := capture.Seal(r.Result, nil)
	require.NoError(t, err)
	files := new(tree.Plan)
	require.NoError(t, files.Add(capture.RecordFile, tree.Bytes(record), capture.RecordFile))
	for digest, content := range r.content {
		require.NoError(t, files.Add(capture.ContentFolder+"/"+digest, tree.Text(content), digest))
	}
	return files
}

// Capture seals the recording and reads it back.
func (r *Recording) Capture(t testing.TB) *capture.Capture {
	t.Helper()
	c, err := capture.Read(r.Files(t))
	require.NoError(t, err)
	return c
}

// Save writes the capture to a new folder.
func (r *Recording) Save(t testing.TB) string {
	t.Helper()
	folder := t.TempDir()
	_, err := disk.Write(t.Context(), tree.Artifact{Folder: r.Files(t)}, folder, disk.Options{})
	require.NoError(t, err)
	return folder
}

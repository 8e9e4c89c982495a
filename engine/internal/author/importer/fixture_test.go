package importer

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const (
	home = "/home/ada"
	todo = "Documents/todo.txt"
	gone = "\x00deleted"
)

var sample = testkit.Path("engine/internal/desktop/capture/testdata/mousepad-capture")

// recording makes up a capture of the sample's application, in which all of Documents is selected.
type recording struct {
	capture.Result
	t       *testing.T
	content map[string]string
	present map[string]*capture.Facts
	rewinds map[string]any
}

func newRecording(t *testing.T, seed map[string]string) *recording {
	from, err := capture.Open(sample)
	require.NoError(t, err)
	r := &recording{Result: from.Result, t: t, content: map[string]string{}, present: map[string]*capture.Facts{}, rewinds: map[string]any{}}
	r.State.ContentRoots, r.State.Checkpoints = append(r.State.ContentRoots, home+"/Documents"), nil
	r.checkpoint("baseline", seed)
	r.State.Checkpoints[0].Trigger, r.State.Checkpoints[0].Changes = "baseline", nil
	return r
}

func (r *recording) keep(content string) string {
	sum := tree.SumOf([]byte(content)).Hex()
	r.content[capture.ContentFolder+"/"+sum] = content
	return sum
}

func (r *recording) checkpoint(name string, changes map[string]string) *recording {
	checkpoint := capture.Checkpoint{Name: name, Trigger: "request", UncheckedPaths: new(0)}
	for _, file := range slices.Sorted(maps.Keys(changes)) {
		change := capture.Change{Path: home + "/" + file, Kind: "deleted", Before: r.present[file]}
		if content := changes[file]; content != gone {
			change.Kind, change.After = "modified", &capture.Facts{Type: "file", Size: int64(len(content)), Mode: 0o644, MtimeNS: "1", SHA256: new(r.keep(content))}
			checkpoint.Retained = append(checkpoint.Retained, capture.Retained{Path: change.Path, SHA256: *change.After.SHA256, Size: change.After.Size})
		}
		r.present[file], checkpoint.Changes = change.After, append(checkpoint.Changes, change)
	}
	r.State.Checkpoints = append(r.State.Checkpoints, checkpoint)
	return r
}

// anew is a checkpoint after a rewind to the baseline.
func (r *recording) anew(name string, changes map[string]string) *recording {
	r.rewinds[name] = "baseline"
	return r.checkpoint(name, changes)
}

func (r *recording) save() string {
	sealed, err := capture.Seal(r.Result, map[string]any{capture.ScratchHomeParameter: true, capture.RewindsParameter: r.rewinds})
	require.NoError(r.t, err)
	dir := r.t.TempDir()
	testkit.WriteFiles(r.t, dir, r.content)
	testkit.WriteFiles(r.t, dir, map[string]string{capture.RecordFile: string(sealed)})
	return dir
}

func shopping(t *testing.T) *recording {
	return newRecording(t, map[string]string{todo: "eggs\nbread\n"}).checkpoint("add-milk", map[string]string{todo: "eggs\nbread\nmilk\n"})
}

type workspace struct {
	*testkit.Workspace
	t *testing.T
}

func newWorkspace(t *testing.T, files map[string]string) workspace {
	return workspace{testkit.NewWorkspace(t, files), t}
}

func (w workspace) tryImport(capture string, options Options) (*Result, error) {
	options.Capture, options.Dir = capture, w.Dir
	if options.Label == "" {
		options.Label = "//envs:mousepad"
	}
	return Import(w.t.Context(), options)
}

// mustImport also requires that the same import again changes nothing.
func (w workspace) mustImport(capture string, options Options) *Result {
	w.t.Helper()
	result, err := w.tryImport(capture, options)
	require.NoError(w.t, err)
	before := w.files("")
	again, err := w.tryImport(capture, options)
	require.NoError(w.t, err)
	require.Empty(w.t, again.Written)
	require.Equal(w.t, before, w.files(""))
	return result
}

func (w workspace) buildFile() string { return testkit.ReadFile(w.t, w.Path("envs/BUILD.bazel")) }

func (w workspace) files(below string) map[string]string {
	files := map[string]string{}
	require.NoError(w.t, fs.WalkDir(os.DirFS(w.Path(below)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path] = testkit.ReadFile(w.t, filepath.Join(w.Path(below), path))
		}
		return err
	}))
	return files
}

// requireSameAsExport builds the import and compares its environment with the capture's own export.
func (w workspace) requireSameAsExport(capture string, flags ...string) {
	w.t.Helper()
	testkit.Run(w.t, w.Agentpack("build", "//envs:mousepad"))
	testkit.Run(w.t, w.Agentpack(append([]string{"capture", "export", capture, "exported"}, flags...)...))
	require.Equal(w.t, w.files("exported/envs"), w.files("agentpack-bin/envs/mousepad/envs"))
}

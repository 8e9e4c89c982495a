package capture_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
)

var abs = capturetest.Abs

func TestStateAtEachCheckpoint(t *testing.T) {
	r := capturetest.New().Write("kept", "k").WriteUnretained("dialog").Omit("huge", "too_large")
	r.Checkpoint("one").WriteMode("dialog", "d", 0o600).Write("made", "m")
	r.Checkpoint("two").Delete("made")
	c := r.Capture(t)

	present := func(checkpoint int, content string, mode int) capture.Version {
		return capture.Version{Checkpoint: checkpoint, Presence: capture.Present, SHA256: r.Store(content), Size: 1, Mode: mode}
	}
	absent := func(checkpoint int) capture.Version {
		return capture.Version{Checkpoint: checkpoint, Presence: capture.Absent, Mode: capture.UnknownMode}
	}
	require.Equal(t, present(0, "k", capture.UnknownMode), c.At(abs("kept"), 2))
	require.Equal(t, []capture.Version{{Presence: capture.Present, Mode: 0o644}, present(1, "d", 0o600)}, c.Versions(abs("dialog")))
	require.Equal(t, []capture.Version{absent(0), present(1, "m", 0o644), absent(2)}, c.Versions(abs("made")))
	require.Equal(t, capture.Version{Presence: capture.Present, Mode: capture.UnknownMode}, c.At(abs("huge"), 2))
	require.Equal(t, []string{abs("huge")}, c.OnlyOmitted())
	require.Len(t, c.Files(), 3)
	require.Equal(t, capture.Absent, c.At(abs(".config/sketch/never"), 0).Presence)
	require.Equal(t, capture.Unknown, c.At(abs("never"), 0).Presence)
}

func TestSidecars(t *testing.T) {
	const db = ".config/sketch/db"
	recording := func() *capturetest.Recording { return capturetest.New().Write(db, "db").Checkpoint("one") }

	c := recording().Write(db+"-wal", "log").Capture(t)
	require.Len(t, c.Versions(abs(db)), 2, "a sidecar's change is a new version")
	sidecars, err := c.Sidecars(abs(db), 1)
	require.NoError(t, err)
	log, err := sidecars["-wal"].Read(100)
	require.NoError(t, err)
	require.Equal(t, "log", string(log))
	require.Len(t, sidecars, 1)

	const unknown = "does not show whether"
	for _, test := range []struct {
		want string
		edit func(*capturetest.Recording)
	}{
		{"-wal file was not retained", func(r *capturetest.Recording) { r.Omit(db+"-wal", "too_large") }},
		{"walk was incomplete", func(r *capturetest.Recording) { r.Last().Truncated = true }},
		{unknown, func(r *capturetest.Recording) { r.State.Checkpoints[0].UncheckedPaths = nil }},
		{unknown, func(r *capturetest.Recording) { r.State.Checkpoints[0].UnreadableDirectories = 1 }},
		{unknown, func(r *capturetest.Recording) { r.State.Excluded = nil }},
		{unknown, func(r *capturetest.Recording) { r.State.Excluded = []string{abs(db + "-journal")} }},
		{unknown, func(r *capturetest.Recording) {
			r.State.BaselineNonFiles = []capture.NonFile{{Path: abs(db + "-wal"), Type: "symlink"}}
		}},
	} {
		r := recording()
		test.edit(r)
		_, err := r.Capture(t).Sidecars(abs(db), 1)
		require.ErrorContains(t, err, test.want)
	}
}

func TestACheckpointNameMustOccurOnce(t *testing.T) {
	c := capturetest.New().Checkpoint("twice").Checkpoint("once").Checkpoint("twice").Capture(t)
	index, err := c.CheckpointIndex("once")
	require.NoError(t, err)
	require.Equal(t, 2, index)
	_, err = c.CheckpointIndex("twice")
	require.ErrorContains(t, err, "several checkpoints")
	_, err = c.CheckpointIndex("never")
	require.ErrorContains(t, err, "it has baseline, twice, once")
}

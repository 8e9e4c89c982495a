package capture_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	sampleFolder = "testdata/mousepad-capture"
	sampleID     = "ev_e640bc614b75813a81feb3a8beafcd5a24f7edc7211969cde876bb22a87974f7"
)

func sampleRecord(t testing.TB) []byte {
	t.Helper()
	record, err := os.ReadFile(filepath.Join(sampleFolder, capture.RecordFile))
	require.NoError(t, err)
	return record
}

func TestSealedRecordReadsBack(t *testing.T) {
	sample, err := capture.Open(sampleFolder)
	require.NoError(t, err)
	require.Equal(t, sampleID, sample.ID)

	result := sample.Result
	result.State.OmittedContent = nil
	sealed, err := capture.Seal(result, nil)
	require.NoError(t, err)
	record, err := capture.Parse(sealed)
	require.NoError(t, err)
	require.Equal(t, sample.Result, record.Result)
	require.Equal(t, "agentpack-desktop", record.Provider.ID)
}

// resealed gives an edited sample a matching id, as somebody who means harm would.
func resealed(record []byte) []byte {
	var document map[string]any
	if json.Unmarshal(record, &document) != nil {
		return record
	}
	if subject, ok := document["subject"].(map[string]any); ok && document["evidence_format"] != nil {
		document["subject"] = subject["identity"]
	}
	for _, unhashed := range []string{"evidence_id", "evidence_format", "caller_input_path", "caller_input_paths", "provider_selection"} {
		delete(document, unhashed)
	}
	var canonical bytes.Buffer
	encoder := json.NewEncoder(&canonical)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(document) // The document came from JSON.
	id := "ev_" + tree.SumOf(bytes.TrimSpace(canonical.Bytes())).Hex()
	return bytes.Replace(record, []byte(sampleID), []byte(id), 1)
}

func TestUnsupportedOrHostileRecords(t *testing.T) {
	const digest = "9bd581ac78113b0c4c0bf9518ce23dda97d1d3c96e94bd2a945488fece7d82fc"
	for _, test := range []struct{ old, new, want string }{
		{`"rea-desktop"`, `"other"`, `written by "other"`},
		{`"version": "1"`, `"version": "2"`, `version "2"`},
		{`"rea.desktop-application-capture"`, `"rea.other"`, "predicate_type"},
		{`"platform": "linux"`, `"platform": "darwin"`, `host.platform is "darwin"`},
		{`"home": "/home/ada"`, `"home": "/"`, "root folder"},
		{`"home": "/home/ada"`, `"home": "ada"`, "not an absolute path"},
		{`"kind": "deb"`, `"kind": "rpm"`, `kind is "rpm"`},
		{`"mode": 384`, `"mode": -1`, "out of range"},
		{"/Mousepad/accels.scm", "/Mousepad/../../../../etc/cron.d/x", `".." part`},
		{"/Mousepad/accels.scm", "/Mousepad//accels.scm", `".." part`},
		{digest, "../../../../etc/passwd", "not a SHA-256"},
		{digest, "sha256:" + digest, "not a SHA-256"},
	} {
		_, err := capture.Parse(resealed(bytes.ReplaceAll(sampleRecord(t), []byte(test.old), []byte(test.new))))
		require.ErrorContains(t, err, test.want)
	}
}

func TestOversizedRecordIsRefusedUnread(t *testing.T) {
	folder := t.TempDir()
	record := filepath.Join(folder, capture.RecordFile)
	require.NoError(t, os.WriteFile(record, nil, 0o600))
	require.NoError(t, os.Truncate(record, 1<<34))
	_, err := capture.Open(folder)
	require.ErrorIs(t, err, tree.ErrTooLarge)
}

func TestContentIsVerified(t *testing.T) {
	r := capturetest.New()
	digest := r.Store("as recorded")
	folder := r.Save(t)
	c, err := capture.Open(folder)
	require.NoError(t, err)
	require.NoError(t, c.Content(digest).Copy(io.Discard))

	stored := filepath.Join(folder, capture.ContentFolder, digest)
	require.NoError(t, os.WriteFile(stored, []byte("as modified"), 0o600))
	require.ErrorContains(t, c.Content(digest).Copy(io.Discard), "does not have the SHA-256")
	require.NoError(t, os.Remove(stored))
	require.ErrorContains(t, c.Content(digest).Copy(io.Discard), "is missing")
}

func TestReadWantsOneCapture(t *testing.T) {
	files := new(tree.Plan)
	_, err := capture.Read(files)
	require.ErrorContains(t, err, "0 files named capture.json")
	require.NoError(t, files.AddFolder("deep/one", sampleFolder, sampleFolder))
	_, err = capture.Read(files)
	require.NoError(t, err)
	require.NoError(t, files.AddFolder("two", sampleFolder, sampleFolder))
	_, err = capture.Read(files)
	require.ErrorContains(t, err, "2 files named capture.json")
}

// Whatever passes as a record must be safe to ask about.
func FuzzCapture(f *testing.F) {
	f.Add(sampleRecord(f))
	f.Fuzz(func(t *testing.T, record []byte) {
		files := new(tree.Plan)
		require.NoError(t, files.Add(capture.RecordFile, tree.Bytes(resealed(record)), capture.RecordFile))
		c, err := capture.Read(files)
		if err != nil {
			return
		}
		for _, file := range c.Files() {
			require.NotEmpty(t, c.Versions(file.Path))
			c.IsLock(file)
			_, _ = c.Sidecars(file.Path, len(c.State.Checkpoints)-1)
		}
	})
}

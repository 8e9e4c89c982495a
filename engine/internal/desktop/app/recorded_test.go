package app

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const (
	settings = ".config/sketch/settings"
	// In pieces, so that no scanner takes this file for a leak.
	token = "ghp_" + "R2d8kQ7vXw1LmN4pZs9TbY6cHf3JgA0eUi5o"
)

func recorded(t *testing.T, r *capturetest.Recording, spec CaptureSpec) *App {
	t.Helper()
	a, err := FromCapture(t.Context(), r.Capture(t), spec)
	require.NoError(t, err)
	return a
}

func contents(t *testing.T, files *tree.Plan) map[string]string {
	t.Helper()
	all := map[string]string{}
	for _, entry := range files.Entries() {
		content, err := entry.Source.Read(1 << 20)
		require.NoError(t, err)
		all[entry.Path] = string(content)
	}
	return all
}

func limitations(a *App) string { return strings.Join(a.Limitations, "\n") }

func TestOwnedPaths(t *testing.T) {
	r := capturetest.New().StateDirectory(".sketchrc", ".sketchrc").StateDirectory(".cache/sketch", ".cache/sketch").StateDirectory(".local", ".local")
	r.Select("notes.db", "Art").Title("gone.svg").Opened(".config/sketch.ini", ".var/sketch/deep/log", "/srv/shared.db").Checkpoint("exit")
	for _, file := range []string{
		".config/sketch/deep/er/a", ".sketchrc", ".config/sketch.ini", ".local/share/sketch.db", ".var/sketch/deep/log", "notes.db", "notes.db-wal",
		"Art/a.svg", "Art/old/b.svg", ".cache/sketch/a", ".local/share/Trash/files/gone.svg", "Downloads/other", "/srv/shared.db",
	} {
		r.Write(file, "x")
	}
	a := recorded(t, r, CaptureSpec{SeedCheckpoint: "exit"})
	require.Equal(t, []string{
		".config/sketch", ".config/sketch.ini", ".local/share/sketch.db", ".sketchrc", ".var/sketch/deep", "Art", "notes.db", "notes.db-wal",
	}, a.Paths)
	require.Equal(t, 9, a.Seed.Len())
	require.Contains(t, limitations(a), `outside the home, which are not seeded: "/srv/shared.db"`)
	require.Regexp(t, `"/srv/shared.db". \[file-not-seeded\]`, a.findings.Warnings())
}

// A log that no checkpoint saw still appears while the application runs, and a reset must remove it.
func TestADatabaseIsOwnedWithItsSidecars(t *testing.T) {
	want := []string{"Art", "notes", "notes-journal", "notes-wal", "todo"}
	files := map[string]string{"Art/a.db": sqliteMagic, "notes": sqliteMagic, "todo": "text"}
	r := capturetest.New().Select("Art", "notes", "todo").Checkpoint("exit")
	for file, content := range files {
		r.Write(file, content)
	}
	require.Equal(t, want, recorded(t, r, CaptureSpec{}).Paths)
	for _, paths := range [][]string{nil, {"Art", "notes", "todo"}, want} {
		spec := sketchSpec()
		spec.Paths = paths
		a, err := declare(t, spec, files)
		require.NoError(t, err)
		require.Equal(t, want, a.Paths)
	}
}

func TestAnExcludedDatabaseTakesItsSidecarsAlong(t *testing.T) {
	r := capturetest.New().Select("Art")
	for _, file := range []string{"a.db", "a.db-wal", "a.db-shm", "a.db-journal", "b.db", "b.db-wal"} {
		r.Write("Art/"+file, "rows")
	}
	for _, pattern := range []string{"Art/a.db", "**/a.db"} {
		require.Equal(t, []string{"Art/b.db", "Art/b.db-wal"}, recorded(t, r, CaptureSpec{Exclude: tree.Patterns{pattern}}).Seed.Paths())
	}
}

func TestSeedAndLaterHomes(t *testing.T) {
	r := capturetest.New().Select("Art").Write(settings, "last=/home/ada/Art").Write("Art/old.svg", "old").Omit("Art/film.mp4", "too_large")
	r.Checkpoint("made").Write("Art/new.svg", "by ada@adas-laptop").Delete("Art/old.svg").Write("Art/.~lock.new.svg#", "")
	r.Checkpoint("exit").Omit("Art/new.svg", "changed_during_read")

	a := recorded(t, r, CaptureSpec{})
	require.Equal(t, map[string]string{settings: "last=/home/user/Art", "Art/old.svg": "old"}, contents(t, a.Seed))
	require.Equal(t, []string{settings}, a.Scrubbed)
	made, err := a.Checkpoints[1].Home()
	require.NoError(t, err)
	require.Equal(t, map[string]string{settings: "last=/home/user/Art", "Art/new.svg": "by user@localhost"}, contents(t, made.Files))
	require.Empty(t, made.Unknown)
	end, err := a.Checkpoints[2].Home()
	require.NoError(t, err)
	require.Equal(t, map[string]string{"Art/new.svg": "content not recorded: changed during read"}, end.Unknown)

	a = recorded(t, r, CaptureSpec{SeedCheckpoint: "made"})
	require.Equal(t, contents(t, made.Files), contents(t, a.Seed))
	require.Len(t, a.Checkpoints, 2)

	r.State.Checkpoints[1].Name = "seed"
	require.Equal(t, contents(t, made.Files), contents(t, recorded(t, r, CaptureSpec{}).Seed))

	_, err = FromCapture(t.Context(), r.Capture(t), CaptureSpec{SeedCheckpoint: "maid", Style: hint.Flags})
	require.ErrorContains(t, err, `--seed-checkpoint: the capture has no checkpoint "maid"`)
}

func TestUnseededFiles(t *testing.T) {
	r := capturetest.New().Select("Art").Title("dialog.svg").Omit("Art/film.mp4", "too_large").Omit("Other/film.mp4", "too_large")
	for _, file := range []string{"Art/.DS_Store", "Art/__pycache__/a.pyc", "Art/a\\b", "Art/a\nb", ".config/sketch/lock", "Art/a.svg"} {
		r.Write(file, "x")
	}
	r.WriteUnretained("Work/dialog.svg").Checkpoint("exit").Write("Work/dialog.svg", "saved")
	r.State.UnretainedOpenedDirectories = []string{"/home/ada/Work"}
	a := recorded(t, r, CaptureSpec{})
	require.Equal(t, []string{"Art/a.svg"}, a.Seed.Paths())
	require.Equal(t, []Omission{
		{".config/sketch/lock", lockReason},
		{"Art/.DS_Store", droppedReason},
		{"Art/__pycache__/a.pyc", droppedReason},
		{"Art/a\nb", nameReason},
		{"Art/a\\b", nameReason},
		{"Art/film.mp4", "content not recorded: too large"},
		{"Work/dialog.svg", "content not recorded: outside the folders whose content was kept"},
	}, a.Unseeded)
	require.Contains(t, limitations(a), `(agentenv drops this name): "Art/.DS_Store", "Art/__pycache__/a.pyc"`)
	require.Contains(t, limitations(a), `starting content was not recorded: "~/Work"`)
}

func TestTwoFilesOnOnePath(t *testing.T) {
	r := capturetest.New().StateDirectory(".sketch", "zz/sketch").Write("zz/sketch/a", "was there")
	r.Checkpoint("exit").Write(".sketch/a", "came later").Write(".sketch/b", "first").Write("zz/sketch/b", "second")
	r.Write(".sketch/cafe\u0301", "decomposed").Write(".sketch/café", "composed")
	a := recorded(t, r, CaptureSpec{SeedCheckpoint: "exit"})
	require.Equal(t, []string{".sketch"}, a.Paths)
	require.Equal(t, map[string]string{".sketch/a": "was there", ".sketch/b": "first", ".sketch/café": "decomposed"}, contents(t, a.Seed))
	require.Contains(t, limitations(a), `"/home/user/.sketch/a" is left out`)
	require.Contains(t, limitations(a), `"/home/user/zz/sketch/b" is left out`)
}

func TestModes(t *testing.T) {
	r := capturetest.New().WriteMode(settings, "a", 0o600).WriteMode(settings+".unchanged", "a", 0o600)
	r.Checkpoint("exit").WriteMode(settings, "b", 0o640).Write(settings+".plain", "c")
	r.WriteMode(settings+".sh", "#!/bin/sh", 0o4755).Write(settings+".txt", "#!/bin/sh").WriteMode(settings+".exe", "MZ\x90\x00", 0o755)
	require.Equal(t, map[string]fs.FileMode{settings: 0o600}, recorded(t, r, CaptureSpec{}).Modes)
	require.Equal(t, map[string]fs.FileMode{settings: 0o640, settings + ".txt": 0o644, settings + ".exe": 0o755},
		recorded(t, r, CaptureSpec{SeedCheckpoint: "exit"}).Modes)
}

func TestWhatCannotBeScrubbedIsNamed(t *testing.T) {
	r := capturetest.New().Write(settings, "\x00/home/ada").Write(".config/sketch/adas-laptop.conf", "adas-laptop")
	r.Limitations = []string{"/home/ada/x was busy"}
	a := recorded(t, r, CaptureSpec{})
	require.Equal(t, []string{".config/sketch/adas-laptop.conf", settings}, a.Unscrubbed)
	require.Len(t, a.findings.Warnings(), 1)
	require.Contains(t, a.Limitations, "/home/user/x was busy")
	require.Empty(t, recorded(t, r, CaptureSpec{KeepHostName: true}).Scrubbed)
}

func TestExclude(t *testing.T) {
	r := capturetest.New().Select("Art", "Diary").Write("Art/a.svg", "a").Write("Art/a.log", "l").Write("Diary/may.txt", "m").Omit("Art/big.log", "too_large")
	r.State.UnretainedOpenedDirectories = []string{"/home/ada/Diary"}
	r.Application.Argv = []string{"sketch", "/home/ada/Diary/may.txt"}
	a := recorded(t, r, CaptureSpec{Exclude: tree.Patterns{"Diary/", "Diary/may.txt", "**/*.log"}})
	require.Equal(t, []string{"Art"}, a.Paths)
	require.Equal(t, []string{"Art/a.svg"}, a.Seed.Paths())
	require.Empty(t, a.Unseeded)
	require.Empty(t, a.Limitations, "what is excluded is not named either")
	require.Equal(t, []string{"~/Diary/may.txt is excluded, but the recorded command still names it [argument-not-seeded]"}, a.findings.Warnings())

	require.Regexp(t, `matches nothing.*\[seed-exclude-unused\]`, recorded(t, r, CaptureSpec{Exclude: tree.Patterns{"*.tmp"}}).findings.Warnings()[0])
	for pattern, want := range map[string]string{"Dairy": "matches nothing", "/home/ada/Diary": "must be relative"} {
		_, err := FromCapture(t.Context(), r.Capture(t), CaptureSpec{Exclude: tree.Patterns{pattern}})
		require.ErrorContains(t, err, want)
	}
}

func TestSecrets(t *testing.T) {
	r := capturetest.New().Write(settings, "token="+token)
	r.Application.Argv = []string{"sketch", "--token=" + token}
	private := recorded(t, r, CaptureSpec{})
	require.True(t, private.Private)
	require.Contains(t, limitations(private), `"`+settings+`", "command/1"`)

	_, err := FromCapture(t.Context(), r.Capture(t), CaptureSpec{Shareable: true, Style: hint.Flags})
	require.ErrorContains(t, err, settings)
	require.ErrorContains(t, err, "--allow-secrets")
	require.NotContains(t, err.Error()+limitations(private), token)

	allowed := recorded(t, r, CaptureSpec{Shareable: true, AllowSecrets: tree.Patterns{settings, "command"}})
	require.False(t, allowed.Private)
	require.Empty(t, allowed.Limitations)
}

func TestDocumentsAreSearchedInside(t *testing.T) {
	padded := func(s string) string { return strings.Repeat("<p>so that it is compressed</p>\n", 9) + s }
	r := capturetest.New().Select("Art")
	r.Write("Art/clean.odt", testkit.DeflatedZip(t, "content.xml", padded("")))
	r.Write("Art/home.odt", testkit.DeflatedZip(t, "a", "", "content.xml", padded("file:///home/ada/a.png")))
	r.Write("Art/host.gz", testkit.Gzip(t, testkit.DeflatedZip(t, "meta.xml", padded("adas-laptop"))))
	r.Write("Art/token.docx", testkit.DeflatedZip(t, "word/document.xml", padded(token)))
	r.Write("Art/token.gnumeric", testkit.Gzip(t, padded(token)))
	r.Write("Art/torn.odt", testkit.DeflatedZip(t, "content.xml", padded(""))[:50])
	a := recorded(t, r, CaptureSpec{})
	require.Equal(t, []string{"Art/home.odt", "Art/host.gz", "Art/torn.odt"}, a.Unscrubbed)
	require.Contains(t, limitations(a), `"Art/token.docx!/word/document.xml", "Art/token.gnumeric".`)
	require.Contains(t, limitations(a), `did not see all of them: "Art/torn.odt".`)
	require.Regexp(t, `host name, .*: "Art/host.gz", "Art/torn.odt". \[seed-may-hold-identity\]`, a.findings.Warnings())

	_, err := FromCapture(t.Context(), r.Capture(t), CaptureSpec{Shareable: true, AllowSecrets: tree.Patterns{"**/*.gnumeric"}})
	require.ErrorContains(t, err, "Art/token.docx!/word/document.xml holds a GitHub token on line 10")
	for _, allowed := range []string{"Art/token.docx", "Art/token.docx!/word/document.xml"} {
		recorded(t, r, CaptureSpec{Shareable: true, AllowSecrets: tree.Patterns{"**/*.gnumeric", allowed}})
	}
}

func TestASeedFileHasALimit(t *testing.T) {
	r := capturetest.New().Write(settings, "x")
	r.Last().Retained[0].Size = MaxSeedFileBytes + 1
	_, err := FromCapture(t.Context(), r.Capture(t), CaptureSpec{})
	require.ErrorContains(t, err, "may have 1 GiB; leave it out with `exclude`")
}

func TestExtraPackages(t *testing.T) {
	r := capturetest.New()
	require.Equal(t, []string{"sketch", "gjs"}, recorded(t, r, CaptureSpec{ExtraPackages: []string{"gjs", "sketch", "gjs"}}).Install.Apt())
	_, err := FromCapture(t.Context(), r.Capture(t), CaptureSpec{ExtraPackages: []string{"G J"}, Style: hint.Flags})
	require.ErrorContains(t, err, `--extra-package: "G J"`)
}

package x11

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestExecLines(t *testing.T) {
	for exec, want := range map[string][]string{
		`app %U`:                           {"app"},
		`"/opt/My App/app" --name=%c %i`:   {"/opt/My App/app", "--name=Notes", "--icon", "notes"},
		`sh -c "echo \\"100%%\\" \\$HOME"`: {"sh", "-c", `echo "100%" $HOME`},
		`sh -c 'a  "b"' "" %f`:             {"sh", "-c", `a  "b"`, ""},
		`app 5%é 100%`:                     {"app", "5", "100%"},
		`app a\\ b --open=%u`:              {"app", "a b", "--open="},
	} {
		entry, err := parseEntry([]byte("\uFEFF# note\r\n[Desktop Entry]\r\nName[de]=Notizen\r\nName = Notes\r\nIcon=notes\r\nExec=" + exec +
			"\r\nCategories=A;B;\r\n[Desktop Action new]\r\nExec=other\r\n"))
		require.NoError(t, err, exec)
		assert.Equal(t, want, entry.Argv, exec)
		assert.Equal(t, []string{"A", "B"}, entry.Categories)
	}
	for _, exec := range []string{"", "%U", `app "open`} {
		_, err := parseEntry([]byte("[Desktop Entry]\nExec=" + exec))
		assert.Error(t, err, exec)
	}
}

func TestFindEntry(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{
		"own/applications/org.example.Notes.desktop":    "[Desktop Entry]\nExec=own",
		"system/applications/org.example.Notes.desktop": "[Desktop Entry]\nExec=system",
		"system/applications/kde/edit.desktop":          "[Desktop Entry]\nExec=edit",
	})
	t.Setenv("XDG_DATA_HOME", filepath.Join(dir, "own"))
	t.Setenv("XDG_DATA_DIRS", filepath.Join(dir, "system"))
	for id, program := range map[string]string{"org.example.Notes.desktop": "own", "kde-edit": "edit"} {
		entry, err := FindEntry(id)
		require.NoError(t, err)
		assert.Equal(t, []string{program}, entry.Argv)
	}
	_, err := FindEntry("notes")
	assert.EqualError(t, err, `no desktop entry has the id "notes"; did you mean org.example.Notes?`)
}

func TestResolveLooksPastEnv(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"work/bin/app": "#!/bin/sh\n"})
	require.NoError(t, os.Chmod(filepath.Join(dir, "work/bin/app"), 0o755))
	env := []string{"PATH=/usr/bin:/bin", "XDG_DATA_HOME=/data"}

	command, err := resolve([]string{"env", "-u", "XDG_DATA_HOME", "--chdir=work", "PATH=bin", "XDG_CONFIG_HOME=/c", "app", "A=1"}, dir, env)
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "work/bin/app"), command.Program)
	assert.Equal(t, filepath.Join(dir, "work"), command.EnvDir)
	assert.Equal(t, []string{"A=1"}, command.Args)
	assert.Equal(t, "/c", command.Getenv("XDG_CONFIG_HOME"))
	assert.Empty(t, command.Getenv("XDG_DATA_HOME"))

	_, err = resolve([]string{"env", "A=1"}, dir, env)
	assert.ErrorContains(t, err, "names no program")
}

func TestTypedCommands(t *testing.T) {
	for line, want := range map[string]request{
		"":                     {Verb: "checkpoint"},
		"checkpoint  a b \r":   {Verb: "checkpoint", Argument: "a b"},
		"\uFEFFstop\r":         {Verb: "stop"},
		"rewind\tseed":         {Verb: "rewind", Argument: "seed"},
		"stop the second time": {Verb: "checkpoint", Argument: "stop the second time"},
	} {
		assert.Equal(t, want, parseCommand(line), line)
	}
}

func FuzzParsers(f *testing.F) {
	f.Add("[Desktop Entry]\nExec=\"a\\\\\" %c %")
	f.Add("12 (a) b) S 1 12 12 0 -1 4 0 0 0 0 0 0 0 0 20 0 1 0 99 0")
	f.Fuzz(func(t *testing.T, input string) {
		parseStat([]byte(input))
		if entry, err := parseEntry([]byte(input)); err == nil {
			assert.NotEmpty(t, entry.Argv)
		}
	})
}

package app

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func sketchSpec() Spec {
	return Spec{Spec: apt.Spec{Package: "sketch-bin"}, Launch: Launch{Command: []string{"env", "A=b", "sketch"}, WindowClass: "Sketch"}}
}

func declare(t *testing.T, spec Spec, files map[string]string) (*App, error) {
	t.Helper()
	home := new(tree.Plan)
	for path, content := range files {
		require.NoError(t, home.Add(path, tree.Text(content), "home/"+path))
	}
	return Declare(t.Context(), spec, home, nil)
}

func TestDefaultPaths(t *testing.T) {
	require.Equal(t,
		[]string{".config/sketch", ".config/sketchrc", ".local/bin", ".local/share/sketch", ".sketch", ".vimrc", "Art", "Work/2026", "a.txt"},
		DefaultPaths([]string{
			".config/sketch/deep/a", ".config/sketchrc", ".local/share/sketch/x/y", ".local/bin/tool", ".sketch/x/y", ".vimrc",
			"Art/old/b", "Art/a", "Work/2026/c", "a.txt",
		}))
}

func TestDeclaredApp(t *testing.T) {
	spec := sketchSpec()
	spec.Command = append(spec.Command, "/tmp/made/Art/cafe\u0301.txt")
	spec.OriginalHome, spec.WorkingDirectory, spec.Paths = "/tmp/made/", "Art/", []string{"~/Art/", "Art/old", "Empty"}
	spec.Modes = map[string]string{"Art/cafe\u0301.txt": "600"}
	spec.Dconf = map[string]string{"/org/sketch/last": "'/tmp/made/Art'"}
	a, err := declare(t, spec, map[string]string{"Art/cafe\u0301.txt": "/tmp/made/Art\r\n", "Art/Thumbs.db": "", ".local/share/Trash/a": ""})
	require.NoError(t, err)
	require.Equal(t, "sketch", a.Name)
	require.Equal(t, []string{"Art", "Empty"}, a.Paths)
	require.Equal(t, map[string]string{"Art/café.txt": "/home/user/Art\r\n"}, contents(t, a.Seed))
	require.Equal(t, map[string]fs.FileMode{"Art/café.txt": 0o600}, a.Modes)
	require.Equal(t, map[string]string{"/org/sketch/last": "'/home/user/Art'"}, a.Dconf)
	require.Equal(t, "/H/Art/café.txt", a.Launch.Argv("/H")[3])
	require.Equal(t, "/H/Art", a.Launch.Directory("/H"))
	require.Equal(t, []Omission{{".local/share/Trash/a", trashReason}, {"Art/Thumbs.db", droppedReason}}, a.Unseeded)
	require.False(t, a.Private)
}

func TestDeclaredWarnings(t *testing.T) {
	spec := sketchSpec()
	spec.Command = append(spec.Command, "~/Art/a.svg", "~/Art/new.svg")
	a, err := declare(t, spec, map[string]string{"home/Art/a.svg": "", "home/Art/.~lock.a.svg#": ""})
	require.NoError(t, err)
	require.Len(t, a.findings.Warnings(), 2)
	require.Regexp(t, `looks like a lock file.*\[seed-lock-file\]`, a.findings.Warnings()[0])
	require.Contains(t, a.findings.Warnings()[1], "check `strip_prefix`")
}

func TestDeclaredRefusals(t *testing.T) {
	type files = map[string]string
	for want, edit := range map[string]func(*Spec, files){
		"must start with a program":    func(s *Spec, _ files) { s.Command = nil },
		"no shell splits it":           func(s *Spec, _ files) { s.Command = []string{"sketch ~/a.svg"} },
		"holds a NUL":                  func(s *Spec, _ files) { s.Command = []string{"sketch", "\x00"} },
		"window class is empty":        func(s *Spec, _ files) { s.WindowClass = "" },
		"`original_home` is \"ada\"":   func(s *Spec, _ files) { s.OriginalHome = "ada" },
		"`paths` has \".config/\"":     func(s *Spec, _ files) { s.Paths = []string{".config/"} },
		"`paths` has \"~\"":            func(s *Spec, _ files) { s.Paths = []string{"~"} },
		"`paths`: the path \"../etc\"": func(s *Spec, _ files) { s.Paths = []string{"../etc"} },
		`does not cover "Art/a.svg"`:   func(s *Spec, _ files) { s.Paths = []string{"Work"} },
		`the mode "4755"`:              func(s *Spec, _ files) { s.Modes = files{"Art/a.svg": "4755"} },
		`the mode "0200"`:              func(s *Spec, _ files) { s.Modes = files{"Art/a.svg": "0200"} },
		"no file of `home`":            func(s *Spec, _ files) { s.Modes = files{"a.svg": "0600"} },
		"desktop's dconf database":     func(_ *Spec, f files) { f[".config/dconf/user"] = "GVariant" },
		"composed form":                func(_ *Spec, f files) { f["é"], f["e\u0301"] = "", "" },
		"list it in `allow_secrets`":   func(_ *Spec, f files) { f["Art/login"] = token },
		"dconf/org/sketch/login looks": func(s *Spec, _ files) { s.Dconf = files{"/org/sketch/login": "'" + token + "'"} },
		`"org/sketch/a"`:               func(s *Spec, _ files) { s.Dconf = files{"org/sketch/a": "1"} },
		`"/org/sketch/a=b"`:            func(s *Spec, _ files) { s.Dconf = files{"/org/sketch/a=b": "1"} },
		"one line":                     func(s *Spec, _ files) { s.Dconf = files{"/a": "'a'\n[org/other]\nb=1"} },
		`"/org/sketch/font"`:           func(s *Spec, _ files) { s.Dconf = files{"/org/sketch/font": "Sans 10"} },
	} {
		spec, home := sketchSpec(), files{"Art/a.svg": ""}
		edit(&spec, home)
		_, err := declare(t, spec, home)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnOversizedFileIsRefusedUnread(t *testing.T) {
	huge := filepath.Join(t.TempDir(), "huge")
	require.NoError(t, os.WriteFile(huge, nil, 0o600))
	require.NoError(t, os.Truncate(huge, 1<<36))
	home := new(tree.Plan)
	require.NoError(t, home.Add("huge", tree.File(huge), "huge"))
	_, err := Declare(t.Context(), sketchSpec(), home, nil)
	require.ErrorContains(t, err, "may have 1 GiB")
}

package app

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestNames(t *testing.T) {
	for id, want := range map[string]string{
		"org.gnome.TextEditor": "texteditor", "/usr/bin/gimp-2.10": "gimp", "glabels-3.0": "glabels", "libreoffice-writer": "libreoffice-writer",
		"2048": "app-2048", "org.gnome.2048": "app-2048", "con": "app-con", "0xff": "app-0xff", "_Café  Noir!": "caf-noir", "日本": "app",
		"-1.0": "1-0", "a.b": "a-b", strings.Repeat("abc ", 20): strings.Repeat("abc-", 11) + "abc",
	} {
		assert.Equal(t, want, NameOf(id))
	}

	r := capturetest.New()
	r.Application.Executable.Path = "/opt/Draw_2"
	a := recorded(t, r, CaptureSpec{})
	require.Equal(t, []string{"sketch", "Sketch"}, []string{a.Name, a.Title})
	r.Application.DesktopEntry = nil
	a = recorded(t, r, CaptureSpec{})
	require.Equal(t, []string{"draw", ""}, []string{a.Name, a.Title})
}

func TestHomeInArguments(t *testing.T) {
	r := capturetest.New()
	r.Application.Argv = []string{
		"env", "CONF=/home/ada/.c", "sketch", "/home/ada", "/home/ada/a=b", "--in=/home/ada/x y", "/home/adam", "file:///home/ada/x", "~/typed", "--t=~",
	}
	launch := recorded(t, r, CaptureSpec{}).Launch
	require.Equal(t, []string{
		"env", "CONF=/H/.c", "sketch", "/H", "/H/a=b", "--in=/H/x y", "/home/adam", "file:///home/user/x", "~/typed", "--t=~",
	}, launch.Argv("/H"))
}

func TestWorkingDirectory(t *testing.T) {
	for _, test := range []struct{ argv, directory, want string }{
		{"sketch --new /tmp/a", "/home/ada/clients", "~"},
		{"sketch a.svg", "/home/ada/clients", "~/clients"},
		{"sketch --in=a.svg", "/srv/art", "/srv/art"},
		{"./sketch", "/opt/sketch", "/opt/sketch"},
		{"env A=b sketch", "/opt/sketch", "~"},
		{"sketch a.svg", "/home/ada", "~"},
	} {
		r := capturetest.New()
		r.Application.DesktopEntry, r.Application.Argv, r.Application.WorkingDirectory = nil, strings.Fields(test.argv), test.directory
		assert.Equal(t, test.want, recorded(t, r, CaptureSpec{}).Launch.WorkingDirectory, test.argv)
	}

	r := capturetest.New()
	r.Application.Argv, r.Application.EnvDirectory = strings.Fields("env -u X -C art A=b sketch -C"), "/home/ada/art"
	launch := recorded(t, r, CaptureSpec{}).Launch
	require.Equal(t, `cd "$HOME"; cd "$HOME"/art 2>/dev/null; exec env -u X 'A=b' sketch -C`, launch.Script())
}

func TestElectron(t *testing.T) {
	for command, want := range map[string]string{
		"code a":                             "code --no-sandbox a",
		"code a --no-sandbox":                "code a --no-sandbox",
		"/usr/bin/env A=b C=d code a":        "/usr/bin/env A=b C=d code --no-sandbox a",
		"env -iu X --chdir d --unset=Y code": "env -iu X --chdir d --unset=Y code --no-sandbox",
		"env -uCODE -- A=b env code a":       "env -uCODE -- A=b env code --no-sandbox a",
		"env -S code a":                      "env -S code a --no-sandbox",
	} {
		r := capturetest.New()
		r.Application.Argv, r.Application.Executable.ElectronMarkers = strings.Fields(command), []string{"app-asar"}
		assert.Equal(t, strings.Fields(want), recorded(t, r, CaptureSpec{}).Launch.Argv("/H"))
	}
}

func TestOpeningTheDocument(t *testing.T) {
	command := func(exec string, arguments []string, documents ...string) []string {
		r := capturetest.New().Select(documents...)
		for _, document := range documents {
			r.Write(document, "x")
		}
		r.Application.DesktopEntry.Exec, r.Application.Argv = &exec, append(r.Application.Argv, arguments...)
		return recorded(t, r, CaptureSpec{}).Launch.Command
	}
	require.Equal(t, []string{"sketch", "--new", "~/Art/a b.svg"}, command("sketch %U", []string{"--new"}, "Art/a b.svg"))
	require.Len(t, command("sketch 100%%f", nil, "Art/a.svg"), 1)
	require.Len(t, command("sketch %f", nil, "Art/a.svg", "Art/b.svg"), 1)
	require.Len(t, command("sketch %f", nil), 1)
	for _, named := range []string{"/home/ada/Art/a b.svg", "./Art/a b.svg", "--open=Art/a b.svg", "file:///home/ada/Art/a%20b.svg"} {
		require.Len(t, command("sketch %f", []string{named}, "Art/a b.svg"), 2)
	}
}

func TestARecordingNeedsAWindow(t *testing.T) {
	for want, match := range map[string]*capture.WindowMatch{"saw no window": nil, "window class is empty": {}} {
		r := capturetest.New()
		r.Session.WindowMatch = match
		_, err := FromCapture(t.Context(), r.Capture(t), CaptureSpec{})
		require.ErrorContains(t, err, want)
	}
}

func TestTheScriptRunsExactlyTheArgv(t *testing.T) {
	home := filepath.Join(t.TempDir(), `a "home" $(x)`)
	testkit.WriteFiles(t, home, map[string]string{"it's here/file": ""})
	launch := Launch{Command: []string{
		"sh", "-c", `printf '%s\0' "$PWD" "$@"`, "sh", "", "~", `~/it's "a" $(touch x)`, "--o=~/`id`", "two\nlines", `\~`, "*", "a;b", "~ada",
	}}
	for directory, want := range map[string]string{"~/it's here": home + "/it's here", "~/missing": home, "~": home, "/": "/"} {
		launch.WorkingDirectory = directory
		shell := exec.Command("sh", "-c", launch.Script())
		shell.Env = testkit.ScratchEnviron(home)
		require.Equal(t, want+"\x00"+strings.Join(launch.Argv(home)[4:], "\x00")+"\x00", testkit.Run(t, shell).Stdout)
	}
}

func FuzzProgramIndex(f *testing.F) {
	f.Add("env -iu X --chdir=d -- A=~/b sketch \\~")
	f.Fuzz(func(t *testing.T, command string) {
		argv := strings.Split(command, " ")
		program, _ := ProgramIndex(argv)
		require.Less(t, program, len(argv))
		require.Contains(t, Launch{Command: argv, Electron: true}.Argv("/H"), noSandbox)
	})
}

package env_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// buildApp builds a desktop_app with these further attributes, whose seed is the files below home/.
func buildApp(t *testing.T, attributes string, files map[string]string) string {
	t.Helper()
	w := testkit.NewWorkspace(t, files)
	w.Write(map[string]string{"BUILD": loadRules + `
desktop_app(
    name = "app", package = "sketch", command = ["sleep", "600"],
    home = glob(["home/**"], allow_empty = True), strip_prefix = "home",
    ` + attributes + `
)
desktop_env(name = "env", capture = ":app")`})
	testkit.Run(t, w.Agentpack("build", "//:env"))
	return w.Path("agentpack-bin", "env")
}

// boot runs the class's constructor, as the server does each time that it starts.
func boot(t *testing.T, bundle, home string) *exec.Cmd {
	t.Helper()
	folder, file, class := testkit.BundleClass(t, bundle)
	require.NoError(t, os.MkdirAll(filepath.Join(folder, ".agentenv"), 0o700))
	cmd := testkit.Python(t, home, "-c", "import agentenv_double, pathlib, sys; agentenv_double.load_class(pathlib.Path(sys.argv[1]), sys.argv[2])()", file, class)
	cmd.Dir = folder
	return cmd
}

func TestSeedingHappensOncePerBoot(t *testing.T) {
	t.Parallel()
	bundle := buildApp(t, `window_class = "Sketch"`, map[string]string{"home/Art/a": "seed"})
	home := t.TempDir()
	testkit.WriteFiles(t, home, map[string]string{"Art/a": "the image's own"})
	testkit.Run(t, boot(t, bundle, home))
	require.Equal(t, "seed", testkit.ReadFile(t, home, "Art/a"))

	testkit.WriteFiles(t, home, map[string]string{"Art/a": "the agent's work"})
	testkit.Run(t, boot(t, bundle, home))
	require.Equal(t, "the agent's work", testkit.ReadFile(t, home, "Art/a"))
}

func TestModesSurviveBootAndReset(t *testing.T) {
	t.Parallel()
	bundle := buildApp(t, `window_class = "Sketch", modes = {".sketch/é key": "0400"}`,
		map[string]string{"home/.sketch/é key": "k", "home/.sketch/run": "#!/bin/sh\n", "home/.sketch/plain": ""})
	app := testkit.ServeBundle(t, bundle, nil)
	for range 2 {
		for name, want := range map[string]fs.FileMode{"é key": 0o400, "run": 0o755, "plain": 0o644} {
			info, err := os.Stat(filepath.Join(app.Home, ".sketch", name))
			require.NoError(t, err)
			require.Equal(t, want, info.Mode().Perm(), name)
		}
		app.Call("data/reset", nil)
	}
}

const dconfApp = `window_class = "Sketch", dconf = {
	"/org/sketch/theme": "'dark'",
	"/org/sketch/note": "'\"\"\" $(id) é\\n[org/other]\\nkept=false'",
	"/top": "[1,2]",
}`

func TestDconfKeysJoinTheExistingOnesOnce(t *testing.T) {
	t.Parallel()
	home, keys := t.TempDir(), t.TempDir()
	testkit.WriteFiles(t, keys, map[string]string{"keys": "[org/other]\nkept=true\n[org/sketch]\ntheme='light'\n"})
	database := filepath.Join(home, ".config/dconf/user")
	require.NoError(t, os.MkdirAll(filepath.Dir(database), 0o700))
	compile := func() { testkit.Run(t, exec.Command(testkit.Program(t, "dconf"), "compile", database, keys)) }
	compile()

	bundle := buildApp(t, dconfApp, nil)
	require.Empty(t, testkit.Run(t, boot(t, bundle, home)).Stderr)
	require.Equal(t, `[/]
top=[1, 2]

[org/other]
kept=true

[org/sketch]
note='""" $(id) é\n[org/other]\nkept=false'
theme='dark'
`, dconfDump(t, home))

	compile()
	testkit.Run(t, boot(t, bundle, home))
	require.Contains(t, dconfDump(t, home), "theme='light'", "a restart keeps what was changed since")
}

func TestADconfFailureIsAWarning(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	testkit.WriteFiles(t, home, map[string]string{"bin/dconf": "#!/bin/sh\nprintf 'out of\\nluck' >&2\nexit 1\n"})
	require.NoError(t, os.Chmod(filepath.Join(home, "bin/dconf"), 0o700))
	cmd := boot(t, buildApp(t, dconfApp, nil), home)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Join(home, "bin"))
	require.Regexp(t, `^warning: .*out of luck\n$`, testkit.Run(t, cmd).Stderr)
}

func TestOnlyAWindowInTheTaskbarMeansReady(t *testing.T) {
	t.Parallel()
	display := testkit.StartDisplay(t)
	app := testkit.ServeBundle(t, buildApp(t, `window_class = "Sketch 2.0"`, nil), display)
	x, err := xgb.NewConnDisplay(display.Name)
	require.NoError(t, err)
	defer x.Close()

	atom := func(name string) xproto.Atom {
		reply, err := xproto.InternAtom(x, false, uint16(len(name)), name).Reply()
		require.NoError(t, err)
		return reply.Atom
	}
	opened := 0
	open := func(instance, class, property, value string) {
		window, err := xproto.NewWindowId(x)
		require.NoError(t, err)
		screen := xproto.Setup(x).DefaultScreen(x)
		xproto.CreateWindow(x, screen.RootDepth, window, screen.Root, 0, 0, 99, 99, 0, xproto.WindowClassInputOutput, screen.RootVisual, 0, nil)
		names, data := []byte(instance+"\x00"+class+"\x00"), make([]byte, 4)
		xproto.ChangeProperty(x, xproto.PropModeReplace, window, xproto.AtomWmClass, xproto.AtomString, 8, uint32(len(names)), names)
		xgb.Put32(data, uint32(atom(value)))
		xproto.ChangeProperty(x, xproto.PropModeReplace, window, atom(property), xproto.AtomAtom, 32, 1, data)
		require.NoError(t, xproto.MapWindowChecked(x, window).Check())
		opened++
		testkit.WaitFor(t, "the window manager", func() bool {
			return strings.Count(testkit.Run(t, display.Command("xprop", "-root", "_NET_CLIENT_LIST")).Stdout, "0x") == opened
		})
	}
	open("sketch", "Sketch 2.0", "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_SPLASH")
	open("sketch", "Sketch 2.0", "_NET_WM_STATE", "_NET_WM_STATE_SKIP_TASKBAR")
	open("Sketch 2.0", "sketch 2.0", "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_NORMAL")
	require.False(t, app.Ready())
	open(`a "quoted" é`, "Sketch 2.0", "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_NORMAL")
	app.WaitReady()
}

// The server's own serialiser has limits, and one odd file must not take data/get down.
func TestDataGetCarriesEveryView(t *testing.T) {
	t.Parallel()
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	files := map[string]string{"surrogate.json": `{"\ud800": "\udc00"}`, "deep.xml": strings.Repeat("<a>", 70) + strings.Repeat("</a>", 70)}
	files["deep.json"] = nested(500)
	app := testkit.ServeBundle(t, buildApp(t, `window_class = "Sketch", paths = ["Art"]`, nil), nil)
	testkit.WriteFiles(t, filepath.Join(app.Home, "Art"), files)
	state := callData(t, app, "sleep", "get").State
	require.Len(t, state, len(files))
	for name, entry := range state {
		require.NotNil(t, entry.View, name)
	}
}

func TestAResetRemovesTheLogOfADatabaseInTheHome(t *testing.T) {
	t.Parallel()
	bundle := buildApp(t, `window_class = "Sketch"`, map[string]string{"home/notes.db": testkit.Database(t, "create table notes(title)")})
	app := testkit.ServeBundle(t, bundle, nil)
	database := filepath.Join(app.Home, "notes.db")
	// The reset's signal leaves an application no time to fold its log into the database.
	testkit.Run(t, testkit.Python(t, app.Home, "-c", `import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.executescript("pragma journal_mode = wal; insert into notes values ('by the agent')")
os._exit(0)`, database))
	require.Contains(t, string(app.Call("data/get", nil)), `[["by the agent"]]`)
	app.Call("data/reset", nil)
	require.NoFileExists(t, database+"-wal")
	require.NotContains(t, string(app.Call("data/get", nil)), "by the agent")
}

func TestDataGetOutlastsAFileThatVanishes(t *testing.T) {
	t.Parallel()
	cmd := boot(t, buildApp(t, `window_class = "Sketch"`, map[string]string{"home/Art/a": "seed"}), t.TempDir())
	cmd.Args[2] = `import agentenv_double, asyncio, pathlib, sys
from unittest import mock
app = agentenv_double.load_class(pathlib.Path(sys.argv[1]), sys.argv[2])()
with mock.patch("agentenv_protocol.computer.app_data.get", side_effect=[FileNotFoundError, FileNotFoundError, []]):
    print(list(asyncio.run(app.get_files_and_views())[-1].data["state"]))`
	require.Equal(t, "['Art/a']\n", testkit.Run(t, cmd).Stdout)
}

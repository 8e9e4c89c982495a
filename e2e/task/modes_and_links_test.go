package task_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const linkedApp = `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task", "harbor_dataset")
desktop_app(name = "app", package = "sh", command = ["sh"], window_class = "Sh", home = glob(["home/**"]), strip_prefix = "home",
    modes = {"Work/key": "0600"}, links = {"Work/latest": "old.txt", "Work/notes": "~/Work/new.txt", "Work/broken": "nothing"})
`

func linkedWorkspace(t *testing.T, targets string, more map[string]string) *testkit.Workspace {
	files := map[string]string{
		"BUILD": linkedApp + targets, "home/Work/old.txt": "old\n", "home/Work/new.txt": "new\n", "home/Work/copy.txt": "new\n", "home/Work/key": "k\n", "home/Work/run": "true\n",
	}
	maps.Copy(files, more)
	return testkit.NewWorkspace(t, files)
}

// homeAfter is the seed after a shell has run these commands in its folder Work.
func homeAfter(t *testing.T, w *testkit.Workspace, name, commands string) string {
	home := w.Path("homes", name)
	require.NoError(t, os.CopyFS(home, os.DirFS(w.Path("home"))))
	shell := exec.Command("sh", "-ec", "chmod 644 *; chmod 600 key; ln -s old.txt latest; ln -s ~/Work/new.txt notes; ln -s nothing broken\n"+commands)
	shell.Dir, shell.Env = filepath.Join(home, "Work"), testkit.ScratchEnviron(home)
	testkit.Run(t, shell)
	return home
}

func TestModesAndLinksCountThroughEveryDoor(t *testing.T) {
	t.Parallel()
	w := linkedWorkspace(t, `
[desktop_task(name = name, prompt = "In sh, tidy up.", deletes = ["Work/broken"], checks = checks,
    links = {"Work/latest": "new.txt", "Work/copy.txt": "new.txt"}, modes = {"Work/run": "0755", "Work/key": "0600"})
 for name, checks in [("whole", []), ("listed", [check.file_present("Work/run")])]]
desktop_env(name = "env", capture = ":app", tasks = [":whole", ":listed"])
harbor_dataset(name = "dataset", envs = [":env"])`, nil)
	testkit.Run(t, w.Agentpack("build", "//..."))
	const solve = "rm broken; ln -sf new.txt latest; ln -sf new.txt copy.txt; chmod 755 run\n"
	// The solution makes four changes. The key's mode is none, and only guards.
	progress := map[string]float64{}
	for name, c := range map[string]struct {
		commands string
		progress float64
	}{
		"solved":             {solve, 1},
		"spelled otherwise":  {solve + "ln -sf ~/Work/new.txt latest; ln -sf ../Work/new.txt copy.txt; chmod 666 old.txt", 1},
		"untouched":          {"", 0},
		"only the mode":      {"chmod 755 run", 0.25},
		"a copy":             {solve + "rm latest; cp new.txt latest", 0.75},
		"another target":     {solve + "ln -sf copy.txt latest", 0.75},
		"a quoted tilde":     {solve + "ln -sf '~/Work/new.txt' latest", 0.75},
		"too open":           {solve + "chmod 777 run", 0.75},
		"the key opened":     {solve + "chmod 644 key", 0},
		"a seed's link lost": {solve + "rm notes", 0},
		"a link for a file":  {solve + "ln -sf new.txt old.txt", 0},
	} {
		progress[homeAfter(t, w, name, c.commands)] = c.progress
	}
	var homes []string
	for home, wanted := range progress {
		homes = append(homes, home)
		var grade struct{ Progress float64 }
		printed := testkit.Try(t, w.Agentpack("task", "grade", "agentpack-bin/env", "--task", "whole", "--home", home, "--json"))
		require.NoError(t, json.Unmarshal([]byte(printed.Stdout), &grade), printed.Stderr)
		assert.InDelta(t, wanted, grade.Progress, 0.001, "%s: %s", home, printed.Stdout)
		listed := testkit.Try(t, w.Agentpack("task", "grade", "agentpack-bin/env", "--task", "listed", "--home", home))
		assert.Contains(t, listed.Stdout, fmt.Sprintf("listed scores %d", int(wanted)), home)
	}
	for home, doors := range testkit.GradeThroughEveryDoor(t, w.Path("agentpack-bin/env"), w.Path("agentpack-bin/dataset"), "whole", homes...) {
		for door, grade := range doors {
			assert.Equal(t, int(progress[home]), grade.Score, "%s, %s: %v", filepath.Base(home), door, grade.Checks)
		}
	}

	w.Write(map[string]string{"cases/right-same/Work/old.txt": "old\n", "cases/wrong-nothing/Work/old.txt": "old\n", "cases/right-absolute/Work/old.txt": "old\n"})
	require.NoError(t, os.Symlink("/home/user/Work/new.txt", w.Path("cases/right-absolute/Work/latest")))
	for _, artifact := range []string{"env", "dataset"} {
		cases := testkit.Try(t, w.Agentpack("task", "grade", "agentpack-bin/"+artifact, "--task", "whole", "--cases", "cases"))
		assert.Contains(t, cases.Stdout, "0 of 3 cases misjudged", cases.Stderr)
	}
}

func TestAPythonCheckSeesModesAndLinksAndNothingOutside(t *testing.T) {
	t.Parallel()
	w := linkedWorkspace(t, `
desktop_task(name = "look", prompt = "In sh, look.", volatile = ["**"], checks = [check.python("look.py")])
desktop_env(name = "env", capture = ":app", tasks = [":look"])
harbor_dataset(name = "dataset", envs = [":env"])`, map[string]string{"look.py": `import os
def check(home):
    work = home / "Work"
    modes = [oct((work / name).stat().st_mode & 0o777) for name in ("run", "key", "shut")]
    outside = [name for name in ("absolute", "climbs", "twice") if (work / name).exists() or not (work / name).is_symlink()]
    seen = [modes, os.readlink(work / "latest"), (work / "notes").read_text(), outside]
    return seen == [["0o751", "0o600", "0o550"], "old.txt", "new\n", []], seen
`})
	testkit.Run(t, w.Agentpack("build", "//..."))
	home := homeAfter(t, w, "odd", `chmod 751 run; mkdir shut; touch shut/file; chmod 550 shut
ln -s /etc/os-release absolute; ln -s ../.. climbs; ln -s .. up; ln -s up/.. twice`)
	t.Cleanup(func() { _ = os.Chmod(filepath.Join(home, "Work/shut"), 0o700) })
	for door, grade := range testkit.GradeThroughEveryDoor(t, w.Path("agentpack-bin/env"), w.Path("agentpack-bin/dataset"), "look", home)[home] {
		assert.Equal(t, 1, grade.Score, "%s: %v", door, grade.Checks)
	}
}

func TestFaultyModesAndLinksAreRefused(t *testing.T) {
	t.Parallel()
	faults := map[string]string{
		`modes = {"Work/run": "rwx"}`:                                  "write octal permissions",
		`modes = {"Work/missing": "0600"}`:                             `"Work/missing", which is no file or folder`,
		`modes = {"Work/latest": "0600"}`:                              `"Work/latest", which is no file or folder`,
		`modes = {"Work": "0600"}`:                                     "shuts the owner out",
		`modes = {"Work/key": "0600"}`:                                 "does not differ from the seed",
		`links = {"Work/a": ""}`:                                       "is no path",
		`links = {"Elsewhere/a": "b"}`:                                 "not within the app's paths",
		`links = {"Work/run/a": "b"}`:                                  `below "Work/run", which is no folder`,
		`links = {"Work/a": "b"}, files = {"home/Work/key": "Work/a"}`: "as a link, and as a file",
	}
	for attributes, says := range faults {
		w := linkedWorkspace(t, `desktop_task(name = "t", prompt = "In sh.", `+attributes+`)
desktop_env(name = "env", capture = ":app", tasks = [":t"])`, nil)
		assert.Contains(t, testkit.Try(t, w.Agentpack("build", "//:env")).Stderr, says, attributes)
	}
}

func TestAVariantHasItsOwnLinkAndMode(t *testing.T) {
	t.Parallel()
	w := linkedWorkspace(t, `desktop_task(name = "t", prompt = "In sh, make a private folder {who} with a link.", folders = ["Work/ada"],
    modes = {"Work/ada": "0700"}, links = {"Work/to-ada": "ada"}, parameters = {"who": "ada"}, variants = "rows.csv")
desktop_env(name = "env", capture = ":app", tasks = [":t"])`, map[string]string{"rows.csv": "who\nbob\neve\n"})
	testkit.Run(t, w.Agentpack("build", "//:env"))
	for commands, score := range map[string]string{"mkdir -m 700 bob; ln -s bob to-bob": "1", "mkdir -m 755 bob; ln -s bob to-bob": "0", "mkdir -m 700 bob; ln -s ada to-bob": "0"} {
		graded := testkit.Try(t, w.Agentpack("task", "grade", "agentpack-bin/env", "--task", "t-1", "--home", homeAfter(t, w, commands, commands)))
		assert.Contains(t, graded.Stdout, "t-1 scores "+score, commands)
	}
}

func TestBothDriversRefuseAUsersLinkAndFollowASharedFile(t *testing.T) {
	t.Parallel()
	w := linkedWorkspace(t, `
[desktop_task(name = name, prompt = "In sh.", solution = glob([name + "/**"]), strip_prefix = name, links = {"Work/a": "~/Work/é"}) for name in ["file", "folder", "shared"]]
desktop_env(name = "linked", capture = ":app", tasks = [":file", ":folder"])
desktop_env(name = "env", capture = ":app", tasks = [":shared"])`, map[string]string{"file/Work/real.txt": "real\n", "folder/Work/real/b.txt": "b\n", "shared/Work/own.txt": "own\n"})
	for link, target := range map[string]string{"file/Work/short": "real.txt", "folder/Work/alias": "real", "shared/Work/real.txt": "../../file/Work/real.txt"} {
		require.NoError(t, os.Symlink(target, w.Path(link)))
	}
	bazel := w.StartBazel("9")
	for _, build := range []*exec.Cmd{w.Agentpack("build", "//:linked"), bazel.Command("build", "//:linked")} {
		refused := testkit.Try(t, build)
		assert.NotZero(t, refused.Status)
		assert.Regexp(t, "file/Work/short is a symbolic link.* name it in `links`.*link-followed", refused.Stderr)
		assert.Contains(t, refused.Stderr, "folder/Work/alias/b.txt is a symbolic link or lies behind one")
		assert.NotContains(t, refused.Stderr, "real.txt is a")
	}
	testkit.Run(t, w.Agentpack("build", "//:env"))
	testkit.Run(t, bazel.Command("build", "//:env", "--output_groups=+digest"))
	assert.Equal(t, testkit.ReadFile(t, w.Path("agentpack-bin/env.digest")), testkit.ReadFile(t, w.Path("bazel-bin/env.digest")))
}

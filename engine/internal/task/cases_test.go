package task

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func withCases(t *testing.T, solution, cases files) *Task {
	task := newTask(t, "a", "", solution)
	task.Cases = cases.plan()
	return task
}

// dconfDatabase is what dconf itself makes of a key file.
func dconfDatabase(t *testing.T, keyFile string) string {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"keys/a": keyFile})
	testkit.Run(t, exec.Command(testkit.Program(t, "dconf"), "compile", filepath.Join(dir, "user"), filepath.Join(dir, "keys")))
	return testkit.ReadFile(t, dir, "user")
}

func TestCasesOfEveryRole(t *testing.T) {
	seed := listSeed.with(files{".config/notes/rc": "[a]\nopened=1\n"})
	task := withCases(t, withMilk.with(files{".config/notes/rc": "[a]\nopened=3\n"}), files{
		"right-crlf/D/list.txt":          "eggs\r\nbread\r\nmilk",
		"alternative-first/D/list.txt":   "milk\neggs\nbread\n",
		"wrong-typo/D/list.txt":          "eggs\nbread\nmlik\n",
		"wrong-lost/D/list.txt":          "eggs\nbread\nmilk\n",
		"wrong-lost/D/a.json.deleted":    "",
		"wrong-folder/D/list.txt":        "eggs\nbread\nmilk\n",
		"wrong-folder/D/New café.folder": "\r\n",
		"idle/.config/notes/rc":          "[a]\nopened=2\n",
	})
	proved, warnings := mustProve(t, envOf(seed), task)
	assert.Empty(t, warnings)
	assert.Equal(t, []string{"alternative-first", "right-crlf"}, proved.Report.RightCases)
	failing := []string{"check-1"}
	assert.Equal(t, []NearMiss{{"idle", failing}, {"wrong-folder", failing}, {"wrong-lost", failing}, {"wrong-typo", failing}}, proved.Report.NearMisses)
	assert.Equal(t, []string{"D/list.txt"}, proved.Report.Changed, "what the idle state changes is no part of the task")
	for list, score := range map[string]int{"eggs\nbread\nmilk\n": 1, "milk\neggs\nbread\n": 1, "eggs\nmilk\nbread\n": 0, "milk\neggs\nbread\nmilk\n": 0} {
		assert.Equal(t, score, proved.scoreOn(seed.with(files{"D/list.txt": list})), list)
	}
}

func TestMarksStandForDeletionsAndFolders(t *testing.T) {
	for mark, saw := range map[string]string{
		"D/a.json.deleted": "D/a.json: expected a file, saw nothing",
		"D/New.folder":     "D/New: expected nothing, saw a folder",
	} {
		for _, content := range []string{"", "\n"} {
			_, _, err := prove(t, envOf(listSeed), withCases(t, withMilk, files{"right-a/D/list.txt": withMilk["D/list.txt"], "right-a/" + mark: content}))
			assert.ErrorContains(t, err, saw)
		}
	}
	_, _, err := prove(t, envOf(listSeed), withCases(t, withMilk, files{"right-a/D/list.txt": withMilk["D/list.txt"], "right-a/D/a.json.deleted": "a note"}))
	assert.ErrorContains(t, err, "D/a.json.deleted: expected nothing, saw a file", "a file with content is no mark")
}

func TestMistakesInCasesAreExplained(t *testing.T) {
	for message, cases := range map[string]files{
		`the case "good" is not named right-*, wrong-*, alternative-*, repeat-* or idle`:                       {"good/D/list.txt": "x"},
		"src/list.txt is in no case; each folder directly below `cases_strip_prefix`":                          {"list.txt": "x"},
		`the case "wrong-a" puts src/wrong-a/list.txt at ~/list.txt, outside the app's paths`:                  {"wrong-a/list.txt": "x"},
		`the case "wrong-a" deletes ~/D/b.json by src/wrong-a/D/b.json.deleted, and the seed has no such file`: {"wrong-a/D/b.json.deleted": ""},
		`the case "wrong-a" makes the folder "Music", which is not within the app's paths`:                     {"wrong-a/Music.folder": ""},
		`the case "right-a" is right, and scores 0`:                                                            {"right-a/D/list.txt": "eggs\nbread\nMilk\n"},
		"on the case \"wrong-a\"; it would fail if `require` of check.matches_solution had \"line_ends\"":      {"wrong-a/D/list.txt": "eggs\r\nbread\r\nmilk\r\n"},
		"does not differ in meaning from the seed and the idle state":                                          {"idle/D/list.txt": withMilk["D/list.txt"]},
		"remove an alternative that changes nothing":                                                           {"alternative-a/D/list.txt": "eggs\nbread"},
	} {
		_, _, err := prove(t, envOf(listSeed), withCases(t, withMilk, cases))
		assert.ErrorContains(t, err, "//:a: ")
		assert.ErrorContains(t, err, message)
	}
	for mark, message := range map[string]string{"D/a.json.deleted": "list \"D/a.json\" in `deletes`", "D/New.folder": "list \"D/New\" in `folders`"} {
		_, _, err := prove(t, envOf(listSeed), newTask(t, "a", "", files{mark: ""}))
		assert.ErrorContains(t, err, "src/"+mark+" is a mark, which only a case may hold; remove it, and "+message)
	}
}

func TestFoldersAreMadeKeptAndRemoved(t *testing.T) {
	env := envOf(listSeed)
	env.Seed.Folders = []string{"D/Inbox", "D/Old"}
	task := withCases(t, nil, files{"right-same/D/list.txt": "eggs\nbread", "wrong-half/D/Taxes/2026.folder": ""})
	task.Folders, task.Deletes = []string{"D/Taxes/2026/"}, []string{"D/Old"}
	proved, _ := mustProve(t, env, task)
	assert.Equal(t, []string{"D/Taxes/2026"}, proved.Solution.Folders)
	assert.Equal(t, []string{"D/Old"}, proved.Solution.Deleted)

	assert.Equal(t, 1, proved.scoreOn(listSeed, "D/Inbox", "D/Taxes/2026"))
	for why, folders := range map[string][]string{
		"too shallow": {"D/Inbox", "D/Taxes"}, "not removed": {"D/Inbox", "D/Old", "D/Taxes/2026"},
		"one lost": {"D/Taxes/2026"}, "one more": {"D/Inbox", "D/Taxes/2026", "D/Taxes/2025"},
	} {
		assert.Zero(t, proved.scoreOn(listSeed, folders...), why)
	}
	assert.Zero(t, proved.scoreOn(listSeed.with(files{"D/Taxes/2026": ""}), "D/Inbox"), "a file is no folder")

	for folder, message := range map[string]string{
		"~/D/New":    `makes the folder "~/D/New", which is not within the app's paths`,
		"D/../New":   `makes the folder "D/../New"`,
		"D/list.txt": `has "D/list.txt" as a folder and as a file`,
		"D/Inbox":    "does not differ from the seed",
	} {
		task := newTask(t, "a", "", nil)
		task.Folders = []string{folder}
		_, _, err := prove(t, env, task)
		assert.ErrorContains(t, err, message)
	}
}

func TestDconfKeysAreASolution(t *testing.T) {
	const wrap, font = "/org/notes/view/wrap", "/org/notes/view/font"
	env := envOf(listSeed)
	env.Seed.Dconf = map[string]string{font: "'Sans 10'"}
	database := func(keys string) files {
		return files{snapshot.DconfDatabase: dconfDatabase(t, "[org/notes/view]\n"+keys)}
	}
	done := database("wrap=true\nfont='Sans 10'\n")

	byAttribute, byFile, byRecording := newTask(t, "a", "", nil), newTask(t, "a", "", done), newTask(t, "a", "", nil)
	byAttribute.Dconf = map[string]string{wrap: "true"}
	recorded := env
	recorded.Checkpoints = []snapshot.Checkpoint{
		checkpointOf("seed", env.Seed),
		checkpointOf("a", snapshot.Home{Files: listSeed.plan(), Dconf: map[string]string{font: "'Sans 10'", wrap: "true"}}),
	}
	for task, env := range map[*Task]snapshot.Env{byAttribute: env, byFile: env, byRecording: recorded} {
		proved, warnings := mustProve(t, env, task)
		assert.Empty(t, warnings)
		assert.Equal(t, map[string]string{wrap: "true"}, proved.Solution.Dconf)
		assert.Empty(t, proved.Solution.Files)
		assert.Equal(t, 1, proved.scoreOn(listSeed.with(done)))
		assert.Equal(t, 1, proved.scoreOn(listSeed.with(database("wrap=true\nwidth=640\n"))), "other keys are free")
		assert.Zero(t, proved.scoreOn(listSeed))
		assert.Zero(t, proved.scoreOn(listSeed.with(database("wrap=false\n"))))
		assert.Zero(t, proved.scoreOn(listSeed.with(database("wrap='true'\n"))))
		assert.Zero(t, proved.scoreOn(listSeed.with(done).with(withMilk)), "the documents must stay")
	}

	recorded.Checkpoints[1] = checkpointOf("a", snapshot.Home{Files: listSeed.plan()})
	_, _, err := prove(t, recorded, byRecording)
	assert.ErrorContains(t, err, `The recording resets the dconf keys "`+font+`"`)

	both := withCases(t, withMilk, files{"right-no-line-end/D/list.txt": "eggs\nbread\nmilk", "wrong-no-key/D/list.txt": withMilk["D/list.txt"]})
	both.Dconf = byAttribute.Dconf
	proved, warnings := mustProve(t, env, both)
	assert.Empty(t, warnings)
	assert.Equal(t, []string{"right-no-line-end"}, proved.Report.RightCases, "a right case has the solution's keys")

	both.Cases = files{"right-a/D/list.txt": withMilk["D/list.txt"], "right-a/" + snapshot.DconfDatabase: database("width=1\n")[snapshot.DconfDatabase]}.plan()
	_, _, err = prove(t, env, both)
	require.ErrorContains(t, err, wrap, "unless it has a database of its own")

	_, _, err = prove(t, env, newTask(t, "a", "", files{snapshot.DconfDatabase: "[org/notes/view]\nwrap=true\n"}))
	assert.ErrorContains(t, err, "src/.config/dconf/user: ")
}

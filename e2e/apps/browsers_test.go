package apps_test

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestABrowserGoesFromARecordingToAPassingTestWithNoEdit(t *testing.T) {
	if !testkit.IsLongRun() {
		t.Skip("it starts each browser a dozen times; run: AGENTPACK_LONG_TESTS=1 tools/test ./e2e/apps")
	}
	for name, browser := range map[string]struct {
		entry               string
		arguments           []string
		seeded              string
		bookmarks, settings string
	}{
		"firefox": {"firefox-esr", nil, ".config/mozilla/firefox/profiles.ini", "places.sqlite", "prefs.js"},
		// The namespace makes the user root, for whom Chromium has no sandbox.
		"chromium": {"chromium", []string{"--argument=--no-sandbox"}, ".config/chromium/Local State", "Bookmarks", "Preferences"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			needDesktop(t, browser.entry)
			w := testkit.NewWorkspace(t, map[string]string{"record.sh": `set -e
sh first-run.sh; checkpoint seed
rewind; sh bookmark.sh; checkpoint bookmark
rewind; sh setting.sh; checkpoint setting
`})
			scripts := os.DirFS(testkit.Path("e2e/apps/testdata", name))
			require.NoError(t, os.CopyFS(w.Dir, scripts))
			recording := []string{"capture", "record", "--fail-on-warning", "--desktop-entry", browser.entry, "--headless", "--script", "record.sh", "--max-duration", "10m", "--output", "recording"}
			testkit.Run(t, isolated(t, w.Agentpack(append(recording, browser.arguments...)...)))
			testkit.Run(t, w.Agentpack("capture", "import", "recording", "//web", "--package", browser.entry, "--fail-on-warning",
				"--prompt", "bookmark=Bookmark the page about the browser.", "--prompt", "setting=Change the setting."))

			assert.FileExists(t, w.Path("web/home", browser.seeded))
			assert.NotContains(t, strings.Join(namesBelow(t, w.Path("web/home")), " "), "data_1", "the GPU's cache is not seeded")
			for task, file := range map[string]string{"bookmark": browser.bookmarks, "setting": browser.settings} {
				for _, folder := range []string{"solutions/" + task, "cases/" + task + "/repeat-" + task} {
					names := namesBelow(t, w.Path("web", folder))
					assert.Subset(t, []string{file, file + "-wal"}, names, folder)
					assert.NotEmpty(t, names, folder)
				}
			}

			require.NoError(t, os.CopyFS(w.Path("web"), scripts))
			w.Write(map[string]string{"web/BUILD.bazel": `load("@rules_agentpack//rules:defs.bzl", "desktop_test")
` + testkit.ReadFile(t, w.Path("web/BUILD.bazel")) + `
desktop_test(name = "web_test", env = ":web", size = "large", fail_on_warning = True, scripts = {"bookmark.sh": "bookmark", "setting.sh": "setting"})
`})
			outcomes, result := runIsolatedTests(t, w, "//web:web_test")
			assert.Equal(t, "passed", outcomes["//web:web_test"].Status, result.Stderr)
		})
	}
}

// namesBelow lists the last parts of the paths of a folder's files.
func namesBelow(t *testing.T, folder string) (names []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, path.Base(name))
		}
		return err
	}))
	return names
}

package importer

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const (
	profiles = ".config/mozilla/firefox/profiles.ini"
	profile  = ".config/mozilla/firefox/x7.default/"
	places   = profile + "places.sqlite"
)

// browsing is a recording in which the application holds a profile open that lies outside the folders of its name.
func browsing(t *testing.T) *recording {
	r := newRecording(t, map[string]string{todo: "eggs\n"})
	r.Session.OpenedFiles = append(r.Session.OpenedFiles, capture.OpenedFile{Path: home + "/" + places})
	return r
}

// profileAfter has the files of a profile after a run that leaves a bookmark with this title.
func profileAfter(t *testing.T, run, title string) map[string]string {
	return map[string]string{
		profiles: "[Profile0]\nPath=x7.default\n", profile + "startupCache/scripts.bin": "\x00" + run, profile + "session.lz4": "\x00" + run,
		places: testkit.Database(t, `CREATE TABLE moz_places (id, url, last_visit_date); CREATE TABLE moz_keywords (place_id, keyword);
			CREATE TABLE moz_bookmarks (id, type, fk, parent, position, title, guid);
			INSERT INTO moz_places VALUES (1, 'https://example.org/', `+run+`);
			INSERT INTO moz_bookmarks VALUES (1, 2, NULL, 0, 0, '', 'root________'), (2, 2, NULL, 1, 0, '', 'toolbar_____'), (3, 1, 1, 2, 0, '`+title+`', 'a')`),
	}
}

var rename = Options{Prompts: map[string]string{"rename": "Rename the bookmark."}}

func TestABrowsersTaskIsItsBookmarksAndItsSeedTheWholeProfile(t *testing.T) {
	recorded := browsing(t).checkpoint("seed", profileAfter(t, "1", "Old")).checkpoint("rename", profileAfter(t, "2", "New")).save()
	w := newWorkspace(t, nil)
	result := w.mustImport(recorded, rename)
	assert.ElementsMatch(t, []string{todo, profiles, places, profile + "session.lz4"}, slices.Collect(maps.Keys(w.files("envs/mousepad/home"))))
	assert.Equal(t, []string{places}, slices.Collect(maps.Keys(w.files("envs/mousepad/solutions/rename"))))
	assert.Contains(t, strings.Join(result.Tasks[0].Ignored, "\n"), "session.lz4")
}

func TestABrowsersRecordingThatNoAgentCouldMatchIsRefused(t *testing.T) {
	seeded := func() *recording { return browsing(t).checkpoint("seed", profileAfter(t, "1", "Old")) }
	lacking := seeded().checkpoint("rename", profileAfter(t, "2", "New"))
	for _, change := range lacking.State.Checkpoints[2].Changes {
		if change.Path == home+"/"+places {
			change.After.SHA256 = nil
		}
	}
	for cause, r := range map[string]*recording{
		"take the checkpoint `seed` after its first start": browsing(t).checkpoint("rename", profileAfter(t, "2", "New")),
		"does not differ from the seed in meaning":         seeded().checkpoint("rename", profileAfter(t, "2", "Old")),
		"cannot vouch for " + places:                       lacking,
	} {
		_, err := newWorkspace(t, nil).tryImport(r.save(), rename)
		require.ErrorContains(t, err, cause)
	}
}

func TestARepeatTakesAVaryingValueOutOfTheUnnamedTask(t *testing.T) {
	r := newRecording(t, map[string]string{todo: "eggs\n"}).
		checkpoint("repeat-change", map[string]string{todo: "eggs\nmilk id-7\n"}).anew("exit", map[string]string{todo: "eggs\nmilk id-3\n"})
	r.State.Checkpoints[2].Trigger = "exit"
	w := newWorkspace(t, nil)
	result := w.mustImport(r.save(), Options{Prompts: map[string]string{"change": "Add milk."}})
	require.Len(t, result.Tasks, 1)
	assert.Contains(t, strings.Join(result.Tasks[0].Ignored, "\n"), "differ from one run to the next")
	assert.Equal(t, map[string]string{"repeat-change/" + todo: "eggs\nmilk id-7\n"}, w.files("envs/mousepad/cases/change"))
}

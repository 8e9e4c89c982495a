package match_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// own makes the versions of one of an application's own files.
func own(name string) func(lines ...string) files {
	return func(lines ...string) files { return files{".config/app/" + name: strings.Join(lines, "\n") + "\n"} }
}

func TestSettingsAreComparedByTheirKeys(t *testing.T) {
	vlc, gimp, plain := own("vlcrc"), own("2.10/gimprc"), own("player.conf")
	run(t, map[string]scenario{
		"vlcrc": {
			seed:     vlc("[core]", "loop=1", "random=0"),
			solution: vlc("[core] # core program", "# Repeat all (boolean)", "#loop=0", "#random=0", "#aout=", "[qt] # Qt interface", "#qt-minimal-view=0"),
			right: []files{
				vlc("[qt]", "qt-minimal-view=0", "[core]", "loop=0"),
				vlc("[new] # A module of another version", "#speed=3", "[core]", "#loop=0", "aout=any", "text-renderer=any"),
			},
			wrong: map[string]files{
				"/core/loop: expected nothing, saw 1": vlc("[core]", "#loop=0", "loop=1"),
				"/core/aout":                          vlc("[core]", "aout=alsa"),
				"/qt/qt-minimal-view":                 vlc("[qt]", "qt-minimal-view=1"),
			},
		},
		"gimprc": {
			seed:     gimp(`(theme "Dark (old)")`),
			solution: gimp("# GIMP gimprc", `(theme "Dark (old)")`, "(default-image", "    (width 800)", "    (height 600))", "(fill-options (style solid))"),
			right:    []files{gimp(`(default-image (height 600) (width 800)) (layer-new-name "Sky") (theme "Dark (old)")`)},
			wrong: map[string]files{
				"/default-image/width: expected 800, saw 600": gimp(`(default-image (height 800) (width 600)) (theme "Dark (old)")`),
				"/theme":                gimp("(default-image (height 600) (width 800))"),
				"bracket in it is not":  gimp("(default-image (height 600)"),
				"not a list of setting": gimp(`(theme "Dark)`),
			},
		},
		"keys in no group, whose noise is not known": {
			seed: plain("volume=50", "loop = no"), solution: plain("volume=50", "loop = yes"),
			right: []files{plain("# Saved today", "loop=yes", "volume=70")},
			wrong: map[string]files{"/loop": plain("#loop=yes", "volume=50")},
		},
	})
}

func TestABrowsersRecordsAreNoiseAndItsOtherSettingsMustStay(t *testing.T) {
	firefox := func(calls ...string) files {
		return own("p/prefs.js")("// Mozilla User Preferences", "user_pref("+strings.Join(calls, ");\nuser_pref(")+");")
	}
	const home, proxy = `"browser.startup.homepage", "https://example.org/?a=\"b\""`, `"network.proxy.socks_version", 4`
	toolbar := func(button string) string {
		return `"browser.uiCustomization.state", "{\"placements\":{\"nav-bar\":[\"back-button\",\"` + button + `\"]},\"seen\":[]}"`
	}
	chromium := func(sites, more string) files {
		return own("Default/Preferences")(`{"profile": {"content_settings": {"exceptions": {` + sites + `}}}` + more + `}`)
	}
	camera := func(site string, setting int) string {
		return fmt.Sprintf(`"media_stream_camera": {"https://%s:443,*": {"last_modified": "1344335445923732%d", "setting": %[2]d}}`, site, setting)
	}
	run(t, map[string]scenario{
		"Firefox": {
			seed: firefox(proxy), idle: firefox(proxy, `"some.new.feature", true`), solution: firefox(proxy, home, `"a.lastCheck", 1798885720`),
			right: []files{
				firefox(home, proxy, `"a.lastCheck", 1798889999`, `"b.sessionCount", 4`, `"c.d", "{97f6c525-de4a-4c47-af31-05cd975b506a}"`),
				firefox(home, proxy, toolbar("downloads-button"), `"some.new.feature", true`, `"extensions.activeThemeID", "default-theme@mozilla.org"`),
			},
			wrong: map[string]files{
				"/browser.startup.homepage":    firefox(proxy),
				"/network.proxy.socks_version": firefox(home),
				"/extensions.activeThemeID":    firefox(home, proxy, `"extensions.activeThemeID", "firefox-compact-dark@mozilla.org"`),
				`saw "print-button"`:           firefox(home, proxy, toolbar("print-button")),
				"/some.new.feature":            firefox(home, proxy, `"some.new.feature", false`),
			},
		},
		"Chromium": {
			seed: chromium("", ""), solution: chromium(camera("last.example", 2), ""),
			right: []files{chromium(camera("last.example", 2)+`, "site_engagement": {"https://a.example:443,*": {"setting": {"rawScore": 3.0}}}`, `, "pinned_tabs": [], "download": {}`)},
			wrong: map[string]files{
				"expected 2, saw 1":     chromium(camera("last.example", 1), ""),
				"/session/startup_urls": chromium(camera("last.example", 2), `, "session": {"startup_urls": ["https://a.example/"]}`),
			},
		},
	})
}

func TestBookmarksAreComparedByTheirMeaning(t *testing.T) {
	// Each entry has its id, type, page, folder, position and title.
	firefox := func(entries, more string) files {
		return files{".config/app/p/places.sqlite": testkit.Database(t, `
			CREATE TABLE moz_places (id INTEGER PRIMARY KEY, url, last_visit_date);
			CREATE TABLE moz_keywords (place_id, keyword);
			CREATE TABLE moz_bookmarks (id INTEGER PRIMARY KEY, type, fk, parent, position, title, guid DEFAULT (hex(randomblob(6))));
			INSERT INTO moz_places VALUES (1, 'https://a.example/', NULL), (2, 'https://b.example/', NULL), (3, 'https://b.example/', 5);
			INSERT INTO moz_bookmarks VALUES (1, 2, NULL, 0, 0, '', 'root________'), (2, 2, NULL, 1, 0, 'toolbar', 'toolbar_____'), (3, 2, NULL, 1, 1, 'tags', 'tags________');
			INSERT INTO moz_bookmarks (id, type, fk, parent, position, title) VALUES `+entries+`;`+more)}
	}
	const a, both = "(10, 1, 1, 2, 0, 'A')", "(10, 1, 1, 2, 0, 'A'), (11, 2, NULL, 2, 1, 'Work'), (12, 1, 2, 11, 0, 'B')"
	chromium := func(entries ...string) files {
		return own("Default/Bookmarks")(`{"checksum": "` + fmt.Sprint(len(entries[0])) + `", "roots": {"bookmark_bar": {"type": "folder", "children": [` + strings.Join(entries, ",") + `]}}}`)
	}
	page := func(title, more string) string {
		return `{"type": "url", "name": "` + title + `", "url": "https://a.example/"` + more + `}`
	}
	run(t, map[string]scenario{
		"Firefox": {
			seed: firefox(a, ""), solution: firefox(both, ""),
			right: []files{firefox("(30, 1, 3, 40, 0, 'B'), (40, 2, NULL, 2, 1, 'Work'), (50, 1, 1, 2, 0, 'A')", "INSERT INTO moz_places VALUES (9, 'https://c.example/', 7)")},
			wrong: map[string]files{
				"toolbar, folder 1, bookmark 1, address": firefox(both, "UPDATE moz_bookmarks SET fk = 1 WHERE id = 12"),
				"toolbar, bookmark 1: expected bookmark": firefox(both, "DELETE FROM moz_bookmarks WHERE id = 10"),
				`saw folder "Work`:                       firefox(both, "UPDATE moz_bookmarks SET position = 2 WHERE id = 10"),
				"bookmark 1, tags":                       firefox(both+", (13, 2, NULL, 3, 0, 'old'), (14, 1, 1, 13, 0, NULL)", ""),
				"bookmark 1, keyword":                    firefox(both, "INSERT INTO moz_keywords VALUES (1, 'a')"),
				"not Firefox's database":                 firefox(both, "DROP TABLE moz_places"),
			},
		},
		"Firefox's history": {
			seed: firefox(a, ""), solution: firefox(a, "UPDATE moz_places SET last_visit_date = NULL"), check: `"require": ["history"]`,
			right: []files{firefox(a, "DELETE FROM moz_places WHERE id = 3")},
			wrong: map[string]files{"history, https://b.example/": {}},
		},
		"Chromium": {
			seed: chromium(page("A", "")), solution: chromium(page("A", `, "id": "5"`), page("B", `, "id": "6", "date_added": "13443359291959907"`)),
			right: []files{chromium(page("A", `, "date_last_used": "13443359291959911"`), page("B", `, "id": "9", "meta_info": {"power_bookmark_meta": "x"}`))},
			wrong: map[string]files{
				`toolbar, bookmark 1: expected "A", saw "B"`: chromium(page("B", ""), page("A", "")),
				"/colour": chromium(page("A", `, "colour": "red"`), page("B", "")),
			},
		},
	})
}

func TestACacheIsNeverPartOfATask(t *testing.T) {
	run(t, map[string]scenario{"a GPU's": {
		seed:     settings("[a]\nwrap=no\n"),
		solution: files{".config/app/settings": "[a]\nwrap=yes\n", ".config/app/GPUCache/data_1": "\x00\x01", "d/cache/list.txt": "mine\n"},
		right:    []files{{".config/app/settings": "[a]\nwrap=yes\n", "d/cache/list.txt": "mine\n"}},
		wrong:    map[string]files{"d/cache/list.txt": settings("[a]\nwrap=yes\n")},
	}})
}

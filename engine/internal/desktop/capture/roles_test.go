package capture_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
)

func verdicts(c *capture.Capture) map[string]string {
	all := map[string]string{}
	for _, file := range c.Files() {
		all[file.HomePath] = fmt.Sprint(file.Role, file.Reasons)
	}
	return all
}

func TestSampleRoles(t *testing.T) {
	c, err := capture.Open(sampleFolder)
	require.NoError(t, err)
	require.Equal(t, map[string]string{
		".config/Mousepad/accels.scm":     "application_state[state_directory]",
		".config/Mousepad/settings.conf":  "application_state[state_directory opened_by_application]",
		".local/share/recently-used.xbel": "shared_desktop[desktop_service]",
		"Documents/todo.txt":              "document[named_in_window_title selected_path]",
	}, verdicts(c))
}

func TestRoles(t *testing.T) {
	want := map[string]string{
		".config/sketch/a":                  "application_state[state_directory]",
		".config/Sketch-3.1/a":              "application_state[state_directory]",
		".config/SKETCH3/a":                 "application_state[state_directory]",
		".config/sketchbook/a":              "unrelated[]",
		".cache/sketch/a":                   "shared_desktop[state_directory desktop_service]",
		".cache/thumbnails/plan.svg":        "shared_desktop[desktop_service]",
		".config/gtk-3.0/bookmarks":         "shared_desktop[opened_by_application desktop_service]",
		".local/share/Trash/files/plan.svg": "shared_desktop[named_in_window_title desktop_trash]",
		".brushes/soft":                     "application_state[selected_path]",
		".history":                          "application_state[opened_by_application]",
		"Art/plan.svg":                      "document[opened_by_application named_in_window_title]",
		"Work/a.txt":                        "document[selected_path]",
		"Work/LOCK":                         "application_state[selected_path]",
		"list.db":                           "document[selected_path]",
		"list.db-wal":                       "unrelated[]",
	}
	r := capturetest.New().StateDirectory(".cache/sketch", ".cache/sketch").Select(".brushes", "Work", "list.db")
	r.Opened(".config/gtk-3.0/bookmarks", ".history", "Art/plan.svg").Title("plan.svg - Sketch").Checkpoint("exit")
	for file := range want {
		r.Write(file, "x")
	}
	require.Equal(t, want, verdicts(r.Capture(t)))
}

func TestWindowTitles(t *testing.T) {
	for _, test := range []struct {
		file, title string
		named       bool
	}{
		{"Art/plan.svg", "*plan.svg (modified)", true},
		{"Art/plan.svg", "/elsewhere/plan.svg", true},
		{"Art/plan.svg", "old-plan.svg, plan.svg~, éplan.svg, plan.svg.bak", false},
		{"Art/plan.svg", "plan.svg2 and plan.svg", true},
		{"Art/ab", "ab - Sketch", false},
		{"Art/ab", "~/Art/ab - Sketch", true},
		{"Art/ab", "/home/ada/Art/ab", true},
		{"Art/notes", "notes - Sketch", true},
		{"Art/notes", "x (/srv/notes)", false},
		{"Art/notes", "notes/x", false},
	} {
		c := capturetest.New().Title(test.title).Write(test.file, "x").Capture(t)
		assert.Equal(t, test.named, c.Files()[0].Has(capture.NamedInWindowTitle), "%+v", test)
	}
	r := capturetest.New().Title("plan.svg").Write("plan.svg", "x")
	r.Session.Windows[0].Application = false
	require.Equal(t, capture.Unrelated, r.Capture(t).Files()[0].Role)
}

func TestLinkedStateDirectories(t *testing.T) {
	r := capturetest.New().StateDirectory(".sketch", "dotfiles/sketch").StateDirectory(".local/share/sketch", "dotfiles/sketch/data")
	r.StateDirectory(".sketchrc", "/srv/sketchrc").StateDirectory("/linked/ada/.config/draw", ".config/draw")
	c := r.Capture(t)
	for recorded, want := range map[string]string{
		"dotfiles/sketch/a":      ".sketch/a",
		"dotfiles/sketch/data/a": ".local/share/sketch/a",
		"dotfiles/sketchy":       "dotfiles/sketchy",
		"/srv/sketchrc":          ".sketchrc",
		".config/draw/a":         ".config/draw/a", // the home itself is a link
		"/srv/other":             "",
	} {
		assert.Equal(t, want, c.HomePath(abs(recorded)))
	}

	r.State.StateDirectories = r.State.StateDirectories[1:]
	c = r.Write(".config/draw/a", "x").Capture(t)
	require.Equal(t, "dotfiles/sketch/a", c.HomePath(abs("dotfiles/sketch/a")), "lists of two lengths are not paired")
	require.Equal(t, ".config/draw", c.Files()[0].StateDirectory)
}

func TestLocks(t *testing.T) {
	want := map[string]bool{
		".config/sketch/deep/SingletonLock": true,
		".config/sketch/deep/LOCK":          true,
		".config/sketch/instance.lock":      true,
		".config/sketch/deep/packages.lock": false,
		".sketch.lck":                       true,
		"Work/a.odt":                        false,
		"Work/.~lock.a.odt#":                true,
		"Work/a.odt.lock":                   true,
		"Work/a.odt.lck":                    true,
		"Work/.a.odt.lock":                  true,
		"Work/.a.odt.lck":                   true,
		"Work/Cargo":                        false,
		"Work/Cargo.lock":                   false,
		"Work/gone.odt.lock":                false,
		".config/sketch/wanted.lock":        false,
	}
	r := capturetest.New().Select("Work", ".config/sketch/wanted.lock")
	for file := range want {
		r.Write(file, "x")
	}
	c := r.Capture(t)
	for _, file := range c.Files() {
		assert.Equal(t, want[file.HomePath], c.IsLock(file), file.HomePath)
	}
}

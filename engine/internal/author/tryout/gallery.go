package tryout

import (
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
)

// gallery keeps screenshots in a folder that outlives the Desktop.
type gallery struct {
	folder string            // If it is empty, a temporary one is made for the first screenshot.
	taken  map[string]string // the file of each screenshot, by name
}

// shoot takes a screenshot, and returns a note for a message that says where it is or why there is none.
func (g *gallery) shoot(desktop *x11.Desktop, name string) string {
	if err := g.save(desktop, name); err != nil {
		return "There is no screenshot: " + err.Error()
	}
	return "Screenshot: " + g.taken[name]
}

func (g *gallery) save(desktop *x11.Desktop, name string) error {
	picture, err := desktop.Screenshot()
	if err != nil {
		return err
	}
	if g.folder == "" {
		g.folder, err = os.MkdirTemp("", "screenshots-")
	} else {
		err = os.MkdirAll(g.folder, 0o777)
	}
	if err != nil {
		return err
	}
	if g.taken == nil {
		g.taken = map[string]string{}
	}
	g.taken[name] = disk.FreeName(filepath.Join(g.folder, name), ".png")
	return os.WriteFile(g.taken[name], picture, 0o666)
}

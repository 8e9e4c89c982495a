package harbor

import (
	"maps"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// change is solution/change.json, which image/desktop.py applies to the home.
type change struct {
	// Files maps a path in the home to a file beside change.json. Those are numbered,
	// since Harbor would take a .harborignore among them for its own.
	Files   map[string]string `json:"files"`
	Deleted []string          `json:"deleted"`
	Folders []string          `json:"folders"`
	Dconf   map[string]string `json:"dconf"`
	Reply   string            `json:"reply,omitempty"`

	Links map[string]snapshot.Target `json:"links,omitempty"`
	Modes map[string]string          `json:"modes,omitempty"`
}

func solutionOf(t *task.Proved) (folder, error) {
	files := folder{}
	files.addEmbedded("", "solve.sh")
	c := change{
		Files: map[string]string{}, Deleted: append([]string{}, t.Solution.Deleted...),
		Folders: append([]string{}, t.Solution.Folders...), Dconf: map[string]string{}, Reply: t.RightReply(),
		Links: t.ModesAndLinks().Links, Modes: snapshot.Octal(t.ModesAndLinks().Modes),
	}
	maps.Copy(c.Dconf, t.Solution.Dconf)
	for i, entry := range t.Solution.Files {
		name := "file-" + strconv.Itoa(i+1)
		c.Files[entry.Path], files[name] = name, entry.Source
	}
	encoded, err := text.JSON(c)
	files["change.json"] = tree.Bytes(encoded)
	return files, err
}

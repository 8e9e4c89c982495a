package harbor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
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
}

func solutionOf(t *task.Proved) (folder, error) {
	files := folder{}
	files.addEmbedded("", "solve.sh")
	c := change{
		Files: map[string]string{}, Deleted: append([]string{}, t.Solution.Deleted...),
		Folders: append([]string{}, t.Solution.Folders...), Dconf: map[string]string{},
	}
	maps.Copy(c.Dconf, t.Solution.Dconf)
	for i, entry := range t.Solution.Files {
		name := "files/" + strconv.Itoa(i+1)
		c.Files[entry.Path], files[name] = name, entry.Source
	}
	encoded, err := text.JSON(c)
	files["change.json"] = tree.Bytes(encoded)
	return files, err
}

// screenSolution looks for private keys and tokens in a solution, under the names and
// with the outcome that they would have in the seed.
func (m *member) screenSolution(ctx context.Context, t *task.Proved) error {
	files := new(tree.Plan)
	for _, entry := range t.Solution.Files {
		if err := files.Add(entry.Path, entry.Source, entry.Origin); err != nil {
			return err
		}
	}
	found, unsearched, err := secret.Search(ctx, files, m.allowSecrets)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(t.Solution.Dconf)) {
		if _, allowed := m.allowSecrets.Match("dconf" + key); !allowed {
			if match := secret.Find([]byte(t.Solution.Dconf[key])); match.Kind != "" {
				found = append(found, secret.Finding{Path: "dconf" + key, Match: secret.Match{Kind: match.Kind}})
			}
		}
	}
	if len(unsearched) > 0 {
		m.limitations = append(m.limitations, fmt.Sprintf("In the solution of %s these are damaged, encrypted or too large to unpack, "+
			"so the search for keys and tokens did not see all of them: %s.", t.Name, text.List(unsearched)))
	}
	switch {
	case len(found) == 0:
	case !m.App.Private:
		return fmt.Errorf("a dataset holds the solution, and %w", secret.Refusal(found, "the application's `allow_secrets`"))
	default:
		var names []string
		for _, one := range found {
			names = append(names, one.Path)
		}
		warning := fmt.Sprintf("In the solution of %s these seem to hold a private key or a token, which anybody who gets the dataset can read: %s.", t.Name, text.List(names))
		m.limitations = append(m.limitations, warning)
		m.findings.Add(finding.PrivateSolutionSecret, "%s", warning)
	}
	return nil
}

package pages

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/agentenv"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/catalog"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// artifact is a bundle or a dataset, with the report that its build wrote beside it.
type artifact struct {
	tasks     *catalog.Catalog
	reports   map[string]task.Report // by ENV/TASK
	isPrivate bool
	promptOf  func(task string) (string, error) // promptOf is nil for a dataset.
}

// reported is the part that the reports of a bundle and of a dataset's environment share.
type reported struct {
	Name    string
	Private bool
	Tasks   []task.Report
}

func openArtifact(folder string) (*artifact, error) {
	tasks, err := catalog.Open(folder)
	if err != nil {
		return nil, err
	} else if len(tasks.Names()) == 0 {
		return nil, fmt.Errorf("%s has no graded task; list one in the environment's `tasks`", folder)
	}
	a := &artifact{tasks: tasks, reports: map[string]task.Report{}}
	if !tasks.IsDataset {
		if a.promptOf, err = agentenv.Prompts(folder); err != nil {
			return nil, err
		}
	}
	top, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	// A split, or one task, lies up to two folders below its dataset.
	for range 3 {
		if a.readReport(top) || !tasks.IsDataset {
			break
		}
		top = filepath.Dir(top)
	}
	if len(a.reports) == 0 {
		// Nothing says that it may be shown, so it is not taken for public.
		a.isPrivate = true
	}
	return a, nil
}

func (a *artifact) readReport(folder string) bool {
	var report struct {
		Private      bool
		Environments []reported
		Result       reported `json:"normalized_result"`
	}
	data, err := os.ReadFile(folder + action.ReportSuffix)
	if err != nil || json.Unmarshal(data, &report) != nil {
		return false
	}
	a.isPrivate = report.Private || report.Result.Private
	for _, env := range append(report.Environments, report.Result) {
		for _, each := range env.Tasks {
			a.reports[env.Name+"/"+each.Name] = each
		}
	}
	return true
}

// described is what an artifact says of a task, besides its checks.
type described struct {
	Name, Prompt string
	task.Report
	HasReport bool
}

func (a *artifact) describe(name string, graded *grader.Task) (d described, err error) {
	d.Report, d.HasReport = a.reports[name]
	d.Name = name
	if !a.tasks.IsDataset {
		d.Prompt, err = a.promptOf(path.Base(name))
		return d, err
	}
	folder := filepath.Dir(filepath.Dir(graded.Script))
	prompt, err := os.ReadFile(filepath.Join(folder, "instruction.md"))
	if d.Prompt = strings.TrimSpace(string(prompt)); err != nil || d.HasReport {
		return d, err
	}
	var config struct{ Metadata map[string]string }
	_, err = toml.DecodeFile(filepath.Join(folder, "task.toml"), &config)
	d.Family, d.Metadata = config.Metadata["family"], config.Metadata
	return d, err
}

// facets are the values by which the index filters a task.
func (d described) facets() map[string][]string {
	facets := map[string][]string{"environment": {path.Dir(d.Name)}, "finding": d.Findings}
	if d.Family != "" {
		facets["family"] = []string{d.Family}
	}
	for key, value := range d.Metadata {
		if !slices.Contains([]string{"environment", "family"}, key) {
			facets["metadata"] = append(facets["metadata"], key+": "+value)
		}
	}
	slices.Sort(facets["metadata"])
	return facets
}

func pageName(task string) string { return "tasks/" + strings.Replace(task, "/", "--", 1) + ".html" }

package harbor

import (
	"errors"
	"strings"
	"sync"
	"text/template"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/collected"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// folderName is unambiguous, since no name has two hyphens in a row.
func folderName(env, task string) string { return env + "--" + task }

func (d *dataset) addTask(plan *tree.Plan, m *member, t *task.Proved) error {
	context := "../environment"
	if m.image.reference != "" {
		context = "../../" + imagesFolder + m.Name
	}
	script, err := m.Verifier(t, "/opt/agentpack/"+app.SeedFolder, context+"/app/seed.tar")
	if err != nil {
		return err
	}
	solution, err := solutionOf(t)
	if err != nil {
		return err
	}
	config, err := d.taskTOML(m, t)
	if err != nil {
		return err
	}
	top := folder{"task.toml": config, "instruction.md": tree.Text(t.Prompt + "\n"), "tests/verify.py": script}
	top.addEmbedded("tests/", "test.sh")
	name := folderName(m.Name, t.Name) + "/"
	return errors.Join(top.addTo(plan, name), m.image.taskContext().addTo(plan, name+"environment/"), solution.addTo(plan, name+"solution/"))
}

// taskConfig is what image/task.toml.tmpl is filled with.
type taskConfig struct {
	Name, NetworkMode string
	Image             string // It is empty unless the image is prebuilt.

	AgentSeconds, StartSeconds, CollectSeconds, GradeSeconds int
}

var taskTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("task.toml").Funcs(template.FuncMap{"quote": quote.String}).Parse(embedded("task.toml.tmpl")))
})

const (
	// marginSeconds is added to each wait, so that our own outcome comes before Harbor's timeout, which is an error.
	marginSeconds = 120
	// packSeconds lets a slow disk pack a home that is at every limit.
	packSeconds = 600
)

func (d *dataset) taskTOML(m *member, t *task.Proved) (tree.Source, error) {
	var config strings.Builder
	err := taskTemplate().Execute(&config, taskConfig{
		Name: m.Name + "/" + t.Name, NetworkMode: d.networkMode(), Image: m.image.reference,
		AgentSeconds:   m.Timeouts.Agent,
		StartSeconds:   m.Timeouts.Ready + marginSeconds,
		CollectSeconds: 3*m.Timeouts.Settle + packSeconds,
		GradeSeconds:   collected.MaxGradingSeconds + marginSeconds,
	})
	return tree.Text(config.String()), err
}

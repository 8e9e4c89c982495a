package harbor

import (
	"maps"
	"strings"
	"sync"
	"text/template"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/environment"
	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/collected"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// folderName is unambiguous, since no name has two hyphens in a row.
func folderName(env, task string) string { return env + "--" + task }

func (d *dataset) addTask(plan *tree.Plan, m *member, t *task.Proved) error {
	into, context := d.splitOf(m, t), "../environment"
	if m.image.reference != "" {
		context = strings.Repeat("../", 2+strings.Count(into.folder(), "/")) + imagesFolder + m.Name
	}
	script, err := m.Verifier(t, environment.Shipping{
		InDataset: true,
		Seeds:     []string{"/opt/agentpack/" + app.SeedFolder, context + "/app/seed.tar"}, ByProgress: d.Reward == grader.ByProgress,
	})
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
	taskContext, err := m.contextOf(t)
	if err != nil {
		return err
	}
	top := folder{"task.toml": config, "instruction.md": tree.Text(t.Prompt + "\n"), "tests/verify.py": script}
	top.addEmbedded("tests/", "test.sh")
	for prefix, part := range map[string]folder{"environment/": taskContext, "solution/": solution} {
		for name, content := range part {
			top[prefix+name] = content
		}
	}
	name := folderName(m.Name, t.Name)
	if into.digests[name], err = harborDigest(top); err != nil {
		return err
	}
	return top.addTo(plan, into.folder()+name+"/")
}

// taskConfig is what image/task.toml.tmpl is filled with.
type taskConfig struct {
	Name, NetworkMode string
	Image             string // Image is empty unless the image is prebuilt.
	Start             string // Start is where the container gets the task's own start, or else is empty.
	ReadsReply        bool
	Metadata          map[string]string
	Resources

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
	metadata := map[string]string{"environment": m.Name}
	if t.Family != "" {
		metadata["family"] = t.Family
	}
	maps.Copy(metadata, t.Metadata)
	start := ""
	if t.Start.IsOwn() {
		start = startInImage
	}
	var config strings.Builder
	err := taskTemplate().Execute(&config, taskConfig{
		Name: d.Organization + "/" + folderName(m.Name, t.Name), NetworkMode: d.networkMode(), Image: m.image.reference,
		ReadsReply: t.ReadsReply(), Metadata: metadata, Resources: d.Resources, Start: start,
		AgentSeconds:   m.AgentSeconds(t),
		StartSeconds:   m.readySeconds() + marginSeconds,
		CollectSeconds: 3*m.Timeouts.Settle + packSeconds,
		GradeSeconds:   collected.MaxGradingSeconds + marginSeconds,
	})
	return tree.Text(config.String()), err
}

package harbor

import (
	"embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

//go:embed image
var imageFiles embed.FS

// packagesFolder is where an image keeps the input of each step.
const packagesFolder = "/opt/agentpack-packages/"

// shipped undoes the CRLF that a checkout on Windows may have given an embedded file.
func shipped(code string) tree.Source { return tree.Text(text.Newlines(code)) }

func embedded(name string) string {
	content, err := imageFiles.ReadFile("image/" + name)
	if err != nil {
		panic(err) // The names are constants.
	}
	return text.Newlines(string(content))
}

// folder is files by their path within it.
type folder map[string]tree.Source

func (f folder) addEmbedded(prefix string, names ...string) {
	for _, name := range names {
		f[prefix+name] = tree.Text(embedded(name))
	}
}

func (f folder) addTo(plan *tree.Plan, prefix string) error {
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if err := plan.Add(prefix+path, f[path], prefix+path); err != nil {
			return err
		}
	}
	return nil
}

// folderName is unambiguous, since no name has two hyphens in a row.
func folderName(env, task string) string { return env + "--" + task }

func (d *dataset) addTasks(plan *tree.Plan, m *member, grader step) error {
	desktop, err := d.desktopContext(m)
	if err != nil {
		return err
	}
	for _, t := range m.Proofs.Tasks {
		tests := d.context("grader.Dockerfile", grader)
		tests.addEmbedded("", "test.sh", "grade.py")
		script, err := m.Verifier(t)
		if err != nil {
			return t.Blame(err)
		}
		tests["verify.py"] = script
		solution, err := solutionOf(t)
		if err != nil {
			return t.Blame(err)
		}
		top := folder{"task.toml": tree.Text(d.taskTOML(m, t)), "instruction.md": tree.Text(t.Prompt + "\n")}
		name := folderName(m.Name, t.Name) + "/"
		err = errors.Join(top.addTo(plan, name), desktop.addTo(plan, name+"environment/"), tests.addTo(plan, name+"tests/"), solution.addTo(plan, name+"solution/"))
		if err != nil {
			return err
		}
	}
	return nil
}

// context starts a build context: a Dockerfile that runs the steps and then goes on as the embedded one.
func (d *dataset) context(rest string, steps ...step) folder {
	files := folder{}
	files.addEmbedded("packages/", "install.sh")
	var dockerfile strings.Builder
	fmt.Fprintf(&dockerfile, "FROM %s\nUSER root\nCOPY packages/install.sh %s\n", d.BaseImage, packagesFolder)
	for _, s := range steps {
		fmt.Fprintf(&dockerfile, "COPY packages/%[2]s %[1]s%[2]s\nRUN sh %[1]sinstall.sh %[1]s%[2]s\n", packagesFolder, s.name)
		for name, source := range s.files {
			files["packages/"+s.name+"/"+name] = source
		}
	}
	files["Dockerfile"] = tree.Text(dockerfile.String() + "\n" + embedded(rest))
	return files
}

func (d *dataset) desktopContext(m *member) (folder, error) {
	files := d.context("desktop.Dockerfile", m.steps...)
	files.addEmbedded("app/", "desktop.py", "chromium.sh", "xdotool.sh")
	manifest, err := text.JSON(m.Manifest())
	files["app/"+app.ManifestFile], files["app/"+app.RuntimeFile] = tree.Bytes(manifest), app.Runtime()
	files["app/launch.sh"] = tree.Text(m.App.Launch.Script() + "\n")
	for _, entry := range m.App.Seed.Entries() {
		files["app/"+app.SeedFolder+"/"+entry.Path] = entry.Source
	}
	return files, err
}

// marginSeconds is added to each wait, so that our own message comes before Harbor's timeout.
const marginSeconds = 120

func (d *dataset) taskTOML(m *member, t *task.Proved) string {
	return fmt.Sprintf(embedded("task.toml.tmpl"),
		quote.String(m.Name+"/"+t.Name), m.Timeouts.Agent, quote.String(d.NetworkMode),
		m.Timeouts.Ready+marginSeconds, 3*m.Timeouts.Settle+marginSeconds)
}

// Package agentenv plans an agentenv bundle: one computer app, and its tasks.
package agentenv

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/environment"
	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
	"github.com/agentpack/rules_agentpack/engine/internal/task/verifier"
)

const (
	skillFile     = "SKILL.md"
	installScript = "install-package.sh"
)

// Every bundle of a build shares these.
var (
	viewsSource = sync.OnceValue(func() tree.Source { return tree.Shared(text.Newlines(view.Python)) })
	filesSource = sync.OnceValue(func() tree.Source { return tree.Shared(text.Newlines(verifier.FilesModule())) })
)

type bundle struct {
	*app.App
	env         *environment.Environment
	name, title string
	proofs      *task.Proofs
	limitations []string
}

// Build is the builder of desktop_env.
func Build(ctx context.Context, request *action.Request) (*action.Result, error) {
	var spec environment.Spec
	if err := request.Spec(&spec); err != nil {
		return nil, err
	}
	env, err := environment.FromRule(ctx, spec, request)
	if err != nil {
		return nil, err
	}
	if len(env.App.Services) > 0 {
		request.Findings.Add(finding.NotForAgentenv, "%s", servicesNotice)
	}
	return Plan(env)
}

// Plan lays an environment out as a bundle.
func Plan(env *environment.Environment) (*action.Result, error) {
	a := env.App
	b := &bundle{App: a, env: env, name: env.Name, title: env.Title, proofs: env.Proofs}
	b.limitations = slices.Concat(b.ownLimitations(), a.Limitations, b.proofs.Limitations, b.uncarried())
	files, err := b.files()
	if err != nil {
		return nil, err
	}
	report, err := b.report(files)
	if err != nil {
		return nil, err
	}
	result := &action.Result{
		Artifact: tree.Artifact{Folder: files}, Private: a.Private,
		Report: func() any { return report },
	}
	if a.Private {
		result.NextStep = privateNotice
	}
	return result, nil
}

// hasData reports whether there is anything to read or to reset.
func (b *bundle) hasData() bool { return len(b.Paths) > 0 || len(b.env.DconfOwned) > 0 }

func (b *bundle) folder() string { return "envs/" + b.name + "/" }

func (b *bundle) files() (*tree.Plan, error) {
	manifest, err := text.JSON(b.env.Manifest())
	files := new(tree.Plan)
	add := func(path string, source tree.Source) { err = errors.Join(err, files.Add(path, source, path)) }
	folder := b.folder()
	add("README.md", tree.Text(b.readme()))
	add("tasks/smoke.json", tree.Text(fmt.Sprintf(smokeTask, quote.String(b.name))))
	add(folder+"env.toml", tree.Text(fmt.Sprintf(envTOML, quote.String(classFile(b.name)+":"+className(b.name)))))
	add(folder+classFile(b.name), tree.Text(b.class()))
	add(folder+skillFile, tree.Text(b.skill()))
	add(folder+app.ManifestFile, tree.Bytes(manifest))
	add(folder+app.RuntimeFile, app.Runtime())
	if b.hasData() {
		add(folder+view.PythonFile, viewsSource())
		add(folder+verifier.FilesModuleName, filesSource())
	}
	for i, source := range b.Install.Sources {
		if _, shared := files.Get(folder + b.keyFile(i)); !shared {
			add(folder+b.keyFile(i), tree.Bytes(source.Key))
		}
	}
	if file := b.Install.File; file != nil {
		var replace string
		if file.Replaced {
			replace = "sh " + apt.ReplaceScriptFile + ` "$package" ` + quote.Shell(file.DependsField()) + "\n"
			add(folder+apt.ReplaceScriptFile, tree.Text(text.Newlines(apt.ReplaceScript)))
		}
		add(folder+installScript, tree.Text(fmt.Sprintf(installCommands, quote.Shell(b.downloadPath()), replace)))
	}
	for _, entry := range b.Seed.Entries() {
		add(folder+app.SeedFolder+"/"+entry.Path, entry.Source)
	}
	b.addServices(add)
	taskErr := cmp.Or(b.addTasks(add), b.addTraining(add))
	return files, cmp.Or(taskErr, err)
}

const envTOML = `type = "computer_app"
module = %s
computer = "ubuntu-24.04"
driver = "reference"
`

const smokeTask = `[
  {
    "id": "env",
    "type": "deploy_env",
    "env_id": %s
  }
]
`

const installCommands = `#!/bin/sh
# agentenv runs this as root, in the app's folder, once the package's dependencies are installed.
set -eu
package=%s
%sDEBIAN_FRONTEND=noninteractive dpkg -i "$package"
rm -f "$package"
`

func (b *bundle) downloadPath() string { return "vendor/" + b.Install.File.Name }

// keyFile is the path, in the environment's folder, of a source's key. Sources
// with one key share its file.
func (b *bundle) keyFile(source int) string {
	var distinct []apt.Key
	numberOf := func(key apt.Key) int {
		return 1 + slices.IndexFunc(distinct, func(other apt.Key) bool { return bytes.Equal(key, other) })
	}
	for _, other := range b.Install.Sources {
		if numberOf(other.Key) == 0 {
			distinct = append(distinct, other.Key)
		}
	}
	key, name := b.Install.Sources[source].Key, b.name
	if number := numberOf(key); number > 1 {
		name = fmt.Sprintf("%s-%d", name, number)
	}
	return "apt-keys/" + name + key.Extension()
}

func (b *bundle) aptPackages() []string {
	packages := b.Install.Apt()
	if len(b.env.DconfOwned) > 0 && !slices.Contains(packages, "dconf-cli") {
		packages = append(packages, "dconf-cli")
	}
	return packages
}

// ownLimitations follow from how the bundle works, whatever it was made from.
func (b *bundle) ownLimitations() []string {
	var limitations []string
	add := func(applies bool, limitation string) {
		if applies {
			limitations = append(limitations, limitation)
		}
	}
	add(b.Private, privateNotice)
	add(len(b.Services) > 0, servicesNotice)
	add(b.Launch.HasElectron(), "Chromium's sandbox is off (--no-sandbox), because Electron cannot start with it in the computer's container.")
	add(b.Install.File != nil, "agentenv downloads the package from its URL, and refuses a file with another SHA-256. "+
		"If the vendor's site blocks scripts, point the URL at a copy that you are allowed to keep. "+
		"Check that the package's licence, a trial's included, permits this use.")
	add(!b.hasData(), "The application owns no files, so the environment has no seed and no data operations.")
	return limitations
}

const privateNotice = "This bundle holds private data from a recording. Keep it on your machine, and do not publish it."

// Package harbor lays environments out as a dataset for Harbor: a folder with one
// folder for each task.
//
// A task's folder has three parts. environment/ is the build context of the
// agent's container, and is the same for all tasks of an environment, so that they
// share an image. tests/ is the context of a second container, which grades a copy
// of the owned files and is the only one to hold the answer. solution/ is for
// Harbor's oracle agent.
//
// The programs in those containers are the files of image/. They are the same in
// every dataset, and read what differs from data files beside them.
package harbor

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/environment"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// spec is the attributes of harbor_dataset.
type spec struct {
	BaseImage      string            `json:"base_image"`
	Envs           []envSpec         `json:"envs"`
	NetworkMode    string            `json:"network_mode"`
	PackageMirrors map[string]string `json:"package_mirrors"`
}

type envSpec struct {
	Policy finding.Policy   `json:"policy"`
	Spec   environment.Spec `json:"spec"`
}

// member is an environment of the dataset.
type member struct {
	*environment.Environment
	label    string
	findings *finding.List

	steps []step // They install the packages of the agent's image.
}

type dataset struct {
	spec
	members  []*member
	packages *packages
	private  bool
}

const imageReference = `^[A-Za-z0-9][A-Za-z0-9._:/@-]*$`

// Build is the builder of harbor_dataset.
func Build(ctx context.Context, request *action.Request) (*action.Result, error) {
	d := new(dataset)
	err := request.Spec(&d.spec)
	if err != nil {
		return nil, err
	}
	if !regexp.MustCompile(imageReference).MatchString(d.BaseImage) {
		return nil, fmt.Errorf("`base_image` is %q; name an image as FROM does, such as ubuntu:24.04", d.BaseImage)
	}
	if d.packages, err = openPackages(request.Set(LockSet), d.PackageMirrors, request.Label); err != nil {
		return nil, err
	}
	if d.packages.lock != nil && !d.baseIsPinned() {
		request.Findings.Add(finding.BaseImageNotPinned, "the packages are locked, but %s can change; add @sha256:... to `base_image`", d.BaseImage)
	}
	if d.members, err = readMembers(ctx, d.Envs, request); err != nil {
		return nil, err
	}
	d.members = slices.DeleteFunc(d.members, func(m *member) bool {
		if len(m.Proofs.Tasks) == 0 {
			request.Findings.Add(finding.EnvWithoutTasks, "%s has no tasks, so it is left out", m.label)
		}
		return len(m.Proofs.Tasks) == 0
	})
	if len(d.members) == 0 {
		return nil, errors.New("`envs` has no tasks, and Harbor runs nothing else; name a desktop_env with `tasks`")
	}
	return d.plan()
}

func (d *dataset) baseIsPinned() bool { return strings.Contains(d.BaseImage, "@") }

func readMembers(ctx context.Context, envs []envSpec, request *action.Request) ([]*member, error) {
	var members []*member
	for i, env := range envs {
		label := env.Spec.Label
		own, err := requestOf(request, fmt.Sprintf("%d/", i), label, env.Policy)
		if err != nil {
			return nil, action.Blame(label, err)
		}
		built, err := environment.FromRule(ctx, env.Spec, own)
		if err != nil {
			return nil, action.Blame(label, err)
		}
		if at := slices.IndexFunc(members, func(other *member) bool { return other.Name == built.Name }); at >= 0 {
			return nil, fmt.Errorf("%s and %s are both named %q; give one another `env_name`", members[at].label, label, built.Name)
		}
		members = append(members, &member{Environment: built, label: label, findings: request.Findings})
	}
	return members, nil
}

// requestOf is the request as one environment's own action would have it.
func requestOf(request *action.Request, prefix, label string, policy finding.Policy) (own *action.Request, err error) {
	own = &action.Request{Kind: request.Kind, Label: label}
	for _, set := range request.Sets {
		if id, ok := strings.CutPrefix(set.ID, prefix); ok {
			renamed := *set
			renamed.ID = id
			own.Sets = append(own.Sets, &renamed)
		}
	}
	own.Findings, err = request.Findings.For(label, policy)
	return own, err
}

func (d *dataset) plan() (*action.Result, error) {
	grader, err := d.packages.graderStep()
	if err != nil {
		return nil, err
	}
	files := new(tree.Plan)
	for _, m := range d.members {
		d.private = d.private || m.App.Private
		if m.steps, err = d.packages.desktopSteps(m); err != nil {
			return nil, err
		}
		m.steps = append([]step{grader}, m.steps...)
		if err := d.addTasks(files, m, grader); err != nil {
			return nil, action.Blame(m.label, err)
		}
	}
	report := d.report()
	result := &action.Result{Artifact: tree.Artifact{Folder: files}, Private: d.private, Report: func() any { return report }}
	if d.private {
		result.NextStep = privateNotice
	}
	return result, files.Add("README.md", tree.Text(readme(report)), "the dataset's README")
}

// Package harbor lays environments out as a dataset for Harbor: a folder with one
// folder for each task.
//
// A task's folder has three parts. environment/ is the build context of the image, which
// all tasks of an environment share, or names that image if it is prebuilt. The image has
// the application and the grader's program. tests/ holds the answer, and goes only to a second
// container of that image, which grades a copy of the owned files. solution/ is for Harbor's
// oracle agent.
//
// The programs in those containers are the files of image/. They are the same in
// every dataset, and read what differs from data files beside them.
package harbor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/environment"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// spec is the attributes of harbor_dataset.
type spec struct {
	imageSpec
	publishingSpec
	Reward          string            `json:"reward"`
	Envs            []envSpec         `json:"envs"`
	HasPrivateInput bool              `json:"private"`
	NetworkMode     string            `json:"network_mode"`
	PackageMirrors  map[string]string `json:"package_mirrors"`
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

	steps []step // The steps install the packages of the member's image.
	image *image
}

type dataset struct {
	spec
	members  []*member
	splits   []*split
	packages *packages
	private  bool
}

// Build is the builder of harbor_dataset.
func Build(ctx context.Context, request *action.Request) (*action.Result, error) {
	d := new(dataset)
	err := request.Spec(&d.spec)
	if err != nil {
		return nil, err
	}
	if err := d.complete(); err != nil {
		return nil, err
	}
	if d.splits, err = d.check(); err != nil {
		return nil, err
	}
	if d.packages, err = openPackages(request.Set(LockSet), d.PackageMirrors, request.Label); err != nil {
		return nil, err
	}
	if d.packages.lock != nil && !isPinned(d.BaseImage) {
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
	d.private = d.HasPrivateInput
	for _, m := range d.members {
		d.private = d.private || m.App.Private
		if err := m.refuseFailingOracles(ctx); err != nil {
			return nil, err
		}
	}
	return d.plan(request.Findings)
}

func isPinned(image string) bool { return strings.Contains(image, "@") }

// networkMode keeps an agent from sending a private recording anywhere, unless the user has chosen otherwise.
func (d *dataset) networkMode() string {
	switch {
	case d.NetworkMode != "":
		return d.NetworkMode
	case d.private:
		return "no-network"
	}
	return "public"
}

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

func (d *dataset) plan(findings *finding.List) (*action.Result, error) {
	files := new(tree.Plan)
	for _, m := range d.members {
		var err error
		if m.steps, err = d.packages.steps(m); err != nil {
			return nil, err
		}
		d.refuseSnaps(m)
		if m.image, err = d.imageOf(m); err != nil {
			return nil, action.Blame(m.label, err)
		}
		for _, t := range m.Proofs.Tasks {
			if err := d.addTask(files, m, t); err != nil {
				return nil, t.Blame(err)
			}
		}
	}
	if d.Images != "" {
		if err := d.addPrebuilt(files); err != nil {
			return nil, err
		}
	}
	if err := d.addManifests(files, findings); err != nil {
		return nil, err
	}
	report := d.report()
	result := &action.Result{Artifact: tree.Artifact{Folder: files}, Private: d.private, NextStep: d.nextStep(report), Report: func() any { return report }}
	return result, files.Add("README.md", tree.Text(readme(report)), "the dataset's README")
}

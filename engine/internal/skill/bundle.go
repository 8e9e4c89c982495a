package skill

import (
	"context"
	"errors"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
)

type bundleSpec struct {
	SkillName         string        `json:"skill_name"`
	ExplicitOnly      bool          `json:"explicit_only"`
	AllowSecrets      tree.Patterns `json:"allow_secrets"`
	AllowMissingLinks tree.Patterns `json:"allow_missing_links"`
}

const reportFormat = 1

// Report is the content of a skill's <name>.report.json.
type Report struct {
	Format       int      `json:"format"`
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	ExplicitOnly bool     `json:"explicit_only"`
	Files        []string `json:"files"`
	LeftOut      []string `json:"left_out"`
}

// Report describes the skill.
func (s *Skill) Report() Report {
	return Report{
		Format: reportFormat, Name: s.Name, Description: s.Description, ExplicitOnly: !s.ImplicitOnCodex && !s.ImplicitOnClaudeCode,
		Files: s.Files.Paths(), LeftOut: s.LeftOut,
	}
}

// Result is the skill as an action's artifact.
func (s *Skill) Result() *action.Result {
	return &action.Result{
		Artifact: tree.Artifact{Folder: s.Files},
		NextStep: "install it with `agentpack skill register`",
		Report:   func() any { return s.Report() },
	}
}

// BuildBundle is the builder of skill_bundle.
func BuildBundle(ctx context.Context, request *action.Request) (*action.Result, error) {
	var spec bundleSpec
	if err := request.Spec(&spec); err != nil {
		return nil, err
	}
	if err := spec.AllowMissingLinks.Check("allow_missing_links"); err != nil {
		return nil, err
	}
	files, err := request.Set("srcs").Plan()
	if err != nil {
		return nil, err
	}
	skill, err := Load(files, spec.ExplicitOnly, request.Findings)
	if err != nil {
		return nil, err
	}
	if skill.Name != spec.SkillName {
		return nil, fmt.Errorf("%s has the name %q, but its folder would be %q, and hosts need the two equal; set skill_name = %q",
			MainFile, skill.Name, spec.SkillName, skill.Name)
	}
	if err := errors.Join(portable.Twins(skill.Files.Entries())...); err != nil {
		return nil, err
	}
	skill.checkLinks(spec.AllowMissingLinks, request.Findings)
	findings, unsearched, err := secret.Search(ctx, skill.Files, spec.AllowSecrets)
	if err != nil {
		return nil, err
	}
	for _, path := range unsearched {
		request.Findings.Add(finding.SecretSearchIncomplete, "%s is damaged, encrypted or too large to unpack, so not all of it was searched for keys and tokens", path)
	}
	return skill.Result(), secret.Refusal(findings, "allow_secrets")
}

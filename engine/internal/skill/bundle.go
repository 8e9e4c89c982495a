package skill

import (
	"context"
	"errors"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// shippingSpec is the attributes that skill_bundle and skill_set share.
type shippingSpec struct {
	AllowSecrets      tree.Patterns `json:"allow_secrets"`
	AllowMissingLinks tree.Patterns `json:"allow_missing_links"`
}

type bundleSpec struct {
	shippingSpec
	SkillName    string `json:"skill_name"`
	ExplicitOnly bool   `json:"explicit_only"`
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
	if err := CheckFolderName(spec.SkillName); err != nil {
		return nil, fmt.Errorf("%w; rename the target or set skill_name", err)
	}
	files, err := request.Set("srcs").Plan()
	if err != nil {
		return nil, err
	}
	skill, err := Load(files, Options{Folder: spec.SkillName, ExplicitOnly: spec.ExplicitOnly}, request.Findings)
	if err != nil {
		return nil, err
	}
	alone := new(Set)
	if err := alone.Add(skill, request.Label); err != nil {
		return nil, err
	}
	skill.checkLinks(alone, spec.AllowMissingLinks)
	return skill.Result(), spec.check(ctx, skill.Files, request.Findings)
}

// check refuses files that must not ship, or would not arrive on every system.
func (spec shippingSpec) check(ctx context.Context, files *tree.Plan, findings *finding.List) error {
	if err := errors.Join(append(portable.Twins(files.Entries()), spec.AllowMissingLinks.Check("allow_missing_links"))...); err != nil {
		return err
	}
	CheckSettingsTemplates(files, findings)
	return RefuseSecrets(ctx, files, spec.AllowSecrets, findings)
}

// RefuseSecrets fails if a file that is not allowed holds a key or a token.
func RefuseSecrets(ctx context.Context, files *tree.Plan, allowed tree.Patterns, findings *finding.List) error {
	secrets, unsearched, err := secret.Search(ctx, files, allowed)
	if err != nil {
		return err
	}
	for _, path := range unsearched {
		findings.Add(finding.SecretSearchIncomplete, "%s is damaged, encrypted or too large to unpack, so not all of it was searched for keys and tokens", path)
	}
	return secret.Refusal(secrets, "allow_secrets")
}

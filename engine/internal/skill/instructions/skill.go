package instructions

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

var (
	//go:embed skill/body.md
	skillBody string
	//go:embed skill/session.sh
	skillScript string
)

// describe puts a skill's or a bundle's description on one line.
func describe(written string) string {
	return cmp.Or(strings.Join(strings.Fields(written), " "),
		"Brings the team's instructions into this conversation, only when the user asks for them.")
}

type skillSpec struct {
	Library     librarySpec `json:"library"`
	SkillName   string      `json:"skill_name"`
	Description string      `json:"description"`
}

// BuildSkill is the builder of instructions_skill.
func BuildSkill(ctx context.Context, request *action.Request) (*action.Result, error) {
	var spec skillSpec
	if err := request.Spec(&spec); err != nil {
		return nil, err
	}
	if err := skill.CheckName(spec.SkillName); err != nil {
		return nil, fmt.Errorf("%w; rename the target or set skill_name", err)
	}
	library, content, err := gather(ctx, request, spec.Library)
	if err != nil {
		return nil, err
	}
	main, err := skillDocument(spec, library)
	files := new(tree.Plan)
	if err := errors.Join(err,
		files.Add(skill.MainFile, tree.Text(main), "the engine"),
		files.Add("scripts/session", tree.Text(skillScript), "the engine"),
		files.Add(LibraryFile, tree.Bytes(content), "the engine"),
	); err != nil {
		return nil, err
	}
	built, err := skill.Load(files, true, request.Findings)
	if err != nil {
		return nil, err
	}
	result := built.Result()
	result.Report = func() any {
		return struct {
			skill.Report
			Library libraryReport `json:"library"`
		}{built.Report(), library.report()}
	}
	return result, nil
}

// skillDocument holds no instruction text, so loading the skill delivers none.
func skillDocument(spec skillSpec, library *Library) (string, error) {
	front, err := yaml.Marshal(struct{ Name, Description string }{spec.SkillName, describe(spec.Description)})
	return fmt.Sprintf("---\n%s---\n\n%s\n## Domains\n\n- Known: %s\n- Default: %s\n",
		front, text.Newlines(skillBody), codeList(library.Domains), codeList(library.DefaultDomains)), err
}

func codeList(domains []string) string {
	if len(domains) == 0 {
		return "none"
	}
	return "`" + strings.Join(domains, "`, `") + "`"
}

package instructions

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

var (
	//go:embed skill/body.md
	skillBody string
	//go:embed skill/session.sh
	shellScript string
	//go:embed skill/session.ps1
	powerShellScript string
)

// describe puts a skill's or a bundle's description on one line.
func describe(written string) string {
	return cmp.Or(strings.Join(strings.Fields(written), " "),
		"Brings the team's instructions into this conversation, only when the user asks for them.")
}

type skillSpec struct {
	Library     LibrarySpec `json:"library"`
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
	files := new(tree.Plan)
	if err := errors.Join(
		files.Add("scripts/session", tree.Text(shellScript), "the engine"),
		files.Add("scripts/session.ps1", tree.Text(text.Newlines(powerShellScript)), "the engine"),
		files.Add(LibraryFile, tree.Bytes(content), "the engine"),
	); err != nil {
		return nil, err
	}
	front := frontMatter{Name: spec.SkillName, Description: describe(spec.Description)}
	// Claude Code then asks for no approval of the commands that the body spells out.
	front.allow(`Bash(sh "${CLAUDE_SKILL_DIR}/scripts/session" *)`)
	front.allow(`Bash(sh ${CLAUDE_SKILL_DIR}/scripts/session *)`)
	front.allow(`PowerShell(powershell -NoProfile -ExecutionPolicy Bypass -File "${CLAUDE_SKILL_DIR}/scripts/session.ps1" *)`)
	built, err := loadSkill(front, skillBody, library, files, request.Findings)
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

type frontMatter struct {
	Name, Description string
	allowedTools      []string
}

func (f *frontMatter) allow(tool string) { f.allowedTools = append(f.allowedTools, tool) }

func (f *frontMatter) String() string {
	// Three hyphens would end the front matter for Claude Code, so they are written with an escape.
	description := strings.ReplaceAll(quote.String(f.Description), "--", `-\x2d`)
	return fmt.Sprintf("---\nname: %s\ndescription: %s\nallowed-tools: %s\n---\n",
		quote.String(f.Name), description, quote.String(strings.Join(f.allowedTools, " ")))
}

// loadSkill completes files to an explicit-only skill. Its SKILL.md holds no instruction
// text, so loading the skill delivers none.
func loadSkill(front frontMatter, body string, library *Library, files *tree.Plan, findings *finding.List) (*skill.Skill, error) {
	main := fmt.Sprintf("%s\n%s\n## Domains\n\n- Known: %s\n- Default: %s\n",
		&front, text.Newlines(body), codeList(library.Domains), codeList(library.DefaultDomains))
	if err := files.Add(skill.MainFile, tree.Text(main), "the engine"); err != nil {
		return nil, err
	}
	return skill.Load(files, skill.Options{ExplicitOnly: true}, findings)
}

func codeList(domains []string) string {
	if len(domains) == 0 {
		return "none"
	}
	return "`" + strings.Join(domains, "`, `") + "`"
}

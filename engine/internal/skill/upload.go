package skill

import (
	"context"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/zipwrite"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

var (
	formatKeys = []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
	xmlTag     = regexp.MustCompile(`</?[A-Za-z][^<>]*>`)
)

// LoadBuilt reads the output of a skill_bundle or a skill_set. Its own target has judged its findings.
func LoadBuilt(output *action.FileSet) ([]*Skill, error) {
	files, err := output.Place()
	if err != nil {
		return nil, err
	}
	if _, alone := files.Get(MainFile); alone {
		loaded, err := Load(files, Options{Folder: path.Base(output.Inputs[0].Name)}, new(finding.List))
		return []*Skill{loaded}, err
	}
	set, err := LoadSet(files, nil, new(finding.List))
	if err != nil {
		return nil, err
	}
	return set.Skills, nil
}

// BuildZip is the builder of a skill_bundle's <name>.zip and a skill_set's <name>.zips.
func BuildZip(ctx context.Context, request *action.Request) (*action.Result, error) {
	var spec struct {
		IsSet bool `json:"is_set"`
	}
	if err := request.Spec(&spec); err != nil {
		return nil, err
	}
	skills, err := LoadBuilt(request.Set("skills"))
	if err != nil {
		return nil, err
	}
	zips := new(tree.Plan)
	for _, member := range skills {
		for _, obstacle := range member.uploadObstacles() {
			request.Findings.Add(finding.SkillUploadDoubtful, "%s: claude.ai is reported to refuse %s", member.Folder, obstacle)
		}
		if err := zips.Add(member.Folder+".zip", member.zip(ctx), member.Folder); err != nil {
			return nil, err
		}
	}
	artifact := tree.Artifact{Folder: zips}
	if !spec.IsSet {
		artifact = tree.Artifact{File: skills[0].zip(ctx)}
	}
	return &action.Result{
		Artifact: artifact,
		NextStep: "upload it among the skills of claude.ai",
		Report:   func() any { return map[string]any{"format": reportFormat, "skills": (&Set{Skills: skills}).Reports()} },
	}, nil
}

// zip has the skill's folder at its root, as claude.ai wants it.
func (s *Skill) zip(ctx context.Context) tree.Source {
	var members []zipwrite.Member
	for _, entry := range s.Files.Entries() {
		members = append(members, zipwrite.Member{Path: s.Folder + "/" + entry.Path, Source: entry.Source})
	}
	return tree.Stream(func(out io.Writer) error {
		_, _, err := zipwrite.Write(ctx, out, members, zipwrite.Options{NewInspector: func() zipwrite.Inspector { return noInspector{io.Discard} }})
		return err
	})
}

// noInspector looks at nothing, since the skill's own target has searched its files.
type noInspector struct{ io.Writer }

func (noInspector) Finish() string { return "" }

func (s *Skill) uploadObstacles() (obstacles []string) {
	if strings.Contains(strings.ToLower(s.Name), "claude") {
		obstacles = append(obstacles, `a name with "claude" in it; rename the skill`)
	}
	if tag := xmlTag.FindString(s.Description); tag != "" {
		obstacles = append(obstacles, "a description with a tag such as "+tag+"; write it without the angle brackets")
	}
	for key := range pairs(s.main.keys) {
		if !slices.Contains(formatKeys, key.Value) {
			obstacles = append(obstacles, "the front matter key "+key.Value+"; upload a skill that lacks it")
		}
	}
	for _, file := range nestedMainFiles(s.Files) {
		obstacles = append(obstacles, "a second "+MainFile+"; rename "+file)
	}
	return obstacles
}

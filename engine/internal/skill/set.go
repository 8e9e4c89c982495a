package skill

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// listingCharacters is about what Codex and Claude Code list of all the user's skills, with
// their default models. Beyond it they drop descriptions, and Codex at last whole skills.
const listingCharacters = 20_000

// Set is skills that lie side by side, each in the folder of its name, as hosts keep them.
type Set struct {
	Skills []*Skill
	Files  tree.Plan
	Strays []string // the files that LoadSet found in no skill

	origins map[string]string // by folded name, both of the folder and of the front matter
}

// LoadSet loads every skill among files, at any depth. explicitOnly matches their folders' names.
func LoadSet(files *tree.Plan, explicitOnly tree.Patterns, findings *finding.List) (*Set, error) {
	if _, found := files.Get(MainFile); found {
		return nil, fmt.Errorf("%s is at the top, so this is one skill; use skill_bundle, or set strip_prefix to the folder above", MainFile)
	}
	set, folders := new(Set), map[string]*tree.Plan{}
	for _, entry := range files.Entries() {
		folder := skillFolderOf(files, entry.Path)
		if folder == "" {
			if !IsLitter(entry.Path) {
				CheckStray(entry.Path, findings)
				set.Strays = append(set.Strays, entry.Path)
			}
			continue
		}
		if folders[folder] == nil {
			folders[folder] = new(tree.Plan)
		}
		if err := folders[folder].Add(entry.Path[len(folder)+1:], entry.Source, entry.Origin); err != nil {
			return nil, err
		}
	}
	if len(folders) == 0 {
		return nil, fmt.Errorf("no folder has a %s; every skill needs one at its top", MainFile)
	}
	var faults []error
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		options := Options{Folder: path.Base(folder), Where: folder + ": "}
		_, options.ExplicitOnly = explicitOnly.Match(options.Folder)
		loaded, err := Load(folders[folder], options, findings)
		if err == nil {
			err = CheckFolderName(options.Folder)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", folder, err))
		} else {
			faults = append(faults, set.Add(loaded, folder))
		}
	}
	return set, errors.Join(faults...)
}

// CheckStray takes a file that is in no skill, and refuses it if it was meant to make its folder one.
func CheckStray(file string, findings *finding.List) {
	if strings.EqualFold(path.Base(file), MainFile) {
		findings.Add(finding.SkillNotLoaded, "%s makes no skill, since hosts look for %s, spelled just so; rename it", file, MainFile)
	}
}

// skillFolderOf is the outermost folder around a file that has a MainFile, or "" if there is none.
func skillFolderOf(files *tree.Plan, file string) (folder string) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if _, found := files.Get(dir + "/" + MainFile); found && !IsLitter(dir) {
			folder = dir
		}
	}
	return folder
}

// Add takes in a skill whose name is new. origin says where it comes from.
func (s *Set) Add(loaded *Skill, origin string) error {
	if s.origins == nil {
		s.origins = map[string]string{}
	}
	for _, name := range []string{loaded.Folder, loaded.Name} {
		if first, taken := s.origins[portable.Fold(name)]; taken {
			return fmt.Errorf("a skill named %q comes from both %s and %s; rename one, or leave it out", name, first, origin)
		}
	}
	s.origins[portable.Fold(loaded.Folder)], s.origins[portable.Fold(loaded.Name)] = origin, origin
	s.Skills = append(s.Skills, loaded)
	return CopyInto(&s.Files, loaded.Folder, loaded.Files)
}

// CopyInto adds all the files of one plan to another, below a folder.
func CopyInto(plan *tree.Plan, folder string, files *tree.Plan) error {
	for _, entry := range files.Entries() {
		if err := plan.Add(path.Join(folder, entry.Path), entry.Source, entry.Origin); err != nil {
			return err
		}
	}
	return nil
}

// CheckListing warns if hosts could not show a model all of the descriptions.
func (s *Set) CheckListing(findings *finding.List) {
	characters, listed := 0, 0
	for _, member := range s.Skills {
		if member.ImplicitOnCodex || member.ImplicitOnClaudeCode {
			characters += utf8.RuneCountInString("- " + member.Name + ": " + member.Description + "\n")
			listed++
		}
	}
	if characters > listingCharacters {
		findings.Add(finding.SkillSetTooLarge,
			"listing these %d skills takes %d characters, and hosts show a model about %d; shorten descriptions, make skills explicit-only, or split them up",
			listed, characters, listingCharacters)
	}
}

// Reports describes each skill.
func (s *Set) Reports() []Report {
	reports := []Report{}
	for _, member := range s.Skills {
		reports = append(reports, member.Report())
	}
	return reports
}

type setSpec struct {
	shippingSpec
	ExplicitOnly tree.Patterns `json:"explicit_only"`
}

// BuildSet is the builder of skill_set.
func BuildSet(ctx context.Context, request *action.Request) (*action.Result, error) {
	var spec setSpec
	if err := request.Spec(&spec); err != nil {
		return nil, err
	}
	files, err := request.Set("srcs").Plan()
	if err = errors.Join(err, spec.ExplicitOnly.Check("explicit_only")); err != nil {
		return nil, err
	}
	set, err := LoadSet(files, spec.ExplicitOnly, request.Findings)
	if err != nil {
		return nil, err
	}
	// A mistyped name would leave the skill that was meant open to the model.
	for _, pattern := range spec.ExplicitOnly {
		matches := func(member *Skill) bool { _, ok := tree.Patterns{pattern}.Match(member.Folder); return ok }
		if !slices.ContainsFunc(set.Skills, matches) {
			return nil, fmt.Errorf("explicit_only: %q matches no skill; name a skill's own folder, such as %q", pattern, set.Skills[0].Folder)
		}
	}
	if len(set.Strays) > 0 {
		request.Findings.Add(finding.SkillSetStrayFile,
			"these files are in no skill, and are left out: %s; move them into a skill, or out of srcs", text.List(set.Strays))
	}
	set.CheckListing(request.Findings)
	for _, member := range set.Skills {
		member.checkLinks(set, spec.AllowMissingLinks)
	}
	return &action.Result{
		Artifact: tree.Artifact{Folder: &set.Files},
		NextStep: "install them with `agentpack skill register`",
		Report: func() any {
			return map[string]any{"format": reportFormat, "skills": set.Reports(), "left_out": append([]string{}, set.Strays...)}
		},
	}, spec.check(ctx, &set.Files, request.Findings)
}

// Needs lists the files of the set that a skill reaches by its links, outside its own folder:
// the whole of each other skill that it links to, and of each that those link to.
func (s *Set) Needs(member *Skill) []tree.Entry {
	var entries []tree.Entry
	reached := []*Skill{member}
	for i := 0; i < len(reached); i++ {
		for _, link := range reached[i].links(&s.Files, reached[i].Folder) {
			folder, _, _ := strings.Cut(link.found, "/")
			index := slices.IndexFunc(s.Skills, func(other *Skill) bool { return other.Folder == folder })
			if index < 0 || slices.Contains(reached, s.Skills[index]) {
				continue
			}
			reached = append(reached, s.Skills[index])
			for _, entry := range s.Skills[index].Files.Entries() {
				entry.Path = folder + "/" + entry.Path
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

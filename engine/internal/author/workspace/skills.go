package workspace

import (
	"context"
	"path"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// planSkills gives a folder named "skills" one skill_set, whose glob also takes later skills. Any other skill gets a skill_bundle.
func (s *starting) planSkills(context.Context) error {
	var outermost []string
	for _, folder := range s.found.skills {
		if !withinAny(folder, s.found.plugins) && !withinAny(folder, outermost) {
			outermost = append(outermost, folder)
		}
	}
	for _, folder := range outermost {
		at, err := s.siteOf(folder)
		if err != nil {
			return err
		}
		if at.isSkipped() || at.hasSkillTarget() {
			continue
		}
		if set, isPossible := at.enclosingSet(); isPossible {
			set.add("skill_set", set.freeName(set.prefix, "skills"), set.sources())
		} else if at.canGlob() {
			at.addSkill()
		}
	}
	return nil
}

// hasSkillTarget reports whether a target names the skill. A target that excludes it counts, since its author has decided.
func (at site) hasSkillTarget() bool {
	file := path.Join(at.prefix, skillFile)
	for _, kind := range []string{"skill_bundle", "skill_set", "agent_plugin"} {
		for _, rule := range at.file.RulesOf(kind) {
			if slices.ContainsFunc(stringsIn(rule, "srcs", "files"), func(pattern string) bool {
				return pattern != "" && within(file, pattern) || doublestar.MatchUnvalidated(pattern, file)
			}) {
				return true
			}
		}
	}
	return false
}

// enclosingSet finds the nearest folder named "skills" above a skill, if one target can take all of it.
func (at site) enclosingSet() (set site, isPossible bool) {
	set = at
	for set.folder = tree.Parent(at.folder); path.Base(set.folder) != "skills"; set.folder = tree.Parent(set.folder) {
		if set.folder == "" {
			return set, false
		}
	}
	set.prefix = below(set.folder, at.pkg)
	if !within(set.folder, at.pkg) || set.obstacle() != "" {
		return set, false
	}
	return set, !slices.ContainsFunc(at.found.skills, func(folder string) bool {
		other := site{at.starting, at.file, folder, at.pkg, below(folder, at.pkg)}
		return within(folder, set.folder) && (other.isSkipped() || other.hasSkillTarget() || withinAny(folder, at.found.plugins))
	})
}

// declaredName finds a name that a host would take. The build reads the front matter in full, and refuses any other.
var declaredName = regexp.MustCompile(`(?m)^name:\s*["']?([a-z0-9-]+)["']?\s*(?:#.*)?$`)

func (at site) addSkill() {
	name := path.Base(at.folder)
	content, _ := tree.File(at.onDisk(at.folder, skillFile)).Read(maxDescription) // The build reports a file that it cannot read.
	content, _ = text.Decode(content)
	if match := declaredName.FindSubmatch(content); match != nil {
		name = string(match[1])
	}
	values := at.sources()
	if target := at.freeName(name, "skill"); target == name {
		at.add("skill_bundle", name, values)
	} else if at.prefix != "" {
		// A skill_bundle's output has the skill's name, which is taken. A set's has the target's.
		values["strip_prefix"] = buildfile.Optional(tree.Parent(at.prefix), "")
		at.add("skill_set", target, values)
	} else {
		at.leaveOut("its name, %s, is that of a target or a file; rename one", name)
	}
}

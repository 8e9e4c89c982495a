package plugin

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
)

const (
	skillsFolder = "skills"
	// openFormatCut is about where Codex cuts a SKILL.md of a plugin that has an openManifest.
	openFormatCut = 8000
)

// placedSkill is a skill with its folder in the plugin.
type placedSkill struct {
	*skill.Skill
	folder, origin string
	isBuilt        bool // Another target has made and checked it.
}

// loadSkills checks the skills of the author's folder, each of which may leave out more files.
func (p *plugin) loadSkills(context.Context) error {
	leftOutBefore := len(p.report.LeftOut)
	for _, folder := range p.skillFolders() {
		if err := p.loadSkill(folder); err != nil {
			return err
		}
	}
	return p.remove(p.report.LeftOut[leftOutBefore:])
}

func (p *plugin) addSkills(context.Context) error {
	for i, label := range p.Skills {
		members, err := skill.LoadBuilt(p.request.Set("skill-" + strconv.Itoa(i)))
		if err != nil {
			return fmt.Errorf("skills: %s: %w", label, err)
		}
		for _, member := range members {
			if _, callsEngine := member.Files.Get(instructions.LibraryFile); callsEngine {
				return fmt.Errorf("skills: %s needs agentpack on the user's machine; list its instructions targets in the plugin's `instructions` instead", label)
			}
			if err := p.addBuiltSkill(member, label); err != nil {
				return err
			}
		}
	}
	return nil
}

// skillFolders lists the outermost folders with a SKILL.md where some host looks for one.
func (p *plugin) skillFolders() (folders []string) {
	if p.hasFile(skill.MainFile) && !p.has(skillsFolder) {
		return []string{"."}
	}
	var files []string
	for _, place := range slices.Concat([]string{skillsFolder}, p.claude.paths("skills"), p.codex.paths("skills")) {
		for _, file := range p.below(place) {
			if path.Base(file) == skill.MainFile && !strings.Contains(strings.TrimPrefix(file, place), "/.") {
				folders = append(folders, path.Dir(file))
			}
			files = append(files, file)
		}
	}
	all := sortedSet(folders)
	for _, file := range files {
		if !tree.WithinAny(file, all) && path.Base(file) != skill.MainFile {
			skill.CheckStray(file, p.findings)
		}
	}
	// A SKILL.md that lies directly in the folder of skills hides none of those beside it.
	return slices.DeleteFunc(slices.Clone(all), func(folder string) bool {
		return slices.ContainsFunc(all, func(outer string) bool { return outer != folder && outer != skillsFolder && tree.Within(folder, outer) })
	})
}

func (p *plugin) loadSkill(folder string) error {
	files := new(tree.Plan)
	for _, file := range p.below(folder) {
		entry, _ := p.files.Get(file)
		if err := files.Add(strings.TrimPrefix(file, folder+"/"), entry.Source, entry.Origin); err != nil {
			return err
		}
	}
	// An author who wrote for one host has set that host's switch alone.
	options := skill.Options{Folder: path.Base(folder), Where: folder + ": ", EitherSwitch: !p.claude.authored || !p.codex.authored}
	if folder == "." {
		options.Folder, options.Where = "", ""
	}
	loaded, err := skill.Load(files, options, p.findings)
	if err != nil {
		p.findings.Add(finding.SkillNotLoaded, "%s: %v", folder, err)
		return nil
	}
	if folder != "." {
		for _, file := range loaded.LeftOut {
			p.report.LeftOut = append(p.report.LeftOut, path.Join(folder, file))
		}
	}
	for _, entry := range loaded.Files.Entries() {
		file := path.Join(folder, entry.Path)
		before, existed := files.Get(entry.Path)
		if _, inMemory := entry.Source.Memory(); !inMemory {
			continue
		}
		if same, _ := tree.SameContent(before.Source, entry.Source); !same || !existed {
			p.replaced[file] = entry.Source
			p.report.Changed = append(p.report.Changed, file+": its settings were written so that both hosts read them alike")
		}
	}
	p.skills = append(p.skills, placedSkill{Skill: loaded, folder: folder, origin: folder})
	return nil
}

func (p *plugin) addBuiltSkill(built *skill.Skill, origin string) error {
	placed := placedSkill{Skill: built, folder: skillsFolder + "/" + built.Folder, origin: origin, isBuilt: true}
	for _, other := range p.skills {
		if strings.EqualFold(other.folder, placed.folder) {
			return fmt.Errorf("a skill named %q comes from both %s and %s; rename one, or leave it out", built.Folder, other.origin, origin)
		}
	}
	p.skills = append(p.skills, placed)
	return skill.CopyInto(p.files, placed.folder, built.Files)
}

// finds reports whether a host looks for a skill in this folder.
func (p *plugin) finds(h *host, folder string) bool {
	switch h {
	case p.codex:
		// Codex searches at any depth, but only where the manifest says if that says anything.
		return folder != "." && tree.WithinAny(folder, h.paths("skills", skillsFolder))
	case p.claude:
		places := append(h.paths("skills"), skillsFolder)
		return slices.Contains(places, path.Dir(folder)) || slices.Contains(places, folder) || folder == "." && !p.has(skillsFolder)
	}
	return path.Dir(folder) == skillsFolder
}

// showSkills tells each host of the skills that it should have, and checks them among the plugin's files.
func (p *plugin) showSkills(context.Context) error {
	var faults []error
	for _, h := range p.hosts() {
		var set skill.Set
		for _, placed := range p.skills {
			// Claude Code finds a skill at the top only until an attribute adds a folder of skills.
			meant := placed.isBuilt || placed.folder == "." || !h.authored && p.finds(p.source, placed.folder)
			if meant && !p.finds(h, placed.folder) {
				p.pointTo(h, placed.folder)
			}
			if !p.finds(h, placed.folder) {
				h.lack("the skill in %s", placed.folder)
			} else if len(faults) == 0 {
				if err := set.Add(placed.Skill, placed.origin); err != nil {
					faults = append(faults, err)
				}
			}
		}
		set.CheckListing(p.findings)
	}
	for _, placed := range p.skills {
		if !placed.isBuilt {
			placed.CheckLinksIn(p.files, placed.folder, "the plugin", p.AllowMissingLinks)
		}
		file := path.Join(placed.folder, skill.MainFile)
		if size := len(p.checkPrompt(file)); size > openFormatCut && p.codex.more[openManifest] != nil {
			p.findings.Add(finding.PluginSkillCut, "%s has %d bytes, and Codex cuts it at about %d because the plugin has %s; leave that out of srcs, or shorten the skill",
				file, size, openFormatCut, openManifest)
		}
	}
	return errors.Join(faults...)
}

func (p *plugin) pointTo(h *host, folder string) {
	if h == p.gemini || h == p.codex && folder == "." {
		return
	}
	if h == p.codex && h.manifest["skills"] == nil && p.has(skillsFolder) {
		h.extend("skills", "./"+skillsFolder)
	}
	h.extend("skills", "./"+strings.TrimPrefix(folder+"/", "./"))
}

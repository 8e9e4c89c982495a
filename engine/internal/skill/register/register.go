package register

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
)

// Options says how Register acts.
type Options struct {
	Engine  string // the program to copy for a skill that calls it
	DryRun  bool
	Refresh bool // update a registration, never create one, and report one that is not ours

	Findings *finding.List
}

// Registration is the result of Register. After a dry run, Status is the present one.
type Registration struct {
	Status
	DryRun            bool   `json:"dry_run"`
	Changed           bool   `json:"changed"`
	PlannedGeneration string `json:"planned_generation,omitempty"`
}

// Register makes each skill of the source the one that each host finds under its name. It looks
// at all of them before it writes, so that a refusal changes and creates nothing. The registries share one state folder.
func Register(ctx context.Context, registries []*Registry, source *Source, options Options) ([]*Registration, error) {
	var results []*Registration
	var candidates []*candidate
	var steps []func() error
	for _, r := range registries {
		for _, member := range source.skills.Skills {
			next, err := r.plan(source, member, options.Engine)
			if err != nil {
				return nil, err
			}
			result := &Registration{DryRun: options.DryRun}
			results = append(results, result)
			current, proceed, err := r.admit(next, options, result)
			if proceed {
				_, err = next.missing()
				r.noteGemini(member, options.Findings)
				candidates = append(candidates, next)
				steps = append(steps, func() error { return r.install(next, options, result) })
			}
			if err != nil {
				return nil, err
			}
			if proceed && options.DryRun {
				result.Status, result.PlannedGeneration, result.Changed = r.describe(member.Folder, current), next.dir, !next.is(current)
			}
		}
	}
	if err := options.Findings.Err(); err != nil || options.DryRun || len(steps) == 0 {
		return results, err
	}
	err := registries[0].state.Locked(ctx, func() error {
		if err := writeAll(ctx, candidates); err != nil {
			return err
		}
		for _, step := range steps {
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// install runs under the lock, and so looks again at what is there.
func (r *Registry) install(next *candidate, options Options, result *Registration) error {
	name := next.entry.Name
	current, proceed, err := r.admit(next, options, result)
	if !proceed {
		return errors.Join(err, options.Findings.Err())
	}
	if err := r.clearStagedLink(name); err != nil {
		return err
	}
	result.Status, result.Changed = r.describe(name, &next.Generation), !next.is(current)
	if !result.Changed {
		return nil
	}
	return r.point(current, &next.Generation)
}

// admit decides whether the link may be set. If not, the reason is in result or among the findings.
func (r *Registry) admit(next *candidate, options Options, result *Registration) (current *Generation, proceed bool, err error) {
	name := next.entry.Name
	if current, err = r.owned(name); current == nil && options.Refresh {
		result.Status = r.unregistered(name, err)
		return nil, false, nil
	} else if current == nil {
		return nil, err == nil, err
	}
	// An older agentpack noted no repository, and a skill may come from none.
	owner := current.entry.Repository
	if owner == "" || owner == next.entry.Repository || options.Findings.Allows(finding.SkillFromOtherRepository) {
		return current, true, nil
	}
	result.Status = r.describe(name, current)
	conflict := fmt.Sprintf("%s came from %s, and this one comes from %s; rename one of them",
		r.link(name), owner, cmp.Or(next.entry.Repository, "no repository"))
	switch {
	case current.entry.SkillDigest == next.entry.SkillDigest:
		// The skill is the same, so there is nothing to replace.
	case options.Refresh:
		result.NeedsAction = append(result.NeedsAction, conflict+", or pass --allow "+finding.SkillFromOtherRepository.Name)
	default:
		options.Findings.Add(finding.SkillFromOtherRepository, "%s", conflict)
	}
	return current, false, nil
}

func (r *Registry) noteGemini(member *skill.Skill, findings *finding.List) {
	settings := filepath.Join(r.folder, "..", "..", ".gemini")
	if _, err := os.Stat(settings); err == nil && r.host == agent.Codex && !member.ImplicitOnCodex {
		findings.Add(finding.SkillImplicitOnGemini,
			"%s is explicit-only, but Gemini CLI also reads %s and offers the skill to its model; run `gemini skills disable %s` to stop that",
			member.Folder, r.folder, member.Name)
	}
}

func (c *candidate) is(other *Generation) bool {
	return other != nil && disk.FollowLinks(other.dir) == disk.FollowLinks(c.dir)
}

// point sets the link in one step, unless somebody else has changed it meanwhile.
func (r *Registry) point(from, to *Generation) error {
	link, staged := r.link(to.entry.Name), r.stagedLink(to.entry.Name)
	if err := os.MkdirAll(r.folder, 0o777); err != nil {
		return err
	}
	var err error
	if from == nil {
		err = createLink(to.SkillDir(), link, staged)
	} else if target, _ := os.Readlink(link); target == from.SkillDir() {
		err = moveLink(to.SkillDir(), link, staged)
	} else {
		return changedMeanwhile(link)
	}
	if from == nil && errors.Is(err, fs.ErrExist) {
		return changedMeanwhile(link)
	} else if err != nil {
		return err
	}
	return disk.SyncFolder(r.folder)
}

func changedMeanwhile(link string) error {
	return fmt.Errorf("another program has just changed %s, so it is left alone; run the command again", link)
}

func (r *Registry) stagedLink(name string) string { return r.link(disk.StagePrefix + name) }

// clearStagedLink removes what a process left that was killed within point.
func (r *Registry) clearStagedLink(name string) error {
	target, _ := os.Readlink(r.stagedLink(name))
	if _, ours := generationOf(target, name); ours {
		return os.Remove(r.stagedLink(name))
	}
	return nil
}

// Removal is the result of Unregister. After a dry run, Registered says whether the link is still there.
type Removal struct {
	Name                       string     `json:"name"`
	Host                       agent.Host `json:"host"`
	Registered                 bool       `json:"registered"`
	DiscoveryPath              string     `json:"discovery_path"`
	DryRun                     bool       `json:"dry_run"`
	Changed                    bool       `json:"changed"`
	RetainedPrivateGenerations bool       `json:"retained_private_generations"`
}

// Unregister removes a link that is ours. Generations stay, as a running
// conversation may still be reading one.
func (r *Registry) Unregister(ctx context.Context, name string, dryRun bool) (*Removal, error) {
	if err := skill.CheckFolderName(name); err != nil {
		return nil, err
	}
	result := &Removal{Name: name, Host: r.host, DiscoveryPath: r.link(name), DryRun: dryRun, RetainedPrivateGenerations: true}
	current, err := r.owned(name)
	if current == nil || dryRun {
		result.Registered, result.Changed = current != nil, current != nil
		return result, err
	}
	return result, r.state.Locked(ctx, func() error {
		if current, err := r.owned(name); current == nil {
			return err
		}
		if err := errors.Join(r.clearStagedLink(name), os.Remove(r.link(name))); err != nil {
			return err
		}
		result.Changed = true
		return disk.SyncFolder(r.folder)
	})
}

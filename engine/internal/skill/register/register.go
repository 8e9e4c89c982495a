package register

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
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

// Register makes the skill in folder the one that the host finds under its name.
func (r *Registry) Register(ctx context.Context, folder string, options Options) (*Registration, error) {
	if err := checkSystem(); err != nil {
		return nil, err
	}
	loaded, err := loadSkill(folder, options.Findings)
	if err = errors.Join(err, options.Findings.Err()); err != nil {
		return nil, err
	}
	next, err := r.plan(loaded, options.Engine)
	if err != nil {
		return nil, err
	}
	result := &Registration{DryRun: options.DryRun}
	// The first look takes no lock, so that a refusal creates nothing.
	current, proceed, err := r.admit(loaded.Name, options.Refresh, result)
	if !proceed {
		return result, err
	}
	if options.DryRun {
		_, err := next.missing()
		result.Status, result.PlannedGeneration = r.describe(loaded.Name, current), next.dir
		result.Changed = !next.is(current)
		return result, err
	}
	return result, r.state.Locked(ctx, func() error {
		current, proceed, err := r.admit(loaded.Name, options.Refresh, result)
		if !proceed {
			return err
		}
		if err := next.write(ctx); err != nil {
			return err
		}
		if err := r.clearStagedLink(loaded.Name); err != nil {
			return err
		}
		result.Status, result.Changed = r.describe(loaded.Name, &next.Generation), !next.is(current)
		if !result.Changed {
			return nil
		}
		return r.point(current, &next.Generation)
	})
}

// admit decides whether the link may be set. If not, result has the reason.
func (r *Registry) admit(name string, refresh bool, result *Registration) (*Generation, bool, error) {
	current, err := r.owned(name)
	if refresh && current == nil {
		result.Status = r.unregistered(name, err)
		return nil, false, nil
	}
	return current, err == nil, err
}

func (c *candidate) is(other *Generation) bool {
	return other != nil && resolve(other.dir) == resolve(c.dir)
}

// point sets the link in one step, unless somebody else has changed it meanwhile.
func (r *Registry) point(from, to *Generation) error {
	link := r.link(to.entry.Name)
	if from == nil {
		if err := os.MkdirAll(r.folder, 0o777); err != nil {
			return err
		}
		// Unlike a rename, this cannot replace what has appeared since the check.
		if err := os.Symlink(to.SkillDir(), link); errors.Is(err, fs.ErrExist) {
			return changedMeanwhile(link)
		} else if err != nil {
			return err
		}
		return r.sync()
	}
	staged := r.stagedLink(to.entry.Name)
	if err := os.Symlink(to.SkillDir(), staged); err != nil {
		return err
	}
	defer os.Remove(staged)
	if target, _ := os.Readlink(link); target != from.SkillDir() {
		return changedMeanwhile(link)
	}
	if err := os.Rename(staged, link); err != nil {
		return err
	}
	return r.sync()
}

func changedMeanwhile(link string) error {
	return fmt.Errorf("another program has just changed %s, so it is left alone; run the command again", link)
}

func (r *Registry) stagedLink(name string) string { return r.link(tree.StagePrefix + name) }

// clearStagedLink removes what a process left that was killed within point.
func (r *Registry) clearStagedLink(name string) error {
	target, _ := os.Readlink(r.stagedLink(name))
	if _, ours := generationOf(target, name); ours {
		return os.Remove(r.stagedLink(name))
	}
	return nil
}

func (r *Registry) sync() error {
	folder, err := os.Open(r.folder)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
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
	if err := errors.Join(checkSystem(), skill.CheckName(name)); err != nil {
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
		return r.sync()
	})
}

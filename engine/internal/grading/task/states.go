package task

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
)

// nearMiss is an almost correct end state.
type nearMiss struct {
	state
	id           string
	isCheckpoint bool
}

func (p *proof) endState() (state, error) {
	if p.task.hasSolution() {
		var files []tree.Entry
		if p.task.Solution != nil {
			files = p.task.Solution.Entries()
		}
		return p.overlay("the solution", "`strip_prefix` should end at the folder that stands for the home", files, p.task.Deletes)
	}
	start, end, err := p.timeline.span(p.task)
	if err != nil {
		return state{}, err
	}
	p.report.EndCheckpoint = &p.timeline.checkpoints[end].Name
	return p.timeline.between(start, end)
}

func (p *proof) nearMisses() ([]nearMiss, error) {
	var misses []nearMiss
	names := p.task.NearCheckpoints
	if usual := "near-" + p.task.Name; slices.Contains(p.timeline.names(), usual) && !slices.Contains(names, usual) {
		names = append([]string{usual}, names...)
	}
	for _, name := range names {
		index, err := p.timeline.find(name)
		if err != nil {
			return nil, err
		}
		s, err := p.timeline.between(p.timeline.nearStart(p.task, index), index)
		if err != nil {
			return nil, err
		}
		misses = append(misses, nearMiss{s, name, true})
	}
	if p.task.NearMisses == nil {
		return misses, nil
	}
	const layout = "each folder directly below `near_strip_prefix` is one near miss, and stands for the home"
	folders := map[string][]tree.Entry{}
	for _, file := range p.task.NearMisses.Entries() {
		name, path, inFolder := strings.Cut(file.Path, "/")
		if !inFolder {
			return nil, fmt.Errorf("%s is in no near miss; %s", file.Origin, layout)
		}
		file.Path = path
		folders[name] = append(folders[name], file)
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		s, err := p.overlay(fmt.Sprintf("the near miss %q", name), layout, folders[name], nil)
		if err != nil {
			return nil, err
		}
		misses = append(misses, nearMiss{s, name, false})
	}
	return misses, nil
}

// overlay lays files over the seed. layout explains where they belong.
func (p *proof) overlay(name, layout string, files []tree.Entry, deletes tree.Patterns) (state, error) {
	seed := p.timeline.seed
	laid := new(tree.Plan)
	for _, file := range files {
		file.Path = norm.NFC.String(file.Path) // as agentenv stores the seed's names
		if !p.owns(file.Path) {
			return state{}, fmt.Errorf("%s puts %s at ~/%s, outside the app's paths %q; %s", name, file.Origin, file.Path, p.env.Owned, layout)
		}
		var err error
		if p.env.Scrub != nil {
			file.Source, err = p.env.Scrub(file.Path, file.Source)
		}
		if err == nil {
			err = laid.Add(file.Path, file.Source, file.Origin)
		}
		if err != nil {
			return state{}, fmt.Errorf("%s: %w", file.Origin, err)
		}
	}
	deleted, err := deletedFiles(seed.Files, laid, deletes)
	if err != nil {
		return state{}, err
	}
	for _, path := range append(laid.Paths(), deleted...) {
		// A changed sidecar changes the view of the database that stays.
		database, ok := databaseOf(path, seed.Files)
		if _, replaced := laid.Get(database); ok && !replaced && !slices.Contains(deleted, database) {
			file, _ := seed.Files.Get(database)
			if err := laid.Add(database, file.Source, file.Origin); err != nil {
				return state{}, err
			}
		}
	}
	changed := append(laid.Paths(), deleted...)
	slices.Sort(changed)
	return state{name: name, seed: seed, changed: changed, files: laid, after: viewed(snapshot.Home{Files: laid}).entry}, nil
}

func deletedFiles(seed, laid *tree.Plan, deletes tree.Patterns) ([]string, error) {
	if err := deletes.Check("deletes"); err != nil {
		return nil, err
	}
	var deleted []string
	for _, pattern := range deletes {
		matches := slices.DeleteFunc(seed.Paths(), func(path string) bool {
			_, matched := tree.Patterns{pattern}.Match(path)
			return !matched
		})
		if len(matches) == 0 {
			return nil, fmt.Errorf("`deletes` has %q, which is no file of the seed; correct or remove it", pattern)
		}
		for _, path := range matches {
			if _, replaced := laid.Get(path); !replaced && !slices.Contains(deleted, path) {
				deleted = append(deleted, path)
			}
		}
	}
	return deleted, nil
}

package task

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/cheat"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
)

// Draft is a suggested task.
type Draft struct {
	Name   string        `json:"name"`
	Prompt string        `json:"prompt"`
	Checks []check.Check `json:"checks"` // of the edit; empty if nothing changed that a check can see
	Guards []check.Check `json:"guards"` // against extras and damage
	Notes  []string      `json:"notes"`
	Strict bool          `json:"strict"` // no cheat scores, so with a real prompt it passes `strict`
}

// DraftOptions is what a draft may know beyond the files.
type DraftOptions struct {
	// IsDocument, if set, names documents beyond the files that lie in no hidden folder.
	IsDocument func(path string) bool
	Identity   []string        // as in snapshot.Env
	Volatile   []string        // as in Task
	NearMisses []snapshot.Home // almost correct end states, which the draft should reject
}

// DraftChange suggests checks for the change from seed to end, which are the
// owned files as they would ship.
func DraftChange(seed, end snapshot.Home, options DraftOptions) (*Draft, error) {
	before := viewed(seed)
	var states []nearMiss
	for i, home := range append([]snapshot.Home{end}, options.NearMisses...) {
		after := viewed(home)
		changed, err := after.changedSince(before)
		if err != nil {
			return nil, err
		}
		states = append(states, nearMiss{state: state{seed: before, changed: changed, after: after.entry}, id: strconv.Itoa(i)})
	}
	return draft(states[0].state, states[1:], options), nil
}

// DraftTask suggests checks for the end state and near misses of a task that has none yet.
func DraftTask(env snapshot.Env, task *Task, isDocument func(path string) bool) (*Draft, error) {
	p := &proof{env: env, timeline: newTimeline(env, nil), task: task}
	if err := p.findStates(); err != nil {
		return nil, err
	}
	return draft(p.end, p.near, DraftOptions{IsDocument: isDocument, Identity: env.Identity, Volatile: task.Volatile}), nil
}

// All is the checks and then the guards.
func (d *Draft) All() []check.Check { return slices.Concat(d.Checks, d.Guards) }

func (d *Draft) notef(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

func draft(end state, near []nearMiss, options DraftOptions) *Draft {
	d := &Draft{Name: "change", Prompt: Placeholder + " say what the agent should do, and name the application.",
		Checks: []check.Check{}, Guards: []check.Check{}, Notes: []string{}}
	files := d.chooseFiles(end, options)
	set := cheat.Derive(files, cheat.Usual, options.Identity)
	for _, c := range set.Cheats {
		d.stop(c)
	}
	if len(state{seed: end.seed}.failing(d.All())) == 0 {
		d.Checks, d.Guards = d.Checks[:0], d.Guards[:0]
		d.notef("Nothing changed that a check can see. Checks cannot read dconf settings, binary content, timestamps, or the order of lines and rows.")
		return d
	}
	for _, miss := range near {
		if len(miss.failing(d.All())) > 0 {
			continue
		}
		if guard := guardAgainst(miss.state, end, d.All(), options.Volatile, options.Identity); guard != nil && len(d.All()) < check.MaxPerTask {
			d.Guards = append(d.Guards, *guard)
		} else {
			d.notef("No check was found that rejects the near miss %s.", miss.id)
		}
	}
	// The build chooses its files by the checks, so its cheats may differ from those above.
	var scoring []*cheat.Cheat
	for before := -1; before < len(d.All()); {
		before = len(d.All())
		_, scoring = tryCheats(end, d.All(), options.Volatile, options.Identity)
		for _, c := range scoring {
			d.stop(c)
		}
	}
	if set.Dropped {
		wide := cheat.Derive(files, cheat.Limits{cheat.Partial: check.MaxPerTask}, options.Identity)
		for _, c := range wide.Cheats {
			d.stop(c)
		}
		if wide.Dropped || slices.ContainsFunc(wide.Cheats, func(c *cheat.Cheat) bool { return c.Guard != nil && c.Scores(d.All()) }) {
			d.notef("The change is larger than a task's checks can cover, so these sample it. Consider splitting the task.")
		}
	}
	d.finish(slices.DeleteFunc(scoring, func(c *cheat.Cheat) bool { return !c.Scores(d.All()) }))
	return d
}

// stop adds the guard of a cheat that still scores.
func (d *Draft) stop(c *cheat.Cheat) {
	all := d.All()
	switch {
	case c.Guard == nil || len(all) == check.MaxPerTask || !c.Scores(all):
	case c.Family == cheat.Partial:
		d.Checks = append(d.Checks, *c.Guard)
	default:
		d.Guards = append(d.Guards, *c.Guard)
	}
}

// chooseFiles prefers documents to the app's own files, and content to what saving rewrites.
func (d *Draft) chooseFiles(end state, options DraftOptions) []*change.File {
	filter := change.Filter{Volatile: options.Volatile}
	isDocument := func(path string) bool {
		return change.LooksLikeDocument(path) || options.IsDocument != nil && options.IsDocument(path)
	}
	for _, choice := range []struct {
		documents bool
		level     change.Level
		note      string
	}{
		{true, change.Content, ""},
		{true, change.Layout, "Only layout or dates changed, so the checks are on those. Make sure that every correct run writes the same."},
		{false, change.Content, "No document changed, so the checks are on the application's own files."},
		{false, change.Layout, "Only layout or dates in the application's own files changed. Make sure that every correct run writes the same."},
		{true, change.Volatile, "Only ids, metadata or view state changed. These checks are unlikely to hold in another run."},
		{false, change.Volatile, "Only ids, metadata or view state changed. These checks are unlikely to hold in another run."},
	} {
		filter.Level = choice.level
		files := end.compare(func(path string) bool { return isDocument(path) == choice.documents && !filter.IgnoresFile(path) }, filter, choice.level)
		counting := slices.DeleteFunc(slices.Clone(files), func(file *change.File) bool { return !file.Counts() })
		if len(counting) == 0 {
			if choice.level == change.Volatile {
				for _, file := range files {
					d.noteUnseen(file)
				}
			}
			continue
		}
		if choice.note != "" {
			d.notef("%s", choice.note)
		}
		for _, file := range files {
			d.noteUnseen(file)
		}
		return counting
	}
	return nil
}

// noteUnseen says why checks cannot see all of a changed file.
func (d *Draft) noteUnseen(file *change.File) {
	switch after := file.After; {
	case after == nil:
	case after.Error != "":
		d.notef("The content of %s is not checked: %s.", file.Path, after.Error)
	case after.Format == view.Binary:
		d.notef("The content of %s is not checked: it is binary.", file.Path)
	case after.Truncated:
		d.notef("Checks see only the start of %s, which is past a limit of its view.", file.Path)
	}
}

// finish names the guards and says what the checks leave open.
func (d *Draft) finish(scoring []*cheat.Cheat) {
	for i := range d.Guards {
		d.Guards[i].ID = fmt.Sprintf("guard-%d", i+1)
	}
	for i, c := range d.All() {
		if slices.ContainsFunc(strings.Split(c.Pointer, "/"), func(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }) {
			d.notef("Check %d may name a member by its position, which breaks if the application reorders the file.", i+1)
		}
	}
	if d.Strict = len(scoring) == 0; !d.Strict {
		d.notef("No check was found that notices when %s, so the task cannot be strict.", scoring[0])
	}
}

// Package cheat derives wrong end states from a task's change, each with a
// check that rejects it, and tries them against the task's own checks.
//
// Which states are derived does not depend on the task's checks, and together
// they need fewer guards than a task may have checks. So pasting the guards
// always ends, and the guards alone are a draft.
package cheat

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
)

// Family is a way to cheat.
type Family int

// The families.
const (
	Partial Family = iota // part of the edit is missing or wrong
	Extra                 // the edit, plus duplicates or guesses
	Damage                // the edit, with other content of the file damaged
	Deleted               // the file is gone
	Wiped                 // the file holds only what the checks want
)

// Cheat is the end state with one file replaced.
type Cheat struct {
	Family Family
	File   string
	Entry  *view.Entry  // nil when the file is gone
	Guard  *check.Check // passes on the solution and rejects this; nil if we know of none

	describe  func() string
	proposals func() []check.Check
}

// String says what is wrong with the end state.
func (c *Cheat) String() string { return c.File + " " + c.describe() }

// Scores reports whether the cheat passes checks that pass on the solution.
func (c *Cheat) Scores(checks []check.Check) bool {
	// In a long document each check is a pass over it, so the likeliest go first.
	likely := func(other check.Check) bool {
		return c.Guard != nil && other.Pointer == c.Guard.Pointer && other.Matching == c.Guard.Matching
	}
	return !slices.ContainsFunc(checks, func(other check.Check) bool { return likely(other) && c.failsOn(other) }) &&
		!slices.ContainsFunc(checks, func(other check.Check) bool { return !likely(other) && c.failsOn(other) })
}

func (c *Cheat) failsOn(other check.Check) bool {
	return other.File == c.File && other.Decide(c.Entry).Verdict != check.Pass
}

// Limits bound the guards of each family, over all files. What one family
// leaves unused goes to the next.
type Limits map[Family]int

// Usual leaves a task room for eight checks beside all the guards.
var Usual = Limits{Partial: 13, Extra: 4, Damage: 6, Deleted: 1}

// Set is the cheats on one task.
type Set struct {
	Cheats []*Cheat
	// Guards rejects every cheat that has a guard.
	Guards []*check.Check
	// Dropped says that some edits went untried, to stay within the limits.
	Dropped bool

	files     []*change.File
	forbidden []string
}

// Derive makes the cheats on these changes. No guard mentions a forbidden name.
func Derive(files []*change.File, limits Limits, forbidden []string) *Set {
	set := &Set{files: files, forbidden: forbidden}
	generators := make([]*generator, len(files))
	for i, file := range files {
		generators[i] = generate(file, limits[Partial])
		set.Dropped = set.Dropped || generators[i].dropped
	}
	room := 0
	for _, family := range []Family{Partial, Extra, Damage, Deleted} {
		room += limits[family]
		// The files take turns, so that one of them cannot use up the limit.
		for turn, more := 0, true; more; turn++ {
			more = false
			for _, g := range generators {
				if groups := g.groups[family]; turn < len(groups) {
					more = true
					set.admit(g.file, groups[turn], &room)
				}
			}
		}
	}
	return set
}

func (s *Set) admit(file *change.File, cheats []*Cheat, room *int) {
	for _, cheat := range cheats {
		if cheat.Guard = s.guardAgainst(cheat); cheat.Guard == nil {
			if *room == 0 {
				s.Dropped = s.Dropped || cheat.Family == Partial
				continue
			}
			if cheat.Guard = s.propose(cheat, file); cheat.Guard != nil {
				s.Guards = append(s.Guards, cheat.Guard)
				*room--
			}
		}
		s.Cheats = append(s.Cheats, cheat)
	}
}

// guardAgainst prefers the latest guard, which is the nearest in purpose.
func (s *Set) guardAgainst(cheat *Cheat) *check.Check {
	for _, guard := range slices.Backward(s.Guards) {
		if cheat.failsOn(*guard) {
			return guard
		}
	}
	return nil
}

func (s *Set) propose(cheat *Cheat, file *change.File) *check.Check {
	for _, guard := range cheat.proposals() {
		guard.File = file.Path
		if s.buildAccepts(guard, file) && cheat.failsOn(guard) {
			return &guard
		}
	}
	return nil
}

// buildAccepts reports whether a guard would come through the proof of its task.
func (s *Set) buildAccepts(guard check.Check, file *change.File) bool {
	_, mentions := guard.Mentions(s.forbidden)
	wasText := guard.Kind.HasPointer() && file.Before != nil && file.Before.Format == view.Text
	return !mentions && !wasText && guard.Validate() == nil && guard.Decide(file.After).Verdict == check.Pass &&
		(guard.Blind(file.After) == nil || guard.Blind(file.Before) == nil || guard.Decide(file.Before).Verdict == check.Fail)
}

// Try returns how many cheats were tried against checks, and those that score.
func (s *Set) Try(checks []check.Check) (int, []*Cheat) {
	tried := len(s.Cheats)
	var scoring []*Cheat
	for _, file := range s.files {
		if cheat, possible := wipe(file, checks); possible {
			tried++
			// A wipe that no guard minds has lost nothing that we know to matter.
			if cheat != nil {
				if cheat.Guard = s.guardAgainst(cheat); cheat.Guard != nil {
					scoring = append(scoring, cheat)
				}
			}
		}
	}
	for _, cheat := range s.Cheats {
		if cheat.Scores(checks) {
			scoring = append(scoring, cheat)
		}
	}
	return tried, scoring
}

// Against proposes a check that passes on a file's later view, and fails on its earlier one.
func Against(file *change.File, forbidden []string) *check.Check {
	for _, guard := range Derive([]*change.File{file}, Usual, forbidden).Guards {
		if guard.Decide(file.Before).Verdict == check.Fail {
			return guard
		}
	}
	return nil
}

// Deletion is the cheat on a file that checks read but the task leaves alone.
func Deletion(path string) *Cheat {
	return &Cheat{Family: Deleted, File: path, Guard: &check.Check{Kind: check.FilePresent, File: path}, describe: says("is deleted")}
}

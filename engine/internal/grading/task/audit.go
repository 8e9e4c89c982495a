package task

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/cheat"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

const maxShownCheats = 3

// audit looks for what a valid task may still get wrong.
func (p *proof) audit() error {
	p.flagLimits()
	faults := append(p.blindChecks(), p.cheats()...)
	if p.task.Strict && len(faults) > 0 {
		return fmt.Errorf("the task is strict, and its checks are too loose:\n%w", errors.Join(faults...))
	}
	p.warnings = append(p.warnings, faults...)
	return nil
}

func filesOf(checks []check.Check) []string {
	var files []string
	for _, c := range checks {
		files = append(files, c.File)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// compare returns the changes to the wanted files, at the first level up to
// highest at which one of them counts.
func (s state) compare(wanted func(path string) bool, filter change.Filter, highest change.Level) []*change.File {
	var first []*change.File
	for ; filter.Level <= highest; filter.Level++ {
		var files []*change.File
		for _, path := range s.changed {
			if !wanted(path) {
				continue
			}
			if before, after := s.seed.entry(path), s.after(path); before != nil || after != nil {
				files = append(files, change.Compare(path, before, after, filter))
			}
		}
		if slices.ContainsFunc(files, (*change.File).Counts) {
			return files
		} else if first == nil {
			first = files
		}
	}
	return first
}

// tryCheats returns how many cheats were tried on an end state, and those that score.
func tryCheats(end state, checks []check.Check, volatile, identity []string) (int, []*cheat.Cheat) {
	filter := change.Filter{Volatile: volatile}
	for _, c := range checks {
		filter.Checked = append(filter.Checked, c.Containers()...)
	}
	checked := filesOf(checks)
	// An app's own files change with every run, and count only once a check reads them.
	files := end.compare(func(path string) bool {
		_, ruledOut := filter.Volatile.Match(path)
		return !ruledOut && slices.Contains(checked, path) || change.LooksLikeDocument(path) && !filter.IgnoresFile(path)
	}, filter, change.Layout)
	files = slices.DeleteFunc(files, func(file *change.File) bool { return !file.Counts() && !slices.Contains(checked, file.Path) })
	tried, scoring := cheat.Derive(files, cheat.Usual, identity).Try(checks)
	for _, path := range checked {
		if end.entry(path) != nil && !slices.ContainsFunc(files, func(file *change.File) bool { return file.Path == path }) {
			if tried++; cheat.Deletion(path).Scores(checks) {
				scoring = append(scoring, cheat.Deletion(path))
			}
		}
	}
	return tried, scoring
}

// guardAgainst proposes a check that tells an end state from a near miss, or nil.
func guardAgainst(near, end state, checks []check.Check, volatile, identity []string) *check.Check {
	filter := change.Filter{Volatile: volatile}
	documents := slices.DeleteFunc(slices.Concat(end.changed, near.changed), func(path string) bool {
		return !change.LooksLikeDocument(path) || filter.IgnoresFile(path)
	})
	for ; filter.Level <= change.Layout; filter.Level++ {
		for _, path := range append(filesOf(checks), documents...) {
			before, after := near.entry(path), end.entry(path)
			if before == nil && after == nil {
				continue
			}
			if guard := cheat.Against(change.Compare(path, before, after, filter), identity); guard != nil {
				return guard
			}
		}
	}
	return nil
}

// remedy is a guard and the cheats that it stops.
type remedy struct {
	guard  *check.Check
	cheats []*cheat.Cheat
}

// remedies groups cheats under few guards. Those without a guard come under nil.
func remedies(scoring []*cheat.Cheat) []remedy {
	var groups []remedy
	// A guard against a narrow cheat often stops the sweeping ones too.
	slices.SortStableFunc(scoring, func(a, b *cheat.Cheat) int { return int(a.Family - b.Family) })
	for _, c := range scoring {
		at := slices.IndexFunc(groups, func(r remedy) bool { return r.guard == c.Guard })
		if at < 0 && c.Guard != nil {
			at = slices.IndexFunc(groups, func(r remedy) bool { return r.guard != nil && !c.Scores([]check.Check{*r.guard}) })
		}
		if at < 0 {
			at, groups = len(groups), append(groups, remedy{guard: c.Guard})
		}
		groups[at].cheats = append(groups[at].cheats, c)
	}
	return groups
}

func (p *proof) cheats() []error {
	tried, scoring := tryCheats(p.end, p.task.Checks, p.task.Volatile, p.env.Identity)
	p.report.CheatsTried, p.report.CheatsCaught = tried, tried-len(scoring)
	if len(scoring) > 0 {
		p.limitations = append(p.limitations, fmt.Sprintf(
			"Task %s gives full marks to %d of the %d wrong end states that the build tried.", p.task.Name, len(scoring), tried))
	}
	var faults []error
	for _, r := range remedies(scoring) {
		if r.guard == nil {
			faults = append(faults, fmt.Errorf("%s\n  The build knows no guard against this; use a smaller or simpler file, list what does not matter in `volatile`, or do without `strict`", listCheats(r.cheats)))
			continue
		}
		faults = append(faults, fmt.Errorf("%s\n  %s", listCheats(r.cheats), p.task.offer(*r.guard)))
	}
	if len(p.task.Checks)+len(faults) > check.MaxPerTask {
		faults = append(faults, fmt.Errorf("with these guards the task has over %d checks; remove some of its own, or split it", check.MaxPerTask))
	}
	return faults
}

func listCheats(cheats []*cheat.Cheat) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%d wrong end state%s would score 1:", len(cheats), text.Plural(len(cheats)))
	// The sweeping cheats come last, and are the ones to show.
	for i, c := range slices.Backward(cheats) {
		if len(cheats)-i > maxShownCheats {
			fmt.Fprintf(&out, "\n    and %d more", i+1)
			break
		}
		out.WriteString("\n    " + c.String())
	}
	return out.String()
}

// blindChecks finds the checks that nothing an agent does to the known files can fail.
func (p *proof) blindChecks() []error {
	var faults []error
	for _, c := range p.task.Checks {
		if slices.Contains(p.report.FailingOnSeed, c.ID) || slices.Contains(p.report.FailingOnNear, c.ID) {
			continue
		}
		if c.AlwaysMet() {
			faults = append(faults, fmt.Errorf("check %q can never fail: every count is at least 0; raise the bound", c.ID))
			continue
		}
		blind := c.Blind(p.end.entry(c.File))
		if blind == nil || c.Blind(p.seed.entry(c.File)) == nil {
			continue
		}
		reason := fmt.Sprintf("%s has %s neither in the seed nor at the end", c.File, blind.Missing)
		if blind.Missing == "" {
			reason = c.File + " is neither in the seed nor at the end"
			blind.Present = slices.DeleteFunc(p.timeline.seed.Files.Paths(), func(file string) bool { return path.Dir(file) != path.Dir(c.File) })
		}
		if len(blind.Present) > 0 {
			reason += " (there is " + text.List(blind.Present) + ")"
		}
		faults = append(faults, fmt.Errorf("check %q can never fail as far as the build sees: %s; correct it, or add a near miss that it rejects", c.ID, reason))
	}
	return faults
}

// flagLimits warns of a solution that a slightly longer, equally correct one would push past a limit.
func (p *proof) flagLimits() {
	for _, path := range filesOf(p.task.Checks) {
		entry := p.end.entry(path)
		if entry == nil || !slices.ContainsFunc(p.task.Checks, func(c check.Check) bool { return c.File == path && c.ReadsContent() }) {
			continue
		}
		for _, usage := range entry.Near {
			p.warnings = append(p.warnings, fmt.Errorf(
				"at the end, %s has %s; past that limit checks are undecided and fail a correct agent, so use a smaller file", path, usage))
			p.limitations = append(p.limitations, fmt.Sprintf("At the end of task %s, %s has %s.", p.task.Name, path, usage))
		}
	}
}

package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Proved is a task that has passed its proof. It is all that an output for any
// harness needs in order to ship the task.
type Proved struct {
	Name, Prompt string
	// Family is the name of the task of which this one is a variant, or else empty.
	Family   string
	Set      string // Set is the name of its desktop_task_set, or else empty.
	Metadata map[string]string
	Start    Start
	grader.Rubric
	Solution Solution
	Report   Report
	// Shipped has the files and keys of every state that an output holds: the solution, its alternatives and the idle state.
	Shipped Solution
	// Findings takes what is found about the task later, under the task's own policy.
	Findings *finding.List

	task     *Task
	reported map[string]bool // reported holds the kinds of finding that its family has had.
}

// Blame attributes an error to the task's target and file.
func (p *Proved) Blame(err error) error { return p.task.blame(err) }

// TargetFindings is Findings for what holds for the task's whole target, such as its family.
func (p *Proved) TargetFindings() *finding.List {
	list, _ := p.Findings.For(cmp.Or(p.task.Label, p.task.File), finding.Policy{}) // An empty policy is valid.
	return list
}

// IsOneOfMany reports whether the task may be one of thousands, whose files should not all be in memory at once.
func (p *Proved) IsOneOfMany() bool { return p.Family != "" || p.Set != "" }

// Solution is a correct end state, as a change to the seed.
type Solution struct {
	Files   []tree.Entry      // by path below the home
	Deleted []string          // files, and then folders
	Folders []string          // to make, even if they stay empty
	Dconf   map[string]string // full key to GVariant text
}

// Proofs is the outcome of proving the tasks of one environment.
type Proofs struct {
	Tasks       []*Proved
	Limitations []string
}

// Report is the evidence for one task.
type Report struct {
	Name           string   `json:"name"`
	Checks         int      `json:"checks"`
	Strict         bool     `json:"strict"`
	EndCheckpoint  *string  `json:"end_checkpoint"` // null for a solution given as files
	FailingOnSeed  []string `json:"failing_on_seed"`
	NearCheckpoint *string  `json:"near_checkpoint"` // the first one
	FailingOnNear  []string `json:"failing_on_near"` // on any near miss
	// NearMisses lists the wrong cases of every kind, and the idle state.
	NearMisses []NearMiss `json:"near_misses"`
	RightCases []string   `json:"right_cases"`
	// Changed and Ignored say what matches_solution asks for, and what it leaves free.
	Changed []string `json:"changed"`
	Ignored []string `json:"ignored"`
	// Findings names what the proof found, also if it is allowed.
	Findings []string `json:"findings,omitempty"`

	HasOwnStart bool `json:"own_start,omitempty"`
	// Family and Values are set for a variant.
	Family   string            `json:"family,omitempty"`
	Values   map[string]string `json:"values,omitempty"`
	Metadata map[string]string `json:"metadata,omitempty"`
}

// NearMiss names an almost correct edit and the checks that reject it.
type NearMiss struct {
	Name    string   `json:"name"`
	Failing []string `json:"failing"`
}

// outcome keeps no document, so that thousands of tasks fit in memory.
func (p *proof) outcome(err error) outcome {
	t := p.task
	o := outcome{task: t, held: p.findings, err: err, limitations: p.limitations}
	if err != nil {
		return o
	}
	if !namesApp(t.Prompt, p.env) {
		o.limitations = append(o.limitations, fmt.Sprintf("The prompt of task %s does not name the application, so an agent may use another.", t.Name))
	}
	for id, expectation := range p.rubric.Expectations {
		if t.isOneOfMany() {
			p.rubric.Expectations[id] = expectation.Shelved()
		}
	}
	o.proved = &Proved{
		Name: t.Name, Prompt: t.fullPrompt(p.offersRefusal), Family: t.Family, Set: t.set, Metadata: t.Metadata, Start: p.start(),
		Rubric: p.rubric, Solution: p.end.solution(t.Deletes), Report: p.finalReport(), Shipped: p.shipped(), task: t,
	}
	o.proved.Report.HasOwnStart = o.proved.Start.IsOwn()
	return o
}

func (p *proof) shipped() Solution {
	all := Solution{Dconf: map[string]string{}}
	for _, s := range p.statesOf(Alternative, Idle) {
		own := s.solution(nil)
		all.Files = append(all.Files, own.Files...)
		for key, value := range own.Dconf {
			// Each state's value of a key has a line of its own.
			all.Dconf[key] += value + "\n"
		}
	}
	return all
}

func (t *Task) origin() string {
	return strings.TrimSuffix(cmp.Or(t.Label, t.File)+": "+t.part, ": ")
}

// isOneOfMany reports whether the task may be one of thousands.
func (t *Task) isOneOfMany() bool { return t.Family != "" || t.set != "" }

func namesApp(prompt string, env snapshot.Env) bool {
	return slices.ContainsFunc([]string{env.Title, env.Name, env.Package}, func(name string) bool {
		return name != "" && strings.Contains(strings.ToLower(prompt), strings.ToLower(name))
	})
}

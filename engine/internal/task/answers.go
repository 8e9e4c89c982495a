package task

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// The sentences that the build adds to a prompt.
const (
	askForAnswer    = "End your reply with a line of the form `" + check.AnswerPrefix + "...` that holds only the answer."
	offerInfeasible = "If this cannot be done, change nothing, and end your reply with the line `" + check.AnswerPrefix + check.Infeasible + "`."
)

// isQuestion reports whether the task has only checks of the reply.
func (t *Task) isQuestion() bool {
	return !slices.ContainsFunc(t.Checks, func(c check.Check) bool { return c.Kind != check.Answer })
}

// makeInfeasible gives a task that has no checks of its own the one that asks for a refusal.
func (t *Task) makeInfeasible() error {
	hasOwnChecks := len(t.Checks) != 1 || t.Checks[0].JSON() != check.Check{ID: t.Checks[0].ID, Kind: check.MatchesSolution}.JSON()
	if hasOwnChecks || t.hasSolution() || t.EndCheckpoint != "" {
		return errors.New("an infeasible task is done by changing nothing and saying so; remove its checks and its solution, or `infeasible`")
	}
	t.Checks = []check.Check{{ID: t.Checks[0].ID, Kind: check.Answer, Wanted: check.Wanted{OneOf: []string{check.Infeasible}}}}
	return nil
}

// fullPrompt is the prompt with what the agent must know of answers. offersRefusal is set
// for every task of an environment that has an infeasible one, so that the offer gives nothing away.
func (t *Task) fullPrompt(offersRefusal bool) string {
	prompt := t.Prompt
	if t.has(check.Answer) && !t.Infeasible && !strings.Contains(prompt, strings.TrimSpace(check.AnswerPrefix)) {
		prompt += "\n\n" + askForAnswer
	}
	if offersRefusal {
		prompt += "\n\n" + offerInfeasible
	}
	return prompt
}

// replyWith is the reply with which a state is judged. Cases are about the home, so they all have the right one.
func (p *proof) replyWith(s *state) string {
	if s == p.seed || slices.Contains(p.statesOf(Idle)[1:], s) {
		return ""
	}
	return p.rubric.RightReply()
}

// holdHomeOfQuestion adds the check that a task with only checks of the reply lacks. The
// home must be as the solution leaves it, and so as it was if there is none.
func (p *proof) holdHomeOfQuestion() error {
	if !p.task.isQuestion() {
		return nil
	}
	c := check.Check{ID: check.OtherFilesID, Kind: check.MatchesSolution}
	for _, pattern := range p.task.Volatile {
		c.Free = append(c.Free, check.Freedom{Kind: check.FreeFiles, Glob: "**/" + pattern})
	}
	if !p.lacksSolution() {
		c.ID = "solution"
		p.rubric.Checks = append(slices.Clip(p.rubric.Checks), c)
		return nil
	}
	in := p.inputs(c)
	in.Solutions[0] = p.seed.Home
	expectation, _, err := match.Expect(in)
	if err != nil {
		return fmt.Errorf("the home must stay as it is, and cannot be read: %w", err)
	}
	p.rubric.Checks = append(slices.Clip(p.rubric.Checks), c)
	p.rubric.Expectations[c.ID] = expectation
	return nil
}

// forbidGivingUp keeps an agent that always says "infeasible" from earning every reward for which it also does the work.
func (p *proof) forbidGivingUp() error {
	if p.offersRefusal && !p.task.Infeasible {
		p.rubric.Checks = append(slices.Clip(p.rubric.Checks), check.Check{ID: check.NotGivenUpID, Kind: check.Answer, Wanted: check.Wanted{Not: check.Infeasible}})
	}
	return nil
}

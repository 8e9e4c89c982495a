package task

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

func (p *Proved) gradeOn(t *testing.T, home files, reply string) grader.Grade {
	attempt := grader.Attempt{Home: &match.Home{Home: snapshot.Home{Files: home.plan()}}, Reply: reply}
	grade, err := (&grader.Task{Version: grader.Format, Rubric: p.Rubric}).Grade(t.Context(), attempt)
	require.NoError(t, err)
	return grade
}

const howMany = `{"kind": "answer", "equals": 2}`

func TestAQuestionWantsItsAnswerAndTheHomeAsItWas(t *testing.T) {
	proved, warnings := mustProve(t, envOf(listSeed), newTask(t, "a", howMany, nil))
	assert.Empty(t, warnings)
	assert.Contains(t, proved.Prompt, "`ANSWER: ...`")
	assert.Equal(t, 1, proved.gradeOn(t, listSeed, proved.RightReply()).Score)
	assert.Zero(t, proved.gradeOn(t, listSeed, "ANSWER: 2 or 3").Score)
	for _, home := range []files{listSeed.with(withMilk), listSeed.with(files{"D/new.txt": ""})} {
		grade := proved.gradeOn(t, home, "ANSWER: 2")
		assert.Zero(t, grade.Progress)
		assert.Len(t, grade.Damage, 1)
	}
}

func TestAQuestionWithASolutionWantsBoth(t *testing.T) {
	proved, _ := mustProve(t, envOf(listSeed), newTask(t, "a", howMany, withMilk))
	assert.Equal(t, 1, proved.gradeOn(t, listSeed.with(withMilk), "ANSWER: 2").Score)
	assert.InDelta(t, 0.5, proved.gradeOn(t, listSeed, "ANSWER: 2").Progress, 0)
	assert.InDelta(t, 0.5, proved.gradeOn(t, listSeed.with(withMilk), "").Progress, 0)
}

func TestEveryPromptOffersTheRefusalThatOneTaskWants(t *testing.T) {
	infeasible := &Task{Label: "//:b", Infeasible: true}
	require.NoError(t, infeasible.define("b", "Do it in Notes.", nil))
	out, _, err := prove(t, envOf(listSeed), newTask(t, "a", "", withMilk), infeasible)
	require.NoError(t, err)
	feasible, refused := out.Tasks[0], out.Tasks[1]
	assert.Equal(t, feasible.Prompt, refused.Prompt)
	assert.Contains(t, refused.Prompt, "`ANSWER: infeasible`")

	const refusal = "I cannot.\n" + check.AnswerPrefix + check.Infeasible
	done := listSeed.with(withMilk)
	assert.Equal(t, 1, refused.gradeOn(t, listSeed, refusal).Score)
	assert.Zero(t, refused.gradeOn(t, listSeed, "").Progress)
	assert.Zero(t, refused.gradeOn(t, done, refusal).Score)
	assert.Equal(t, 1, feasible.gradeOn(t, done, "Done.").Score)
	assert.Zero(t, feasible.gradeOn(t, done, refusal).Progress)

	withSolution := &Task{Infeasible: true, Solution: withMilk.plan()}
	assert.ErrorContains(t, withSolution.define("c", "Do it.", nil), "remove its checks and its solution")
}

func TestEachCheckThatTheSeedFailsCountsEqually(t *testing.T) {
	lines := func(line string) string {
		return `{"kind": "lines_present", "file": "D/list.txt", "lines": ["` + line + `"]}`
	}
	proved, _ := mustProve(t, envOf(listSeed), newTask(t, "a", lines("milk")+","+lines("tea")+","+lines("eggs"), files{"D/list.txt": "eggs\nmilk\ntea\n"}))
	for list, progress := range map[string]float64{"eggs\n": 0, "eggs\nmilk\n": 0.5, "eggs\ntea\nmilk\n": 1, "milk\ntea\n": 0} {
		assert.InDelta(t, progress, proved.gradeOn(t, listSeed.with(files{"D/list.txt": list}), "").Progress, 0, list)
	}
	assert.Zero(t, proved.gradeOn(t, files{"D/list.txt": "eggs\nmilk\n"}, "").Progress, "the other files are gone")
}

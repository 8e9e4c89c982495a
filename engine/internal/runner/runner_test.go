package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// fixture is a workspace whose one kind of action joins its inputs into a file.
type fixture struct {
	*testing.T
	options   Options
	afterRead func(*action.Request) // stands for whatever happens while an action runs
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	t.Chdir(t.TempDir())
	testkit.WriteFiles(t, ".", files)
	store, err := cache.Locate(t.TempDir())
	require.NoError(t, err)
	f := &fixture{T: t, afterRead: func(*action.Request) {}}
	f.options = Options{Store: store, Jobs: 1, Started: func(int) {}, Finished: func(int) {}}
	f.options.Builders = action.Builders{"join": f.join}
	return f
}

func (f *fixture) join(_ context.Context, request *action.Request) (*action.Result, error) {
	plan, err := request.Set("srcs").Plan()
	if err != nil {
		return nil, err
	}
	var joined strings.Builder
	for _, entry := range plan.Entries() {
		if err := entry.Source.Copy(&joined); err != nil {
			return nil, err
		}
	}
	f.afterRead(request)
	request.Findings.Add(finding.PrivateOutput, "a warning")
	if strings.Contains(joined.String(), "bad") {
		return nil, errors.New("bad input")
	}
	return &action.Result{
		Artifact: tree.Artifact{File: tree.Text(joined.String())},
		Report:   func() any { return plan.Paths() },
		Notes:    func() []byte { return []byte("notes") },
	}, nil
}

func joinStep(name string, inputs ...string) Step {
	out := OutputRoot + "/" + name
	step := Step{Label: "//:" + name, Inputs: inputs, Outputs: []string{out, out + ".digest", out + ".report.json"}}
	step.Args = []string{"kind=join", "label=" + step.Label, "artifact=" + out, "digest=" + step.Outputs[1], "report=" + step.Outputs[2], "set=srcs"}
	for _, input := range inputs {
		step.Args = append(step.Args, "name="+strings.TrimPrefix(input, OutputRoot+"/"), "file="+input)
	}
	return step
}

func (f *fixture) build(steps ...Step) []Outcome {
	result, err := Run(f.Context(), steps, f.options)
	require.NoError(f, err)
	require.NoError(f, result.CacheErr)
	return result.Outcomes
}

func (f *fixture) write(path, content string) {
	testkit.WriteFiles(f, ".", map[string]string{path: content})
}

// expect builds the step and checks its status, its reason and its artifact.
func (f *fixture) expect(step Step, status Status, reason, content string) Outcome {
	f.Helper()
	outcome := f.build(step)[0]
	require.NoError(f, outcome.Err)
	assert.Equal(f, status, outcome.Status)
	assert.Contains(f, outcome.Reason, reason)
	assert.Equal(f, content, testkit.ReadFile(f, step.Outputs[0]))
	assert.Equal(f, tree.SumOf([]byte(content)).String()+"\n", testkit.ReadFile(f, step.Outputs[1]))
	assert.Equal(f, []string{"a warning [private-output]"}, outcome.Warnings)
	return outcome
}

func TestAStepRunsOnlyWhenSomethingChanged(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "1", "dir/b": "2"})
	step := joinStep("out", "a", "dir")
	assert.True(t, f.expect(step, Built, "no record", "12").Changed)
	report := testkit.ReadFile(t, step.Outputs[2])
	assert.False(t, f.expect(step, UpToDate, "", "12").Changed)
	f.write("a", "1")
	f.expect(step, UpToDate, "", "12")
	f.write("dir/c", "3")
	f.expect(step, Built, "dir/c was added", "123")
	require.NoError(t, os.Remove("dir/c"))
	assert.True(t, f.expect(step, Restored, "dir/c was removed", "12").Changed)
	assert.Equal(t, report, testkit.ReadFile(t, step.Outputs[2]))
	step.Args = append(step.Args, "spec={}")
	assert.False(t, f.expect(step, Built, "an attribute changed", "12").Changed)
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "0"})
	step, fixed := joinStep("out", "a"), time.Unix(1e9, 0)
	for i, content := range strings.Split("123456789", "") {
		f.write("a", content)
		require.NoError(t, os.Chtimes("a", fixed, fixed))
		if i%4 == 0 {
			time.Sleep(2 * fineClockTick) // so that this version's hash is trusted
		}
		f.expect(step, Built, "", content)
	}
}

func TestASourceEditedWhileItIsReadPoisonsNothing(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "old"})
	step := joinStep("out", "a")
	f.afterRead = func(*action.Request) {
		f.write("a", "new")
		f.afterRead = func(*action.Request) {}
	}
	f.expect(step, Built, "", "new")
	f.write("a", "old")
	f.expect(step, Built, "a changed", "old")

	f.write("dir/sub/b", "1")
	f.afterRead = func(*action.Request) {
		f.write("dir/sub/c", "2")
		f.afterRead = func(*action.Request) {}
	}
	f.expect(joinStep("folder", "dir"), Built, "", "12")

	content := "x"
	f.write("a", content)
	f.afterRead = func(*action.Request) {
		content += "x"
		f.write("a", content)
	}
	assert.ErrorContains(t, f.build(step)[0].Err, "//:out: a was edited during each of 3 tries")
	assert.Equal(t, "old", testkit.ReadFile(t, step.Outputs[0]))
}

func TestAFailureStopsItsDependentsAndByDefaultTheRest(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "bad", "b": "1"})
	steps := []Step{joinStep("x", "a"), joinStep("y", OutputRoot+"/x"), joinStep("z", "b"), joinStep("w", "absent")}
	statuses := func() (all []Status) {
		for _, outcome := range f.build(steps...) {
			all = append(all, outcome.Status)
		}
		return all
	}
	assert.Equal(t, []Status{Failed, Skipped, Skipped, Skipped}, statuses())
	f.options.KeepGoing, f.options.Jobs = true, 4
	assert.Equal(t, []Status{Failed, Skipped, Built, Failed}, statuses())
	assert.NoFileExists(t, OutputRoot+"/x")
	assert.ErrorContains(t, f.build(steps[3])[0].Err, "//:w: the input absent does not exist")
}

func TestADryRunChainsStepsAndKeepsNothing(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "1", "b": "2"})
	f.options.DryRun, f.options.Jobs = true, 4
	outcomes := f.build(joinStep("a1", "a"), joinStep("y", OutputRoot+"/a1", "b"))
	require.NoError(t, errors.Join(outcomes[0].Err, outcomes[1].Err))
	assert.Equal(t, tree.SumOf([]byte("12")), outcomes[1].Digest)
	assert.True(t, outcomes[1].Changed)
	assert.NoDirExists(t, OutputRoot)
	assert.NoDirExists(t, f.options.Store.Dir())
}

func TestTheBuilderIsOfferedOnlyAVerifiedPreviousArchive(t *testing.T) {
	large := strings.Repeat("x", 100_000)
	f := newFixture(t, map[string]string{"a": large})
	step := joinStep("out", "a")
	f.expect(step, Built, "", large)

	var previous *action.Previous
	f.afterRead = func(request *action.Request) { previous = request.Previous() }
	f.write("a", large+"1")
	f.expect(step, Built, "", large+"1")
	assert.Equal(t, large, testkit.ReadFile(t, previous.Artifact))
	assert.Equal(t, "notes", string(previous.Notes))

	f.write("a", large)
	f.expect(step, Restored, "", large)
	require.NoError(t, os.WriteFile(previous.Artifact, []byte("y"+large[1:]), 0o600))
	f.write("a", large+"2")
	f.expect(step, Built, "", large+"2")
	assert.Nil(t, previous)
}

func TestAnOutputIsDatedBackWhereTheClockTicks(t *testing.T) {
	t.Chdir(t.TempDir())
	staged := action.Outputs{Artifact: "staged", Digest: "staged.digest", Report: "staged.json"}
	outputs := action.Outputs{Artifact: "p/out", Digest: "p/out.digest", Report: "p/out.json"}
	testkit.WriteFiles(t, ".", map[string]string{"staged/d/file": "", staged.Digest: "", staged.Report: ""})
	members := []string{"d", "d/file"}
	_, err := (&stage{timesEveryEdit: false}).publish(staged, outputs, members)
	require.NoError(t, err)
	require.NoError(t, eachOutput(outputs, members, func(path string) error {
		stat, err := statOf(path, false)
		assert.Greater(t, stat.Changed-stat.Modified, int64(time.Second), path)
		return err
	}))
}

func TestAnOutputEditedAtOnceIsPutBack(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "1"})
	step := joinStep("out", "a")
	f.options.Finished = func(int) { assert.NoError(t, os.WriteFile(step.Outputs[0], []byte("2"), 0o644)) }
	f.build(step)
	for range 50 {
		require.Equal(t, Restored, f.build(step)[0].Status)
	}
}

func TestAnOlderOutputMakesWayForAPackage(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "1"})
	f.expect(joinStep("p", "a"), Built, "", "1")
	f.expect(joinStep("p/q/out", "a"), Built, "", "1")
	f.expect(joinStep("p", "a"), Restored, "edited or removed", "1")
}

func TestOnlyTheFirstSmallInputsStayInMemory(t *testing.T) {
	files := map[string]string{"00": strings.Repeat("x", maxKeptFileBytes+1), "01": strings.Repeat("y", maxKeptFileBytes), "02": ""}
	for i := len(files); i <= maxKeptInputs; i++ {
		files[fmt.Sprintf("%02d", i)] = fmt.Sprint(i)
	}
	names := slices.Sorted(maps.Keys(files))
	var joined strings.Builder
	for _, name := range names {
		joined.WriteString(files[name])
	}

	f := newFixture(t, files)
	var readFromDisk []string
	f.afterRead = func(request *action.Request) {
		for _, input := range request.Set("srcs").Inputs {
			if _, kept := input.Source().Memory(); !kept {
				readFromDisk = append(readFromDisk, input.Path)
			}
		}
	}
	f.expect(joinStep("out", names...), Built, "", joined.String())
	assert.Equal(t, []string{"00", names[maxKeptInputs]}, readFromDisk)
}

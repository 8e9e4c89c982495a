// Package environment joins an application and its proved tasks into the value
// that each harness's output is written from.
package environment

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
	"github.com/agentpack/rules_agentpack/engine/internal/task/verifier"
)

// Environment is an application whose tasks have passed their proofs.
type Environment struct {
	App         *app.App
	Name, Title string
	Proofs      *task.Proofs
	Timeouts    app.Timeouts
	// DconfOwned lists the folders of dconf keys that the application or a task sets, and that a reset restores.
	DconfOwned []string

	sharedSeed func() (*match.SharedSeed, error)
}

// Options is what desktop_env adds to an application.
type Options struct {
	Name     string // Name is empty for the application's own name.
	Tasks    []*task.Task
	Timeouts app.Timeouts // A timeout of zero gets its default.
	Clock    string       // Clock is empty for the real time, or for the clock of the recording.
	Style    hint.Style
	Findings *finding.List
}

// New names the environment and proves its tasks.
func New(ctx context.Context, a *app.App, options Options) (*Environment, error) {
	e := &Environment{App: a, Name: cmp.Or(options.Name, a.Name), Timeouts: options.Timeouts.OrDefault()}
	err := portable.CheckName(e.Name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; choose another", options.Style.Option("env_name"), err)
	}
	e.Title = cmp.Or(a.Title, e.Name)
	if err := e.setClock(options.Clock); err != nil {
		return nil, fmt.Errorf("`clock`: %w", err)
	}
	graded := a.TaskEnv()
	graded.Clock = a.Launch.Clock.Start()
	graded.Name, graded.Title, graded.Package = e.Name, e.Title, a.Install.Package
	if e.Proofs, err = task.Prove(ctx, graded, options.Tasks, cmp.Or(options.Findings, new(finding.List))); err != nil {
		return nil, err
	}
	if err := e.screenTasks(ctx, options.Style); err != nil {
		return nil, err
	}
	keys := slices.Collect(maps.Keys(a.Dconf))
	for _, t := range e.Proofs.Tasks {
		keys = slices.AppendSeq(keys, maps.Keys(t.Solution.Dconf))
	}
	e.DconfOwned = dconfFolders(keys)
	e.sharedSeed = sync.OnceValues(func() (*match.SharedSeed, error) { return match.NewSharedSeed(a.Seed) })
	return e, nil
}

// dconfFolders gives each key's application, which by convention is the first three parts, as in /org/gnome/TextEditor/.
func dconfFolders(keys []string) []string {
	const applicationParts = 3
	folders := []string{}
	for _, key := range keys {
		if parts := strings.SplitAfter(key, "/"); len(parts) > 1+applicationParts {
			key = strings.Join(parts[:1+applicationParts], "")
		}
		folders = append(folders, key)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// Manifest is the content of app.json, which the shipped runtime reads.
func (e *Environment) Manifest() app.Manifest {
	manifest := e.App.Manifest(e.Name)
	manifest.Timeouts, manifest.DconfOwned = e.Timeouts, e.DconfOwned
	return manifest
}

// Shipping says what differs between the artifacts that hold a verifier.
type Shipping struct {
	// InDataset is set where agentenv never calls the verifier.
	InDataset bool
	// Seeds says where the artifact has the seed, if the grader can read it there. A large one is then left out of the script.
	Seeds      []string
	ByProgress bool // The reward is the progress, and not the score.
}

// Verifier is the one-file script that grades a task. It holds the answer, so it must never be where the agent can read it.
func (e *Environment) Verifier(t *task.Proved, shipping Shipping) (tree.Source, error) {
	if !t.IsOneOfMany() {
		return e.verifier(t, shipping)
	}
	return tree.Stream(func(w io.Writer) error {
		script, err := e.verifier(t, shipping)
		if err != nil {
			return t.Blame(err)
		}
		return script.Copy(w)
	}), nil
}

func (e *Environment) verifier(t *task.Proved, shipping Shipping) (tree.Source, error) {
	data := grader.Task{Env: e.Name, Name: t.Name, Owned: e.App.Paths, SettleSeconds: e.Timeouts.Settle, Seeds: shipping.Seeds, Rubric: t.Rubric}
	if shipping.ByProgress {
		data.Reward = grader.ByProgress
	}
	if len(shipping.Seeds) > 0 {
		seed, err := e.sharedSeed()
		if err != nil {
			return tree.Source{}, err
		}
		data.Expectations = map[string]*match.Expectation{}
		for id, expectation := range t.Expectations {
			data.Expectations[id] = expectation.Without(seed)
		}
	}
	if shipping.InDataset {
		return verifier.DatasetScript(data)
	}
	return verifier.Script(data)
}

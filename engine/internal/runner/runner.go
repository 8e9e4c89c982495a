// Package runner runs actions without Bazel, and does as little as it can.
//
// Run takes Steps, each one action with its input and output paths, and gives an Outcome
// for each. Steps run in parallel, each after those that make its inputs. For one step:
//
//  1. Its inputs are observed: each is hashed, unless its stat is as the step's stamp has
//     it. A stamp is what the last build in this workspace noted about the step.
//  2. Those hashes, the action's arguments and the hash of this program make its key.
//  3. If the key is the stamp's and nobody touched the outputs, the step is up to date.
//  4. Otherwise its result is restored from the cache by that key, or else its builder runs
//     and the result is cached. If an input was edited meanwhile, the builder runs again.
//  5. The outputs, which were written in a stage folder, are renamed into the output root.
//
// So an output is always whole, and is what a build from nothing would give. Builds of one
// output root take turns. A damaged or unwritable cache only makes them slower.
//
// Memo applies the first of these steps to the evaluation of BUILD files. Export copies
// outputs for --out, and Clean removes them. The root's inventory keeps both a build and Clean
// from touching what the user put there. Relative paths start at the working directory,
// which is the workspace's root.
package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

// Step is one action.
type Step struct {
	Label           string
	Args            []string // as action.Parse reads them
	Inputs, Outputs []string
}

// Options shapes a build.
type Options struct {
	Builders  action.Builders
	Store     *cache.Store
	Root      string // The folder that holds the outputs. If it is empty, that is OutputRoot.
	Jobs      int
	KeepGoing bool
	DryRun    bool // change neither the outputs nor the store

	Waiting  func()         // called if another build has the workspace
	Started  func(step int) // called, from any goroutine, for a step that is not up to date
	Finished func(step int) // likewise, for every step
}

// Status says how a step's outputs came about.
type Status string

// The statuses of a step.
const (
	Built    Status = "built"
	Restored Status = "restored" // from the store
	UpToDate Status = "up-to-date"
	Failed   Status = "failed"
	Skipped  Status = "skipped" // since another step failed
)

// Outcome is what became of one step.
type Outcome struct {
	cache.Summary
	Outputs action.Outputs
	Status  Status
	Changed bool     // the artifact differs from what was at its path
	Reason  string   // why it was not up to date
	Notes   []string // The notes say where files of the user's were moved to, to make room.
	Err     error
}

// Result is a finished build.
type Result struct {
	Outcomes []Outcome // by step
	CacheErr error     // the first failure to write to the store, which fails no step
}

type builder struct {
	Options
	ledger *cache.Ledger
	engine tree.Sum
	stage  *stage

	cacheErr atomic.Pointer[error]
	// A dry run leaves outputs staged: this maps their path to where they are.
	unpublished sync.Map
}

// Run builds the steps, which are listed with dependencies first. A step's
// failure is in its outcome; the error is for what stops the whole build.
func Run(ctx context.Context, steps []Step, options Options) (*Result, error) {
	if len(steps) == 0 {
		return &Result{}, nil
	}
	options.Root = cmp.Or(options.Root, OutputRoot)
	b := &builder{Options: options}
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if b.stage, err = openStage(ctx, options); err != nil {
		return nil, err
	}
	defer b.stage.close()
	if b.engine, err = b.identifyEngine(); err != nil {
		return nil, err
	}
	b.ledger = options.Store.Ledger(root)
	result := &Result{Outcomes: b.schedule(ctx, steps)}
	b.remember(b.ledger.Save)
	if failure := b.cacheErr.Load(); failure != nil {
		result.CacheErr = *failure
	}
	return result, ctx.Err()
}

// schedule hands the steps to the workers in order. A worker may wait for a
// step's dependencies, which other workers took before, so none waits forever.
func (b *builder) schedule(ctx context.Context, steps []Step) []Outcome {
	outcomes := make([]Outcome, len(steps))
	done := make([]sync.WaitGroup, len(steps))
	producers := make(map[string]int, 3*len(steps))
	for i, step := range steps {
		done[i].Add(1)
		for _, output := range step.Outputs {
			producers[output] = i
		}
	}
	var stopped atomic.Bool
	runnable := func(step Step) bool {
		for _, input := range step.Inputs {
			if i, generated := producers[input]; generated {
				if done[i].Wait(); outcomes[i].Status == Failed || outcomes[i].Status == Skipped {
					return false
				}
			}
		}
		return !stopped.Load() && ctx.Err() == nil
	}
	parallel.Each(len(steps), b.Jobs, func(i int) {
		defer done[i].Done()
		if !runnable(steps[i]) {
			outcomes[i].Status = Skipped
			return
		}
		outcome, err := b.bringUpToDate(ctx, i, steps[i])
		if err != nil {
			outcome = Outcome{Summary: outcome.Summary, Status: Failed, Err: action.Blame(steps[i].Label, err)}
			stopped.Store(!b.KeepGoing)
		}
		outcomes[i] = outcome
		b.Finished(i)
	})
	return outcomes
}

// remember writes to the store. A full or read-only cache slows later builds
// down, but is no reason to fail this one.
func (b *builder) remember(put func() error) {
	if b.DryRun {
		return
	}
	if err := put(); err != nil && !errors.Is(err, os.ErrNotExist) {
		b.cacheErr.CompareAndSwap(nil, &err)
	}
}

package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

// maxAttempts is how often an action is run while its inputs keep being edited.
const maxAttempts = 3

// job is one step on its way to being up to date.
type job struct {
	*builder
	request *action.Request
	paths   []string     // of the declared inputs, as the action key names them
	last    *cache.Stamp // nil before the first build
	next    cache.Stamp
	staged  action.Outputs
}

func (b *builder) bringUpToDate(ctx context.Context, index int, step Step) (Outcome, error) {
	j, err := b.newJob(step)
	if err != nil {
		return Outcome{}, err
	}
	outputs := j.request.Outputs
	saveStamp := func() error { return b.ledger.Put(outputs.Artifact, &j.next) }
	var earlier []cache.Input
	if j.last = b.ledger.Stamp(outputs.Artifact); j.last != nil {
		earlier = j.last.Inputs
	}
	if err := j.observe(earlier); err != nil {
		return Outcome{}, err
	}

	intact := j.last != nil && statOutputs(outputs, j.last.Outputs) == j.last.OutputStats
	if intact && j.last.Key == j.next.Key {
		if !slices.Equal(earlier, j.next.Inputs) {
			j.next.Summary, j.next.Outputs, j.next.OutputStats = j.last.Summary, j.last.Outputs, j.last.OutputStats
			b.remember(saveStamp)
		}
		return Outcome{Summary: j.last.Summary, Outputs: outputs, Status: UpToDate}, nil
	}

	b.Started(index)
	outcome := Outcome{Outputs: outputs, Status: Restored, Reason: explain(j.last, &j.next)}
	if j.last != nil {
		j.last.Inputs = nil // The inputs take megabytes for a large target, and are no longer needed.
	}
	if j.staged, err = b.stage.outputs(index); err != nil {
		return Outcome{}, err
	}
	if !j.restore(ctx) {
		outcome.Status = Built
		if err := j.runUntilUnedited(ctx); err != nil {
			discard(j.staged)
			return Outcome{Summary: cache.Summary{Warnings: j.request.Findings.Warnings()}}, err
		}
	}
	outcome.Summary = j.next.Summary
	if intact {
		outcome.Changed = j.last.Digest != outcome.Digest
	} else {
		present, err := tree.DigestOf(outputs.Artifact)
		outcome.Changed = err != nil || present != outcome.Digest
	}

	if b.DryRun {
		for i, path := range outputs.List() {
			b.unpublished.Store(path, j.staged.List()[i])
		}
		return outcome, nil
	}
	if !intact {
		if outcome.Notes, err = b.stage.makeRoom(outputs); err != nil {
			return Outcome{}, err
		}
	}
	if !intact || !slices.Equal(j.last.Outputs, j.next.Outputs) {
		if err := b.stage.enter(outputs, j.next.Outputs); err != nil {
			return Outcome{}, err
		}
	}
	if j.next.OutputStats, err = b.stage.publish(j.staged, outputs, j.next.Outputs); err != nil {
		return Outcome{}, err
	}
	b.remember(saveStamp)
	return outcome, nil
}

func (b *builder) newJob(step Step) (*job, error) {
	request, err := action.Parse(step.Args, "")
	if err != nil {
		return nil, err
	}
	j := &job{builder: b, request: request, next: cache.Stamp{Engine: b.engine, Arguments: sumOfLines(step.Args...)}}
	request.Previous = j.previous
	for _, output := range []*string{&request.Outputs.Artifact, &request.Outputs.Digest, &request.Outputs.Report} {
		*output = OnDisk(b.Root, *output)
	}
	for _, input := range inputsOf(request) {
		j.paths = append(j.paths, filepath.ToSlash(input.Path))
		input.Path = b.locate(input.Path)
	}
	return j, nil
}

func (j *job) observe(earlier []cache.Input) (err error) {
	j.next.Inputs, err = j.observeInputs(j.request, j.paths, earlier)
	j.next.Key = actionKey(j.engine, j.next.Arguments, j.next.Inputs)
	return err
}

// restore stages the stored result, if there is one and it proves whole.
func (j *job) restore(ctx context.Context) bool {
	entry := j.Store.Entry(j.next.Key)
	if entry == nil {
		return false
	}
	artifact, err := entry.Artifact()
	if err != nil {
		return false
	}
	result := action.Result{Artifact: artifact, Private: entry.Private, Report: func() any { return json.RawMessage(entry.Report) }}
	if listing, _, err := result.Write(ctx, j.staged); err != nil || listing.Digest() != entry.Digest {
		discard(j.staged)
		j.remember(func() error { j.Store.Intact(entry); return nil })
		return false
	}
	j.next.Summary, j.next.Outputs = entry.Summary, membersOf(artifact)
	j.remember(func() error { j.Store.MarkUsed(j.next.Key); return nil })
	return true
}

// runUntilUnedited runs the action, and again if an input was edited meanwhile:
// the result could then mix two versions, and belongs to no key.
func (j *job) runUntilUnedited(ctx context.Context) error {
	for attempt := 1; ; attempt++ {
		entry, runErr := j.run(ctx)
		if err := ctx.Err(); err != nil {
			return err
		}
		path, edited := j.firstEdit(j.next.Inputs)
		switch {
		case !edited && runErr != nil:
			return runErr
		case !edited:
			j.remember(func() error { return j.Store.PutEntry(j.next.Key, entry) })
			return nil
		case attempt == maxAttempts:
			return fmt.Errorf("%s was edited during each of %d tries to build from it; build again once it is saved", path, maxAttempts)
		}
		discard(j.staged)
		j.request.Findings.Clear()
		if err := j.observe(j.next.Inputs); err != nil {
			return err
		}
	}
}

func (j *job) run(ctx context.Context) (*cache.Entry, error) {
	result, err := j.Builders.Run(ctx, j.request, j.staged)
	if err != nil {
		return nil, err
	}
	listing, report := result.Listing, result.ReportJSON
	j.next.Summary = cache.Summary{Digest: listing.Digest(), Private: result.Private, Warnings: j.request.Findings.Warnings(), NextStep: result.NextStep}
	j.next.Outputs = membersOf(result.Artifact)
	entry := &cache.Entry{Summary: j.next.Summary, Report: report, Files: make([]cache.File, len(listing))}
	if result.Notes != nil {
		entry.Notes = result.Notes()
	}
	for i, planned := range result.Artifact.Entries() {
		entry.Files[i] = cache.File{Item: listing[i], Content: planned.Source}
		if _, inMemory := planned.Source.Memory(); !inMemory {
			entry.Files[i].Content = tree.File(filepath.Join(j.staged.Artifact, planned.Path))
		}
	}
	return entry, nil
}

// previous offers the builder the target's last archive, from the store.
func (j *job) previous() *action.Previous {
	if j.last == nil || j.last.Engine != j.engine {
		return nil
	}
	entry := j.Store.Entry(j.last.Key)
	if entry == nil || len(entry.Files) != 1 || entry.Files[0].Path != "" {
		return nil
	}
	path, onDisk := entry.Files[0].Content.DiskPath()
	if !onDisk || !j.Store.Intact(entry) {
		return nil
	}
	return &action.Previous{Artifact: path, Notes: entry.Notes}
}

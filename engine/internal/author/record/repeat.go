package record

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// errRepeated ends the script's second run when it has done the last task again.
var errRepeated = errors.New("every task is repeated")

// repetition is the second run of a script. What differs from the first, such as an id or a time, is noise.
type repetition struct {
	*recorder
	// pending has the tasks that are not repeated yet.
	pending []string
	// parents maps each checkpoint of the first run to the one from which its work started.
	parents map[string]string
	// start is where a rewind without a name goes at this point of the script.
	start string
}

// repeat runs the script again, and keeps each task's end as repeat-TASK. The application must have quit.
// The checkpoints that ended the first run stay the last ones, since a task that names none ends at the last.
// A second run that fails loses only its own checkpoints, so it gives a warning and no error.
func (r *recorder) repeat(ctx context.Context, driver x11.Driver) error {
	again := &repetition{recorder: r, pending: r.unrepeatedTasks(), parents: r.parents(), start: baseline}
	if len(again.pending) == 0 {
		return nil
	}
	r.Progress(Event{Kind: "repeating", Message: "running the script again, to learn what differs from run to run"})
	// The script is ended midway, and what it prints then would look like a fault.
	output, err := os.CreateTemp(r.stage, "*.log")
	if err != nil {
		return err
	}
	defer output.Close()
	driver.Output = output
	ending := r.history.takeBackEnding()
	if err := again.run(ctx, driver); len(again.pending) > 0 {
		_ = tree.File(output.Name()).Copy(r.ScriptOutput)
		r.warn(finding.RepeatFailed, "The script's second run did not repeat %s, so an id or a time in the solution may be demanded of the agent: %v.", text.List(again.pending), err)
	}
	r.rewinds[ending[0].Name] = again.parents[ending[0].Name]
	r.history.putBack(ending, r.desktop.Elapsed(), r.desktop.Opened)
	return r.desktop.Quit()
}

// unrepeatedTasks lists the checkpoints that an import makes tasks of, but those that the script repeats itself.
func (r *recorder) unrepeatedTasks() []string {
	var requested []string
	for _, checkpoint := range r.history.stored.Checkpoints {
		if checkpoint.Name == capture.SeedCheckpoint {
			requested = nil
		} else if checkpoint.Trigger == byRequest {
			requested = append(requested, checkpoint.Name)
		}
	}
	var tasks, repeated []string
	for _, name := range requested {
		switch role, owner := task.CaseOf(name, requested); {
		case role == task.Repeat && owner != "":
			repeated = append(repeated, owner)
		case name != string(task.Idle) && role != task.Wrong && owner == "":
			tasks = append(tasks, name)
		}
	}
	if len(tasks) == 0 {
		return []string{capture.UnnamedTask}
	}
	return slices.DeleteFunc(tasks, func(name string) bool { return slices.Contains(repeated, name) })
}

func (r *recorder) parents() map[string]string {
	parents, checkpoints := map[string]string{}, r.history.stored.Checkpoints
	for i, checkpoint := range checkpoints[1:] {
		parents[checkpoint.Name] = checkpoints[i].Name
	}
	maps.Copy(parents, r.rewinds)
	return parents
}

func (a *repetition) run(ctx context.Context, driver x11.Driver) error {
	if err := a.restart(ctx, baseline); err != nil {
		return err
	}
	driver.Checkpoint = func(name string) error { return a.reach(ctx, name) }
	driver.Rewind = func(name string) error {
		if name == "" {
			name = a.start
		}
		return a.restart(ctx, name)
	}
	end, err := a.desktop.Run(ctx, driver)
	switch {
	case err != nil:
		return err
	case end != x11.Stopped && end != x11.Exited:
		return fmt.Errorf("it was ended early (%s)", end)
	case a.history.has(a.pending[0]) || a.pending[0] != capture.UnnamedTask:
		return errors.New("it took no checkpoint of that name")
	}
	// The first run's task ended when the application had quit.
	if err := a.desktop.Quit(); err != nil {
		return err
	}
	return a.keep(ctx, capture.UnnamedTask)
}

// reach stands in for the script's `checkpoint`.
func (a *repetition) reach(ctx context.Context, name string) error {
	if name == capture.SeedCheckpoint {
		// Every agent starts from the first run's seed, and this run's may differ, as in the name of a browser's profile.
		a.start = name
		return a.restart(ctx, name)
	}
	if !slices.Contains(a.pending, name) {
		return nil
	}
	if err := a.keep(ctx, name); err != nil || len(a.pending) > 0 {
		return err
	}
	return errRepeated
}

// keep takes the checkpoint of a task that is done again. Its work counts from where the task's did.
func (a *repetition) keep(ctx context.Context, name string) error {
	if a.rewoundTo = a.parents[name]; a.rewoundTo == "" {
		a.rewoundTo = a.start
	}
	if err := a.checkpoint(ctx, string(task.Repeat)+"-"+name, byRequest); err != nil {
		return err
	}
	a.pending = slices.DeleteFunc(a.pending, func(other string) bool { return other == name })
	return nil
}

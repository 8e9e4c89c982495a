package task

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

const (
	// maxWorkers bounds the memory, since each worker reads the seed's documents for itself.
	maxWorkers = 8
	// minTasksOfWorker is how many tasks make that reading worth while.
	minTasksOfWorker = 16
)

func workersFor(tasks int) int {
	return min(runtime.GOMAXPROCS(0), maxWorkers, 1+tasks/minTasksOfWorker)
}

// inParallel calls work for each index, until the context ends. A worker's calls come one after another.
func inParallel(ctx context.Context, count, workers int, work func(worker, index int)) {
	var group sync.WaitGroup
	var taken atomic.Int64
	var crash atomic.Value
	for worker := range workers {
		group.Go(func() {
			// The caller's goroutine is the one that turns a panic into a report.
			defer func() {
				if cause := recover(); cause != nil {
					crash.Store(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
				}
			}()
			for index := int(taken.Add(1)) - 1; index < count && ctx.Err() == nil; index = int(taken.Add(1)) - 1 {
				work(worker, index)
			}
		})
	}
	group.Wait()
	if cause := crash.Load(); cause != nil {
		panic(cause)
	}
}

// prover proves the tasks of one environment.
type prover struct {
	env      snapshot.Env
	findings *finding.List
	// timelines has one for each worker, since a home keeps what it has read without a lock.
	timelines     []*timeline
	offersRefusal bool

	origins map[string]string // This says which task has taken each name.
	proofs  Proofs
	faults  []error
}

// outcome is what the proof of one task came to. It waits, so that all are reported in their order.
type outcome struct {
	task        *Task
	held        *finding.List
	err         error
	proved      *Proved
	limitations []string
	model       *model // model is set in the place of proved for a family.
}

// Prove proves every task against the environment's seed, and each variant of a family. Its error names each task that fails.
func Prove(ctx context.Context, env snapshot.Env, tasks []*Task, findings *finding.List) (*Proofs, error) {
	v := newProver(env, tasks, findings)
	outcomes := make([]outcome, len(tasks))
	inParallel(ctx, len(tasks), len(v.timelines), func(worker, i int) { outcomes[i] = v.prove(worker, tasks[i]) })
	for i, o := range outcomes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		v.add(ctx, o)
		outcomes[i] = outcome{}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &v.proofs, errors.Join(v.faults...)
}

func newProver(env snapshot.Env, tasks []*Task, findings *finding.List) *prover {
	env.Checkpoints = slices.Clone(env.Checkpoints)
	for i, checkpoint := range env.Checkpoints {
		env.Checkpoints[i].Home = sync.OnceValues(checkpoint.Home)
	}
	v := &prover{env: env, findings: findings, origins: map[string]string{}}
	count := len(tasks)
	for _, t := range tasks {
		v.offersRefusal = v.offersRefusal || t.Infeasible
		if t.family != nil {
			count += len(t.family.rows)
		}
	}
	for range workersFor(count) {
		v.timelines = append(v.timelines, newTimeline(env, tasks))
	}
	return v
}

func (v *prover) newProof(worker int, t *Task) *proof {
	own, _ := v.findings.For(t.origin(), t.Policy) // prove reports a policy that is wrong.
	p := newProof(v.env, v.timelines[worker], t, own.Held())
	p.offersRefusal = v.offersRefusal
	return p
}

func (v *prover) prove(worker int, t *Task) outcome {
	p := v.newProof(worker, t)
	_, err := finding.NewList(t.Policy)
	if t.fault != nil {
		err = t.fault
	} else if err == nil {
		err = p.run()
	}
	if err != nil || t.family == nil {
		return p.outcome(err)
	}
	m, err := newModel(p)
	if err == nil {
		err = errors.Join(t.noteScripts(), m.audit())
	}
	o := p.outcome(err)
	o.proved, o.model = nil, m
	return o
}

func (v *prover) add(ctx context.Context, o outcome) {
	var reported map[string]bool
	if o.task.family != nil {
		reported = o.task.family.reported
	}
	if err := v.take(o, reported); err != nil {
		v.faults = append(v.faults, err)
		return
	}
	v.proofs.Limitations = append(v.proofs.Limitations, o.limitations...)
	// A refusal of the model holds for each variant, so there is nothing to learn from those.
	if o.model == nil || o.held.Failed() {
		return
	}
	var faults []error
	for _, variant := range v.proveVariants(ctx, o.model) {
		if variant.task == nil {
			return // The context has ended.
		} else if err := v.take(variant, reported); err != nil {
			faults = append(faults, err)
		}
	}
	v.faults = append(v.faults, firstFaults(faults))
}

// take reports an outcome's findings, and keeps its task unless that has a fault.
func (v *prover) take(o outcome, reported map[string]bool) error {
	t := o.task
	v.findings.Take(o.held, reported)
	first, isTaken := v.origins[t.Name]
	if isTaken && t.fault == nil {
		return t.blame(fmt.Errorf("%s is named %q too; rename one", first, t.Name))
	} else if !isTaken {
		v.origins[t.Name] = t.origin()
	}
	if o.proved != nil {
		o.proved.Findings, _ = v.findings.For(t.origin(), t.Policy)
		o.proved.reported = reported
		v.proofs.Tasks = append(v.proofs.Tasks, o.proved)
	}
	return t.blame(o.err)
}

// Each calls visit for all tasks, in parallel. The findings that visit adds are reported in the
// order of the tasks, and each kind once for a family. The error is the first task's that has one.
func (p *Proofs) Each(ctx context.Context, visit func(t *Proved, findings *finding.List) error) error {
	held, errs := make([]*finding.List, len(p.Tasks)), make([]error, len(p.Tasks))
	inParallel(ctx, len(p.Tasks), workersFor(len(p.Tasks)), func(_, i int) {
		held[i] = p.Tasks[i].Findings.Held()
		errs[i] = visit(p.Tasks[i], held[i])
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	for i, t := range p.Tasks {
		if t.Findings.Take(held[i], t.reported); errs[i] != nil {
			return t.Blame(errs[i])
		}
	}
	return nil
}

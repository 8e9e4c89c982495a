// Package job reads the trials in the folder of a Harbor job, and grades them again with no container.
package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/catalog"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/collected"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

// Trial is one rollout: an agent's try at a task.
type Trial struct {
	Name string `json:"trial"`
	// Task is ENV/TASK.
	Task string `json:"task"`
	// Recorded is the reward that the job gave, or nil if it gave none.
	Recorded *float64 `json:"recorded_reward"`
	// Exception is what Harbor recorded. An agent that ran out of time has one, and a reward too.
	Exception string `json:"exception,omitempty"`

	// Either Grade or Error is set once the trial is graded again.
	Grade *grader.Grade `json:"grade,omitempty"`
	Error string        `json:"error,omitempty"`

	Folder string `json:"-"`
}

// Read lists the trials of a job, by name. It also takes the folder of one trial.
func Read(folder string) ([]*Trial, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("the job cannot be read: %w", err)
	}
	folders := []string{folder}
	for _, entry := range entries {
		folders = append(folders, filepath.Join(folder, entry.Name()))
	}
	var trials []*Trial
	for _, each := range folders {
		// A job's own folder has a config.json too, but no trial.log.
		if _, err := os.Stat(filepath.Join(each, "trial.log")); err == nil {
			trials = append(trials, readTrial(each))
		}
	}
	if trials == nil {
		return nil, fmt.Errorf("%s holds no trial; name the folder of one job, such as jobs/2027-01-02__10-00-00", folder)
	}
	return trials, nil
}

func readTrial(folder string) *Trial {
	t := &Trial{Name: filepath.Base(folder), Folder: folder}
	var result struct {
		Task      string `json:"task_name"`
		Exception struct {
			Type    string `json:"exception_type"`
			Message string `json:"exception_message"`
		} `json:"exception_info"`
		Verifier struct{ Rewards struct{ Reward *float64 } } `json:"verifier_result"`
	}
	data, err := os.ReadFile(filepath.Join(folder, "result.json"))
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	if err != nil {
		t.Error = "it has no result.json that can be read, so it did not end"
		return t
	}
	// Harbor's name is ORGANIZATION/ENV--TASK, or ENV/TASK in an earlier dataset.
	if t.Task = result.Task; strings.Contains(t.Task, "--") {
		t.Task = strings.Replace(path.Base(t.Task), "--", "/", 1)
	}
	t.Recorded = result.Verifier.Rewards.Reward
	if result.Exception.Type != "" {
		summary, _, _ := strings.Cut(strings.TrimSpace(result.Exception.Message), "\n")
		t.Exception = result.Exception.Type + ": " + summary
	}
	return t
}

// Reply is the agent's last message.
func (t *Trial) Reply() string {
	// The copy among the artifacts is the one that the verifier saw.
	if reply := catalog.ReplyIn(filepath.Join(t.Folder, "artifacts", "logs", "agent")); reply != "" {
		return reply
	}
	return catalog.ReplyIn(filepath.Join(t.Folder, "agent"))
}

// IsChanged reports whether grading again gave another reward than the job did.
func (t *Trial) IsChanged() bool {
	return t.Grade != nil && t.Recorded != nil && t.Grade.Reward != *t.Recorded
}

// WithHome calls use with the files that the agent left.
func (t *Trial) WithHome(use func(*match.Home) error) error {
	archive, err := collected.Open(filepath.Join(t.Folder, "artifacts", "var", "lib", "agentpack", "home.tar"))
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("no home was collected")
	} else if err != nil {
		return err
	}
	defer archive.Close()
	return use(archive.Home)
}

// Visit is given each trial that has been graded again, while its home, if it has one, can be read. It is called from several goroutines.
type Visit func(t *Trial, task *grader.Task, home *match.Home) error

// Regrade grades all trials in parallel. What is wrong with one trial is its Error, and stops no other.
func Regrade(ctx context.Context, tasks *catalog.Catalog, trials []*Trial, visit Visit) error {
	byTask := map[string][]*Trial{}
	for _, t := range trials {
		byTask[t.Task] = append(byTask[t.Task], t)
	}
	// Each task is read once, and let go when its trials are done.
	var work []func() error
	for _, name := range slices.Sorted(maps.Keys(byTask)) {
		read := sync.OnceValues(func() (*grader.Task, error) { return tasks.Task(name) })
		for _, t := range byTask[name] {
			work = append(work, func() error { return t.regrade(ctx, read, visit) })
		}
	}
	return parallel.Try(len(work), runtime.GOMAXPROCS(0), func(i int) error {
		do := work[i]
		work[i] = nil
		return do()
	})
}

func (t *Trial) regrade(ctx context.Context, read func() (*grader.Task, error), visit Visit) error {
	if err := ctx.Err(); err != nil {
		return err
	} else if t.Error != "" {
		return visit(t, nil, nil)
	}
	task, err := read()
	var visited error
	if err == nil {
		err = t.WithHome(func(home *match.Home) error {
			grade, err := task.Grade(ctx, grader.Attempt{Home: home, Reply: t.Reply()})
			if err == nil {
				t.Grade = &grade
				visited = visit(t, task, home)
			}
			return err
		})
	}
	switch {
	case err == nil:
		return visited
	case errors.Is(err, collected.ErrBeyondLimits):
		t.Grade = new(task.Zero("that " + err.Error()))
	default:
		t.Error = err.Error()
	}
	return visit(t, task, nil)
}

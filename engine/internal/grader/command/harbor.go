package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/catalog"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/collected"
)

// collectHome is the hook that Harbor runs in the agent's container once the agent has ended.
func collectHome(_ context.Context, arguments []string, _ streams) error {
	manifest, home, archive := arguments[0], arguments[1], arguments[2]
	data, err := os.ReadFile(manifest)
	if err != nil {
		return err
	}
	var app struct {
		Paths    []string `json:"paths"`
		Timeouts struct {
			Settle int `json:"settle"`
		} `json:"timeouts"`
	}
	if err := json.Unmarshal(data, &app); err != nil {
		return fmt.Errorf("%s: %w", manifest, err)
	}
	return collected.Collect(home, app.Paths, time.Duration(app.Timeouts.Settle)*time.Second, archive)
}

// gradeTrial is Harbor's verifier. Without a verdict it writes no reward, which Harbor reports as an error.
func gradeTrial(ctx context.Context, arguments []string, std streams) error {
	script, archive, logs := arguments[0], arguments[1], arguments[2]
	t, err := grader.ReadTask(script)
	if err != nil {
		return err
	}
	if _, err := os.Stat(archive); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s did not arrive from the agent's container; see the collect hook in trial.log", archive)
	}
	// Harbor puts the agent's logs beside the verifier's, as far as a task asks for them.
	reply := catalog.ReplyIn(filepath.Join(logs, "..", "agent"))
	grade, err := gradeInTime(ctx, t, archive, reply, collected.MaxGradingSeconds*time.Second)
	if err != nil {
		return err
	}
	verdicts, err := text.JSON(grade)
	if err != nil {
		return err
	}
	if _, err := std.out.Write(verdicts); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(logs, "verdicts.json"), verdicts, 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(logs, "reward.json"), fmt.Appendf(nil, "{\"reward\": %g}\n", grade.Reward), 0o644)
}

// gradeInTime gives 0 to a home that takes too long, as Harbor's own timeout would
// leave the trial out of the mean. Whatever still runs then ends with the process.
func gradeInTime(ctx context.Context, t *grader.Task, archive, reply string, limit time.Duration) (grader.Grade, error) {
	type outcome struct {
		grade grader.Grade
		err   error
	}
	tooSlow := t.Zero(fmt.Sprintf("that grading took longer than the limit of %g s", limit.Seconds()))
	done := make(chan outcome, 1)
	go func() {
		grade, err := catalog.GradeArchive(ctx, t, archive, reply)
		done <- outcome{grade, err}
	}()
	select {
	case finished := <-done:
		return finished.grade, finished.err
	case <-time.After(limit):
		return tooSlow, nil
	}
}

// Package verifier writes the one-file script that grades a task in agentenv,
// and reads a task's checks back out of it.
package verifier

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

//go:embed verify.py
var template string

// The task travels as JSON in a raw string. JSON cannot end one: it never has
// three quotes in a row, nor a last backslash.
const (
	opening = `TASK: dict[str, Any] = json.loads(r"""`
	closing = `""")` + "\n"
	version = 1
)

var halves = sync.OnceValues(func() ([]byte, []byte) {
	before, after, _ := strings.Cut(text.Newlines(template), opening+"{}"+closing)
	return []byte(before + opening), []byte(closing + after)
})

// Task is what a script embeds.
type Task struct {
	Version  int           `json:"version"`
	Env      string        `json:"env"`
	Checks   []check.Check `json:"checks"`
	Expected []string      `json:"expected"` // of each check, in words
}

// Script is the verifier of these checks on the app named env.
func Script(env string, checks []check.Check) ([]byte, error) {
	task := Task{Version: version, Env: env, Checks: checks}
	for _, c := range checks {
		task.Expected = append(task.Expected, c.Expected())
	}
	encoded, err := text.JSON(task)
	before, after := halves()
	return slices.Concat(before, encoded, after), err
}

// Read returns what Script embedded.
func Read(script string) (Task, error) {
	var task Task
	_, rest, opened := strings.Cut(text.Newlines(script), "\n"+opening)
	encoded, _, closed := strings.Cut(rest, "\n"+closing)
	if !opened || !closed {
		return task, errors.New("it is not a verifier that agentpack wrote; build the bundle again")
	}
	if err := text.ParseJSON([]byte(encoded), &task); err != nil {
		return task, fmt.Errorf("its checks cannot be read: %w; build the bundle again", err)
	}
	if task.Version != version || len(task.Checks) == 0 {
		return task, fmt.Errorf("it has format %d and %d checks, and this agentpack grades format %d; build the bundle again",
			task.Version, len(task.Checks), version)
	}
	return task, nil
}

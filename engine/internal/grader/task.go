package grader

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// The formats of a task's data.
const (
	// listedFormat had only listed checks, and its script could not grade a folder.
	listedFormat = 1
	// selfGradingFormat holds trees that only the readers in its own script are sure to give again.
	selfGradingFormat = 2
	// Format is the one that is written today, and the newest that can be read.
	Format = 3
)

// A task travels in its verify.py as JSON in a raw string, between these two. JSON cannot
// end such a string: it never has three quotes in a row, nor a last backslash.
const (
	DataOpening = "\nTASK: dict[str, Any] = json.loads(r\"\"\""
	DataClosing = `""")`
	// ContentLine starts a comment at the script's end, which holds a key, a space and that content of the expectations.
	ContentLine = "\n#: "
)

// Rubric is a task's checks, with all that they need.
type Rubric struct {
	Checks       []check.Check                 `json:"checks"`
	Expectations map[string]*match.Expectation `json:"expectations,omitempty"` // by the id of a matches_solution
	Scripts      map[string]string             `json:"scripts,omitempty"`      // by the label of a Python check
	Guards       []string                      `json:"guards,omitempty"`       // Guards holds the ids of the checks that the seed passes.
}

// Task is the data of a verify.py. Several goroutines may grade with it at once.
type Task struct {
	Version       int      `json:"version"` // This stays the first member in every format.
	Env           string   `json:"env"`
	Name          string   `json:"name"`
	Owned         []string `json:"owned"`
	SettleSeconds int      `json:"settle_seconds"`
	// Reward is ByProgress, or empty for a reward of 0 or 1.
	Reward string `json:"reward,omitempty"`
	// Seeds lists the folders and tar files in which to look for a seed that the task does not hold itself.
	// A relative path starts at the script's folder.
	Seeds []string `json:"seeds,omitempty"`
	Rubric

	Script string `json:"-"` // Script is the path of the verify.py, which also runs the Python checks.
}

// ReadTask reads the task out of a verify.py of any format up to Format.
func ReadTask(script string) (*Task, error) {
	source, err := os.ReadFile(script)
	if err != nil {
		return nil, err
	}
	t := &Task{Script: script}
	if err := t.parse(source); err != nil {
		return nil, fmt.Errorf("%s: %w", script, err)
	}
	return t, nil
}

func (t *Task) parse(source []byte) error {
	_, rest, opened := bytes.Cut(source, []byte(DataOpening))
	data, code, closed := bytes.Cut(rest, []byte("\n"+DataClosing))
	version := versionOf(data)
	switch {
	case !opened || !closed || version < listedFormat:
		return errors.New("it is not a verifier that agentpack wrote; build it again")
	case version > Format:
		return fmt.Errorf("it has format %d, and this agentpack grades formats up to %d; install the agentpack that built it, or a newer one", version, Format)
	}
	if err := json.Unmarshal(data, t); err != nil {
		return fmt.Errorf("its checks cannot be read: %w; build it again", err)
	} else if len(t.Checks) == 0 {
		return errors.New("it has no checks; build it again")
	}
	contents := map[string]string{}
	for _, line := range strings.Split(string(code), ContentLine)[1:] {
		key, packed, _ := strings.Cut(line, " ")
		contents[key] = strings.TrimSpace(packed)
	}
	for _, expectation := range t.Expectations {
		expectation.Contents = contents
	}
	if version == listedFormat {
		for _, c := range t.Checks {
			top, _, _ := strings.Cut(c.File, "/")
			t.Owned = append(t.Owned, top)
		}
	}
	return t.findSeed()
}

// versionOf reads no more than the first member, since a newer format may have changed all the rest.
func versionOf(data []byte) int {
	var head struct{ Version int }
	first, _, _ := bytes.Cut(data, []byte(","))
	if json.Unmarshal([]byte(string(first)+"}"), &head) != nil {
		return 0
	}
	return head.Version
}

// RightReply is the oracle's reply, which is empty if no check asks for an answer.
func (r Rubric) RightReply() string {
	if at := slices.IndexFunc(r.Checks, check.Check.AsksForAnswer); at >= 0 {
		return check.AnswerPrefix + r.Checks[at].RightAnswer() + "\n"
	}
	return ""
}

// ReadsReply reports whether any check is about the agent's reply.
func (r Rubric) ReadsReply() bool {
	return slices.ContainsFunc(r.Checks, func(c check.Check) bool { return c.Kind == check.Answer })
}

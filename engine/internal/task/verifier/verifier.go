// Package verifier writes the one-file script that grades a task, and reads the
// task back out of it. The script serves every harness: agentenv calls its
// function verify, and the others run it on a folder.
package verifier

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// The task travels as JSON in a raw string. JSON cannot end one: it never has
// three quotes in a row, nor a last backslash.
const (
	opening = `TASK: dict[str, Any] = json.loads(r"""`
	closing = `""")` + "\n"
	version = 2 // Version 1 had no more than Env and the listed kinds of check.
)

// Task is what a script embeds.
type Task struct {
	Version       int      `json:"version"`
	Env           string   `json:"env"`
	Owned         []string `json:"owned"`
	SettleSeconds int      `json:"settle_seconds"`
	task.Rubric
	Expected []string `json:"expected"` // of each check, in words
}

// Script is the verifier of a task. It fills in Version and Expected.
func Script(t Task) (tree.Source, error) {
	t.Version, t.Owned = version, append([]string{}, t.Owned...)
	needed := []string{"homes"}
	for _, c := range t.Checks {
		t.Expected = append(t.Expected, c.Expected())
		if c.ReadsContent() {
			needed = append(needed, "listed_checks")
		} else if c.Kind == check.Python {
			needed = append(needed, "python_checks")
		} else if expectation := t.Expectations[c.ID]; expectation != nil {
			needed = append(needed, expectation.Modules()...)
		}
	}
	encoded, err := text.JSON(t)
	return codeFor(needed).around(encoded), err
}

// code is a script's text before and after its task. Most tasks of a monorepo share
// theirs, so the long first part is hashed only once.
type code struct {
	before, after []byte
	hashOfBefore  hash.Cloner
}

// codes maps a list of modules to its code.
var codes sync.Map

func codeFor(needed []string) code {
	key := strings.Join(needed, " ")
	if known, ok := codes.Load(key); ok {
		return known.(code)
	}
	summary, main, _ := strings.Cut(modules()["verify"].body, `"""`+"\n\n")
	start, end, _ := strings.Cut(main, opening+"{}"+closing)
	c := code{
		before:       []byte(summary + `"""` + "\n\n" + assemble(needed) + "# ===== verify.py\n" + start + opening),
		after:        []byte(closing + end),
		hashOfBefore: sha256.New().(hash.Cloner),
	}
	c.hashOfBefore.Write(c.before)
	codes.Store(key, c)
	return c
}

func (c code) around(encodedTask []byte) tree.Source {
	// Unlike slices.Concat, bytes.Join does not first clear the memory that it fills.
	script := bytes.Join([][]byte{c.before, encodedTask, c.after}, nil)
	sum, _ := c.hashOfBefore.Clone() // SHA-256 can always be cloned.
	sum.Write(script[len(c.before):])
	return tree.Bytes(script).WithSum(tree.Sum(sum.Sum(nil)))
}

// Read returns what Script embedded.
func Read(script string) (Task, error) {
	var t Task
	_, rest, opened := strings.Cut(text.Newlines(script), "\n"+opening)
	encoded, _, closed := strings.Cut(rest, "\n"+closing)
	if !opened || !closed {
		return t, errors.New("it is not a verifier that agentpack wrote; build the bundle again")
	}
	if err := text.ParseJSON([]byte(encoded), &t); err != nil {
		return t, fmt.Errorf("its checks cannot be read: %w; build the bundle again", err)
	}
	if t.Version < 1 || t.Version > version || len(t.Checks) == 0 {
		return t, fmt.Errorf("it has format %d and %d checks, and this agentpack grades formats up to %d; build the bundle again",
			t.Version, len(t.Checks), version)
	}
	return t, nil
}

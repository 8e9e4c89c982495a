package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// terminal is the streams and global flags that every command shares.
type terminal struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	json       bool
	cacheDir   string
	outputRoot string // Only the commands that use the outputs have this flag.
	policy     finding.Policy

	// findings takes what a command finds. Its warnings are printed when the command
	// ends, and its errors fail the command. A command that writes something looks
	// at findings.Failed first.
	findings *finding.List
}

// result prints a command's result: value under --json, otherwise what plain prints.
func (t *terminal) result(value any, plain func()) error {
	if t.json {
		return t.printJSON(value)
	}
	plain()
	return nil
}

// verdict is result for a command that fails unless passed is true. What it prints says why.
func (t *terminal) verdict(passed bool, value any, plain func()) error {
	if err := t.result(value, plain); err != nil || passed {
		return err
	}
	return errReported
}

func (t *terminal) printJSON(value any) error {
	encoded, err := text.JSON(value)
	if err == nil {
		_, err = t.stdout.Write(encoded)
	}
	return err
}

// linef prints one line of a result.
func (t *terminal) linef(format string, args ...any) { fmt.Fprintf(t.stdout, format+"\n", args...) }

// notef prints one line of progress or advice. It makes a single write, so concurrent lines do not mix.
func (t *terminal) notef(format string, args ...any) { fmt.Fprintf(t.stderr, format+"\n", args...) }

func (t *terminal) warn(warnings ...string) {
	for _, warning := range warnings {
		t.notef("warning: %s", warning)
	}
}

// warnAbout prints the warnings of a target. Some name another target that took part in its action.
func (t *terminal) warnAbout(label string, warnings []string) {
	for _, warning := range warnings {
		if !strings.HasPrefix(warning, "//") && !strings.HasPrefix(warning, "@") {
			warning = label + ": " + warning
		}
		t.warn(warning)
	}
}

func (t *terminal) fail(err error) { t.notef("agentpack: %v", err) }

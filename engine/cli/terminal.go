package cli

import (
	"fmt"
	"io"

	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

// terminal is the streams and global flags that every command shares.
type terminal struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	json     bool
	cacheDir string
}

// result prints a command's result: value under --json, otherwise what plain prints.
func (t *terminal) result(value any, plain func()) error {
	if t.json {
		return t.printJSON(value)
	}
	plain()
	return nil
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

// notef prints one line of progress or advice.
func (t *terminal) notef(format string, args ...any) { fmt.Fprintf(t.stderr, format+"\n", args...) }

func (t *terminal) warn(warnings ...string) {
	for _, warning := range warnings {
		t.notef("warning: %s", warning)
	}
}

func (t *terminal) fail(err error) { t.notef("agentpack: %v", err) }

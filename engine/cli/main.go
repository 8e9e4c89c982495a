// Package cli is the agentpack command line, and the only code that prints.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/source"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/testrun"
)

// launchVariable holds the arguments of a runnable target or test, whose
// executable is a link to this program (rules/private/launcher.bzl).
const launchVariable = testrun.LaunchVariable

// Main runs the command that os.Args names and returns the exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	match.Source = source.Digest().String()
	term := &terminal{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	args, err := arguments()
	if err == nil {
		err = execute(ctx, term, args)
	}
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		term.notef("agentpack: interrupted")
		return exitInterrupted
	}
	status := exitFailed
	var exit *exitError
	if errors.As(err, &exit) {
		status = exit.status
	}
	if exit == nil || exit.err != nil {
		term.fail(err)
	}
	return status
}

func arguments() ([]string, error) {
	encoded, launched := os.LookupEnv(launchVariable)
	if !launched {
		return os.Args[1:], nil
	}
	var words []struct{ Text, Runfile string }
	if err := json.Unmarshal([]byte(encoded), &words); err != nil {
		return nil, fmt.Errorf("%s is for the rules' own use; unset it", launchVariable)
	}
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = word.Text
		if word.Runfile != "" {
			// Bazel starts us among the runfiles, which enterDirectory leaves.
			var err error
			if args[i], err = filepath.Abs(word.Runfile); err != nil {
				return nil, err
			}
		}
	}
	return append(args, os.Args[1:]...), os.Unsetenv(launchVariable)
}

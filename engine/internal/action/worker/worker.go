// Package worker speaks Bazel's multiplex persistent worker protocol, in JSON.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
)

// Handler runs one request's arguments in dir, which is empty for the working
// directory, and returns what the user should see.
type Handler func(ctx context.Context, arguments []string, dir string) (output string, ok bool)

type request struct {
	Arguments  []string `json:"arguments"`
	RequestID  int      `json:"requestId"`
	SandboxDir string   `json:"sandboxDir"`
}

type response struct {
	ExitCode  int    `json:"exitCode"`
	Output    string `json:"output"`
	RequestID int    `json:"requestId"`
}

// Serve answers requests, each as soon as it is done, until in or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, handle Handler) error {
	ended := make(chan error, 1)
	// Reading cannot be interrupted, and Bazel stops a worker with a signal.
	go func() { ended <- serve(ctx, in, out, handle) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

func serve(ctx context.Context, in io.Reader, out io.Writer, handle Handler) error {
	var running sync.WaitGroup
	defer running.Wait()
	var answering sync.Mutex
	requests, responses := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var next request
		if err := requests.Decode(&next); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading a work request: %w", err)
		}
		running.Go(func() {
			answer := answerOf(ctx, next, handle)
			answering.Lock()
			defer answering.Unlock()
			// When this fails Bazel is gone, and the next read ends the loop.
			_ = responses.Encode(answer)
		})
	}
}

// answerOf turns a panic into the failure of its own request, since the other
// requests of the build share this process.
func answerOf(ctx context.Context, work request, handle Handler) (answer response) {
	answer = response{RequestID: work.RequestID, ExitCode: 1}
	defer func() {
		if cause := recover(); cause != nil {
			answer.Output = fmt.Sprintf("agentpack: internal error; please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	var ok bool
	if answer.Output, ok = handle(ctx, work.Arguments, work.SandboxDir); ok {
		answer.ExitCode = 0
	}
	return answer
}

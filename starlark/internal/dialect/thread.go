package dialect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

const (
	// maxSteps bounds the evaluation of one file or target. Making a value costs
	// a step for each bytesPerStep of it, so this bounds memory and copying too.
	maxSteps     = 100_000_000
	bytesPerStep = 16
	// maxValueBytes bounds one string or list, in which an element counts as bytesPerStep.
	maxValueBytes = 64 << 20
	// maxDepth bounds the nesting of a value that is printed or encoded.
	maxDepth = 200

	stepsBetweenChecks = 100_000
	clientKey          = "client"
)

var (
	errSteps = fmt.Errorf("stopped at the limit of %d Starlark steps; look for a runaway loop", maxSteps)
	errSize  = fmt.Errorf("stopped at the limit of %d MiB for a string and %d elements for a list; look for a runaway loop",
		maxValueBytes>>20, maxValueBytes/bytesPerStep)
	errDepth = fmt.Errorf("a value contains itself, or is nested more than %d deep", maxDepth)
)

// Run calls body with a new thread, whose built-ins find client through ClientOf.
// Its error starts with the lines of the user's files that led to it, or else with fallback.
func Run(ctx context.Context, client any, fallback string, body func(*starlark.Thread) error) (err error) {
	var stopped error
	thread := &starlark.Thread{OnMaxSteps: func(thread *starlark.Thread) {
		if stopped = ctx.Err(); stopped == nil && thread.Steps >= maxSteps {
			stopped = errSteps
		}
		if stopped != nil {
			thread.Cancel(stopped.Error())
		}
		thread.SetMaxExecutionSteps(thread.Steps + stepsBetweenChecks)
	}}
	thread.SetMaxExecutionSteps(stepsBetweenChecks)
	thread.SetLocal(clientKey, client)
	defer func() {
		if u := recovered(recover()); u != nil {
			where := fallback
			if strings.HasPrefix(u.Position, fallback+":") {
				where = u.Position
			}
			err = fmt.Errorf("%s: %w", where, u.Err())
		}
	}()
	if err = body(thread); err == nil {
		return nil
	}
	where := fallback
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		where = cmp.Or(userLines(failure.CallStack), fallback)
	}
	return fmt.Errorf("%s: %w", where, cmp.Or(stopped, err))
}

// ClientOf returns what was given to Run.
func ClientOf(thread *starlark.Thread) any { return thread.Local(clientKey) }

// userLines names the outermost and innermost lines of a stack that the user wrote.
func userLines(stack starlark.CallStack) string {
	var outer, inner string
	for _, frame := range stack {
		if frame.Pos.Line > 0 && !strings.HasPrefix(frame.Pos.Filename(), "@") {
			inner = line(frame.Pos)
			outer = cmp.Or(outer, inner)
		}
	}
	if inner == outer {
		return outer
	}
	return outer + ": " + inner
}

// Position is the line that the thread has reached in the file it started with.
func Position(thread *starlark.Thread) string {
	return line(thread.CallFrame(thread.CallStackDepth() - 1).Pos)
}

// CallerPosition is the line that called the running built-in.
func CallerPosition(thread *starlark.Thread) string { return line(thread.CallFrame(1).Pos) }

func line(pos syntax.Position) string { return pos.Filename() + ":" + strconv.Itoa(int(pos.Line)) }

// size is the memory that a value takes, or would take as a list, without that of its elements.
func size(v starlark.Value) int {
	if s, ok := v.(starlark.String); ok {
		return len(s)
	}
	return min(max(starlark.Len(v), 0), maxValueBytes) * bytesPerStep
}

// charge accounts for making a value of this size.
func charge(thread *starlark.Thread, bytes int) error {
	if bytes > maxValueBytes {
		return errSize
	}
	thread.Steps += uint64(bytes / bytesPerStep)
	return nil
}

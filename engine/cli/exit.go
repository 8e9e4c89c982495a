package cli

import "fmt"

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// exitError sets the exit status. With a nil err, all was said already.
type exitError struct {
	status int
	err    error
}

func (e *exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.err.Error()
}

func (e *exitError) Unwrap() error { return e.err }

// errReported ends a command that has printed why it failed.
var errReported = &exitError{status: exitFailed}

// errReportedWithFindings is errReported for a command that has also printed the errors among its findings.
var errReportedWithFindings = &exitError{status: exitFailed}

// usagef reports a command line that makes no sense.
func usagef(format string, args ...any) error {
	return &exitError{status: exitUsage, err: fmt.Errorf(format, args...)}
}

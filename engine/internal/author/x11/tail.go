package x11

import (
	"io"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// tailGrace bounds the wait for a stream's end, since a process that lives on may hold it open.
const tailGrace = 3 * time.Second

// follow reads a stream to its end, and closes it. The function that it returns waits for
// that end, since a program's exit can be seen before all of its output has been read.
func follow(stream io.ReadCloser) func() (tail string, cut bool) {
	var tail text.Tail
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer stream.Close()
		_, _ = io.Copy(&tail, stream)
	}()
	return func() (string, bool) {
		select {
		case <-ended:
		case <-time.After(tailGrace):
		}
		return tail.Text()
	}
}

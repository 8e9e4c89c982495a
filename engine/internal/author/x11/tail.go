package x11

import (
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

const tailSize = 8 << 10

// tailGrace bounds the wait for a stream's end, since a process that lives on may hold it open.
const tailGrace = 3 * time.Second

// tail keeps the end of a stream, where a failing program says why.
type tail struct {
	ended chan struct{}

	mutex sync.Mutex
	data  []byte
	cut   bool
}

// follow reads the stream to its end, and closes it.
func follow(stream *os.File) *tail {
	t := &tail{ended: make(chan struct{})}
	go t.drain(stream)
	return t
}

func (t *tail) drain(from *os.File) {
	defer close(t.ended)
	defer from.Close()
	buffer := make([]byte, tailSize)
	for {
		n, err := from.Read(buffer)
		t.mutex.Lock()
		if t.data = append(t.data, buffer[:n]...); len(t.data) > tailSize {
			t.data, t.cut = slices.Clone(t.data[len(t.data)-tailSize:]), true
		}
		t.mutex.Unlock()
		if err != nil {
			return
		}
	}
}

// text waits for the stream to end: a program's exit can be seen before all of its output has been read.
func (t *tail) text() (string, bool) {
	select {
	case <-t.ended:
	case <-time.After(tailGrace):
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return strings.ToValidUTF8(string(t.data), "\uFFFD"), t.cut
}

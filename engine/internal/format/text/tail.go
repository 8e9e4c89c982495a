package text

import (
	"strings"
	"sync"
)

const tailSize = 8 << 10

// Tail keeps the end of what is written to it, where a failing program says why.
type Tail struct {
	mutex sync.Mutex
	data  []byte
	cut   bool
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.data = append(t.data, p...); len(t.data) > tailSize {
		t.data, t.cut = t.data[len(t.data)-tailSize:], true
	}
	return len(p), nil
}

// Text is what was kept, and whether there was more before it.
func (t *Tail) Text() (string, bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return strings.ToValidUTF8(string(t.data), "\uFFFD"), t.cut
}

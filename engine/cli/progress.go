package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const progressInterval = 100 * time.Millisecond

// progress keeps one status line up to date on a terminal, and is silent elsewhere.
type progress struct {
	finished atomic.Int64
	latest   atomic.Pointer[string]
	stop     func()
}

func startProgress(stderr io.Writer, total int) *progress {
	p := &progress{stop: func() {}}
	file, ok := stderr.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return p
	}
	const eraseLine = "\r\x1b[K"
	stopping := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticks := time.NewTicker(progressInterval)
		defer ticks.Stop()
		for {
			select {
			case <-stopping:
				fmt.Fprint(file, eraseLine)
				return
			case <-ticks.C:
			}
			if latest := p.latest.Load(); latest != nil {
				line := []rune(fmt.Sprintf("[%d/%d] %s", p.finished.Load(), total, *latest))
				// A line that wraps could not be erased.
				if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 1 {
					line = line[:min(len(line), width-1)]
				}
				fmt.Fprint(file, eraseLine, string(line))
			}
		}
	})
	p.stop = func() {
		close(stopping)
		drawing.Wait()
	}
	return p
}

func (p *progress) begin(message string) { p.latest.Store(&message) }
func (p *progress) finish()              { p.finished.Add(1) }

package download

import (
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

const progressInterval = 5 * time.Second

// report shows a line, unless it is the last one again, as when many files wait for one server.
func (c *Client) report(format string, args ...any) {
	c.reporting.Lock()
	defer c.reporting.Unlock()
	if line := fmt.Sprintf(format, args...); c.settings.Progress != nil && line != c.lastReport {
		c.settings.Progress(line)
		c.lastReport = line
	}
}

// watchProgress reports on some downloads until stop is called, so that a large file is no long silence.
func (c *Client) watchProgress(total int, done func() int64) (stop func()) {
	c.report("downloading %d file%s", total, text.Plural(total))
	ticker, stopped := time.NewTicker(progressInterval), make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				c.report("downloaded %d of %d, %s so far", done(), total, humanize.IBytes(c.received.Load()))
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stopped)
		watcher.Wait()
		if done() == int64(total) {
			c.report("downloaded %d of %[1]d", total)
		}
	}
}

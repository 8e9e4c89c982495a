package download

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// attempts, with pauses that double from a second, outlast an outage of half a minute.
	attempts = 6
	// maxPause is the longest wait that a server may ask for.
	maxPause = 5 * time.Minute
)

// stallLimits is how long a server may send nothing, the first time and the second. A mirror
// may be silent while it gets a file itself. A large file may take any time.
var stallLimits = []time.Duration{30 * time.Second, 2 * time.Minute}

// final is a failure that another attempt would repeat.
type final struct{ error }

// fatal is a failure after which no other address is tried either.
type fatal struct{ error }

// stalled is the failure of a server that has sent nothing for so long.
type stalled time.Duration

func (s stalled) Error() string { return "the server sent nothing for " + time.Duration(s).String() }

// busy is a failure after which the server has said how long to wait.
type busy struct {
	error
	pause time.Duration
}

// retryAfter reads the header's two forms. A date is measured by the server's own clock.
func retryAfter(header http.Header) time.Duration {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	then, err := http.ParseTime(header.Get("Retry-After"))
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return then.Sub(now)
}

// source is an address, and how it has failed.
type source struct {
	address       string
	failure       error
	tries, stalls int
	isGivenUp     bool
}

func (s *source) String() string {
	if s.tries > 1 {
		return fmt.Sprintf("%s: %v (tried %d times)", Shown(s.address), s.failure, s.tries)
	}
	return fmt.Sprintf("%s: %v", Shown(s.address), s.failure)
}

// fail notes a failure, and returns how long the server has asked to be left alone.
func (s *source) fail(err error) time.Duration {
	// Go's own wrapper quotes the whole address.
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	s.failure = err
	s.tries++
	if _, isStalled := errors.AsType[stalled](err); isStalled {
		s.stalls++
	}
	_, isFinal := errors.AsType[final](err)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	s.isGivenUp = isFinal || isUntrusted || isLookup && lookup.IsNotFound || s.tries == attempts || s.stalls == len(stallLimits)
	asked, _ := errors.AsType[busy](err)
	if asked.pause > maxPause {
		s.failure = fmt.Errorf("%w, and asks for a wait of %s; try again then", err, asked.pause.Round(time.Second))
		s.isGivenUp = true
	}
	return asked.pause
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Host
	}
	return ""
}

// sources puts the hosts that have stalled last, so that a silent mirror does not hold up every file.
func (c *Client) sources(addresses []string) []*source {
	var first, last []*source
	for _, address := range addresses {
		if _, hasStalled := c.stalledHosts.Load(hostOf(address)); hasStalled {
			last = append(last, &source{address: address})
		} else {
			first = append(first, &source{address: address})
		}
	}
	return append(first, last...)
}

// get calls read with a good response from one of the addresses. It tries them all before
// it waits, and then again those whose failure may pass.
func (c *Client) get(ctx context.Context, addresses []string, accept string, read func(address string, response *http.Response) error) error {
	sources := c.sources(addresses)
	for pause := time.Second; ; pause *= 2 {
		wait := pause
		var waiting *source
		for _, s := range sources {
			if s.isGivenUp {
				continue
			}
			err := c.attempt(ctx, s.address, accept, c.stallLimits[s.stalls], func(response *http.Response) error { return read(s.address, response) })
			if _, isFatal := errors.AsType[fatal](err); err == nil || isFatal {
				return err
			} else if ctx.Err() != nil {
				return ctx.Err()
			}
			if asked := s.fail(err); !s.isGivenUp {
				wait = max(wait, asked)
				waiting = s
			}
			if s.stalls > 0 {
				c.stalledHosts.Store(hostOf(s.address), true)
			}
		}
		if waiting == nil {
			return allFailed(sources)
		}
		c.report("%s: %v; trying again in %s", hostOf(waiting.address), waiting.failure, wait.Round(time.Second))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.after(wait):
		}
	}
}

func allFailed(sources []*source) error {
	var failures []string
	for _, s := range sources {
		failures = append(failures, s.String())
	}
	return errors.New(strings.Join(slices.Compact(failures), "; and "))
}

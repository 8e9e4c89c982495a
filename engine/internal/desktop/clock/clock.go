// Package clock starts an application at a chosen time, through libfaketime.
//
// All processes of the application get one offset from the real time, so that they agree with each
// other. The monotonic clock stays real, because the kernel ends waits by it, and so do the times of files.
package clock

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// Package is the Debian package that has the library.
const Package = "libfaketime"

// The dynamic linker replaces $LIB with the folder of the architecture.
const library = "/usr/$LIB/faketime/libfaketimeMT.so.1"

//go:embed under.sh
var underScript string

// defaultTime is the time of a clock that names only its day.
const defaultTime = " 09:00"

// Clock is a local time in the form of time.DateTime, or empty for the real clock.
type Clock string

// Parse reads a clock as a user writes it.
func Parse(written string) (Clock, error) {
	if written == "" {
		return "", nil
	}
	spaced := strings.Replace(strings.TrimSpace(written), "T", " ", 1)
	for _, rest := range []string{"", ":00", defaultTime + ":00"} {
		if start, err := time.Parse(time.DateTime, spaced+rest); err == nil && start.Year() > time.Unix(0, 0).UTC().Year() {
			return Clock(start.Format(time.DateTime)), nil
		}
	}
	return "", fmt.Errorf(`%q is no local time after 1970; write it as "2026-03-09 09:00", with no time zone`, written)
}

// Start is the clock's first reading, as if the application's time zone were UTC. It is zero for the real clock.
func (c Clock) Start() time.Time { return c.in(time.UTC) }

func (c Clock) in(zone *time.Location) time.Time {
	start, _ := time.ParseInLocation(time.DateTime, string(c), zone)
	return start
}

// hanging lists the programs whose allocator reads the time while libfaketime asks it for memory.
var hanging = []string{"firefox", "firefox-esr", "thunderbird"}

// CheckCommand refuses a command that is known not to start under a clock.
func (c Clock) CheckCommand(program string) error {
	if name := path.Base(program); c != "" && slices.Contains(hanging, name) {
		return fmt.Errorf("%s hangs at its start under %s, so it can have no clock; leave that out, and let times vary with a `repeat-*` case or free.value", name, Package)
	}
	return nil
}

// words goes before a command. offset is in seconds, and has a sign.
func words(offset string) []string {
	return []string{
		"env", "LD_PRELOAD=" + library, "FAKETIME=" + offset, "FAKETIME_DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0", "NO_FAKE_STAT=1", "FAKE_UTIME=0",
		"sh", "-c", text.Newlines(underScript), "clock", offset,
	}
}

// Shell goes before a command in a script for sh, and starts the clock when that runs. setup must have run first.
func (c Clock) Shell() (setup, prefix string) {
	if c == "" {
		return "", ""
	}
	const placeholder = "OFFSET"
	for _, word := range words(placeholder) {
		if start, hasOffset := strings.CutSuffix(word, placeholder); hasOffset {
			prefix += " " + start + `"$offset"`
		} else {
			prefix += " " + quote.Shell(word)
		}
	}
	return `offset=$(printf %+d $(($(date -d ` + quote.Shell(string(c)) + ` +%s) - $(date +%s)))); `, prefix
}

// Prefix goes before a command on this machine. The clock starts now, and runs on if the command is started again.
func (c Clock) Prefix() ([]string, error) {
	if c == "" {
		return nil, nil
	}
	// The linker would only warn of a missing library, and the application would see the real date.
	if found, _ := filepath.Glob(strings.Replace(library, "$LIB", "lib/*", 1)); len(found) == 0 {
		return nil, errors.New("a clock needs " + Package + " as Debian and Ubuntu install it (apt install " + Package + ")")
	}
	return words(fmt.Sprintf("%+d", c.in(time.Local).Unix()-time.Now().Unix())), nil
}

// Release removes the shared memory that libfaketime leaves when the process that a Prefix started has ended.
func Release(pid int) {
	for _, name := range []string{"faketime_shm_%d", "sem.faketime_sem_%d"} {
		_ = os.Remove("/dev/shm/" + fmt.Sprintf(name, pid)) // A process that ended by itself may have removed it.
	}
}

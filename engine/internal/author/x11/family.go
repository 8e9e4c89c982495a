package x11

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// role is the part that a process plays on a Desktop.
type role string

const (
	roleNone    role = ""
	roleDisplay role = "display" // the X server and window manager
	roleBus     role = "bus"     // D-Bus and the services it starts
	roleApp     role = "app"
	roleSite    role = "site"
	roleScript  role = "script"
)

// markVariable marks our processes, so that one that detaches itself is still known.
const markVariable = "AGENTPACK_PROCESS"

// stopGrace is how long a process has to exit after each signal.
const stopGrace = 5 * time.Second

// family is the processes that a Desktop started, directly or not. No other process is ever signalled.
type family struct {
	mark    string
	roles   map[processID]role // Kept between refreshes, because an orphan no longer shows who started it.
	leaders map[int]role       // By the pid of each direct child. See process.leader.
	table   map[int]process
}

func newFamily() *family {
	return &family{mark: rand.Text() + ":", roles: map[processID]role{}, leaders: map[int]role{}}
}

// child is a process that we started ourselves.
type child struct {
	cmd    *exec.Cmd
	exited chan struct{}
	stderr func() (tail string, cut bool) // nil when the caller chose where it goes
}

func (c *child) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// stderrNote is the end of the child's stderr, ready to follow an error message.
func (c *child) stderrNote() string {
	written, _ := c.stderr()
	if written = strings.TrimSpace(written); written == "" {
		return ""
	}
	return "; it wrote:\n" + written
}

func (f *family) start(r role, cmd *exec.Cmd) (*child, error) {
	c := &child{cmd: cmd, exited: make(chan struct{})}
	if cmd.Stderr == nil {
		// With a pipe made by exec, Wait would not return until every process that
		// inherited the pipe had closed it. So we make the pipe ourselves.
		reader, writer, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer writer.Close()
		c.stderr, cmd.Stderr = follow(reader), writer
	}
	cmd.Env = append(slices.Clip(cmd.Env), markVariable+"="+f.mark+string(r))
	cmd.SysProcAttr = detached()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	f.leaders[cmd.Process.Pid] = r
	go func() {
		_ = cmd.Wait()
		close(c.exited)
	}()
	return c, nil
}

// refresh reads the process table again.
func (f *family) refresh() {
	f.table = processTable()
	known := f.roles
	f.roles = make(map[processID]role, len(f.table))
	inUse := map[int]bool{}
	for _, p := range f.table {
		f.roleOf(p, known)
		inUse[p.leader] = true
	}
	// Once no process has this leader, the system may give its pid to an unrelated process.
	maps.DeleteFunc(f.leaders, func(leader int, _ role) bool { return !inUse[leader] })
}

func (f *family) roleOf(p process, known map[processID]role) role {
	if r, done := f.roles[p.processID]; done {
		return r
	}
	f.roles[p.processID] = roleNone
	r := cmp.Or(known[p.processID], f.leaders[p.leader])
	if parent, ok := f.table[p.parent]; ok && r == roleNone {
		r = f.roleOf(parent, known)
	}
	// A process that is older than we are cannot be ours.
	if r == roleNone && p.started >= f.table[os.Getpid()].started {
		if marked, ok := strings.CutPrefix(p.variable(markVariable), f.mark); ok {
			r = role(marked)
		}
	}
	f.roles[p.processID] = r
	return r
}

// members lists the processes with one of the roles, as of the last refresh.
func (f *family) members(roles ...role) []process {
	var found []process
	for _, p := range f.table {
		if slices.Contains(roles, f.roles[p.processID]) {
			found = append(found, p)
		}
	}
	slices.SortFunc(found, func(a, b process) int { return a.pid - b.pid })
	return found
}

// stop ends every process with the role, first with SIGTERM and then with SIGKILL.
func (f *family) stop(r role) error {
	var left []process
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		told := map[processID]bool{}
		for deadline := time.Now().Add(stopGrace); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			f.refresh()
			if left = f.members(r); len(left) == 0 {
				return nil
			}
			for _, p := range left {
				if !told[p.processID] {
					told[p.processID] = true
					p.signal(signal)
				}
			}
		}
	}
	return fmt.Errorf("process %d (%s) is still running; end it yourself", left[0].pid, left[0].commandLine())
}

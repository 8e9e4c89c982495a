package x11

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// processID tells a process from a later one with the same pid.
type processID struct {
	pid     int
	started uint64
}

// process is one line of the system's process table.
type process struct {
	processID
	status byte // The letter that ps shows, such as R or Z.
	parent int
	leader int // The pid of the ancestor that last called setsid.
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// parseStat reads a /proc stat file. The name, in brackets, may hold anything.
func parseStat(stat []byte) (process, bool) {
	pid, _, _ := bytes.Cut(stat, []byte(" "))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 20 {
		return process{}, false
	}
	p := process{status: fields[0][0]}
	p.pid, _ = strconv.Atoi(string(pid))
	p.parent, _ = strconv.Atoi(fields[1])
	p.leader, _ = strconv.Atoi(fields[3])
	p.started, _ = strconv.ParseUint(fields[19], 10, 64)
	return p, p.pid > 0
}

// findProcess returns a process that has not exited.
func findProcess(pid int) (process, bool) {
	stat, _ := os.ReadFile(procPath(pid, "stat"))
	p, ok := parseStat(stat)
	return p, ok && p.status != 'Z' && p.status != 'X'
}

func processTable() map[int]process {
	table := map[int]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := findProcess(pid); ok {
				table[pid] = p
			}
		}
	}
	return table
}

func (id processID) words(file string) []string {
	content, _ := os.ReadFile(procPath(id.pid, file))
	return strings.Split(strings.TrimRight(string(content), "\x00"), "\x00")
}

func (id processID) commandLine() string { return strings.Join(id.words("cmdline"), " ") }

func (id processID) variable(name string) string {
	return lookupEnv(id.words("environ"), name)
}

func (id processID) openFiles() []string {
	var paths []string
	entries, _ := os.ReadDir(procPath(id.pid, "fd"))
	for _, entry := range entries {
		link := procPath(id.pid, "fd/"+entry.Name())
		path, err := os.Readlink(link)
		if err != nil || !filepath.IsAbs(path) || strings.HasSuffix(path, " (deleted)") {
			continue
		}
		if info, err := os.Stat(link); err == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
		}
	}
	return paths
}

// busy reports whether a thread is running, waiting for a processor or waiting for the disk.
func (id processID) busy() bool {
	threads, _ := filepath.Glob(procPath(id.pid, "task/*/stat"))
	for _, thread := range threads {
		stat, _ := os.ReadFile(thread)
		if p, ok := parseStat(stat); ok && (p.status == 'R' || p.status == 'D') {
			return true
		}
	}
	return false
}

func (id processID) signal(signal syscall.Signal) {
	// The handle refers to one process for good. So if the check below passes, the
	// signal cannot reach a later process that has been given the same pid.
	handle, err := os.FindProcess(id.pid)
	if err != nil {
		return
	}
	defer func() { _ = handle.Release() }()
	if now, ok := findProcess(id.pid); ok && now.processID == id {
		_ = handle.Signal(signal)
	}
}

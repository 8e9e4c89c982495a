//go:build linux

// Package hosts_test runs the real Codex, Claude Code and Gemini CLI against a mock model. Each
// host is the copy that tools/install-peers installed, and gets an empty environment, a scratch
// home, and a network that has loopback alone.
package hosts_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const isolatedVariable = "AGENTPACK_TEST_ISOLATED"

// isolated says that this process has a network namespace of its own. No host runs without one.
var isolated bool

func TestMain(m *testing.M) {
	if os.Getenv(isolatedVariable) == "" {
		if status, err := runIsolated(); err == nil {
			os.Exit(status)
		}
	} else if err := raiseLoopback(); err != nil {
		fmt.Fprintln(os.Stderr, "loopback:", err)
	} else {
		isolated = true
	}
	os.Exit(m.Run())
}

// runIsolated runs this program again in new namespaces.
func runIsolated() (int, error) {
	// The engine is built inside, where Go could not fetch its modules.
	_ = exec.Command("go", "list", "-deps", testkit.Path("cmd", "agentpack")).Run()

	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), isolatedVariable+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

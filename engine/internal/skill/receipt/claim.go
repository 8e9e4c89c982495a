package receipt

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
)

// The engine and the MCP server write the same receipts, and Node has no file lock. So a writer
// stakes a claim: a file with a name of its own. It goes ahead only if it then sees no rival's.
// The new content is written into the claim, which is renamed into place. Anybody may therefore
// remove a claim that looks abandoned: should its owner be alive after all, the rename fails and
// nothing is overwritten. instructions/server/files.mjs follows the same protocol.
const (
	abandonedAfter = 20 * time.Second
	claimPatience  = 45 * time.Second
	maxPause       = 40 * time.Millisecond
)

// rewrite replaces a file by what produce returns, unless that is nil, with no other writer in
// between. produce may be called again.
func rewrite(ctx context.Context, file, claims string, produce func() ([]byte, error)) error {
	if err := errors.Join(os.MkdirAll(claims, 0o700), os.MkdirAll(filepath.Dir(file), 0o700)); err != nil {
		return err
	}
	for deadline := time.Now().Add(claimPatience); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(mathrand.N(maxPause)) {
		if done, err := tryRewrite(file, claims, produce); done || err != nil {
			return err
		}
	}
	return errors.Join(ctx.Err(), fmt.Errorf("other processes keep writing %s; try again", file))
}

func tryRewrite(file, claims string, produce func() ([]byte, error)) (done bool, err error) {
	subject := filepath.Base(file) + "+"
	own := fmt.Sprintf("%s%d+%s", subject, os.Getpid(), rand.Text())
	claim := filepath.Join(claims, own)
	if err := os.WriteFile(claim, nil, 0o600); err != nil {
		return false, err
	}
	defer os.Remove(claim)
	live, err := liveClaims(claims)
	if err != nil || slices.ContainsFunc(live, func(name string) bool { return name != own && strings.HasPrefix(name, subject) }) {
		return false, err
	}
	content, err := produce()
	if err != nil || content == nil {
		return true, err
	}
	if err = commit(claim, content, file); errors.Is(err, fs.ErrNotExist) {
		// A sandbox has process ids of its own, so a rival can take a live claim for abandoned.
		return false, nil
	}
	return true, err
}

func commit(claim string, content []byte, file string) error {
	// Without O_CREATE, this does not bring back a claim that has been removed.
	out, err := os.OpenFile(claim, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = out.Write(content)
	if err := errors.Join(err, out.Sync(), out.Close()); err != nil {
		return err
	}
	if err := os.Rename(claim, file); err != nil {
		return err
	}
	return disk.SyncFolder(filepath.Dir(file))
}

// liveClaims removes the abandoned claims and returns the names of the others.
func liveClaims(claims string) (live []string, err error) {
	entries, err := os.ReadDir(claims)
	for _, entry := range entries {
		parts := strings.Split(entry.Name(), "+")
		info, gone := entry.Info()
		if gone != nil || len(parts) != 3 {
			continue
		}
		// The age covers a process id that has gone to another process since.
		if pid, _ := strconv.Atoi(parts[1]); isRunning(pid) && time.Since(info.ModTime()).Abs() < abandonedAfter {
			live = append(live, entry.Name())
		} else if err := os.Remove(filepath.Join(claims, entry.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			live = append(live, entry.Name())
		}
	}
	return live, err
}

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	// On Windows, finding a process shows that it exists.
	return runtime.GOOS == "windows" || !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

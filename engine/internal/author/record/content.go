package record

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// omitted is why a file's content is not kept, in the words of the capture format.
type omitted string

func (o omitted) Error() string { return string(o) }

const (
	tooLarge          omitted = "too_large"
	budgetExhausted   omitted = "budget_exhausted"
	changedSinceWalk  omitted = "changed_since_walk"
	changedDuringRead omitted = "changed_during_read"
	unreadable        omitted = "unreadable"
)

// content is the capture's content folder: one file for each distinct content.
type content struct {
	dir               string
	fileLimit, budget int64
	sums              map[string]bool
	sizes             map[int64]bool
	bytes             int64
}

func newContent(dir string, limits Limits) *content {
	return &content{dir: dir, fileLimit: limits.FileBytes, budget: limits.ContentBytes, sums: map[string]bool{}, sizes: map[int64]bool{}}
}

func (c *content) path(sum string) string { return filepath.Join(c.dir, sum) }

// keepFile stores the file that n describes. If the file changes meanwhile, it
// updates n to the new version and tries again.
func (c *content) keepFile(path string, n *node) (err error) {
	for range 3 {
		if n.sum, err = c.keepVersion(path, n.version); !errors.Is(err, changedSinceWalk) && !errors.Is(err, changedDuringRead) {
			return err
		}
		info, statErr := os.Lstat(path)
		if statErr != nil || !info.Mode().IsRegular() {
			break
		}
		n.version = versionOf(info)
	}
	return err
}

func (c *content) keepVersion(path string, walked version) (string, error) {
	// With os.Open, a pipe put there since the walk would block the call for ever.
	file, err := tree.OpenFile(path)
	if isAbsent(err) {
		return "", changedSinceWalk
	} else if err != nil {
		return "", unreadable
	}
	defer file.Close()
	unchanged := func() bool {
		info, err := file.Stat()
		return err == nil && versionOf(info) == walked
	}
	if !unchanged() {
		return "", changedSinceWalk
	}
	return c.keep(walked.size, func(w io.Writer) error {
		_, err := io.CopyN(w, readFaults{file}, walked.size)
		if !unchanged() {
			return changedDuringRead
		}
		if errors.Is(err, io.EOF) {
			return unreadable
		}
		return err
	})
}

// readFaults turns a read error into `unreadable`, which only omits the file. A
// write error, such as a full disk, must still fail the recording.
type readFaults struct{ io.Reader }

func (r readFaults) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unreadable
	}
	return n, err
}

func (c *content) keepBytes(data []byte) (string, error) {
	return c.keep(int64(len(data)), tree.Bytes(data).Copy)
}

func (c *content) keep(size int64, write func(io.Writer) error) (string, error) {
	overBudget := c.bytes+size > c.budget
	if size > c.fileLimit {
		return "", tooLarge
	} else if overBudget && !c.sizes[size] {
		return "", budgetExhausted
	}
	partial, err := os.CreateTemp(c.dir, "*.partial")
	if err != nil {
		return "", err
	}
	defer os.Remove(partial.Name())
	defer partial.Close()
	digest, err := tree.Stream(write).CopyAndSum(partial)
	if err != nil {
		return "", err
	}
	sum := digest.Hex()
	if c.sums[sum] {
		return sum, nil
	} else if overBudget {
		return "", budgetExhausted
	}
	if err := errors.Join(partial.Close(), os.Rename(partial.Name(), c.path(sum))); err != nil {
		return "", err
	}
	c.sums[sum], c.sizes[size], c.bytes = true, true, c.bytes+size
	return sum, nil
}

package capture

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// maxEnvelopeSize is about twice what a walk of 250,000 retained files needs.
const maxEnvelopeSize = 128 << 20

// ErrDamaged marks content that is missing or is not what was recorded.
var ErrDamaged = errors.New("the capture is damaged")

// Capture is a verified capture folder.
type Capture struct {
	Result
	ID         string // the evidence id
	Parameters map[string]any

	folder    string // for messages
	stored    func(digest string) (tree.Source, bool)
	histories map[string]*history
	links     []link
	files     func() []*File
}

// Open reads the capture in a folder.
func Open(folder string) (*Capture, error) {
	file := filepath.Join(folder, RecordFile)
	if info, err := os.Stat(folder); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name the folder that holds %s and %s/", folder, RecordFile, ContentFolder)
	}
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s, so it is not a finished capture; name the folder that a recording wrote", folder, RecordFile)
	}
	return load(folder, tree.File(file), func(digest string) (tree.Source, bool) {
		stored := filepath.Join(folder, ContentFolder, digest)
		return tree.File(stored), disk.IsFile(stored)
	})
}

// Read reads the one capture among files, at whatever depth it lies.
func Read(files *tree.Plan) (*Capture, error) {
	found := slices.DeleteFunc(files.Paths(), func(name string) bool { return path.Base(name) != RecordFile })
	if len(found) != 1 {
		return nil, fmt.Errorf(`srcs holds %d files named %s; list one whole capture, as in glob(["my-capture/**"])`, len(found), RecordFile)
	}
	file, _ := files.Get(found[0])
	return load(path.Dir(file.Origin), file.Source, func(digest string) (tree.Source, bool) {
		entry, ok := files.Get(path.Join(path.Dir(file.Path), ContentFolder, digest))
		return entry.Source, ok
	})
}

func load(folder string, source tree.Source, stored func(string) (tree.Source, bool)) (*Capture, error) {
	data, err := source.Read(maxEnvelopeSize)
	var envelope *Envelope
	if err == nil {
		envelope, err = Parse(data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", filepath.Join(folder, RecordFile), err)
	}
	c := &Capture{
		Result: envelope.Result, ID: envelope.ID, Parameters: envelope.Parameters,
		folder: folder, stored: stored, histories: indexHistories(&envelope.Result.State), links: linksOf(&envelope.Result),
	}
	c.files = sync.OnceValue(c.classifyFiles)
	return c, nil
}

// ScratchHome reports whether the recording ran in a home folder made for it.
func (c *Capture) ScratchHome() bool { return c.Parameters[ScratchHomeParameter] == true }

// Content is the retained bytes with this digest. When they are missing or do
// not match it, reading them to the end fails.
func (c *Capture) Content(digest string) tree.Source {
	return tree.Stream(func(w io.Writer) error {
		fault := func(problem string) error {
			return fmt.Errorf("%s %s, so %w; restore that file (Git must not convert its line ends) or record again",
				filepath.Join(c.folder, ContentFolder, digest), problem, ErrDamaged)
		}
		source, ok := c.stored(digest)
		if !ok {
			return fault("is missing")
		}
		sum, err := source.CopyAndSum(w)
		if err == nil && sum.Hex() != digest {
			return fault("does not have the SHA-256 in its name")
		}
		return err
	})
}

// Head is the first few bytes of some content, unverified, or none if it is missing.
func (c *Capture) Head(digest string) []byte {
	source, ok := c.stored(digest)
	if !ok {
		return nil
	}
	file, err := source.Open()
	if err != nil {
		return nil
	}
	defer file.Close()
	head := make([]byte, 16)
	n, _ := io.ReadFull(file, head)
	return head[:n]
}

// CheckpointIndex finds the one checkpoint with this name.
func (c *Capture) CheckpointIndex(name string) (int, error) {
	names := c.CheckpointNames()
	index := slices.Index(names, name)
	switch {
	case index < 0:
		return 0, fmt.Errorf("the capture has no checkpoint %q; it has %s", name, strings.Join(names, ", "))
	case slices.Contains(names[index+1:], name):
		return 0, fmt.Errorf("the capture has several checkpoints named %q; choose one whose name occurs once", name)
	}
	return index, nil
}

// CheckpointNames lists the checkpoints in time order.
func (c *Capture) CheckpointNames() []string {
	names := make([]string, len(c.State.Checkpoints))
	for i, checkpoint := range c.State.Checkpoints {
		names[i] = checkpoint.Name
	}
	return names
}

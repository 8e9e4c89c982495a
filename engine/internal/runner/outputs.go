package runner

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// membersOf lists an artifact's files and folders. A folder's times show that a file was added.
func membersOf(artifact tree.Artifact) []string {
	if artifact.Folder == nil {
		return nil
	}
	return append(artifact.Folder.Folders(), artifact.Folder.Paths()...)
}

// eachOutput visits the three outputs and the artifact's members, until visit fails.
func eachOutput(outputs action.Outputs, members []string, visit func(path string) error) error {
	for _, path := range outputs.List() {
		if err := visit(path); err != nil {
			return err
		}
	}
	for _, member := range members {
		if err := visit(outputs.Artifact + "/" + member); err != nil {
			return err
		}
	}
	return nil
}

// statOutputs gives a value that any edit of the outputs changes, or a random
// one when an output is missing.
func statOutputs(outputs action.Outputs, members []string) tree.Sum {
	stats := make([]byte, 0, (len(members)+3)*40)
	err := eachOutput(outputs, members, func(path string) error {
		stat, err := statOf(path, false)
		for _, field := range stat.Fields() {
			stats = binary.LittleEndian.AppendUint64(stats, uint64(field))
		}
		return err
	})
	if err != nil {
		stats = binary.LittleEndian.AppendUint64(stats, rand.Uint64())
	}
	return sha256.Sum256(stats)
}

// makeRoom makes sure that publishing loses nothing of the user's. It returns a note for each output from which files were moved.
func (s *stage) makeRoom(outputs action.Outputs) (notes []string, err error) {
	for _, path := range outputs.List() {
		keptIn, err := s.written.MakeRoom(path)
		if err != nil {
			return nil, withWayOut(err)
		}
		if keptIn != "" {
			notes = append(notes, fmt.Sprintf("%s held files that the build did not write, which are now in %s", path, keptIn))
		}
	}
	return notes, nil
}

func withWayOut(err error) error {
	if errors.Is(err, disk.ErrNotOurs) {
		return fmt.Errorf("%w; move it away, or build elsewhere with --output-root", err)
	}
	return err
}

// enter lists outputs as ours, before they are published.
func (s *stage) enter(outputs action.Outputs, members []string) error {
	paths := []string{outputs.Artifact, outputs.Digest, outputs.Report}
	for _, member := range members {
		paths = append(paths, outputs.Artifact+"/"+member)
	}
	return s.written.Enter(paths...)
}

// publish renames staged outputs into place and returns their statOutputs.
func (s *stage) publish(staged, outputs action.Outputs, members []string) (_ tree.Sum, err error) {
	if !s.timesEveryEdit {
		// An edit in the same clock tick as the writing would leave the time as it is, so the time is set back.
		written := time.Now().Add(-coarseClockTick)
		err = eachOutput(staged, members, func(path string) error { return os.Chtimes(path, time.Time{}, written) })
	}
	if err == nil {
		err = s.makeWay(outputs)
	}
	if err != nil {
		return tree.Sum{}, err
	}
	for i, path := range outputs.List() {
		if err := disk.Replace(staged.List()[i], path); err != nil {
			return tree.Sum{}, err
		}
	}
	return statOutputs(outputs, members), nil
}

// makeWay makes the outputs' folders, and removes the old digest and report. The new ones
// are moved in after the artifact, so neither ever stands beside an artifact it is not about.
func (s *stage) makeWay(outputs action.Outputs) error {
	if dir := filepath.Dir(outputs.Digest); os.Mkdir(dir, 0o777) != nil {
		if err := cmp.Or(s.makeFolder(dir), os.RemoveAll(outputs.Digest), os.RemoveAll(outputs.Report)); err != nil {
			return err
		}
	}
	if dir := filepath.Dir(outputs.Artifact); dir != filepath.Dir(outputs.Digest) {
		return s.makeFolder(dir)
	}
	return nil
}

// makeFolder is os.MkdirAll, but removes an older output that is a file where a package's folder belongs.
func (s *stage) makeFolder(dir string) error {
	err := os.MkdirAll(dir, 0o777)
	if !errors.Is(err, syscall.ENOTDIR) {
		return err
	}
	for path := dir; len(path) > len(s.root); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			if _, err := s.written.MakeRoom(path); err != nil {
				return withWayOut(err)
			}
			_ = os.Remove(path)
		}
	}
	return os.MkdirAll(dir, 0o777)
}

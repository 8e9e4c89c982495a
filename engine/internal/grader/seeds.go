package grader

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// findSeed gives the task's expectations the seed that its dataset holds once for all tasks.
func (t *Task) findSeed() error {
	for _, expectation := range t.Expectations {
		if expectation.SharedSeed == "" {
			continue
		}
		var found []*match.SharedSeed
		for _, place := range t.Seeds {
			if !path.IsAbs(place) {
				place = filepath.Join(filepath.Dir(t.Script), place)
			}
			seed, err := openSeed(place)
			if err == nil {
				found = append(found, seed)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("its seed %s cannot be read: %w", place, err)
			}
		}
		if err := expectation.UseSeed(found); err != nil {
			return fmt.Errorf("it needs its environment's seed at one of %q, and %w; grade it within its whole dataset", t.Seeds, err)
		}
	}
	return nil
}

// seeds lets a resident grader hash each seed once. A dataset's copies of one seed are often one file.
var seeds struct {
	sync.Mutex
	known []knownSeed
}

type knownSeed struct {
	info fs.FileInfo
	seed *match.SharedSeed
}

// openSeed reads a folder or a tar file.
func openSeed(place string) (*match.SharedSeed, error) {
	info, err := os.Stat(place)
	if err != nil {
		return nil, err
	}
	seeds.Lock()
	defer seeds.Unlock()
	for _, known := range seeds.known {
		if os.SameFile(known.info, info) && known.info.ModTime().Equal(info.ModTime()) {
			return known.seed, nil
		}
	}
	read := readTar
	if info.IsDir() {
		read = tree.ReadFolder
	}
	files, err := read(place)
	if err != nil {
		return nil, err
	}
	seed, err := match.NewSharedSeed(files)
	if err == nil {
		seeds.known = append(seeds.known, knownSeed{info, seed})
	}
	return seed, err
}

func readTar(place string) (*tree.Plan, error) {
	// The file is not compressed, so it cannot hold more than the disk does.
	members, _, err := (&unpack.Archives{MaxSize: math.MaxInt64}).Tarball(place)
	files := tree.NewPlan(len(members))
	for _, member := range members {
		err = errors.Join(err, files.Add(member.Path, member.Source, place))
	}
	return files, err
}

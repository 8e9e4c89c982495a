// Package snapshot holds what grading is given to work on: a home folder at one
// moment, and the environment that it belongs to. A declared application and a
// recording both become these values, so grading needs to know neither.
package snapshot

import (
	"io/fs"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Home is the files of a home folder at one moment.
type Home struct {
	Files   *tree.Plan
	Folders []string // These folders exist even if they hold no file.
	// Links has the symbolic links, by their paths.
	Links map[string]Target
	// Modes has the permissions that are declared for files and folders, or that were seen.
	Modes map[string]fs.FileMode
	// Dconf maps full keys to GVariant text. If it is nil, the keys are those of the database among the files.
	Dconf map[string]string
	// Unknown maps the paths whose content a recording cannot vouch for to the reason.
	Unknown map[string]string
}

// Env is what tasks need to know of their environment.
type Env struct {
	Name, Title, Package string
	Owned                []string // paths below the home that data/get returns
	Seed                 Home
	// Checkpoints is the recording from the seed's checkpoint on; empty for a declared app.
	Checkpoints []Checkpoint
	// Clock is the local time at which the application starts, or zero if it has the real time.
	Clock time.Time
	// Identity lists texts of the recording machine, which the computer will not have.
	Identity []string
	// Scrub, if set, treats a solution's file as the seed's files were treated.
	Scrub func(path string, source tree.Source) (tree.Source, error)
}

// Checkpoint is a moment of a recording.
type Checkpoint struct {
	Name string
	// Rewind is how many of the checkpoints just before this one were undone
	// before its work began: its parent is at index-1-Rewind.
	Rewind int
	// Home gives the owned files, treated as the seed's were. It is called at most once.
	Home func() (Home, error)
}

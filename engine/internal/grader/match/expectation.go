// Package match compares a home with a task's solution, by meaning.
//
// The work has two halves. At build time, Expect looks at the seed, the idle state and
// the solution, and writes an Expectation: the solution's documents, with marks on the
// places that the task changed and on those that may vary. At grading time, Compare
// holds a home to that expectation, and knows nothing of the seed.
package match

import "slices"

// Expectation is all that grading needs to know of a solution.
type Expectation struct {
	Path      string     `json:"path"` // This is the file or folder that is graded, or empty for all that is owned.
	Require   []string   `json:"require"`
	FreeFiles []string   `json:"free_files"` // These are regular expressions.
	Solutions []*Outcome `json:"solutions"`  // Any one may match.
	// Documents holds trees of places, compressed, by a digest of their content.
	Documents map[string]string `json:"documents"`

	trees map[string]*place
}

// Outcome is one correct home. It lists all of the user's files and folders, and
// those of the application's own files that the task changes.
type Outcome struct {
	Files   map[string]*File    `json:"files"`
	Folders map[string]Presence `json:"folders"`
}

// Presence says whether something must be there.
type Presence string

// The presences.
const (
	Required Presence = "required"
	Optional Presence = "optional"
	Absent   Presence = "absent"
)

// File is what one file may hold.
type File struct {
	Presence Presence `json:"presence"`
	SHA256   []string `json:"sha256,omitempty"` // A file with one of these passes unread.

	// Without a format, only the bytes count.
	Format    string   `json:"format,omitempty"`
	Documents []string `json:"documents,omitempty"` // Any one may match.
	Rules     []rule   `json:"rules,omitempty"`
	MaxPlaces int      `json:"max_places,omitempty"`
	Size      string   `json:"size,omitempty"` // This is a picture's.
}

func (x *Expectation) requires(name string) bool { return slices.Contains(x.Require, name) }

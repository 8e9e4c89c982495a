package match

import (
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// plan is what a home must hold. It does not change once it is made.
type plan struct {
	path      string // path is the file or folder that is graded, or empty for all that is owned.
	require   []string
	freeFiles []string   // freeFiles holds regular expressions.
	outcomes  []*outcome // Any one may match.
	// largestBytes is the size of the largest file that the task has, if that is over the limit of a document.
	largestBytes int64
}

// outcome is one correct home. It lists all of the user's files and folders, and those
// of the application's own files that the task changes. The lists are sorted by name.
type outcome struct {
	files   []*expectedFile
	folders []expectedFolder
	demands []demand
	links   map[string]bool // links holds the paths at which a demand asks for a link, or for none.
}

// Presence says whether something must be there.
type Presence string

// The presences.
const (
	Required Presence = "required"
	Optional Presence = "optional"
	Absent   Presence = "absent"
)

type expectedFolder struct {
	name      string
	presence  Presence
	isChanged bool // The task makes or removes it.
}

// expectedFile is what one file may hold.
type expectedFile struct {
	name     string
	presence Presence
	sums     []string // A file with one of these passes unread.
	rules    []rule
	// versions gives the documents that the file may match. A version is nil if only its bytes count.
	versions []func() (*version, error)

	// The rest is for partial credit.
	isChanged, isSeeded bool
	edited              *version // edited is the solution's document, if it was read.
	startSums           []string // startSums holds the file's sums in the seed and the idle state, where it may be missing.
	movedTo             []string // If the task deletes the file, these are the new files that have its bytes.
}

// version is one document that a file may hold.
type version struct {
	Format    string `json:"format"`
	MaxPlaces int    `json:"max_places"`

	Ordinary ordinaryLooks `json:"ordinary,omitempty"`
	IDs      []idSpace     `json:"ids,omitempty"`
	// Defaults has the values that settings have when they are not written out.
	Defaults map[string]string `json:"defaults,omitempty"`

	root *place
	// decode, if it is set, decodes the pictures and sounds of root, which the cache does not hold.
	decode func()
}

func (o *outcome) hasFile(name string) bool {
	_, has := slices.BinarySearchFunc(o.files, name, func(file *expectedFile, name string) int { return strings.Compare(file.name, name) })
	return has
}

// folder is empty for a folder that the outcome does not list.
func (o *outcome) folder(name string) Presence {
	at, has := slices.BinarySearchFunc(o.folders, name, func(folder expectedFolder, name string) int { return strings.Compare(folder.name, name) })
	if !has {
		return ""
	}
	return o.folders[at].presence
}

func (p *plan) requires(name string) bool { return slices.Contains(p.require, name) }

// IsHidden tells an application's own file from a user's document.
func IsHidden(name string) bool { return strings.Contains("/"+name, "/.") }

func (p *plan) isFreeFile(name string) bool {
	return slices.ContainsFunc(p.freeFiles, func(source string) bool { return compiled(source).MatchString(name) })
}

func (p *plan) inScope(name string) bool { return p.path == "" || tree.Within(name, p.path) }

// isClosed reports whether a name is among those that may neither appear nor go.
func (p *plan) isClosed(name string) bool {
	isOpen := IsHidden(name) && !p.requires("hidden_files") || tree.Within(name, path.Dir(snapshot.DconfDatabase))
	return p.inScope(name) && !isOpen && !p.isFreeFile(name)
}

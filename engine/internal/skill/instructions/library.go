// Package instructions gathers `instructions` targets into a library, composes
// a selection of it, and builds the skill and the bundle that deliver one.
package instructions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

const (
	// LibraryFile is the library's path in an instructions skill.
	LibraryFile = "agentpack-library.json"

	libraryVersion  = 1
	maxLibraryBytes = 64 << 20
)

// Library is every item that a skill or a bundle can deliver.
type Library struct {
	SchemaVersion  int      `json:"schema_version"`
	Domains        []string `json:"domains"` // sorted
	DefaultDomains []string `json:"default_domains"`
	Items          []Item   `json:"items"` // sorted by path bytes

	// Revision is the digest of the library's file.
	Revision tree.Sum `json:"-"`
}

// Item is one Markdown file.
type Item struct {
	Path string `json:"path"`
	Scope
	Text string `json:"text"` // ends in one newline
}

// Scope says when an item is delivered.
type Scope struct {
	Domains       []string     `json:"domains"`
	Core          bool         `json:"core"`
	Hosts         []agent.Host `json:"hosts"` // empty for all
	Project       string       `json:"project,omitempty"`
	ProjectMarker string       `json:"project_marker,omitempty"`
}

// ParseLibrary reads the content of a LibraryFile.
func ParseLibrary(source tree.Source) (*Library, error) {
	data, err := source.Read(maxLibraryBytes)
	if err != nil {
		return nil, err
	}
	library := &Library{Revision: tree.SumOf(data)}
	return library, statedir.ParseVersioned(data, libraryVersion, library)
}

// Open reads the library of the instructions skill in folder.
func Open(folder string) (*Library, error) {
	file := filepath.Join(folder, LibraryFile)
	if _, err := os.Stat(file); err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("%s is not a folder with an %s; name the output of an instructions_skill target", folder, LibraryFile)
	}
	library, err := ParseLibrary(tree.File(file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return library, nil
}

// Package collected carries the owned files of a home from the container in which an
// agent worked to the one that grades it.
//
// Collect writes the archive and Open reads it as a home. The archive is a gzipped tar
// in base64, so it passes a channel that takes only text, and gzip's checksum tells
// damage from what the agent did. Open also reads the plain tar of earlier datasets.
//
// The agent chose the names, so no file is ever made under one of them. Nothing that a
// home can hold makes either function fail: what is past a limit is marked as such.
package collected

import (
	"errors"
	"io/fs"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// The limits of what is collected. A home with more than MaxEntries scores 0. The others
// cost the reward only if the task is about a file that they leave out.
const (
	MaxEntries = 200_000
	// MaxPathBytes also bounds the depth. A folder that holds a longer path counts as neither file nor folder.
	MaxPathBytes = 1024
	// MaxContentBytes is spent on the smallest files first.
	MaxContentBytes = 1 << 30
	// MaxHashedBytes is for the remaining files, of which only the SHA-256 travels.
	MaxHashedBytes = 16 << 30
	// MaxFileBytes is the size of the largest file whose content travels.
	MaxFileBytes = document.MaxFileBytes
	// MaxGradingSeconds is how long Harbor's verifier grades a home before it gives 0.
	MaxGradingSeconds = 600
)

// ErrBeyondLimits is the error of Open for a home that could not be collected because of
// what the agent left in it. Such a home scores 0. Every other error means that there is no verdict.
var ErrBeyondLimits = errors.New("the home is beyond the limits of grading")

// These PAX records say what tar cannot.
const (
	// omittedRecord gives the reason why a file's content, or a folder's listing, is not in the archive.
	omittedRecord = "AGENTPACK.omitted"
	// sumRecord is the SHA-256 of a file whose content is omitted.
	sumRecord = "AGENTPACK.sha256"
	// refusalRecord is on the only member of an archive that stands for ErrBeyondLimits.
	refusalRecord = "AGENTPACK.refusal"
)

// Entry is what the archive knows of a name besides its content.
type Entry struct {
	Mode fs.FileMode // Mode has the type and the permissions.
	Link string      // Link is the target of a symbolic link.
}

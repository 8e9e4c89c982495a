// Package record runs a desktop application and writes a capture of it.
//
// Record first learns how the application is installed and started. It then walks
// the home for the baseline, launches the application on an x11.Desktop, and walks
// the home again at each checkpoint. The content of changed files goes to a staging
// folder, which becomes the capture in one step at the end.
package record

import (
	"io"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/clock"
)

// Options is what `capture record` was asked.
type Options struct {
	DesktopEntry, Executable string // exactly one
	Arguments                []string
	Output                   string

	Home       string // fills the scratch home
	RealHome   bool
	StatePaths []string
	Excludes   []string

	Headless    bool
	Script      string
	NoRepeat    bool // This spares the script's second run.
	PackageFile string
	Clock       clock.Clock
	Limits

	Commands     io.Reader // a person's lines
	ScriptOutput io.Writer
	Progress     func(Event)
	// Findings takes the warnings. They never keep the capture from being written.
	Findings *finding.List
}

// Limits bound a recording.
type Limits struct {
	Duration     time.Duration
	Entries      int
	FileBytes    int64
	ContentBytes int64
}

// DefaultLimits are those of the capture format.
var DefaultLimits = Limits{Duration: time.Hour, Entries: 250_000, FileBytes: 64 << 20, ContentBytes: 1 << 30}

// Event is a step of a recording that a person or a driver may wait for.
type Event struct {
	Kind    string `json:"event"` // window_open, checkpoint, rewound, repeating, refused
	Message string `json:"message"`
	Name    string `json:"name,omitempty"`
	// Changed is the files that differ from the checkpoint before, home-relative where possible.
	Changed []string `json:"changed,omitempty"`

	Display   string `json:"display,omitempty"`
	Authority string `json:"xauthority,omitempty"`
	Home      string `json:"home,omitempty"`
}

// Summary describes a written capture.
type Summary struct {
	Output      string   `json:"output"`
	ID          string   `json:"evidence_id"`
	EndReason   string   `json:"end_reason"`
	Checkpoints []string `json:"checkpoints"`
	Files       int      `json:"content_files"`
	Bytes       int64    `json:"content_bytes"`
	// Warnings are the findings of this recording that were not allowed.
	Warnings []string `json:"warnings"`
}

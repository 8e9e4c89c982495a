package agentenv

import (
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/evidence"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// Report is <name>.report.json, and what `capture export --json` prints.
type Report = evidence.Record[Summary]

// Summary says what a bundle holds. Paths are relative to the home, except
// WrittenFiles, which are relative to the bundle.
type Summary struct {
	Name              string        `json:"name"`
	Title             string        `json:"title"`
	Private           bool          `json:"private"`
	Packages          []string      `json:"packages"`
	RecordedVersion   string        `json:"recorded_version"` // RecordedVersion is empty without a capture.
	Architectures     []string      `json:"architectures"`
	OwnedPaths        []string      `json:"owned_paths"`
	SeedFiles         []string      `json:"seed_files"`
	UnseededFiles     []string      `json:"unseeded_files"`
	ScrubbedFiles     []string      `json:"scrubbed_files"`
	UnscrubbedFiles   []string      `json:"unscrubbed_files"`
	RecompressedFiles []string      `json:"recompressed_files"`
	WrittenFiles      []string      `json:"written_files"`
	Tasks             []task.Report `json:"tasks"`
	Limitations       []string      `json:"limitations"`
}

func (b *bundle) report(files *tree.Plan) (*Report, error) {
	report := &Report{
		Provider:      evidence.Provider{ID: "agentpack-desktop-export", Name: "agentpack desktop application export", Version: "1"},
		PredicateType: "rea.desktop-application-export",
		Operation:     "export_desktop_application",
		Confidence:    "derived",
		Authority:     "controlled-replay",
		Limitations:   b.limitations,
		Result: Summary{
			Name: b.name, Title: b.title, Private: b.Private,
			Packages: b.aptPackages(), RecordedVersion: b.Install.RecordedVersion, Architectures: b.Install.Architectures,
			OwnedPaths: b.Paths, SeedFiles: b.Seed.Paths(), WrittenFiles: files.Paths(),
			ScrubbedFiles: b.Scrubbed, UnscrubbedFiles: b.Unscrubbed, RecompressedFiles: b.Recompressed,
			Tasks: []task.Report{}, Limitations: b.limitations,
		},
	}
	for _, t := range b.proofs.Tasks {
		report.Result.Tasks = append(report.Result.Tasks, t.Report)
	}
	for _, omission := range b.Unseeded {
		report.Result.UnseededFiles = append(report.Result.UnseededFiles, omission.Path)
	}
	if b.CaptureID != "" {
		report.Links = []string{b.CaptureID}
	}
	return report, report.Seal()
}

package app

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/scrub"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// MaxSeedFileBytes is the size of the largest file that a seed may hold.
const MaxSeedFileBytes = 1 << 30

// State is an application's files and settings as they ship. Paths are relative
// to the home.
type State struct {
	Paths   []string                   // owned: reset restores them, and checks can read them
	Seed    *tree.Plan                 // all within Paths
	Folders []string                   // Folders of the seed that exist even if they hold no file. All are within Paths.
	Modes   map[string]fs.FileMode     // where not what the content implies: 0755 for a program, else 0644
	Links   map[string]snapshot.Target // Links holds the symbolic links. All are within Paths.
	Dconf   map[string]string          // full key, such as /org/app/key, to GVariant text

	Identity  scrub.Identity
	Documents []string // files known to be the user's work, as opposed to settings

	// Checkpoints is the recording from the seed's checkpoint on; nil without one.
	Checkpoints []snapshot.Checkpoint

	Unseeded                           []Omission
	Scrubbed, Unscrubbed, Recompressed []string

	Limitations []string // sentences, for the bundle's README and the report

	findings *finding.List
	scrubber *scrub.Scrubber
}

// Omission is an owned file that does not ship.
type Omission struct{ Path, Reason string }

// TaskEnv is the state as tasks see it. The caller adds the names.
func (s *State) TaskEnv() snapshot.Env {
	return snapshot.Env{
		Owned: s.Paths, Seed: snapshot.Home{Files: s.Seed, Folders: s.Folders, Links: s.Links, Modes: s.Modes, Dconf: s.Dconf},
		Checkpoints: s.Checkpoints, Identity: s.Identity.Strings(),
		Scrub: func(path string, source tree.Source) (tree.Source, error) {
			outcome, err := s.scrubber.File(path, source)
			return outcome.Source, err
		},
	}
}

// Owns reports whether path is owned or lies below an owned path.
func (s *State) Owns(path string) bool {
	return tree.WithinAny(path, s.Paths)
}

// ship scrubs files and gives them the names that they will have. note hears of each.
func (s *State) ship(ctx context.Context, files *tree.Plan, note func(path string, outcome scrub.Outcome)) (*tree.Plan, error) {
	shipped := new(tree.Plan)
	for _, entry := range files.Entries() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		source, err := s.withoutRecovery(entry)
		if err != nil {
			return nil, err
		}
		outcome, err := s.scrubber.File(entry.Path, source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Path, err)
		}
		// agentenv stores names in this form.
		path := norm.NFC.String(entry.Path)
		if err := shipped.Add(path, outcome.Source, entry.Origin); err != nil {
			return nil, fmt.Errorf("once names are in Unicode's composed form, %w", err)
		}
		note(path, outcome)
	}
	return shipped, nil
}

// setSeed ships files as the seed, and says what became of them.
func (s *State) setSeed(ctx context.Context, files *tree.Plan) (err error) {
	s.scrubber = s.Identity.Scrubber()
	var left leftovers
	s.Seed, err = s.ship(ctx, files, func(path string, outcome scrub.Outcome) {
		if outcome.Scrubbed {
			s.Scrubbed = append(s.Scrubbed, path)
		} else if outcome.Recompressed {
			s.Recompressed = append(s.Recompressed, path)
		}
		if left.note(s.Identity, path, outcome) {
			s.Unscrubbed = append(s.Unscrubbed, path)
		}
	})
	left.report(s.warn)
	s.reportUnseeded()
	return err
}

func (s *State) reportUnseeded() {
	slices.SortFunc(s.Unseeded, func(a, b Omission) int { return strings.Compare(a.Path, b.Path) })
	var reasons []string
	paths := map[string][]string{}
	for _, omission := range s.Unseeded {
		if paths[omission.Reason] == nil {
			reasons = append(reasons, omission.Reason)
		}
		paths[omission.Reason] = append(paths[omission.Reason], omission.Path)
	}
	for _, reason := range reasons {
		message := fmt.Sprintf("Not seeded (%s): %s.", reason, text.List(paths[reason]))
		if reason == lockReason || reason == cacheReason {
			// Nobody wants a lock file or a cache in a seed, so leaving one out needs no warning.
			s.limit("%s", message)
		} else {
			s.warn(finding.FileNotSeeded, "%s", message)
		}
	}
}

func (s *State) limit(format string, args ...any) {
	s.Limitations = append(s.Limitations, fmt.Sprintf(format, args...))
}

// warn adds a limitation that the user should also see at once.
func (s *State) warn(kind *finding.Kind, format string, args ...any) {
	s.limit(format, args...)
	s.findings.Add(kind, format, args...)
}

const (
	lockReason    = "a lock file"
	cacheReason   = "a cache or a report, which the application makes anew"
	droppedReason = "agentenv drops this name"
	trashReason   = "in the trash"
	nameReason    = "the name holds a backslash or a line break, or is not UTF-8"
)

// droppedNames vanish from a bundle, at any depth, when agentenv stores it.
var droppedNames = []string{".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__"}

// whyUnshippable is empty for a path at which a file can ship.
func whyUnshippable(path string) string {
	if tree.CheckPath(path) != nil {
		return nameReason
	}
	if tree.Within(path, capture.Trash) {
		return trashReason
	}
	for part := range strings.SplitSeq(path, "/") {
		if slices.Contains(droppedNames, part) {
			return droppedReason
		}
	}
	return ""
}

func tooLarge(path string, size int64, wayOut string) error {
	return fmt.Errorf("%s has %d bytes, and a seed file may have 1 GiB; leave it out %s", path, size, wayOut)
}

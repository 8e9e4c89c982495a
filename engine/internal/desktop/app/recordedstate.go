package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/scrub"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// recordedState derives a State from a recording.
type recordedState struct {
	*State
	capture *capture.Capture
	spec    CaptureSpec
	seed    int // the checkpoint's index

	files    []homeFile      // one for each path in the home, less the excluded
	excluded map[string]bool // the patterns that matched
}

// homeFile is a recorded file under the name that it ships with.
type homeFile struct {
	*capture.File
	path string
}

// StateOf is the part of FromCapture that does not care how the application is
// installed or started.
func StateOf(ctx context.Context, c *capture.Capture, spec CaptureSpec) (*State, error) {
	r := &recordedState{capture: c, spec: spec, excluded: map[string]bool{}, State: &State{
		Identity: scrub.Identity{Home: c.Host.Home, User: c.Host.User, HostName: c.Host.Hostname, KeepHostName: spec.KeepHostName},
		findings: cmp.Or(spec.Findings, new(finding.List)),
	}}
	err := spec.Exclude.Check(spec.Style.Option("exclude"))
	if err != nil {
		return nil, err
	}
	if spec.SeedCheckpoint == "" && slices.Contains(c.CheckpointNames(), capture.SeedCheckpoint) {
		spec.SeedCheckpoint = capture.SeedCheckpoint
	}
	if spec.SeedCheckpoint != "" {
		if r.seed, err = c.CheckpointIndex(spec.SeedCheckpoint); err != nil {
			return nil, fmt.Errorf("%s: %w", spec.Style.Option("seed_checkpoint"), err)
		}
	}
	for index := r.seed; index < len(c.State.Checkpoints); index++ {
		r.Checkpoints = append(r.Checkpoints, snapshot.Checkpoint{
			Name: c.State.Checkpoints[index].Name, Rewind: index - 1 - c.Parent(index),
			Home: func() (snapshot.Home, error) { return r.homeAt(ctx, index) },
		})
	}
	r.placeFiles()
	r.ownPaths()
	files, err := r.seedFiles()
	if err != nil {
		return nil, err
	}
	r.noteGaps()
	r.warnOfUnownedChanges(r.findings)
	if err := cmp.Or(r.readDconf(), r.checkExcludes()); err != nil {
		return nil, err
	}
	if err := r.setSeed(ctx, files); err != nil {
		return nil, err
	}
	r.readModes()
	r.Links = r.ownedLinksAt(r.seed)
	return r.State, nil
}

// isExcluded also holds for the files that SQLite keeps beside an excluded
// database, since those have its rows.
func (r *recordedState) isExcluded(homePath string) bool {
	for _, suffix := range append([]string{"-shm"}, snapshot.SidecarSuffixes...) {
		if database, ok := strings.CutSuffix(homePath, suffix); ok && r.isExcluded(database) {
			return true
		}
	}
	pattern, excluded := r.spec.Exclude.Match(homePath)
	if !excluded {
		pattern, excluded = r.spec.Exclude.Match(norm.NFC.String(homePath))
	}
	if excluded {
		r.excluded[pattern] = true
	}
	return excluded
}

// checkExcludes catches a misspelt path, which would ship what it was meant to keep back.
func (r *recordedState) checkExcludes() error {
	for _, pattern := range r.spec.Exclude {
		if r.excluded[pattern] || slices.ContainsFunc(r.capture.Files(), func(file *capture.File) bool {
			_, matches := tree.Patterns{pattern}.Match(file.HomePath)
			return matches
		}) {
			continue
		}
		problem := fmt.Sprintf("%s has %q, which matches nothing in the recording; write a path relative to the home, as `agentpack capture inspect` lists them",
			r.spec.Style.Option("exclude"), pattern)
		if !strings.ContainsAny(pattern, "*?") {
			return errors.New(problem)
		}
		r.findings.Add(finding.SeedExcludeUnused, "%s", problem)
	}
	return nil
}

func isOwner(file *capture.File) bool {
	return !file.IsDconf && (file.Role == capture.ApplicationState || file.Role == capture.Document)
}

// placeFiles gives each path in the home to one file: that which was there
// before the recording, else the first.
func (r *recordedState) placeFiles() {
	wasThere := func(file *capture.File) bool { return r.capture.At(file.Path, 0).Presence == capture.Present }
	holders := map[string]int{}
	var outside []string
	for _, file := range r.capture.Files() {
		if file.HomePath == "" {
			if isOwner(file) {
				outside = append(outside, r.Identity.Text(file.Path))
			}
			continue
		}
		if r.isExcluded(file.HomePath) {
			continue
		}
		placed := homeFile{file, norm.NFC.String(file.HomePath)}
		at, taken := holders[placed.path]
		if !taken {
			holders[placed.path] = len(r.files)
			r.files = append(r.files, placed)
			continue
		}
		if wasThere(file) && !wasThere(r.files[at].File) {
			r.files[at], placed = placed, r.files[at]
		}
		if isOwner(file) || isOwner(r.files[at].File) {
			r.warn(finding.FileNotSeeded, "Two recorded files map to %q, and %q is left out.", placed.path, r.Identity.Text(placed.Path))
		}
	}
	if len(outside) > 0 {
		r.warn(finding.FileNotSeeded, "The application used files outside the home, which are not seeded: %s.", text.List(outside))
	}
}

func (r *recordedState) ownPaths() {
	var owned []string
	for _, file := range r.files {
		if !isOwner(file.File) {
			continue
		}
		folder := path.Dir(file.path)
		if file.Role == capture.ApplicationState && file.StateDirectory != "" && !IsSharedFolder(file.StateDirectory) {
			folder = file.StateDirectory
		} else if file.Role == capture.ApplicationState && !file.Has(capture.Selected) && r.capture.ScratchHome() {
			// No other program writes to a scratch home, so the folders above an open file, such as a maker's, are the application's too.
			folder = defaultFolder(file.path)
		}
		if owner := ownerOf(file.path, folder); canOwn(owner) {
			owned = append(owned, owner)
			if owner == file.path && r.isDatabase(file) {
				owned = append(owned, SidecarsOf(owner)...)
			}
		}
		if file.Role == capture.Document {
			r.Documents = append(r.Documents, file.path)
		}
	}
	// A sidecar gives a database away too, as when that is encrypted or was not retained.
	for _, file := range r.files {
		for _, suffix := range snapshot.SidecarSuffixes {
			if database, ok := strings.CutSuffix(file.path, suffix); ok && slices.Contains(owned, database) {
				owned = append(owned, file.path)
			}
		}
	}
	r.Paths = collapse(append(owned, r.linkOwners()...))
}

func (r *recordedState) isDatabase(file homeFile) bool {
	return slices.ContainsFunc(r.capture.Versions(file.Path), func(version capture.Version) bool {
		return version.SHA256 != "" && isSQLite(r.capture.Head(version.SHA256))
	})
}

// filesAt lists the owned files at a checkpoint, as recorded. skip hears of
// those that are there but cannot ship.
func (r *recordedState) filesAt(checkpoint int, skip func(homeFile, capture.Version, string)) (*tree.Plan, error) {
	files := new(tree.Plan)
	for _, file := range r.files {
		version := r.capture.At(file.Path, checkpoint)
		if version.Presence != capture.Present || !r.Owns(file.path) && !isOwner(file.File) {
			continue
		}
		reason := whyUnshippable(file.path)
		switch {
		case reason != "":
		case !r.Owns(file.path):
			reason = "in a folder that the desktop owns"
		case r.capture.IsLock(file.File):
			reason = lockReason
		case match.IsCache(file.path):
			reason = cacheReason
		case version.SHA256 == "":
			reason = unretainedReason + r.capture.WhyUnretained(file.Path)
		case version.Size > MaxSeedFileBytes:
			return nil, tooLarge(file.path, version.Size, "with "+r.spec.Style.Option("exclude"))
		case files.Add(file.path, r.capture.Content(version.SHA256), file.path) != nil:
			reason = "its path is also a folder's, or lies below a file"
		}
		if reason != "" {
			skip(file, version, reason)
		}
	}
	return files, nil
}

const unretainedReason = "content not recorded: "

func (r *recordedState) seedFiles() (*tree.Plan, error) {
	files, err := r.filesAt(r.seed, func(file homeFile, _ capture.Version, reason string) {
		r.Unseeded = append(r.Unseeded, Omission{file.path, reason})
	})
	// What was omitted and never changed is not in the file set.
	for _, recorded := range r.capture.OnlyOmitted() {
		if homePath := norm.NFC.String(r.capture.HomePath(recorded)); homePath != "" && !r.isExcluded(homePath) && r.Owns(homePath) {
			r.Unseeded = append(r.Unseeded, Omission{homePath, unretainedReason + r.capture.WhyUnretained(recorded)})
		}
	}
	return files, err
}

// homeAt is the home that the same work would leave on the computer, where a
// file that was not seeded stays absent until the application writes it.
func (r *recordedState) homeAt(ctx context.Context, checkpoint int) (snapshot.Home, error) {
	home := snapshot.Home{Unknown: map[string]string{}}
	files, err := r.filesAt(checkpoint, func(file homeFile, version capture.Version, reason string) {
		if version.Checkpoint > r.seed && strings.HasPrefix(reason, unretainedReason) {
			home.Unknown[file.path] = reason
		}
	})
	if err != nil {
		return home, err
	}
	for _, file := range r.files {
		version := r.capture.At(file.Path, checkpoint)
		if _, ships := files.Get(file.path); ships && checkpoint > r.seed && isSQLite(r.capture.Head(version.SHA256)) {
			if _, err := r.capture.Sidecars(file.Path, checkpoint); err != nil {
				home.Unknown[file.path] = err.Error()
			}
		}
		isNew := version.Presence == capture.Present && r.capture.At(file.Path, r.seed).Presence == capture.Absent
		if isNew && r.Owns(file.path) && strings.HasSuffix(file.path, "/firefox/profiles.ini") {
			home.Unknown[file.path] = "Firefox names a new profile at random, so take the checkpoint `seed` after its first start"
		}
	}
	home.Dconf, home.Links, home.Modes = r.dconfAt(checkpoint), r.ownedLinksAt(checkpoint), r.chosenModesAt(checkpoint)
	home.Files, err = r.ship(ctx, files, func(string, scrub.Outcome) {})
	return home, err
}

func (r *recordedState) readModes() {
	r.Modes = map[string]fs.FileMode{}
	for _, file := range r.files {
		version := r.capture.At(file.Path, r.seed)
		if _, seeded := r.Seed.Get(file.path); !seeded || version.Mode == capture.UnknownMode {
			continue
		}
		// The server must be able to read what it seeds, and no set-id bit travels.
		if mode := fs.FileMode(version.Mode).Perm() | 0o400; mode != snapshot.SeededMode(r.capture.Head(version.SHA256)) {
			r.Modes[file.path] = mode
		}
	}
}

// noteGaps says where the recording itself fell short.
func (r *recordedState) noteGaps() {
	var folders []string
	for _, folder := range r.capture.State.UnretainedOpenedDirectories {
		if homePath := r.capture.HomePath(folder); homePath == "" || !r.isExcluded(homePath) {
			folders = append(folders, respell(folder, r.Identity))
		}
	}
	if len(folders) > 0 {
		r.limit("The application had files open in folders whose starting content was not recorded: %s.", text.List(folders))
	}
	if baseline := r.capture.State.Checkpoints[0]; baseline.Truncated || baseline.UnreadableDirectories > 0 {
		r.warn(finding.FileNotSeeded, "The recording's first walk did not see every file, so the seed may lack some.")
	}
}

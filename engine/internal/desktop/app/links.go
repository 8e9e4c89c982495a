package app

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// declareLinks notes the symbolic links of the seed, which Bazel cannot carry as inputs.
func (a *App) declareLinks(written map[string]string) error {
	a.Links = map[string]snapshot.Target{}
	for _, link := range slices.Sorted(maps.Keys(written)) {
		name := norm.NFC.String(strings.TrimPrefix(link, "~/"))
		target, err := snapshot.ParseTarget(respell(norm.NFC.String(written[link]), a.Identity))
		if err = errors.Join(err, tree.CheckPath(name)); err != nil {
			return fmt.Errorf("`links`, at %q: %w", link, err)
		} else if !canOwn(name) || name == "~" {
			return fmt.Errorf("`links` has %q, which the whole desktop shares; name a path of the application's own", link)
		} else if a.Seed.HasFolder(name) || slices.ContainsFunc(a.Folders, func(folder string) bool { return tree.Within(folder, name) }) {
			return fmt.Errorf("`links` has %q, which is a folder of the seed; remove one of them", link)
		}
		a.Links[name] = target
	}
	for _, name := range a.linkNames() {
		for place := name; place != "."; place = path.Dir(place) {
			if _, isFile := a.Seed.Get(place); isFile || place != name && a.Links[place] != "" {
				return fmt.Errorf("`links` has %q, but the seed has a file or a link at %s; remove one of them", name, place)
			}
		}
	}
	return nil
}

func (s *State) linkNames() []string { return slices.Sorted(maps.Keys(s.Links)) }

// MakeLinks puts the seed's links into a home that has just got its files, as the class does at boot.
func (b *Bundle) MakeLinks(home string) error {
	for name, target := range b.Links {
		link := filepath.Join(home, name)
		// A scratch home starts with the standard folders, and one of them may be meant to be a link.
		_ = os.Remove(link)
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(target.In(home), link)); err != nil {
			return err
		}
	}
	return nil
}

// linksAt gives the user's links at a checkpoint. A hidden one is the application's, and is nearly always a lock.
func (r *recordedState) linksAt(checkpoint int) map[string]snapshot.Target {
	links := map[string]snapshot.Target{}
	for onDisk, held := range r.capture.LinksAt(checkpoint) {
		name := norm.NFC.String(r.capture.HomePath(onDisk))
		if held != "" && name != "" && !match.IsHidden(name) && canOwn(name) && !r.isExcluded(name) {
			links[name] = snapshot.TargetOf(held, r.capture.Host.Home)
		}
	}
	// A link that the user had the recorder follow is seeded as what it leads to.
	for _, file := range r.files {
		for place := file.path; place != "" && len(links) > 0 && file.Path != path.Join(r.capture.Host.Home, file.HomePath); place = tree.Parent(place) {
			delete(links, place)
		}
	}
	return links
}

// linkOwners lists what must be owned for the links that come or go after the seed.
func (r *recordedState) linkOwners() (owned []string) {
	for _, checkpoint := range r.capture.State.Checkpoints[r.seed+1:] {
		for _, change := range checkpoint.Changes {
			name := norm.NFC.String(r.capture.HomePath(change.Path))
			if !change.Before.IsLink() && !change.After.IsLink() || name == "" || match.IsHidden(name) || !canOwn(name) || r.isExcluded(name) {
				continue
			}
			owned = append(owned, ownerOf(name, path.Dir(name)))
			if change.After.IsLink() && change.After.Target == "" {
				r.warn(finding.FileNotSeeded, "The recording does not say where the link %s leads; name it in `links`, or record again.", name)
			}
		}
	}
	return owned
}

// ownedLinksAt leaves out the links that lie outside the owned paths.
func (r *recordedState) ownedLinksAt(checkpoint int) map[string]snapshot.Target {
	links := r.linksAt(checkpoint)
	maps.DeleteFunc(links, func(name string, _ snapshot.Target) bool { return !r.Owns(name) })
	return links
}

// chosenModesAt gives the modes of the user's files that somebody has plainly set since the seed. A save may
// change a mode by itself, so that is one which changed without the content, or which lets a file run or no longer.
func (r *recordedState) chosenModesAt(checkpoint int) map[string]fs.FileMode {
	const runs = 0o100
	modes := map[string]fs.FileMode{}
	for _, file := range r.files {
		before, after := r.capture.At(file.Path, r.seed), r.capture.At(file.Path, checkpoint)
		if after.Presence != capture.Present || after.Mode == capture.UnknownMode || after.Mode&0o400 == 0 || match.IsHidden(file.path) {
			continue
		}
		if before.Presence != capture.Present {
			before.Mode = 0
		}
		if changed := fs.FileMode(before.Mode ^ after.Mode).Perm(); changed&runs != 0 || changed != 0 && before.SHA256 == after.SHA256 {
			modes[file.path] = fs.FileMode(after.Mode).Perm()
		}
	}
	return modes
}

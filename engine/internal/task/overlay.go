package task

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/format/dconf"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// An empty file with one of these endings says what a folder of files cannot.
const (
	DeletedMark = ".deleted"
	FolderMark  = ".folder"
)

// overlay is a change to the seed, as its author gives it.
type overlay struct {
	name, layout string // The second explains where its files belong.
	files        []tree.Entry
	deletes      tree.Patterns
	folders      []string
	keys         map[string]string
	inherited    map[string]string // inherited holds the solution's keys, for a right case that has no dconf database.

	ModesAndLinks
	isCase bool // A case takes those of the solution's modes and links that its own files leave room for.
}

// markOf returns the path that a mark stands for, and its ending. Both are empty for an ordinary file.
func markOf(file tree.Entry) (path, mark string) {
	for _, mark := range []string{DeletedMark, FolderMark} {
		if path, isMarked := strings.CutSuffix(file.Path, mark); isMarked && !strings.HasSuffix("/"+path, "/") {
			// Editors and `echo` end even an empty file with a line break.
			if data, err := file.Source.Read(int64(len("\r\n"))); err == nil && strings.Trim(string(data), "\r\n") == "" {
				return norm.NFC.String(path), mark
			}
		}
	}
	return "", ""
}

// takeMarks turns the marks among a case's files into what they stand for.
func (o *overlay) takeMarks(seed *state) error {
	var ordinary []tree.Entry
	for _, file := range o.files {
		switch path, mark := markOf(file); {
		case mark == "":
			ordinary = append(ordinary, file)
		case mark == FolderMark:
			o.folders = append(slices.Clip(o.folders), path)
		case !seed.holds(path):
			return fmt.Errorf("%s deletes ~/%s by %s, and the seed has no such file or folder; rename or remove the mark", o.name, path, file.Origin)
		default:
			o.deletes = append(slices.Clip(o.deletes), path)
		}
	}
	o.files = ordinary
	return nil
}

// refuseMarks keeps a mark in a solution from becoming an empty file that the agent must make.
func (o overlay) refuseMarks(seed *state) error {
	for _, file := range o.files {
		if path, mark := markOf(file); mark == FolderMark {
			return fmt.Errorf("%s is a mark, which only a case may hold; remove it, and list %q in `folders`", file.Origin, path)
		} else if mark == DeletedMark && seed.holds(path) {
			return fmt.Errorf("%s is a mark, which only a case may hold; remove it, and list %q in `deletes`", file.Origin, path)
		}
	}
	return nil
}

// layOver makes the state that a change leads to.
func (o overlay) layOver(seed *state, env snapshot.Env) (*state, error) {
	laid, keys := new(tree.Plan), map[string]string{}
	maps.Copy(keys, o.inherited)
	for _, file := range o.files {
		file.Path = norm.NFC.String(file.Path) // as agentenv stores the seed's names
		var err error
		switch {
		case file.Path == snapshot.DconfDatabase:
			keys, err = readKeys(file.Source)
		case !tree.WithinAny(file.Path, env.Owned):
			return nil, fmt.Errorf("%s puts %s at ~/%s, outside the app's paths %q; %s", o.name, file.Origin, file.Path, env.Owned, o.layout)
		default:
			if env.Scrub != nil {
				file.Source, err = env.Scrub(file.Path, file.Source)
			}
			if err == nil {
				err = laid.Add(file.Path, file.Source, file.Origin)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Origin, err)
		}
	}
	maps.Copy(keys, o.keys)
	deleted, err := deletedFiles(seed, laid, o.deletes)
	if err != nil {
		return nil, err
	}
	deleted = text.Unique(append(deleted, o.replacedFiles(seed, laid)...))
	changed := append(laid.Paths(), deleted...)
	for _, path := range changed {
		// A changed sidecar changes the view of the database that stays.
		database, ok := databaseOf(path, seed.Files)
		if _, replaced := laid.Get(database); ok && !replaced && !slices.Contains(deleted, database) {
			file, _ := seed.Files.Get(database)
			if err := laid.Add(database, file.Source, file.Origin); err != nil {
				return nil, err
			}
			changed = append(changed, database)
		}
	}
	slices.Sort(changed)
	folders := slices.DeleteFunc(slices.Clone(seed.Folders), func(folder string) bool { return match.DeletesFolder(o.deletes, folder) })
	for _, folder := range o.folders {
		if folder = norm.NFC.String(strings.TrimSuffix(folder, "/")); tree.CheckPath(folder) != nil || !tree.WithinAny(folder, env.Owned) {
			return nil, fmt.Errorf("%s makes the folder %q, which is not within the app's paths %q; correct it, or add to the app's `paths`", o.name, folder, env.Owned)
		}
		folders = append(folders, folder)
	}
	s, err := seed.with(o.name, changed, laid, folders, keys)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.name, err)
	}
	for _, folder := range folders {
		if _, isFile := s.Files.Get(folder); isFile {
			return nil, fmt.Errorf("%s has %q as a folder and as a file; delete the file, or correct `folders`", o.name, folder)
		}
	}
	return s, o.layModesAndLinks(s, env.Owned)
}

func readKeys(database tree.Source) (map[string]string, error) {
	data, err := database.Read(document.MaxFileBytes)
	if err != nil {
		return nil, err
	}
	return dconf.Keys(data)
}

func deletedFiles(seed *state, laid *tree.Plan, deletes tree.Patterns) ([]string, error) {
	if err := deletes.Check("deletes"); err != nil {
		return nil, err
	}
	var deleted []string
	for _, pattern := range deletes {
		isMatched := func(path string) bool {
			_, matched := tree.Patterns{pattern}.Match(path)
			return matched
		}
		if !slices.ContainsFunc(seed.Files.Paths(), isMatched) && !slices.ContainsFunc(slices.AppendSeq(slices.Clone(seed.Folders), maps.Keys(seed.Links)), isMatched) {
			return nil, fmt.Errorf("`deletes` has %q, which is no file of the seed; correct or remove it", pattern)
		}
		for _, path := range seed.Files.Paths() {
			if _, replaced := laid.Get(path); isMatched(path) && !replaced && !slices.Contains(deleted, path) {
				deleted = append(deleted, path)
			}
		}
	}
	return deleted, nil
}

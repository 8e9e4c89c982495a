package folder

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Glob is one search below a package.
type Glob struct {
	Include []Pattern
	Exclude []Exclusion
	Folders bool // whether folders are results too
	Limit   int  // on the entries looked at
}

// Matches is what a Glob found.
type Matches struct {
	Paths     []string // from the package, sorted
	Unmatched Pattern  // the first included pattern that found nothing, if any
	BazelLink string   // a link to Bazel's outputs that the search would have entered, if any
	Seen      int      // the entries looked at
}

type search struct {
	Glob
	Matches
	ctx    context.Context
	prefix int // length of the package's part of a path

	matched bool
}

// Run searches the package in this folder, and leaves out its subpackages.
func (g Glob) Run(ctx context.Context, pkg *Folder) (Matches, error) {
	s := search{Glob: g, ctx: ctx, prefix: len(pkg.Join(""))}
	for _, pattern := range g.Include {
		s.matched = false
		if err := s.below(pkg, pattern); err != nil {
			return Matches{}, err
		}
		if !s.matched && s.Unmatched == nil {
			s.Unmatched = pattern
		}
	}
	slices.Sort(s.Paths)
	s.Paths = slices.Compact(s.Paths)
	return s.Matches, nil
}

// below matches what is left of a pattern against the entries of a folder.
func (s *search) below(f *Folder, pattern Pattern) error {
	entries, err := f.Entries()
	if err != nil {
		return err
	}
	first, rest := pattern[0], pattern[1:]
	if !strings.Contains(first, "*") {
		if entry, found := f.Child(first); found {
			return s.visit(f, entry, rest)
		}
		return nil
	}
	if s.Seen += len(entries); s.Seen > s.Limit {
		return fmt.Errorf("glob looked at more than %d files and folders, which is the limit; narrow its patterns, or list large folders in .bazelignore", s.Limit)
	}
	if err := s.ctx.Err(); err != nil {
		return err
	}
	if first == "**" {
		if len(rest) > 0 {
			if err := s.below(f, rest); err != nil {
				return err
			}
		}
		rest = pattern
	}
	for _, entry := range entries {
		if first == "**" && entry.Folder == nil && onlyRecursive(pattern) {
			s.add(f.Join(entry.Name))
		} else if first == "**" || matchesName(first, entry.Name) {
			if err := s.visit(f, entry, rest); err != nil {
				return err
			}
		}
	}
	return nil
}

// visit goes on from an entry that matched, with the rest of the pattern.
func (s *search) visit(parent *Folder, entry Entry, rest Pattern) error {
	f := entry.Folder
	switch {
	case f == nil:
		if len(rest) == 0 {
			s.add(parent.Join(entry.Name))
		}
		return nil
	case f.Ignored || len(rest) == 0 && !s.Folders:
		return nil
	case f.IsBazelLink():
		if !s.excludesAllOf(f.Path) {
			s.BazelLink = f.Path
		}
		return nil
	case f.BuildFile() != "":
		return nil
	}
	if s.Folders && onlyRecursive(rest) {
		s.add(f.Path)
	}
	if len(rest) == 0 {
		return nil
	}
	return s.below(f, rest)
}

func onlyRecursive(pattern Pattern) bool {
	return !slices.ContainsFunc(pattern, func(segment string) bool { return segment != "**" })
}

func (s *search) excludesAllOf(path string) bool {
	return slices.ContainsFunc(s.Exclude, func(e Exclusion) bool { return e.matchesAllIn(path) })
}

func (s *search) add(path string) {
	s.matched = true
	path = path[s.prefix:]
	if !slices.ContainsFunc(s.Exclude, func(e Exclusion) bool { return e.matches(path) }) {
		s.Paths = append(s.Paths, path)
	}
}

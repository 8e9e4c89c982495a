package loading

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/folder"
)

// maxGlobEntries bounds the files and folders that one glob looks at.
const maxGlobEntries = 1_000_000

func (e *evaluation) glob(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var include, exclude starlark.Value
	excludeFolders, allowEmpty := 1, false
	err := starlark.UnpackArgs("glob", args, kwargs, "include?", &include, "exclude?", &exclude,
		"exclude_directories?", &excludeFolders, "allow_empty?", &allowEmpty)
	if err != nil {
		return nil, err
	}
	glob := folder.Glob{Folders: excludeFolders == 0, Limit: maxGlobEntries}
	if glob.Include, err = patterns(include, parseInclusion); err != nil {
		return nil, err
	}
	if glob.Exclude, err = patterns(exclude, parseExclusion); err != nil {
		return nil, err
	}
	matches, err := glob.Run(e.ctx, e.pkg.Folder)
	switch {
	case err != nil:
		return nil, err
	case matches.BazelLink != "":
		return nil, dialect.NeedsBazel(`a glob would follow the link %s into Bazel's outputs, unless "bazel-*/**" is in its exclude`, matches.BazelLink)
	case !allowEmpty && matches.Unmatched != nil:
		return nil, fmt.Errorf("the glob pattern %q matches no file of //%s (files of subpackages do not count); correct it, or set allow_empty = True",
			strings.Join(matches.Unmatched, "/"), e.pkg.Name)
	case !allowEmpty && len(matches.Paths) == 0:
		return nil, errors.New("glob finds nothing that is not excluded; correct its patterns, or set allow_empty = True")
	}
	for i, path := range matches.Paths {
		// As a label, it would name a repository.
		if path[0] == '@' {
			matches.Paths[i] = ":" + path
		}
	}
	slices.Sort(matches.Paths)
	paths := make([]starlark.Value, len(matches.Paths))
	for i, path := range matches.Paths {
		paths[i] = starlark.String(path)
	}
	thread.Steps += uint64(matches.Seen + len(paths))
	return starlark.NewList(paths), nil
}

func patterns[P any](list starlark.Value, parse func(string) (P, error)) ([]P, error) {
	texts, err := stringList(list)
	if only := dialect.AsBazelOnly(err); only != nil {
		return nil, only
	}
	if err != nil {
		return nil, fmt.Errorf("glob patterns: %w", err)
	}
	parsed := make([]P, len(texts))
	for i, text := range texts {
		// Bazel drops parentheses from a pattern with a wildcard, or not, as its shape has it.
		if strings.Contains(text, "*") && strings.ContainsAny(text, "()") {
			return nil, dialect.NeedsBazel("the glob pattern %q has both a wildcard and a parenthesis", text)
		}
		if parsed[i], err = parse(text); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

func parseInclusion(text string) (folder.Pattern, error) {
	if strings.Contains(text, "?") {
		return nil, fmt.Errorf(`invalid glob pattern %q: Bazel has no wildcard "?"; use "*"`, text)
	}
	return folder.ParsePattern(text)
}

func parseExclusion(text string) (folder.Exclusion, error) {
	if strings.Contains(text, "?") {
		return folder.Exclusion{}, dialect.NeedsBazel(`the excluded pattern %q has a "?"`, text)
	}
	return folder.ParseExclusion(text)
}

package mcpb

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/ignore"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

// omission is a file, or a folder with a slash after it, that does not ship.
type omission struct{ path, reason string }

func (b *bundle) omit(path, reason string) { b.leftOut = append(b.leftOut, omission{path, reason}) }

// choose settles which files ship, and records why each of the others does not.
func (b *bundle) choose(files *tree.Plan) error {
	rules, err := b.ignoreRules(files)
	if err != nil {
		return err
	}
	filter := b.newIgnoreFilter(rules)
	b.entries = files.Entries()
	for _, pattern := range b.Exclude {
		// A misspelt pattern would ship what it was meant to keep back.
		if !b.covers(pattern) {
			b.Findings.Notef(finding.ExcludeUnused, "exclude has %q, which matches no file; write a path as in the bundle, or start with **/ for any depth", pattern)
		}
	}
	b.entries = slices.DeleteFunc(b.entries, func(entry tree.Entry) bool {
		if pattern, excluded := b.Exclude.Match(entry.Path); excluded && entry.Path != manifest.FileName {
			b.omit(entry.Path, "exclude ("+pattern+")")
			return true
		}
		// A folder's own files were filtered while it was read.
		_, isLocked := b.locked[entry.Path]
		return entry.Path == manifest.FileName || rules != nil && (isLocked || b.folderRules == nil) && (filter.skipsFolder(tree.Parent(entry.Path)) || filter.skip(entry.Path, false))
	})
	filter.warn()
	if files.HasFolder(manifest.FileName) {
		return fmt.Errorf("%s is a folder among the files; rename it", manifest.FileName)
	}
	at, _ := b.search(manifest.FileName)
	b.entries = slices.Insert(b.entries, at, tree.Entry{Path: manifest.FileName, Source: tree.Bytes(b.manifest.Text)})
	return nil
}

func (b *bundle) covers(pattern string) bool {
	return slices.ContainsFunc(b.entries, func(entry tree.Entry) bool {
		_, matches := tree.Patterns{pattern}.Match(entry.Path)
		return matches
	})
}

func (b *bundle) ignoreRules(files *tree.Plan) (ignore.Rules, error) {
	if b.folderRules != nil {
		return b.folderRules, nil
	}
	entry, present := files.Get(ignore.FileName)
	if !b.DefaultExcludes {
		if _, excluded := b.Exclude.Match(ignore.FileName); present && !excluded && !b.commandLine {
			b.Findings.Notef(finding.McpbignoreNotApplied, "%s is packed, not applied; set default_excludes = True to apply it", ignore.FileName)
		}
		return nil, nil
	}
	content, err := read(ignore.FileName, entry.Source, manifest.MaxSize)
	if err != nil {
		return nil, err
	}
	return ignore.Parse(content)
}

// ignoreFilter applies ignore rules and keeps track of what they hit.
type ignoreFilter struct {
	bundle  *bundle
	rules   ignore.Rules
	folders map[string]bool
	// dependencyHits has, for each of the user's rules, what it took from a dependency.
	dependencyHits map[*ignore.Rule][]string
}

func (b *bundle) newIgnoreFilter(rules ignore.Rules) *ignoreFilter {
	return &ignoreFilter{bundle: b, rules: rules, folders: map[string]bool{"": false}, dependencyHits: map[*ignore.Rule][]string{}}
}

// skip decides about a path whose folder stays.
func (f *ignoreFilter) skip(path string, isFolder bool) bool {
	rule := f.rules.Match(path, isFolder)
	if reason := leftoverReason(path); rule == nil && reason != "" && !f.rules.Keeps(path, isFolder) {
		f.bundle.omit(path+map[bool]string{true: "/"}[isFolder], reason)
		return true
	} else if rule == nil || path == manifest.FileName {
		return false
	}
	if isFolder {
		path += "/"
	}
	f.bundle.omit(path, rule.String())
	// A pattern that names node_modules is aimed there on purpose.
	if rule.Line > 0 && strings.Contains(tree.Parent(path)+"/", modules+"/") && !strings.Contains(rule.Pattern, modules) {
		f.dependencyHits[rule] = append(f.dependencyHits[rule], path)
	}
	return true
}

func (f *ignoreFilter) skipsFolder(folder string) bool {
	skipped, known := f.folders[folder]
	if !known {
		skipped = f.skipsFolder(tree.Parent(folder)) || f.skip(folder, true)
		f.folders[folder] = skipped
	}
	return skipped
}

func (f *ignoreFilter) warn() {
	for i := range f.rules {
		if hits := f.dependencyHits[&f.rules[i]]; hits != nil {
			f.bundle.Findings.Notef(finding.McpbignoreHitsDependency, "%s also leaves out %d path%s of dependencies, such as %s; "+
				"start it with / to keep it to your own files, or try the bundle with `agentpack mcpb check`",
				&f.rules[i], len(hits), text.Plural(len(hits)), slices.Min(hits))
		}
	}
}

// read returns a file that a check looks into. Like every packed file, it is held
// to its known sum, so that an edit during the build cannot mix two versions.
func read(path string, source tree.Source, limit int64) ([]byte, error) {
	content, err := source.Read(limit)
	if sum, known := source.KnownSum(); err == nil && known && sum != tree.SumOf(content) {
		return nil, fmt.Errorf("%s changed while it was being packed; try again", path)
	} else if errors.Is(err, tree.ErrTooLarge) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return content, err
}

func (b *bundle) search(path string) (int, bool) {
	return slices.BinarySearchFunc(b.entries, path, func(entry tree.Entry, path string) int {
		return strings.Compare(entry.Path, path)
	})
}

// file returns the content that ships at path.
func (b *bundle) file(path string) (tree.Source, bool) {
	if at, found := b.search(path); found {
		return b.entries[at].Source, true
	}
	return tree.Source{}, false
}

func (b *bundle) hasFile(path string) bool {
	_, found := b.search(path)
	return found
}

func (b *bundle) hasFolder(path string) bool {
	at, _ := b.search(path + "/")
	return path == "." || at < len(b.entries) && strings.HasPrefix(b.entries[at].Path, path+"/")
}

const leftOutBy = "is left out by "

// absence says why nothing ships at path, and what to do.
func (b *bundle) absence(path string) string {
	for _, omitted := range b.leftOut {
		if tree.Within(path, strings.TrimSuffix(omitted.path, "/")) {
			return leftOutBy + omitted.reason + "; keep it in"
		}
	}
	if b.hasFolder(path) {
		return "is a folder; name a file"
	}
	for _, entry := range b.entries {
		if strings.EqualFold(entry.Path, path) || strings.HasSuffix(entry.Path, "/"+path) && !strings.Contains(entry.Path, modules) {
			return "is not in the bundle, which has " + entry.Path + "; mend the path" + b.spell(" or strip_prefix", "")
		}
	}
	return "is not in the bundle; add it or mend the path"
}

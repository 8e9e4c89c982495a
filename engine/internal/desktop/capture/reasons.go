package capture

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Reason is a piece of evidence for a file's role.
type Reason string

// The reasons, in the order in which a file lists them.
const (
	InStateDirectory     Reason = "state_directory"
	OpenedByApplication  Reason = "opened_by_application"
	NamedInWindowTitle   Reason = "named_in_window_title"
	Selected             Reason = "selected_path"
	DconfApplicationKeys Reason = "dconf_application_keys"
	DesktopService       Reason = "desktop_service"
	DesktopTrash         Reason = "desktop_trash"
)

// Trash is the desktop's waste basket, relative to the home.
const Trash = ".local/share/Trash"

// serviceFiles are written by the desktop, whichever application runs.
var serviceFiles = []string{
	".cache", ".config/dconf", ".config/xfce4", ".config/gtk-3.0", ".config/gtk-4.0", ".config/pulse",
	".local/share/recently-used.xbel", ".local/share/gvfs-metadata", ".Xauthority", ".ICEauthority",
}

// neverInTitles are folders whose files are not documents, even if a window title has their name.
var neverInTitles = []string{".cache", ".config/dconf"}

// clues is the recording's evidence, gathered once for all files.
type clues struct {
	*Capture
	stateDirectories []string // absolute, in both spellings
	tails            []string // the same from their first dot folder on, for a home that is a link
	selections       []string
	titles           string // one a line
	opened           map[string]bool
}

func cluesOf(c *Capture) *clues {
	k := &clues{Capture: c, stateDirectories: slices.Clone(c.State.StateDirectories), opened: map[string]bool{}}
	for _, directory := range c.Application.StateDirectories {
		k.stateDirectories = append(k.stateDirectories, directory.Path)
		if relative := c.belowHome(directory.Path); strings.HasPrefix(relative, ".") {
			k.tails = append(k.tails, relative)
		} else if _, tail, dotted := strings.Cut(directory.Path, "/."); dotted {
			k.tails = append(k.tails, "."+tail)
		}
	}
	for _, selected := range c.State.SelectedPaths {
		k.selections = append(k.selections, selected.Physical)
	}
	for _, root := range c.State.ContentRoots {
		if !slices.Contains(k.stateDirectories, root) && !slices.Contains(k.tails, c.belowHome(root)) && !c.isSidecarRoot(root) {
			k.selections = append(k.selections, root)
		}
	}
	var titles []string
	for _, window := range c.Session.Windows {
		if window.Application {
			titles = append(titles, window.Titles...)
		}
	}
	k.titles = strings.Join(text.Unique(titles), "\n") + "\n"
	for _, file := range c.Session.OpenedFiles {
		k.opened[file.Path] = true
	}
	return k
}

// isSidecarRoot recognises the roots that a recorder adds beside a selected file.
func (c *Capture) isSidecarRoot(root string) bool {
	return slices.ContainsFunc(snapshot.SidecarSuffixes, func(suffix string) bool {
		database, ok := strings.CutSuffix(root, suffix)
		return ok && slices.Contains(c.State.ContentRoots, database)
	})
}

// explain fills in the file's reasons.
func (k *clues) explain(file *File) {
	inStateDirectory, opened := tree.WithinAny(file.Path, k.stateDirectories), k.opened[file.Path]
	for _, change := range k.histories[file.Path].changes {
		inStateDirectory = inStateDirectory || change.InStateDirectory
		opened = opened || change.OpenedByApplication
	}
	file.StateDirectory = k.stateDirectoryOf(file)
	var hasKeys bool
	file.IsDconf, hasKeys = k.probeDconf(file.Path)
	within := func(roots ...string) bool {
		return tree.WithinAny(file.HomePath, roots) || tree.WithinAny(k.belowHome(file.Path), roots)
	}
	add := func(reason Reason, holds bool) {
		if holds {
			file.Reasons = append(file.Reasons, reason)
		}
	}
	add(InStateDirectory, inStateDirectory || file.StateDirectory != "")
	add(OpenedByApplication, opened)
	add(NamedInWindowTitle, !within(neverInTitles...) && (k.titled(file.Path) || k.titled(k.spelling(file.Path))))
	add(Selected, tree.WithinAny(file.Path, k.selections))
	add(DconfApplicationKeys, hasKeys)
	add(DesktopService, within(serviceFiles...))
	add(DesktopTrash, within(Trash))
}

// stateDirectoryOf finds the application's folder that holds a file. It tries the
// names that the recording guessed first, and then those in another case or with a version.
func (k *clues) stateDirectoryOf(file *File) string {
	if file.HomePath == "" {
		return ""
	}
	for _, directory := range k.stateDirectories {
		if relative := k.belowHome(directory); relative != "" && tree.Within(file.HomePath, relative) {
			return relative
		}
	}
	for _, tail := range k.tails {
		parent, name := path.Split(tail)
		if rest, ok := strings.CutPrefix(file.HomePath, parent); ok {
			if found, _, _ := strings.Cut(rest, "/"); isVariant(found, name) {
				return parent + found
			}
		}
	}
	return ""
}

// isVariant accepts name in any case, with or without a version such as "3" or "-3.1".
func isVariant(found, name string) bool {
	if len(found) < len(name) || !strings.EqualFold(found[:len(name)], name) {
		return false
	}
	return len(found) == len(name) || IsVersion(strings.TrimPrefix(found[len(name):], "-"))
}

// IsVersion reports whether s is numbers joined by dots.
func IsVersion(s string) bool {
	for number := range strings.SplitSeq(s, ".") {
		if number == "" || strings.Trim(number, "0123456789") != "" {
			return false
		}
	}
	return true
}

func (k *clues) titled(absolute string) bool {
	name := path.Base(absolute)
	if !strings.Contains(k.titles, name) {
		return false
	}
	if relative := k.belowHome(absolute); relative != "" && k.mentions("~/"+relative, true) || k.mentions(absolute, true) {
		return true
	}
	// After a slash, a bare word is more likely some folder's last part.
	return utf8.RuneCountInString(name) >= 3 && k.mentions(name, strings.LastIndexByte(name, '.') > 0)
}

// mentions reports whether a title holds name as a whole name.
func (k *clues) mentions(name string, afterSlash bool) bool {
	continuesName := func(r rune) bool {
		return unicode.In(r, unicode.L, unicode.M, unicode.N) || strings.ContainsRune("._~-", r)
	}
	for from := 0; ; from++ {
		at := strings.Index(k.titles[from:], name)
		if at < 0 {
			return false
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(k.titles[:from])
		after, _ := utf8.DecodeRuneInString(k.titles[from+len(name):])
		if !continuesName(before) && !continuesName(after) && after != '/' && (afterSlash || before != '/') {
			return true
		}
	}
}

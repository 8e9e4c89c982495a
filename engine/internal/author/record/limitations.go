package record

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// caveats hold for every recording.
var caveats = []string{
	"A file counts as changed when its size, time, inode or mode differs between two checkpoints; an edit that is undone in between leaves no trace.",
	"The recording does not know which process changed a file. Folder names, open files and window titles are only clues to that.",
}

// listSome names the first few items and counts the rest.
func listSome(items []string, few int) string {
	if len(items) <= few {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:few], ", "), len(items)-few)
}

// unretainedFolders lists where the application read files whose starting content is unknown.
func (r *recorder) unretainedFolders() []string {
	var folders []string
	for _, file := range r.result.Session.OpenedFiles {
		if !r.history.knowsStartOf(file.Path) && !snapshot.HasLockName(file.Path) && filepath.Ext(file.Path) != ".lock" {
			folders = append(folders, filepath.Dir(file.Path))
		}
	}
	return text.Unique(folders)
}

func (r *recorder) warn(kind *finding.Kind, format string, args ...any) {
	r.limitations = append(r.limitations, fmt.Sprintf(format, args...))
	r.Findings.Add(kind, format, args...)
}

// warnOfGaps says what the finished recording may have missed.
func (r *recorder) warnOfGaps() {
	result := &r.result
	add := func(holds bool, kind *finding.Kind, format string, args ...any) {
		if holds {
			r.warn(kind, format, args...)
		}
	}
	list := func(paths []string) string {
		short := make([]string, len(paths))
		for i, path := range paths {
			short[i] = strings.ToValidUTF8(strings.Replace(path, r.desktop.Home+"/", "~/", 1), "?")
		}
		return listSome(text.Unique(short), 8)
	}
	var omissions []string
	for _, omission := range result.State.OmittedContent {
		omissions = append(omissions, fmt.Sprintf("%s (%s)", omission.Path, strings.ReplaceAll(omission.Reason, "_", " ")))
	}
	add(result.Session.EndReason == string(x11.TimeLimit), finding.TimeLimitReached, "The recording ended at its limit of %s; --max-duration raises it.", r.Duration)
	add(result.Session.EndReason == string(x11.Cancelled), finding.RecordingCutShort, "The recording was cut short, so it lacks whatever changed after its last checkpoint.")
	add(result.Session.WindowMatch == nil, finding.WindowWithoutClass, "No window of the application has a class, so a computer could not tell when it is ready.")
	if main := result.Session.WindowMatch; main != nil {
		others := r.desktop.OtherClasses(main.Class)
		add(len(others) > 0, finding.SecondApplication, "Besides %q, the recording saw windows of %s, and a capture describes one application. "+
			"If a task needs more, run `agentpack capture import`, write a desktop_app for each with that `window_class`, and list them in the desktop_env's `other_apps`.",
			main.Class, text.List(others))
	}
	add(slices.ContainsFunc(result.State.Checkpoints, func(c capture.Checkpoint) bool { return c.Truncated }), finding.WalkIncomplete,
		"A walk stopped at %d paths and may have missed changes; --exclude large folders, or raise --max-entries.", r.Entries)
	add(slices.ContainsFunc(result.State.Checkpoints, func(c capture.Checkpoint) bool { return c.UnreadableDirectories > 0 }), finding.WalkIncomplete,
		"Some folders could not be read, so changes in them are unknown.")
	add(len(r.history.skipped) > 0, finding.WalkIncomplete, "These were not walked, being on another file system or not named in UTF-8: %s.", list(r.history.skipped))
	add(len(omissions) > 0, finding.ContentNotKept,
		"The content of these files was not kept: %s. --max-file-bytes and --max-content-bytes set the limits.", list(omissions))
	add(len(result.State.UnretainedOpenedDirectories) > 0, finding.OpenedFolderNotKept,
		"The application opened files in folders whose starting content was not kept: %s. If it needs them, record again with --state-path.",
		list(result.State.UnretainedOpenedDirectories))
}

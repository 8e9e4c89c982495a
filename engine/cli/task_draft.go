package cli

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

func taskDraftCommand(term *terminal) *cobra.Command {
	var request draftRequest
	var format string
	cmd := &cobra.Command{
		Use:   "draft CAPTURE",
		Short: "Write a task for a change, and say what it would grade",
		Long: "Write a task for the change between two checkpoints of a capture.\n" +
			"With --solution, the argument is instead a folder that stands for the seeded home.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if format != "starlark" && format != "json" {
				return usagef("--format %q: use starlark or json", format)
			}
			draft, err := request.draft(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if term.json {
				err = term.printJSON(draft)
			} else {
				err = printDraft(term, draft, format, request.attributes())
			}
			if err == nil && len(draft.Checks) == 0 {
				return errReported
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&format, "format", "starlark", "print a desktop_task (`starlark`) or a task file (json)")
	flags.StringVar(&request.seedCheckpoint, "seed-checkpoint", "", "the agent starts at the checkpoint `NAME` (default: as for the export)")
	flags.StringVar(&request.task.StartCheckpoint, "start-checkpoint", "", "this task's work began at the checkpoint `NAME` (default: the seed)")
	flags.StringVar(&request.task.EndCheckpoint, "end-checkpoint", "", "the task is done at the checkpoint `NAME` (default: the last)")
	flags.StringArrayVar(&request.task.NearCheckpoints, "near-checkpoint", nil, "the task should reject the checkpoint `NAME` (repeatable)")
	flags.StringVar(&request.solution, "solution", "", "lay the files in `DIR` over the seed, in place of a checkpoint")
	flags.StringArrayVar((*[]string)(&request.task.Volatile), "volatile", nil, "ignore the files, keys, tags or columns called `NAME` (repeatable)")
	for _, checkpoint := range []string{"seed-checkpoint", "start-checkpoint", "end-checkpoint", "near-checkpoint"} {
		cmd.MarkFlagsMutuallyExclusive("solution", checkpoint)
	}
	return cmd
}

type draftRequest struct {
	task                     task.Task
	seedCheckpoint, solution string
}

func (r *draftRequest) draft(ctx context.Context, folder string) (*task.Draft, error) {
	if r.solution != "" {
		return r.draftFromFolders(folder)
	}
	recorded, err := capture.Open(folder)
	if err != nil {
		return nil, err
	}
	state, err := app.StateOf(ctx, recorded, app.CaptureSpec{SeedCheckpoint: r.seedCheckpoint, Style: hint.Flags})
	if err != nil {
		return nil, err
	}
	return task.DraftTask(state.TaskEnv(), &r.task, func(path string) bool { return slices.Contains(state.Documents, path) })
}

func (r *draftRequest) draftFromFolders(home string) (*task.Draft, error) {
	seed, err := tree.ReadFolder(home)
	if err != nil {
		return nil, err
	}
	// A glob carries no link, mode or empty folder, so the task must name them.
	onDisk, err := match.ReadHome(r.solution, []string{"."})
	if err != nil {
		return nil, err
	}
	r.task.Links = onDisk.Links
	isLink := func(path string, _ bool) bool { return onDisk.Links[path] != "" }
	if r.task.Solution, err = tree.ReadFolderExcept(r.solution, isLink); err != nil {
		return nil, err
	}
	r.task.Modes = switchedModes(home, r.solution, r.task.Solution.Paths())
	for _, folder := range onDisk.Folders {
		entries, _ := os.ReadDir(filepath.Join(r.solution, folder))
		if _, err := os.Stat(filepath.Join(home, folder)); err != nil && len(entries) == 0 && !slices.Contains(r.task.Folders, folder) {
			r.task.Folders = append(r.task.Folders, folder)
		}
	}
	var owned []string
	for _, path := range slices.Concat(r.task.Solution.Paths(), r.task.Folders, slices.Collect(maps.Keys(r.task.Links))) {
		owned = append(owned, norm.NFC.String(path))
	}
	return task.DraftTask(snapshot.Env{Seed: snapshot.Home{Files: seed}, Owned: owned}, &r.task, nil)
}

// switchedModes gives the modes of the solution's files that can now be run, or no longer.
func switchedModes(home, solution string, paths []string) map[string]fs.FileMode {
	const runnable = 0o100
	modeOf := func(folder, path string) fs.FileMode {
		if info, err := os.Stat(filepath.Join(folder, path)); err == nil {
			return info.Mode().Perm()
		}
		return 0
	}
	modes := map[string]fs.FileMode{}
	for _, path := range paths {
		if mode := modeOf(solution, path); mode&runnable != modeOf(home, path)&runnable {
			modes[path] = mode
		}
	}
	return modes
}

// attributes is what the flags mean in a desktop_task.
func (r *draftRequest) attributes() map[string]string {
	attributes := map[string]string{}
	for name, value := range map[string]string{"start_checkpoint": r.task.StartCheckpoint, "end_checkpoint": r.task.EndCheckpoint} {
		if value != "" {
			attributes[name] = check.StarlarkValue(value)
		}
	}
	if len(r.task.Folders) > 0 {
		attributes["folders"] = check.StarlarkValue(r.task.Folders)
	}
	if r.solution != "" && r.task.Solution.Len() > 0 {
		folder := filepath.ToSlash(filepath.Clean(r.solution))
		arguments := "[" + check.StarlarkValue(folder+"/**") + "]"
		var excluded []string
		for _, link := range slices.Sorted(maps.Keys(r.task.Links)) {
			// This pattern fits a link to a file, and all behind a link to a folder.
			excluded = append(excluded, folder+"/"+link+"/**")
		}
		if excluded != nil {
			arguments += ", exclude = " + check.StarlarkValue(excluded)
		}
		attributes["solution"], attributes["strip_prefix"] = "glob("+arguments+")", check.StarlarkValue(folder)
	}
	if len(r.task.Links) > 0 {
		attributes["links"] = starlarkDict(r.task.Links)
	}
	if len(r.task.Modes) > 0 {
		attributes["modes"] = starlarkDict(snapshot.Octal(r.task.Modes))
	}
	if len(r.task.NearCheckpoints) > 0 {
		attributes["near_checkpoints"] = check.StarlarkValue(r.task.NearCheckpoints)
	}
	return attributes
}

func starlarkDict[Text ~string](texts map[string]Text) string {
	values := map[string]any{}
	for key, text := range texts {
		values[key] = string(text)
	}
	return check.StarlarkValue(values)
}

func printDraft(term *terminal, draft *task.Draft, format string, attributes map[string]string) error {
	for _, note := range draft.Notes {
		term.notef("note: %s", note)
	}
	if len(draft.Checks) == 0 {
		return nil
	}
	for _, change := range draft.Asks {
		term.notef("the seed fails at %s", change)
	}
	for _, sentence := range draft.Ignored {
		term.notef("ignored: %s", sentence)
	}
	if format == "json" {
		return term.printJSON(draft.TaskFile())
	}
	if len(draft.Checks[0].Free) > 0 {
		term.notef("note: load `check` and `free` beside desktop_task")
	}
	source, err := draft.Starlark(attributes)
	if err == nil {
		term.linef("%s", strings.TrimSuffix(source, "\n"))
	}
	return err
}

package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// The checkpoints that a recording takes by itself.
const (
	baseline  = "baseline"
	stop      = "stop"
	timeLimit = "time-limit"
	exit      = "exit"
)

// byRequest is the trigger of a checkpoint that a person or a script asks for.
const byRequest = "request"

// screenshotFile is in the capture of a recording that failed.
const screenshotFile = "failure.png"

type recorder struct {
	Options
	desktop *x11.Desktop
	app     x11.App
	history history
	result  capture.Result
	// limitations holds the warnings, for the capture to keep even if they are allowed.
	limitations []string
	// stage holds the content until the capture is published at Output.
	stage string
	// screenshot is a PNG file of the moment at which the recording failed, or nil.
	screenshot []byte

	rewoundTo string // since the last checkpoint
	rewinds   map[string]string
}

// Record runs the application until its use ends, and publishes the capture.
// If ctx ends or the script fails after the window has opened, the checkpoints so
// far are still published, and the summary is returned together with the error.
func Record(ctx context.Context, options Options) (summary *Summary, err error) {
	r := &recorder{Options: options, rewinds: map[string]string{}}
	driver := x11.Driver{Commands: r.Commands, Output: r.ScriptOutput, Limit: r.Duration}
	if r.Script != "" {
		if driver.Script, err = x11.LoadScript(r.Script); err != nil {
			return nil, err
		}
	}
	entry, argv, err := r.commandLine()
	if err != nil {
		return nil, err
	}
	if err := r.makeStage(); err != nil {
		return nil, err
	}
	defer os.RemoveAll(r.stage)
	if r.desktop, err = x11.Open(ctx, x11.Options{Headless: r.Headless, RealHome: r.RealHome}); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.desktop.Close()) }()
	if err := r.prepare(ctx, entry, argv); err != nil {
		return nil, err
	}
	if err := r.checkpoint(ctx, baseline, baseline); err != nil {
		return nil, err
	}
	if err := r.desktop.Launch(ctx, r.app); err != nil {
		return nil, err
	}
	end, failure := r.run(ctx, driver)
	if failure != nil {
		// The stored format has no other word for a recording that was cut short.
		end = x11.Cancelled
		failure = r.illustrate(failure)
	}
	cleanup := r.desktop.Quit()
	if end != x11.Cancelled {
		if err := r.checkpoint(context.WithoutCancel(ctx), exit, exit); err != nil {
			return nil, err
		}
	}
	if (end == x11.Stopped || end == x11.Exited) && driver.Script != nil && !r.RealHome && !r.NoRepeat {
		cleanup = cmp.Or(cleanup, r.repeat(ctx, driver))
	}
	summary, err = r.publish(context.WithoutCancel(ctx), end, cleanup)
	return summary, cmp.Or(errors.Join(failure, err), ctx.Err())
}

// illustrate takes a screenshot for the capture, and adds its place to the error.
func (r *recorder) illustrate(failure error) error {
	var err error
	if r.screenshot, err = r.desktop.Screenshot(); err != nil {
		return fmt.Errorf("%w\nThere is no screenshot: %w", failure, err)
	}
	return fmt.Errorf("%w\nScreenshot: %s", failure, filepath.Join(r.Output, screenshotFile))
}

// makeStage also finds out early whether Output can be written.
func (r *recorder) makeStage() error {
	output, err := filepath.Abs(r.Output)
	if err != nil {
		return err
	}
	if children, err := os.ReadDir(output); len(children) > 0 || err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s exists and is not an empty folder; name a new or empty one", r.Output)
	}
	output = disk.FollowLinks(output)
	if err = os.MkdirAll(filepath.Dir(output), 0o777); err == nil {
		r.stage, err = os.MkdirTemp(filepath.Dir(output), disk.StagePrefix)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", r.Output, err)
	}
	r.history.stored.Excluded = []string{output}
	r.history.content = newContent(r.stage, r.Limits)
	return nil
}

func (r *recorder) run(ctx context.Context, driver x11.Driver) (x11.End, error) {
	r.Progress(Event{
		Kind: "window_open", Message: fmt.Sprintf("%s is open on the display %s", filepath.Base(r.result.Application.Executable.Path), r.desktop.Display),
		Display: r.desktop.Display, Authority: r.desktop.Authority, Home: r.desktop.Home,
	})
	driver.Checkpoint = func(name string) error { return r.requestCheckpoint(ctx, name) }
	driver.Rewind = func(name string) error { return r.rewind(ctx, name) }
	driver.Refused = func(name, reason string) {
		r.Progress(Event{Kind: "refused", Name: name, Message: "refused: " + reason})
	}
	end, err := r.desktop.Run(ctx, driver)
	if name := map[x11.End]string{x11.Stopped: stop, x11.TimeLimit: timeLimit}[end]; err == nil && name != "" {
		err = r.checkpoint(context.WithoutCancel(ctx), name, stop)
	}
	return end, err
}

func (r *recorder) requestCheckpoint(ctx context.Context, name string) error {
	name = cmp.Or(name, fmt.Sprintf("checkpoint-%d", r.desktop.Elapsed()))
	switch {
	case slices.Contains([]string{baseline, stop, timeLimit, exit}, name):
		return x11.Refusef("%q is a checkpoint that the recording takes by itself; choose another name, or end the recording with `stop`", name)
	case r.history.has(name):
		return x11.Refusef("there is a checkpoint %q already; choose another name", name)
	case !utf8.ValidString(name):
		return x11.Refusef("the name %q is not UTF-8", name)
	}
	return r.checkpoint(ctx, name, byRequest)
}

func (r *recorder) checkpoint(ctx context.Context, name, trigger string) error {
	taken, err := r.history.take(ctx, name, trigger, r.desktop.Elapsed(), r.desktop.Opened)
	if err != nil {
		return err
	}
	if r.rewoundTo != "" {
		r.rewinds[name], r.rewoundTo = r.rewoundTo, ""
	}
	r.Progress(r.describe(taken))
	return nil
}

// describe names the documents that changed, since that tells whether the edit was saved.
func (r *recorder) describe(taken capture.Checkpoint) Event {
	var documents, others []string
	for _, change := range taken.Changes {
		switch name := strings.TrimPrefix(change.Path, r.desktop.Home+"/"); {
		case !change.Before.IsFile() && !change.After.IsFile() && (!change.After.IsLink() || strings.HasPrefix(name, ".")):
		case strings.HasPrefix(name, "."):
			others = append(others, name)
		default:
			documents = append(documents, name)
		}
	}
	event := Event{Kind: "checkpoint", Name: taken.Name, Changed: slices.Concat(documents, others), Message: "checkpoint " + taken.Name + ": "}
	switch {
	case taken.Trigger == baseline:
		event.Message += fmt.Sprintf("%d file%s kept", len(taken.Retained), text.Plural(len(taken.Retained)))
	case len(event.Changed) == 0:
		event.Message += "no file changed"
	default:
		event.Message += "changed " + listSome(event.Changed, min(max(len(documents), 1), 5))
	}
	return event
}

func (r *recorder) rewind(ctx context.Context, name string) error {
	if name == "" {
		if name = capture.SeedCheckpoint; !r.history.has(name) {
			name = baseline
		}
	}
	if err := r.restart(ctx, name); err != nil {
		return err
	}
	r.rewoundTo = name
	r.Progress(Event{Kind: "rewound", Name: name, Message: "rewound to " + name})
	return nil
}

// restart starts the application again on the home as it was at a checkpoint.
func (r *recorder) restart(ctx context.Context, name string) error {
	if err := r.history.checkRewind(name); err != nil {
		return err
	}
	if err := r.desktop.Relaunch(ctx, func() error { return r.history.rewind(name) }); err != nil {
		return err
	}
	return r.desktop.AwaitIdle(ctx)
}

func (r *recorder) publish(ctx context.Context, end x11.End, cleanup error) (*Summary, error) {
	result, kept := &r.result, r.history.content
	result.Host = describeMachine(r.desktop)
	result.Session = r.desktop.Observed(func(path string) bool {
		return tree.WithinAny(path, r.history.scope.roots) && !tree.WithinAny(path, r.history.scope.excluded) && utf8.ValidString(path)
	})
	result.Session.EndReason, result.Session.Cleanup.Verified = string(end), cleanup == nil
	if cleanup != nil {
		result.Session.Cleanup.Reason = new(cleanup.Error())
	}
	result.State = r.history.stored
	result.State.ContentFiles, result.State.ContentBytes = len(kept.sums), kept.bytes
	result.State.UnretainedOpenedDirectories = r.unretainedFolders()
	r.warnOfGaps()
	result.Limitations = slices.Concat(caveats, r.limitations)

	sealed, err := capture.Seal(*result, r.parameters())
	if err != nil {
		return nil, err
	}
	plan := new(tree.Plan)
	err = plan.Add(capture.RecordFile, tree.Bytes(sealed), "the recording")
	for sum := range kept.sums {
		err = errors.Join(err, plan.Add(capture.ContentFolder+"/"+sum, tree.File(kept.path(sum)), "the recording"))
	}
	if r.screenshot != nil {
		err = errors.Join(err, plan.Add(screenshotFile, tree.Bytes(r.screenshot), "the recording"))
	}
	if err != nil {
		return nil, err
	}
	if _, err := disk.Publish(ctx, tree.Artifact{Folder: plan}, r.Output, disk.Options{Sync: true, Private: true}); err != nil {
		return nil, err
	}
	written, err := capture.Open(r.Output)
	if err != nil {
		return nil, err
	}
	app.WarnOfUnownedChanges(written, r.Findings)
	return &Summary{
		Output: r.Output, ID: written.ID, EndReason: string(end), Checkpoints: written.CheckpointNames(),
		Files: len(kept.sums), Bytes: kept.bytes, Warnings: r.Findings.Warnings(),
	}, nil
}

func (r *recorder) parameters() map[string]any {
	launch := "desktop_entry"
	if r.DesktopEntry == "" {
		launch = "executable"
	}
	rewinds := map[string]any{}
	for name, parent := range r.rewinds {
		rewinds[name] = parent
	}
	parameters := map[string]any{
		"launch": launch, "argument_count": len(r.Arguments), "state_path_count": len(r.StatePaths), "exclude_count": len(r.Excludes),
		"package_file": r.PackageFile != "", capture.ScratchHomeParameter: !r.RealHome, capture.RewindsParameter: rewinds,
	}
	if r.Clock != "" {
		parameters[capture.ClockParameter] = string(r.Clock)
	}
	return parameters
}

func describeMachine(desktop *x11.Desktop) capture.Host {
	nodeSpelling := map[string]string{"amd64": "x64", "386": "ia32", "ppc64le": "ppc64"}
	machine := capture.Host{Platform: "linux", Architecture: cmp.Or(nodeSpelling[runtime.GOARCH], runtime.GOARCH), Display: desktop.Display, Home: desktop.Home}
	machine.Hostname, _ = os.Hostname()
	if account, err := user.Current(); err == nil {
		machine.User = account.Username
	}
	return machine
}

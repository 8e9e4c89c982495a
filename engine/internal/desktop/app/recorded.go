package app

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/clock"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// CaptureSpec is the attributes of desktop_capture, and the flags that match them.
type CaptureSpec struct {
	SeedCheckpoint string        `json:"seed_checkpoint"`
	Package        string        `json:"package"`
	ExtraPackages  []string      `json:"extra_packages"`
	Exclude        tree.Patterns `json:"exclude"`
	Shareable      bool          `json:"shareable"`
	KeepHostName   bool          `json:"keep_host_name"`
	AllowSecrets   tree.Patterns `json:"allow_secrets"`

	Style hint.Style `json:"-"`
	// Findings takes the warnings. If it is nil, they are dropped.
	Findings *finding.List `json:"-"`
}

// FromCapture turns a recording into an application. An application that was installed
// from a .deb file still needs Install.Locate.
func FromCapture(ctx context.Context, c *capture.Capture, spec CaptureSpec) (*App, error) {
	if c.Session.WindowMatch == nil {
		return nil, errors.New("the recording saw no window of the application, so nothing can tell when it is ready; record again, and wait for its window")
	}
	packages, limitations, err := apt.FromCapture(c, spec.Package, spec.Style)
	if err != nil {
		return nil, err
	}
	if err := packages.Add(spec.Style.Option("extra_packages"), spec.ExtraPackages...); err != nil {
		return nil, err
	}
	state, err := StateOf(ctx, c, spec)
	if err != nil {
		return nil, err
	}
	a := &App{Install: packages, State: *state, CaptureID: c.ID, Private: !spec.Shareable}
	entry := cmp.Or(c.Application.DesktopEntry, new(capture.DesktopEntry))
	a.Name = NameOf(cmp.Or(capture.Text(entry.ID), c.Application.Executable.Path))
	a.Title = capture.Text(entry.Name)
	for _, limitation := range slices.Concat(limitations, c.Limitations) {
		a.limit("%s", a.Identity.Text(apt.Redact(limitation)))
	}
	a.recordLaunch(c, entry)
	recordedClock, _ := c.Parameters[capture.ClockParameter].(string)
	if a.Launch.Clock, err = clock.Parse(recordedClock); err != nil {
		return nil, err
	}
	if err := a.Launch.check(); err != nil {
		return nil, err
	}
	for _, file := range a.Launch.homeFiles() {
		if _, excluded := spec.Exclude.Match(file); excluded {
			a.findings.Add(finding.ArgumentNotSeeded, "~/%s is excluded, but the recorded command still names it", file)
		}
	}
	a.Install.Warn(a.findings)
	return a, a.screen(ctx, spec.AllowSecrets, spec.Style)
}

func (a *App) recordLaunch(c *capture.Capture, entry *capture.DesktopEntry) {
	argv, directory := c.Application.Argv, c.Application.WorkingDirectory
	chosen := c.Application.DesktopEntry != nil
	if _, chdir := ProgramIndex(argv); c.Application.EnvDirectory != "" {
		directory, chosen = c.Application.EnvDirectory, true
		// env would give up on a folder that the computer lacks.
		argv = nil
		for i, word := range c.Application.Argv {
			if !slices.Contains(chdir, i) {
				argv = append(argv, word)
			}
		}
	}
	if !path.IsAbs(directory) {
		directory = path.Join(c.Host.Home, directory)
	}
	a.Launch = Launch{
		WorkingDirectory: "~", WindowClass: c.WindowClass(), Electron: len(c.Application.Executable.ElectronMarkers) > 0,
	}
	// The folder in which somebody happened to type the command is nobody's business.
	if chosen || hasRelativePath(argv) {
		a.Launch.WorkingDirectory = respell(path.Clean(directory), a.Identity)
	}
	for _, word := range argv {
		if option, value := splitValue(word); hasTilde(value) {
			word = option + `\` + value
		}
		a.Launch.Command = append(a.Launch.Command, respell(word, a.Identity))
	}
	if document, ok := a.onlyDocument(); ok && opensFiles(capture.Text(entry.Exec)) && !namesDocument(c, argv, directory) {
		a.Launch.Command = append(a.Launch.Command, "~/"+document)
	}
}

func hasRelativePath(argv []string) bool {
	program, _ := ProgramIndex(argv)
	if program >= 0 && strings.Contains(argv[program], "/") && !path.IsAbs(argv[program]) {
		return true
	}
	return slices.ContainsFunc(argv[program+1:], func(word string) bool {
		_, value := splitValue(word)
		return value != "" && value[0] != '-' && !path.IsAbs(value)
	})
}

func (a *App) onlyDocument() (string, bool) {
	seeded := slices.DeleteFunc(slices.Clone(a.Documents), func(document string) bool {
		_, ok := a.Seed.Get(document)
		return !ok
	})
	if len(seeded) != 1 {
		return "", false
	}
	return seeded[0], true
}

// opensFiles reports whether a desktop entry's Exec takes a file or URL.
func opensFiles(exec string) bool {
	exec = strings.ReplaceAll(exec, "%%", "")
	return slices.ContainsFunc([]string{"%f", "%F", "%u", "%U"}, func(code string) bool { return strings.Contains(exec, code) })
}

func namesDocument(c *capture.Capture, argv []string, directory string) bool {
	named := map[string]bool{}
	for _, word := range argv[1:] {
		_, value := splitValue(word)
		for _, candidate := range []string{word, value} {
			if address, err := url.Parse(candidate); err == nil && address.Scheme == "file" {
				candidate = address.Path
			}
			if !path.IsAbs(candidate) {
				candidate = path.Join(directory, candidate)
			}
			named[path.Clean(candidate)] = true
		}
	}
	return slices.ContainsFunc(c.Files(), func(file *capture.File) bool {
		return file.Role == capture.Document && (named[file.Path] || named[c.Host.Home+"/"+file.HomePath])
	})
}

package record

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/dpkg"
	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// commandLine is the command before the user's arguments. The entry is nil for --executable.
func (r *recorder) commandLine() (*x11.Entry, []string, error) {
	if r.DesktopEntry != "" {
		entry, err := x11.FindEntry(r.DesktopEntry)
		if err != nil {
			return nil, nil, err
		}
		if entry.Terminal {
			return nil, nil, fmt.Errorf("%s runs in a terminal and has no window of its own; record a terminal with --executable", entry.Path)
		}
		return entry, entry.Argv, nil
	}
	program := r.Executable
	if strings.Contains(program, "/") && !strings.HasPrefix(program, "~/") {
		var err error
		if program, err = filepath.Abs(program); err != nil {
			return nil, nil, err
		}
	}
	return nil, []string{program}, nil
}

// prepare fills the home and learns all that can be known before the launch.
func (r *recorder) prepare(ctx context.Context, entry *x11.Entry, argv []string) error {
	home := r.desktop.Home
	starting, err := r.fillHome(ctx)
	if err != nil {
		return err
	}
	arguments, err := r.inHome("--argument", r.Arguments)
	if err != nil {
		return err
	}
	application := &r.result.Application
	application.Argv = slices.Concat([]string{x11.ExpandHome(argv[0], home)}, argv[1:], arguments)
	application.WorkingDirectory = home
	if entry != nil {
		application.DesktopEntry, application.WorkingDirectory = &entry.DesktopEntry, cmp.Or(entry.Dir, home)
	} else if r.RealHome {
		if application.WorkingDirectory, err = os.Getwd(); err != nil {
			return err
		}
	}
	if err := r.refuseCallersFiles(arguments); err != nil {
		return err
	}
	command, err := r.desktop.Resolve(application.Argv, application.WorkingDirectory)
	if err != nil {
		return err
	}
	if err := r.describeProgram(ctx, command); err != nil {
		return err
	}
	names := namesOf(application)
	application.StateDirectories = guessApplicationFolders(home, command.Getenv, names, application.Package)
	r.app = x11.App{
		Argv: application.Argv, Program: command.Launcher, Dir: application.WorkingDirectory,
		Classes: names, Sandboxed: application.Package.Kind == "flatpak",
	}
	r.app.Clock, err = r.Clock.Prefix()
	if err := cmp.Or(r.Clock.CheckCommand(command.Program), err); err != nil {
		return fmt.Errorf("--clock: %w", err)
	}
	return r.chooseRoots(starting, arguments)
}

// fillHome copies --home, and returns the places in the scratch home that it filled.
func (r *recorder) fillHome(ctx context.Context) ([]string, error) {
	if r.Home == "" {
		return nil, nil
	}
	files, err := tree.ReadFolder(r.Home)
	if err == nil {
		err = r.desktop.Fill(ctx, files)
	}
	if err != nil {
		return nil, fmt.Errorf("--home: %w", err)
	}
	var places []string
	for _, file := range files.Paths() {
		for parent := path.Dir(file); !app.IsSharedFolder(parent); parent = path.Dir(parent) {
			file = parent
		}
		places = append(places, filepath.Join(r.desktop.Home, file))
	}
	return text.Unique(places), nil
}

// inHome expands ~ to the application's home. A shell turns an unquoted ~ into the
// real home, which a scratch recording must not touch, so such a path is moved too.
func (r *recorder) inHome(flag string, words []string) ([]string, error) {
	spellings := []string{filepath.Clean(os.Getenv("HOME"))}
	if real, err := x11.RealHome(); err == nil {
		spellings = append(spellings, real)
	}
	expanded := make([]string, len(words))
	for i, word := range words {
		expanded[i] = x11.ExpandHome(word, r.desktop.Home)
		option, value := x11.SplitOption(word)
		real := slices.IndexFunc(spellings, func(home string) bool { return filepath.IsAbs(home) && tree.Within(filepath.Clean(value), home) })
		if r.RealHome || real < 0 {
			continue
		}
		rest := strings.TrimPrefix(filepath.Clean(value), spellings[real])
		if _, err := os.Lstat(r.desktop.Home + rest); err != nil {
			return nil, fmt.Errorf("%s %s is in your real home, and the application gets a scratch one; put the file in the folder that --home names, "+
				"quote it as '~%s' if the application is to create it, or pass --real-home", flag, word, rest)
		}
		expanded[i] = option + r.desktop.Home + rest
	}
	return expanded, nil
}

// refuseCallersFiles refuses a relative argument that names a file in the current
// folder. The application starts in another folder, and would not find it.
func (r *recorder) refuseCallersFiles(arguments []string) error {
	dir := r.result.Application.WorkingDirectory
	for _, argument := range arguments {
		if !disk.IsFile(argument) || filepath.IsAbs(argument) {
			continue
		}
		if _, err := os.Stat(filepath.Join(dir, argument)); err != nil {
			return fmt.Errorf("--argument %s names a file here, but the application starts in another folder; "+
				"write its place in the home, as in '~/Documents/%s' (--home fills a scratch home)", argument, filepath.Base(argument))
		}
	}
	return nil
}

func (r *recorder) describeProgram(ctx context.Context, command x11.Command) error {
	application := &r.result.Application
	application.EnvDirectory, application.Executable = command.EnvDir, dpkg.Executable(command.Program)
	query := dpkg.Query{Program: command.Program, Args: command.Args, KeepKey: r.history.content.keepBytes}
	if application.DesktopEntry != nil {
		query.Entry = application.DesktopEntry.Path
	}
	var notes []string
	application.Package, notes = dpkg.Describe(ctx, query)
	for _, note := range notes {
		r.warn(finding.PackageSourcesUnknown, "%s", note)
	}
	if r.PackageFile == "" {
		return ctx.Err()
	}
	// A wrong file is refused before the launch, so that no recording is wasted.
	file, err := dpkg.PackageFile(r.PackageFile, application.Package)
	if err != nil {
		return fmt.Errorf("--package-file: %w", err)
	}
	application.Package.PackageFile = file
	return nil
}

// namesOf lists what the application may call its folders and windows.
func namesOf(application *capture.Application) []string {
	names := []string{capture.Text(application.Package.Name)}
	if program := filepath.Base(application.Executable.Path); program != "flatpak" {
		names = append(names, program)
	}
	if entry := application.DesktopEntry; entry != nil {
		id := capture.Text(entry.ID)
		names = append(names, id, id[strings.LastIndexByte(id, '.')+1:], capture.Text(entry.StartupWMClass), capture.Text(entry.Name))
	}
	return names
}

// chooseRoots decides what is walked, and whose starting content is kept.
func (r *recorder) chooseRoots(starting, arguments []string) error {
	home, stored := r.desktop.Home, &r.history.stored
	statePaths, err := r.pathsInHome("--state-path", r.StatePaths)
	if err != nil {
		return err
	}
	excludes, err := r.pathsInHome("--exclude", r.Excludes)
	if err != nil {
		return err
	}
	for _, excluded := range excludes {
		stored.Excluded = append(stored.Excluded, disk.FollowLinks(excluded))
	}
	for _, directory := range r.result.Application.StateDirectories {
		stored.StateDirectories = append(stored.StateDirectories, disk.FollowLinks(directory.Path))
	}
	roots := slices.Clone(stored.StateDirectories)
	named := slices.Concat(statePaths, starting)
	for _, argument := range arguments {
		if _, value := x11.SplitOption(argument); filepath.IsAbs(value) {
			named = append(named, filepath.Clean(value))
		}
	}
	for _, name := range text.Unique(named) {
		selected := capture.SelectedPath{Path: name, Physical: disk.FollowLinks(name)}
		if holdsHome(selected.Physical, home) {
			if slices.Contains(statePaths, name) {
				return fmt.Errorf("--state-path %s holds the whole home; name the application's files and folders in it", name)
			}
			continue
		}
		roots = append(roots, selected.Physical)
		if info, err := os.Stat(name); err == nil {
			selected.Kind = map[bool]string{true: "directory", false: "file"}[info.IsDir()]
		}
		if selected.Kind != "directory" {
			roots = append(roots, app.SidecarsOf(selected.Physical)...)
		}
		stored.SelectedPaths = append(stored.SelectedPaths, selected)
	}
	stored.ContentRoots = slices.DeleteFunc(text.Unique(roots), func(root string) bool { return holdsHome(root, home) })
	stored.Roots = append([]string{home}, slices.DeleteFunc(slices.Clone(stored.ContentRoots), func(root string) bool { return tree.Within(root, home) })...)
	r.history.scope = scope{roots: stored.Roots, first: stored.ContentRoots, excluded: append(slices.Clone(stored.Excluded), r.stage), limit: r.Entries}
	if !r.RealHome {
		r.history.scratch, r.history.snapshots = home, map[string]*walkResult{}
	}
	return nil
}

func holdsHome(path, home string) bool { return path == "/" || tree.Within(home, path) }

// pathsInHome makes paths absolute. In a scratch recording, a relative one starts at the home.
func (r *recorder) pathsInHome(flag string, typed []string) ([]string, error) {
	paths, err := r.inHome(flag, typed)
	for i := 0; i < len(paths) && err == nil; i++ {
		if !r.RealHome && !filepath.IsAbs(paths[i]) {
			paths[i] = filepath.Join(r.desktop.Home, paths[i])
		}
		paths[i], err = filepath.Abs(paths[i])
	}
	return paths, err
}

// Package dpkg asks dpkg and apt how a program got onto this machine, and
// so how another machine could get it. It also has apt resolve a package lock.
// It changes nothing on the machine.
package dpkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
)

// Query names an installed application.
type Query struct {
	Program string   // absolute
	Args    []string // A flatpak's id is among them.
	Entry   string   // its .desktop file, or ""
	// KeepKey stores a verified signing key and returns its SHA-256.
	KeepKey func(key []byte) (string, error)
}

// Describe gathers the facts. What cannot be learnt is a note or a reason, not an error.
func Describe(ctx context.Context, query Query) (facts capture.Package, notes []string) {
	if kind, name := selfContained(query.Program, query.Args); kind != "" {
		return capture.Package{Kind: kind, Name: &name}, nil
	}
	facts.Kind = "unknown"
	owners, err := ownersOf(ctx, query.Entry, query.Program)
	if err != nil {
		return facts, []string{fmt.Sprintf("The application's package is unknown: %v.", err)}
	}
	// The desktop entry's owner comes first. Writer's entry is in libreoffice-writer, but
	// its program is in libreoffice-common, which does not install Writer.
	owner := cmp.Or(owners[query.Entry], owners[query.Program])
	if owner == "" {
		return facts, []string{fmt.Sprintf("No Debian package owns %s, so the recording does not say how to install it.", query.Program)}
	}
	shown, err := output(ctx, "dpkg-query", "--show", "--showformat=${Version} ${Architecture}\n", owner)
	fields := strings.Fields(shown)
	if err != nil || len(fields) < 2 {
		return facts, []string{fmt.Sprintf("dpkg-query gave no version for the package %s.", owner)}
	}
	facts = capture.Package{Kind: "deb", Name: new(apt.WithoutArchitecture(owner)), Version: &fields[0], Architecture: &fields[1]}
	switch programOwner := apt.WithoutArchitecture(owners[query.Program]); programOwner {
	case "":
		facts.ExecutablePackageReason = "no package owns " + query.Program
	case *facts.Name:
	default:
		facts.ExecutablePackage = programOwner
	}
	if err := addSources(ctx, &facts, owner, query); err != nil {
		notes = append(notes, fmt.Sprintf("The sources of the package %s are unknown: %v.", *facts.Name, err))
	}
	return facts, notes
}

// selfContained recognises the kinds of installation that dpkg knows nothing of.
func selfContained(program string, args []string) (kind, name string) {
	resolved, _ := filepath.EvalSymlinks(program)
	base := filepath.Base(program)
	if run := slices.Index(args, "run"); base == "flatpak" && run >= 0 {
		// An application id has at least two dots, which no option's value is likely to.
		for _, arg := range args[run+1:] {
			if id, _, _ := strings.Cut(arg, "/"); !strings.HasPrefix(id, "-") && strings.Count(id, ".") >= 2 {
				return "flatpak", id
			}
		}
	}
	for _, path := range []string{program, resolved} {
		inSnap, isSnap := strings.CutPrefix(strings.TrimPrefix(path, "/var/lib/snapd"), "/snap/")
		switch {
		case isSnap:
			name, _, _ = strings.Cut(strings.TrimPrefix(inSnap, "bin/"), "/")
			name, _, _ = strings.Cut(name, ".")
			return "snap", name
		case strings.Contains(path, "/flatpak/exports/bin/"):
			return "flatpak", filepath.Base(path)
		case strings.EqualFold(filepath.Ext(path), ".AppImage"):
			return "appimage", filepath.Base(path)
		}
	}
	return "", ""
}

// ownersOf maps each path that a package owns to that package, perhaps with ":arch".
func ownersOf(ctx context.Context, paths ...string) (map[string]string, error) {
	args := []string{"--search", "--"}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for _, path := range paths {
		for _, spelling := range spellings(path) {
			args = append(args, literal.Replace(spelling))
		}
	}
	if len(args) == 2 {
		return nil, nil
	}
	found, err := output(ctx, "dpkg-query", args...)
	// Status 1 means that some path has no owner.
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return nil, err
	}
	bySpelling := map[string]string{}
	for line := range strings.Lines(found) {
		packages, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if !strings.Contains(packages, "diversion ") {
			bySpelling[path], _, _ = strings.Cut(packages, ", ")
		}
	}
	owners := map[string]string{}
	for _, path := range paths {
		for _, spelling := range spellings(path) {
			owners[path] = cmp.Or(owners[path], bySpelling[spelling])
		}
	}
	return owners, nil
}

// spellings are the names under which dpkg may know a file: an alternatives
// link has no owner, and /lib and /usr/lib are one folder.
func spellings(path string) []string {
	var all []string
	resolved, _ := filepath.EvalSymlinks(path)
	for _, name := range slices.Compact([]string{path, resolved}) {
		other := "/usr" + name
		if rest, ok := strings.CutPrefix(name, "/usr/"); ok {
			other = "/" + rest
		}
		if info, err := os.Stat(name); err == nil {
			all = append(all, name)
			if twin, err := os.Stat(other); err == nil && os.SameFile(info, twin) {
				all = append(all, other)
			}
		}
	}
	return all
}

// output runs a program in the C locale. What it printed is returned on failure too.
func output(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	stdout, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		err = fmt.Errorf("%s is not installed", program)
	} else if err != nil {
		err = fmt.Errorf("%s failed (%w)", program, err)
	}
	return string(stdout), err
}

package dpkg

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// electronFuses starts the table of switches in every Electron binary since version 12.
const electronFuses = "dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX"

// Executable describes the program at path.
func Executable(path string) capture.Executable {
	described := capture.Executable{Path: path}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return described
	}
	described.ResolvedPath = &resolved
	if errors.Is(tree.File(resolved).Copy(&finder{wanted: []byte(electronFuses)}), errFound) {
		described.ElectronMarkers = append(described.ElectronMarkers, "fuse-sentinel")
	}
	if _, err := os.Stat(filepath.Join(filepath.Dir(resolved), "resources", "app.asar")); err == nil {
		described.ElectronMarkers = append(described.ElectronMarkers, "app-asar")
	}
	return described
}

var errFound = errors.New("found")

// finder ends a copy with errFound once it has seen the wanted bytes.
type finder struct{ wanted, window []byte }

func (f *finder) Write(p []byte) (int, error) {
	if f.window = append(f.window, p...); bytes.Contains(f.window, f.wanted) {
		return 0, errFound
	}
	f.window = slices.Delete(f.window, 0, max(len(f.window)-len(f.wanted), 0))
	return len(p), nil
}

func isELF(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 4)
	_, err = io.ReadFull(file, head)
	return err == nil && string(head) == "\x7fELF"
}

// findLibraries returns the packages whose libraries the program loads as it
// starts, and notes in facts the libraries that have none.
func findLibraries(ctx context.Context, facts *capture.Package, program string) []string {
	resolved, _ := filepath.EvalSymlinks(program)
	if !isELF(resolved) {
		facts.LibraryPackagesReason = "the program is not an ELF file, so the libraries that it loads are unknown"
		return nil
	}
	// ldd runs the dynamic loader, so it finds the libraries that a launch would. It fails for a static program.
	listed, err := output(ctx, "ldd", resolved)
	if err != nil && listed == "" {
		facts.LibraryPackagesReason = err.Error()
		return nil
	}
	var paths []string
	for line := range strings.Lines(listed) {
		soname, place, _ := strings.Cut(strings.TrimSpace(line), " => ")
		if place == "not found" {
			facts.MissingLibraries = append(facts.MissingLibraries, soname)
		} else if address := strings.LastIndex(place, " (0x"); address > 0 {
			paths = append(paths, filepath.Clean(place[:address]))
		}
	}
	owners, err := ownersOf(ctx, paths...)
	if err != nil {
		facts.LibraryPackagesReason = err.Error()
		return nil
	}
	var packages []string
	for _, path := range paths {
		switch owner := apt.WithoutArchitecture(owners[path]); {
		case owner == *facts.Name || owner != "" && owner == facts.ExecutablePackage || filepath.Dir(path) == filepath.Dir(resolved):
		case owner == "":
			facts.UnpackagedLibraries = append(facts.UnpackagedLibraries, path)
		default:
			packages = append(packages, owner)
		}
	}
	slices.Sort(facts.MissingLibraries)
	facts.MissingLibraries = slices.Compact(facts.MissingLibraries)
	slices.Sort(packages)
	return slices.Compact(packages)
}

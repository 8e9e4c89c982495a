package workspace

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
)

const (
	skillFile       = "SKILL.md"
	marketplaceFile = ".claude-plugin/marketplace.json"
)

var pluginManifests = []string{".claude-plugin/plugin.json", ".codex-plugin/plugin.json"}

// notSearched names the folders that hold nothing which a repository ships as its own.
var notSearched = []string{".git", ".hg", ".svn", "node_modules", "__pycache__", "testdata", "fixtures", "__fixtures__", outputFolder}

// survey lists the folders of each sort, in the order of their paths.
type survey struct {
	root                          string
	skills, plugins, marketplaces []string
	projects                      []string // These folders have a manifest.json, a package.json or a pyproject.toml.
	packages                      []string // These folders have a BUILD file.
	moduleParts                   []string // moduleParts holds the files that MODULE.bazel may include.
	ignoredByGit, ignoredByBazel  []string
}

func surveyFolder(ctx context.Context, root, below string) (*survey, error) {
	// A folder that is no repository, or a machine without git, has no ignored files.
	list := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	list.Dir = root
	ignored, _ := list.Output()
	bazelignore, _ := os.ReadFile(filepath.Join(root, ".bazelignore")) // Planning reports one that cannot be read.
	s := &survey{root: root, ignoredByGit: listedPaths(strings.ReplaceAll(string(ignored), "\x00", "\n")), ignoredByBazel: listedPaths(string(bazelignore))}
	return s, s.walk(ctx, below)
}

func (s *survey) walk(ctx context.Context, folder string) error {
	dir := filepath.Join(s.root, folder)
	entries, err := os.ReadDir(dir)
	if err != nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			top, _, _ := strings.Cut(name, "/")
			return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == top }) && disk.IsFile(filepath.Join(dir, name))
		})
	}
	// Another workspace, a virtual environment and the copies of `build --out` are not sources.
	if folder != "" && (has(buildfile.WorkspaceMarkers...) || has("pyvenv.cfg", "SHA256SUMS")) {
		return nil
	}
	for list, names := range map[*[]string][]string{
		&s.skills: {skillFile}, &s.plugins: pluginManifests, &s.marketplaces: {marketplaceFile},
		&s.projects: {"manifest.json", "package.json", "pyproject.toml"}, &s.packages: buildfile.Names,
	} {
		if has(names...) {
			*list = append(*list, folder)
		}
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case strings.HasSuffix(name, "."+buildfile.ModuleFile):
			s.moduleParts = append(s.moduleParts, name)
		case !entry.IsDir(), slices.Contains(notSearched, entry.Name()), slices.Contains(s.ignoredByGit, name), slices.Contains(s.ignoredByBazel, name):
		default:
			if err := s.walk(ctx, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// within reports whether name is folder or lies below it.
func within(name, folder string) bool {
	return folder == "" || name == folder || strings.HasPrefix(name, folder+"/")
}

// withinAny is within for several folders.
func withinAny(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(name, folder) })
}

// below is the path of name from a folder that holds it.
func below(name, folder string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, folder), "/")
}

package workspace

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const outputFolder = "agentpack-bin"

// read returns a file as it is, or nothing if it is absent.
func (s *starting) read(name string) (string, error) {
	content, err := os.ReadFile(s.onDisk(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(content), err
}

// appended adds lines to a file's content, with the line ends that it has.
func appended(content, lines string) string {
	if content != "" && !strings.HasSuffix(content, "\n") {
		lines = "\n" + lines
	}
	if strings.Contains(content, "\r\n") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	return content + lines
}

func (s *starting) planModule(context.Context) error {
	module, err := s.read(buildfile.ModuleFile)
	if err != nil {
		return err
	}
	override, err := buildfile.RulesOverride(s.root, s.RulesFrom)
	if err != nil {
		return err
	}
	unfilled, _ := buildfile.RulesOverride(s.root, "") // Only a source that is given can be wrong.
	declared, err := s.declarations()
	if err != nil {
		return err
	}
	switch {
	case s.RulesFrom != "" && strings.Contains(module, unfilled):
		s.writeText(buildfile.ModuleFile, strings.Replace(module, unfilled, override, 1))
	case strings.Contains(declared, buildfile.RulesModule):
		if s.RulesFrom != "" && !strings.Contains(module, override) {
			s.Progress("the workspace names the rules already, so --rules-from changes nothing; edit its MODULE.bazel")
		}
	case strings.TrimSpace(declared) != "" && strings.TrimSpace(module) == "":
		return fmt.Errorf("%s has a WORKSPACE file that does not name %s; declare the rules there, as examples/WORKSPACE does, then run this again",
			s.root, buildfile.RulesModule)
	case strings.TrimSpace(declared) != "" && s.RulesFrom == "":
		// An override with no real path would stop every Bazel command of a module that works now.
		return fmt.Errorf("%s must say where Bazel gets %s, which is in no registry; add --rules-from with a checkout's path, or URL#COMMIT",
			s.onDisk(buildfile.ModuleFile), buildfile.RulesModule)
	default:
		s.writeText(buildfile.ModuleFile, appended(module, fmt.Sprintf("bazel_dep(name = %q)\n%s", buildfile.RulesModule, override)))
		if s.RulesFrom == "" {
			s.Progress("to build with Bazel too, run this again with --rules-from and a checkout's path, or URL#COMMIT")
		}
	}
	return nil
}

// declarations joins the files in which a workspace can name the repositories that it uses.
func (s *starting) declarations() (joined string, err error) {
	for _, name := range append([]string{buildfile.ModuleFile, "WORKSPACE", "WORKSPACE.bazel"}, s.found.moduleParts...) {
		if buildfile.FirstFile(s.root, name) == "" {
			continue
		}
		content, err := s.read(name)
		if err != nil {
			return "", err
		}
		joined += content
	}
	return joined, nil
}

func (s *starting) planIgnoreFiles(context.Context) error {
	return errors.Join(
		s.addLines(".bazelignore", append([]string{outputFolder}, s.unread...)),
		s.addLines(".gitignore", []string{"/" + outputFolder, "/bazel-*"}),
	)
}

// addLines gives a file the lines that it lacks. A slash at either end makes no other line.
func (s *starting) addLines(name string, lines []string) error {
	content, err := s.read(name)
	if err != nil {
		return err
	}
	present, missing := listedPaths(content), ""
	for _, line := range lines {
		if bare := strings.Trim(line, "/"); !slices.Contains(present, bare) {
			present = append(present, bare)
			missing += line + "\n"
		}
	}
	if missing != "" {
		s.writeText(name, appended(content, missing))
	}
	return nil
}

func listedPaths(content string) (paths []string) {
	for line := range strings.Lines(content) {
		if line = strings.Trim(line, "/ \t\r\n\ufeff"); line != "" {
			paths = append(paths, line)
		}
	}
	return paths
}

// example has its BUILD file under another name, so that it is no package of this repository.
//
//go:embed example
var example embed.FS

func (s *starting) planExample(context.Context) error {
	const folder = "example"
	if !s.Example {
		return nil
	}
	if _, err := os.Lstat(s.onDisk(folder)); err == nil {
		s.Findings.Add(finding.NoTarget, "%s is there already, so no example is written; rename it to get a new one", folder)
		return nil
	}
	files := new(tree.Plan)
	s.writes[folder] = tree.Artifact{Folder: files}
	return fs.WalkDir(example, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := example.ReadFile(name)
		if err != nil {
			return err
		}
		below := strings.TrimPrefix(name, folder+"/")
		if below == "BUILD.txt" {
			below = buildfile.Names[0]
			content = []byte(strings.Replace(string(content), buildfile.RulesModule, buildfile.RulesRepository(s.root), 1))
		}
		return files.Add(below, tree.Bytes(content), name)
	})
}

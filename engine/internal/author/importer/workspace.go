package importer

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bazelbuild/buildtools/labels"

	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// place is where the imported targets go.
type place struct {
	root      string // the workspace's top folder
	isNew     bool   // it is no workspace yet
	pkg, name string
}

func locate(dir, label string) (p place, err error) {
	var current string
	if p.root, current, p.isNew, err = buildfile.FindWorkspace(dir); err != nil {
		return p, err
	}
	absolute := label
	if !strings.HasPrefix(label, "//") {
		below, name, named := strings.Cut(label, ":")
		if absolute = "//" + strings.TrimPrefix(path.Join("/", current, below), "/"); named {
			absolute += ":" + name
		}
	}
	parsed := labels.Parse(absolute)
	p.pkg, p.name = parsed.Package, parsed.Target
	if strings.HasPrefix(label, "@") || strings.Contains(label, "..") || p.pkg != "" && tree.CheckPath(p.pkg) != nil {
		return p, fmt.Errorf("%q is no label of this workspace; write one such as //envs:mousepad", label)
	}
	if err := portable.CheckName(p.name); err != nil {
		return p, fmt.Errorf("%s cannot be an environment: %w", label, err)
	}
	if other := buildfile.FirstFile(p.onDisk(p.folder()), buildfile.Names...); p.folder() != "" && other != "" {
		return p, fmt.Errorf("%s would keep its files in %s, which is a package of its own; import as //%[2]s, or choose another name",
			label, path.Join(p.pkg, p.folder()))
	}
	return p, nil
}

func (p place) label(name string) string { return "//" + p.pkg + ":" + name }

// folder is a path, from the package, among the environment's files. A package
// that is named after the environment needs no folder of that name again.
func (p place) folder(parts ...string) string {
	if path.Base(p.pkg) != p.name {
		parts = append([]string{p.name}, parts...)
	}
	return path.Join(parts...)
}

// onDisk takes a path from the package.
func (p place) onDisk(name string) string { return filepath.Join(p.root, p.pkg, name) }

func (m *importing) planWorkspace(context.Context) error {
	if !m.place.isNew {
		if m.RulesFrom != "" {
			m.warn("--rules-from is for a new workspace, and %s is one already; edit its MODULE.bazel", m.place.root)
		}
		return nil
	}
	override, err := buildfile.RulesOverride(m.place.root, m.RulesFrom)
	if err != nil {
		return err
	}
	module := fmt.Sprintf("\"\"\"Environments for AI agents.\"\"\"\n\nbazel_dep(name = %q)\n%s", buildfile.RulesModule, override)
	m.writes = append(m.writes, write{buildfile.ModuleFile, tree.Artifact{File: tree.Text(module)}})
	if !disk.IsFile(filepath.Join(m.place.root, ".bazelignore")) {
		m.writes = append(m.writes, write{".bazelignore", tree.Artifact{File: tree.Text("agentpack-bin\n")}})
	}
	return nil
}

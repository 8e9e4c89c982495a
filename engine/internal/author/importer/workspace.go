package importer

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/labels"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	moduleFile  = "MODULE.bazel"
	rulesModule = "rules_agentpack"
	// unknownCheckout is what Bazel's error shows when nobody filled the path in.
	unknownCheckout = "FILL/IN/THE/PATH/OF/YOUR/rules_agentpack/CHECKOUT"
)

// place is where the imported targets go.
type place struct {
	root      string // the workspace's top folder
	isNew     bool   // it is no workspace yet
	pkg, name string
}

func locate(dir, label string) (p place, err error) {
	if dir, err = filepath.Abs(dir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return p, err
	}
	for p.root = dir; firstFile(p.root, moduleFile, "REPO.bazel", "WORKSPACE.bazel", "WORKSPACE") == ""; p.root = filepath.Dir(p.root) {
		if p.root == filepath.Dir(p.root) {
			p.root, p.isNew = dir, true
			break
		}
	}
	current, _ := filepath.Rel(p.root, dir)
	absolute := label
	if !strings.HasPrefix(label, "//") {
		below, name, named := strings.Cut(label, ":")
		if absolute = "//" + strings.TrimPrefix(path.Join("/", filepath.ToSlash(current), below), "/"); named {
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
	if other := firstFile(p.onDisk(p.folder()), buildNames...); p.folder() != "" && other != "" {
		return p, fmt.Errorf("%s would keep its files in %s, which is a package of its own; import as //%[2]s, or choose another name",
			label, path.Join(p.pkg, p.folder()))
	}
	return p, nil
}

// firstFile returns the first of the names that is a file in dir, or "".
func firstFile(dir string, names ...string) string {
	at := slices.IndexFunc(names, func(name string) bool { return disk.IsFile(filepath.Join(dir, name)) })
	if at < 0 {
		return ""
	}
	return names[at]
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
	override, err := m.rulesOverride()
	if err != nil {
		return err
	}
	module := fmt.Sprintf("\"\"\"Environments for AI agents.\"\"\"\n\nbazel_dep(name = %q)\n%s", rulesModule, override)
	m.writes = append(m.writes, write{moduleFile, tree.Artifact{File: tree.Text(module)}})
	if !disk.IsFile(filepath.Join(m.place.root, ".bazelignore")) {
		m.writes = append(m.writes, write{".bazelignore", tree.Artifact{File: tree.Text("agentpack-bin\n")}})
	}
	return nil
}

// rulesOverride tells Bazel where the rules are, since no registry has them.
func (m *importing) rulesOverride() (string, error) {
	override := func(kind string, pairs ...string) string {
		lines := fmt.Sprintf("%s(\n    module_name = %q,\n", kind, rulesModule)
		for pair := range slices.Chunk(pairs, 2) {
			lines += fmt.Sprintf("    %s = %s,\n", pair[0], literal(pair[1]))
		}
		return lines + ")\n"
	}
	if m.RulesFrom == "" {
		return "\n# `agentpack build` needs nothing here. For Bazel, fill in the path.\n" + override("local_path_override", "path", unknownCheckout), nil
	}
	if strings.Contains(m.RulesFrom, "://") || strings.HasPrefix(m.RulesFrom, "git@") {
		remote, commit, _ := strings.Cut(m.RulesFrom, "#")
		if len(commit) != 40 || strings.Trim(commit, "0123456789abcdef") != "" {
			return "", errors.New("--rules-from needs the commit after a Git URL; write URL#COMMIT, with all 40 digits")
		}
		return override("git_override", "commit", commit, "remote", remote), nil
	}
	checkout := m.RulesFrom
	if !filepath.IsAbs(checkout) {
		checkout = filepath.Join(m.place.root, checkout)
	}
	if !disk.IsFile(filepath.Join(checkout, "rules/defs.bzl")) {
		return "", fmt.Errorf("--rules-from %s is no checkout of %s; name the folder that holds rules/defs.bzl, or give URL#COMMIT", m.RulesFrom, rulesModule)
	}
	return override("local_path_override", "path", filepath.ToSlash(m.RulesFrom)), nil
}

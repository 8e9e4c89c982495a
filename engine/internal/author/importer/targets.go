package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func (m *importing) planTargets(ctx context.Context) error {
	env, err := m.build.Named("desktop_env", m.place.name)
	if err != nil {
		return err
	}
	appName := m.localName(env, "capture", "_app")
	if err := m.planApp(appName, env); err != nil {
		return err
	}
	recorded := buildfile.Attributes{}
	if start := m.app.Launch.Clock; start != "" {
		recorded["clock"] = buildfile.Literal(string(start))
	}
	if env == nil {
		recorded["capture"], recorded["env_name"] = buildfile.Literal(":"+appName), buildfile.Optional(m.place.name, app.DeclaredName(m.app.Launch.Command, m.app.Install.Package))
	}
	if file := m.app.Install.File; file != nil {
		name := m.localName(env, "package_url", "_deb")
		recorded["package_url"] = buildfile.Literal(":" + name)
		if err := m.mergeNamed(target{kind: "package_url", name: name, recorded: buildfile.Attributes{
			"url": buildfile.Literal(file.URL), "sha256": buildfile.Literal(file.SHA256), "architecture": buildfile.Literal(file.Architecture), "depends": buildfile.List(file.Relations),
		}}, env); err != nil {
			return err
		}
	}
	if env, err = m.merge(target{kind: "desktop_env", name: m.place.name, rule: env, recorded: recorded}, nil); err != nil {
		return err
	}
	return m.planTasks(ctx, env)
}

// localName follows the environment's attribute to a target that its user may have renamed.
func (m *importing) localName(env *build.Rule, attribute, suffix string) string {
	if env != nil {
		if name, local := m.inPackage(env.AttrString(attribute)); local {
			return name
		}
	}
	return m.place.name + suffix
}

func (m *importing) inPackage(label string) (name string, local bool) {
	name = strings.TrimPrefix(strings.TrimPrefix(label, "//"+m.place.pkg+":"), ":")
	return name, name != "" && !strings.HasPrefix(name, "//") && !strings.HasPrefix(name, "@")
}

func (m *importing) mergeNamed(t target, aheadOf *build.Rule) (err error) {
	if t.rule, err = m.build.Named(t.kind, t.name); err == nil {
		_, err = m.merge(t, aheadOf)
	}
	return err
}

func (m *importing) planApp(name string, env *build.Rule) error {
	a := m.app
	sources, err := m.planSources(env)
	if err != nil {
		return err
	}
	home, err := store(m.place.folder("home"), a.Seed)
	if err != nil {
		return err
	}
	recorded := buildfile.Attributes{
		"package": buildfile.Literal(a.Install.Request()), "extra_packages": buildfile.List(a.Install.Extra), "sources": buildfile.List(sources), "architectures": "",
		"command": buildfile.List(a.Launch.Command), "working_directory": buildfile.Optional(a.Launch.WorkingDirectory, "~"),
		"window_class": buildfile.Literal(a.Launch.WindowClass), "electron": "", "title": buildfile.Optional(a.Title, ""),
		"home": home.glob(), "strip_prefix": "", "files": buildfile.Dict(home.paths), "paths": "", "modes": buildfile.Dict(a.Manifest(name).Modes), "dconf": buildfile.Dict(a.Dconf),
		"links": buildfile.Dict(a.Links),
	}
	if home.glob() != "" {
		recorded["strip_prefix"] = buildfile.Literal(home.folder)
	}
	if a.Launch.Electron {
		recorded["electron"] = "True"
	}
	if !slices.Equal(a.Paths, app.DefaultPaths(slices.AppendSeq(a.Seed.Paths(), maps.Keys(a.Links)))) {
		recorded["paths"] = buildfile.List(a.Paths)
	}
	if len(sources) > 0 || a.Install.File == nil && !slices.Equal(a.Install.Architectures, apt.Architectures) {
		recorded["architectures"] = buildfile.List(a.Install.Architectures)
	}
	if len(m.AllowSecrets) > 0 {
		recorded["allow_secrets"] = buildfile.List(m.AllowSecrets)
	}
	return m.mergeNamed(target{kind: "desktop_app", name: name, recorded: recorded, content: home.content()}, env)
}

func (m *importing) planSources(env *build.Rule) (labels []string, err error) {
	for i, source := range m.app.Install.Sources {
		suffix := ""
		if i > 0 {
			suffix = fmt.Sprint(i + 1)
		}
		name, key := m.place.name+"_source"+suffix, m.place.folder("apt-key"+suffix+source.Key.Extension())
		if err := m.mergeNamed(target{
			kind: "apt_source", name: name, content: map[string]tree.Artifact{key: {File: tree.Bytes(source.Key)}},
			recorded: buildfile.Attributes{
				"uri": buildfile.Literal(source.URI), "suite": buildfile.Literal(source.Suite), "components": buildfile.List(source.Components),
				"key": buildfile.Literal(key), "release": buildfile.Optional(source.Release, ""),
			},
		}, env); err != nil {
			return nil, err
		}
		labels = append(labels, ":"+name)
	}
	return labels, nil
}

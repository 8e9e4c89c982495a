package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func (m *importing) planTargets(ctx context.Context) error {
	env, err := m.build.named("desktop_env", m.place.name)
	if err != nil {
		return err
	}
	appName := m.localName(env, "capture", "_app")
	if err := m.planApp(appName, env); err != nil {
		return err
	}
	recorded := attributes{}
	if start := m.app.Launch.Clock; start != "" {
		recorded["clock"] = literal(string(start))
	}
	if env == nil {
		recorded["capture"], recorded["env_name"] = literal(":"+appName), optional(m.place.name, app.DeclaredName(m.app.Launch.Command, m.app.Install.Package))
	}
	if file := m.app.Install.File; file != nil {
		name := m.localName(env, "package_url", "_deb")
		recorded["package_url"] = literal(":" + name)
		if err := m.mergeNamed(target{kind: "package_url", name: name, recorded: attributes{
			"url": literal(file.URL), "sha256": literal(file.SHA256), "architecture": literal(file.Architecture), "depends": list(file.Relations),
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
	if t.rule, err = m.build.named(t.kind, t.name); err == nil {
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
	recorded := attributes{
		"package": literal(a.Install.Request()), "extra_packages": list(a.Install.Extra), "sources": list(sources), "architectures": "",
		"command": list(a.Launch.Command), "working_directory": optional(a.Launch.WorkingDirectory, "~"),
		"window_class": literal(a.Launch.WindowClass), "electron": "", "title": optional(a.Title, ""),
		"home": home.glob(), "strip_prefix": "", "files": dict(home.paths), "paths": "", "modes": dict(a.Manifest(name).Modes), "dconf": dict(a.Dconf),
		"links": dict(a.Links),
	}
	if home.glob() != "" {
		recorded["strip_prefix"] = literal(home.folder)
	}
	if a.Launch.Electron {
		recorded["electron"] = "True"
	}
	if !slices.Equal(a.Paths, app.DefaultPaths(slices.AppendSeq(a.Seed.Paths(), maps.Keys(a.Links)))) {
		recorded["paths"] = list(a.Paths)
	}
	if len(sources) > 0 || a.Install.File == nil && !slices.Equal(a.Install.Architectures, apt.Architectures) {
		recorded["architectures"] = list(a.Install.Architectures)
	}
	if len(m.AllowSecrets) > 0 {
		recorded["allow_secrets"] = list(m.AllowSecrets)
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
			recorded: attributes{
				"uri": literal(source.URI), "suite": literal(source.Suite), "components": list(source.Components),
				"key": literal(key), "release": optional(source.Release, ""),
			},
		}, env); err != nil {
			return nil, err
		}
		labels = append(labels, ":"+name)
	}
	return labels, nil
}

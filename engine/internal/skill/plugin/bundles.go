package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

func (p *plugin) closeBundles() {
	for _, bundle := range p.bundles {
		_ = bundle.Close()
	}
}

func (p *plugin) addBundles(context.Context) error {
	for i, label := range p.Servers {
		if err := p.addBundle(label, p.request.Set("server-" + strconv.Itoa(i)).Inputs[0].Path); err != nil {
			return fmt.Errorf("servers: %s: %w", label, err)
		}
	}
	for key := range inOrder(p.ServerConfig) {
		if !slices.ContainsFunc(p.added, func(s *server) bool { return strings.HasPrefix(key, s.name+".") }) {
			return fmt.Errorf("server_config: %q starts with the name of no server; write SERVER.OPTION, with the name in the bundle's manifest", key)
		}
	}
	return nil
}

func (p *plugin) addBundle(label, file string) error {
	bundle, err := mcpb.Open(file, mcpb.DefaultMaxSize)
	if err != nil {
		return err
	}
	p.bundles = append(p.bundles, bundle)
	m, err := bundle.Manifest()
	if err != nil {
		return err
	}
	s := &server{name: foreignInName.ReplaceAllString(m.Name, "-"), origin: label}
	for _, tool := range m.Tools {
		s.tools = append(s.tools, tool.Name)
	}
	if err := p.addServer(s, bundle.Members()); err != nil {
		return err
	}
	for _, member := range bundle.Executables() {
		if !p.isExecutable(serversFolder + "/" + s.name + "/" + member.Path) {
			p.findings.Add(finding.PluginModeLost, "%s: %s will not be executable in the plugin; start it with a #! line", label, member.Path)
		}
	}
	launch, err := p.configure(s, m, p.commonLaunch(label, m))
	if err != nil {
		return err
	}
	s.entry, err = s.entryFor(launch)
	return err
}

// commonLaunch chooses the one way in which a plugin starts the server on all systems.
func (p *plugin) commonLaunch(label string, m *manifest.Manifest) manifest.Launch {
	var platforms []string
	for _, platform := range []string{manifest.Darwin, manifest.Linux, manifest.Windows} {
		if m.RunsOn(platform) {
			platforms = append(platforms, platform)
		} else {
			p.findings.Add(finding.PluginServerPlatform, "%s does not run on %s, where hosts will install the plugin all the same", label, platform)
		}
	}
	chosen := m.Server.Config.Launch
	for i, platform := range platforms {
		const problem = "%s is started differently on %s, but a plugin has one way for all systems, here that of %s with %q; %s"
		switch own := m.LaunchOn(platform); {
		case i == 0:
			chosen = own
		case !slices.Equal(own.Args, chosen.Args) || !maps.Equal(own.Env, chosen.Env) || own.Command != chosen.Command && strings.Contains(own.Command, "/"):
			p.findings.Add(finding.PluginCannotStart, problem, label, platform, platforms[0], chosen.Command, "build a bundle and a plugin for each system")
		case own.Command != chosen.Command:
			// The other name of an interpreter may well be there too.
			p.findings.Add(finding.PluginServerPlatform, problem, label, platform, platforms[0], chosen.Command, "allow this finding if that serves your users")
		}
	}
	return chosen
}

// configure writes in the options that the build settles, and makes each other one an option of the plugin.
func (p *plugin) configure(s *server, m *manifest.Manifest, launch manifest.Launch) (manifest.Launch, error) {
	settings := map[string][]string{}
	for key, value := range inOrder(p.ServerConfig) {
		name, ours := strings.CutPrefix(key, s.name+".")
		if !ours {
			continue
		}
		option, known := m.UserConfig[name]
		if !known {
			return launch, fmt.Errorf("server_config: the manifest has no user_config %q; it has %q", name, slices.Sorted(maps.Keys(m.UserConfig)))
		}
		if option.Sensitive {
			p.findings.Add(finding.PluginSecretWritten, "server_config: %q is a sensitive option, and every user could read its value in the plugin; "+
				"remove it, and each host gets it from its own user", key)
		}
		settings[name] = []string{value}
	}
	variables := map[string]string{"/": "/", "pathSeparator": "/"}
	for name, option := range inOrder(m.UserConfig) {
		if settings[name] == nil && !isSettledByDefault(option) {
			variables["user_config."+name] = p.askFor(s, name, option, launch)
			delete(m.UserConfig, name)
		}
	}
	launch, err := m.Expand(launch, variables, settings)
	if err != nil {
		return launch, fmt.Errorf("server_config: %w", err)
	}
	return launch, nil
}

// isSettledByDefault knows the defaults that Claude Code's options cannot carry: it joins a list
// into one argument, and puts no folder into a default.
func isSettledByDefault(option manifest.Option) bool {
	return !option.Required && !option.Sensitive && (len(listOf(option.Default)) > 1 || strings.Contains(fmt.Sprint(option.Default), manifest.Dirname))
}

// askFor declares a bundle's option for Claude Code, and returns what stands for its value.
func (p *plugin) askFor(s *server, name string, option manifest.Option, launch manifest.Launch) string {
	use := optionPrefix + name + "}"
	uses := strings.Count(strings.Join(slices.Concat(launch.Args, slices.Collect(maps.Values(launch.Env)), []string{launch.Command}), " "), use)
	if uses == 0 {
		return ""
	}
	// Two servers share no option, or one would be given the other's key.
	key := foreignInKey.ReplaceAllString(name, "_")
	for p.options()[key] != nil || !optionKey.MatchString(key) {
		key = "_" + key
		if named := foreignInKey.ReplaceAllString(s.name, "_") + key; optionKey.MatchString(named) {
			key = named
		}
	}
	declared := object{"type": option.Type, "title": cmp.Or(option.Title, name), "description": option.Description}
	for field, value := range (object{"required": option.Required, "sensitive": option.Sensitive, "min": option.Min, "max": option.Max}) {
		if !reflect.ValueOf(value).IsZero() {
			declared[field] = value
		}
	}
	if defaults := listOf(option.Default); len(defaults) == 1 && defaults[0] != "" {
		// Only Claude Desktop knows a folder such as ${DOCUMENTS}, so the user has to name that one.
		if manifest.Variable.MatchString(strings.ReplaceAll(textOf(defaults[0]), "${HOME}", "")) {
			declared["required"] = true
		} else {
			declared["default"] = defaults[0]
		}
	}
	for variableName, value := range launch.Env {
		if value == use && uses == 1 && declared["default"] == nil && option.Type != "number" && option.Type != "boolean" {
			// Whoever has set the server's own variable need not give the value again.
			declared["default"] = "${" + variableName + ":-}"
		}
	}
	if option.Multiple {
		for _, h := range p.hosts() {
			h.lack("more than one value for the option %s", key)
		}
	}
	setIn(p.claude.manifest, "userConfig", key, declared)
	return optionPrefix + key + "}"
}

// entryFor is the server's entry in a manifest.
func (s *server) entryFor(launch manifest.Launch) (object, error) {
	if launch.Command == "" {
		return nil, errors.New("its manifest has no command, which only Claude Desktop can do without; set one")
	}
	// Claude Desktop finds a bare path in the bundle, and these hosts would not.
	if member, inside := manifest.MemberPath(launch.Command); inside && strings.Contains(launch.Command, "/") && !strings.Contains(launch.Command, "${") {
		launch.Command = manifest.Dirname + "/" + member
	}
	entry := object{"command": launch.Command, "args": []any{}, "env": object{}}
	for _, argument := range launch.Args {
		entry["args"] = append(listOf(entry["args"]), argument)
	}
	for name, value := range launch.Env {
		setIn(entry, "env", name, value)
	}
	entry = objectOf(mapText(entry, strings.NewReplacer(manifest.Dirname, s.folder()).Replace))
	for _, used := range variablesIn(entry) {
		if used.name != "HOME" {
			return nil, fmt.Errorf("it is started with ${%s}, for which only Claude Desktop has a value; make that an option, or let the server find it", used.name)
		}
	}
	return entry, nil
}

package plugin

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

// dirname stands for the server's folder until a host's manifest is written.
const dirname = manifest.Dirname

// Hosts make tool names from a server's name, and models take only these characters in those.
var foreignInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// server is an MCP server of a plugin. The exported fields are its report.
type server struct {
	Name     string   `json:"name"`
	Inherits []string `json:"user_environment,omitempty"` // the variables that the user sets

	origin    string
	command   string
	args      []string
	env       map[string]string
	sensitive map[string]bool // by name in Inherits
	bundle    *mcpb.Reader    // nil for the server of the instructions
}

// launchFrom is the server's entry in a manifest, and its variables, given the host's word for the plugin's folder.
func (s *server) launchFrom(root string) (entry object, env map[string]string) {
	place := strings.NewReplacer(dirname, root+"/"+serversFolder+"/"+s.Name).Replace
	args, env := []string{}, map[string]string{}
	for _, argument := range s.args {
		args = append(args, place(argument))
	}
	for name, value := range s.env {
		env[name] = place(value)
	}
	return object{"command": place(s.command), "args": args, "env": env}, env
}

func (p *plugin) addServer(s *server, files *tree.Plan) error {
	first := slices.IndexFunc(p.servers, func(other *server) bool { return strings.EqualFold(other.Name, s.Name) })
	p.servers = append(p.servers, s)
	if first >= 0 {
		return fmt.Errorf("a server named %q comes from both %s and %s; rename one, or leave it out", s.Name, p.servers[first].origin, s.origin)
	}
	return skill.CopyInto(&p.files, serversFolder+"/"+s.Name, files)
}

func (p *plugin) closeBundles() {
	for _, s := range p.servers {
		if s.bundle != nil {
			_ = s.bundle.Close()
		}
	}
}

func (p *plugin) addBundles() error {
	for i, label := range p.Servers {
		if err := p.addBundle(label, p.request.Set("server-" + strconv.Itoa(i)).Inputs[0].Path); err != nil {
			return fmt.Errorf("servers: %s: %w", label, err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.ServerConfig)) {
		if !slices.ContainsFunc(p.servers, func(s *server) bool { return strings.HasPrefix(key, s.Name+".") }) {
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
	m, err := bundle.Manifest()
	if err != nil {
		return errors.Join(err, bundle.Close())
	}
	s := &server{Name: foreignInName.ReplaceAllString(m.Name, "-"), origin: label, bundle: bundle}
	if err := p.addServer(s, bundle.Members()); err != nil {
		return err
	}
	settings := map[string][]string{}
	for key, value := range p.ServerConfig {
		if option, ours := strings.CutPrefix(key, s.Name+"."); ours {
			settings[option] = []string{value}
		}
	}
	if err := s.configure(m, settings); err != nil {
		return err
	}
	s.checkPlatforms(m, p.request.Findings)
	return s.checkModes(p.request.Findings)
}

// configure settles at build time what Claude Desktop would ask its user, since a plugin has no such form.
func (s *server) configure(m *manifest.Manifest, settings map[string][]string) error {
	launch := s.inheritUnset(m, settings)
	for _, key := range slices.Sorted(maps.Keys(m.UserConfig)) {
		if m.UserConfig[key].Required && settings[key] == nil {
			return fmt.Errorf("its option %q is required, and a plugin cannot ask for it; set %q in server_config", key, s.Name+"."+key)
		}
	}
	launch, err := m.Expand(launch, map[string]string{"/": "/", "pathSeparator": "/"}, settings)
	if err != nil {
		return fmt.Errorf("server_config: %w", err)
	}
	if launch.Command == "" {
		return errors.New("its manifest has no command, which only Claude Desktop can do without; set one")
	}
	// Claude Desktop finds a bare path in the bundle, and these hosts would not.
	if member, inside := manifest.MemberPath(launch.Command); inside && strings.Contains(launch.Command, "/") && !strings.Contains(launch.Command, dirname) {
		launch.Command = dirname + "/" + member
	}
	s.command, s.args, s.env = launch.Command, launch.Args, launch.Env
	for _, word := range slices.Concat([]string{s.command}, s.args, slices.Sorted(maps.Values(s.env))) {
		unknown := manifest.Variable.FindString(strings.ReplaceAll(word, dirname, ""))
		if option, isOption := strings.CutPrefix(strings.TrimSuffix(unknown, "}"), "${user_config."); isOption {
			return fmt.Errorf("its command needs %s, and a plugin cannot ask for it; set %q in server_config", unknown, s.Name+"."+option)
		} else if unknown != "" {
			return fmt.Errorf("it is started with %q, and Codex has no value for %s; set the option in server_config, or let the server find that itself", word, unknown)
		}
	}
	return nil
}

// inheritUnset leaves to the user's environment each variable that is just an option without a
// value. That is how a key reaches a server without being in the plugin.
func (s *server) inheritUnset(m *manifest.Manifest, settings map[string][]string) manifest.Launch {
	launch := m.Server.Config.Launch
	launch.Env, s.sensitive = maps.Clone(launch.Env), map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		for key, option := range m.UserConfig {
			if launch.Env[name] == "${user_config."+key+"}" && settings[key] == nil && (option.Default == nil || option.Required) {
				delete(launch.Env, name)
				s.Inherits, s.sensitive[name] = append(s.Inherits, name), option.Sensitive
				option.Required, option.Default = false, nil
				m.UserConfig[key] = option
			}
		}
	}
	return launch
}

func (s *server) checkPlatforms(m *manifest.Manifest, findings *finding.List) {
	general := m.Server.Config.Launch
	for _, platform := range []string{manifest.Darwin, manifest.Linux, manifest.Windows} {
		own := m.LaunchOn(platform)
		if !m.RunsOn(platform) {
			findings.Add(finding.PluginServerPlatform, "%s does not run on %s, where hosts will install the plugin all the same", s.origin, platform)
		} else if own.Command != general.Command || !slices.Equal(own.Args, general.Args) || !maps.Equal(own.Env, general.Env) {
			findings.Add(finding.PluginServerPlatform,
				"%s is started differently on %s, but a plugin has one way for all systems, here with %q; allow this finding if that serves your users",
				s.origin, platform, general.Command)
		}
	}
}

// checkModes reports the members that a folder output cannot keep executable.
func (s *server) checkModes(findings *finding.List) error {
	for _, member := range s.bundle.Executables() {
		head, err := unpack.Head(member.Source, 4)
		if err != nil {
			return err
		}
		if !disk.LooksExecutable(head) {
			findings.Add(finding.PluginModeLost, "%s: %s will not be executable in the plugin; start it with a #! line", s.origin, member.Path)
		}
	}
	return nil
}

package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

const (
	// Codex reads Claude Code's catalogue too, so there is only that one.
	catalogueFile = ".claude-plugin/marketplace.json"
	pluginsFolder = "plugins"

	maxManifestBytes = 16 << 20
)

var marketplaceName = regexp.MustCompile(`^[A-Za-z0-9][\w-]*$`)

// reservedNames are among those that Claude Code keeps for Anthropic's own marketplaces.
var reservedNames = []string{
	"agent-skills", "anthropic-marketplace", "anthropic-plugins", "claude-code-marketplace", "claude-code-plugins", "claude-plugins-official",
}

// marketplaceSpec is what rules/private/agent_marketplace.bzl describes. The files of entry i of
// Plugins, which are labels, are the set with the id i.
type marketplaceSpec struct {
	Name        string   `json:"name"`
	Owner       string   `json:"owner"`
	Description string   `json:"description"`
	Plugins     []string `json:"plugins"`
}

// listed is a plugin's entry in the catalogue.
type listed struct {
	identity
	Source string `json:"source"`
}

// marketplace is one in the making.
type marketplace struct {
	files            tree.Plan
	entries          []listed
	plugins, servers map[string]string // the label of each, by name
}

// BuildMarketplace is the builder of agent_marketplace.
func BuildMarketplace(_ context.Context, request *action.Request) (*action.Result, error) {
	var spec marketplaceSpec
	if err := request.Spec(&spec); err != nil {
		return nil, err
	}
	if err := spec.check(); err != nil {
		return nil, err
	}
	m := &marketplace{plugins: map[string]string{}, servers: map[string]string{}}
	for i, label := range spec.Plugins {
		if err := m.add(label, request.Set(strconv.Itoa(i)), request.Findings); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(m.entries, func(a, b listed) int { return strings.Compare(a.Name, b.Name) })
	catalogue := object{"name": spec.Name, "owner": object{"name": spec.Owner}, "plugins": m.entries}
	if spec.Description != "" {
		catalogue["description"] = spec.Description
	}
	encoded, err := jsonFiles(map[string]any{catalogueFile: catalogue})
	if err != nil {
		return nil, err
	}
	result := &action.Result{
		Artifact: tree.Artifact{Folder: &m.files},
		NextStep: "publish it, or copy it with --out to a folder that lasts, and add that with `claude plugin marketplace add` or `codex plugin marketplace add`",
		Report:   func() any { return object{"format": reportFormat, "name": spec.Name, "plugins": m.entries} },
	}
	// Hosts clone a published marketplace, and Git for Windows would otherwise break its scripts.
	return result, errors.Join(skill.CopyInto(&m.files, "", encoded), m.files.Add(".gitattributes", tree.Text("* -text\n"), "the engine"))
}

func (spec marketplaceSpec) check() error {
	switch {
	case !marketplaceName.MatchString(spec.Name):
		return fmt.Errorf("%q cannot name a marketplace; name the target with ASCII letters, digits, - and _", spec.Name)
	case slices.Contains(reservedNames, strings.ToLower(spec.Name)):
		return fmt.Errorf("Claude Code keeps the name %q for Anthropic's marketplaces; name the target for your team", spec.Name) //nolint:staticcheck // It starts with a name.
	case strings.TrimSpace(spec.Owner) == "":
		return errors.New("owner is blank; name the team that keeps the marketplace")
	case len(spec.Plugins) == 0:
		return errors.New("the marketplace is empty; list at least one agent_plugin in plugins")
	}
	return nil
}

func (m *marketplace) add(label string, output *action.FileSet, findings *finding.List) error {
	files, err := output.Plan()
	if err != nil {
		return err
	}
	var entry listed
	var config struct{ MCPServers map[string]any }
	if err := errors.Join(readJSON(files, claudeManifest, &entry.identity), readJSON(files, claudeServers, &config)); err != nil {
		return fmt.Errorf("%s: %w", label, err)
	}
	if first, taken := m.plugins[entry.Name]; taken {
		return fmt.Errorf("a plugin named %q comes from both %s and %s; set plugin_name on one", entry.Name, first, label)
	}
	for _, name := range slices.Sorted(maps.Keys(config.MCPServers)) {
		if first, taken := m.servers[name]; taken {
			findings.Add(finding.PluginServerTwice, "both %s and %s have a server named %q, so a Codex user of both gets only one; rename it, or keep it in one plugin",
				first, label, name)
		}
		m.servers[name] = label
	}
	folder := pluginsFolder + "/" + entry.Name
	entry.Source, m.plugins[entry.Name] = "./"+folder, label
	m.entries = append(m.entries, entry)
	return skill.CopyInto(&m.files, folder, files)
}

// readJSON leaves into alone if the file is absent.
func readJSON(files *tree.Plan, file string, into any) error {
	entry, found := files.Get(file)
	if !found {
		return nil
	}
	data, err := entry.Source.Read(maxManifestBytes)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

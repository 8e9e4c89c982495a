package plugin

import (
	"context"
	"errors"
	"fmt"
	"reflect"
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
)

var marketplaceName = regexp.MustCompile(`^[A-Za-z0-9][\w-]*$`)

// reservedNames are among those that Claude Code keeps for Anthropic's own marketplaces.
var reservedNames = []string{
	"agent-skills", "anthropic-marketplace", "anthropic-plugins", "claude-code-marketplace", "claude-code-plugins", "claude-plugins-official",
}

// marketplaceSpec is what rules/private/agent_marketplace.bzl describes. The files of entry i of
// Plugins, which are labels, are the set with the id i.
type marketplaceSpec struct {
	Name        string         `json:"name"`
	Owner       string         `json:"owner"`
	Description string         `json:"description"`
	Plugins     []string       `json:"plugins"`
	External    []externalSpec `json:"external"`
}

// listed is a plugin's entry in the catalogue.
type listed struct {
	Name        string `json:"name"`
	Version     string `json:"version,omitempty"`
	Description string `json:"description,omitempty"`
	Source      any    `json:"source"` // a folder of the marketplace, or an object that names a repository
}

// marketplace is one in the making.
type marketplace struct {
	files   tree.Plan
	entries []listed
	plugins map[string]string // the label of each, by folded name
	servers map[string]codexServer
}

// codexServer is how a plugin has Codex start a server.
type codexServer struct {
	label  string
	launch object
}

// BuildMarketplace is the builder of agent_marketplace.
func BuildMarketplace(ctx context.Context, request *action.Request) (*action.Result, error) {
	var spec marketplaceSpec
	if err := request.Spec(&spec); err != nil {
		return nil, err
	}
	if err := spec.check(); err != nil {
		return nil, err
	}
	m := &marketplace{plugins: map[string]string{}, servers: map[string]codexServer{}}
	for i, label := range spec.Plugins {
		if err := m.add(label, request.Set(strconv.Itoa(i)), request.Findings); err != nil {
			return nil, err
		}
	}
	for _, external := range spec.External {
		entry, err := external.entry()
		if err != nil {
			return nil, action.Blame(external.Label, err)
		}
		if err := m.list(external.Label, entry); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(m.entries, func(a, b listed) int { return strings.Compare(a.Name, b.Name) })
	catalogue := object{"name": spec.Name, "owner": object{"name": spec.Owner}, "plugins": m.entries}
	if spec.Description != "" {
		catalogue["description"] = spec.Description
	}
	encoded, err := jsonFiles(map[string]object{catalogueFile: catalogue})
	if err != nil {
		return nil, err
	}
	if err := skill.RefuseSecrets(ctx, encoded, nil, request.Findings); err != nil {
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
		return fmt.Errorf("Claude Code keeps the name %q for Anthropic's marketplaces; name the target for your team", spec.Name) //nolint:staticcheck // The message starts with a name.
	case strings.TrimSpace(spec.Owner) == "":
		return errors.New("owner is blank; name the team that keeps the marketplace")
	case len(spec.Plugins)+len(spec.External) == 0:
		return errors.New("the marketplace is empty; list at least one agent_plugin in plugins")
	}
	return nil
}

func (m *marketplace) list(label string, entry listed) error {
	if first, taken := m.plugins[strings.ToLower(entry.Name)]; taken {
		return fmt.Errorf("a plugin named %q comes from both %s and %s; set plugin_name on one", entry.Name, first, label)
	}
	m.plugins[strings.ToLower(entry.Name)] = label
	m.entries = append(m.entries, entry)
	return nil
}

func (m *marketplace) add(label string, output *action.FileSet, findings *finding.List) error {
	files, err := output.Place()
	if err != nil {
		return err
	}
	built := folder{files: files, replaced: map[string]tree.Source{}}
	manifest, err := built.readObject(claudeManifest)
	if err := errors.Join(err, m.checkServers(label, &built, findings)); err != nil {
		return fmt.Errorf("%s: %w", label, err)
	}
	name := textOf(manifest["name"])
	place := pluginsFolder + "/" + name
	if err := m.list(label, listed{Name: name, Version: textOf(manifest["version"]), Description: textOf(manifest["description"]), Source: "./" + place}); err != nil {
		return err
	}
	return skill.CopyInto(&m.files, place, files)
}

// checkServers compares a plugin's servers with the others', since Codex has one list for all plugins.
func (m *marketplace) checkServers(label string, built *folder, findings *finding.List) error {
	manifest, err := built.readObject(codexManifest)
	if err != nil {
		return err
	}
	places := listOf(manifest[serversKey])
	if places == nil {
		places = []any{defaultServers}
	}
	servers, err := built.namedEntries(serversKey, places)
	for name, entry := range inOrder(servers) {
		const problem = "both %s and %s have a server named %q, so a Codex user of both gets only one; rename it, or keep it in one plugin"
		launch := pick(objectOf(entry), []string{"url", "command", "args"})
		switch first, taken := m.servers[name]; {
		case !taken:
			m.servers[name] = codexServer{label, launch}
		case !reflect.DeepEqual(first.launch, launch):
			findings.Add(finding.PluginServerClash, problem, first.label, label, name)
		case objectOf(entry)["cwd"] != nil:
			// Each runs from its own plugin's files, which may or may not be the same.
			findings.Add(finding.PluginServerTwice, problem, first.label, label, name)
		}
	}
	return err
}

package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// maxDescription limits a file that describes a skill, a plugin or a project.
const maxDescription = 16 << 20

// catalogue is a marketplace.json.
type catalogue struct {
	Name, Description string
	Owner             struct{ Name string }
	Metadata          struct{ Description, PluginRoot string }
	Plugins           []entry
}

// entry stands for the manifest of a plugin that has none.
type entry struct {
	Name, Description, Version string
	Source                     any
	LSPServers, MCPServers     json.RawMessage
}

func (s *starting) readJSON(name string, into any) error {
	content, err := tree.File(s.onDisk(name)).Read(maxDescription)
	if err == nil {
		content, err = text.Decode(content)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}

func (s *starting) planPlugins(context.Context) error {
	entries := map[string]entry{}
	markets := map[string]*marketplace{}
	for _, folder := range s.found.marketplaces {
		at, err := s.siteOf(folder)
		if err != nil {
			return err
		}
		if !at.isSkipped() {
			markets[folder] = at.readMarketplace(entries)
		}
	}
	// A plugin inside a skill or another plugin is a sample, unless a marketplace lists it.
	var own []string
	for _, folder := range s.found.plugins {
		if _, isListed := entries[folder]; !isListed && (folder == "" || !withinAny(tree.Parent(folder), slices.Concat(own, s.found.skills))) {
			entries[folder] = entry{}
		}
		if folder != "" {
			own = append(own, folder)
		}
	}
	s.found.plugins = slices.Sorted(maps.Keys(entries))

	labels, isNew := map[string]string{}, map[string]bool{}
	for _, folder := range s.found.plugins {
		at, err := s.siteOf(folder)
		if err != nil {
			return err
		}
		if rule := at.targetOf("agent_plugin"); rule != nil && rule.Attr("srcs") != nil {
			labels[folder] = "//" + at.pkg + ":" + rule.Name()
		} else if !at.isSkipped() && at.canGlob() {
			labels[folder] = "//" + at.pkg + at.addPlugin(entries[folder], markets)
			isNew[folder] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(markets)) {
		markets[folder].plan(labels, isNew)
	}
	return nil
}

func (at site) addPlugin(listed entry, markets map[string]*marketplace) string {
	values := at.sources()
	var described struct{ Name string }
	if file := buildfile.FirstFile(at.onDisk(at.folder), pluginManifests...); file != "" {
		_ = at.readJSON(path.Join(at.folder, file), &described) // The build says what is wrong with it.
	} else {
		values["plugin_name"] = buildfile.Optional(listed.Name, "")
		values["description"] = buildfile.Optional(listed.Description, "")
		values["version"] = buildfile.Optional(listed.Version, "")
		values["lsp_servers"] = encodedEntries(listed.LSPServers)
		values["mcp_servers"] = encodedEntries(listed.MCPServers)
	}
	wanted := cmp.Or(described.Name, listed.Name, path.Base(at.folder))
	for _, market := range markets {
		if market.pkg == at.pkg && market.Name == wanted {
			wanted += "-plugin" // A marketplace has its target's name, so it needs that one.
		}
		if market.pkg != at.pkg && slices.Contains(market.folders, at.folder) {
			values["visibility"] = buildfile.List([]string{"//visibility:public"})
		}
	}
	return at.add("agent_plugin", at.freeName(wanted, "plugin"), values)
}

// encodedEntries is the source of a dict whose values are JSON. A path in place of the object gives none.
func encodedEntries(object json.RawMessage) string {
	var entries map[string]any
	_ = json.Unmarshal(object, &entries)
	encoded := map[string]string{}
	for name, value := range entries {
		content, _ := json.Marshal(value) // The value came from JSON.
		encoded[name] = string(content)
	}
	return buildfile.Dict(encoded)
}

// marketplace is a catalogue in its place.
type marketplace struct {
	site
	catalogue
	folders []string // folders holds the marketplace's plugins in this workspace.
	omitted []string // These name the entries that have no folder of their own.
}

// readMarketplace adds the catalogue's plugins to entries, by folder.
func (at site) readMarketplace(entries map[string]entry) *marketplace {
	m := &marketplace{site: at}
	if err := at.readJSON(path.Join(at.folder, marketplaceFile), &m.catalogue); err != nil {
		at.leaveOut("%s: %v", marketplaceFile, err)
		return m
	}
	for _, listed := range m.Plugins {
		source, _ := listed.Source.(string)
		if source != "" && !strings.HasPrefix(source, ".") {
			source = path.Join(m.Metadata.PluginRoot, source)
		}
		folder := path.Join(at.folder, source)
		if folder == "." {
			folder = ""
		}
		info, err := os.Stat(at.onDisk(folder))
		isFolder := source != "" && !within(folder, "..") && err == nil && info.IsDir() && !withinAny(folder, at.found.ignoredByBazel)
		if !isFolder || slices.Contains(m.folders, folder) || folder == at.folder && !slices.Contains(at.found.plugins, folder) {
			m.omitted = append(m.omitted, listed.Name)
			continue
		}
		entries[folder] = listed
		m.folders = append(m.folders, folder)
	}
	return m
}

// plan writes the marketplace's target. An existing target gets only new plugins, so that a plugin that was taken out stays out.
func (m *marketplace) plan(labels map[string]string, isNew map[string]bool) {
	existing := m.file.RulesOf("agent_marketplace")
	if named := slices.IndexFunc(existing, func(rule *build.Rule) bool { return rule.Name() == m.Name }); named >= 0 {
		existing = existing[named : named+1]
	} else if m.prefix != "" {
		existing = nil
	}
	var plugins []string
	for _, folder := range m.folders {
		if labels[folder] != "" && (len(existing) == 0 || isNew[folder]) {
			plugins = append(plugins, strings.Replace(labels[folder], "//"+m.pkg+":", ":", 1))
		}
	}
	switch {
	case len(existing) > 0 && plugins == nil:
	case len(existing) > 0:
		list, isLiteral := existing[0].Attr("plugins").(*build.ListExpr)
		if !isLiteral {
			m.Findings.Add(finding.NoTarget, "the plugins of %s are computed; add %s by hand", existing[0].Name(), text.List(plugins))
			return
		}
		for _, label := range plugins {
			if !slices.Contains(stringsIn(existing[0], "plugins"), label) {
				list.List = append(list.List, &build.StringExpr{Value: label})
			}
		}
	case plugins == nil:
		if m.omitted != nil {
			m.Progress("no plugin of the marketplace " + m.Name + " has a folder of its own here, so it gets no target")
		}
	case m.freeName(m.Name, "marketplace") != m.Name:
		m.leaveOut("the marketplace's name, %q, is taken or cannot be a target's; write its agent_marketplace by hand", m.Name)
	default:
		m.add("agent_marketplace", m.Name, buildfile.Attributes{
			"owner": buildfile.Literal(cmp.Or(m.Owner.Name, m.Name)), "plugins": buildfile.List(plugins),
			"description": buildfile.Optional(cmp.Or(m.Description, m.Metadata.Description), ""),
		})
		if m.omitted != nil {
			m.Findings.Add(finding.NoTarget, "the marketplace %s lacks %d plugin%s with no folder of their own here, such as %s; add each as an external_plugin",
				m.Name, len(m.omitted), text.Plural(len(m.omitted)), m.omitted[0])
		}
	}
}

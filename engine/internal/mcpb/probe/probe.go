// Package probe installs a bundle in a scratch folder, starts its server as a
// host would, and holds the server's tools to the manifest.
package probe

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

// Options is what the host's user would provide.
type Options struct {
	UserConfig map[string][]string
	Timeout    time.Duration // for starting and listing the tools
	Findings   *finding.List
}

// Outcome is what a server that agrees with its manifest said.
type Outcome struct {
	Server   string   `json:"server"`
	Version  string   `json:"version"`
	Protocol string   `json:"protocol"`
	Tools    []string `json:"tools"`
	Warnings []string `json:"warnings"`
}

// Run tries the bundle. It runs the bundle's code, with the caller's rights.
func Run(ctx context.Context, bundle *mcpb.Reader, options Options) (*Outcome, error) {
	m, err := bundle.Manifest()
	if err != nil {
		return nil, err
	}
	platform := strings.Replace(runtime.GOOS, "windows", manifest.Windows, 1)
	if !m.RunsOn(platform) {
		return nil, fmt.Errorf("the bundle is for %s, and this machine is %s; try it there", strings.Join(m.Platforms(), " and "), platform)
	}
	scratch, err := os.MkdirTemp("", "agentpack-mcpb-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	// The space is there because it is in the real place, "Application Support".
	installed, err := filepath.Abs(filepath.Join(scratch, "installed bundle"))
	if err != nil {
		return nil, err
	}
	launch, err := m.Expand(m.LaunchOn(platform), hostVariables(installed), options.UserConfig)
	if err != nil {
		return nil, err
	}
	if _, err := bundle.Unpack(ctx, installed, false); err != nil {
		return nil, err
	}
	if own := filepath.Join(installed, launch.Command); filepath.IsLocal(launch.Command) && isFile(own) {
		launch.Command = own
	}
	outcome, err := ask(ctx, launch, options.Timeout)
	if err != nil {
		return nil, err
	}
	outcome.compare(m, options.Findings)
	outcome.Warnings = options.Findings.Warnings()
	return outcome, options.Findings.Err()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func hostVariables(installed string) map[string]string {
	home, err := os.UserHomeDir()
	if err != nil {
		home = filepath.Dir(installed)
	}
	separator := string(filepath.Separator)
	return map[string]string{
		"__dirname": installed, "pathSeparator": separator, "/": separator, "HOME": home,
		"DESKTOP": filepath.Join(home, "Desktop"), "DOCUMENTS": filepath.Join(home, "Documents"), "DOWNLOADS": filepath.Join(home, "Downloads"),
	}
}

func (o *Outcome) compare(m *manifest.Manifest, findings *finding.List) {
	without := func(names, others []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
	}
	if missing := without(m.ToolNames(), o.Tools); len(missing) > 0 {
		findings.Add(finding.ToolsDiffer, "the manifest lists tools that the server lacks: %s; remove them from the manifest", strings.Join(missing, ", "))
	}
	switch extra := without(o.Tools, m.ToolNames()); {
	case len(extra) == 0 || m.ToolsGenerated:
	case m.Tools == nil:
		findings.Add(finding.ToolsNotListed, "the manifest lists no tools, so there was nothing to compare, and users see none before installing")
	default:
		findings.Add(finding.ToolsDiffer, "the server has tools that the manifest lacks: %s; list them, or set tools_generated", strings.Join(extra, ", "))
	}
}

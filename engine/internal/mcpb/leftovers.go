package mcpb

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// installerState is what package managers note in node_modules about one installation.
var installerState = []string{".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", ".pnpm-workspace-state.json", ".pnpm-workspace-state-v1.json"}

func isInstallerState(file string) bool {
	return slices.Contains(installerState, path.Base(file)) && path.Base(tree.Parent(file)) == modules
}

// developerSettings is where agents, editors and package managers keep one person's servers,
// variables and tokens. A file of such a name counts in any folder.
var developerSettings = map[string][]string{
	"": {
		".mcp.json", ".claude.json", "CLAUDE.local.md", "claude_desktop_config.json", "cline_mcp_settings.json", "opencode.json", "opencode.jsonc",
		".aider.conf.yml", ".aider.chat.history.md", ".aider.input.history", ".envrc", ".dev.vars", ".npmrc", ".yarnrc.yml", "mise.local.toml", ".mise.local.toml",
	},
	".claude":   {"settings.json", "settings.local.json"},
	".codex":    {"config.toml"},
	".gemini":   {"settings.json"},
	".qwen":     {"settings.json"},
	".zed":      {"settings.json", "debug.json"},
	".vscode":   {"mcp.json", "settings.json", "launch.json"},
	".idea":     {"workspace.xml", "dataSources.local.xml"},
	".continue": {"config.json", "config.yaml"},
	".cursor":   {"mcp.json"},
	".roo":      {"mcp.json"},
	".kilocode": {"mcp.json"},
	".amazonq":  {"mcp.json"},
	".windsurf": {"mcp.json", "mcp_config.json"},
}

// IsDeveloperSettings reports whether a tool keeps its user's servers, variables or tokens in a file of this name.
func IsDeveloperSettings(file string) bool {
	folder, name := path.Split(file)
	return slices.Contains(developerSettings[""], name) || slices.Contains(developerSettings[path.Base(folder)], name) ||
		strings.HasSuffix(file, ".kiro/settings/mcp.json")
}

// leftoverReason says why the default exclusions leave out a path that the official
// packer's patterns keep, or nothing.
func leftoverReason(name string) string {
	switch {
	case IsDeveloperSettings(name):
		return "the rule for a developer's own settings"
	case !strings.ContainsAny(path.Base(name)[:1], "._"):
	case isInstallerState(name):
		return "the rule for an installer's own state"
	case path.Base(name) != ".git" && action.VersionControlOf(path.Base(name)) != "": // The patterns have .git.
		return "the rule for version control"
	}
	return ""
}

// checkLeftovers finds what a working folder collects and a bundle is better without.
func (b *bundle) checkLeftovers() {
	const officialLimit = 0xffff
	if len(b.entries) >= officialLimit {
		b.Findings.Notef(finding.TooManyMembers, "with %d files the bundle needs zip64, which the official `mcpb unpack` cannot read; leave some out, or compile the server into one file", len(b.entries))
	}
	leaveOut := b.spell("add it to `exclude`", "add it to .mcpbignore")
	bytecode := ""
	for _, entry := range b.entries {
		if b.isDownloaded(entry.Path) {
			continue
		}
		switch folder := tree.Parent(entry.Path); {
		case action.VersionControlOf(entry.Path) != "":
			b.Findings.Notef(finding.VersionControlFolder, "%s belongs to version control, and may hold credentials and the whole history; %s",
				action.VersionControlOf(entry.Path), leaveOut)
		case b.isOwn(entry.Path) && IsDeveloperSettings(entry.Path):
			b.Findings.Notef(finding.DeveloperSettings, "%s has a developer's own settings, in which people keep passwords and tokens; %s", entry.Path, leaveOut)
		case folder == "" && IsBundleName(entry.Path):
			b.Findings.Notef(finding.OutputAsInput, "%s is a bundle, as `agentpack mcpb pack` writes one, so each bundle would hold the one before; %s", entry.Path, leaveOut)
		case isInstallerState(entry.Path):
			b.Findings.Notef(finding.InstallerLeftover, "%s differs from one installation to the next, and so will the digest; %s", entry.Path, leaveOut)
		case path.Base(entry.Path) == "pyvenv.cfg" && folder != "":
			instead := `, and pack the dependencies from a lock file or use the server type "uv"`
			if b.manifest.Server.Type == "uv" {
				instead = ", since the host makes its own"
			}
			b.Findings.Notef(finding.VirtualEnvironment, "%s/ is a virtual environment, which points at this machine's Python; leave it out (%s)%s",
				folder, leaveOut, instead)
		case bytecode == "" && strings.HasSuffix(folder, "__pycache__"):
			bytecode = entry.Path
		case path.Base(folder) == "bin" && !b.hasFile(path.Join(tree.Parent(folder), "pyvenv.cfg")) && b.isPipScript(entry.Path):
			b.Findings.Notef(finding.InstallerLeftover, "%s/ has scripts that pip wrote for this machine's Python, and each package's RECORD has their hashes, "+
				"so the digest will differ between machines; pack from a lock file, or leave out both", folder)
		}
	}
	if bytecode != "" {
		b.Findings.Notef(finding.Bytecode, "bytecode such as %s records file times, so the digest will differ between machines; leave out __pycache__", bytecode)
	}
	if b.manifest.Server.Type == "uv" && b.hasFolder("server/lib") {
		b.Findings.Notef(finding.UVWithPackages, "a uv server gets its dependencies from the host; leave out server/lib/")
	}
}

// isOwn reports whether a file is the user's, and not one of a published package.
func (b *bundle) isOwn(file string) bool {
	return b.locked[file].IsLocal || !isInstalled(file) && !strings.Contains(file, "site-packages/") && !b.isDownloaded(file)
}

// isPipScript knows the starter that pip and uv write for a package's command.
func (b *bundle) isPipScript(file string) bool {
	if path.Ext(file) != "" || isInstalled(file) {
		return false
	}
	source, _ := b.file(file)
	content, _ := source.Read(4 << 10) // A starter is short, and packing reports a file that cannot be read.
	return bytes.HasPrefix(content, []byte("#!/")) && !bytes.HasPrefix(content, []byte("#!/usr/bin/env ")) && bytes.Contains(content, []byte("sys.argv[0] = "))
}

package mcpb

import (
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

// checkNames refuses paths that the file systems of the bundle's platforms cannot hold.
func (b *bundle) checkNames() {
	onWindows := b.manifest.RunsOn(manifest.Windows)
	checked := "" // the previous file's folder: sorted paths share most of theirs
	for _, entry := range b.entries {
		if len(entry.Path) > 1 && entry.Path[1] == ':' {
			b.findings.Faultf("%q reads as a drive letter, for which installers refuse the bundle; rename it", entry.Path)
			continue
		}
		rest, shared := strings.CutPrefix(entry.Path, checked)
		if !shared {
			rest = entry.Path
		}
		checked = entry.Path[:strings.LastIndexByte(entry.Path, '/')+1]
		end := len(entry.Path) - len(rest) - 1
		for name := range strings.SplitSeq(rest, "/") {
			end += 1 + len(name)
			if len(name) > 255 {
				b.findings.Faultf("%q has a name of over 255 bytes; shorten it", entry.Path[:end])
			} else if fault := portable.WindowsFault(name); fault != "" && onWindows {
				b.findings.Notef(finding.NameNotPortable, "Windows cannot hold %q, since %s; rename it, or list the platforms without win32", entry.Path[:end], fault)
			}
		}
	}
	if onWindows || b.manifest.RunsOn(manifest.Darwin) {
		for _, fault := range portable.Twins(b.entries) {
			b.findings.Notef(finding.NameNotPortable, "%v", fault)
		}
	}
}

// checkLeftovers warns of what a working folder collects and a bundle is better without.
func (b *bundle) checkLeftovers() {
	const officialLimit = 0xffff
	if len(b.entries) >= officialLimit {
		b.findings.Notef(finding.TooManyMembers, "with %d files the bundle needs zip64, which the official `mcpb unpack` and some hosts cannot read", len(b.entries))
	}
	bytecode := ""
	for _, entry := range b.entries {
		if strings.HasSuffix(entry.Path, "/pyvenv.cfg") {
			b.findings.Notef(finding.VirtualEnvironment, "%s/ is a virtual environment, which points at this machine's Python; "+
				`leave it out, and use "pip install --target" or the server type "uv"`, folderOf(entry.Path))
		}
		if bytecode == "" && strings.HasSuffix(folderOf(entry.Path), "__pycache__") {
			bytecode = entry.Path
		}
	}
	if bytecode != "" {
		b.findings.Notef(finding.Bytecode, "bytecode such as %s records file times, so the digest will differ between machines; leave out __pycache__", bytecode)
	}
	if b.manifest.Server.Type == "uv" && b.hasFolder("server/lib") {
		b.findings.Notef(finding.UVWithPackages, "a uv server gets its dependencies from the host; leave out server/lib/")
	}
}

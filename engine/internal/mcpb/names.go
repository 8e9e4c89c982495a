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
			b.Findings.Faultf("%q reads as a drive letter, for which installers refuse the bundle; rename it", entry.Path)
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
				b.Findings.Faultf("%q has a name of over 255 bytes; shorten it", entry.Path[:end])
			} else if fault := portable.WindowsFault(name); fault != "" && onWindows {
				b.Findings.Notef(finding.NameNotPortable, "Windows cannot hold %q, since %s; rename it, or list the platforms without win32", entry.Path[:end], fault)
			}
		}
	}
	if onWindows || b.manifest.RunsOn(manifest.Darwin) {
		for _, fault := range portable.Twins(b.entries) {
			b.Findings.Notef(finding.NameNotPortable, "%v", fault)
		}
	}
}

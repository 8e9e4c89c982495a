package mcpb

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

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
			} else if fault := windowsFault(name); fault != "" && onWindows {
				b.findings.Faultf("Windows cannot hold %q, since %s; rename it, or list the platforms without win32", entry.Path[:end], fault)
			}
		}
	}
	if onWindows || b.manifest.RunsOn(manifest.Darwin) {
		b.checkTwins()
	}
}

func windowsFault(name string) string {
	for i := range len(name) {
		switch c := name[i]; {
		case c < ' ', c == '<', c == '>', c == ':', c == '"', c == '|', c == '?', c == '*':
			return fmt.Sprintf("it has %q in it", c)
		}
	}
	if last := name[len(name)-1]; last == '.' || last == ' ' {
		return "it ends in a dot or a space"
	}
	stem, _, _ := strings.Cut(name, ".")
	if stem = strings.TrimRight(stem, " "); len(stem) != 3 && len(stem) != 4 {
		return ""
	}
	switch device := strings.ToUpper(stem); {
	case device == "CON", device == "PRN", device == "AUX", device == "NUL",
		len(device) == 4 && (device[:3] == "COM" || device[:3] == "LPT") && device[3] >= '1' && device[3] <= '9':
		return device + " names a device"
	}
	return ""
}

// checkTwins finds paths that macOS or Windows takes for one. Two such folders merely merge.
func (b *bundle) checkTwins() {
	report := func(first, second string) {
		b.findings.Faultf("%+q and %+q differ only in case or Unicode form, so one would replace the other; rename one", first, second)
	}
	files := make(map[string]string, len(b.entries))
	for _, entry := range b.entries {
		key := fold(entry.Path)
		if first, taken := files[key]; taken {
			report(first, entry.Path)
		}
		files[key] = entry.Path
	}
	previous := ""
	for _, entry := range b.entries {
		for folder := folderOf(entry.Path); folder != "" && !isBelow(previous, folder); folder = folderOf(folder) {
			if file, taken := files[fold(folder)]; taken {
				report(file, folder+"/")
			}
		}
		previous = entry.Path
	}
}

func isBelow(path, folder string) bool {
	return len(path) > len(folder) && path[len(folder)] == '/' && path[:len(folder)] == folder
}

func fold(path string) string {
	for i := range len(path) {
		if path[i] >= utf8.RuneSelf {
			// Going through upper case also joins letters with two lower cases, such as sigma.
			return strings.ToLower(strings.ToUpper(norm.NFD.String(path)))
		}
	}
	return strings.ToLower(path)
}

// checkLeftovers warns of what a working folder collects and a bundle is better without.
func (b *bundle) checkLeftovers() {
	const officialLimit = 0xffff
	if len(b.entries) >= officialLimit {
		b.findings.Warnf("with %d files the bundle needs zip64, which the official `mcpb unpack` and some hosts cannot read", len(b.entries))
	}
	bytecode := ""
	for _, entry := range b.entries {
		if strings.HasSuffix(entry.Path, "/pyvenv.cfg") {
			b.findings.Warnf("%s/ is a virtual environment, which points at this machine's Python; "+
				`leave it out, and use "pip install --target" or the server type "uv"`, folderOf(entry.Path))
		}
		if bytecode == "" && strings.HasSuffix(folderOf(entry.Path), "__pycache__") {
			bytecode = entry.Path
		}
	}
	if bytecode != "" {
		b.findings.Warnf("bytecode such as %s records file times, so the digest will differ between machines; leave out __pycache__", bytecode)
	}
	if b.manifest.Server.Type == "uv" && b.hasFolder("server/lib") {
		b.findings.Warnf("a uv server gets its dependencies from the host; leave out server/lib/")
	}
}

package mcpb

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

// command is a member that a host runs as a program.
type command struct{ path, platform string }

// checkReferences resolves every path of the manifest against what ships.
func (b *bundle) checkReferences() {
	m := b.manifest
	b.checkEntryPoint()
	for _, platform := range m.Platforms() {
		launch := m.LaunchOn(platform)
		b.checkCommand(platform, launch.Command)
		b.checkArguments(launch)
		for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
			// The server may well create what a variable names, so this is no fault.
			for _, missing := range b.missingBelowDirname(launch.Env[name], ":;") {
				b.Findings.Notef(finding.EnvPathMissing, "env.%s names %s, which %s", name, missing, b.absence(missing))
			}
		}
	}
	if m.Icon != "" {
		b.checkIcon()
	}
	for _, icon := range m.Icons {
		b.checkAsset("the icon", icon.Src)
	}
	for _, screenshot := range m.Screenshots {
		if member, _ := manifest.MemberPath(screenshot); screenshot != "" && b.hasFolder(member) {
			b.Findings.Notef(finding.ScreenshotIsFolder, "the screenshot %s is a folder, which hosts do not show; list its images", member)
		} else {
			b.checkAsset("the screenshot", screenshot)
		}
	}
	if resources := m.Localization.Resources; resources != "" {
		folder, _ := manifest.MemberPath(path.Dir(resources[:strings.Index(resources, "${")] + "x"))
		if !b.hasFolder(folder) {
			b.Findings.Notef(finding.LocalesMissing, "localization.resources is %q, but the bundle has no folder %s", resources, folder)
		}
	}
	if m.Server.Type == "uv" && !b.hasFile("pyproject.toml") {
		b.Findings.Faultf("a uv server is installed from pyproject.toml, which %s", b.absence("pyproject.toml"))
	}
}

// member resolves a path that is relative to the bundle.
func (b *bundle) member(what, written string) (string, bool) {
	member, inside := manifest.MemberPath(written)
	if !inside || written == "" || strings.Contains(member, "${") {
		b.Findings.Faultf("%s %q must be a path inside the bundle, relative to its top and without variables", what, written)
		return "", false
	}
	return member, true
}

func (b *bundle) checkEntryPoint() {
	server := b.manifest.Server
	member, ok := b.member("the entry point", strings.TrimPrefix(server.EntryPoint, manifest.Dirname+"/"))
	if !ok {
		return
	}
	isProgram := server.Type == "binary"
	switch {
	case b.hasFile(member) && isProgram:
		b.commands = append(b.commands, command{path: member})
	case b.hasFile(member), isProgram && b.manifest.RunsOn(manifest.Windows) && b.hasFile(member+".exe"):
	case b.isLaunched(member):
		b.Findings.Notef(finding.EntryPointMissing, "the entry point %s %s%s", member, b.absence(member), b.compileAdvice())
	default:
		b.Findings.Notef(finding.EntryPointUnused, "the command does not start the entry point %s, which %s", member, b.absence(member))
	}
}

// compileAdvice is for a missing script, which may be one that nobody has compiled.
func (b *bundle) compileAdvice() string {
	isSource := func(entry tree.Entry) bool { return path.Ext(entry.Path) == ".ts" && !isInstalled(entry.Path) }
	if b.compiler != nil || !slices.ContainsFunc(b.entries, isSource) {
		return ""
	}
	return ", or compile TypeScript with " + b.spell("typescript_build", "--from-lock")
}

// isLaunched reports whether the command or an argument names a path, on any platform.
func (b *bundle) isLaunched(member string) bool {
	return slices.ContainsFunc(b.manifest.Platforms(), func(platform string) bool {
		launch := b.manifest.LaunchOn(platform)
		return slices.ContainsFunc(append([]string{launch.Command}, launch.Args...), func(word string) bool {
			cleaned, _ := manifest.MemberPath(word)
			return strings.Contains(cleaned, member)
		})
	})
}

func (b *bundle) checkCommand(platform, written string) {
	rest, anchored := strings.CutPrefix(written, manifest.Dirname)
	if anchored {
		rest = "." + rest
	}
	member, inside := manifest.MemberPath(rest)
	switch {
	case strings.TrimSpace(written) == "":
		b.Findings.Faultf("the command is empty")
		return
	case strings.Contains(member, "${"):
		return // it depends on the user's settings
	case anchored && !inside:
		b.Findings.Faultf("the command %q leads out of the bundle", written)
		return
	case !inside:
		b.refuseHome("the command", written)
		return
	}
	// Hosts add .exe on Windows.
	if platform == manifest.Windows && b.hasFile(member+".exe") {
		member += ".exe"
	}
	onPath := !anchored && !strings.ContainsAny(written, `/\`)
	switch {
	case onPath && strings.Contains(written, " "):
		b.Findings.Faultf("the command %q is not split into words by hosts; move the rest to args", written)
	case onPath && (b.manifest.Server.Type != "binary" || !b.hasFile(member)):
	case !b.hasFile(member):
		b.Findings.Notef(finding.CommandMissing, "the command %s %s", member, b.absence(member))
	default:
		b.commands = append(b.commands, command{member, platform})
		if environment := path.Dir(path.Dir(member)); b.hasFile(path.Join(environment, "pyvenv.cfg")) {
			b.Findings.Notef(finding.CommandInVirtualEnvironment, "the command %s lies in a virtual environment, which needs this machine's Python; "+
				`start python3 with the packages of a lock file, or use the server type "uv"`, member)
		}
		if !anchored {
			b.noteRelative(finding.RelativePath, "the command", written)
		}
	}
}

func (b *bundle) checkArguments(launch manifest.Launch) {
	// `uv run --directory ${__dirname}` and its like give relative paths a meaning.
	entersBundle := slices.ContainsFunc(launch.Args, func(argument string) bool {
		rest, ok := strings.CutPrefix(strings.TrimPrefix(argument, "--directory="), manifest.Dirname)
		member, _ := manifest.MemberPath("." + rest)
		return ok && b.hasFolder(member)
	})
	for i, argument := range launch.Args {
		// After -c comes a script, in which a path ends where a word does.
		ends := ""
		if i > 0 && slices.Contains([]string{"-c", "-lc", "/c", "-e"}, launch.Args[i-1]) {
			ends = " \"';&|)"
		}
		for _, missing := range b.missingBelowDirname(argument, ends) {
			b.Findings.Notef(finding.ArgumentMissing, "the argument %q names %s, which %s", argument, missing, b.absence(missing))
		}
		member, inside := manifest.MemberPath(argument)
		isScript := i == 0 && !strings.HasPrefix(argument, "-") && slices.Contains([]string{".js", ".mjs", ".cjs", ".py"}, path.Ext(member))
		switch {
		case !inside && isScript:
			b.refuseHome("the script", argument)
		case !inside || entersBundle || strings.Contains(member, "${"):
		case b.hasFile(member) && isScript && (launch.Command == "node" || manifest.IsPython(launch.Command)):
			b.noteRelative(finding.RelativeScript, "the script", argument)
		case b.hasFile(member):
			b.noteRelative(finding.RelativePath, "the argument", argument)
		case isScript && launch.Command != "npx":
			b.Findings.Notef(finding.ArgumentMissing, "the argument %s %s", member, b.absence(member))
		}
	}
}

// homePattern captures the name of a home folder's owner.
var homePattern = regexp.MustCompile(`^(?:/home|(?:[a-z]:)?/users)/([^/]+)/`)

func (b *bundle) refuseHome(what, written string) {
	cleaned, _ := manifest.MemberPath(strings.ToLower(written))
	if match := homePattern.FindStringSubmatch(cleaned); match != nil && !slices.Contains([]string{"linuxbrew", "shared", "public"}, match[1]) {
		b.Findings.Notef(finding.CommandInHome, "%s %q lies in one person's home folder, which other machines lack; name a program on PATH, or a file below %s",
			what, written, manifest.Dirname)
	}
}

func (b *bundle) noteRelative(kind *finding.Kind, what, written string) {
	b.Findings.Notef(kind, "%s %q is relative, but hosts need not start a server in its folder; write %s/%s",
		what, written, manifest.Dirname, strings.TrimPrefix(written, "./"))
}

// missingBelowDirname lists the paths after each ${__dirname} in text that do not
// ship. A path stops at any of the characters in ends.
func (b *bundle) missingBelowDirname(text, ends string) []string {
	var missing []string
	for _, rest := range strings.Split(text, manifest.Dirname)[1:] {
		if end := strings.IndexAny(rest, ends); end >= 0 {
			rest = rest[:end]
		}
		member, _ := manifest.MemberPath("." + rest)
		if !strings.Contains(member, "${") && !b.hasFile(member) && !b.hasFolder(member) {
			missing = append(missing, member)
		}
	}
	return missing
}

func isWebAddress(s string) bool {
	return strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://")
}

func (b *bundle) checkAsset(what, written string) (string, bool) {
	if isWebAddress(written) {
		return "", false
	}
	member, ok := b.member(what, written)
	if ok && !b.hasFile(member) {
		b.Findings.Notef(finding.ImageMissing, "%s %s %s", what, member, b.absence(member))
		return "", false
	}
	return member, ok
}

func (b *bundle) checkIcon() {
	if isWebAddress(b.manifest.Icon) {
		b.Findings.Notef(finding.IconIsURL, "the icon %s is a URL, which Claude Desktop does not load; ship a PNG file", b.manifest.Icon)
	}
	member, ok := b.checkAsset("the icon", b.manifest.Icon)
	if !ok {
		return
	}
	source, _ := b.file(member)
	if content, err := read(member, source, 32<<20); err != nil {
		b.Findings.Faultf("the icon: %v", err)
	} else if !bytes.HasPrefix(content, []byte("\x89PNG\r\n\x1a\n")) {
		b.Findings.Faultf("the icon %s is not a PNG file; convert it", member)
	}
}

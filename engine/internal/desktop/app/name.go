package app

import (
	"path"
	"regexp"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
)

const maxDerivedNameLength = 48

var (
	nameWord = regexp.MustCompile(`[a-z0-9]+`)
	// reverseDNS matches an id such as org.xfce.mousepad, and captures its last part.
	reverseDNS = regexp.MustCompile(`^(?:[a-z][a-z0-9_-]*\.){2,}([^.]*)$`)
)

// NameOf derives a portable name from a desktop entry's id or a program.
func NameOf(idOrProgram string) string {
	words := nameWord.FindAllString(essence(strings.ToLower(path.Base(idOrProgram))), -1)
	name := strings.Join(words, "-")
	name = strings.TrimSuffix(name[:min(len(name), maxDerivedNameLength)], "-")
	switch {
	case name == "":
		return "app"
	case portable.CheckName(name) != nil:
		return "app-" + name
	}
	return name
}

// DeclaredName is the environment's name for a desktop_app.
func DeclaredName(command []string, packageName string) string {
	if program, _ := ProgramIndex(command); program >= 0 {
		return NameOf(command[program])
	}
	return NameOf(packageName)
}

// essence takes an id in lower case, and drops a reverse-DNS prefix, or else a version at the end.
func essence(id string) string {
	if match := reverseDNS.FindStringSubmatch(id); match != nil {
		return match[1]
	}
	if cut := strings.LastIndexAny(id, "-_"); cut > 0 && capture.IsVersion(id[cut+1:]) {
		return id[:cut]
	}
	return id
}

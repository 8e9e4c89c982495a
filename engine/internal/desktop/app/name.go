package app

import (
	"path"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
)

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyz"

	maxDerivedNameLength = 48
)

func madeOf(s, alphabet string) bool { return strings.Trim(s, alphabet) == "" }

// NameOf derives a portable name from a desktop entry's id or a program.
func NameOf(idOrProgram string) string {
	words := strings.FieldsFunc(strings.ToLower(essence(path.Base(idOrProgram))), func(r rune) bool {
		return !strings.ContainsRune(letters+digits, r)
	})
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

// essence drops a reverse-DNS prefix, or else a version at the end.
func essence(id string) string {
	parts := strings.Split(id, ".")
	reverseDNS := len(parts) >= 3
	for _, part := range parts[:len(parts)-1] {
		part = strings.ToLower(part)
		reverseDNS = reverseDNS && part != "" && madeOf(part[:1], letters) && madeOf(part, letters+digits+"_-")
	}
	if reverseDNS {
		return parts[len(parts)-1]
	}
	if cut := strings.LastIndexAny(id, "-_"); cut > 0 && capture.IsVersion(id[cut+1:]) {
		return id[:cut]
	}
	return id
}

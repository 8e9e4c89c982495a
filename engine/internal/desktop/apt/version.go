package apt

import (
	"fmt"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
)

// parseRequest splits "name" or "name=version". option names where it comes from.
func parseRequest(option, request string) (name, version string, err error) {
	name, version, hasVersion := strings.Cut(request, "=")
	if err = deb.CheckName(name); err == nil && hasVersion {
		err = deb.CheckVersion(version)
	}
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", option, err)
	}
	return name, version, nil
}

func nameOf(request string) string {
	name, _, _ := strings.Cut(request, "=")
	return name
}

// Request is the application's package as a user writes it: "name" or "name=version".
func (in *Install) Request() string {
	if in.Version == "" {
		return in.Package
	}
	return in.Package + "=" + in.Version
}

// VersionNote says which version of the application is installed where no lock decides.
func (in *Install) VersionNote() string {
	var note string
	switch {
	case in.File != nil:
		note = "that of the .deb file, which its SHA-256 pins"
	case in.Version != "":
		note = in.Version + ", or the installation fails"
	default:
		note = "not pinned, so the newest on offer when the image is built"
	}
	if in.RecordedVersion != "" {
		note += "; it was recorded with " + in.RecordedVersion
	}
	return note
}

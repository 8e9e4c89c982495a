// Package registry writes the server.json by which the MCP registry lists a bundle.
package registry

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

const (
	schema = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
	// maxText is the most characters that the schema allows in a title or a description.
	maxText = 100
)

var namePattern = regexp.MustCompile(`^[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+$`)

// Release is a bundle as it is published.
type Release struct {
	Manifest *manifest.Manifest
	Sum      tree.Sum
	URL      string // {version} in it stands for the bundle's version.

	// These two may be empty, for those of the earlier file or of the manifest.
	Name, Description string
}

type entry struct {
	RegistryType string `json:"registryType"`
	Identifier   string `json:"identifier"`
	FileSha256   string `json:"fileSha256"`
	Transport    any    `json:"transport"`
}

// ServerJSON lists a release in an earlier server.json, which may be empty. What else
// that says is kept, but for the bundles of another version.
func ServerJSON(earlier []byte, release Release) ([]byte, error) {
	var file struct {
		Schema                                        string `json:"$schema"`
		Name, Description, Title, Version, WebsiteURL string
		Packages                                      []json.RawMessage
	}
	earlier, err := text.Decode(earlier)
	if len(earlier) == 0 {
		earlier = []byte("{}")
	}
	if err := cmp.Or(err, json.Unmarshal(earlier, &file)); err != nil {
		return nil, fmt.Errorf("the earlier file is not a server.json: %w", err)
	}
	m := release.Manifest
	name, description := cmp.Or(release.Name, file.Name), cmp.Or(release.Description, file.Description, m.Description)
	address := strings.ReplaceAll(release.URL, "{version}", m.Version)
	if err := check(name, description, address); err != nil {
		return nil, err
	}
	packages := slices.DeleteFunc(file.Packages, func(encoded json.RawMessage) bool {
		var other entry
		return json.Unmarshal(encoded, &other) == nil && other.RegistryType == "mcpb" && (file.Version != m.Version || other.Identifier == address)
	})
	added, err := text.JSON(entry{"mcpb", address, release.Sum.Hex(), map[string]string{"type": "stdio"}})
	if err != nil {
		return nil, err
	}
	var edits []manifest.Edit
	set := func(key, value string) {
		if value != "" {
			edits = append(edits, manifest.Edit{Path: []string{key}, Value: value})
		}
	}
	set("$schema", cmp.Or(file.Schema, schema))
	set("name", name)
	if utf8.RuneCountInString(m.DisplayName) <= maxText {
		set("title", cmp.Or(file.Title, m.DisplayName))
	}
	set("description", description)
	set("version", m.Version)
	set("websiteUrl", cmp.Or(file.WebsiteURL, m.Homepage))
	return manifest.Apply(earlier, append(edits, manifest.Edit{Path: []string{"packages"}, Value: append(packages, added)})...)
}

func check(name, description, address string) error {
	var faults []error
	if !namePattern.MatchString(name) {
		faults = append(faults, fmt.Errorf("the registry's name for the server is %q; give one such as io.github.USER/SERVER with --name", name))
	}
	if length := utf8.RuneCountInString(description); length == 0 || length > maxText {
		faults = append(faults, fmt.Errorf("the description has %d characters, and the registry takes 1 to %d; give another with --description", length, maxText))
	}
	if !isRelease(address) || !strings.Contains(strings.ToLower(address), "mcp") {
		faults = append(faults, errors.New(`the registry takes only a file of a release on GitHub or GitLab, with "mcp" in its address; give --url as `+
			"https://github.com/OWNER/REPO/releases/download/TAG/FILE.mcpb or https://gitlab.com/GROUP/PROJECT/-/releases/TAG/downloads/FILE.mcpb"))
	}
	return errors.Join(faults...)
}

// releasePaths has the hosts that the registry takes bundles from, each with the paths of its releases' files.
var releasePaths = map[string]*regexp.Regexp{
	"github.com": regexp.MustCompile(`^/[[:alnum:]](?:[[:alnum:]-]{0,37}[[:alnum:]])?/[\w.-]+/releases/download/[^/]+/[^/]+$`),
	"gitlab.com": regexp.MustCompile(`^(?:/[\w.-]+)+/-/(?:releases/[^/]+/downloads/[^/]+|package_files/\d+/download)$`),
}

func isRelease(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" || parsed.User != nil {
		return false
	}
	paths := releasePaths[strings.TrimPrefix(strings.ToLower(parsed.Host), "www.")]
	return paths != nil && paths.MatchString(parsed.Path)
}

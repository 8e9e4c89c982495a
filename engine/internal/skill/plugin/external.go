package plugin

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

var (
	fullCommit = regexp.MustCompile(`^[0-9a-f]{40}$`)
	// scpAddress is Git's short form of an address for SSH.
	scpAddress = regexp.MustCompile(`^[\w.-]+@[\w.-]+:\S+$`)
)

// externalSpec is what rules/private/external_plugin.bzl describes.
type externalSpec struct {
	Label       string `json:"label"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Repository  string `json:"repository"`
	Commit      string `json:"commit"`
	Path        string `json:"path"`
}

// entry is the plugin's entry in the catalogue, by which hosts clone it themselves.
func (spec externalSpec) entry() (listed, error) {
	if skill.CheckFolderName(spec.Name) != nil {
		return listed{}, fmt.Errorf("%q cannot name a plugin; set plugin_name to the name in its manifest", spec.Name)
	}
	if !fullCommit.MatchString(spec.Commit) {
		return listed{}, fmt.Errorf("commit is %q, but only a whole commit keeps others from changing what your users run; write the 40 digits that `git ls-remote` prints", spec.Commit)
	}
	if err := checkRepository(spec.Repository); err != nil {
		return listed{}, err
	}
	source := object{"source": "url", "url": spec.Repository, "sha": spec.Commit}
	if folder := path.Clean(spec.Path); folder != "." {
		if err := tree.CheckPath(folder); err != nil {
			return listed{}, fmt.Errorf("path: %w; name the plugin's folder within the repository", err)
		}
		source["source"], source["path"] = "git-subdir", folder
	}
	return listed{Name: spec.Name, Description: spec.Description, Source: source}, nil
}

func checkRepository(address string) error {
	if scpAddress.MatchString(address) {
		return nil
	}
	parsed, err := url.Parse(address)
	if strings.Contains(address, "@") && (err != nil || parsed.Scheme != "ssh" || strings.Contains(parsed.User.String(), ":")) {
		return errors.New("repository has a user or a password, which everybody could read in the marketplace; remove it, and let Git ask its own user")
	}
	if err != nil || !slices.Contains([]string{"https", "http", "ssh", "file"}, parsed.Scheme) {
		return fmt.Errorf("repository: %q is no address of Git; write one such as https://git.example.com/team/plugin.git", address)
	}
	return nil
}

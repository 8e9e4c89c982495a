package cli

import (
	"bytes"
	"cmp"
	_ "embed"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/rules"
	"github.com/agentpack/rules_agentpack/starlark"
)

// release is set by tools/release.
var release string

// archivedCommit is filled in by `git archive`, as .gitattributes asks. In a clone it holds a placeholder.
//
//go:embed commit.txt
var archivedCommit string

var (
	commitPattern = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	// pseudoVersion is what Go calls a commit that has no tag.
	pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})(\+dirty)?$`)
)

// identity says what this program was built from.
type identity struct {
	Version  string `json:"version"`
	Commit   string `json:"commit"`   // Commit is empty if the source came with no trace of git.
	Modified bool   `json:"modified"` // The checkout had changes that were not committed.
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func identify() identity {
	id := identity{
		Version: release, Commit: commitPattern.FindString(strings.TrimSpace(archivedCommit)),
		Go: runtime.Version(), Platform: runtime.GOOS + "_" + runtime.GOARCH,
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return id
	}
	id.Version = cmp.Or(id.Version, info.Main.Version)
	for _, setting := range info.Settings {
		// An archive may have been unpacked inside another project's clone.
		if setting.Key == "vcs.revision" && id.Commit == "" {
			id.Commit, id.Modified = setting.Value, strings.HasSuffix(info.Main.Version, "+dirty")
		}
	}
	if match := pseudoVersion.FindStringSubmatch(id.Version); match != nil {
		id.Commit = cmp.Or(id.Commit, match[1])
	}
	return id
}

func (id identity) describeCommit() string {
	switch {
	case id.Commit == "":
		return "an unknown commit"
	case id.Modified:
		return "commit " + id.Commit + " with changes"
	}
	return "commit " + id.Commit
}

// is reports whether a version, or a commit that may be cut short, names this program's source.
func (id identity) is(wanted string) bool {
	if id.Modified {
		return false
	}
	sameCommit := id.Commit != "" && commitPattern.MatchString(wanted) && (strings.HasPrefix(id.Commit, wanted) || strings.HasPrefix(wanted, id.Commit))
	return sameCommit || wanted == strings.TrimPrefix(id.Version, "v")
}

func versionCommand(term *terminal) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the engine's version and commit",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if workspace, err := starlark.Open("."); err == nil {
				warnOfOtherRules(term.findings, workspace)
			}
			id := identify()
			return term.result(id, func() { term.linef("agentpack %s %s %s, from %s", id.Version, id.Go, id.Platform, id.describeCommit()) })
		},
	}
}

// startedByBazel is set for `bazel run`, whose engine is the one that the workspace asks for.
var startedByBazel = os.Getenv(launchVariable) != ""

// warnOfOtherRules adds a finding if Bazel would build the workspace with other rules than this program's.
func warnOfOtherRules(findings *finding.List, workspace *starlark.Workspace) {
	const consequence = "it builds with its own rules, so Bazel may give other digests"
	wanted, id := workspace.WantedRules(), identify()
	switch {
	case startedByBazel:
	case wanted.Path != "":
		checkout := wanted.Path
		if !filepath.IsAbs(checkout) {
			checkout = filepath.Join(workspace.Root(), checkout)
		}
		if name := firstOtherRule(checkout); name != "" {
			findings.Add(finding.RulesDiffer, "%s takes the rules from %s, whose rules/%s is not the one in this agentpack; %s. Install agentpack from that folder",
				wanted.File, wanted.Path, name, consequence)
		}
	case wanted.Version != "" && !id.is(wanted.Version):
		findings.Add(finding.RulesDiffer, "%s asks for rules_agentpack %s, but this agentpack is from %s; %s. Install agentpack from that source",
			wanted.File, wanted.Version, id.describeCommit(), consequence)
	}
}

// firstOtherRule names an embedded file that a checkout has with other content. A file that
// it lacks does not count: the checkout may be absent, and a new rule also changes defs.bzl.
func firstOtherRule(checkout string) (name string) {
	_ = fs.WalkDir(rules.Files, ".", func(path string, _ fs.DirEntry, _ error) error {
		ours, _ := rules.Files.ReadFile(path)
		if theirs, err := os.ReadFile(filepath.Join(checkout, "rules", path)); err == nil && !bytes.Equal(ours, theirs) {
			name = path
			return fs.SkipAll
		}
		return nil
	})
	return name
}

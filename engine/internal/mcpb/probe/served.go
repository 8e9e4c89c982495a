package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/python"
)

// pythonVersions lists, in the order of preference, those that are tried for a project that pins none.
var pythonVersions = []string{"3.12", "3.13", "3.11", "3.14", "3.10", "3.15", "3.9"}

// promiseWhatIsServed edits a draft so that it promises the platforms and the Python that the lock
// can serve, and so that `pack --from-lock` makes the same choice with no flags.
func (in *initializer) promiseWhatIsServed(ctx context.Context, m *manifest.Manifest) (*manifest.Manifest, error) {
	in.Progress("reading the lock for the platforms that it serves")
	wanted, usual, pinned := *in.FromLock, lock.All, ""
	versions := []string{""}
	if m.Server.Type == "python" {
		usual, pinned = python.UsualPlatforms, packages.PinnedPython(in.folder, cmp.Or(wanted.Lock, packages.LockOf(in.folder, true)))
		versions = []string{cmp.Or(wanted.PythonVersion, pinned)}
	}
	if m.Server.Type == "python" && versions[0] == "" {
		versions = slices.DeleteFunc(append([]string{versionOf(ctx, m.LaunchOn(thisPlatform).Command)}, pythonVersions...), func(version string) bool { return version == "" })
	}
	var served []lock.Platform
	var err, firstErr error
	for _, wanted.PythonVersion = range versions {
		if served, err = in.servedPlatforms(ctx, m, wanted); err == nil || ctx.Err() != nil {
			break
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if err != nil {
		return nil, cmp.Or(firstErr, err)
	}
	choices := manifest.Choices{}
	var systems []string
	var edits []manifest.Edit
	for _, platform := range served {
		ofSystem := func(other lock.Platform) bool { return other.System() != platform.System() }
		if !slices.Equal(slices.DeleteFunc(slices.Clone(served), ofSystem), slices.DeleteFunc(slices.Clone(usual), ofSystem)) {
			choices.Platforms = append(choices.Platforms, string(platform))
		}
		systems = append(systems, platform.System())
	}
	if systems = slices.Compact(systems); len(systems) < len(m.Platforms()) || wanted.Platforms != nil {
		edits = append(edits, manifest.Edit{Path: []string{"compatibility", "platforms"}, Value: systems})
	}
	if wanted.PythonVersion != "" {
		promised, err := in.servedPython(ctx, m, wanted, served)
		if err != nil {
			return nil, err
		}
		edits = append(edits, manifest.Edit{Path: []string{"compatibility", "runtimes", "python"}, Value: promised})
	}
	if wanted.PythonVersion != pinned {
		choices.PythonVersion = wanted.PythonVersion
	}
	if choices.Platforms != nil || choices.PythonVersion != "" {
		const firstWithMeta = "0.3"
		edits = append(edits, manifest.Edit{Path: []string{"manifest_version"}, Value: max(m.Format, firstWithMeta)},
			manifest.Edit{Path: []string{"_meta", manifest.ChoicesKey}, Value: choices})
	}
	return edited(m, edits...)
}

// servedPlatforms returns those of the wanted platforms, by default all, for which the lock has every package.
func (in *initializer) servedPlatforms(ctx context.Context, m *manifest.Manifest, wanted packages.Wanted) ([]lock.Platform, error) {
	isChosen := wanted.Platforms != nil
	if !isChosen {
		wanted.Platforms = m.Platforms() // With platforms named, a gap in one stops the download.
	}
	findings := in.quietFindings()
	fetched, err := packages.FetchForFolder(ctx, in.folder, m.Server.Type == "python", wanted, findings)
	if err != nil {
		return nil, err
	}
	defer fetched.Close()
	served := slices.DeleteFunc(slices.Clone(fetched.Platforms), func(platform lock.Platform) bool {
		return slices.ContainsFunc(fetched.Gaps, func(gap lock.Gap) bool { return gap.Platform == platform })
	})
	isUnserved := func(name string) bool {
		return !slices.ContainsFunc(served, func(platform lock.Platform) bool { return name == string(platform) || name == platform.System() })
	}
	if len(served) == 0 || isChosen && slices.ContainsFunc(wanted.Platforms, isUnserved) {
		return fetched.Platforms, findings.Err()
	}
	for _, platform := range fetched.Platforms {
		if at := slices.IndexFunc(fetched.Gaps, func(gap lock.Gap) bool { return gap.Platform == platform }); at >= 0 {
			in.Progress(fmt.Sprintf("leaving out %s, where %s", platform, fetched.Gaps[at].Problem))
		}
	}
	return served, nil
}

// servedPython is the range of versions that a bundle with these packages may promise.
func (in *initializer) servedPython(ctx context.Context, m *manifest.Manifest, wanted packages.Wanted, served []lock.Platform) (string, error) {
	findings := in.quietFindings()
	target := packages.Target{WheelFolder: "lib", MaxSize: mcpb.DefaultMaxSize, Findings: findings}
	wanted.Platforms = nil
	for _, platform := range served {
		wanted.Platforms = append(wanted.Platforms, string(platform))
		target.Systems = append(target.Systems, platform.System())
	}
	fetched, err := packages.FetchForFolder(ctx, in.folder, true, wanted, findings)
	if err != nil {
		return "", err
	}
	defer fetched.Close()
	if findings.Failed() {
		return "", findings.Err()
	}
	installed, err := fetched.Install(ctx, target)
	if err = errors.Join(err, findings.Err()); err != nil {
		return "", err
	}
	promised, err := python.Promise(m.Compatibility.Runtimes["python"], fetched.Python, installed.Serves)
	if err != nil {
		return "", fmt.Errorf("the project is for Python %s, %w", m.Compatibility.Runtimes["python"], err)
	}
	return promised, nil
}

// quietFindings is for work that `pack` will do again, and whose warnings are then said.
func (in *initializer) quietFindings() *finding.List {
	var policy finding.Policy
	for _, kind := range finding.Kinds() {
		if in.Findings.Allows(kind) {
			policy.Allow = append(policy.Allow, kind.Name)
		}
	}
	findings, _ := finding.NewList(policy) // The names are those of kinds.
	return findings
}

var versionAnswer = regexp.MustCompile(`^Python (3\.\d+)\.`)

// versionOf asks an interpreter on PATH for its version, such as 3.12. It is empty if there is no such program.
func versionOf(ctx context.Context, interpreter string) string {
	said, _ := exec.CommandContext(ctx, interpreter, "--version").Output()
	if match := versionAnswer.FindSubmatch(said); match != nil {
		return string(match[1])
	}
	return ""
}

package mcpb

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/python"
)

const (
	pythonPath         = "PYTHONPATH"
	defaultWheelFolder = "lib"
)

// addLockedPackages puts the packages of a lock among the files.
func (b *bundle) addLockedPackages(ctx context.Context, files *tree.Plan) (err error) {
	target := packages.Target{Systems: b.manifest.Platforms(), MaxSize: DefaultMaxSize, Findings: b.Findings}
	if b.Packages.Python != "" {
		if target.WheelFolder, err = b.wheelFolder(); err != nil {
			return err
		}
	} else if _, excluded := b.Exclude.Match(modules); files.HasFolder(modules) && !excluded {
		return errors.New("node_modules is among the files, but `packages` provides it; leave it out with glob's `exclude`")
	}
	installed, err := b.Packages.Install(ctx, target)
	if err != nil {
		return err
	}
	b.locked = make(map[string]packages.File, len(installed.Files))
	for _, file := range installed.Files {
		if err := files.Add(file.Path, file.Source, file.Origin); err != nil {
			return err
		}
		b.locked[file.Path] = file
	}
	for _, link := range installed.Links {
		b.omit(link, "npm's rule that a package has no links")
	}
	if b.Packages.Python == "" {
		b.checkPatchesAreKnown(files)
		return nil
	}
	return b.pointAtWheels(target.WheelFolder, installed.Serves)
}

// isDownloaded reports whether a file comes from an archive of the lock, and so is not the user's to mend.
func (b *bundle) isDownloaded(path string) bool {
	file, isLocked := b.locked[path]
	return isLocked && !file.IsLocal
}

// wheelFolder is the first folder of the bundle in the manifest's PYTHONPATH.
func (b *bundle) wheelFolder() (string, error) {
	if b.manifest.Server.Type == "uv" {
		b.Findings.Notef(finding.UVWithPackages, `a uv server gets its dependencies from the host, so the wheels go unused; use the server type "python"`)
	}
	folders := map[string]bool{}
	for _, platform := range b.manifest.Platforms() {
		written := b.manifest.LaunchOn(platform).Env[pythonPath]
		_, rest, found := strings.Cut(written, manifest.Dirname)
		folder, inside := manifest.MemberPath("." + rest[:strings.IndexAny(rest+":", ":;")])
		if written == "" {
			continue
		} else if !found || !inside || strings.Contains(folder, "${") {
			return "", fmt.Errorf("%s is %q, which names no folder of the bundle for the wheels; add one such as %s/lib, or remove it", pythonPath, written, manifest.Dirname)
		}
		folders[folder] = true
	}
	names := slices.Sorted(maps.Keys(folders))
	if len(names) > 1 {
		return "", fmt.Errorf("%s starts with %s on different platforms, but the wheels go in one folder; name the same one first", pythonPath, text.List(names))
	}
	return append(names, defaultWheelFolder)[0], nil
}

// pointAtWheels adds to the manifest what the wheels need and it does not say, and holds it to the Python that they serve.
func (b *bundle) pointAtWheels(folder string, served lock.PythonRange) error {
	config, edits := b.manifest.Server.Config, []manifest.Edit{}
	if config.Env[pythonPath] == "" {
		edits = append(edits, manifest.Edit{Path: []string{"server", "mcp_config", "env", pythonPath}, Value: manifest.Dirname + "/" + folder})
	}
	for _, platform := range slices.Sorted(maps.Keys(config.Overrides)) {
		if env := config.Overrides[platform].Env; env != nil && env[pythonPath] == "" {
			edits = append(edits, manifest.Edit{Path: []string{"server", "mcp_config", "platform_overrides", platform, "env", pythonPath}, Value: manifest.Dirname + "/" + folder})
		}
	}
	written := b.manifest.Compatibility.Runtimes["python"]
	promised, err := python.Promise(written, b.Packages.Python, served)
	if err != nil {
		b.Findings.Notef(finding.PythonNotServed, "compatibility.runtimes.python is %q, %v", written, err)
	} else if promised != written {
		edits = append(edits, manifest.Edit{Path: []string{"compatibility", "runtimes", "python"}, Value: promised})
		if written != "" {
			b.Findings.Notef(finding.PythonNarrowed, "compatibility.runtimes.python is %q, but the packages serve only %q of that, which the bundle "+
				"promises instead; write that in the manifest", written, promised)
		}
	}
	return b.editManifest(edits...)
}

func (b *bundle) editManifest(edits ...manifest.Edit) error {
	edited, err := manifest.Apply(b.manifest.Text, edits...)
	if err == nil {
		b.manifest, err = manifest.Parse(edited)
	}
	return err
}

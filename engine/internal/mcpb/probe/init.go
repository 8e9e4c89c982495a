package probe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
)

// InitOptions is what the project's own files may not say.
type InitOptions struct {
	Options
	EntryPoint, ServerType, Author string
	Args                           []string          // For the server.
	Env                            map[string]string // Variables that the manifest sets.
	// Secrets has the variables that a host asks its user for, each with a value for this one start.
	Secrets map[string]string

	Update    bool // Keep the manifest that is there, but for its tools and prompts.
	NoStart   bool
	NoCompile bool
	// FromLock says which packages to start the server with. If it is nil, the server starts where it
	// is, unless it has a lock and has not been installed.
	FromLock *packages.Wanted
	Progress func(line string)
}

// initializer is one run of Init.
type initializer struct {
	InitOptions
	folder string
}

// Init writes a folder's manifest from its project and from what its server offers.
// It runs the project's code, with the caller's rights.
func Init(ctx context.Context, folder string, options InitOptions) (*Outcome, error) {
	m, outcome, err := Describe(ctx, folder, options)
	if err != nil {
		return nil, err
	}
	_, err = disk.Publish(ctx, tree.Artifact{File: tree.Bytes(m.Text)}, filepath.Join(folder, manifest.FileName), disk.Options{Sync: true, Replace: options.Update})
	return outcome, err
}

// Describe returns the manifest that Init would write.
func Describe(ctx context.Context, folder string, options InitOptions) (*manifest.Manifest, *Outcome, error) {
	in := &initializer{options, folder}
	m, err := in.draft(ctx, filepath.Join(folder, manifest.FileName))
	if err != nil {
		return nil, nil, err
	}
	outcome, edits := &Outcome{Tools: []string{}, Prompts: []string{}}, []manifest.Edit{
		{Path: []string{"tools_generated"}, Value: true}, {Path: []string{"prompts_generated"}, Value: true},
	}
	if !in.NoStart {
		if outcome, err = in.start(ctx, m); err != nil {
			return nil, nil, err
		}
		edits = outcome.edits(m, in.Findings)
	}
	if m, err = edited(m, edits...); err != nil {
		return nil, nil, err
	}
	m.Check(in.Findings)
	for name, value := range in.Secrets {
		// A short value, such as x, may be there by chance.
		if len(value) >= shortestSecret && bytes.Contains(m.Text, []byte(value)) {
			in.Findings.Faultf("the value of %s would be in the manifest, as in what the server says of a tool; take it out there, or add --no-start", name)
		}
	}
	if err := errors.Join(in.Findings.Faults(), in.Findings.Err()); err != nil {
		return nil, nil, err
	}
	outcome.Warnings = in.Findings.Warnings()
	return m, outcome, nil
}

const shortestSecret = 8

// draft returns the manifest but for its tools and prompts, and settles whether the lock is used.
func (in *initializer) draft(ctx context.Context, file string) (*manifest.Manifest, error) {
	content, err := tree.File(file).Read(manifest.MaxSize)
	switch {
	case err == nil && !in.Update:
		return nil, fmt.Errorf("%s exists; renew its tools and prompts with --update, or remove it", file)
	case errors.Is(err, fs.ErrNotExist) && !in.Update:
		content, err = draftManifest(in.folder, in.InitOptions)
	}
	if err != nil {
		return nil, err
	}
	m, err := manifest.Parse(content)
	if err != nil {
		return nil, err
	}
	if in.FromLock == nil && in.needsLock(m) {
		in.FromLock = new(packages.Wanted)
	}
	if in.FromLock == nil || in.Update || m.Server.Type != "node" && m.Server.Type != "python" {
		return m, nil
	}
	return in.promiseWhatIsServed(ctx, m)
}

// needsLock reports whether the project is as it was checked out: locked, but not installed or not built.
func (in *initializer) needsLock(m *manifest.Manifest) bool {
	lacks := func(name string) bool {
		_, err := os.Stat(filepath.Join(in.folder, name))
		return err != nil
	}
	switch m.Server.Type {
	case "node":
		return lacks(m.Server.EntryPoint) && !lacks("tsconfig.json") || lacks("node_modules") && packages.LockOf(in.folder, false) != ""
	case "python":
		return lacks(".venv") && packages.LockOf(in.folder, true) != ""
	}
	return false
}

func (in *initializer) start(ctx context.Context, m *manifest.Manifest) (*Outcome, error) {
	in.UserConfig = maps.Clone(in.UserConfig)
	for name, value := range in.Secrets {
		in.UserConfig[optionKey(name)] = []string{value}
	}
	if in.FromLock != nil {
		return in.startFromLock(ctx, m)
	}
	return in.startInPlace(ctx, m)
}

func edited(m *manifest.Manifest, edits ...manifest.Edit) (*manifest.Manifest, error) {
	content, err := manifest.Apply(m.Text, edits...)
	if err != nil {
		return nil, err
	}
	return manifest.Parse(content)
}

// edits puts the server's tools and prompts into a manifest.
func (o *Outcome) edits(m *manifest.Manifest, findings *finding.List) []manifest.Edit {
	edits := []manifest.Edit{{Path: []string{"tools"}, Value: append([]tool{}, o.tools...)}}
	if len(o.tools)+len(o.prompts) == 0 {
		// Such a server offers its tools only once it has been configured.
		edits = append(edits, manifest.Edit{Path: []string{"tools_generated"}, Value: true})
	}
	prompts := []prompt{}
	for _, offered := range o.prompts {
		if offered.failure == nil {
			prompts = append(prompts, offered)
		} else {
			findings.Add(finding.PromptNotRead, "the prompt %q is not listed, and prompts_generated stands for it: %v", offered.Name, offered.failure)
		}
	}
	if len(prompts)+len(m.Prompts) > 0 {
		edits = append(edits, manifest.Edit{Path: []string{"prompts"}, Value: prompts})
	}
	if len(prompts) < len(o.prompts) {
		edits = append(edits, manifest.Edit{Path: []string{"prompts_generated"}, Value: true})
	}
	return edits
}

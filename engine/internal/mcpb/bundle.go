// Package mcpb makes MCP bundles, checks them, and reads them back.
//
// Build and Pack take the same steps. They parse the manifest, add the packages of a
// lock if there is one, choose the files that ship, and check the paths and imports.
// The checks of content run while the archive is written, so each file is read once.
package mcpb

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/zipwrite"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/ignore"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

// NextStep follows every packed bundle, since building one installs nothing.
const NextStep = "Installing is your step: open the .mcpb file with Claude Desktop or another MCP host."

// Options says how a bundle is made. The zero value packs every file.
type Options struct {
	Exclude      tree.Patterns
	Executables  tree.Patterns
	AllowSecrets tree.Patterns

	DefaultExcludes      bool // apply the built-in patterns and a .mcpbignore among the files
	PruneDevDependencies bool
	Store                bool // do not compress

	Version  string            // If Version is set, it replaces the manifest's.
	Packages *packages.Fetched // Packages may be nil.

	// Findings takes the warnings, and the refusals that a user may overrule.
	Findings *finding.List

	// Previous is action.Request.Previous, and may be nil.
	Previous func() *action.Previous

	programs    map[string]string // As programs.declared.
	commandLine bool              // advice names flags, not attributes
}

// spell is the name by which the user knows an option.
func (o *Options) spell(attribute, flag string) string {
	if o.commandLine {
		return flag
	}
	return attribute
}

// bundle is an archive in the making.
type bundle struct {
	Options
	manifest *manifest.Manifest

	entries     []tree.Entry // what ships, sorted
	leftOut     []omission
	locked      map[string]packages.File // The files that come from Packages, by path.
	commands    []command
	folderRules ignore.Rules // The rules by which the files were read from a folder, if they were.
	compiler    *compiler    // compiler is set if a Node server's folder is packed from its lock.
	packages    packageGraph // once read
	size        int64        // of the archive, once written

	// survey has the findings of the checks that go over every path and package.
	survey func() *finding.List
}

// Build plans the bundle of a manifest and the files beside it; a manifest.json
// among those is replaced. The checks end as the artifact is written, which may
// fail or add to the findings, so that each file is read once.
func Build(ctx context.Context, manifestText []byte, files *tree.Plan, options Options) (*action.Result, error) {
	b := &bundle{Options: options}
	if b.Previous != nil {
		b.Previous = parallel.Ahead(b.Previous)
	}
	if err := b.plan(ctx, manifestText, files); err != nil {
		return nil, err
	}
	return b.result(ctx), nil
}

// verdict returns what the checks have found so far that stops the work.
func (b *bundle) verdict() error {
	err := b.Findings.Faults()
	if b.commandLine {
		// A driver fails an action for its findings, but a command has to stop before it writes.
		return errors.Join(err, b.Findings.Err())
	}
	return err
}

func (b *bundle) plan(ctx context.Context, manifestText []byte, files *tree.Plan) (err error) {
	if err := errors.Join(
		b.Exclude.Check("exclude"),
		b.Executables.Check(b.spell("executables", "--executable")),
		b.AllowSecrets.Check(b.spell("allow_secrets", "--allow-secrets")),
	); err != nil {
		return err
	}
	if b.manifest, err = manifest.Parse(manifestText); err != nil {
		return err
	}
	if b.Version != "" {
		err = b.editManifest(manifest.Edit{Path: []string{"version"}, Value: b.Version})
	}
	if err == nil && b.Packages != nil && !b.commandLine {
		err = b.keepChosenCPUs()
	}
	if err == nil && b.Packages != nil {
		err = b.addLockedPackages(ctx, files)
	}
	if err == nil && b.Packages != nil && b.Packages.Python != "" {
		err = b.addOwnMetadata(files)
	}
	if err == nil && b.compiler != nil {
		files, err = b.addCompiled(ctx, files)
	}
	if err != nil {
		return err
	}
	b.manifest.Check(b.Findings)
	if err := b.choose(files); err != nil {
		return errors.Join(err, b.verdict())
	}
	if b.PruneDevDependencies {
		b.pruneDevelopmentPackages()
	}
	b.checkReferences()
	b.checkExecutables()
	action.WarnOfOwnOutputs(b.Findings, b.entries)

	// A rebuild copies nearly every member on one core, which leaves another for these.
	surveyor := *b
	surveyor.Findings = b.Findings.Held()
	b.survey = parallel.Ahead(func() *finding.List {
		surveyor.checkPackages()
		surveyor.checkProject()
		surveyor.checkNames()
		surveyor.checkLeftovers()
		return surveyor.Findings
	})
	if isRebuild := b.Previous != nil && b.Previous() != nil; !isRebuild || b.verdict() != nil || b.Findings.Failed() {
		b.Findings.Take(b.survey(), nil)
	}
	return b.verdict()
}

// keepChosenCPUs narrows the packages of a rule to the CPUs that the manifest's Choices name, as a command does when it fetches them.
func (b *bundle) keepChosenCPUs() error {
	chosen, err := lock.ParsePlatforms(b.manifest.LockPlatforms(), lock.All)
	if err == nil && b.manifest.Meta.Choices.Platforms != nil {
		b.Packages.Platforms = lock.Among(b.Packages.Platforms, chosen)
	}
	return err
}

func (b *bundle) result(ctx context.Context) *action.Result {
	members := b.members()
	options := zipwrite.Options{Store: b.Store, NewInspector: newInspector}
	var records []zipwrite.Record
	result := &action.Result{
		NextStep: NextStep,
		Report:   func() any { return b.report(records) },
		Notes:    func() []byte { return zipwrite.Index(records, options) },
	}
	result.Artifact.File = tree.Stream(func(out io.Writer) (err error) {
		if b.Previous != nil {
			if previous := b.Previous(); previous != nil {
				options.PreviousPath, options.PreviousIndex = previous.Artifact, previous.Notes
			}
		}
		if records, b.size, err = zipwrite.Write(ctx, out, members, options); err != nil {
			return err
		}
		return b.checkContent(ctx, records)
	})
	return result
}

func (b *bundle) members() []zipwrite.Member {
	members := make([]zipwrite.Member, len(b.entries))
	for i, entry := range b.entries {
		_, declared := b.Executables.Match(entry.Path)
		isCommand := slices.ContainsFunc(b.commands, func(c command) bool { return c.path == entry.Path })
		members[i] = zipwrite.Member{Path: entry.Path, Source: entry.Source, Executable: declared || isCommand || b.programs[entry.Path] != "", StreamSize: b.locked[entry.Path].Size}
	}
	return members
}

func (b *bundle) checkExecutables() {
	for _, pattern := range b.Executables {
		if !b.covers(pattern) {
			b.Findings.Notef(finding.ExecutableUnused, "%s has %q, which matches no file of the bundle", b.spell("executables", "--executable"), pattern)
		}
	}
}

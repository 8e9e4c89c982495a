package typescript

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
)

// spec is what rules/private/typescript_build.bzl sends.
type spec struct {
	Package    string   `json:"package"`
	SingleFile string   `json:"single_file"`
	External   []string `json:"external"`
	// LockPaths has, for each of `packages`, the path of its lock in the repository.
	LockPaths []string `json:"lock_paths"`
}

// report is the content of <name>.report.json.
type report struct {
	Format   int      `json:"format"`
	OutDir   string   `json:"out_dir"` // The folder that the output stands for, from that of package.json.
	Sources  int      `json:"sources"`
	External []string `json:"external,omitempty"`
	Warnings []string `json:"warnings"`
}

// Build is the builder of typescript_build.
func Build(ctx context.Context, request *action.Request) (*action.Result, error) {
	var s spec
	if err := request.Spec(&s); err != nil {
		return nil, err
	}
	sources, err := request.Set("srcs").Place()
	if err != nil {
		return nil, err
	}
	tsconfig := request.Set("tsconfig").Inputs[0].Name
	files := planned{sources, projectFolder(sources, tsconfig)}
	if err := s.addPackages(ctx, request, files); err != nil {
		return nil, err
	}
	project, err := Load(files, relative(files.folder, tsconfig))
	if missing := new(MissingBaseError); errors.As(err, &missing) {
		return nil, fmt.Errorf("%w; add to `packages` an npm_packages with only = [%q]", err, missing.Package)
	} else if err != nil {
		return nil, err
	}
	if beyond := project.Beyond(); beyond != nil {
		request.Findings.Add(finding.BuildDoesMore, "the project's build does more than compile: %s; give srcs what that makes, or build it with other rules",
			strings.Join(beyond, ", and "))
	}
	output, err := project.Compile(ctx, Options{})
	if err != nil || request.Findings.Failed() {
		return nil, err
	}
	summary := report{Format: 1, OutDir: output.outDir, Sources: output.Sources, Warnings: request.Findings.Warnings()}
	if s.SingleFile != "" {
		if summary.External, err = s.inline(ctx, files, output); err != nil {
			return nil, err
		}
	}
	folder := new(tree.Plan)
	for _, entry := range output.Files.Entries() {
		if below, inside := cutFolder(entry.Path, output.outDir); inside {
			err = errors.Join(err, folder.Add(below, entry.Source, entry.Origin))
		}
	}
	return &action.Result{Artifact: tree.Artifact{Folder: folder}, Report: func() any { return summary }}, err
}

// projectFolder is that of the package.json that is nearest to a tsconfig file, or else the file's own.
func projectFolder(sources *tree.Plan, tsconfig string) string {
	for _, folder := range upwards(path.Dir(tsconfig)) {
		if _, found := sources.Get(path.Join(folder, "package.json")); found {
			return folder
		}
	}
	return path.Dir(tsconfig)
}

// addPackages puts the files of `packages` into the project's node_modules.
func (s *spec) addPackages(ctx context.Context, request *action.Request, files planned) error {
	for i, lockPath := range s.LockPaths {
		workspace, err := request.Set(fmt.Sprint("workspace ", i)).Place()
		if err != nil {
			return err
		}
		fetched, err := packages.Open(request.Set(fmt.Sprint("packages ", i)).Inputs[0].Path, workspace, path.Dir(lockPath))
		if err != nil {
			return err
		} else if fetched.Python != "" {
			return errors.New("`packages` has a python_packages; name an npm_packages")
		}
		if err := AddPackages(ctx, fetched, files.plan, files.folder, request.Findings); err != nil {
			return err
		}
	}
	return nil
}

// AddPackages puts packages, for all the platforms that they were fetched for, into the node_modules of a folder.
func AddPackages(ctx context.Context, fetched *packages.Fetched, plan *tree.Plan, folder string, findings *finding.List) error {
	target := packages.Target{MaxSize: maxPackagesSize, Findings: findings}
	for _, platform := range fetched.Platforms {
		target.Systems = append(target.Systems, platform.System())
	}
	installed, err := fetched.Install(ctx, target)
	if err != nil {
		return err
	}
	for _, file := range installed.Files {
		if _, taken := plan.Get(path.Join(folder, file.Path)); !taken {
			err = errors.Join(err, plan.Add(path.Join(folder, file.Path), file.Source, file.Origin))
		}
	}
	return err
}

// inline replaces the output's files, and returns the packages that stay outside.
func (s *spec) inline(ctx context.Context, files planned, output *Output) ([]string, error) {
	options := SingleFile{External: s.External, PackagesIn: output.outDir}
	for _, entry := range output.Files.Entries() {
		if entry.Origin == relative(files.folder, path.Join(s.Package, s.SingleFile)) && isJavaScript(entry.Path) {
			options.EntryPoint = entry.Path
		}
	}
	if options.EntryPoint == "" {
		return nil, fmt.Errorf("single_file is %q, which is not among the sources that tsconfig includes; name the server's main TypeScript file", s.SingleFile)
	}
	for _, entry := range files.plan.Entries() {
		name, inside := cutFolder(entry.Path, files.folder)
		isNeeded := !isWithin(name, output.outDir) || name == "package.json" || packageFolder(name) != ""
		if _, taken := output.Files.Get(name); inside && !taken && isNeeded {
			if err := output.Files.Add(name, entry.Source, entry.Origin); err != nil {
				return nil, err
			}
		}
	}
	inlined, err := Inline(ctx, output.Files, options)
	if err != nil {
		return nil, err
	}
	output.Files, err = inlined.Apply(output.Files, options)
	return inlined.Kept, err
}

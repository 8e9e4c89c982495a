package mcpb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/ignore"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/script"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/typescript"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

// compiler compiles the TypeScript of a folder that is packed from its lock, and of the workspace's members that it needs.
type compiler struct {
	PackOptions
	folder     string
	rules      ignore.Rules
	entryPoint string
	own        func() compiled // own runs while the packages are read.
	closers    []func()
	sources    int // How many it has compiled.
}

// compiled has no output if there was nothing to compile.
type compiled struct {
	output *typescript.Output
	note   string
	err    error
}

func startCompiler(ctx context.Context, folder string, m *manifest.Manifest, rules ignore.Rules, options PackOptions) *compiler {
	c := &compiler{PackOptions: options, folder: folder, rules: rules}
	c.entryPoint, _ = manifest.MemberPath(strings.TrimPrefix(m.Server.EntryPoint, manifest.Dirname+"/"))
	c.own = parallel.Ahead(func() compiled { return c.compile(ctx, folder, WithImports(folder, c.entryPoint), c.ships) })
	return c
}

// WithImports lists a script and the files that it imports, since a package's command is often a line that loads dist/.
func WithImports(folder, file string) []string {
	files := []string{file}
	if !disk.IsFile(filepath.Join(folder, "tsconfig.json")) {
		return files
	}
	const longestStarter = 64 << 10
	content, _ := tree.File(filepath.Join(folder, file)).Read(longestStarter) // A file that is still to be compiled is not there.
	for _, imported := range script.Scan([]script.File{{Path: file, Content: content}}, "")[0].Imports {
		if name := path.Join(path.Dir(file), imported.Specifier); script.IsRelative(imported.Specifier) {
			files = append(files, name, name+".js", name+"/index.js")
		}
	}
	return files
}

// ships reports whether the ignore rules keep a file of the folder.
func (c *compiler) ships(name string) bool {
	for folder := tree.Parent(name); folder != ""; folder = tree.Parent(folder) {
		if c.rules.Match(folder, true) != nil {
			return false
		}
	}
	return c.rules.Match(name, false) == nil && leftoverReason(name) == ""
}

// compile compiles a folder if its tsconfig would emit one of the scripts. Where it cannot, what
// the project's own tools have built is packed instead.
func (c *compiler) compile(ctx context.Context, folder string, scripts []string, ships func(string) bool) compiled {
	if c.NoCompile {
		return compiled{}
	}
	files := &typescript.Folder{Path: folder}
	project, wanted, err := typescript.Find(files, scripts)
	var bases []string
	for missing := new(typescript.MissingBaseError); errors.As(err, &missing) && !slices.Contains(bases, missing.Package); {
		bases = append(bases, missing.Package)
		if files.Packages, err = c.fetchBases(ctx, bases); err == nil {
			project, wanted, err = typescript.Find(files, scripts)
		}
	}
	wanted = cmp.Or(wanted, scripts[0])
	var beyond []string
	if project != nil {
		beyond = project.Beyond()
	} else if _, isTypeScript := files.Open("tsconfig.json"); isTypeScript {
		beyond = typescript.OtherSteps(files)
	}
	_, isBuilt := files.Open(wanted)
	reasons := strings.Join(beyond, ", and ")
	switch {
	case err != nil && isBuilt:
		return compiled{note: fmt.Sprintf("%s is packed as it is on disk, since TypeScript's settings cannot be read: %v", wanted, err)}
	case err != nil:
		return compiled{err: err}
	case project == nil && !isBuilt && beyond != nil:
		return compiled{err: fmt.Errorf("%s is not there, and the project's build does more than compile: %s; build it with its own tools first", wanted, reasons)}
	case project == nil:
		return compiled{}
	case beyond == nil || c.Findings.Allows(finding.BuildDoesMore):
	case isBuilt:
		return compiled{note: fmt.Sprintf("%s is packed as it is on disk, since the project's build does more than compile: %s", wanted, reasons)}
	default:
		var refusal finding.List
		refusal.Add(finding.BuildDoesMore, "%s is not there, and the project's build does more than compile: %s; build it with its own tools first, "+
			"or allow this to compile it without that", wanted, reasons)
		return compiled{err: refusal.Err()}
	}
	output, err := project.Compile(ctx, typescript.Options{Ships: ships, MayLackPackageJSON: true})
	if err != nil && isBuilt {
		err = fmt.Errorf("%w\nTo pack %s as it is on disk, add --no-compile", err, wanted)
	}
	return compiled{output: output, err: err}
}

// fetchBases gets the packages that a tsconfig.json extends, which are for development and so not among the bundle's.
func (c *compiler) fetchBases(ctx context.Context, names []string) (*tree.Plan, error) {
	wanted, files := *c.FromLock, new(tree.Plan)
	wanted.Only = names
	findings := new(finding.List) // What is wrong with the lock is said of the bundle's packages.
	fetched, err := packages.FetchForFolder(ctx, c.folder, false, wanted, findings)
	if err != nil {
		return nil, fmt.Errorf("tsconfig.json extends %s: %w", text.List(names), err)
	}
	c.closers = append(c.closers, fetched.Close)
	if findings.Failed() {
		return nil, findings.Err()
	}
	return files, typescript.AddPackages(ctx, fetched, files, ".", findings)
}

// close waits for the work that was started.
func (c *compiler) close() {
	c.own()
	for _, closer := range c.closers {
		closer()
	}
}

// addCompiled returns the files with fresh JavaScript in the place of an earlier build's.
func (b *bundle) addCompiled(ctx context.Context, files *tree.Plan) (_ *tree.Plan, err error) {
	if files, err = b.replaceBuilt(files, "", b.compiler.own()); err != nil {
		return nil, err
	}
	for _, p := range b.Packages.Packages {
		described, isThere := files.Get(p.Folder + "/package.json")
		onDisk, _ := described.Source.DiskPath()
		if p.Local == "" || !isThere {
			continue
		}
		content, _ := os.ReadFile(onDisk) // Packing reports a file that cannot be read.
		member := b.compiler.compile(ctx, filepath.Dir(onDisk), script.MainFiles(content), nil)
		if files, err = b.replaceBuilt(files, p.Folder, member); err != nil {
			return nil, fmt.Errorf("the workspace's member %s: %w", p.Local, err)
		}
	}
	if !b.compiler.SingleFile {
		return files, nil
	}
	return b.inline(ctx, files)
}

// replaceBuilt puts the output of the project that ships at a folder among the files.
func (b *bundle) replaceBuilt(files *tree.Plan, folder string, result compiled) (*tree.Plan, error) {
	if result.note != "" {
		b.compiler.Progress(result.note)
	}
	if result.output == nil {
		return files, result.err
	}
	b.compiler.sources += result.output.Sources
	replaced, filter := tree.NewPlan(files.Len()), b.newIgnoreFilter(b.compiler.rules)
	var err error
	for _, entry := range result.output.Files.Entries() {
		if name := path.Join(folder, entry.Path); !filter.skipsFolder(tree.Parent(name)) && !filter.skip(name, false) {
			err = errors.Join(err, replaced.Add(name, entry.Source, entry.Origin))
		}
	}
	outDir := path.Join(folder, result.output.Folder)
	for _, entry := range files.Entries() {
		switch _, isFresh := replaced.Get(entry.Path); {
		case isFresh:
			delete(b.locked, entry.Path)
		case result.output.Folder != "" && tree.Within(entry.Path, outDir):
			b.omit(entry.Path, "the compiling of TypeScript, which replaces "+outDir+"/")
		default:
			err = errors.Join(err, replaced.Add(entry.Path, entry.Source, entry.Origin))
		}
	}
	return replaced, err
}

func (b *bundle) inline(ctx context.Context, files *tree.Plan) (*tree.Plan, error) {
	options := typescript.SingleFile{EntryPoint: b.compiler.entryPoint, External: b.compiler.External, PackagesIn: "."}
	if _, present := files.Get(options.EntryPoint); !present {
		return files, nil // The check of the entry point says why it is missing.
	}
	b.compiler.Progress("making one file of " + options.EntryPoint)
	inlined, err := typescript.Inline(ctx, files, options)
	if err != nil {
		return nil, err
	}
	for _, p := range b.Packages.Packages {
		if !slices.Contains(inlined.Kept, p.Folder) {
			b.omit(p.Folder+"/", "--single-file")
		}
	}
	return inlined.Apply(files, options)
}

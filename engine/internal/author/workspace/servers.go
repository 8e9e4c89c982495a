package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/probe"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/project"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/typescript"
)

// sdkRequirement matches a dependency on a library that servers are written with.
var sdkRequirement = regexp.MustCompile(`(?i)^(?:@modelcontextprotocol/(?:sdk|server)|mcp|fastmcp|mcp-framework)(?:[^\w.-]|$)`)

func (s *starting) planServers(ctx context.Context) error {
	var servers []string
	for _, folder := range s.found.projects {
		hasManifest := s.hasManifest(folder)
		// A project in a plugin, a skill or a server is a part of that, unless it has a manifest.
		if !hasManifest && (withinAny(folder, slices.Concat(s.found.plugins, s.found.skills, servers)) && folder != "" || !s.usesSDK(folder)) {
			continue
		}
		at, err := s.siteOf(folder)
		if err != nil {
			return err
		}
		servers = append(servers, folder)
		if at.isSkipped() || at.hasServerTarget() || !at.canGlob() {
			continue
		}
		if err := at.planServer(ctx, hasManifest); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			at.leaveOut("%v", err)
			servers = servers[:len(servers)-1] // The folder may be the top of a workspace whose members are servers.
		}
	}
	return nil
}

// hasManifest looks inside, since a browser's extension has a manifest.json too.
func (s *starting) hasManifest(folder string) bool {
	content, _ := tree.File(s.onDisk(folder, manifest.FileName)).Read(manifest.MaxSize) // An absent manifest reads as empty, which describes no bundle.
	return strings.Contains(string(content), `"mcp_config"`) || strings.Contains(string(content), `"entry_point"`)
}

func (s *starting) usesSDK(folder string) bool {
	return slices.ContainsFunc(project.FileNames, func(name string) bool {
		content, _ := tree.File(s.onDisk(folder, name)).Read(maxDescription) // An absent file has no dependencies.
		described, err := project.Parse(name, content)
		return err == nil && slices.ContainsFunc(slices.Concat(described.Dependencies, described.Requirements), sdkRequirement.MatchString)
	})
}

func (at site) hasServerTarget() bool {
	return at.targetOf("mcpb_bundle") != nil || slices.ContainsFunc(at.file.RulesOf("mcpb_bundle"), func(rule *build.Rule) bool {
		return strings.TrimPrefix(rule.AttrString("manifest"), ":") == path.Join(at.prefix, manifest.FileName)
	})
}

// server is the plan for one bundle. Nothing of it is added until all of it is known.
type server struct {
	site
	manifest *manifest.Manifest
	lock     *site // lock is the folder of the lock, if there is one.
	lockName string
	excluded []string

	tsconfig, outDir string // tsconfig and outDir are set if TypeScript is compiled.
	basePackage      string // basePackage is the package whose settings the tsconfig extends.
}

func (at site) planServer(ctx context.Context, hasManifest bool) (err error) {
	v := &server{site: at}
	notes := at.Findings.Held()
	if v.manifest, err = at.manifestOf(ctx, hasManifest, notes); err != nil {
		return err
	}
	if err := errors.Join(v.findLock(), v.findTypeScript()); err != nil {
		return err
	}
	if v.lock == nil && !hasManifest {
		return errors.New("it has no lock that pins its packages; make one, as with `npm install` or `uv lock`")
	}
	bundle := buildfile.Attributes{"strip_prefix": buildfile.Optional(at.prefix, ""), "default_excludes": "True"}
	name := at.freeName(v.manifest.Name, "server")
	if v.lock != nil {
		if bundle["packages"], err = v.addPackages(name); err != nil {
			return err
		}
	} else if v.manifest.Server.Type == "node" {
		bundle["prune_dev_dependencies"] = "True"
	}
	if v.tsconfig != "" {
		bundle["files"] = buildfile.Dict(map[string]string{v.addTypeScript(name): v.outDir})
	}
	bundle["srcs"] = at.glob(v.excluded...)
	at.add("mcpb_bundle", name, bundle)
	if !hasManifest {
		at.writeText(path.Join(at.folder, manifest.FileName), string(v.manifest.Text))
		at.Findings.Take(notes, nil)
	}
	return nil
}

// manifestOf reads the folder's manifest, or drafts one without running the project's code.
func (at site) manifestOf(ctx context.Context, hasManifest bool, notes *finding.List) (*manifest.Manifest, error) {
	content, err := tree.File(at.onDisk(at.folder, manifest.FileName)).Read(manifest.MaxSize)
	switch {
	case hasManifest:
		return manifest.Parse(content)
	case err == nil:
		return nil, errors.New("its manifest.json is not a bundle's; write its mcpb_bundle by hand")
	}
	where := cmp.Or(at.folder, ".")
	options := probe.InitOptions{NoStart: true, Progress: func(line string) { at.Progress(where + ": " + line) }}
	options.Findings, _ = notes.For(where, finding.Policy{}) // An empty policy has no wrong name.
	if packages.LockOf(at.onDisk(at.folder), !disk.IsFile(at.onDisk(at.folder, "package.json"))) != "" {
		options.FromLock = new(packages.Wanted)
	}
	m, _, err := probe.Describe(ctx, at.onDisk(at.folder), options)
	if err != nil {
		return nil, fmt.Errorf("`agentpack mcpb init --no-start %s` cannot write its manifest: %w", where, err)
	}
	return m, nil
}

func (v *server) findLock() error {
	kind := v.manifest.Server.Type
	if kind != "node" {
		v.excluded = append(v.excluded, "**/__pycache__/**", ".venv/**")
	}
	file := packages.LockOf(v.onDisk(v.folder), kind == "python")
	if file == "" || kind != "node" && kind != "python" {
		return nil
	}
	name, err := filepath.Rel(v.onDisk(v.pkg), file)
	if err != nil || !filepath.IsLocal(name) {
		return fmt.Errorf("its lock, %s, is outside its package; write its targets by hand", file)
	}
	v.lockName = filepath.ToSlash(name)
	prefix := tree.Parent(v.lockName)
	v.lock = &site{v.starting, v.file, path.Join(v.pkg, prefix), v.pkg, prefix}
	return nil
}

// besideLock is the source of the label of a file beside the lock, or empty if a checkout has no such file.
func (v *server) besideLock(name string) string {
	inWorkspace := path.Join(v.lock.folder, name)
	if !disk.IsFile(v.onDisk(inWorkspace)) || slices.Contains(v.found.ignoredByGit, inWorkspace) {
		return ""
	}
	return buildfile.Literal(path.Join(v.lock.prefix, name))
}

// lockAttributes has what every target that reads the lock needs.
func (v *server) lockAttributes() buildfile.Attributes {
	member := below(v.folder, v.lock.folder)
	values := buildfile.Attributes{"lock": buildfile.Literal(v.lockName), "workspace": buildfile.Optional(member, "")}
	if v.manifest.Meta.Choices.Platforms != nil || len(v.manifest.Platforms()) < 3 {
		values["platforms"] = buildfile.List(v.manifest.LockPlatforms())
	}
	if v.manifest.Server.Type == "python" {
		values["pyproject"] = v.besideLock("pyproject.toml")
		return values
	}
	values["package_json"] = v.besideLock("package.json")
	values["npmrc"] = v.besideLock(".npmrc")
	if member != "" || v.besideLock("pnpm-workspace.yaml")+v.besideLock(".yarnrc.yml") != "" {
		values["workspace_srcs"] = v.lock.glob(append(v.lock.ignored(), "**/node_modules/**")...)
	}
	var patches []string
	for _, folder := range []string{"patches", ".yarn/patches"} {
		if files, _ := disk.FilesAt(v.onDisk(v.lock.folder, folder)); len(files) > 0 {
			patches = append(patches, path.Join(v.lock.prefix, folder, "**"))
		}
	}
	if patches != nil {
		values["patches"] = "glob(" + buildfile.List(patches) + ")"
	}
	return values
}

// addPackages returns the source of the label of the target that downloads them.
func (v *server) addPackages(bundle string) (string, error) {
	kind, installed, values := "npm_packages", "node_modules", v.lockAttributes()
	if v.manifest.Server.Type == "python" {
		version := cmp.Or(v.manifest.Meta.Choices.PythonVersion, packages.PinnedPython(v.onDisk(v.folder), v.onDisk(v.pkg, v.lockName)))
		if version == "" {
			return "", errors.New("wheels are for one version of Python; write it, such as 3.12, in a .python-version there")
		}
		kind, installed = "python_packages", ".venv"
		values["python_version"] = buildfile.Literal(version)
	} else {
		v.excluded = append(v.excluded, "**/node_modules/**")
	}
	v.unread = append(v.unread, path.Join(v.folder, installed), path.Join(v.lock.folder, installed))
	return buildfile.Literal(v.add(kind, v.freeName(bundle+"_packages", "lock"), values)), nil
}

// findTypeScript chooses as `mcpb pack --from-lock` does: it compiles if it can, and else takes what is built.
func (v *server) findTypeScript() error {
	if v.manifest.Server.Type != "node" {
		return nil
	}
	folder := v.onDisk(v.folder)
	entryPoint, _ := manifest.MemberPath(strings.TrimPrefix(v.manifest.Server.EntryPoint, manifest.Dirname+"/"))
	files := &typescript.Folder{Path: folder}
	found, script, err := typescript.Find(files, mcpb.WithImports(folder, entryPoint))
	script = cmp.Or(script, entryPoint)
	beyond := typescript.OtherSteps(files)
	tsconfig, outDir := "", ""
	if missing := new(typescript.MissingBaseError); errors.As(err, &missing) && v.lock != nil && strings.Contains(script, "/") {
		// The settings cannot be read before the download, so the entry point tells where the output goes.
		tsconfig, v.basePackage, err = "tsconfig.json", missing.Package, nil
		outDir, _, _ = strings.Cut(script, "/")
	} else if found != nil {
		tsconfig, outDir, beyond = found.Config(), found.OutDir(), found.Beyond()
	}
	switch {
	case err == nil && beyond == nil && outDir != "" && outDir != ".":
		v.tsconfig, v.outDir = tsconfig, outDir
		v.excluded = append(v.excluded, outDir+"/**")
	case disk.IsFile(filepath.Join(folder, script)):
	case beyond != nil:
		return fmt.Errorf("%s is not there, and the project's build does more than compile: %s; build it with its own tools first", script, strings.Join(beyond, ", and "))
	default:
		return cmp.Or(err, fmt.Errorf("%s is not there, and no tsconfig emits it into an outDir; build it with its own tools first", script))
	}
	return nil
}

// addTypeScript returns the label of the compiled folder.
func (v *server) addTypeScript(bundle string) string {
	values := buildfile.Attributes{
		"tsconfig": buildfile.Literal(path.Join(v.prefix, v.tsconfig)),
		"srcs":     v.glob(append(v.ignored(), v.excluded...)...),
	}
	var bases []string
	for folder := v.prefix; folder != ""; {
		folder = tree.Parent(folder)
		files, _ := filepath.Glob(v.onDisk(v.pkg, folder, "tsconfig*.json")) // A pattern that is not valid finds no base.
		for _, file := range files {
			bases = append(bases, path.Join(folder, filepath.Base(file)))
		}
	}
	if bases != nil {
		values["srcs"] += " + " + buildfile.List(bases)
	}
	if v.basePackage != "" {
		only := v.lockAttributes()
		only["only"] = buildfile.List([]string{v.basePackage})
		values["packages"] = buildfile.List([]string{v.add("npm_packages", v.freeName(bundle+"_tsconfig", "lock"), only)})
	}
	return v.add("typescript_build", v.freeName(bundle+"_compiled", "typescript"), values)
}

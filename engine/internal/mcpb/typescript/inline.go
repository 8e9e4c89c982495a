package typescript

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// SingleFile says how to make one file of a server.
type SingleFile struct {
	EntryPoint string   // A JavaScript file, which the result replaces.
	External   []string // Packages that stay in node_modules.
	// PackagesIn is the folder whose node_modules will hold the packages that stay.
	PackagesIn string
}

// Inlined is a server as one file.
type Inlined struct {
	Code     []byte
	Licenses []byte   // The licenses of the packages that are now within the code.
	Replaced []string // The project's own files that are now within the code.
	Kept     []string // The folders of the packages that must ship beside it.
}

// LicensesName is the file that has Inlined.Licenses, beside the entry point.
const LicensesName = "THIRD-PARTY-LICENSES.txt"

// inliner is one run of Inline.
type inliner struct {
	SingleFile
	files   *tree.Plan
	scratch string // scratch has a copy of the scripts, since esbuild finds packages only on disk.

	kept map[string]bool // The packages that stay outside, by folder. It changes only between builds.

	mutex  sync.Mutex
	needed map[string]bool // The packages that the last build found to need their own folder.
	loaded map[string]bool
	named  []string // The paths that the project's own code may open from its place.
}

// Inline makes one file of an entry point and all that it imports. files has the JavaScript,
// package.json and node_modules. A package that has an add-on, or that looks for files from its
// own place, would not work within another file, and so stays outside with what it depends on.
func Inline(ctx context.Context, files *tree.Plan, options SingleFile) (*Inlined, error) {
	scratch, err := os.MkdirTemp("", "agentpack-typescript-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	in := &inliner{SingleFile: options, files: files, scratch: filepath.Join(disk.FollowLinks(scratch), "project"), kept: map[string]bool{}}
	for _, name := range options.External {
		if !files.HasFolder(path.Join(modules, name)) {
			return nil, fmt.Errorf("%s is to stay external, but is not among the packages; mend the name", name)
		}
		in.keep(path.Join(modules, name))
	}
	scripts := new(tree.Plan)
	for _, entry := range files.Entries() {
		if isJavaScript(entry.Path) || slices.Contains([]string{".json", ".node", ""}, path.Ext(entry.Path)) {
			err = errors.Join(err, scripts.Add(entry.Path, entry.Source, entry.Origin))
		}
	}
	if err == nil {
		_, err = disk.Publish(ctx, tree.Artifact{Folder: scripts}, in.scratch, disk.Options{})
	}
	for err == nil {
		in.needed, in.loaded = map[string]bool{}, map[string]bool{}
		result := api.Build(in.buildOptions())
		if len(in.needed) == 0 {
			return in.finish(result)
		}
		for folder := range in.needed {
			in.keep(folder)
		}
		err = ctx.Err()
	}
	return nil, err
}

// keep leaves a package outside, with all that it may load, so that no package exists twice.
func (in *inliner) keep(folder string) {
	if in.kept[folder] {
		return
	}
	in.kept[folder] = true
	var file struct{ Dependencies, OptionalDependencies, PeerDependencies map[string]string }
	content, _ := readText(planned{in.files, "."}, folder+"/package.json")
	_ = json.Unmarshal(content, &file) // What does not parse names no dependencies.
	for _, names := range []map[string]string{file.Dependencies, file.OptionalDependencies, file.PeerDependencies} {
		for name := range names {
			above := upwards(folder)
			if at := slices.IndexFunc(above, func(parent string) bool { return in.files.HasFolder(path.Join(parent, modules, name)) }); at >= 0 {
				in.keep(path.Join(above[at], modules, name))
			}
		}
	}
}

// The preludes define what both kinds of module may use. __locate gives the path that a file had.
const (
	locate = `const __locate = (name) => require("node:path").join(__entryFolder, name);
const __address = (name) => require("node:url").pathToFileURL(__locate(name)).href;`
	commonJSPrelude = "const __entryFolder = __dirname;\n" + locate
	modulePrelude   = requireInModule + "\n" + `const __entryFolder = require("node:url").fileURLToPath(new URL(".", import.meta.url));` + "\n" + locate
)

func (in *inliner) buildOptions() api.BuildOptions {
	options := api.BuildOptions{
		AbsWorkingDir: in.scratch, EntryPoints: []string{"./" + in.EntryPoint}, Outfile: "out.js", Bundle: true,
		Platform: api.PlatformNode, Target: api.ES2022, Charset: api.CharsetUTF8, KeepNames: true, TsconfigRaw: "{}",
		// With these, esbuild chooses among a package's files as Node does.
		MainFields: []string{"main"}, Conditions: []string{},
		Supported: map[string]bool{"import-attributes": true, "hashbang": true},
		Format:    api.FormatCommonJS, Banner: map[string]string{"js": commonJSPrelude},
		Plugins: []api.Plugin{{Name: "inline", Setup: in.setUp}},
	}
	declared, _ := moduleType(planned{in.files, "."}, path.Dir(in.EntryPoint))
	if extension := path.Ext(in.EntryPoint); extension == ".mjs" || extension != ".cjs" && declared == "module" {
		options.Format, options.Banner["js"] = api.FormatESModule, modulePrelude
	}
	return options
}

func (in *inliner) setUp(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: `^[^.#]`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		if args.PluginData != nil {
			return api.OnResolveResult{}, nil // This is the question that is asked below.
		}
		found := build.Resolve(args.Path, api.ResolveOptions{ResolveDir: args.ResolveDir, Kind: args.Kind, PluginData: true})
		name, inside := in.nameOf(found.Path)
		switch {
		case found.External, len(found.Errors) > 0:
			return api.OnResolveResult{}, nil
		case !inside:
			// A node_modules above the scratch folder is this machine's, and must not reach the output.
			return api.OnResolveResult{Path: args.Path, External: true}, nil
		case in.kept[packageFolder(name)]:
			return api.OnResolveResult{Path: "./" + relative(path.Dir(in.EntryPoint), path.Join(in.PackagesIn, name)), External: true}, nil
		}
		return api.OnResolveResult{}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: "^", Namespace: "file"}, in.load)
}

func (in *inliner) nameOf(file string) (string, bool) {
	name, err := filepath.Rel(in.scratch, file)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

var packagePattern = regexp.MustCompile(`^(.*/)?node_modules/(@[^/]+/)?[^/]+`)

// packageFolder is that of the innermost package that holds a file, or empty for the project's own.
func packageFolder(name string) string { return packagePattern.FindString(name) }

var needsFolder = append([]string{"require.resolve(", "import.meta.resolve(", `.node"`, ".node'", ".node`"}, ownPlaces...)

func (in *inliner) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	name, _ := in.nameOf(args.Path)
	content, err := os.ReadFile(args.Path)
	folder := packageFolder(name)
	isBound := path.Ext(name) != ".json" && (path.Ext(name) == ".node" || hasAny(string(content), needsFolder))
	in.mutex.Lock()
	in.loaded[name] = true
	if folder == "" {
		in.named = append(in.named, namedPaths(name, string(content))...)
	}
	if folder != "" && !in.kept[folder] && (isBound || exists(planned{in.files, folder}, "binding.gyp")) {
		in.needed[folder] = true
	}
	in.mutex.Unlock()
	if err != nil || folder != "" || !isBound {
		return api.OnLoadResult{}, err
	}
	// The project's own code keeps the place that it had, from which it finds its other files.
	file := relative(path.Dir(in.EntryPoint), name)
	result := api.Transform(string(content), api.TransformOptions{
		Sourcefile: name, Charset: api.CharsetUTF8,
		Define: map[string]string{
			"import.meta.url": "__ownAddress", "import.meta.filename": "__ownFile", "import.meta.dirname": "__ownFolder", "__filename": "__ownFile", "__dirname": "__ownFolder",
		},
		Banner: fmt.Sprintf("var __ownAddress = __address(%q), __ownFile = __locate(%[1]q), __ownFolder = __locate(%q);", file, path.Dir(file)),
	})
	code := string(result.Code)
	return api.OnLoadResult{Contents: &code, Loader: api.LoaderJS, ResolveDir: filepath.Dir(args.Path), Errors: result.Errors}, nil
}

var licensePattern = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

func (in *inliner) finish(result api.BuildResult) (*Inlined, error) {
	if err := faultsOf(result.Errors); err != nil {
		return nil, fmt.Errorf("%w\nIf a package is at fault, name it as external, which leaves it outside the file", err)
	}
	slices.Sort(in.named)
	for _, name := range in.named {
		if _, isThere := in.files.Get(name); isThere && isJavaScript(name) && !in.loaded[name] {
			return nil, fmt.Errorf("the server names %s by its path, as for a worker, and that script would lose what it imports; do not make one file of this server", name)
		}
	}
	inlined := &Inlined{Code: result.OutputFiles[0].Contents, Kept: slices.Sorted(maps.Keys(in.kept))}
	packages := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(in.loaded)) {
		if folder := packageFolder(name); folder != "" {
			packages[folder] = true
		} else if isJavaScript(name) || name == in.EntryPoint {
			inlined.Replaced = append(inlined.Replaced, name)
		}
	}
	for _, entry := range in.files.Entries() {
		if packages[path.Dir(entry.Path)] && licensePattern.MatchString(path.Base(entry.Path)) {
			content, err := entry.Source.Read(maxSourceSize)
			if err != nil {
				return nil, err
			}
			inlined.Licenses = fmt.Appendf(inlined.Licenses, "== %s\n\n%s\n", strings.TrimPrefix(entry.Path, modules+"/"), content)
		}
	}
	return inlined, nil
}

// Apply returns the files with the one file in the place of those that it replaces.
func (i *Inlined) Apply(files *tree.Plan, options SingleFile) (*tree.Plan, error) {
	applied := new(tree.Plan)
	err := applied.Add(options.EntryPoint, tree.Bytes(i.Code), options.EntryPoint)
	if i.Licenses != nil {
		err = errors.Join(err, applied.Add(path.Join(path.Dir(options.EntryPoint), LicensesName), tree.Bytes(i.Licenses), "the licenses of the packages"))
	}
	for _, entry := range files.Entries() {
		if folder := packageFolder(entry.Path); slices.Contains(i.Kept, folder) {
			err = errors.Join(err, applied.Add(path.Join(options.PackagesIn, entry.Path), entry.Source, entry.Origin))
		} else if folder == "" && !slices.Contains(i.Replaced, entry.Path) {
			err = errors.Join(err, applied.Add(entry.Path, entry.Source, entry.Origin))
		}
	}
	return applied, err
}

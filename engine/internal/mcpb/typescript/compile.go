package typescript

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/script"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

// Output is a compiled project.
type Output struct {
	// Folder is tsconfig's outDir, which holds nothing else. It is empty if the files lie among the sources.
	Folder  string
	Files   *tree.Plan // By their paths from the project's folder.
	Sources int

	outDir string // outDir is Folder, or else that of the sources.
}

// Options is what Compile needs to know of its caller.
type Options struct {
	// Ships reports whether a file may reach the bundle though no code names it. If it is nil, all may.
	Ships func(name string) bool
	// MayLackPackageJSON says that the files are all there is, so that a missing package.json was not forgotten.
	MayLackPackageJSON bool
}

// unit is one script on its way to JavaScript.
type unit struct {
	name     string
	content  []byte
	imports  script.References
	isModule bool // The source becomes an ES module, and not CommonJS.
	// dropsAssertions is set once an import of JSON has become one of a module, which must have no `assert`.
	dropsAssertions bool
	code            string
}

// compilation is one run of Compile.
type compilation struct {
	*Project
	Options
	rootDir, outDir string
	units           map[string]*unit
	emitted         map[string]tree.Entry // All but the units, by path.
}

// Compile turns every source of the project into JavaScript, and adds the files that the code loads.
func (p *Project) Compile(ctx context.Context, options Options) (*Output, error) {
	if len(p.roots) == 0 {
		return nil, fmt.Errorf("%s includes no TypeScript among the files; add the sources, or mend its `include`", p.config.name)
	} else if slices.Contains([]string{"amd", "umd", "system"}, p.config.module()) {
		return nil, fmt.Errorf(`%s has the module kind %q, which is not for Node; set "module" to "nodenext"`, p.config.name, p.config.module())
	}
	c := &compilation{Project: p, Options: options, units: map[string]*unit{}, emitted: map[string]tree.Entry{}}
	if err := c.readSources(); err != nil {
		return nil, err
	}
	var units []*unit
	for _, name := range slices.Sorted(maps.Keys(c.units)) {
		units = append(units, c.units[name])
	}
	if err := errors.Join(c.chooseModuleKinds(units), c.rewriteImports(units)); err != nil {
		return nil, err
	}
	faults := make([]error, len(units))
	if err := parallel.Try(len(units), runtime.GOMAXPROCS(0), func(i int) error {
		faults[i] = c.transform(units[i])
		return ctx.Err()
	}); err != nil {
		return nil, err
	}
	if err := firstFaults(faults); err != nil {
		return nil, err
	}
	if !c.config.isOn("isolatedModules") && !c.config.isOn("verbatimModuleSyntax") {
		c.dropTypeExports(units)
	}
	if err := c.carryFiles(units); err != nil {
		return nil, err
	}
	return c.output(units)
}

func (c *compilation) output(units []*unit) (*Output, error) {
	output := &Output{Files: new(tree.Plan), Sources: len(units), outDir: c.outDir}
	if !isWithin(c.rootDir, c.outDir) {
		output.Folder = c.outDir
	}
	var err error
	for _, u := range units {
		delete(c.emitted, c.destination(u.name)) // A copy of the sources' folder may hold an earlier build's file.
		err = errors.Join(err, output.Files.Add(c.destination(u.name), tree.Text(u.code), u.name))
	}
	for _, name := range slices.Sorted(maps.Keys(c.emitted)) {
		err = errors.Join(err, output.Files.Add(name, c.emitted[name].Source, c.emitted[name].Origin))
	}
	return output, err
}

// destination is where a file below the root goes.
func (c *compilation) destination(name string) string {
	return path.Join(c.outDir, compiledName(relative(c.rootDir, name)))
}

// firstFaults joins as many errors as are worth reading.
func firstFaults(faults []error) error {
	const shown = 20
	faults = slices.DeleteFunc(faults, func(err error) bool { return err == nil })
	if len(faults) > shown {
		faults = append(faults[:shown], fmt.Errorf("and %d more", len(faults)-shown))
	}
	return errors.Join(faults...)
}

func (c *compilation) chooseModuleKinds(units []*unit) error {
	module, target := c.config.module(), strings.ToLower(c.config.text("target"))
	types := map[string]string{}
	for _, u := range units {
		switch extension := path.Ext(compiledName(u.name)); {
		case extension != ".js":
			u.isModule = extension == ".mjs"
		case strings.HasPrefix(module, "es") || module == "preserve":
			u.isModule = true
		case module == "" && target != "" && target != "es3" && target != "es5":
			u.isModule = true
		case module != "commonjs" && module != "none":
			folder := path.Dir(u.name)
			if _, known := types[folder]; !known {
				declared, found := moduleType(c.files, folder)
				if !found && !c.MayLackPackageJSON {
					return fmt.Errorf(`%s leaves the kind of module to the "type" of package.json, which is not among the files; add it to srcs`, c.config.name)
				}
				types[folder] = declared
			}
			u.isModule = types[folder] == "module"
		}
	}
	return nil
}

var importEquals = regexp.MustCompile(`(?m)^\s*(export\s+)?import\s+[\w$]+\s*=\s*require\(`)

const requireInModule = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url);`

func (c *compilation) transform(u *unit) error {
	if script.Loader(u.name) == api.LoaderJS && (u.isModule || !u.imports.IsModule && !hasExport.Match(u.content)) && !u.dropsAssertions {
		u.code = string(u.content)
		return nil
	}
	options := api.TransformOptions{
		Sourcefile: u.name, Loader: script.Loader(u.name), TsconfigRaw: c.config.forEsbuild(), Format: api.FormatCommonJS,
		Platform: api.PlatformNode, Charset: api.CharsetUTF8, TreeShaking: api.TreeShakingFalse,
		// Node 18 runs ES2022. Later syntax, such as decorators and `using`, is lowered.
		Target: api.ES2022,
		Supported: map[string]bool{
			"import-attributes": true, "import-assertions": !u.dropsAssertions, "hashbang": true,
			// tsc turns import() into require() for this kind alone, and a default export then looks different.
			"dynamic-import": u.isModule || strings.HasPrefix(c.config.module(), "node"),
		},
		// Code with either warning would fail at run time.
		LogOverride: map[string]api.LogLevel{"call-import-namespace": api.LogLevelError, "empty-import-meta": api.LogLevelError},
	}
	if u.isModule {
		options.Format = api.FormatESModule
		if bytes.Contains(u.content, []byte("require(")) && importEquals.Match(u.content) {
			options.Banner = requireInModule
		}
	}
	result := api.Transform(string(u.content), options)
	u.code = string(result.Code)
	return faultsOf(result.Errors)
}

var hasExport = regexp.MustCompile(`(?m)^export\b`)

// faultsOf gives each of esbuild's errors as FILE:LINE:COLUMN: TEXT.
func faultsOf(messages []api.Message) error {
	var faults []error
	for _, message := range messages {
		words := message.Text
		if message.ID != "" && len(message.Notes) > 0 {
			words += ". " + message.Notes[0].Text
		}
		place := cmp.Or(message.Location, &api.Location{File: "esbuild"})
		faults = append(faults, fmt.Errorf("%s:%d:%d: %s", place.File, place.Line, place.Column+1, strings.TrimSuffix(words, ":")))
	}
	return firstFaults(faults)
}

// Package typescript turns a TypeScript project into JavaScript that Node runs, with esbuild and no Node.
//
// Load reads tsconfig.json and the build script of package.json into a Project. Its Compile
// gives one JavaScript file for each source, in the place where tsc puts it, so that code
// which finds a file from its own place keeps working. Each import of the project's own files
// is rewritten to a path that Node takes, and packages stay outside. Inline can then make
// one file of the result and its packages. Types are never checked.
package typescript

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Project is one tsconfig.json with its sources.
type Project struct {
	files  Files
	config *config
	recipe *recipe
	roots  []string
}

// Load reads the project of one tsconfig file. The package.json of "." has its build script.
func Load(files Files, tsconfig string) (*Project, error) {
	r, err := readRecipe(files, ".")
	if err != nil {
		return nil, err
	}
	step := compileStep{config: tsconfig}
	for _, written := range r.compiles {
		if written.config == tsconfig {
			step = written
		}
	}
	return load(files, r, step)
}

func load(files Files, r *recipe, step compileStep) (*Project, error) {
	c, err := loadConfig(files, step.config)
	if err != nil {
		return nil, err
	}
	maps.Copy(c.options, step.options)
	return &Project{files: files, config: c, recipe: r, roots: c.roots(files)}, nil
}

// Find returns the project that would emit one of some JavaScript files, and that file. It may find none.
func Find(files Files, scripts []string) (*Project, string, error) {
	r, err := readRecipe(files, ".")
	if err != nil {
		return nil, "", err
	}
	steps := r.compiles
	if steps == nil && exists(files, "tsconfig.json") {
		steps = []compileStep{{config: "tsconfig.json"}}
	}
	const mostConfigs = 32 // References may run in a circle.
	for i := 0; i < min(len(steps), mostConfigs); i++ {
		p, err := load(files, r, steps[i])
		if err != nil {
			return nil, "", err
		}
		if outDir, _, isNested := strings.Cut(scripts[0], "/"); isNested && p.config.text("outDir") == "" && len(r.others) > 0 && !p.mayEmit(scripts[0]) {
			p.config.options["outDir"] = outDir // Another tool emits, and its settings are not read.
		}
		if at := slices.IndexFunc(scripts, p.mayEmit); at >= 0 {
			return p, scripts[at], nil
		}
		for _, reference := range p.config.references {
			steps = append(steps, compileStep{config: reference})
		}
	}
	return nil, "", nil
}

// mayEmit reports whether some source would become the file, under one of the folders that may turn out to be the root.
func (p *Project) mayEmit(script string) bool {
	outDir, rootDir := p.config.text("outDir"), p.config.text("rootDir")
	if rootDir == "" && p.config.isOn("composite") {
		rootDir = path.Dir(p.config.name)
	}
	below, inside := cutFolder(script, cmp.Or(outDir, "."))
	if outDir != "" && !isWithin(outDir, ".") || !inside {
		return false
	}
	return slices.ContainsFunc(p.roots, func(source string) bool {
		compiled := compiledName(source)
		switch {
		case outDir == "":
			return compiled == script && compiled != source
		case rootDir != "":
			return compiled == path.Join(rootDir, below)
		}
		return strings.HasSuffix("/"+compiled, "/"+below)
	})
}

// Config is the path of the project's tsconfig file.
func (p *Project) Config() string { return p.config.name }

// OutDir is the folder of the project's JavaScript, or empty if that goes beside the sources.
func (p *Project) OutDir() string { return p.config.text("outDir") }

// OtherSteps says what the build script of a folder's package.json does beyond compiling and copying.
func OtherSteps(files Files) []string {
	r, err := readRecipe(files, ".")
	if err != nil {
		return nil // Find reports it.
	}
	return r.others
}

// Beyond says what the project's own build does that Compile does not.
func (p *Project) Beyond() []string {
	beyond := slices.Clone(p.recipe.others)
	if p.config.isOn("emitDecoratorMetadata") && slices.ContainsFunc(p.roots, p.hasDecorator) {
		beyond = append(beyond, p.config.name+" has emitDecoratorMetadata, which needs the types")
	}
	if p.config.text("outFile") != "" {
		beyond = append(beyond, p.config.name+" has outFile")
	}
	plugins, _ := p.config.options["plugins"].([]any)
	for _, plugin := range plugins {
		if fields, _ := plugin.(map[string]any); fields["transform"] != nil {
			beyond = append(beyond, fmt.Sprintf("%s has the transformer %v", p.config.name, fields["transform"]))
		}
	}
	return beyond
}

func (p *Project) hasDecorator(source string) bool {
	content, _ := readText(p.files, source) // Compile reports a file that cannot be read.
	return slices.ContainsFunc(strings.Split(string(content), "\n"), func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "@") })
}

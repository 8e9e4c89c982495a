package typescript

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/script"
)

// resolve finds the project's own file that an import names, by the most lenient of tsc's rules.
func (c *compilation) resolve(importer, specifier string) (string, bool) {
	places := []string{path.Join(path.Dir(importer), specifier)}
	if !script.IsRelative(specifier) {
		places = c.config.aliased(specifier)
	}
	for _, place := range places {
		candidates := sourcesOf(place)
		if !strings.HasSuffix(specifier, "/") {
			candidates = append(candidates, place, place+".ts", place+".tsx", place+".js", place+".jsx", place+".json")
		}
		for _, name := range append(candidates, place+"/index.ts", place+"/index.tsx", place+"/index.js", place+"/index.jsx") {
			name = path.Clean(name)
			// An alias that leads out of the project stands for a member of the workspace, which is a package at run time.
			isPackage := slices.Contains(strings.Split(name, "/"), modules) || !script.IsRelative(specifier) && !isWithin(name, cmp.Or(c.config.text("rootDir"), "."))
			if !isPackage && !isDeclaration(name) && exists(c.files, name) {
				return name, true
			}
		}
	}
	return "", false
}

// readSources reads the roots and all that they import, and settles the root folder as tsc does.
func (c *compilation) readSources() error {
	counted := slices.Clone(c.roots)
	for waiting := c.roots; len(waiting) > 0; {
		var units []*unit
		for _, name := range waiting {
			if c.units[name] != nil {
				continue
			}
			content, err := readText(c.files, name)
			if err != nil {
				return err
			}
			c.units[name] = &unit{name: name, content: content}
			units = append(units, c.units[name])
		}
		c.scan(units)
		waiting = nil
		for _, u := range units {
			for _, imported := range u.imports.Imports {
				name, found := c.resolve(u.name, imported.Specifier)
				if found && isScript(name) {
					waiting = append(waiting, name)
				}
				if found && !imported.IsRequire && (isTypeScript(name) || path.Ext(name) == ".json" || isJavaScript(name) && c.config.allowsJS()) {
					counted = append(counted, name)
				}
			}
		}
	}
	c.rootDir = cmp.Or(c.config.text("rootDir"), commonFolder(counted))
	if c.config.isOn("composite") {
		c.rootDir = cmp.Or(c.config.text("rootDir"), path.Dir(c.config.name))
	}
	c.outDir = cmp.Or(c.config.text("outDir"), c.rootDir)
	for _, name := range slices.Sorted(maps.Keys(c.units)) {
		if isWithin(name, c.rootDir) {
			continue
		} else if isTypeScript(name) {
			return fmt.Errorf("%s is not below %s, the rootDir of %s; move it there, or leave it out with `exclude`", name, c.rootDir, c.config.name)
		}
		delete(c.units, name) // JavaScript outside the root runs where it is.
	}
	return nil
}

func commonFolder(names []string) string {
	folder := path.Dir(names[0])
	for _, name := range names {
		for !isWithin(name, folder) {
			folder = path.Join(folder, "..")
		}
	}
	return folder
}

func (c *compilation) scan(units []*unit) {
	files := make([]script.File, len(units))
	for i, u := range units {
		files[i] = script.File{Path: u.name, Content: u.content}
	}
	for i, references := range script.Scan(files, c.config.forEsbuild()) {
		units[i].imports = references
	}
}

// rewriteImports gives each import of the project's own files the path by which Node finds it.
// A scan lists a repeated import once, so a file that may have one is scanned again.
func (c *compilation) rewriteImports(units []*unit) error {
	var faults []error
	settled := map[[2]string]bool{}
	for len(units) > 0 {
		var again []*unit
		for _, u := range units {
			repeats := false
			for _, imported := range slices.Backward(u.imports.Imports) {
				if settled[[2]string{u.name, imported.Specifier}] {
					continue
				}
				specifier, err := c.specifierFor(u, imported)
				if err != nil || specifier == imported.Specifier {
					faults = append(faults, err)
					continue
				}
				settled[[2]string{u.name, specifier}] = true
				repeats = repeats || strings.Count(string(u.content), imported.Specifier) > 1
				u.content = slices.Concat(u.content[:imported.Start], []byte(strconv.Quote(specifier)), u.content[imported.End:])
			}
			if repeats {
				again = append(again, u)
			}
		}
		if err := firstFaults(faults); err != nil {
			return err
		}
		c.scan(again)
		units = again
	}
	return nil
}

func (c *compilation) specifierFor(u *unit, imported script.Import) (string, error) {
	name, found := c.resolve(u.name, imported.Specifier)
	target := name
	if found && isWithin(name, c.rootDir) {
		if target = c.destination(name); !isScript(name) {
			c.carry(name, target)
		}
	}
	switch {
	case !found && imported.IsStatement && script.IsRelative(imported.Specifier) && !strings.Contains(imported.Specifier, modules+"/"):
		return "", fmt.Errorf("%s:%d: %q is not among the files; add it or mend the path, or write `import type` if it has only types", u.name, imported.Line, imported.Specifier)
	case !found, imported.IsRequire && !isWithin(name, c.rootDir):
		// tsc leaves a call of require alone, so its path was written for the compiled file.
		return imported.Specifier, nil
	case !isScript(name) && !imported.IsRequire && !imported.HasAttributes && (u.isModule || !imported.IsStatement || path.Ext(name) != ".json"):
		module, err := c.addDataModule(name, u.isModule)
		if err != nil {
			return "", fmt.Errorf("%s:%d: %w", u.name, imported.Line, err)
		}
		target, u.dropsAssertions = module, true
	}
	specifier := relative(path.Dir(c.destination(u.name)), target)
	if !script.IsRelative(specifier) {
		specifier = "./" + specifier
	}
	return specifier, nil
}

// addDataModule makes a module of JSON or text, which Node would not import as it is, and returns its path.
func (c *compilation) addDataModule(name string, isModule bool) (string, error) {
	loader, known := map[string]api.Loader{".json": api.LoaderJSON, ".txt": api.LoaderText, ".md": api.LoaderText}[path.Ext(name)]
	if !known {
		return "", fmt.Errorf("only scripts, .json, .txt and .md can be imported, and not %s; read it with `fs`", name)
	}
	content, err := readText(c.files, name)
	if err != nil {
		return "", err
	}
	format, extension := api.FormatCommonJS, ".cjs"
	if isModule {
		format, extension = api.FormatESModule, ".mjs"
	}
	result := api.Transform(string(content), api.TransformOptions{Sourcefile: name, Loader: loader, Format: format, Target: api.ES2020, Charset: api.CharsetUTF8})
	module := path.Join(c.outDir, strings.ReplaceAll(relative(c.rootDir, name), "../", "_/")+extension)
	c.emitted[module] = tree.Entry{Source: tree.Bytes(result.Code), Origin: name}
	return module, faultsOf(result.Errors)
}

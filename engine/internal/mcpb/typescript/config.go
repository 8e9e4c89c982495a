package typescript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tailscale/hujson"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/script"
)

// config is a tsconfig.json with all that it extends. Its paths are names of Files.
type config struct {
	name                    string
	options                 map[string]any
	files, include, exclude []string // Each list is nil unless it is written.
	pathsFolder             string   // The folder of the file that has `paths`.
	references              []string
}

// MissingBaseError reports a tsconfig.json that extends a file of a package that is not there.
type MissingBaseError struct{ Config, Specifier, Package string }

func (e *MissingBaseError) Error() string {
	return fmt.Sprintf("%s extends %s, which is in no node_modules", e.Config, e.Specifier)
}

func loadConfig(files Files, name string) (*config, error) {
	if path.Ext(name) != ".json" {
		name = path.Join(name, "tsconfig.json")
	}
	c := &config{name: name, options: map[string]any{}}
	return c, c.merge(files, name, nil)
}

// merge lays a file over c, after those that it extends. extenders is the files that led to it.
func (c *config) merge(files Files, name string, extenders []string) error {
	if slices.Contains(extenders, name) {
		return fmt.Errorf("%s extends itself, through %s; break the circle", name, strings.Join(extenders, " and "))
	}
	var file struct {
		Extends                 any
		CompilerOptions         map[string]any
		Files, Include, Exclude []string
		References              []struct{ Path string }
	}
	if err := readJSON(files, name, &file); err != nil {
		return err
	}
	for _, specifier := range stringsOf(file.Extends) {
		base, err := findBase(files, name, specifier)
		if err == nil {
			err = c.merge(files, base, append(extenders, name))
		}
		if err != nil {
			return err
		}
	}
	maps.Copy(c.options, file.CompilerOptions)
	for _, option := range []string{"outDir", "rootDir", "baseUrl"} {
		if written, isSet := file.CompilerOptions[option].(string); isSet {
			c.options[option] = c.locate(path.Dir(name), written)
		}
	}
	if file.CompilerOptions["paths"] != nil {
		c.pathsFolder = path.Dir(name)
	}
	for list, written := range map[*[]string][]string{&c.files: file.Files, &c.include: file.Include, &c.exclude: file.Exclude} {
		if written != nil {
			*list = []string{}
		}
		for _, pattern := range written {
			*list = append(*list, c.locate(path.Dir(name), pattern))
		}
	}
	c.references = nil // References are not inherited.
	for _, reference := range file.References {
		c.references = append(c.references, c.locate(path.Dir(name), reference.Path))
	}
	return nil
}

// readJSON takes comments and trailing commas, as tsc does.
func readJSON(files Files, name string, into any) error {
	content, err := readText(files, name)
	if err != nil {
		return err
	}
	// A comment on the last line needs a line end after it.
	if content, err = hujson.Standardize(append(content, '\n')); err == nil {
		err = json.Unmarshal(content, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %s", name, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return nil
}

// stringsOf reads a JSON value that is a string or a list of them.
func stringsOf(value any) (list []string) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if written, isText := item.(string); isText {
			list = append(list, written)
		}
	}
	return list
}

// locate resolves a path that is written in a file of this folder.
func (c *config) locate(folder, written string) string {
	rest, isFromConfig := strings.CutPrefix(strings.ReplaceAll(written, `\`, "/"), "${configDir}")
	if isFromConfig {
		folder = path.Dir(c.name)
	}
	return path.Join(folder, rest)
}

func findBase(files Files, extender, specifier string) (string, error) {
	name := script.PackageName(specifier)
	candidates := []string{path.Join(path.Dir(extender), specifier), path.Join(path.Dir(extender), specifier+".json")}
	if name != "" {
		candidates = nil
		for _, folder := range upwards(path.Dir(extender)) {
			candidates = append(candidates, basesInPackage(files, path.Join(folder, modules, name), "."+specifier[len(name):])...)
		}
	}
	if at := slices.IndexFunc(candidates, func(candidate string) bool { return exists(files, candidate) }); at >= 0 {
		return candidates[at], nil
	} else if name != "" {
		return "", &MissingBaseError{extender, specifier, name}
	}
	return "", fmt.Errorf("%s extends %s, which is not among the files; add it or mend the path", extender, specifier)
}

func basesInPackage(files Files, folder, subpath string) (candidates []string) {
	var file struct {
		Tsconfig string
		Exports  any
	}
	_ = readJSON(files, folder+"/package.json", &file) // Without it, the plain paths are tried.
	targets := script.ExportTargets(file.Exports, subpath)
	slices.Sort(targets)
	if subpath == "." {
		targets = append(targets, file.Tsconfig)
	}
	for _, target := range append(targets, subpath, subpath+".json", subpath+"/tsconfig.json") {
		if path.Ext(target) == ".json" {
			candidates = append(candidates, path.Join(folder, target))
		}
	}
	return candidates
}

func (c *config) text(option string) string {
	value, _ := c.options[option].(string)
	return value
}

func (c *config) isOn(option string) bool { return c.options[option] == true }

func (c *config) allowsJS() bool { return c.isOn("allowJs") || c.isOn("checkJs") }

func (c *config) module() string { return strings.ToLower(c.text("module")) }

// forEsbuild has the options by which esbuild turns one file into JavaScript.
func (c *config) forEsbuild() string {
	options := map[string]any{}
	for _, name := range strings.Fields(`target strict alwaysStrict experimentalDecorators useDefineForClassFields verbatimModuleSyntax
		importsNotUsedAsValues preserveValueImports jsx jsxFactory jsxFragmentFactory jsxImportSource`) {
		if value := c.options[name]; value != nil {
			options[name] = value
		}
	}
	// The target decides how the fields of a class behave, and tsc's default is an old one.
	if options["target"] == nil && !strings.HasPrefix(c.module(), "node") {
		options["target"] = "es5"
	}
	encoded, _ := json.Marshal(map[string]any{"compilerOptions": options}) // The values were decoded from JSON.
	return string(encoded)
}

// roots lists the sources that `files` and `include` name.
func (c *config) roots(files Files) []string {
	include, exclude := c.include, c.exclude
	if include == nil && c.files == nil {
		include = []string{path.Dir(c.name)}
	}
	if exclude == nil && c.text("outDir") != "" {
		exclude = []string{c.text("outDir")}
	}
	roots := slices.Clone(c.files)
	for _, pattern := range include {
		folder := pattern
		for strings.ContainsAny(folder, "*?") || exists(files, folder) {
			folder = path.Dir(folder)
		}
		for _, name := range files.Below(folder) {
			isSource := isTypeScript(name) || c.allowsJS() && isJavaScript(name) && !c.isOutput(files, name)
			if isSource && matchesAny(name, pattern) && !matchesAny(name, exclude...) {
				roots = append(roots, name)
			}
		}
	}
	slices.Sort(roots)
	return slices.DeleteFunc(slices.Compact(roots), isDeclaration)
}

// isOutput reports whether a JavaScript file is from an earlier build.
func (c *config) isOutput(files Files, name string) bool {
	return c.text("outDir") != "" && isWithin(name, c.text("outDir")) || slices.ContainsFunc(sourcesOf(name), func(source string) bool { return exists(files, source) })
}

// tsc's patterns have no classes and no choices.
var literalBrackets = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

func matchesAny(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = literalBrackets.Replace(pattern)
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(path.Join(pattern, "**"), name)
	})
}

// aliased lists what `paths` and `baseUrl` make of a specifier that is not relative.
func (c *config) aliased(specifier string) (candidates []string) {
	patterns, _ := c.options["paths"].(map[string]any)
	best, star, longest := "", "", -1
	for _, pattern := range slices.Sorted(maps.Keys(patterns)) {
		before, after, hasStar := strings.Cut(pattern, "*")
		middle, starts := strings.CutPrefix(specifier, before)
		middle, ends := strings.CutSuffix(middle, after)
		if pattern == specifier {
			best, star = pattern, ""
			break
		} else if hasStar && starts && ends && len(before) > longest {
			best, star, longest = pattern, middle, len(before)
		}
	}
	for _, target := range stringsOf(patterns[best]) {
		candidates = append(candidates, c.locate(cmp.Or(c.text("baseUrl"), c.pathsFolder), strings.Replace(target, "*", star, 1)))
	}
	if c.text("baseUrl") != "" {
		candidates = append(candidates, path.Join(c.text("baseUrl"), specifier))
	}
	return candidates
}

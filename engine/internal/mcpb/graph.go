package mcpb

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// packageFile is what a package.json says about other packages.
type packageFile struct {
	Name string

	Dependencies, OptionalDependencies, PeerDependencies, DevDependencies map[string]string
}

// packageGraph maps the folder of each installed package, and of each project
// outside node_modules, to its package.json.
type packageGraph map[string]*packageFile

// packageOf returns the folder of the innermost installed package that holds a file.
func packageOf(file string) (string, bool) {
	at := strings.LastIndex(file, modules+"/")
	if at < 0 || at > 0 && file[at-1] != '/' {
		return "", false
	}
	end := at + len(modules)
	for parts := 1 + strings.Count(file[end+1:end+2], "@"); parts > 0; parts-- {
		next := strings.IndexByte(file[end+1:], '/')
		if next < 0 {
			return file[:at+len(modules)], true
		}
		end += 1 + next
	}
	return file[:end], true
}

func isInstalled(folder string) bool { return strings.Contains("/"+folder, "/"+modules+"/") }

// resolve looks for a package as Node does, in each node_modules from a folder upwards.
func (g packageGraph) resolve(from, name string) (string, bool) {
	for folder := from; ; folder = tree.Parent(folder) {
		if candidate := strings.TrimPrefix(folder+"/"+modules+"/"+name, "/"); g[candidate] != nil {
			return candidate, true
		}
		if folder == "" {
			return "", false
		}
	}
}

// reach adds to reached the packages that wanted names, and all that they use at run time.
func (g packageGraph) reach(reached map[string]bool, from string, wanted ...map[string]string) {
	for _, names := range wanted {
		for name := range names {
			if folder, found := g.resolve(from, name); found && !reached[folder] {
				g.reachFrom(reached, folder)
			}
		}
	}
}

func (g packageGraph) reachFrom(reached map[string]bool, folder string) {
	reached[folder] = true
	file := g[folder]
	g.reach(reached, folder, file.Dependencies, file.OptionalDependencies, file.PeerDependencies)
}

// developmentOnly returns the packages that nothing but devDependencies leads to.
// A package that no package.json asks for was put there on purpose, and stays. So does
// one that the server imports although it is declared for development.
func (g packageGraph) developmentOnly(imported func() map[string]bool) map[string]bool {
	development, runtime := map[string]bool{}, map[string]bool{}
	for folder, file := range g {
		if !isInstalled(folder) {
			g.reach(development, folder, file.DevDependencies)
		}
	}
	if len(development) == 0 {
		return nil
	}
	for folder, isImported := range imported() {
		if isImported && g[folder] != nil {
			g.reachFrom(runtime, folder)
		}
	}
	for folder := range g {
		if !development[folder] && !within(development, folder) {
			g.reachFrom(runtime, folder)
		}
	}
	maps.DeleteFunc(development, func(folder string, _ bool) bool { return runtime[folder] })
	return development
}

// dispensable returns the packages that only optional, peer and development dependencies lead to.
// A package for one platform, such as @img/sharp-linux-x64, is optional only so that installers
// can choose, and so is as necessary as the package that lists it.
func (g packageGraph) dispensable() map[string]bool {
	dispensable := map[string]bool{}
	for folder, file := range g {
		g.reach(dispensable, folder, file.OptionalDependencies, file.PeerDependencies, file.DevDependencies)
	}
	var necessary []string
	for folder := range g {
		if !dispensable[folder] {
			necessary = append(necessary, folder)
		}
	}
	for i := 0; i < len(necessary); i++ {
		file := g[necessary[i]]
		for _, name := range slices.Concat(slices.Collect(maps.Keys(file.Dependencies)), slices.Collect(maps.Keys(file.OptionalDependencies))) {
			_, optional := file.OptionalDependencies[name]
			if folder, _ := g.resolve(necessary[i], name); dispensable[folder] && (!optional || platformSuffix.MatchString(name)) {
				delete(dispensable, folder)
				necessary = append(necessary, folder)
			}
		}
	}
	return dispensable
}

// within reports whether path lies in one of the folders.
func within(folders map[string]bool, path string) bool {
	for folder := tree.Parent(path); folder != ""; folder = tree.Parent(folder) {
		if folders[folder] {
			return true
		}
	}
	return false
}

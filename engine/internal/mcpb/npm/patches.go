package npm

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// PatchPackage is the tool that patches node_modules from an install script, and so outside any lock.
const PatchPackage = "patch-package"

func missingPatch(name string) error {
	return fmt.Errorf("its patch, %s, is not at hand; restore it, and under a rule name it in `patches`", name)
}

func (l *Lock) patch(name, prefix string) (lock.Patch, error) {
	onDisk := l.files.Locate(name)
	if onDisk == "" {
		return lock.Patch{}, missingPatch(name)
	}
	sum, err := tree.File(onDisk).Sum()
	return lock.Patch{Name: path.Clean(name), Archive: fmt.Sprintf("%.16s.patch", sum.Hex()), Prefix: prefix, Path: onDisk}, err
}

var patchDirFlag = regexp.MustCompile(PatchPackage + `[^&|;]*--patch-dir[= ]+["']?([^\s"'&|;]+)`)

// patchPackageFolders lists where the root and the project keep the patches of patch-package, if they use it.
func (l *Lock) patchPackageFolders(project *node) (folders []string) {
	for _, member := range slices.Compact([]*node{l.members[""], project}) {
		if member == nil {
			continue
		}
		used := slices.Contains(member.devDependencies, PatchPackage) || slices.ContainsFunc(member.edges, func(e edge) bool { return e.name == PatchPackage })
		folder := "patches"
		described, _ := l.readPackageJSON(member.local) // Without the file, the lock's word counts.
		for _, event := range []string{"install", "postinstall", "prepare"} {
			used = used || strings.Contains(described.Scripts[event], PatchPackage)
			if match := patchDirFlag.FindStringSubmatch(described.Scripts[event]); match != nil {
				folder = match[1]
			}
		}
		if used {
			folders = append(folders, path.Join(member.local, folder))
		}
	}
	return folders
}

// patchFileName is patch-package's: the names that lead to the package, its version, and perhaps a number in a series.
var patchFileName = regexp.MustCompile(`^(.+?)[+:](\d+\.\d+\.\d+[^+]*?)(?:\+.*?)?(\.dev)?\.patch$`)

// patchPackagePatches gives the files that are named as patch-package names them to the nodes that they change.
func (l *Lock) patchPackagePatches(project *node, names []string) (map[*node][]lock.Patch, error) {
	patches := map[*node][]lock.Patch{}
	for _, name := range names {
		match := patchFileName.FindStringSubmatch(path.Base(name))
		if match == nil {
			continue
		}
		chain := strings.Split(strings.ReplaceAll(strings.ReplaceAll(match[1], "++", " "), "+", "/"), " ")
		place := modules + strings.Join(chain, "/"+modules)
		patch, err := l.patch(name, place+"/")
		if err != nil {
			return nil, err
		}
		nodes := l.patchedAt(project, place, match[2])
		if isForDevelopment := match[3] != ""; nodes == nil && !isForDevelopment {
			return nil, fmt.Errorf("%s is for %s@%s, which the lock lacks; make the patch again with %s, or remove it", name, chain[len(chain)-1], match[2], PatchPackage)
		}
		for _, n := range nodes {
			patches[n] = append(patches[n], patch)
		}
	}
	return patches, nil
}

// patchedAt finds the package at a place. patch-package changes it even if its version is no longer that of the patch.
func (l *Lock) patchedAt(project *node, place, version string) []*node {
	if n := cmp.Or(l.places[path.Join(project.local, place)], l.places[place]); n != nil {
		return []*node{n}
	}
	name := installedName(place)
	var named, exact []*node
	for _, user := range append([]*node{project}, l.packages...) {
		for _, e := range user.edges {
			if e.name == name && e.to != nil && user == project && place == modules+name {
				return []*node{e.to}
			}
		}
		if user.name == name {
			named = append(named, user)
		}
		if user.name == name && user.version == version {
			exact = append(exact, user)
		}
	}
	if exact == nil && !slices.ContainsFunc(named, func(n *node) bool { return n.version != named[0].version }) {
		return named
	}
	return exact
}

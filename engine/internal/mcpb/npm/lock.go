// Package npm reads package-lock.json and the user's npm settings. It works out
// what `npm ci --omit=dev` would install on each platform, and runs nothing.
package npm

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

const modules = "node_modules/"

// node is one entry of a lock's "packages".
type node struct {
	Name, Version, Resolved, Integrity                   string
	Link, Dev, Extraneous, InBundle, HasInstallScript    bool
	Dependencies, OptionalDependencies, PeerDependencies map[string]string
	PeerDependenciesMeta                                 map[string]struct{ Optional bool }
	OS, CPU, Libc                                        conditions

	folder string // Its key in the lock.
	edges  []edge
}

// edge is a dependency. Its target is nil if the lock lacks it.
type edge struct {
	name     string
	to       *node
	holder   string // The folder whose node_modules has it.
	optional bool
}

// conditions is a list such as ["!win32"], which a package may also write as one string.
type conditions []string

func (c *conditions) UnmarshalJSON(data []byte) error {
	if one := ""; json.Unmarshal(data, &one) == nil {
		*c = conditions{one}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(c))
}

func (c conditions) admit(value string) bool {
	onlyExcludes := !slices.ContainsFunc(c, func(condition string) bool { return !strings.HasPrefix(condition, "!") })
	return !slices.Contains(c, "!"+value) && (onlyExcludes || slices.Contains(c, value) || slices.Contains(c, "any"))
}

func (n *node) fits(platform lock.Platform) bool {
	return n.OS.admit(platform.System()) && n.CPU.admit(platform.CPU()) && (platform.System() != "linux" || n.Libc.admit("glibc"))
}

func (n *node) isInstalled() bool { return strings.Contains("/"+n.folder, "/"+modules) }

// realName is the name in the registry, which for an alias is not that of the folder.
func (n *node) realName() string {
	if at := strings.LastIndex(n.folder, modules); at >= 0 {
		return cmp.Or(n.Name, n.folder[at+len(modules):])
	}
	return cmp.Or(n.Name, path.Base(n.folder))
}

func (n *node) String() string { return strings.TrimSuffix(n.realName()+"@"+n.Version, "@") }

// Lock is a package-lock.json or an npm-shrinkwrap.json.
type Lock struct{ nodes map[string]*node }

// Parse reads a lock of version 2 or 3.
func Parse(content []byte) (*Lock, error) {
	var file struct {
		LockfileVersion int
		Packages        map[string]*node
	}
	content, err := text.Decode(content)
	if err == nil {
		err = json.Unmarshal(content, &file)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is not a package-lock.json (%w); `npm install --package-lock-only` writes one, also for a project of pnpm or Yarn", err)
	case file.LockfileVersion != 2 && file.LockfileVersion != 3 || file.Packages[""] == nil:
		return nil, fmt.Errorf("its lockfileVersion is %d, and only 2 and 3 list the installed packages; "+
			"run `npm install --package-lock-only --lockfile-version 3`", file.LockfileVersion)
	}
	maps.DeleteFunc(file.Packages, func(_ string, n *node) bool { return n == nil })
	l := &Lock{file.Packages}
	for folder, n := range l.nodes {
		n.folder = folder
	}
	for _, n := range l.nodes {
		l.connect(n)
	}
	return l, nil
}

func (l *Lock) connect(n *node) {
	optional := map[string]bool{}
	for name := range n.PeerDependencies {
		// An optional peer is not a reason to ship a package, but one that ships is found.
		peer, _ := l.resolve(n.folder, name)
		if !n.PeerDependenciesMeta[name].Optional || peer != nil && !peer.Dev && !peer.Extraneous && peer.isInstalled() {
			// Under --legacy-peer-deps, a lock lacks peers on purpose.
			optional[name] = n.PeerDependenciesMeta[name].Optional || peer == nil
		}
	}
	for name := range n.Dependencies {
		optional[name] = false
	}
	for name := range n.OptionalDependencies {
		optional[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(optional)) {
		to, holder := l.resolve(n.folder, name)
		n.edges = append(n.edges, edge{name, to, holder, optional[name]})
	}
}

// resolve looks for a package as Node does, and follows a link.
func (l *Lock) resolve(from, name string) (found *node, holder string) {
	for holder = from; ; holder = tree.Parent(holder) {
		if found = l.nodes[path.Join(holder, modules, name)]; found != nil && found.Link {
			return l.nodes[found.Resolved], holder
		} else if found != nil || holder == "" {
			return found, holder
		}
	}
}

// HasMember reports whether a folder, relative to the lock, is a project of it.
func (l *Lock) HasMember(folder string) bool {
	return l.nodes[folder] != nil && !l.nodes[folder].isInstalled()
}

// project finds a member of the workspace by its folder or its name, or the root by nothing.
func (l *Lock) project(workspace string) (*node, error) {
	if folder := strings.TrimPrefix(path.Clean("/"+workspace), "/"); l.HasMember(folder) {
		return l.nodes[folder], nil
	}
	if link := l.nodes[modules+workspace]; link != nil && link.Link && l.HasMember(link.Resolved) {
		return l.nodes[link.Resolved], nil
	}
	members := slices.DeleteFunc(slices.Sorted(maps.Keys(l.nodes)), func(folder string) bool { return folder == "" || !l.HasMember(folder) })
	return nil, fmt.Errorf("it has no workspace member %q; its members are: %s", workspace, cmp.Or(text.List(members), "none"))
}

// isInParentTarball reports whether a package comes within the tarball of one that
// bundles it. What a project bundles is marked too, but is downloaded like any other.
func (l *Lock) isInParentTarball(n *node) bool {
	for folder := tree.Parent(n.folder); n.InBundle && folder != ""; folder = tree.Parent(folder) {
		if outer := l.nodes[folder]; outer != nil && outer.isInstalled() && (!outer.InBundle || n.Integrity == "") {
			return true
		}
	}
	return false
}

// digest takes the strongest hash of an "integrity".
func (n *node) digest() (download.Digest, error) {
	if strings.HasPrefix(n.Resolved, "git") {
		return download.Digest{}, errors.New("comes from git, so no hash pins its files; publish it, or run `npm pack` in it and depend on that tarball")
	}
	for _, algorithm := range download.Algorithms {
		for hash := range strings.FieldsSeq(n.Integrity) {
			if encoded, found := strings.CutPrefix(hash, algorithm+"-"); found {
				encoded, _, _ = strings.Cut(encoded, "?")
				sum, _ := base64.StdEncoding.DecodeString(encoded) // What is damaged has the wrong length.
				if digest, err := download.ParseDigest(algorithm, hex.EncodeToString(sum)); err == nil {
					return digest, nil
				}
			}
		}
	}
	return download.Digest{}, errors.New(`has no valid "integrity", so nothing pins its files; remove node_modules and the lock, and run ` + "`npm install`")
}

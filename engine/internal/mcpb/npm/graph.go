// Package npm reads the locks of npm, pnpm, Yarn and Bun, and the user's npm settings.
//
// Parse turns any of them into one graph, in which a node is a package and an edge
// leads to the very version that the lock's own installer gives. Select then takes what
// one project of the graph needs at run time, and lays it out as a node_modules without
// links. Nothing of a package is run.
package npm

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

const modules = "node_modules/"

// The installers whose locks are read.
const (
	byNpm  = "npm"
	byPnpm = "pnpm"
	byYarn = "yarn"
	byBun  = "bun"
)

// Lock is the graph of a lock file.
type Lock struct {
	installer string
	files     lock.Files
	members   map[string]*node // The projects, by their folder. That of the root is empty.
	packages  []*node          // Every other node, in a fixed order.
	// places has the nodes by their folder, if the lock says where each is installed.
	places map[string]*node
	// patchers find the patches that the lock gives a node. Only those of a node that ships must exist.
	patchers map[*node][]patcher
	// complete, which may be nil, adds what only the packages' tarballs say to the part of the graph below a project.
	complete func(project *node, options Options) error
	// stale lists the project's settings that have changed since it was locked.
	stale []string
}

// patcher finds a patch, if need be among the given files.
type patcher func(given []string) (lock.Patch, error)

// node is a package, or a project of the workspace.
type node struct {
	name, version       string // The name is that in the registry, which for an alias is not that of the folder.
	resolved, integrity string
	berryChecksum       string // berryChecksum stands for the integrity in a lock of Yarn 4.
	local               string // The folder that it comes from, if it has no tarball.
	inParentTarball     bool
	hasInstallScript    bool
	target
	edges    []edge
	original *node // The node of which this is a copy with other peers.

	// A project has these too.
	declared        []string // See lock.Set.
	devDependencies []string
}

func (n *node) String() string { return strings.TrimSuffix(cmp.Or(n.name, n.local)+"@"+n.version, "@") }

// need is how much a package needs a dependency.
type need int

const (
	required need = iota
	optional      // The package ships where it fits the platform.
	welcome       // The edge is no reason to ship a package, but one that ships is found.
)

// edge is a dependency. Its target is nil if the lock lacks it.
type edge struct {
	name   string
	to     *node
	need   need
	isPeer bool
	holder *node // The node whose node_modules has it, if the lock says so.
}

// dependencies is the lists of a package.json, which some locks repeat.
type dependencies struct {
	Dependencies, OptionalDependencies, PeerDependencies, DevDependencies map[string]string
	PeerDependenciesMeta                                                  map[string]struct{ Optional bool }
}

// runtime lists the edges that are not for development, by name and with no target yet.
func (d dependencies) runtime() []edge {
	edges := map[string]edge{}
	for name := range d.PeerDependencies {
		peer := edge{name: name, isPeer: true}
		if d.PeerDependenciesMeta[name].Optional {
			peer.need = welcome
		}
		edges[name] = peer
	}
	for name := range d.Dependencies {
		edges[name] = edge{name: name}
	}
	for name := range d.OptionalDependencies {
		edges[name] = edge{name: name, need: optional}
	}
	return slices.SortedFunc(maps.Values(edges), byName)
}

func byName(a, b edge) int { return strings.Compare(a.name, b.name) }

// declare notes a project's own dependencies.
func (n *node) declare(d dependencies) {
	n.declared = []string{}
	for _, list := range []map[string]string{d.Dependencies, d.OptionalDependencies} {
		for _, name := range slices.Sorted(maps.Keys(list)) {
			n.declared = append(n.declared, name+"@"+list[name])
		}
	}
	n.devDependencies = slices.Sorted(maps.Keys(d.DevDependencies))
}

var (
	pnpmHeader = regexp.MustCompile(`(?m)^lockfileVersion:`)
	bunHeader  = regexp.MustCompile(`^\s*\{[^{]*"workspaces"\s*:`)
	conflict   = regexp.MustCompile(`(?m)^<<<<<<< `)
)

// Parse tells the kind of a lock from its content, since a file may have any name.
func Parse(content []byte, files lock.Files) (*Lock, error) {
	if bytes.HasPrefix(content, []byte("#!/usr/bin/env bun")) {
		return nil, errors.New("it is Bun's binary lock, which is not read; `bun install --save-text-lockfile --frozen-lockfile --lockfile-only` writes the same versions to bun.lock")
	}
	content, err := text.Decode(content)
	if err != nil {
		return nil, err
	}
	l := &Lock{files: files, members: map[string]*node{}, patchers: map[*node][]patcher{}}
	switch head := content[:min(len(content), 4096)]; {
	case bytes.Contains(content, []byte("\n>>>>>>> ")) && conflict.Match(content):
		err = errors.New("it has the marks of a merge conflict; install once, which resolves them")
	case bunHeader.Match(head):
		err = l.readBun(content)
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")):
		err = l.readPackageLock(content)
	case pnpmHeader.Match(head):
		err = l.readPnpm(content)
	case bytes.Contains(head, []byte("\n__metadata:")):
		err = l.readBerry(content)
	case bytes.Contains(head, []byte("# yarn lockfile v1")):
		err = l.readYarn(string(content))
	default:
		err = errors.New("it is not a lock of npm, pnpm, Yarn or Bun; name the file that your installer wrote")
	}
	return l, err
}

// relock is the command that brings the lock up to date.
func (l *Lock) relock() string { return l.installer + " install" }

// HasMember reports whether a folder, relative to the lock, is a project of it.
func (l *Lock) HasMember(folder string) bool { return l.members[folder] != nil }

func (l *Lock) addMember(folder string, member *node) {
	member.local = cmp.Or(folder, ".")
	l.members[folder] = member
}

// memberFolder spells a folder as a key of members.
func memberFolder(folder string) string {
	if folder = path.Clean(folder); folder == "." {
		return ""
	}
	return folder
}

// project finds a member of the workspace by its folder or its name, or the root by nothing.
func (l *Lock) project(workspace string) (*node, error) {
	if member := l.members[memberFolder(strings.TrimPrefix(workspace, "/"))]; member != nil {
		return member, nil
	}
	folders := slices.DeleteFunc(slices.Sorted(maps.Keys(l.members)), func(folder string) bool { return folder == "" })
	for _, folder := range folders {
		if workspace != "" && l.members[folder].name == workspace {
			return l.members[folder], nil
		}
	}
	return nil, fmt.Errorf("it has no workspace member %q; its members are: %s", workspace, cmp.Or(text.List(folders), "none"))
}

// SplitSpec cuts NAME@REST, in which the name may start with the @ of a scope.
func SplitSpec(spec string) (name, rest string) {
	if at := strings.Index(spec[min(1, len(spec)):], "@"); at >= 0 {
		return spec[:at+1], spec[at+2:]
	}
	return spec, ""
}

// gitAddress also matches a host's tarball of a commit, which is source that an installer builds first.
var gitAddress = regexp.MustCompile(`^(git|ssh:|bitbucket:)|\.git(#|$)|/tar\.gz/[0-9a-f]{40}$`)

const noChecksum = "none"

// digest takes the strongest hash of an "integrity".
func (l *Lock) digest(n *node) (download.Digest, error) {
	if gitAddress.MatchString(n.resolved) && (n.integrity == "" || l.installer != byNpm || strings.HasPrefix(n.resolved, "git")) {
		return download.Digest{}, errors.New("comes from git, so no hash pins its files; publish it, or run `npm pack` in it and depend on that tarball")
	}
	if n.berryChecksum == noChecksum {
		return download.Digest{}, errors.New("has no checksum, since Yarn 2 and later record none for a package that is for some platforms only, so nothing pins its files; " +
			"lock with pnpm (`pnpm import` reads yarn.lock), or install with Yarn and pack that folder")
	} else if n.berryChecksum != "" {
		return berryChecksum.Parse(strings.TrimPrefix(n.berryChecksum, storedZips+"/"))
	}
	for _, algorithm := range download.Algorithms {
		for hash := range strings.FieldsSeq(n.integrity) {
			if encoded, found := strings.CutPrefix(hash, algorithm+"-"); found {
				encoded, _, _ = strings.Cut(encoded, "?")
				sum, _ := base64.StdEncoding.DecodeString(encoded) // What is damaged has the wrong length.
				if digest, err := download.ParseDigest(algorithm, hex.EncodeToString(sum)); err == nil {
					return digest, nil
				}
			}
		}
	}
	return download.Digest{}, fmt.Errorf(`has no valid "integrity", so nothing pins its files; remove node_modules and the lock, and run `+"`%s`", l.relock())
}

// packageJSON is what is needed of a package.json.
type packageJSON struct {
	Name, Version string
	dependencies
	target
	Resolutions                             resolutions
	Scripts                                 map[string]string
	Workspaces                              json.RawMessage
	BundleDependencies, BundledDependencies any
}

// parsePackageJSON passes over a field of the wrong type, as installers do.
func parsePackageJSON(content []byte) (described packageJSON, err error) {
	err = json.Unmarshal(content, &described)
	if _, isMistyped := errors.AsType[*json.UnmarshalTypeError](err); isMistyped {
		err = nil
	}
	return described, err
}

// readPackageJSON reads that of a folder of the project. The error is fs.ErrNotExist if there is none.
func (l *Lock) readPackageJSON(folder string) (described packageJSON, err error) {
	name := path.Join(folder, "package.json")
	content, err := lock.ReadText(l.files, name)
	if err == nil {
		described, err = parsePackageJSON(content)
	}
	if err != nil {
		return described, fmt.Errorf("%s: %w", name, err)
	}
	return described, nil
}

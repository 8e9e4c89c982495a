package npm

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// pnpmLock is a pnpm-lock.yaml. A package has a node for each set of peers that it is
// given, under a key such as a@1.0.0(b@2.0.0). Version 9 has the edges of those in
// "snapshots" and the rest in "packages", and version 6 has both in "packages".
type pnpmLock struct {
	Version   string       `yaml:"lockfileVersion"`
	Root      pnpmImporter `yaml:",inline"` // Version 6 has no importers unless there is a workspace.
	Importers map[string]pnpmImporter
	Packages  map[string]pnpmPackage
	Snapshots map[string]pnpmPackage
	Overrides map[string]string
	Catalogs  map[string]map[string]pnpmChoice
	Patched   map[string]pnpmPatch `yaml:"patchedDependencies"`
}

type pnpmChoice struct{ Specifier, Version string }

type pnpmImporter struct {
	Dependencies     map[string]pnpmChoice
	Optional         map[string]pnpmChoice `yaml:"optionalDependencies"`
	Dev              map[string]pnpmChoice `yaml:"devDependencies"`
	PublishDirectory string                `yaml:"publishDirectory"`
}

type pnpmPackage struct {
	Name, Version string
	Resolution    struct {
		Integrity, Tarball, Directory, Type string
		GitHosted                           bool `yaml:"gitHosted"`
	}
	Target       target `yaml:",inline"`
	Dependencies map[string]string
	Optional     map[string]string                  `yaml:"optionalDependencies"`
	Peers        map[string]string                  `yaml:"peerDependencies"`
	PeersMeta    map[string]struct{ Optional bool } `yaml:"peerDependenciesMeta"`
}

// pnpmPatch has no path since pnpm 11, which writes the hash alone.
type pnpmPatch struct{ Hash, Path string }

func (p *pnpmPatch) UnmarshalYAML(decode func(any) error) error {
	if decode(&p.Hash) == nil {
		return nil
	}
	return decode((*struct{ Hash, Path string })(p))
}

// pnpmWorkspace is what is needed of pnpm-workspace.yaml.
type pnpmWorkspace struct {
	Registry   string
	Registries map[string]any // By scope, or "default".
	Catalog    map[string]string
	Catalogs   map[string]map[string]string
	Patched    map[string]string `yaml:"patchedDependencies"`
}

// pnpmReader builds the graph of a pnpmLock.
type pnpmReader struct {
	*Lock
	file      pnpmLock
	workspace pnpmWorkspace
	nodes     map[string]*node // By their key, and a folder's by link:FOLDER.
	isForDev  map[*node]bool
}

func (l *Lock) readPnpm(content []byte) error {
	l.installer = byPnpm
	r := pnpmReader{Lock: l, nodes: map[string]*node{}, isForDev: map[*node]bool{}}
	if err := r.decode(content); err != nil {
		return err
	}
	keys := slices.Sorted(maps.Keys(r.file.Snapshots))
	for _, key := range keys {
		if err := r.addPackage(key); err != nil {
			return err
		}
	}
	folders := slices.Sorted(maps.Keys(r.file.Importers))
	for _, folder := range folders {
		r.addImporter(folder)
	}
	for _, folder := range folders {
		r.connectImporter(folder)
	}
	for _, key := range keys {
		r.connectPackage(key)
	}
	r.compareWithWorkspace()
	return nil
}

func (r *pnpmReader) decode(content []byte) error {
	// The project's lock is the last document. One before it locks pnpm itself.
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document pnpmLock
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if major, _, _ := strings.Cut(document.Version, "."); major != "" && major != "6" && major != "9" {
			return fmt.Errorf("its lockfileVersion is %s, and only 6 and 9 are read; `pnpm install --lockfile-only` converts version 5 in pnpm 8", document.Version)
		} else if err != nil {
			return fmt.Errorf("it is not a whole pnpm-lock.yaml (%w); restore it, or run `pnpm install`", err)
		}
		r.file = document
	}
	if r.file.Importers == nil {
		r.file.Importers = map[string]pnpmImporter{".": r.file.Root}
	}
	if strings.HasPrefix(r.file.Version, "6") {
		r.file.Snapshots = r.file.Packages
	}
	settings, err := lock.ReadText(r.files, "pnpm-workspace.yaml")
	if err == nil {
		err = yaml.Unmarshal(settings, &r.workspace)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("pnpm-workspace.yaml: %w", err)
	}
	return nil
}

// entry returns what "packages" has for the key of a snapshot.
func (r *pnpmReader) entry(key string) (pnpmPackage, bool) {
	for ; ; key = key[:strings.LastIndex(key, "(")] {
		if entry, found := r.file.Packages[key]; found || !strings.Contains(key, "(") {
			return entry, found
		}
	}
}

// ownPatchHash does not match the hash of a peer, which stands within that peer's brackets.
var ownPatchHash = regexp.MustCompile(`^[^(]*\(patch_hash=(\w+)\)`)

func (r *pnpmReader) addPackage(key string) error {
	entry, found := r.entry(key)
	if !found {
		return fmt.Errorf("it has a snapshot of %s but no such package; run `pnpm install --fix-lockfile`", key)
	}
	spec, _, _ := strings.Cut(strings.TrimPrefix(key, "/"), "(")
	name, version := SplitSpec(spec)
	n := &node{
		name: cmp.Or(entry.Name, name), version: cmp.Or(entry.Version, version), target: entry.Target,
		resolved: entry.Resolution.Tarball, integrity: entry.Resolution.Integrity, local: entry.Resolution.Directory,
	}
	for _, registry := range []any{r.workspace.Registries[n.scope()], r.workspace.Registries["default"], r.workspace.Registry} {
		if address, isAddress := registry.(string); isAddress {
			n.resolved = cmp.Or(n.resolved, n.addressAt(address))
		}
	}
	if entry.Resolution.Type == "git" || entry.Resolution.GitHosted {
		n.resolved = "git"
	}
	if strings.Contains(n.version, ":") {
		n.version = "" // The version is an address, which may hold a password.
	}
	if match := ownPatchHash.FindStringSubmatch(key); match != nil {
		r.patchers[n] = []patcher{func(given []string) (lock.Patch, error) { return r.findPatch(match[1], given) }}
	}
	r.nodes[key] = n
	r.packages = append(r.packages, n)
	return nil
}

func (r *pnpmReader) addImporter(folder string) {
	// The lock has no names, and a project whose package.json is not at hand does without.
	described, _ := r.readPackageJSON(folder)
	member := &node{name: described.Name, version: described.Version, declared: []string{}}
	r.addMember(memberFolder(folder), member)
	r.nodes["link:"+path.Clean(folder)] = member
}

// find follows a reference, which is a version, the key of an alias, or a link relative to a folder.
func (r *pnpmReader) find(name, reference, folder string) *node {
	linked, isLink := strings.CutPrefix(reference, "link:")
	if !isLink {
		return cmp.Or(r.nodes[name+"@"+reference], r.nodes["/"+name+"@"+reference], r.nodes[reference])
	}
	if !path.IsAbs(linked) {
		linked = path.Join(folder, linked)
	}
	if r.nodes["link:"+linked] == nil {
		r.nodes["link:"+linked] = &node{local: linked}
	}
	found := r.nodes["link:"+linked]
	found.name = cmp.Or(found.name, name)
	return found
}

func (r *pnpmReader) connectImporter(folder string) {
	importer, member := r.file.Importers[folder], r.members[memberFolder(folder)]
	for need, choices := range map[need]map[string]pnpmChoice{required: importer.Dependencies, optional: importer.Optional} {
		for name, choice := range choices {
			member.declared = append(member.declared, r.declaration(name, choice.Specifier))
			// A bundle gets its Node from the host.
			if !strings.HasPrefix(choice.Version, "runtime:") {
				member.edges = append(member.edges, edge{name: name, to: r.find(name, choice.Version, folder), need: need})
			}
		}
	}
	slices.Sort(member.declared)
	slices.SortFunc(member.edges, byName)
	member.devDependencies = slices.Sorted(maps.Keys(importer.Dev))
	for _, name := range member.devDependencies {
		r.isForDev[r.find(name, importer.Dev[name].Version, folder)] = true
	}
	if importer.PublishDirectory != "" {
		r.find(member.name, "link:"+importer.PublishDirectory, folder).edges = member.edges
	}
}

// declaration allows for an override, which the lock has in the place of what package.json says.
func (r *pnpmReader) declaration(name, specifier string) string {
	for selector := range r.file.Overrides {
		for part := range strings.SplitSeq(selector, ">") {
			if overridden, _ := SplitSpec(part); overridden == name {
				return name + lock.AnyVersion
			}
		}
	}
	return name + "@" + specifier
}

func (r *pnpmReader) connectPackage(key string) {
	snapshot, n := r.file.Snapshots[key], r.nodes[key]
	entry, _ := r.entry(key)
	for _, e := range (dependencies{Dependencies: snapshot.Dependencies, OptionalDependencies: snapshot.Optional}).runtime() {
		reference := cmp.Or(snapshot.Optional[e.name], snapshot.Dependencies[e.name])
		if strings.HasPrefix(reference, "runtime:") {
			continue
		}
		e.to = r.find(e.name, reference, "")
		_, e.isPeer = entry.Peers[e.name]
		// Otherwise a compiler would ship because some library can make use of it.
		if entry.PeersMeta[e.name].Optional && r.isForDev[e.to] {
			e.need = welcome
		}
		n.edges = append(n.edges, e)
	}
}

// compareWithWorkspace finds the edits to pnpm-workspace.yaml at which `pnpm install --frozen-lockfile` stops.
func (r *pnpmReader) compareWithWorkspace() {
	for catalog, choices := range r.file.Catalogs {
		current := r.workspace.Catalogs[catalog]
		if catalog == "default" && current == nil {
			current = r.workspace.Catalog
		}
		for name, choice := range choices {
			if specifier, found := current[name]; found && specifier != choice.Specifier {
				r.stale = append(r.stale, "pnpm-workspace.yaml has "+name+"@"+specifier+" in a catalog")
			}
		}
	}
	for selector := range r.workspace.Patched {
		if _, found := r.file.Patched[selector]; !found {
			r.stale = append(r.stale, "pnpm-workspace.yaml has a patch for "+selector)
		}
	}
	slices.Sort(r.stale)
}

// findPatch looks for the file with a hash where the project says that it is, and among the given ones.
func (r *pnpmReader) findPatch(hash string, given []string) (lock.Patch, error) {
	var stated string
	for _, selector := range slices.Sorted(maps.Keys(r.file.Patched)) {
		if patch := r.file.Patched[selector]; patch.Hash == hash {
			stated = cmp.Or(patch.Path, r.workspace.Patched[selector])
		}
	}
	for _, name := range append([]string{stated}, given...) {
		content, err := tree.File(r.files.Locate(name)).Read(lock.MaxFileSize)
		if err == nil && slices.Contains(patchHashes(content), hash) {
			return r.patch(name, "")
		}
	}
	if r.files.Locate(stated) != "" {
		return lock.Patch{}, fmt.Errorf("%s has changed since the lock was made; run `pnpm install`", stated)
	}
	return lock.Patch{}, missingPatch(cmp.Or(stated, "the file with the hash "+hash))
}

// patchHashes gives the hash of pnpm 10 and later, and that of the versions before.
func patchHashes(content []byte) []string {
	content = []byte(text.Newlines(string(content)))
	older := md5.Sum(content)
	return []string{tree.SumOf(content).Hex(), strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(older[:]))}
}

package npm

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// bunLock is a bun.lock. The key of a package is the names that lead to its place, such as a/@s/b
// for node_modules/a/node_modules/@s/b, and what is below a member starts with that member's name.
type bunLock struct {
	LockfileVersion     int
	Workspaces          map[string]bunDetails
	Packages            map[string]bunEntry
	PatchedDependencies map[string]string
}

type bunDetails struct {
	Name, Version string
	dependencies
	target
	OptionalPeers []string
	Bundled       bool
}

// bunEntry is written as a list: NAME@SOURCE, an address if that is a registry, the details, and a hash.
type bunEntry struct {
	bunDetails
	spec, address, integrity string
}

func (e *bunEntry) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	err := json.Unmarshal(data, &items)
	fields := []*string{&e.spec, &e.address}
	for i := 0; i < len(items) && err == nil; i++ {
		if items[i][0] == '{' {
			fields = []*string{&e.integrity}
			err = json.Unmarshal(items[i], &e.bunDetails)
		} else if len(fields) > 0 {
			err = json.Unmarshal(items[i], fields[0])
			fields = fields[1:]
		}
	}
	return err
}

func (l *Lock) readBun(content []byte) error {
	var file bunLock
	content, err := hujson.Standardize(content)
	if err == nil {
		err = json.Unmarshal(content, &file)
	}
	if err != nil {
		return fmt.Errorf("it is not a whole bun.lock (%w); restore it, or run `bun install`", err)
	} else if file.LockfileVersion > 3 {
		return fmt.Errorf("its lockfileVersion is %d, and only 0 to 3 are read; use a newer agentpack", file.LockfileVersion)
	}
	l.installer, l.places = byBun, map[string]*node{}
	for folder, details := range file.Workspaces {
		member := &node{name: details.Name, version: details.Version}
		member.declare(details.dependencies)
		l.addMember(folder, member)
	}
	nodes, keys := map[string]*node{"": l.members[""]}, slices.Sorted(maps.Keys(file.Packages))
	keyOfMember := map[*node]string{}
	for _, key := range keys {
		n := l.bunNode(file.Packages[key])
		nodes[key] = n
		l.places[modules+strings.Join(bunNames.FindAllString(key, -1), "/"+modules)] = n
		if _, seen := keyOfMember[n]; n.declared != nil && n != l.members[""] && (!seen || key == n.name) {
			keyOfMember[n] = key
		}
		if name := file.PatchedDependencies[n.name+"@"+n.version]; name != "" {
			l.patchers[n] = []patcher{func([]string) (lock.Patch, error) { return l.patch(name, "") }}
		}
	}
	for folder, details := range file.Workspaces {
		l.members[folder].edges = details.edges(keyOfMember[l.members[folder]], nodes)
	}
	for _, key := range keys {
		if n := nodes[key]; n.declared == nil {
			n.edges = file.Packages[key].edges(key, nodes)
			l.packages = append(l.packages, n)
		}
	}
	return nil
}

var (
	bunNames    = regexp.MustCompile(`(@[^/]+/)?[^/]+`)
	tarballName = regexp.MustCompile(`\.(tgz|tar\.gz|tar)$`)
	bunVersion  = regexp.MustCompile(`^\d+\.\d+\.\d+[\w.+-]*$`)
)

func (l *Lock) bunNode(entry bunEntry) *node {
	name, source := SplitSpec(entry.spec)
	n := &node{name: name, integrity: entry.integrity, inParentTarball: entry.Bundled, target: entry.target}
	switch protocol, folder, _ := strings.Cut(source, ":"); {
	case protocol == "root" && l.HasMember(""):
		return l.members[""]
	case protocol == "workspace" && l.HasMember(memberFolder(folder)):
		return l.members[memberFolder(folder)]
	case bunVersion.MatchString(source):
		n.version, n.resolved = source, entry.address
		if entry.address != "" && !tarballName.MatchString(strings.Split(entry.address, "?")[0]) && !strings.Contains(entry.address, "/download/") {
			n.resolved = n.addressAt(entry.address)
		}
	case !strings.Contains(source, "://") && tarballName.MatchString(source):
		n.resolved = "file:" + strings.TrimPrefix(source, "file:")
	case protocol == "file", protocol == "link", protocol == "workspace":
		n.local = path.Clean(folder)
	default:
		n.resolved = source
	}
	return n
}

// edges looks for each dependency below a key, and then below each key that leads to it.
func (d bunDetails) edges(key string, nodes map[string]*node) (edges []edge) {
	names := bunNames.FindAllString(key, -1)
	for _, e := range d.runtime() {
		for depth := len(names); depth >= 0 && e.to == nil; depth-- {
			holder := strings.Join(names[:depth], "/")
			e.to, e.holder = nodes[path.Join(holder, e.name)], nodes[holder]
		}
		if e.isPeer && (e.to == nil || slices.Contains(d.OptionalPeers, e.name)) {
			e.need = welcome
		}
		edges = append(edges, e)
	}
	return edges
}

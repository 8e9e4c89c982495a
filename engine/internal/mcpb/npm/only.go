package npm

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// only returns a project that needs these packages and no others. They may be for development,
// as the package is that a tsconfig.json extends.
func (l *Lock) only(project *node, names []string) (*node, error) {
	narrowed := &node{name: project.name, version: project.version, local: project.local}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		found, err := l.named(project, name)
		if err != nil {
			return nil, err
		}
		narrowed.edges = append(narrowed.edges, edge{name: name, to: found})
	}
	return narrowed, nil
}

func (l *Lock) named(project *node, name string) (*node, error) {
	for _, folder := range slices.Sorted(maps.Keys(l.members)) {
		if l.members[folder].name == name {
			return l.members[folder], nil
		}
	}
	for _, place := range []string{path.Join(project.local, modules, name), modules + name} {
		if found := l.places[place]; found != nil {
			return found, nil
		}
	}
	byVersion := map[string]*node{}
	for _, n := range l.packages {
		if n.name == name && byVersion[n.version] == nil {
			byVersion[n.version] = n
		}
	}
	versions := slices.Sorted(maps.Keys(byVersion))
	switch len(versions) {
	case 0:
		return nil, fmt.Errorf("it has no package %s; add it to devDependencies, and run `%s`", name, l.relock())
	case 1:
		return byVersion[versions[0]], nil
	}
	return nil, fmt.Errorf("it has %s in the versions %s; depend on one of them throughout the workspace", name, text.List(versions))
}

package npm

import (
	"fmt"
	"path"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// These end a layout in which two versions would nest inside each other for ever.
const (
	maxDepth     = 40
	maxInstances = 100_000
)

// instance is a package at one place in the bundle.
type instance struct {
	*node
	dest      string
	platforms []lock.Platform
	above     *instance
	below     map[string]*instance
	depth     int
}

func (i *instance) find(name string) *instance {
	for ; i != nil; i = i.above {
		if found := i.below[name]; found != nil {
			return found
		}
	}
	return nil
}

// placeFor returns the instance whose node_modules should take a dependency: the one
// that has it in the lock, or else the project, unless another version would be found first.
func (i *instance) placeFor(dependency edge) *instance {
	for at := i; at.below[dependency.name] == nil; at = at.above {
		if at.node == dependency.holder || at.above == nil && at.suitsPeersOf(dependency.to, map[*node]bool{}) {
			return at
		} else if at.above == nil {
			break
		}
	}
	return i
}

// suitsPeersOf reports whether a package would find its peers here. If not, it would get
// copies of its own, although a peer is meant to be the very one that its user has.
func (i *instance) suitsPeersOf(n *node, seen map[*node]bool) bool {
	seen[n] = true
	return !slices.ContainsFunc(n.edges, func(e edge) bool {
		if !e.isPeer || e.to == nil || seen[e.to] {
			return false
		} else if there := i.below[e.name]; there != nil {
			return there.node != e.to
		}
		return !i.suitsPeersOf(e.to, seen)
	})
}

// layOut keeps a lock's own layout for its root, and otherwise puts each package at the top.
// Where versions clash, the one that is further from the project goes below each package
// that needs it. The first instance is the project.
func layOut(project *node, needed map[*node][]lock.Platform) ([]*instance, error) {
	instances := []*instance{{node: project, platforms: needed[project], below: map[string]*instance{}}}
	// A package that is placed late may hide one that was found earlier, so the pass is repeated.
	for count := 0; count != len(instances); {
		count = len(instances)
		for i := 0; i < len(instances); i++ {
			user := instances[i]
			for _, edge := range user.edges {
				if found := user.find(edge.name); needed[edge.to] == nil || found != nil && found.node == edge.to {
					continue
				}
				above := user.placeFor(edge)
				if err := tree.CheckPath(edge.name); err != nil {
					return nil, fmt.Errorf("%s has a dependency whose name is no folder's: %w", user.node, err)
				} else if above.below[edge.name] != nil || above.depth == maxDepth || len(instances) == maxInstances {
					return nil, fmt.Errorf("without links, %s cannot be given %s beside the other versions of it; lock fewer versions, as `npm dedupe` and `pnpm dedupe` do", user.node, edge.to)
				}
				above.below[edge.name] = &instance{
					node: edge.to, dest: path.Join(above.dest, modules, edge.name), platforms: lock.Among(needed[edge.to], above.platforms),
					above: above, below: map[string]*instance{}, depth: above.depth + 1,
				}
				instances = append(instances, above.below[edge.name])
			}
		}
	}
	return instances, nil
}

package npm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// maxDepth ends a layout in which two versions would nest inside each other for ever.
const maxDepth = 40

// Select returns the packages that the root, or one member of its workspace, needs
// at run time, at the places where Node finds them from the top of a bundle.
func (l *Lock) Select(workspace string, platforms []lock.Platform, settings *Settings) (*lock.Set, error) {
	project, err := l.project(workspace)
	if err != nil {
		return nil, err
	}
	set := &lock.Set{Platforms: platforms, Packages: []lock.Package{}, Project: project.realName()}
	for _, dependencies := range []map[string]string{project.Dependencies, project.OptionalDependencies} {
		for _, name := range slices.Sorted(maps.Keys(dependencies)) {
			set.Declared = append(set.Declared, name+"@"+dependencies[name])
		}
	}
	needed := map[*node][]lock.Platform{}
	for _, platform := range platforms {
		walk := closure{platform: platform, needed: needed, project: project}
		walk.add(project)
		set.Gaps = append(set.Gaps, walk.gaps...)
	}
	instances, err := layOut(project, needed)
	if err != nil {
		return nil, err
	}
	var faults []error
	for _, placed := range instances {
		for _, edge := range placed.edges {
			if edge.to == nil && !edge.optional && !l.isInParentTarball(placed.node) {
				faults = append(faults, fmt.Errorf("%s depends on %s, which the lock lacks; run `npm install` to bring it up to date", placed.node, edge.name))
			}
		}
		if placed.above == nil {
			continue
		}
		described, err := l.describe(placed, settings)
		set.Packages, faults = append(set.Packages, described), append(faults, err)
	}
	slices.SortFunc(set.Packages, func(a, b lock.Package) int { return strings.Compare(a.Folder, b.Folder) })
	return set, errors.Join(faults...)
}

// closure finds what one platform needs.
type closure struct {
	platform lock.Platform
	project  *node
	needed   map[*node][]lock.Platform
	gaps     []lock.Gap
}

func (c *closure) add(n *node) {
	if slices.Contains(c.needed[n], c.platform) {
		return
	}
	c.needed[n] = append(c.needed[n], c.platform)
	if !n.fits(c.platform) && n != c.project {
		c.gaps = append(c.gaps, lock.Gap{Platform: c.platform, Problem: fmt.Sprintf("%s is only for %s", n, strings.Join(slices.Concat(n.OS, n.CPU, n.Libc), ", "))})
	}
	for _, edge := range n.edges {
		if edge.to != nil && (!edge.optional || c.installs(edge.to, map[*node]bool{})) {
			c.add(edge.to)
		}
	}
}

// installs reports whether a package and all that it requires fit the platform. If
// not, npm leaves out an optional one.
func (c *closure) installs(n *node, seen map[*node]bool) bool {
	if seen[n] {
		return true
	}
	seen[n] = true
	return n.fits(c.platform) && !slices.ContainsFunc(n.edges, func(e edge) bool { return !e.optional && e.to != nil && !c.installs(e.to, seen) })
}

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

// placeFor returns the instance whose node_modules should take a dependency: the
// one that has it in the lock, unless another version would be found first.
func (i *instance) placeFor(dependency edge) *instance {
	for at := i; at.below[dependency.name] == nil; at = at.above {
		if at.folder == dependency.holder || at.above == nil {
			return at
		}
	}
	return i
}

// layOut gives the lock's own layout for its root. A member's node_modules and the
// root's become one, and where their versions clash, the root's moves below each
// package that needs it. The first instance is the project.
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
				} else if above.below[edge.name] != nil || above.depth == maxDepth {
					return nil, fmt.Errorf("without links, %s cannot be given %s beside the other versions of it; run `npm dedupe`", user.node, edge.to)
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

var fileNameSafe = strings.NewReplacer("@", "", "/", "-", `\`, "-", ":", "-")

func (l *Lock) describe(placed *instance, settings *Settings) (lock.Package, error) {
	described := lock.Package{
		Name: placed.realName(), Version: placed.Version, Platforms: placed.platforms, Folder: placed.dest, InstallScript: placed.HasInstallScript,
	}
	if !placed.isInstalled() {
		described.Local = cmp.Or(placed.folder, ".")
		return described, nil
	} else if l.isInParentTarball(placed.node) {
		return described, nil
	}
	digest, err := placed.digest()
	if err != nil {
		return described, fmt.Errorf("%s %w", placed.node, err)
	}
	described.Archive = fileNameSafe.Replace(fmt.Sprintf("%s-%s-%.12s.tgz", described.Name, described.Version, digest.Hex()))
	described.File = download.File{Name: placed.String(), Digest: digest}
	if local, isLocal := strings.CutPrefix(placed.Resolved, "file:"); isLocal {
		described.Path, described.File.Advice = local, "add "+local+" to the archives as the lock knows it, or run `npm install` if it has changed"
		return described, nil
	}
	described.File.Addresses = settings.addresses(placed.node)
	described.File.Advice = "set the registry, or NPM_CONFIG_REGISTRY, to what `npm config get registry` prints (under Bazel, variables need --action_env)"
	return described, nil
}

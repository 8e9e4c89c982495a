package npm

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// Options says which packages of a lock are wanted, and for what.
type Options struct {
	Workspace string   // A member of the workspace, or empty for the root.
	Only      []string // If it is set, these packages are wanted, and not the project's dependencies.
	Platforms []lock.Platform
	Settings  *Settings
	Findings  *finding.List
	// ReadPackageJSON gets the tarballs of some packages, and returns the package.json of each.
	ReadPackageJSON func([]lock.Package) ([][]byte, error)
}

// Select returns the packages that the root, or one member of its workspace, needs
// at run time, at the places where Node finds them from the top of a bundle.
func (l *Lock) Select(options Options) (*lock.Set, error) {
	project, err := l.project(options.Workspace)
	if err == nil && len(options.Only) > 0 {
		project, err = l.only(project, options.Only)
	}
	if err == nil && l.complete != nil {
		err = l.complete(project, options)
	}
	if err != nil {
		return nil, err
	}
	set := &lock.Set{Platforms: options.Platforms, Packages: []lock.Package{}, Relock: l.relock(), Project: project.name, Declared: project.declared}
	needed := map[*node][]lock.Platform{}
	for _, platform := range options.Platforms {
		walk := closure{platform: platform, needed: needed, project: project}
		walk.add(project)
		set.Gaps = append(set.Gaps, walk.gaps...)
	}
	instances, err := layOut(project, needed)
	if err != nil {
		return nil, err
	}
	l.reportStale(instances, options.Findings)
	patches, err := l.choosePatches(project, instances[1:], set)
	faults := []error{err}
	for _, placed := range instances {
		for _, edge := range placed.edges {
			if edge.to == nil && edge.need == required && !placed.inParentTarball {
				faults = append(faults, fmt.Errorf("%s depends on %s, which the lock lacks; run `%s` to bring it up to date%s", placed.node, edge.name, l.relock(), l.memberAdvice(placed.node)))
			}
		}
		if placed.above == nil {
			continue
		}
		described, err := l.describe(placed.node, options)
		described.Platforms, described.Folder, described.Patches = placed.platforms, placed.dest, patches[placed.node]
		set.Packages, faults = append(set.Packages, described), append(faults, err)
	}
	slices.SortFunc(set.Packages, func(a, b lock.Package) int { return strings.Compare(a.Folder, b.Folder) })
	return set, errors.Join(faults...)
}

// reportStale holds the lock to the package.json of each project that ships, where that is at hand.
func (l *Lock) reportStale(instances []*instance, findings *finding.List) {
	changes := slices.Clone(l.stale)
	for _, placed := range instances {
		if placed.declared == nil {
			continue
		}
		described, _ := l.readPackageJSON(placed.local) // Without the file, nothing disagrees.
		var changed []string
		for _, e := range described.runtime() {
			declaration := e.name + "@" + cmp.Or(described.OptionalDependencies[e.name], described.Dependencies[e.name])
			isLocked := slices.Contains(placed.declared, declaration) || slices.Contains(placed.declared, e.name+lock.AnyVersion)
			// Yarn's lock shows an edit only in that it has no entry for it. A required dependency without an entry is a fault of its own.
			lacksEntry := l.installer == byYarn && slices.ContainsFunc(placed.edges, func(own edge) bool { return own.name == e.name && own.need == optional && own.to == nil })
			// For a package that is listed twice, installers differ in which list counts.
			if !e.isPeer && described.DevDependencies[e.name] == "" && (!isLocked || lacksEntry) {
				changed = append(changed, declaration)
			}
		}
		if changed != nil {
			changes = append(changes, path.Join(placed.local, "package.json")+" depends on "+text.List(changed))
		}
	}
	for _, change := range changes {
		findings.Add(finding.LockOutOfDate, "%s, which is not what the lock was made for; run `%s`", change, l.relock())
	}
}

// memberAdvice names the other cause of a missing dependency: Yarn's lock does not list the members.
func (l *Lock) memberAdvice(user *node) string {
	if _, isRule := l.files.(lock.Inputs); isRule && l.installer == byYarn && user.local != "" {
		return ", or add to `workspace_srcs` the member's files, or the .yarnrc.yml that has its catalog"
	}
	return ""
}

// choosePatches finds those of the lock and those of patch-package. A rule has only the patches that it names.
func (l *Lock) choosePatches(project *node, instances []*instance, set *lock.Set) (map[*node][]lock.Patch, error) {
	folders := l.patchPackageFolders(project)
	set.UsesPatchPackage = folders != nil
	given := l.files.Glob("patches/**/*.patch")
	var forPatchPackage []string
	if inputs, isRule := l.files.(lock.Inputs); isRule {
		given = inputs.Patches()
		forPatchPackage, set.PatchesUnknown = given, len(given) == 0
	} else {
		for _, folder := range folders {
			forPatchPackage = append(forPatchPackage, l.files.Glob(folder+"/**/*.patch")...)
		}
	}
	patches, err := l.patchPackagePatches(project, forPatchPackage)
	if err != nil {
		return nil, err
	}
	done := map[*node]bool{}
	for _, placed := range instances {
		if done[placed.node] {
			continue
		}
		done[placed.node] = true
		for i, find := range l.patchers[placed.node] {
			patch, err := find(given)
			if err != nil {
				return nil, fmt.Errorf("%s is patched, but %w", placed.node, err)
			}
			patches[placed.node] = slices.Insert(patches[placed.node], i, patch)
		}
	}
	return patches, nil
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
		if edge.to != nil && (edge.need == required || edge.need == optional && c.installs(edge.to, map[*node]bool{})) {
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
	return n.fits(c.platform) && !slices.ContainsFunc(n.edges, func(e edge) bool { return e.need == required && e.to != nil && !c.installs(e.to, seen) })
}

var fileNameSafe = strings.NewReplacer("@", "", "/", "-", `\`, "-", ":", "-")

// describe says where the files of a node come from.
func (l *Lock) describe(n *node, options Options) (lock.Package, error) {
	described := lock.Package{Name: n.name, Version: n.version, InstallScript: n.hasInstallScript, Local: n.local}
	if n.local != "" || n.inParentTarball {
		return described, nil
	}
	digest, err := l.digest(n)
	if err != nil {
		return described, fmt.Errorf("%s %w", n, err)
	}
	described.Archive = fileNameSafe.Replace(fmt.Sprintf("%s-%s-%.12s.tgz", described.Name, described.Version, digest.Hex()))
	described.File = download.File{Name: n.String(), Digest: digest}
	if local, isLocal := strings.CutPrefix(n.resolved, "file:"); isLocal {
		described.Path, described.File.Advice = local, "add "+local+" to the archives as the lock knows it, or run `"+l.relock()+"` if it has changed"
		return described, nil
	}
	described.File.Addresses = options.Settings.addresses(n)
	if described.File.Addresses == nil {
		described.File.Locate = func() ([]string, error) { return options.Settings.defaultAddresses(n), nil }
	}
	described.File.Advice = "set the registry (--registry), or NPM_CONFIG_REGISTRY, to what `npm config get registry` prints (under Bazel, variables need --action_env)"
	return described, nil
}

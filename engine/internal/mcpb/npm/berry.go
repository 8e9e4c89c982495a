package npm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// berryEntry is a package in the lock of Yarn 2 or later, which Yarn calls Berry. Its key
// lists the descriptors, such as a@npm:^1.0.0, that it was chosen for.
type berryEntry struct {
	Version, Resolution, Checksum, Conditions string
	CacheKey                                  string `yaml:"cacheKey"` // Only __metadata has it.
	Dependencies                              map[string]string
	DependenciesMeta                          map[string]struct{ Optional bool } `yaml:"dependenciesMeta"`
	Peers                                     map[string]string                  `yaml:"peerDependencies"`
	PeersMeta                                 map[string]struct{ Optional bool } `yaml:"peerDependenciesMeta"`
}

// berrySettings is what is needed of .yarnrc.yml.
type berrySettings struct {
	Registry   string                   `yaml:"npmRegistryServer"`
	Scopes     map[string]berrySettings `yaml:"npmScopes"`
	Catalog    map[string]string
	Catalogs   map[string]map[string]string
	Extensions map[string]berryEntry `yaml:"packageExtensions"`
}

// berryReader builds the graph of such a lock. The lock does not tell a project's dependencies for
// development from its others, and does not apply "resolutions", so both come from package.json.
type berryReader struct {
	*Lock
	settings    berrySettings
	resolutions resolutions
	chosen      map[string]*node // By descriptor.
	named       map[string]*node // The members.
	peers       berryPeers
}

// storedZips is the cacheKey of Yarn 4's default settings.
const storedZips = "10c0"

func (l *Lock) readBerry(content []byte) error {
	var entries map[string]berryEntry
	if err := yaml.Unmarshal(content, &entries); err != nil {
		return fmt.Errorf("it is not a whole yarn.lock (%w); restore it, or run `yarn install`", err)
	}
	if key := entries["__metadata"].CacheKey; key != storedZips && key != "" {
		return fmt.Errorf("its checksums (cacheKey %s) are of zips that Yarn compressed itself, so they cannot pin the tarballs; "+
			"set `compressionLevel: 0` in .yarnrc.yml, and run `yarn install` with Yarn 4", key)
	}
	delete(entries, "__metadata")
	l.installer = byYarn
	projects, err := l.readYarnProjects()
	if err != nil {
		return err
	}
	r := berryReader{Lock: l, resolutions: projects[""].Resolutions, chosen: map[string]*node{}, named: map[string]*node{}}
	r.peers = berryPeers{Lock: l, forDevelopment: map[*node][]edge{}, copies: map[string]*node{}}
	if err := r.readSettings(); err != nil {
		return err
	}
	for folder, described := range projects {
		member := &node{name: described.Name, version: described.Version}
		member.declare(described.dependencies)
		l.addMember(folder, member)
		r.named[member.name] = member
	}
	r.addPackages(entries)
	for folder, described := range projects {
		member := l.members[folder]
		member.edges = r.edges(member, described.dependencies, folder)
		r.peers.forDevelopment[member] = r.edges(member, dependencies{Dependencies: described.DevDependencies}, folder)
	}
	l.complete = func(project *node, _ Options) error {
		r.peers.supplyProject(project)
		return nil
	}
	return nil
}

func (r *berryReader) readSettings() error {
	content, err := lock.ReadText(r.files, ".yarnrc.yml")
	if err == nil {
		err = yaml.Unmarshal(content, &r.settings)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(".yarnrc.yml: %w", err)
	}
	return nil
}

func (r *berryReader) addPackages(entries map[string]berryEntry) {
	checksums := map[string]string{}
	for _, entry := range entries {
		checksums[entry.Resolution] = entry.Checksum
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(entries)), func(key string) bool {
		_, reference := SplitSpec(entries[key].Resolution)
		return strings.HasPrefix(reference, "workspace:")
	})
	for _, key := range keys {
		n := &node{version: entries[key].Version, target: berryTarget(entries[key].Conditions)}
		r.setSource(n, entries[key].Resolution, checksums)
		r.packages = append(r.packages, n)
		for descriptor := range strings.SplitSeq(key, ", ") {
			name, written := SplitSpec(descriptor)
			wanted, _, folder := cutParameters(written)
			r.chosen[berryDescriptor(name, wanted, folder)] = n
		}
	}
	for i, key := range keys {
		r.packages[i].edges = r.edges(r.packages[i], r.listed(r.packages[i], entries[key]), r.packages[i].local)
	}
}

// cutParameters splits what follows :: from a reference. folder is that of the member who wrote a relative path in it.
func cutParameters(written string) (reference string, parameters url.Values, folder string) {
	reference, query, _ := strings.Cut(written, "::")
	parameters, _ = url.ParseQuery(query) // What is damaged names nothing.
	_, folder, _ = strings.Cut(parameters.Get("locator"), "@workspace:")
	return reference, parameters, folder
}

var berryProtocol = regexp.MustCompile(`^[a-z+]+:|^[\w.-]+/[\w.-]+(#|$)|^git@`)

// berryDescriptor spells a dependency in one way, whoever asks for it.
func berryDescriptor(name, wanted, folder string) string {
	if wanted = strings.Replace(wanted, "portal:", "link:", 1); !berryProtocol.MatchString(wanted) && !localRange.MatchString(wanted) {
		wanted = "npm:" + cmp.Or(wanted, "*")
	}
	return yarnPattern(name, wanted, folder)
}

// setSource follows a resolution such as a@npm:1.0.0, or a@patch:SOURCE#FILE with another one as its source.
func (r *berryReader) setSource(n *node, resolution string, checksums map[string]string) {
	name, written := SplitSpec(resolution)
	reference, parameters, folder := cutParameters(written)
	n.name, n.berryChecksum = name, cmp.Or(checksums[resolution], noChecksum)
	protocol, rest, _ := strings.Cut(reference, ":")
	source, fragment, _ := strings.Cut(rest, "#")
	source, _ = url.PathUnescape(source)
	switch {
	case protocol == "patch":
		r.setSource(n, source, checksums)
		r.addPatches(n, fragment, folder)
	case protocol == "npm":
		registry := cmp.Or(r.settings.Scopes[strings.TrimPrefix(n.scope(), "@")].Registry, r.settings.Registry)
		n.resolved = cmp.Or(parameters.Get("__archiveUrl"), n.addressAt(registry))
	case protocol == "file" && tarballName.MatchString(source):
		n.resolved = "file:" + path.Join(folder, source)
	case protocol == "file", protocol == "link", protocol == "portal":
		n.local = path.Join(folder, source)
	default:
		n.resolved = reference
	}
}

// addPatches leaves out Yarn's built-in ones, which only adapt a package to Plug'n'Play.
func (r *berryReader) addPatches(n *node, list, folder string) {
	list, _ = url.PathUnescape(list)
	for name := range strings.SplitSeq(list, "&") {
		name = strings.TrimPrefix(name, "optional!")
		if strings.Contains(name, "builtin<") {
			continue
		}
		fromRoot, isFromRoot := strings.CutPrefix(name, "~/")
		if !isFromRoot {
			fromRoot = path.Join(folder, name)
		}
		r.patchers[n] = append(r.patchers[n], func([]string) (lock.Patch, error) { return r.patch(fromRoot, "") })
	}
}

var berryCondition = regexp.MustCompile(`(!?)(os|cpu|libc)=(\w+)`)

// berryTarget reads conditions such as "os=linux & (cpu=x64 | cpu=arm64)".
func berryTarget(written string) (t target) {
	lists := map[string]*conditions{"os": &t.OS, "cpu": &t.CPU, "libc": &t.Libc}
	for _, match := range berryCondition.FindAllStringSubmatch(written, -1) {
		*lists[match[2]] = append(*lists[match[2]], match[1]+match[3])
	}
	return t
}

// listed is a package's dependencies, with those that the project's settings add.
func (r *berryReader) listed(n *node, own berryEntry) dependencies {
	entries := []berryEntry{}
	for _, selector := range slices.Sorted(maps.Keys(r.settings.Extensions)) {
		if name, wanted := SplitSpec(selector); name == n.name && inRange(n.version, wanted) {
			entries = append(entries, r.settings.Extensions[selector])
		}
	}
	listed := dependencies{
		Dependencies: map[string]string{}, OptionalDependencies: map[string]string{}, PeerDependencies: map[string]string{},
		PeerDependenciesMeta: map[string]struct{ Optional bool }{},
	}
	for _, entry := range append(entries, own) {
		maps.Copy(listed.Dependencies, entry.Dependencies)
		maps.Copy(listed.PeerDependencies, entry.Peers)
		maps.Copy(listed.PeerDependenciesMeta, entry.PeersMeta)
	}
	for name, meta := range own.DependenciesMeta {
		if wanted, found := listed.Dependencies[name]; found && meta.Optional {
			listed.OptionalDependencies[name] = wanted
		}
	}
	// Yarn adds this to each package that it might have to compile.
	if listed.Dependencies["node-gyp"] == "npm:latest" {
		delete(listed.Dependencies, "node-gyp")
	}
	return listed
}

func inRange(version, wanted string) bool {
	allowed, err := semver.NewConstraint(wanted)
	parsed, notVersion := semver.NewVersion(version)
	if err != nil || notVersion != nil {
		return false
	}
	allowed.IncludePrerelease = true
	return allowed.Check(parsed)
}

// edges leaves a peer without its target, which depends on who uses the package.
func (r *berryReader) edges(user *node, listed dependencies, folder string) []edge {
	edges := listed.runtime()
	for i, e := range edges {
		if e.isPeer {
			continue
		}
		wanted, from := cmp.Or(listed.OptionalDependencies[e.name], listed.Dependencies[e.name]), folder
		if forced := r.resolution(user, e.name, wanted); forced != "" {
			wanted, from = forced, ""
		}
		if catalog, isInCatalog := strings.CutPrefix(wanted, "catalog:"); isInCatalog && catalog == "" {
			wanted = r.settings.Catalog[e.name]
		} else if isInCatalog {
			wanted = r.settings.Catalogs[catalog][e.name]
		}
		wanted, _, _ = strings.Cut(wanted, "::")
		edges[i].to = cmp.Or(r.chosen[berryDescriptor(e.name, wanted, from)], r.named[e.name])
		if _, isPeer := listed.PeerDependencies[e.name]; isPeer {
			// The package's own version is then only the default.
			edges[i].isPeer = true
		}
	}
	return edges
}

// resolutions is that field of a package.json, in its order.
type resolutions []struct{ selector, wanted string }

func (r *resolutions) UnmarshalJSON(data []byte) error {
	value, err := hujson.Parse(data)
	if object, isObject := value.Value.(*hujson.Object); isObject {
		for _, member := range object.Members {
			selector, _ := member.Name.Value.(hujson.Literal)
			wanted, _ := member.Value.Value.(hujson.Literal)
			*r = append(*r, resolutions{{selector.String(), wanted.String()}}...)
		}
	}
	return err
}

// resolutionPattern is [USER[@VERSION]/]NAME[@RANGE].
var resolutionPattern = regexp.MustCompile(`^(?:\*\*/)?(?:((?:@[^/@]+/)?[^/@]+)(?:@([^/]+))?/)??((?:@[^/@]+/)?[^/@]+)(?:@([^/]+))?$`)

// resolution returns the range that the root's "resolutions" put in the place of one, or nothing.
// Yarn takes the first that matches.
func (r *berryReader) resolution(user *node, name, wanted string) string {
	for _, forced := range r.resolutions {
		if !strings.Contains(forced.selector, name) {
			continue
		}
		match := resolutionPattern.FindStringSubmatch(forced.selector)
		if match == nil || match[3] != name || match[4] != "" && berryDescriptor(name, match[4], "") != berryDescriptor(name, wanted, "") {
			continue
		}
		if match[1] == "" || match[1] == user.name && (match[2] == "" || strings.TrimPrefix(match[2], "npm:") == user.version) {
			return forced.wanted
		}
	}
	return ""
}

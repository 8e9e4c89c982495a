package npm

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// yarnEntry is a package in the lock of Yarn 1.
type yarnEntry struct {
	patterns []string // Each NAME@RANGE that it was chosen for.
	fields   map[string]string
	lists    map[string]map[string]string
}

var yarnWord = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^\s,"]+`)

// parseYarn reads the lock's three levels: the patterns, their fields, and the lists of dependencies.
func parseYarn(source string) (entries []*yarnEntry, err error) {
	var entry *yarnEntry
	var list map[string]string
	for number, line := range strings.Split(source, "\n") {
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		trimmed, opens := strings.CutSuffix(trimmed, ":")
		words := yarnWord.FindAllString(trimmed, -1)
		for i, word := range words {
			if unquoted, err := strconv.Unquote(word); err == nil {
				words[i] = unquoted
			}
		}
		switch indent := len(line) - len(strings.TrimLeft(line, " ")); {
		case indent == 0 && opens && len(words) > 0:
			entry, list = &yarnEntry{words, map[string]string{}, map[string]map[string]string{}}, nil
			entries = append(entries, entry)
		case indent == 2 && entry != nil && opens && len(words) == 1:
			list = map[string]string{}
			entry.lists[words[0]] = list
		case indent == 2 && entry != nil && len(words) == 2:
			entry.fields[words[0]] = words[1]
		case indent == 4 && list != nil && len(words) == 2:
			list[words[0]] = words[1]
		default:
			return nil, fmt.Errorf("line %d is not one of a yarn.lock; restore the file, or run `yarn install`", number+1)
		}
	}
	return entries, nil
}

// yarnReader builds the graph of a yarn.lock, which has neither the projects nor any package's
// platforms and peers. Those come from the projects' package.json files and from the tarballs.
type yarnReader struct {
	*Lock
	chosen map[string]*node // By NAME@RANGE.
	named  map[string]*node // The members.
	// forDevelopment has each member's devDependencies, which may serve as peers.
	forDevelopment map[*node][]edge
	isRead         map[*node]bool
}

func (l *Lock) readYarn(source string) error {
	entries, err := parseYarn(source)
	if err != nil {
		return err
	}
	l.installer = byYarn
	r := yarnReader{l, map[string]*node{}, map[string]*node{}, map[*node][]edge{}, map[*node]bool{}}
	projects, err := l.readYarnProjects()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		n := entry.node()
		l.packages = append(l.packages, n)
		for _, pattern := range entry.patterns {
			name, wanted := SplitSpec(pattern)
			r.chosen[yarnPattern(name, wanted, "")] = n
		}
	}
	for folder, described := range projects {
		member := &node{name: described.Name, version: described.Version}
		member.declare(described.dependencies)
		l.addMember(folder, member)
		if folder != "" {
			r.named[member.name] = member
		}
	}
	for i, entry := range entries {
		n := l.packages[i]
		n.edges = r.edges(dependencies{Dependencies: entry.lists["dependencies"], OptionalDependencies: entry.lists["optionalDependencies"]}, "")
	}
	for folder, described := range projects {
		member := l.members[folder]
		member.edges = r.edges(described.dependencies, folder)
		r.forDevelopment[member] = r.edges(dependencies{Dependencies: described.DevDependencies}, folder)
	}
	l.complete = r.readTarballs
	return nil
}

// readYarnProjects returns the package.json of the root and of each member, by their folder.
func (l *Lock) readYarnProjects() (map[string]packageJSON, error) {
	root, err := l.readPackageJSON("")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("a yarn.lock does not say what the project depends on, and no package.json is beside it; under a rule, name that file in `package_json`")
	} else if err != nil {
		return nil, err
	}
	var workspaces struct{ Packages []string }
	if json.Unmarshal(root.Workspaces, &workspaces.Packages) != nil {
		_ = json.Unmarshal(root.Workspaces, &workspaces) // With neither form, there are no members.
	}
	projects := map[string]packageJSON{"": root}
	for _, pattern := range workspaces.Packages {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		for _, name := range l.files.Glob(path.Join(pattern, "package.json")) {
			if folder := path.Dir(name); folder == "." || isInstalled(folder+"/") {
				continue
			} else if excludes {
				delete(projects, folder)
			} else if projects[folder], err = l.readPackageJSON(folder); err != nil {
				return nil, err
			}
		}
	}
	return projects, nil
}

var localRange = regexp.MustCompile(`^(?:(file:|link:)|\.{1,2}/)`)

// yarnPattern spells a folder or a file relative to the lock, as Yarn does for most of them.
func yarnPattern(name, wanted, folder string) string {
	if match := localRange.FindStringSubmatch(wanted); match != nil {
		wanted = cmp.Or(match[1], "file:") + path.Join(folder, wanted[len(match[1]):])
	}
	return name + "@" + wanted
}

func (e *yarnEntry) node() *node {
	name, wanted := SplitSpec(e.patterns[0])
	for _, pattern := range e.patterns {
		if _, aliased, isAlias := strings.Cut(pattern, "@npm:"); isAlias {
			name, _ = SplitSpec(aliased)
		}
	}
	n := &node{name: name, version: e.fields["version"], integrity: e.fields["integrity"]}
	// The address ends in the tarball's SHA-1, which is all that an old lock has.
	address, fragment, _ := strings.Cut(e.fields["resolved"], "#")
	if sum, err := hex.DecodeString(fragment); err == nil && len(sum) > 0 {
		n.integrity += " sha1-" + base64.StdEncoding.EncodeToString(sum)
	}
	n.resolved = address
	if match := localRange.FindStringSubmatch(wanted); match != nil && address == "" {
		n.local = path.Clean(wanted[len(match[1]):])
	} else if address != "" && !strings.Contains(address, ":") {
		n.resolved = "file:" + address
	}
	return n
}

// edges leaves a peer without its target, which depends on who uses the package.
func (r *yarnReader) edges(listed dependencies, folder string) []edge {
	edges := listed.runtime()
	for i, e := range edges {
		if !e.isPeer {
			wanted := cmp.Or(listed.OptionalDependencies[e.name], listed.Dependencies[e.name])
			// The lock has no entry for a range that a member satisfies.
			edges[i].to = cmp.Or(r.chosen[yarnPattern(e.name, wanted, folder)], r.chosen[yarnPattern(e.name, wanted, "")], r.named[e.name])
		}
	}
	return edges
}

// readTarballs gives each package below a project its platforms and peers. A peer may bring in more packages.
func (r *yarnReader) readTarballs(project *node, options Options) error {
	users := map[*node]*node{project: nil} // The first user of each, by the shortest way from the project.
	for level := []*node{project}; len(level) > 0; {
		if err := r.readBelow(level, options); err != nil {
			return err
		}
		var next []*node
		for _, n := range level {
			for i := range n.edges {
				e := &n.edges[i]
				if e.isPeer {
					r.findPeer(e, n, users)
				}
				if _, seen := users[e.to]; !seen && e.to != nil && e.need != welcome {
					users[e.to] = n
					next = append(next, e.to)
				}
			}
		}
		level = next
	}
	r.welcomeUnmetPeers(users)
	return nil
}

// unreadBelow lists the tarballs that are known to be needed, so that they can be downloaded together.
func (r *yarnReader) unreadBelow(n *node) (unread []*node) {
	if n == nil || r.isRead[n] {
		return nil
	}
	r.isRead[n] = true
	if n.local == "" {
		unread = append(unread, n)
	}
	for _, e := range n.edges {
		unread = append(unread, r.unreadBelow(e.to)...)
	}
	return unread
}

func (r *yarnReader) readBelow(level []*node, options Options) error {
	var unread []*node
	for _, n := range level {
		unread = append(unread, r.unreadBelow(n)...)
	}
	packages := make([]lock.Package, len(unread))
	for i, n := range unread {
		var err error
		if packages[i], err = r.describe(n, options); err != nil {
			return err
		}
	}
	contents, err := options.ReadPackageJSON(packages)
	if err != nil {
		return err
	}
	for i, n := range unread {
		described, err := parsePackageJSON(contents[i])
		if err != nil {
			return fmt.Errorf("the package.json of %s: %w", n, err)
		}
		n.target = described.target
		for _, e := range described.runtime() {
			if e.isPeer && !slices.ContainsFunc(n.edges, func(other edge) bool { return other.name == e.name }) {
				n.edges = append(n.edges, e)
			}
		}
		n.edges = slices.DeleteFunc(n.edges, func(e edge) bool { return described.bundles(e.name) && !e.isPeer })
	}
	return nil
}

// bundles reports whether a dependency comes within the package's own tarball.
func (p packageJSON) bundles(name string) bool {
	return slices.ContainsFunc([]any{p.BundleDependencies, p.BundledDependencies}, func(bundled any) bool {
		names, _ := bundled.([]any)
		return bundled == true || slices.Contains(names, any(name))
	})
}

// findPeer takes the version of the nearest user that has one, and last that of the workspace's root.
// Yarn installs no peer by itself.
func (r *yarnReader) findPeer(peer *edge, of *node, users map[*node]*node) {
	var chain []*node
	for user := users[of]; user != nil; user = users[user] {
		chain = append(chain, user)
	}
	for _, user := range append(chain, r.members[""]) {
		for _, e := range slices.Concat(user.edges, r.forDevelopment[user]) {
			if e.name == peer.name && e.to != nil && len(chain) > 0 {
				peer.to = e.to
				return
			}
		}
	}
	peer.need = welcome
}

// welcomeUnmetPeers gives a peer that no user has the version with the most users, which Yarn hoists.
func (r *yarnReader) welcomeUnmetPeers(reached map[*node]*node) {
	counts := map[string]map[*node]int{}
	for n := range reached {
		for _, e := range n.edges {
			if e.to != nil && !e.isPeer {
				if counts[e.name] == nil {
					counts[e.name] = map[*node]int{}
				}
				counts[e.name][e.to]++
			}
		}
	}
	for n := range reached {
		for i, e := range n.edges {
			if versions := counts[e.name]; e.isPeer && e.to == nil && versions != nil {
				n.edges[i].to = slices.MaxFunc(slices.Collect(maps.Keys(versions)), func(a, b *node) int {
					return cmp.Or(cmp.Compare(versions[a], versions[b]), cmp.Compare(slices.Index(r.packages, a), slices.Index(r.packages, b)))
				})
			}
		}
	}
}

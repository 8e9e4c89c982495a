package npm

import (
	"cmp"
	"fmt"
	"slices"
)

// berryPeers gives each package the peers of its user. As in Yarn, a package whose
// users have different versions of a peer becomes a node for each of them.
type berryPeers struct {
	*Lock
	forDevelopment map[*node][]edge // Each member's devDependencies, which may serve as peers.
	copies         map[string]*node // By the original and its peers.
}

// supplyProject leaves the project's own peers to its devDependencies, since it has no user.
func (p *berryPeers) supplyProject(project *node) {
	for _, e := range p.forDevelopment[project] {
		at := slices.IndexFunc(project.edges, func(own edge) bool { return own.name == e.name })
		if at < 0 {
			e.need = welcome
			project.edges = append(project.edges, e)
		} else if own := &project.edges[at]; own.isPeer && own.to == nil {
			own.to = e.to
		}
	}
	project.edges = slices.DeleteFunc(project.edges, func(e edge) bool { return e.isPeer && e.to == nil })
	p.supply(project)
}

// offered is what a user has under a name.
func offered(user *node, name string) *node {
	for _, e := range user.edges {
		if e.name == name {
			return e.to
		}
	}
	if user.name == name {
		return user
	}
	return nil
}

// supply points a user's edges at the copies that have its peers, and goes on below the new ones.
func (p *berryPeers) supply(user *node) {
	var made []*node
	for i, e := range user.edges {
		if e.to == nil || e.to.original != nil || e.to == user {
			continue
		}
		key := fmt.Sprintf("%p", e.to)
		for _, peer := range e.to.edges {
			if given := offered(user, peer.name); peer.isPeer && given != nil {
				key += fmt.Sprintf(" %p", cmp.Or(given.original, given))
			}
		}
		if p.copies[key] == nil {
			p.copies[key] = p.copyOf(e.to)
			made = append(made, p.copies[key])
		}
		user.edges[i].to = p.copies[key]
	}
	for _, n := range made {
		for i, e := range n.edges {
			if given := offered(user, e.name); e.isPeer && given != nil {
				n.edges[i].to = given
			} else if e.isPeer && e.to == nil {
				n.edges[i].need = welcome // Yarn installs no peer by itself.
			}
		}
	}
	for _, n := range made {
		p.supply(n)
	}
}

func (p *berryPeers) copyOf(original *node) *node {
	n := *original
	n.original, n.edges = original, slices.Clone(original.edges)
	p.patchers[&n] = p.patchers[original]
	p.packages = append(p.packages, &n)
	return &n
}

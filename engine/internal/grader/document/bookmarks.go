package document

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/database"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// The kinds of entry. Each has its title as its value, and is found by its place in its folder.
const (
	bookmarkKind  = "bookmark"
	folderKind    = "folder"
	separatorKind = "separator"
)

// detail is a named part of an entry. It is nil without a value.
func detail(name, value string) *Node {
	if value == "" {
		return nil
	}
	return &Node{Kind: "field", Name: name, Value: value}
}

// chromiumBookmarks reads the file Bookmarks, whose roots are named as Firefox's are where both have them.
func (r *reading) chromiumBookmarks(data []byte) (roots []*Node) {
	names := map[string]string{"/bookmark_bar": "toolbar", "/synced": "mobile"}
	members := r.json(data)
	at := slices.IndexFunc(members, func(member *Node) bool { return member.Name == "/roots" })
	if at < 0 {
		fail("it has no folders of bookmarks")
	}
	for _, root := range members[at].Children {
		folder := chromiumEntry(root)
		// The title of a root is in the browser's language.
		folder.Name, folder.Value = cmp.Or(names[root.Name], strings.TrimPrefix(root.Name, "/")), ""
		roots = append(roots, folder)
	}
	return roots
}

func chromiumEntry(object *Node) *Node {
	entry := &Node{Kind: bookmarkKind}
	for _, member := range object.Children {
		switch member.Name {
		case "/name":
			entry.Value = member.Value
		case "/type":
			entry.Kind = cmp.Or(unless(member.Value, "url"), bookmarkKind)
		case "/url":
			entry.Children = append(entry.Children, present(detail("address", member.Value))...)
		case "/children":
			for _, child := range member.Children {
				entry.Children = append(entry.Children, chromiumEntry(child))
			}
		case "/meta_info":
			// Chromium keeps here what it has learnt of the page, such as its picture.
		default:
			entry.Children = append(entry.Children, chromiumKeys("", "", []*Node{member})...)
		}
	}
	return entry
}

// firefoxEntry is a row of moz_bookmarks.
type firefoxEntry struct {
	id, kind, page, position int64
	title, guid              string
}

// firefoxPlaces is what places.sqlite says of bookmarks. A page is a row of moz_places, by its id.
type firefoxPlaces struct {
	entries   map[int64][]firefoxEntry // The entries are keyed by the id of their folder.
	addresses map[int64]string
	tags      map[int64][]string
	keywords  map[int64][]string
	visited   settings
}

// firefoxRoots names the folders that every profile has, by their fixed ids.
var firefoxRoots = map[string]string{"menu________": "menu", "toolbar_____": "toolbar", "unfiled_____": "other", "mobile______": "mobile"}

func (r *reading) firefoxBookmarks(data []byte) []*Node {
	places := r.firefoxPlaces(data)
	top := places.entries[pick(places.entries[0], 0).id]
	// A tag is a folder that has an entry for each of its pages.
	for _, root := range top {
		if root.guid != "tags________" {
			continue
		}
		for _, tag := range places.entries[root.id] {
			for _, entry := range places.entries[tag.id] {
				places.tags[entry.page] = append(places.tags[entry.page], tag.title)
			}
		}
	}
	var roots []*Node
	for _, root := range top {
		if root.guid != "tags________" {
			folder := places.node(root, 0)
			folder.Name, folder.Value = cmp.Or(firefoxRoots[root.guid], root.guid), ""
			roots = append(roots, folder)
		}
	}
	if r.requires("history") {
		roots = append(roots, &Node{Kind: folderKind, Name: "history", Children: named(places.visited)})
	}
	return roots
}

func (r *reading) firefoxPlaces(data []byte) *firefoxPlaces {
	db, err := database.OpenCopy(data, r.WAL)
	if err != nil {
		fail("the database cannot be copied: %w", err)
	}
	defer db.Close()
	eachRow := func(table, columns string, visit func(row []any)) {
		if db.Rows(table, strings.Fields(columns), -1, func(row []any) error {
			visit(row)
			return nil
		}) != nil {
			fail("it is not Firefox's database of bookmarks, or is damaged")
		}
	}
	number := func(value any) int64 {
		integer, _ := value.(int64)
		return integer
	}
	str := func(value any) string {
		written, _ := value.(string)
		r.spendBytes(uint64(len(written)))
		return text.Mend(written)
	}
	p := &firefoxPlaces{entries: map[int64][]firefoxEntry{}, addresses: map[int64]string{}, tags: map[int64][]string{}, keywords: map[int64][]string{}, visited: settings{}}
	ids := map[int64]bool{0: true}
	eachRow("moz_bookmarks", "parent id type fk position title guid", func(row []any) {
		r.spend(1)
		parent, entry := number(row[0]), firefoxEntry{number(row[1]), number(row[2]), number(row[3]), number(row[4]), str(row[5]), str(row[6])}
		// With one parent for each id, no folder that the top one leads to can hold itself.
		if ids[entry.id] {
			fail("two of its bookmarks have the same id")
		}
		ids[entry.id] = true
		p.entries[parent] = append(p.entries[parent], entry)
	})
	eachRow("moz_places", "id url last_visit_date", func(row []any) {
		r.spend(1)
		address := str(row[1])
		p.addresses[number(row[0])] = address
		if row[2] != nil {
			p.visited.set(address, "visited")
		}
	})
	eachRow("moz_keywords", "place_id keyword", func(row []any) {
		r.spend(1)
		p.keywords[number(row[0])] = append(p.keywords[number(row[0])], str(row[1]))
	})
	return p
}

func (p *firefoxPlaces) node(entry firefoxEntry, depth int) *Node {
	const isBookmark, isFolder = 1, 2
	checkDepth(depth)
	list := func(members []string) string { return strings.Join(slices.Sorted(slices.Values(members)), ", ") }
	switch entry.kind {
	case isBookmark:
		return &Node{Kind: bookmarkKind, Value: entry.title, Children: present(
			detail("address", p.addresses[entry.page]), detail("keyword", list(p.keywords[entry.page])), detail("tags", list(p.tags[entry.page])),
		)}
	case isFolder:
		folder := &Node{Kind: folderKind, Value: entry.title}
		children := p.entries[entry.id]
		slices.SortStableFunc(children, func(a, b firefoxEntry) int { return cmp.Compare(a.position, b.position) })
		for _, child := range children {
			folder.Children = append(folder.Children, p.node(child, depth+1))
		}
		return folder
	}
	return &Node{Kind: separatorKind}
}

package document

import (
	"archive/zip"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

// archive is a zip file whose members are read within the limits.
type archive struct {
	*reading
	members map[string]*zip.File
	parsed  map[string]*markup.Element
	digests map[string]string
	related map[string]relations
	// opened has the members whose content was asked for, each with its root if it was parsed.
	opened map[string]*markup.Element
	// descriptions has what stands for each member that is residue.
	descriptions map[string]string
	// hasSheets says that a chart's references lead to cells of this document.
	hasSheets bool
	// hasBrokenRelations is set by a relationship for which applications may refuse the whole file.
	hasBrokenRelations bool
	depth              int // of the members that are being described
}

func (r *reading) open(data []byte) *archive {
	members, err := unpack.OpenZip(data)
	if err != nil {
		fail("it is not a zip archive, or is damaged")
	}
	a := &archive{reading: r, members: map[string]*zip.File{}, parsed: map[string]*markup.Element{}, digests: map[string]string{}}
	a.opened, a.descriptions = map[string]*markup.Element{}, map[string]string{}
	a.related = map[string]relations{}
	r.archive = a
	for _, member := range members {
		a.members[member.Name] = member
	}
	return a
}

func (a *archive) content(name string) string {
	member := a.members[name]
	a.spendBytes(member.UncompressedSize64)
	if !a.isOpened(name) {
		a.opened[name] = nil
	}
	content, err := unpack.Unzip(member)
	if err != nil {
		fail("its member %s is damaged", name)
	}
	return content
}

// part parses a member once. It is nil if there is none.
func (a *archive) part(name string) *markup.Element {
	if a.parsed[name] == nil && a.members[name] != nil {
		a.parsed[name] = a.required(name)
	}
	return a.parsed[name]
}

// required parses a member without which the file is not of its format.
func (a *archive) required(name string, visitors ...markup.Visitor) *markup.Element {
	if a.members[name] == nil {
		fail("it lacks a part that its format needs")
	}
	a.opened[name] = a.parseXML(a.content(name), markup.Options{Visitors: visitors})
	return a.opened[name]
}

func (a *archive) isOpened(name string) bool {
	_, isOpened := a.opened[name]
	return isOpened
}

// digest stands for a member's bytes. For what is no member, such as a linked picture, it is the name.
func (a *archive) digest(name string) string {
	if a.members[name] == nil {
		return name
	}
	if a.digests[name] == "" {
		a.digests[name] = digest([]byte(a.content(name)))
	}
	return a.digests[name]
}

// relations says what a part of an Office file refers to. Parts are found this way
// and never by name, since applications number them as they please.
type relations []relation

type relation struct {
	id, kind, target string
	element          *markup.Element // It is taken once the relation was found by its id.
	archive          *archive
	indexes          map[string]int // It has the place of each of the part's relations by its id, and they all share it.
}

func relationsPart(part string) string {
	folder, name := path.Split(part)
	return folder + "_rels/" + name + ".rels"
}

func (a *archive) relationsOf(part string) relations {
	folder, _ := path.Split(part)
	if known, isKnown := a.related[part]; isKnown {
		return known
	}
	var all relations
	indexes := map[string]int{}
	for _, e := range a.part(relationsPart(part)).Children() {
		a.hasBrokenRelations = a.hasBrokenRelations || !isSoundRelation(e)
		target, kind := e.Get("Target"), e.Get("Type")
		if e.Get("TargetMode") != "External" {
			target = strings.TrimPrefix(path.Clean("/"+when(!strings.HasPrefix(target, "/"), folder)+target), "/")
		}
		// Applications resolve an id that two relationships share in different ways, so it leads nowhere.
		if _, isShared := indexes[e.Get("Id")]; isShared {
			indexes[e.Get("Id")] = -1
			a.hasBrokenRelations = true
		} else {
			indexes[e.Get("Id")] = len(all)
		}
		all = append(all, relation{e.Get("Id"), kind[strings.LastIndexByte(kind, '/')+1:], target, e, a, indexes})
	}
	a.related[part] = all
	return all
}

// isSoundRelation reports whether an element has all that a relationship needs, and nothing else.
func isSoundRelation(e *markup.Element) bool {
	_, hasTarget := e.Lookup("Target")
	isComplete := e.Know().Name() == "Relationship" && e.Get("Id") != "" && e.Get("Type") != "" && hasTarget
	return isComplete && unless(e.Get("TargetMode"), "Internal", "External") == "" && e.IsConsumed()
}

func (rs relations) find(id string) relation {
	index, isThere := pick(rs, 0).indexes[id]
	if !isThere || index < 0 {
		return relation{}
	}
	rs[index].element.Take()
	return rs[index]
}

func (rs relations) byID(id string) string { return rs.find(id).target }

// typed is byID for a relation that must be of a kind. One of another kind leads nowhere, and its part is left as residue.
func (rs relations) typed(kind, id string) string {
	found := rs.find(id)
	return when(found.kind == kind, found.target)
}

func (rs relations) ofKind(kind string) []string {
	var targets []string
	for _, r := range rs {
		if r.kind == kind {
			targets = append(targets, r.target)
		}
	}
	return targets
}

func (rs relations) one(kind string) string { return pick(rs.ofKind(kind), 0) }

// metadata gives what a person sets in a document's properties. What a save sets is left out.
func (a *archive) metadata(properties *markup.Element, authorTag string) []*Node {
	return present(
		fact("title", properties.At("title").Content()),
		fact("subject", properties.At("subject").Content()),
		fact("description", properties.At("description").Content()),
		fact("keywords", strings.Join(strings.FieldsFunc(contents(slices.Concat(properties.All("keyword"), properties.All("keywords")), " "), isListSeparator), " ")),
		fact("author", when(a.requires("metadata"), properties.At(authorTag).Content())),
	)
}

// isFromOffice2007 reports whether the file is by the one version that gave what a chart leaves out other defaults than the standard's.
func (a *archive) isFromOffice2007() bool {
	about := a.part(a.relationsOf("").one("extended-properties")).Take()
	return strings.HasPrefix(about.At("Application").Text(), "Microsoft") && strings.HasPrefix(about.At("AppVersion").Text(), "12.")
}

func isListSeparator(r rune) bool { return r == ' ' || r == ',' || r == ';' }

func (a *archive) officeMetadata() []*Node {
	return a.metadata(a.part(a.relationsOf("").one("core-properties")), "creator")
}

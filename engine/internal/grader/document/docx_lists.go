package document

import (
	"cmp"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// docxLists has the definitions of lists, each of which counts where it is used.
type docxLists struct {
	numberer
	part               string
	uses, definitions  map[string]*markup.Element
	pictures           map[string]*markup.Element
	hasBeenRestartedBy map[*markup.Element]bool
	// isAmbiguous tells the ids that several definitions have, between which applications choose in different ways.
	isAmbiguous map[string]bool
}

func (a *archive) readDOCXLists(part string) docxLists {
	root := a.part(part).Take()
	isAmbiguous := map[string]bool{}
	for _, e := range root.All("abstractNum") {
		_, isKnown := isAmbiguous[e.Get("abstractNumId")]
		isAmbiguous[e.Get("abstractNumId")] = isKnown
	}
	return docxLists{
		isAmbiguous: isAmbiguous, part: part, uses: byAttribute(root.All("num"), "numId"), definitions: byAttribute(root.All("abstractNum"), "abstractNumId"),
		pictures: byAttribute(root.All("numPicBullet"), "numPicBulletId"), hasBeenRestartedBy: map[*markup.Element]bool{},
	}
}

// docxListLevel is one level of one list.
type docxListLevel struct {
	list, definition, override *markup.Element
	namedBy                    *markup.Element // the style or paragraph that names the list
	level                      int
	marker                     Properties
}

// listLevel is nil unless the layers, which are styles and then the paragraph, put it into a list.
func (d *docxReader) listLevel(layers []*markup.Element) *docxListLevel {
	l := new(docxListLevel)
	var use *markup.Element
	for _, layer := range layers {
		if id := layer.At("pPr/numPr/numId"); id != nil {
			use, l.namedBy = d.lists.uses[id.Get("val")], layer
		}
		if level := layer.At("pPr/numPr/ilvl"); level != nil {
			l.level = whole(level.Get("val"))
		}
	}
	l.list = d.lists.definitions[use.At("abstractNumId").Get("val")]
	if link := l.list.At("numStyleLink"); link != nil {
		linked := d.lists.uses[d.styles[link.Get("val")].At("pPr/numPr/numId").Get("val")]
		l.list = cmp.Or(d.lists.definitions[linked.At("abstractNumId").Get("val")], l.list)
	}
	if l.list != nil && d.lists.isAmbiguous[l.list.Get("abstractNumId")] {
		d.malformed[l.list] = true
	}
	l.override = byAttribute(use.All("lvlOverride"), "ilvl")[strconv.Itoa(l.level)]
	l.definition = cmp.Or(l.override.At("lvl"), byAttribute(l.list.All("lvl"), "ilvl")[strconv.Itoa(l.level)])
	if l.definition == nil {
		return nil
	}
	l.marker = d.listMarker(l)
	return l
}

func (d *docxReader) listMarker(l *docxListLevel) Properties {
	settings, characters := cascade{}, cascade{}
	d.overlay(settings, l.definition)
	d.overlay(characters, l.definition.At("rPr"))
	settings.drop("pPr", "start")
	kind, label := cmp.Or(settings.take("numFmt val"), "decimal"), settings.take("lvlText val")
	if kind == "none" && (label == "" || label == "%"+strconv.Itoa(l.level+1)) {
		return nil
	}
	format := Properties{"list": kind + ", level " + strconv.Itoa(l.level+1)}
	looks := docxCharacters(characters).withoutOtherScripts()
	if picture := d.lists.pictures[settings.take("lvlPicBulletId val")]; picture != nil {
		format["bullet"] = d.digest(d.relationsOf(d.lists.part).byID(cmp.Or(picture.First("imagedata").Get("r:id"), picture.First("blip").Get("r:embed"))))
	} else if kind == "bullet" {
		format["bullet"] = bullet(label, looks["font"])
		looks["font"] = when(format["bullet"] != "", looks["font"])
	} else {
		format["label"] = unless(label, "%"+strconv.Itoa(l.level+1)+".")
	}
	return format.with(looks.with(settings.residue(docxNoise(), "lvl")).prefixed("marker"))
}

func (l *docxListLevel) format() Properties {
	if l == nil {
		return nil
	}
	return l.marker
}

// startsAt counts an item. A list that overrides the first number does so once.
func (lists *docxLists) startsAt(l *docxListLevel) string {
	if l == nil || l.marker == nil || l.definition.At("numFmt").Get("val") == "bullet" {
		return ""
	}
	restart := when(!lists.hasBeenRestartedBy[l.override], l.override.At("startOverride").Get("val"))
	lists.hasBeenRestartedBy[l.override] = true
	return lists.item(l.list, l.level, cmp.Or(l.definition.At("start").Get("val"), "0"), restart)
}

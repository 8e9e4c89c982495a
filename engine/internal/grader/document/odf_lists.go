package document

import (
	"cmp"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// odfList is the place of a paragraph in the lists around it.
type odfList struct {
	first      *markup.Element // the list whose numbers this one goes on with, which may be itself
	style      *markup.Element
	level      int
	start      string // The number that the item is given, if it does not follow the last.
	isUnmarked bool
}

// odfLists remembers the lists that a later one may continue.
type odfLists struct {
	numberer
	byID    map[string]*markup.Element
	byStyle map[*markup.Element]*markup.Element
}

func (o *odfReader) enterList(e *markup.Element, outer odfList) odfList {
	inner := odfList{first: outer.first, style: cmp.Or(o.styles.others[e.Get("style-name")], outer.style), level: outer.level + 1}
	continued, continues := e.Get("continue-list"), isTrue(e.Get("continue-numbering"))
	if outer.level > 0 {
		return inner
	}
	if o.lists.byID == nil {
		o.lists.byID, o.lists.byStyle = map[string]*markup.Element{}, map[*markup.Element]*markup.Element{}
	}
	inner.first = e
	if continued != "" {
		inner.first = cmp.Or(o.lists.byID[continued], e)
	} else if continues {
		inner.first = cmp.Or(o.lists.byStyle[inner.style], e)
	}
	o.lists.byID[e.Get("id")], o.lists.byStyle[inner.style] = inner.first, inner.first
	return inner
}

// listItem gives a paragraph the marker that it has from its list, or as a heading.
func (o *odfReader) listItem(e *markup.Element, style Properties, list odfList) Properties {
	format := Properties{"outline level": e.Get("outline-level")}
	if e.Name() == "h" && list.level == 0 {
		outline := o.common.At("styles/outline-style")
		list = odfList{first: outline, style: outline, level: whole(format["outline level"]), start: e.Get("start-value"), isUnmarked: isTrue(e.Get("is-list-header"))}
	}
	if list.level == 0 {
		return format
	}
	marker := byAttribute(cmp.Or(list.style, o.styles.others[style["list-style-name"]]).All("*"), "level")[strconv.Itoa(list.level)]
	// The standard gives such a list the style that its paragraph names, but LibreOffice does not.
	format["list without a style"] = flag(list.style == nil && marker != nil)
	c := cascade{}
	c.add("marker", marker)
	c.take("marker level", "marker val", "marker num-list-format")
	numbers, first := c.take("marker num-format"), c.take("marker start-value")
	if marker.Name() == "outline-level-style" && numbers == "" {
		return format
	}
	isNumbered := marker.Name() == "list-level-style-number" || marker.Name() == "outline-level-style"
	label := c.take("marker num-prefix") + "%" + c.take("marker num-suffix")
	format["list"] = cmp.Or(when(list.isUnmarked, "unmarked"), when(isNumbered, "number "+numbers), "bullet") + ", level " + strconv.Itoa(list.level)
	if list.isUnmarked {
		return format
	} else if isNumbered {
		format["label"], format["list starts at"] = unless(label, "%."), o.lists.item(list.first, list.level-1, first, list.start)
	}
	font := cmp.Or(c["marker/text-properties font-family"], c["marker/text-properties font-name"])
	format["bullet"] = cmp.Or(bullet(c.take("marker bullet-char"), font), o.digest(c.take("marker href")))
	looks := o.textLook(o.styles.over(nil, "text", c.take("marker style-name"))).with().withoutOtherScripts()
	if format["bullet"] == "" {
		// A round bullet is the same in any font.
		c.dropLike("marker/text-properties font-family", "marker/text-properties font-name")
		looks["font"] = when(isNumbered, looks["font"])
	}
	return format.with(looks.prefixed("marker"), Properties{"<marker>": summary(c.residue(o.noise, ""))})
}

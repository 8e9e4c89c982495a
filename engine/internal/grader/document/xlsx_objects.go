package document

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

func (x *xlsxReader) attachments(s *sheet, root *markup.Element, related relations) {
	for _, e := range root.All("hyperlinks/hyperlink") {
		s.noteWith("link on "+e.Get("ref"), words(related.typed("hyperlink", e.Get("r:id")), e.Get("location")), x.left(e))
	}
	isHidden := x.commentBoxes(s, related.typed("vmlDrawing", root.At("legacyDrawing").Get("r:id")))
	for _, e := range x.part(related.one("comments")).All("commentList/comment") {
		s.noteWith("comment on "+e.Get("ref"), xlsxText(e.At("text")), x.left(e))
		s.note("shown comment on "+e.Get("ref"), flag(!isHidden[e.Get("ref")]))
	}
	for _, e := range root.All("tableParts/tablePart") {
		part := related.typed("table", e.Get("r:id"))
		table := x.part(part)
		s.noteWith("table on "+table.Get("ref"), table.Get("displayName"), x.partResidue(xlsxTable(), part))
	}
	if part := related.typed("drawing", root.At("drawing").Get("r:id")); x.part(part) != nil {
		drawn := x.relationsOf(part)
		for _, anchor := range x.part(part).Children() {
			if strings.HasSuffix(anchor.Name(), "Anchor") {
				x.object(s, anchor, drawn)
			}
		}
		s.residue = s.residue.with(x.partResidue(xlsxTable(), part))
	}
	for _, part := range related.ofKind("pivotTable") {
		x.pivot(s, part)
	}
}

// commentBoxes reads the drawing that has the boxes of comments, and the controls of old forms.
// It gives the cells whose boxes are hidden, since LibreOffice shows a comment that has no box.
func (x *xlsxReader) commentBoxes(s *sheet, part string) (isHidden map[string]bool) {
	if x.members[part] == nil {
		return nil
	}
	// Excel writes HTML's <br> into these, which would make them malformed.
	root := x.wellFormed(strings.ReplaceAll(x.content(part), "<br>", "<br/>"))
	if root == nil {
		s.note("controls", x.digest(part))
		return nil
	}
	x.opened[part] = root
	isHidden = map[string]bool{}
	for _, shape := range root.All("shape") {
		if data := shape.At("ClientData"); data.Peek("ObjectType") == "Note" {
			cell := ColumnName(whole(data.At("Column").Text())+1) + strconv.Itoa(whole(data.At("Row").Text())+1)
			isHidden[cell] = !strings.Contains(shape.Take().Get("style"), "visibility:visible")
		}
	}
	s.residue = s.residue.with(x.partResidue(xlsxTable(), part))
	return isHidden
}

func anchorPoint(e *markup.Element) gridPoint {
	if e.At("col") == nil || e.At("row") == nil {
		return gridPoint{}
	}
	text := func(tag string) string { return strings.TrimSpace(e.At(tag).Text()) }
	return gridPoint{whole(text("col")) + 1, whole(text("row")) + 1, inPoints(text("colOff"), emuPerPoint), inPoints(text("rowOff"), emuPerPoint)}
}

// believed prefers the measure that a drawing states to the one worked out from its anchor, if the two roughly agree.
// The width of a column depends on a font, so the second is only an estimate, but it is the anchor that applications obey.
func believed(stated, estimated float64) float64 {
	const slack = 0.3
	if stated > 0 && math.Abs(stated-estimated) <= slack*stated {
		return stated
	}
	return estimated
}

func (x *xlsxReader) object(s *sheet, anchor *markup.Element, drawn relations) {
	from, to := anchorPoint(anchor.At("from")), anchorPoint(anchor.At("to"))
	frame := cmp.Or(anchor.At("*/spPr/xfrm"), anchor.At("*/grpSpPr/xfrm"), anchor.At("graphicFrame/xfrm"))
	offset, size := frame.At("off").Take(), frame.At("ext").Take()
	at := s.boxBetween(from, to)
	if own := anchor.At("ext"); own != nil {
		at.width, at.height = inPoints(own.Get("cx"), emuPerPoint), inPoints(own.Get("cy"), emuPerPoint)
	} else {
		at.width, at.height = believed(inPoints(size.Get("cx"), emuPerPoint), at.width), believed(inPoints(size.Get("cy"), emuPerPoint), at.height)
	}
	if own := anchor.At("pos"); own != nil {
		at.x, at.y = inPoints(own.Get("x"), emuPerPoint), inPoints(own.Get("y"), emuPerPoint)
	} else if anchor.Get("editAs") == "absolute" {
		at.x, at.y = believed(inPoints(offset.Get("x"), emuPerPoint), at.x), believed(inPoints(offset.Get("y"), emuPerPoint), at.y)
	}
	object, look := &Node{Kind: "shape"}, Properties{}
	if chart := anchor.At("graphicFrame/graphic/graphicData/chart"); chart != nil {
		object = x.officeChart(drawn.typed("chart", chart.Get("r:id")))
	} else if fill := anchor.At("pic/blipFill"); fill.At("blip").Peek("r:embed") != "" {
		object = &Node{Kind: "picture", Value: x.digest(drawn.typed("image", fill.At("blip").Get("r:embed")))}
		for _, side := range sides {
			look["cropped "+side] = share(hundredths(fill.At("srcRect").Get(side[:1])))
		}
	} else {
		object.Value = words(anchor.At("*/spPr/prstGeom").Get("prst"), paragraphsOf(anchor))
	}
	look = look.with(x.styles.theme.surface(anchor.At("*/spPr")))
	switch object.Kind {
	case "shape":
		look = look.with(withoutAutomatic("shape", x.styles.theme.lettering(nil, anchor.At("sp/txBody"))))
		look["fill"] = unless(look["fill"], "#ffffff")
	case "picture":
		look["fill"], look["line"] = unless(look["fill"], "none"), unless(look["line"], "none")
	}
	look["description"] = anchor.At("*/*/cNvPr").Get("descr")
	// The residue is named from the thing itself, since an application may save it with another kind of anchor.
	for _, e := range anchor.Children() {
		maps.Copy(look, x.residue(xlsxTable(), drawn, e))
	}
	s.placeObject(object, at, from, to, look.with(x.left(anchor)))
}

func (x *xlsxReader) pivot(s *sheet, part string) {
	cachePart := x.relationsOf(part).one("pivotCacheDefinition")
	table, cache := x.part(part), x.part(cachePart)
	cached := cache.All("cacheFields/cacheField")
	fields := map[string][]string{}
	for _, place := range [][3]string{{"row", "rowFields/field", "x"}, {"column", "colFields/field", "x"}, {"page", "pageFields/pageField", "fld"}, {"data", "dataFields/dataField", "fld"}} {
		for _, e := range table.All(place[1]) {
			// The field -2 stands for the data fields' own heading.
			if index := e.Get(place[2]); !strings.HasPrefix(index, "-") {
				// LibreOffice 7.4 saves only a number format for a field that is shown as a share.
				shownAs := cmp.Or(unless(e.Get("showDataAs"), "normal"), when(strings.Contains(x.styles.code(e), "%"), "percent"))
				name := words(when(place[0] == "data", cmp.Or(e.Get("subtotal"), "sum")), pick(cached, whole(index)).Get("name"), shownAs)
				fields[place[0]] = append(fields[place[0]], name)
			}
		}
	}
	var hidden []string
	for i, field := range table.All("pivotFields/pivotField") {
		items := pick(cached, i).All("sharedItems/*")
		x.spend(len(items))
		for _, item := range field.All("items/item") {
			if index := item.Get("x"); isTrue(item.Get("h")) {
				hidden = append(hidden, pick(cached, i).Get("name")+": "+pick(items, whole(index)).Get("v"))
			}
		}
	}
	slices.Sort(hidden)
	source, area := cache.First("worksheetSource"), table.At("location").Get("ref")
	definition := words(source.Get("sheet"), source.Get("ref"), source.Get("name"))
	residue := x.partResidue(xlsxTable(), part).with(x.partResidue(xlsxTable(), cachePart), Properties{"hidden": strings.Join(hidden, ", ")})
	s.pivot(definition, area, fields, residue)
}

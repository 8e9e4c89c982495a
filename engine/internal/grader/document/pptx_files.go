package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// slideReader reads one slide, which inherits from its layout and its master.
type slideReader struct {
	*archive
	related        relations
	layout, master *element
	defaults       *element
	theme          theme
	animations     Properties // by the id of their shape
}

func (r *reading) pptx(data []byte) []*Node {
	a := r.open(data)
	main := a.relationsOf("").one("officeDocument")
	root, related := a.required(main, nil), a.relationsOf(main)
	if root.tag != "presentation" {
		fail("it lacks a part that its format needs")
	}
	var nodes []*Node
	for _, e := range root.all("sldIdLst/sldId") {
		r.spend(1)
		nodes = append(nodes, a.slide(related.byID(e.get("r:id")), root.at("defaultTextStyle")))
	}
	size := root.at("sldSz")
	page := Properties{"page width": emuMillimetres(size.get("cx")), "page height": emuMillimetres(size.get("cy"))}
	// Layouts and masters count through the slides that use them.
	for name := range r.Unread {
		if strings.Contains(name, "Layouts/") || strings.Contains(name, "Masters/") || strings.Contains(name, "/theme/") {
			delete(r.Unread, name)
		}
	}
	return slices.Concat(nodes, []*Node{{Kind: "part", Name: "page", Format: page.Pack()}}, a.officeMetadata())
}

func emuMillimetres(written string) string { return millimetres(amount(written) / emuPerPoint) }

func (a *archive) slide(part string, defaults *element) *Node {
	root := a.required(part, nil)
	s := &slideReader{archive: a, related: a.relationsOf(part), defaults: defaults}
	layout := s.related.one("slideLayout")
	master := a.relationsOf(layout).one("slideMaster")
	s.layout, s.master, s.theme = a.part(layout), a.part(master), readTheme(a.part(a.relationsOf(master).one("theme")))
	for _, alias := range []string{"bg1", "tx1", "bg2", "tx2"} {
		s.theme.colours[alias] = s.theme.colours[cmp.Or(s.master.at("clrMap").get(alias), alias)]
	}
	backdrop := cmp.Or(root.at("cSld/bg"), s.layout.at("cSld/bg"), s.master.at("cSld/bg"))
	background, isOwn := s.theme.fill(backdrop.at("bgPr"))
	if !isOwn {
		background = s.theme.colour(backdrop.at("bgRef"))
	}
	var notes []*Node
	for _, shape := range a.part(s.related.one("notesSlide")).all("cSld/spTree/sp") {
		if placeholder := shape.at("nvSpPr/nvPr/ph"); placeholder != nil && unless(placeholder.get("type"), "body") == "" {
			notes = append(notes, s.paragraphs(shape.at("txBody"), nil, nil)...)
		}
	}
	s.animations = Properties{}
	for _, e := range root.at("timing").anywhere("cTn") {
		if id := e.first("spTgt").get("spid"); e.get("presetID") != "" {
			s.animations[id] = words(s.animations[id], e.get("presetClass"), e.get("presetID"))
		}
	}
	shapes, transition := s.shapes(root.at("cSld/spTree")), root.first("transition")
	boxes := slices.DeleteFunc(root.anywhere("ph"), func(e *element) bool { return unless(placeholderRole(e), "title", "body") != "" })
	comments := contents(a.part(s.related.one("comments")).all("cm/text"), "\n")
	parts := slideParts(shapes, len(boxes), plainText(notes), comments)
	s.animations = nil
	var shared []*Node
	for _, source := range []string{master, layout} {
		s.related = a.relationsOf(source)
		for _, e := range a.part(source).all("cSld/spTree/*") {
			if e.at("*/nvPr/ph") == nil {
				shared = append(shared, s.shapes(&element{children: []*element{e}})...)
			}
		}
	}
	return &Node{
		Kind: "slide", Children: append(parts, present(container("master", shared))...),
		Format: Properties{
			"background": unless(background, "#ffffff"), "hidden": flag(!isTrue(cmp.Or(root.get("show"), "1"))),
			"transition":     words(transition.at("*").name(), unless(transition.at("*").get("dir"), "l", "horz")),
			"advances after": measure(amount(transition.get("advTm"))/1000, "s"),
		}.Pack(),
	}
}

func (s *slideReader) shapes(parent *element) (nodes []*Node) {
	for _, e := range parent.all("*") {
		switch e.tag {
		case "sp", "pic", "cxnSp", "graphicFrame", "grpSp":
			nodes = append(nodes, present(s.shape(e))...)
		case "AlternateContent":
			nodes = append(nodes, s.shapes(e.at("Choice"))...)
		}
	}
	return nodes
}

// placeholderRole is the kind of master placeholder that one inherits from.
func placeholderRole(placeholder *element) string {
	if kind := placeholder.get("type"); slices.Contains([]string{"title", "dt", "ftr", "sldNum"}, kind) {
		return kind
	} else if kind == "ctrTitle" {
		return "title"
	}
	return "body"
}

// inheritance lists the shapes that give a shape its properties, itself first.
func (s *slideReader) inheritance(e, placeholder *element) []*element {
	chain := []*element{e}
	if placeholder == nil {
		return chain
	}
	for _, source := range []*element{s.layout, s.master} {
		var byIndex, byRole *element
		for _, candidate := range source.all("cSld/spTree/sp") {
			if other := candidate.at("nvSpPr/nvPr/ph"); other != nil && placeholderRole(other) == placeholderRole(placeholder) {
				byRole = cmp.Or(byRole, candidate)
				if source == s.layout && other.get("idx") == placeholder.get("idx") {
					byIndex = cmp.Or(byIndex, candidate)
				}
			}
		}
		chain = append(chain, cmp.Or(byIndex, byRole))
	}
	return chain
}

func inherited(chain []*element, path string) (found *element) {
	for _, e := range chain {
		found = cmp.Or(found, e.at(path))
	}
	return found
}

var textAnchors = map[string]string{"ctr": "middle", "b": "bottom"}

// shape is nil for a placeholder that nobody has filled.
func (s *slideReader) shape(e *element) *Node {
	s.spend(1)
	placeholder := e.at("*/nvPr/ph")
	chain := s.inheritance(e, placeholder)
	box := cmp.Or(e.at("xfrm"), e.at("grpSpPr/xfrm"), inherited(chain, "spPr/xfrm"))
	const unitsPerDegree = 60000
	format := Properties{
		"x": emuMillimetres(box.at("off").get("x")), "y": emuMillimetres(box.at("off").get("y")),
		"width": emuMillimetres(box.at("ext").get("cx")), "height": emuMillimetres(box.at("ext").get("cy")),
		"rotation": measure(amount(box.get("rot"))/unitsPerDegree, "°"),
		"fill":     s.paint(chain, "spPr", e.at("style/fillRef")), "outline": s.paint(chain, "spPr/ln", e.at("style/lnRef")),
	}
	format["animation"] = s.animations[e.at("*/cNvPr").get("id")]
	width, hasWidth := e.at("spPr/ln").lookup("w")
	format["outline width"] = when(format["outline"] != "", cmp.Or(when(!hasWidth, AsStyled), points(amount(width)/emuPerPoint)))
	format["dashed"] = flag(format["outline"] != "" && (e.at("spPr/ln/custDash") != nil || unless(e.val("spPr/ln/prstDash"), "solid") != ""))
	format["opacity"] = percent(amount(e.val("spPr/solidFill/*/alpha")) / 1000)
	hasStyledEffects := e.at("spPr/effectLst") == nil && whole(e.at("style/effectRef").get("idx")) > 0
	format["shadow"] = cmp.Or(when(hasStyledEffects, AsStyled), flag(e.at("spPr/effectLst/outerShdw") != nil))
	format["flipped"] = flips(isTrue(box.get("flipH")), isTrue(box.get("flipV")))
	format["link"] = s.related.byID(e.at("*/cNvPr/hlinkClick").get("r:id"))
	// Applications reduce a gradient of more stops in their own ways.
	if stops := e.all("spPr/gradFill/gsLst/gs"); len(stops) == 2 {
		format["gradient start"], format["gradient end"] = s.theme.colour(stops[0]), s.theme.colour(stops[1])
	} else if format["fill"] == "gradient" || format["fill"] == AsStyled {
		format["gradient start"], format["gradient end"] = AsStyled, AsStyled
	}
	heads := arrows(unless(e.at("spPr/ln/headEnd").get("type"), "none"), unless(e.at("spPr/ln/tailEnd").get("type"), "none"))
	n := &Node{Kind: "shape", Value: words(unless(e.at("spPr/prstGeom").get("prst"), "rect"), heads)}
	switch {
	case e.tag == "grpSp":
		n.Kind, n.Children = "group", s.shapes(e)
	case e.tag == "pic":
		n.Kind, n.Value = "picture", s.digest(s.related.byID(e.at("blipFill/blip").get("r:embed")))
		format["cropped"] = cropped(e.at("blipFill/srcRect"))
	case e.first("tbl") != nil:
		n.Children, format["height"] = []*Node{s.table(e.first("tbl"))}, ""
	case e.first("chart") != nil:
		n.Children = []*Node{s.officeChart(s.related.byID(e.first("chart").get("r:id")))}
	default:
		lists := []*element{s.defaults}
		if placeholder != nil {
			role := map[string]string{"title": "titleStyle", "body": "bodyStyle"}[placeholderRole(placeholder)]
			lists = append(lists, s.master.at("txStyles/"+cmp.Or(role, "otherStyle")))
		}
		for _, source := range slices.Backward(chain) {
			lists = append(lists, source.at("txBody/lstStyle"))
		}
		n.Children = s.paragraphs(e.at("txBody"), lists, Properties{"colour": ink(s.theme.colour(e.at("style/fontRef")))})
		if len(n.Children) == 0 && placeholder != nil {
			return nil
		}
		for _, source := range slices.Backward(chain) {
			if side, has := source.at("txBody/bodyPr").lookup("anchor"); has && len(n.Children) > 0 {
				format["text anchor"] = textAnchors[side]
			}
		}
		// A box that grows with its text gets a new size whenever it is laid out.
		if e.at("txBody/bodyPr/spAutoFit") != nil {
			format["height"] = ""
			if e.at("txBody/bodyPr").get("wrap") == "none" {
				format["width"], format["x"] = "", ""
			}
		}
	}
	n.Format = format.Pack()
	return n
}

// paint is the first fill at a path along the chain, or else what the shape's style refers to.
func (s *slideReader) paint(chain []*element, path string, reference *element) string {
	for _, e := range chain {
		if fill, has := s.theme.fill(e.at(path)); has {
			return fill
		}
	}
	return when(whole(reference.get("idx")) > 0, AsStyled)
}

func (s *slideReader) table(e *element) *Node {
	table, inherited := &Node{Kind: "table"}, when(e.at("tblPr/tableStyleId") != nil, AsStyled)
	for _, row := range e.all("tr") {
		node := &Node{Kind: "table row"}
		for _, cell := range row.all("tc") {
			s.spend(1)
			background, isOwn := s.theme.fill(cell.at("tcPr"))
			background = cmp.Or(when(!isOwn, inherited), background)
			span := unless(cmp.Or(cell.get("gridSpan"), "1")+" x "+cmp.Or(cell.get("rowSpan"), "1"), "1 x 1")
			node.Children = append(node.Children, &Node{
				Kind: "table cell", Format: Properties{"background": background, "span": span, "vertical align": textAnchors[cell.at("tcPr").get("anchor")]}.Pack(),
				Children: s.paragraphs(cell.at("txBody"), []*element{s.defaults}, Properties{"colour": inherited, "bold": inherited}),
			})
		}
		table.Children = append(table.Children, node)
	}
	return table
}

// paragraphs reads a text body. lists has the list styles that it inherits from, the weakest first.
// styled is what the style of the shape or the table lays over the first of them.
func (s *slideReader) paragraphs(body *element, lists []*element, styled Properties) []*Node {
	var nodes []*Node
	for _, p := range body.all("p") {
		level := whole(p.at("pPr").get("lvl")) + 1
		format, characters := Properties{}, Properties{"size": points(18), "font": s.theme.minor}
		for i, list := range lists {
			defaults := list.at("lvl" + strconv.Itoa(level) + "pPr")
			applySlideParagraph(format, defaults)
			s.applyRun(characters, defaults.at("defRPr"))
			for name, value := range styled {
				characters[name] = cmp.Or(when(i == 0, value), characters[name])
			}
		}
		applySlideParagraph(format, p.at("pPr"))
		format["list"] = words(format["list"], when(level > 1, "level "+strconv.Itoa(level)))
		var parts paragraphParts
		for _, e := range p.children {
			own := characters.with()
			s.applyRun(own, e.at("rPr"))
			field := strings.TrimRight(e.get("type"), "0123456789")
			parts.add(map[string]string{"r": e.at("t").content(), "br": "\n", "fld": "{" + field + "}"}[e.tag], own)
		}
		for _, name := range []string{"space before", "space after"} {
			if strings.HasSuffix(format[name], "%") {
				format[name] = points(amount(format[name]) * amount(pick(parts.runs, 0).format["size"]) / 100)
			}
		}
		nodes = append(nodes, s.paragraph(parts, format))
	}
	return s.withoutBlankEnd(nodes)
}

func applySlideParagraph(format Properties, own *element) {
	if align, has := own.lookup("algn"); has {
		format["align"] = alignment(align)
	}
	for attribute, property := range map[string]string{"marL": "left indent", "indent": "first line indent"} {
		if value, has := own.lookup(attribute); has {
			format[property] = points(amount(value) / emuPerPoint)
		}
	}
	for _, e := range own.all("*") {
		if e.tag == "lnSpc" {
			format["line spacing"] = percent(amount(e.val("spcPct"))/1000) + points(amount(e.val("spcPts"))/100)
		} else if name := map[string]string{"spcBef": "space before", "spcAft": "space after"}[e.tag]; name != "" {
			format[name] = measure(amount(e.val("spcPct"))/1000, "%") + points(amount(e.val("spcPts"))/100)
		} else if marker, is := map[string]string{"buNone": "", "buChar": "bullet", "buBlip": "bullet", "buAutoNum": "number"}[e.tag]; is {
			format["list"] = marker
		}
	}
}

func (s *slideReader) applyRun(format Properties, own *element) {
	for attribute, property := range map[string]string{"b": "bold", "i": "italic", "u": "underline", "strike": "strike", "cap": "capitals"} {
		if value, has := own.lookup(attribute); has {
			format[property] = lineKind(value)
		}
	}
	if size, has := own.lookup("sz"); has {
		format["size"] = points(amount(size) / 100)
	}
	if spacing, has := own.lookup("spc"); has {
		format["letter spacing"] = points(amount(spacing) / 100)
	}
	if offset, has := own.lookup("baseline"); has {
		format["position"] = when(amount(offset) < 0, "subscript") + when(amount(offset) > 0, "superscript")
	}
	if colour, has := s.theme.fill(own); has {
		format["colour"] = ink(colour)
	}
	format["font"] = cmp.Or(s.theme.font(own.at("latin").get("typeface")), format["font"])
	format["highlight"] = cmp.Or(s.theme.colour(own.at("highlight")), format["highlight"])
	if link := own.at("hlinkClick"); link != nil {
		// The theme decides how a link looks, whatever the run says.
		format["link"], format["colour"], format["underline"] = s.related.byID(link.get("r:id")), "", ""
	}
}

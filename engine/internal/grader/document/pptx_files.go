package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// slideReader reads one slide, which inherits from its layout and its master.
type slideReader struct {
	*archive
	related        relations
	layout, master *markup.Element
	defaults       *markup.Element
	theme          theme
	animations     Properties // by the id of their shape
}

func (r *reading) pptx(data []byte) []*Node {
	a := r.open(data)
	main := a.relationsOf("").one("officeDocument")
	root, related := a.required(main), a.relationsOf(main)
	if root.Name() != "presentation" {
		fail("it lacks a part that its format needs")
	}
	var nodes []*Node
	for _, e := range root.All("sldIdLst/sldId") {
		r.spend(1)
		nodes = append(nodes, a.slide(related.byID(e.Get("r:id")), root.At("defaultTextStyle")))
	}
	size := root.At("sldSz")
	page := Properties{"page width": emuMillimetres(size.Get("cx")), "page height": emuMillimetres(size.Get("cy"))}
	return slices.Concat(nodes, []*Node{{Kind: "part", Name: "page", Format: page.Pack()}}, a.officeMetadata())
}

func emuMillimetres(written string) string { return millimetres(amount(written) / emuPerPoint) }

func (a *archive) slide(part string, defaults *markup.Element) *Node {
	root := a.required(part)
	s := &slideReader{archive: a, related: a.relationsOf(part), defaults: defaults}
	layout := s.related.one("slideLayout")
	master := a.relationsOf(layout).one("slideMaster")
	s.layout, s.master, s.theme = a.part(layout), a.part(master), readTheme(a.part(a.relationsOf(master).one("theme")))
	for _, alias := range []string{"bg1", "tx1", "bg2", "tx2"} {
		s.theme.colours[alias] = s.theme.colours[cmp.Or(s.master.At("clrMap").Get(alias), alias)]
	}
	backdrop := cmp.Or(root.At("cSld/bg"), s.layout.At("cSld/bg"), s.master.At("cSld/bg"))
	background, isOwn := s.theme.fill(backdrop.At("bgPr"))
	if !isOwn {
		background = s.theme.colour(backdrop.At("bgRef"))
	}
	var notes []*Node
	for _, shape := range a.part(s.related.one("notesSlide")).All("cSld/spTree/sp") {
		if placeholder := shape.At("nvSpPr/nvPr/ph"); placeholder != nil && unless(placeholder.Get("type"), "body") == "" {
			notes = append(notes, s.paragraphs(shape.At("txBody"), nil, nil)...)
		}
	}
	s.animations = Properties{}
	for _, e := range root.At("timing").Anywhere("cTn") {
		if id := e.First("spTgt").Get("spid"); e.Get("presetID") != "" {
			s.animations[id] = words(s.animations[id], e.Get("presetClass"), e.Get("presetID"))
		}
	}
	shapes, transition := s.shapes(root.At("cSld/spTree")), root.First("transition")
	boxes := slices.DeleteFunc(root.Anywhere("ph"), func(e *markup.Element) bool { return unless(placeholderRole(e), "title", "body") != "" })
	comments := contents(a.part(s.related.one("comments")).All("cm/text"), "\n")
	parts := slideParts(shapes, len(boxes), plainText(notes), comments)
	s.animations = nil
	var shared []*Node
	for _, source := range []string{master, layout} {
		s.related = a.relationsOf(source)
		for _, e := range a.part(source).All("cSld/spTree/*") {
			if e.At("*/nvPr/ph") == nil {
				shared = append(shared, s.shapes(markup.Group(e))...)
			}
		}
	}
	return &Node{
		Kind: "slide", Children: append(parts, present(container("master", shared))...),
		Format: Properties{
			"background": unless(background, "#ffffff"), "hidden": flag(!isTrue(cmp.Or(root.Get("show"), "1"))),
			"transition":     words(transition.At("*").Name(), unless(transition.At("*").Get("dir"), "l", "horz")),
			"advances after": measure(amount(transition.Get("advTm"))/1000, "s"),
		}.Pack(),
	}
}

func (s *slideReader) shapes(parent *markup.Element) (nodes []*Node) {
	for _, e := range parent.All("*") {
		switch e.Name() {
		case "sp", "pic", "cxnSp", "graphicFrame", "grpSp":
			nodes = append(nodes, present(s.shape(e))...)
		case "AlternateContent":
			nodes = append(nodes, s.shapes(e.At("Choice"))...)
		}
	}
	return nodes
}

// placeholderRole is the kind of master placeholder that one inherits from.
func placeholderRole(placeholder *markup.Element) string {
	if kind := placeholder.Get("type"); slices.Contains([]string{"title", "dt", "ftr", "sldNum"}, kind) {
		return kind
	} else if kind == "ctrTitle" {
		return "title"
	}
	return "body"
}

// inheritance lists the shapes that give a shape its properties, itself first.
func (s *slideReader) inheritance(e, placeholder *markup.Element) []*markup.Element {
	chain := []*markup.Element{e}
	if placeholder == nil {
		return chain
	}
	for _, source := range []*markup.Element{s.layout, s.master} {
		var byIndex, byRole *markup.Element
		for _, candidate := range source.All("cSld/spTree/sp") {
			if other := candidate.At("nvSpPr/nvPr/ph"); other != nil && placeholderRole(other) == placeholderRole(placeholder) {
				byRole = cmp.Or(byRole, candidate)
				if source == s.layout && other.Get("idx") == placeholder.Get("idx") {
					byIndex = cmp.Or(byIndex, candidate)
				}
			}
		}
		chain = append(chain, cmp.Or(byIndex, byRole))
	}
	return chain
}

func inherited(chain []*markup.Element, path string) (found *markup.Element) {
	for _, e := range chain {
		found = cmp.Or(found, e.At(path))
	}
	return found
}

var textAnchors = map[string]string{"ctr": "middle", "b": "bottom"}

// shape is nil for a placeholder that nobody has filled.
func (s *slideReader) shape(e *markup.Element) *Node {
	s.spend(1)
	placeholder := e.At("*/nvPr/ph")
	chain := s.inheritance(e, placeholder)
	box := cmp.Or(e.At("xfrm"), e.At("grpSpPr/xfrm"), inherited(chain, "spPr/xfrm"))
	const unitsPerDegree = 60000
	format := Properties{
		"x": emuMillimetres(box.At("off").Get("x")), "y": emuMillimetres(box.At("off").Get("y")),
		"width": emuMillimetres(box.At("ext").Get("cx")), "height": emuMillimetres(box.At("ext").Get("cy")),
		"rotation": measure(amount(box.Get("rot"))/unitsPerDegree, "°"),
		"fill":     s.paint(chain, "spPr", e.At("style/fillRef")), "outline": s.paint(chain, "spPr/ln", e.At("style/lnRef")),
	}
	format["animation"] = s.animations[e.At("*/cNvPr").Get("id")]
	width, hasWidth := e.At("spPr/ln").Lookup("w")
	format["outline width"] = when(format["outline"] != "", cmp.Or(when(!hasWidth, AsStyled), points(amount(width)/emuPerPoint)))
	format["dashed"] = flag(format["outline"] != "" && (e.At("spPr/ln/custDash") != nil || unless(e.At("spPr/ln/prstDash").Get("val"), "solid") != ""))
	format["opacity"] = percent(amount(e.At("spPr/solidFill/*/alpha").Get("val")) / 1000)
	hasStyledEffects := e.At("spPr/effectLst") == nil && whole(e.At("style/effectRef").Get("idx")) > 0
	format["shadow"] = cmp.Or(when(hasStyledEffects, AsStyled), flag(e.At("spPr/effectLst/outerShdw") != nil))
	format["flipped"] = flips(isTrue(box.Get("flipH")), isTrue(box.Get("flipV")))
	format["link"] = s.related.byID(e.At("*/cNvPr/hlinkClick").Get("r:id"))
	// Applications reduce a gradient of more stops in their own ways.
	if stops := e.All("spPr/gradFill/gsLst/gs"); len(stops) == 2 {
		format["gradient start"], format["gradient end"] = s.theme.colour(stops[0]), s.theme.colour(stops[1])
	} else if format["fill"] == "gradient" || format["fill"] == AsStyled {
		format["gradient start"], format["gradient end"] = AsStyled, AsStyled
	}
	heads := arrows(unless(e.At("spPr/ln/headEnd").Get("type"), "none"), unless(e.At("spPr/ln/tailEnd").Get("type"), "none"))
	n := &Node{Kind: "shape", Value: words(unless(e.At("spPr/prstGeom").Get("prst"), "rect"), heads)}
	switch {
	case e.Name() == "grpSp":
		n.Kind, n.Children = "group", s.shapes(e)
	case e.Name() == "pic":
		n.Kind, n.Value = "picture", s.digest(s.related.byID(e.At("blipFill/blip").Get("r:embed")))
		format["cropped"] = cropped(e.At("blipFill/srcRect"))
	case e.First("tbl") != nil:
		n.Children, format["height"] = []*Node{s.table(e.First("tbl"))}, ""
	case e.First("chart") != nil:
		n.Children = []*Node{s.officeChart(s.related.byID(e.First("chart").Get("r:id")))}
	default:
		lists := []*markup.Element{s.defaults}
		if placeholder != nil {
			role := map[string]string{"title": "titleStyle", "body": "bodyStyle"}[placeholderRole(placeholder)]
			lists = append(lists, s.master.At("txStyles/"+cmp.Or(role, "otherStyle")))
		}
		for _, source := range slices.Backward(chain) {
			lists = append(lists, source.At("txBody/lstStyle"))
		}
		n.Children = s.paragraphs(e.At("txBody"), lists, Properties{"colour": ink(s.theme.colour(e.At("style/fontRef")))})
		if len(n.Children) == 0 && placeholder != nil {
			return nil
		}
		for _, source := range slices.Backward(chain) {
			if side, has := source.At("txBody/bodyPr").Lookup("anchor"); has && len(n.Children) > 0 {
				format["text anchor"] = textAnchors[side]
			}
		}
		// A box that grows with its text gets a new size whenever it is laid out.
		if e.At("txBody/bodyPr/spAutoFit") != nil {
			format["height"] = ""
			if e.At("txBody/bodyPr").Get("wrap") == "none" {
				format["width"], format["x"] = "", ""
			}
		}
	}
	n.Format = format.Pack()
	return n
}

// paint is the first fill at a path along the chain, or else what the shape's style refers to.
func (s *slideReader) paint(chain []*markup.Element, path string, reference *markup.Element) string {
	for _, e := range chain {
		if fill, has := s.theme.fill(e.At(path)); has {
			return fill
		}
	}
	return when(whole(reference.Get("idx")) > 0, AsStyled)
}

func (s *slideReader) table(e *markup.Element) *Node {
	table, inherited := &Node{Kind: "table"}, when(e.At("tblPr/tableStyleId") != nil, AsStyled)
	for _, row := range e.All("tr") {
		node := &Node{Kind: "table row"}
		for _, cell := range row.All("tc") {
			s.spend(1)
			background, isOwn := s.theme.fill(cell.At("tcPr"))
			background = cmp.Or(when(!isOwn, inherited), background)
			span := unless(cmp.Or(cell.Get("gridSpan"), "1")+" x "+cmp.Or(cell.Get("rowSpan"), "1"), "1 x 1")
			node.Children = append(node.Children, &Node{
				Kind: "table cell", Format: Properties{"background": background, "span": span, "vertical align": textAnchors[cell.At("tcPr").Get("anchor")]}.Pack(),
				Children: s.paragraphs(cell.At("txBody"), []*markup.Element{s.defaults}, Properties{"colour": inherited, "bold": inherited}),
			})
		}
		table.Children = append(table.Children, node)
	}
	return table
}

// paragraphs reads a text body. lists has the list styles that it inherits from, the weakest first.
// styled is what the style of the shape or the table lays over the first of them.
func (s *slideReader) paragraphs(body *markup.Element, lists []*markup.Element, styled Properties) []*Node {
	var nodes []*Node
	for _, p := range body.All("p") {
		level := whole(p.At("pPr").Get("lvl")) + 1
		format, characters := Properties{}, Properties{"size": points(18), "font": s.theme.minor}
		for i, list := range lists {
			defaults := list.At("lvl" + strconv.Itoa(level) + "pPr")
			applySlideParagraph(format, defaults)
			s.applyRun(characters, defaults.At("defRPr"))
			for name, value := range styled {
				characters[name] = cmp.Or(when(i == 0, value), characters[name])
			}
		}
		applySlideParagraph(format, p.At("pPr"))
		format["list"] = words(format["list"], when(level > 1, "level "+strconv.Itoa(level)))
		var parts paragraphParts
		for _, e := range p.Children() {
			own := characters.with()
			s.applyRun(own, e.At("rPr"))
			field := strings.TrimRight(e.Get("type"), "0123456789")
			parts.add(map[string]string{"r": e.At("t").Content(), "br": "\n", "fld": "{" + field + "}"}[e.Name()], own)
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

func applySlideParagraph(format Properties, own *markup.Element) {
	if align, has := own.Lookup("algn"); has {
		format["align"] = alignment(align)
	}
	for attribute, property := range map[string]string{"marL": "left indent", "indent": "first line indent"} {
		if value, has := own.Lookup(attribute); has {
			format[property] = points(amount(value) / emuPerPoint)
		}
	}
	for _, e := range own.All("*") {
		if e.Name() == "lnSpc" {
			format["line spacing"] = percent(amount(e.At("spcPct").Get("val"))/1000) + points(amount(e.At("spcPts").Get("val"))/100)
		} else if name := map[string]string{"spcBef": "space before", "spcAft": "space after"}[e.Name()]; name != "" {
			format[name] = measure(amount(e.At("spcPct").Get("val"))/1000, "%") + points(amount(e.At("spcPts").Get("val"))/100)
		} else if marker, is := map[string]string{"buNone": "", "buChar": "bullet", "buBlip": "bullet", "buAutoNum": "number"}[e.Name()]; is {
			format["list"] = marker
		}
	}
}

func (s *slideReader) applyRun(format Properties, own *markup.Element) {
	for attribute, property := range map[string]string{"b": "bold", "i": "italic", "u": "underline", "strike": "strike", "cap": "capitals"} {
		if value, has := own.Lookup(attribute); has {
			format[property] = lineKind(value)
		}
	}
	if size, has := own.Lookup("sz"); has {
		format["size"] = points(amount(size) / 100)
	}
	if spacing, has := own.Lookup("spc"); has {
		format["letter spacing"] = points(amount(spacing) / 100)
	}
	if offset, has := own.Lookup("baseline"); has {
		format["position"] = when(amount(offset) < 0, "subscript") + when(amount(offset) > 0, "superscript")
	}
	if colour, has := s.theme.fill(own); has {
		format["colour"] = ink(colour)
	}
	format["font"] = cmp.Or(s.theme.font(own.At("latin").Get("typeface")), format["font"])
	format["highlight"] = cmp.Or(s.theme.colour(own.At("highlight")), format["highlight"])
	if link := own.At("hlinkClick"); link != nil {
		// The theme decides how a link looks, whatever the run says.
		format["link"], format["colour"], format["underline"] = s.related.byID(link.Get("r:id")), "", ""
	}
}

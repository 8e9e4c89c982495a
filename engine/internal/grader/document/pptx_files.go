package document

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// slideReader reads one slide, which inherits from its layout and its master. Those count by what they give a slide.
type slideReader struct {
	drawer
	layout, master *markup.Element
	defaults       *markup.Element
	tableStyles    map[string]*markup.Element
	animations     map[string]Properties // by the id of their shape
}

func (r *reading) pptx(data []byte) []*Node {
	a := r.open(data)
	main := a.relationsOf("").one("officeDocument")
	root, related := a.required(main), a.relationsOf(main)
	if root.Name() != "presentation" {
		fail("it lacks a part that its format needs")
	}
	shared := slideReader{
		defaults:    root.At("defaultTextStyle").Take(),
		tableStyles: byAttribute(a.part(related.one("tableStyles")).Take().All("tblStyle"), "styleId"),
	}
	var slides []string
	for _, e := range root.All("sldIdLst/sldId") {
		r.spend(1)
		slides = append(slides, related.byID(e.Get("r:id")))
	}
	var nodes []*Node
	for _, part := range slides {
		nodes = append(nodes, a.slide(part, slides, shared))
	}
	a.part(related.one("presProps"))
	size := root.At("sldSz")
	page := Properties{"page width": emuMillimetres(size.Get("cx")), "page height": emuMillimetres(size.Get("cy"))}
	nodes = slices.Concat(nodes, []*Node{{Kind: "part", Name: "page", Format: page.Pack()}}, a.officeMetadata())
	return append(nodes, a.rest(pptxNoise()))
}

func (a *archive) slide(part string, slides []string, s slideReader) *Node {
	root := a.required(part)
	layout := a.relationsOf(part).one("slideLayout")
	master := a.relationsOf(layout).one("slideMaster")
	s.drawer = a.drawerOf(pptxNoise(), part, a.relationsOf(master).one("theme"))
	s.slides = slides
	s.layout, s.master = a.part(layout).Take(), a.part(master).Take()
	for _, source := range []string{layout, master} {
		related := a.relationsOf(source)
		s.owners[a.part(source)] = related
		for _, e := range a.part(source).All("cSld/spTree/sp") {
			s.owners[e] = related
		}
	}
	const override = "clrMapOvr/overrideClrMapping"
	s.mapColours(cmp.Or(root.At(override).Take(), s.layout.At(override), s.master.At("clrMap")))

	format := s.background(root).with(s.transition(root), Properties{"hidden": flag(!isTrue(cmp.Or(root.Get("show"), "1")))})
	s.animations = s.readAnimations(cmp.Or(root.At("timing"), root.At("AlternateContent/Choice/timing")))
	shapes := s.shapes(root.At("cSld/spTree"), identityFrame)
	s.animations = nil
	boxes := slices.DeleteFunc(root.Anywhere("ph"), func(e *markup.Element) bool { return unless(placeholderRole(e), "title", "body") != "" })
	comments := contents(a.part(s.related.one("comments")).All("cm/text"), "\n")
	notes, besideNotes := s.notes(s.related.one("notesSlide"))
	parts := slideParts(shapes, len(boxes), notes, comments)

	var shared []*Node
	showsShapes := func(e *markup.Element) bool { return isTrue(cmp.Or(e.Get("showMasterSp"), "1")) }
	isShown := map[*markup.Element]bool{s.layout: showsShapes(root), s.master: showsShapes(root) && showsShapes(s.layout)}
	for _, source := range []*markup.Element{s.master, s.layout} {
		s.related = s.owners[source]
		for _, e := range source.All("cSld/spTree/*") {
			if isShown[source] && e.At("*/nvPr/ph") == nil {
				shared = append(shared, s.shapes(markup.Group(e), identityFrame)...)
			}
		}
	}
	parts = append(parts, present(container("notes page", besideNotes), container("master", shared))...)
	return &Node{Kind: "slide", Children: parts, Format: format.with(a.partResidue(s.noise, part)).Pack()}
}

// mapColours gives the names that shapes use, such as bg1, the theme's colours that a slide picks for them.
func (s *slideReader) mapColours(mapping *markup.Element) {
	own := Properties(s.theme.colours).with()
	for _, attribute := range mapping.Attributes() {
		s.theme.colours[attribute.Local] = own[attribute.Value]
	}
}

func (s *slideReader) background(root *markup.Element) Properties {
	for _, source := range []*markup.Element{root, s.layout, s.master} {
		backdrop := source.At("cSld/bg")
		if backdrop == nil {
			continue
		}
		painted := s.styledFill(backdrop.At("bgRef"))
		if fill := takeOne(backdrop.At("bgPr"), fillTags...); fill != nil {
			painted = s.fill(fill, "", s.relationsFor(source))
		}
		colour := cascade(painted).take("fill")
		return painted.prefixed("background").with(Properties{"background": unless(colour, "#ffffff")})
	}
	return nil
}

// transitionSpeeds has the milliseconds that a transition takes.
var transitionSpeeds = map[string]string{"": "500", "fast": "500", "med": "750", "slow": "1000"}

func (s *slideReader) transition(root *markup.Element) Properties {
	e := cmp.Or(root.At("transition"), root.At("AlternateContent/Choice/transition"))
	format := Properties{"advances after": measure(amount(e.Get("advTm"))/1000, "s")}
	duration := cmp.Or(e.Get("dur"), transitionSpeeds[e.Get("spd")])
	for _, effect := range e.Children() {
		if effect.Name() != "sndAc" && effect.Name() != "extLst" {
			format["transition"] = words(effect.Know().Name(), unless(effect.Get("dir"), "l", "horz"))
			format["transition takes"] = measure(amount(duration)/1000, "s")
		}
	}
	return format
}

// readAnimations gives each shape its effects. What is left of their timing is the slide's residue.
func (s *slideReader) readAnimations(timing *markup.Element) map[string]Properties {
	// PowerPoint writes an empty frame for effects into slides that have none.
	if timing.First("spTgt") == nil && timing.First("sndTgt") == nil {
		timing.Take()
	}
	animations, order := map[string]Properties{}, 0
	for _, e := range timing.Anywhere("cTn") {
		if e.Peek("presetID") == "" || e.First("spTgt") == nil {
			continue
		}
		id := e.First("spTgt").Get("spid")
		order++
		before := animations[id]
		animations[id] = Properties{
			"animation":       words(before["animation"], e.Get("presetClass"), e.Get("presetID")),
			"animation order": words(before["animation order"], strconv.Itoa(order), e.Get("nodeType")),
		}
		animations[id]["<animation>"] = shortened(words(before["<animation>"], summary(s.residue(s.noise, s.related, e))))
	}
	return animations
}

// notes gives the speaker's notes, and the shapes that somebody has put beside them.
func (s *slideReader) notes(part string) (notes, others []*Node) {
	page := *s
	page.related = s.relationsOf(part)
	// The rest of a notes page is the frame that its master gives it, which each application draws in its own way.
	for _, e := range s.part(part).Take().All("cSld/spTree/*") {
		if placeholder := e.At("*/nvPr/ph"); placeholder == nil {
			others = append(others, page.shapes(markup.Group(e), identityFrame)...)
		} else if unless(placeholder.Get("type"), "body") == "" {
			notes = append(notes, page.paragraphs(e.At("txBody"), nil, nil)...)
		}
	}
	return notes, others
}

func (s *slideReader) shapes(parent *markup.Element, within coordinates) (nodes []*Node) {
	for _, e := range parent.All("*") {
		switch e.Name() {
		case "sp", "pic", "cxnSp", "graphicFrame", "grpSp":
			nodes = append(nodes, present(s.shape(e, within))...)
		case "AlternateContent":
			nodes = append(nodes, s.shapes(e.At("Choice"), within)...)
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

// shape is nil for a placeholder that nobody has filled.
func (s *slideReader) shape(e *markup.Element, within coordinates) *Node {
	s.spend(1)
	placeholder, names := e.At("*/nvPr/ph").Take(), e.At("*/cNvPr")
	chain := s.inheritance(e, placeholder)
	format := s.identity(names).with(s.animations[names.Get("id")])
	// LibreOffice gives placeholders names of its own.
	format["name"] = when(placeholder == nil, format["name"])
	format["role"] = when(placeholderRole(placeholder) == "title", "title")
	if e.Name() == "grpSp" {
		defer func(outer Properties) { s.groupFill = outer }(s.groupFill)
		inner, turned := s.group(e.At("grpSpPr"), within)
		n := &Node{Kind: "group", Children: s.shapes(e, inner)}
		return n.add(format.with(turned, s.residue(s.noise, s.related, e)))
	}
	n := s.shapeLook(chain, within)
	switch content := e.At("graphic/graphicData/*"); {
	case e.Name() == "pic":
		s.picture(n, cmp.Or(e.At("blipFill"), e.At("AlternateContent/Fallback/blipFill")))
		if n.Value == "" {
			// A picture that refers to none shows nothing, and LibreOffice drops it.
			e.Take()
			return nil
		}
	case content.Name() == "tbl":
		n.Children, format["height"] = []*Node{s.table(content)}, ""
	case content.Name() == "chart":
		n.Children = []*Node{s.officeChart(s.related.byID(content.Get("r:id")))}
	case content.Name() == "relIds":
		n.Value = s.diagram(content)
	case e.First("oleObj") != nil:
		s.embeddedObject(n, content)
	case content == nil:
		var box Properties
		if n.Children, box = s.shapeText(chain, placeholder); len(n.Children) == 0 && placeholder != nil {
			e.Take()
			return nil
		}
		format = format.with(box)
	}
	return n.add(format.with(s.residue(s.noise, s.related, e)))
}

// embeddedObject reads a document within a slide. Its picture is one of its content, and its frame has its place.
func (s *slideReader) embeddedObject(n *Node, content *markup.Element) {
	object := content.Take().First("oleObj")
	object.At("pic").Take()
	n.Kind, n.Value = "object", s.embedded(s.related.byID(object.Get("r:id")))
	n.add(s.residue(s.noise, s.related, object))
}

// shapeText gives a shape's paragraphs, and how they lie in it.
func (s *slideReader) shapeText(chain []*markup.Element, placeholder *markup.Element) (paragraphs []*Node, format Properties) {
	lists := []*markup.Element{s.defaults}
	if placeholder != nil {
		role := map[string]string{"title": "titleStyle", "body": "bodyStyle"}[placeholderRole(placeholder)]
		lists = append(lists, s.master.At("txStyles/"+cmp.Or(role, "otherStyle")))
	}
	var boxes []*markup.Element
	for _, source := range slices.Backward(chain) {
		lists = append(lists, source.At("txBody/lstStyle").Take())
		boxes = slices.Insert(boxes, 0, source.At("txBody/bodyPr"))
	}
	format = s.textBox(boxes)
	if paragraphs = s.paragraphs(chain[0].At("txBody"), lists, s.styledText(chain[0].At("style/fontRef"))); len(paragraphs) == 0 {
		return nil, nil
	}
	// LibreOffice decides by itself which placeholders shrink their text to fit.
	if placeholder != nil {
		format["fit"] = unless(format["fit"], "shrinks")
	}
	// A box that grows with its text gets a new size whenever it is laid out.
	if format["fit"] == "grows" {
		format["height"] = ""
		if format["unwrapped"] != "" {
			format["width"], format["x"] = "", ""
		}
	}
	return paragraphs, format
}

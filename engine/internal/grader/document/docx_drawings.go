package document

import (
	"cmp"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// drawing reads a picture, a shape or a chart within a paragraph.
func (d *docxReader) drawing(e *markup.Element) *Node {
	frame := cmp.Or(e.At("inline"), e.At("anchor"))
	if frame == nil {
		return d.oldDrawing(e)
	}
	content := frame.At("graphic/graphicData/*")
	n := d.drawnShape(content, identityFrame)
	extent := frame.At("extent")
	own := Unpack(n.Format)
	// The frame has the place and the size, and the shape within it repeats them.
	format := Properties{"x": "", "y": "", "width": emuMillimetres(extent.Get("cx")), "height": emuMillimetres(extent.Get("cy"))}
	format["height"] = when(own["fit"] != "grows", format["height"])
	if frame.Name() == "anchor" {
		format = format.with(docxFloating(frame))
		// What is behind the text is behind all that is not, whatever its number.
		if layer := amount(frame.Get("relativeHeight")); !isTrue(frame.Get("behindDoc")) {
			format["lies under"] = d.layers.add(d.reading, layer)
		}
	}
	return n.add(format.with(d.identity(frame.At("docPr")).withoutDefaults(), d.residue(d.noise, d.related, e)))
}

func docxFloating(anchor *markup.Element) Properties {
	format := Properties{}
	for axis, e := range map[string]*markup.Element{"x": docxPosition(anchor, "positionH"), "y": docxPosition(anchor, "positionV")} {
		format[axis] = emuMillimetres(e.At("posOffset").Content())
		format[axis+" from"] = words(e.At("align").Content(), unless(e.Get("relativeFrom"), "column", "paragraph"))
	}
	for _, setting := range anchor.Children() {
		if kind, isWrap := strings.CutPrefix(setting.Name(), "wrap"); isWrap {
			format["wrap"] = words(strings.ToLower(kind), unless(setting.Know().Get("wrapText"), "bothSides"))
		}
	}
	// Text that keeps clear of a drawing is never in front of it.
	format["behind text"] = flag(isTrue(anchor.Get("behindDoc")) && format["wrap"] == "none")
	for i, attribute := range []string{"distT", "distR", "distB", "distL"} {
		format[sides[i]+" gap"] = when(format["wrap"] != "none", emuMillimetres(anchor.Get(attribute)))
	}
	return format
}

func docxPosition(anchor *markup.Element, name string) *markup.Element {
	return cmp.Or(anchor.At(name), anchor.At("AlternateContent/Choice/"+name))
}

// drawnShape reads what is in a drawing's frame, or a member of a group.
func (d *docxReader) drawnShape(e *markup.Element, within coordinates) *Node {
	d.spend(1)
	n := &Node{Kind: "shape"}
	switch e.Know().Name() {
	case "chart":
		return d.officeChart(d.related.byID(e.Get("r:id")))
	case "wgp", "grpSp", "wpc":
		inner, format := d.group(e.At("grpSpPr"), within)
		n.Kind, n.Format = "group", format.Pack()
		for _, member := range e.Children() {
			if name := member.Name(); name == "wsp" || name == "pic" || name == "grpSp" || name == "wgp" {
				n.Children = append(n.Children, d.drawnShape(member, inner))
			}
		}
	case "pic", "wsp":
		n = d.shapeLook([]*markup.Element{e}, within)
		if e.Name() == "pic" {
			d.picture(n, e.At("blipFill"))
		}
		n.Children = d.story(e.At("txbx/txbxContent"), d.related)
		if box := d.textBox([]*markup.Element{e.At("bodyPr")}); len(n.Children) > 0 {
			n.add(box)
		}
	case "relIds":
		n.Value = d.diagram(e)
	}
	return n.add(d.residue(d.noise, d.related, e))
}

// oldDrawing reads a drawing in VML, as an embedded object or a watermark is.
func (d *docxReader) oldDrawing(e *markup.Element) *Node {
	d.spend(1)
	n, format := &Node{Kind: "shape"}, Properties{}
	for _, shape := range e.Children() {
		if written, hasStyle := shape.Lookup("style"); hasStyle {
			style := cascade{}
			for name, value := range declarations(written) {
				style["style "+name] = value
			}
			for name, property := range map[string]string{"margin-left": "x", "margin-top": "y", "width": "width", "height": "height"} {
				format[property] = millimetres(length(style.take("style " + name)))
			}
			format = format.with(style.residue(d.noise, "shape"))
			break
		}
	}
	if picture := e.First("imagedata"); picture.Get("r:id") != "" {
		n.Kind, n.Value = "picture", d.digest(d.related.byID(picture.Get("r:id")))
	}
	if object := e.At("OLEObject"); object != nil {
		// The picture is one of the object's content.
		n.Kind, n.Value = "object", d.embedded(d.related.byID(object.Get("r:id")))
	}
	for _, text := range vmlTexts(e) {
		n.Children = append(n.Children, d.story(text, d.related)...)
	}
	return n.add(format.with(d.residue(d.noise, d.related, e)))
}

// vmlTexts lists the text boxes of a drawing, without those that lie within them.
func vmlTexts(e *markup.Element) (texts []*markup.Element) {
	if e.Name() == "txbxContent" {
		return []*markup.Element{e.Know()}
	}
	for _, child := range e.Children() {
		texts = append(texts, vmlTexts(child)...)
	}
	return texts
}

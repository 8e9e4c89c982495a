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

var odfShapes = []string{
	"frame", "custom-shape", "rect", "ellipse", "circle", "line", "connector", "polygon", "regular-polygon", "polyline", "path", "caption", "measure", "control", "g",
}

func isODFLink(e *markup.Element) bool {
	return e.Name() == "a" && strings.HasSuffix(e.Namespace(), ":drawing:1.0")
}

func isODFShape(e *markup.Element) bool { return isODFLink(e) || slices.Contains(odfShapes, e.Name()) }

// shapes reads a shape, or those within a link.
func (o *odfReader) shapes(e *markup.Element) (nodes []*Node) {
	if !isODFLink(e) {
		return present(o.shape(e))
	}
	for _, child := range e.Children() {
		for _, n := range o.shapes(child) {
			nodes = append(nodes, n.add(Properties{"link": e.Get("href")}))
		}
	}
	return nodes
}

// shape is nil for an element that is none, and for a placeholder that nobody has filled.
func (o *odfReader) shape(e *markup.Element) *Node {
	if !slices.Contains(odfShapes, e.Name()) {
		return nil
	} else if isTrue(e.Get("placeholder")) {
		e.Take()
		return nil
	}
	o.spend(1)
	name := e.Get("style-name")
	style := o.styles.over(o.styles.of("graphic", name), "presentation", name)
	c := o.group(style, "graphic")
	maps.Copy(c, o.fillOfText(e))
	geometry, mirror := e.At("enhanced-geometry"), c.take("graphic mirror")
	format := odfBox(e).with(odfFloating(e, c), o.fill(c, "graphic"), odfShadow(c), o.animations[e.Get("id")], Properties{
		"flipped": flips(isTrue(geometry.Get("mirror-horizontal")) || strings.Contains(mirror, "horizontal"),
			isTrue(geometry.Get("mirror-vertical")) || strings.Contains(mirror, "vertical")),
		"link": e.At("event-listeners/event-listener").Get("href"), "name": givenName(e.Get("name")), "role": e.Get("class"),
		"title": e.At("title").Content(),
	}, described(e.At("desc").Content()))
	if layer := e.Get("z-index"); layer != "" && format["wrap"] != "" {
		format["lies under"] = o.layers.add(o.reading, amount(layer))
	}
	outline, heads := o.outline(c)
	n := &Node{Kind: "shape", Value: words(cmp.Or(geometry.Get("type"), unless(e.Name(), "frame")), when(e.Name() != "frame", heads))}
	format = format.with(outline, borderFormat(odfStrokes(c, "graphic")), Properties{"<geometry>": summary(o.residue(o.noise, nil, geometry))})
	if points := odfPoints(e); points != "" {
		n.Type, n.Value = Measures, n.Value+" "+points
	}
	context := odfContext{base: style}
	if e.Get("class") == "outline" {
		context.outline = strings.TrimSuffix(o.styles.styles[[2]string{"presentation", name}].Get("parent-style-name"), "1")
	}
	crop, picture, box := c.take("graphic clip"), e.At("image"), e.At("text-box")
	switch {
	case e.At("table") != nil:
		picture.Take()
		n.Children, format["height"] = []*Node{o.table(e.At("table"), context)}, ""
	case e.At("object") != nil:
		picture.Take()
		n.Children = []*Node{o.odfChart(e)}
	case picture != nil:
		n.Kind, n.Value, n.Children = "picture", o.digest(picture.Get("href")), o.blocks(picture, context)
		for _, side := range sides {
			// In a text, a picture has room between itself and its border.
			format[side+" padding"] = when(e.Get("anchor-type") != "", points(length(c["graphic padding-"+side])))
		}
		for i, cut := range strings.FieldsFunc(strings.TrimPrefix(crop, "rect"), func(r rune) bool { return strings.ContainsRune("(, )", r) }) {
			format["cropped "+pick(sides, i)] = millimetres(length(cut))
		}
	default:
		n.Children = o.blocks(cmp.Or(box, e), context)
		if box != nil && len(n.Children) == 0 && format["fill"]+format["outline"]+format["border"] == "" {
			e.Take()
			return nil
		}
	}
	hasText := slices.ContainsFunc(n.Children, func(child *Node) bool { return child.Kind == Paragraph })
	format = format.with(odfTextBox(c, hasText))
	return n.add(format.with(c.residue(o.noise, "style"), o.residue(o.noise, nil, e)))
}

// odfBox reads a shape's place and size.
func odfBox(e *markup.Element) Properties {
	format := Properties{}
	for _, side := range []string{"x", "y", "width", "height", "x1", "y1", "x2", "y2"} {
		format[side] = millimetres(length(e.Get(side)))
	}
	for step := range strings.SplitSeq(e.Get("transform"), ")") {
		name, arguments, _ := strings.Cut(step, "(")
		switch name = strings.TrimSpace(name); name {
		case "":
		case "translate":
			x, y, _ := strings.Cut(arguments, " ")
			format["x"], format["y"] = millimetres(length(x)), millimetres(length(y))
		case "rotate", "skewX", "skewY":
			radians, _ := strconv.ParseFloat(arguments, 64)
			format[strings.Replace(name, "rotate", "rotation", 1)] = measure(radians*180/math.Pi, "°")
		default:
			format["<transform "+withoutEquals(name)+">"] = shortened(arguments)
		}
	}
	return format
}

// odfPoints gives the points of a free shape as shares of its size, so that rounding them does no harm.
func odfPoints(e *markup.Element) string {
	if e.Name() == "connector" || e.Get("points")+e.Get("d") == "" {
		return ""
	}
	view := strings.Fields(e.Get("viewBox"))
	size := max(amount(pick(view, 2)), amount(pick(view, 3)), 1)
	terms := strings.Fields(strings.ReplaceAll(cmp.Or(e.Get("points"), absolutePath(e.Get("d"))), ",", " "))
	for i, term := range terms {
		if number, err := strconv.ParseFloat(term, 64); err == nil {
			terms[i] = strconv.FormatFloat(number/size, 'f', 3, 64)
		}
	}
	return words(terms...)
}

// odfFloating takes where a shape is in a text, and how the text runs around it.
func odfFloating(e *markup.Element, c cascade) Properties {
	take := func(name string) string { return c.take("graphic " + name) }
	anchor := cmp.Or(e.Get("anchor-type"), c["graphic anchor-type"])
	format := Properties{}
	if anchor != "" && anchor != "as-char" {
		format["anchor"], format["wrap"] = unless(anchor, "paragraph", "char"), cmp.Or(take("wrap"), "parallel")
		format["x from"] = words(unless(take("horizontal-pos"), "from-left"), unless(take("horizontal-rel"), "paragraph"))
		format["y from"] = words(unless(take("vertical-pos"), "from-top"), unless(take("vertical-rel"), "paragraph"))
		format["behind text"] = flag(take("run-through") == "background" && format["wrap"] == "run-through")
	}
	for _, side := range sides {
		format[side+" gap"] = millimetres(length(take("margin-" + side)))
	}
	c.dropLike("graphic anchor-type", "graphic horizontal-", "graphic run-through", "graphic number-wrapped")
	c.take("graphic wrap", "graphic x", "graphic y")
	return format
}

// outline takes all that a style says of a shape's line. arrowheads tells an arrow from a line.
func (o *odfReader) outline(c cascade) (format Properties, arrowheads string) {
	take := func(name string) string { return c.take("graphic " + name) }
	kind := unless(take("stroke"), "none")
	if kind == "" {
		c.dropLike("graphic stroke", "graphic marker")
		return nil, ""
	}
	format = Properties{"outline": hexColour(take("stroke-color")), "outline width": points(length(take("stroke-width")))}
	format["dashed"] = when(kind == "dash", cmp.Or(o.definition(c["graphic stroke-dash"]), "true"))
	take("stroke-dash")
	for _, end := range []string{"start", "end"} {
		if format[end+" arrow"] = o.definition(take("marker-" + end)); format[end+" arrow"] == "" {
			c.dropLike("graphic marker-" + end)
		}
	}
	return format, arrows(format["start arrow"], format["end arrow"])
}

func odfShadow(c cascade) Properties {
	// A frame in a text has its whole shadow in this one setting.
	shadow := unless(c.take("graphic shadow"), "hidden", "none")
	if shadow != "visible" {
		c.dropLike("graphic shadow")
		return Properties{"shadow": shadow}
	}
	return Properties{"shadow": "true", "shadow colour": hexColour(c.take("graphic shadow-color"))}
}

// odfTextBox takes how text lies in a shape, which means nothing without a text.
func odfTextBox(c cascade, hasText bool) Properties {
	take := func(name string) string { return c.take("graphic " + name) }
	format := Properties{"text anchor": unless(take("textarea-vertical-align"), "top"), "unwrapped": flag(take("wrap-option") == "no-wrap")}
	format["text across"], format["fit"] = unless(take("textarea-horizontal-align"), "justify"), words(unless(take("fit-to-size"), "false"), when(isTrue(take("shrink-to-fit")), "shrinks"))
	for _, side := range sides {
		format[side+" padding"] = points(length(take("padding-" + side)))
	}
	// A box that grows with its text gets a new size whenever it is laid out.
	for _, side := range []string{"width", "height"} {
		if isTrue(take("auto-grow-" + side)) {
			format[side], format["grows in "+side] = "", "true"
		}
	}
	c.dropLike("graphic start-line-spacing", "graphic end-line-spacing")
	if format = format.with(odfColumns(c, "graphic")); !hasText {
		return nil
	}
	return format
}

package document

// Slides and docx files draw their shapes in the same language, DrawingML.

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// drawer reads the shapes of one part.
type drawer struct {
	*archive
	noise   *noise
	related relations
	theme   theme
	// themeStyles has the fills, lines and effects that a shape's style picks by their numbers.
	themeStyles  *markup.Element
	themeRelated relations
	// owners has the relations of the layouts' and masters' shapes from which others inherit.
	owners map[*markup.Element]relations
	// groupFill is the fill of the group that is being read, which its members may ask for.
	groupFill Properties
	// slides lists the parts of a presentation's slides in their order.
	slides []string
}

// drawerOf takes the theme, which counts where it is used.
func (a *archive) drawerOf(table *noise, part, themePart string) drawer {
	root := a.part(themePart).Take()
	return drawer{
		archive: a, noise: table, related: a.relationsOf(part), owners: map[*markup.Element]relations{},
		theme: readTheme(root), themeStyles: root.At("themeElements/fmtScheme"), themeRelated: a.relationsOf(themePart),
	}
}

func (d *drawer) relationsFor(shape *markup.Element) relations {
	if related, isOther := d.owners[shape]; isOther {
		return related
	}
	return d.related
}

func emuMillimetres(written string) string { return millimetres(inPoints(written, emuPerPoint)) }

func emuPoints(written string) string { return points(inPoints(written, emuPerPoint)) }

// hundredths reads a percentage, which is in thousandths of one unless it has its sign.
func hundredths(written string) float64 {
	if strings.HasSuffix(written, "%") {
		return amount(written)
	}
	return amount(written) / 1000
}

func degrees(written string) string {
	const unitsPerDegree = 60000
	return measure(math.Mod(math.Mod(amount(written)/unitsPerDegree, 360)+360, 360), "°")
}

// coordinates maps the points of a group's members to those of the page, across and down.
type coordinates struct{ scale, shift [2]float64 }

var identityFrame = coordinates{scale: [2]float64{1, 1}}

func emuPair(e *markup.Element, across, down string) [2]float64 {
	return [2]float64{inPoints(e.Get(across), emuPerPoint), inPoints(e.Get(down), emuPerPoint)}
}

// box reads the place and size in an <xfrm>.
func (c coordinates) box(xfrm *markup.Element) Properties {
	place, size := emuPair(xfrm.At("off"), "x", "y"), emuPair(xfrm.At("ext"), "cx", "cy")
	return Properties{
		"x": millimetres(float64(place[0]*c.scale[0]) + c.shift[0]), "y": millimetres(float64(place[1]*c.scale[1]) + c.shift[1]),
		"width": millimetres(size[0] * c.scale[0]), "height": millimetres(size[1] * c.scale[1]),
		"rotation": degrees(xfrm.Get("rot")), "flipped": flips(isTrue(xfrm.Get("flipH")), isTrue(xfrm.Get("flipV"))),
	}
}

// group gives the coordinates of a group's members, and its format. Its place and size are those of its members.
func (d *drawer) group(settings *markup.Element, outer coordinates) (inner coordinates, format Properties) {
	xfrm := settings.At("xfrm")
	place, size := emuPair(xfrm.At("off"), "x", "y"), emuPair(xfrm.At("ext"), "cx", "cy")
	innerPlace, innerSize := emuPair(xfrm.At("chOff"), "x", "y"), emuPair(xfrm.At("chExt"), "cx", "cy")
	for axis := range 2 {
		scale := 1.0
		if innerSize[axis] != 0 {
			scale = size[axis] / innerSize[axis]
		}
		inner.scale[axis] = outer.scale[axis] * scale
		inner.shift[axis] = float64((place[axis]-float64(innerPlace[axis]*scale))*outer.scale[axis]) + outer.shift[axis]
	}
	if fill := takeOne(settings, fillTags...); fill != nil {
		d.groupFill = d.fill(fill, "", d.related)
	}
	box := outer.box(xfrm)
	return inner, Properties{"rotation": box["rotation"], "flipped": box["flipped"]}
}

// takeOne takes the children of these names, which exclude each other, and gives the first.
func takeOne(parent *markup.Element, names ...string) (first *markup.Element) {
	for _, e := range parent.Children() {
		if slices.Contains(names, e.Name()) {
			first = cmp.Or(first, e.Take())
		}
	}
	return first
}

// takeInherited is takeOne at a path in each element of a chain. It also gives the element that has the result.
func takeInherited(chain []*markup.Element, path string, names ...string) (found, owner *markup.Element) {
	for _, e := range chain {
		if own := takeOne(e.At(path), names...); found == nil && own != nil {
			found, owner = own, e
		}
	}
	return found, owner
}

// shapeLook reads a shape without its text. chain has the shape, and then those from which it inherits.
func (d *drawer) shapeLook(chain []*markup.Element, within coordinates) *Node {
	var style *markup.Element
	for _, e := range chain {
		style = cmp.Or(style, e.At("style").Take())
	}
	xfrm, _ := takeInherited(chain, "spPr", "xfrm")
	xfrm = cmp.Or(chain[0].At("xfrm"), xfrm)
	format := within.box(xfrm)

	fill, owner := takeInherited(chain, "spPr", fillTags...)
	painted := d.styledFill(style.At("fillRef"))
	if fill != nil {
		painted = d.fill(fill, "", d.relationsFor(owner))
	}
	var lines []*markup.Element
	for _, e := range chain {
		lines = append(lines, takeOne(e.At("spPr"), "ln"))
	}
	outline, arrowheads := d.outline(lines, style.At("lnRef"))
	effects, _ := takeInherited(chain, "spPr", "effectLst")
	effectColour := ""
	if reference := style.At("effectRef"); effects == nil {
		effects, effectColour = d.themeStyle("effectStyleLst", whole(reference.Get("idx"))).At("effectLst"), d.theme.resolve(reference, "").rgb
	}
	format = format.with(painted, outline, d.effects(effects, effectColour))

	n := &Node{Kind: "shape"}
	geometry, _ := takeInherited(chain, "spPr", "prstGeom", "custGeom")
	if geometry.Name() == "custGeom" {
		n.Type, n.Value = Measures, customOutline(geometry, xfrm)
	} else {
		n.Value = unless(geometry.Get("prst"), "rect")
		format["adjustments"] = adjustments(geometry)
	}
	n.Value = words(n.Value, arrowheads)
	for _, e := range slices.Backward(chain) {
		format = format.with(d.residue(d.noise, d.relationsFor(e), e.At("spPr")))
	}
	return n.add(format.with(d.residue(d.noise, nil, geometry, xfrm)))
}

// usualAdjustments has the handles with which the commonest shapes start. LibreOffice writes them out.
var usualAdjustments = map[string]string{
	"roundRect": "17", "triangle": "50", "parallelogram": "25", "trapezoid": "25", "octagon": "29", "hexagon": "25 115", "plus": "25", "can": "25", "cube": "25",
	"donut": "25", "chevron": "50", "homePlate": "50", "rightArrow": "50 50", "leftArrow": "50 50", "upArrow": "50 50", "downArrow": "50 50",
	"leftRightArrow": "50 50", "upDownArrow": "50 50", "bentConnector3": "50", "curvedConnector3": "50", "star5": "19 105 111",
	"wedgeRectCallout": "-21 62", "wedgeEllipseCallout": "-21 62", "wedgeRoundRectCallout": "-21 62 17",
}

// adjustments gives the places of a shape's handles, in hundredths of its size.
func adjustments(geometry *markup.Element) string {
	var values []string
	for _, guide := range geometry.All("avLst/gd") {
		values = append(values, strconv.FormatFloat(hundredths(strings.TrimPrefix(guide.Take().Get("fmla"), "val ")), 'f', 0, 64))
		// An application passes over a handle whose name it does not know.
		values = append(values, unless(strings.TrimRight(guide.Get("name"), "0123456789"), "adj", "hf", "vf"))
	}
	return unless(words(values...), usualAdjustments[geometry.Get("prst")])
}

// customOutline gives the points of a free shape as shares of its size, so that rounding them does no harm.
func customOutline(geometry, xfrm *markup.Element) string {
	var terms []string
	for _, outline := range geometry.All("pathLst/path") {
		size := []float64{amount(cmp.Or(outline.Get("w"), xfrm.At("ext").Get("cx"))), amount(cmp.Or(outline.Get("h"), xfrm.At("ext").Get("cy")))}
		add := func(written string, axis int) {
			if number, err := strconv.ParseFloat(written, 64); err == nil {
				written = strconv.FormatFloat(number/max(size[axis], 1), 'f', 3, 64)
			}
			terms = append(terms, written)
		}
		for _, step := range outline.Children() {
			terms = append(terms, step.Know().Name())
			add(step.Get("wR"), 0)
			add(step.Get("hR"), 1)
			for _, point := range step.All("pt") {
				add(point.Get("x"), 0)
				add(point.Get("y"), 1)
			}
		}
	}
	return words(terms...)
}

// picture makes a shape the picture that a <blipFill> has.
func (d *drawer) picture(n *Node, fill *markup.Element) {
	format := d.pictureLook(fill, d.related)
	format["shape"] = n.Value
	n.Kind, n.Type, n.Value = "picture", "", cascade(format).take("picture")
	n.add(format)
}

func (d *drawer) pictureLook(fill *markup.Element, related relations) Properties {
	blip := fill.At("blip")
	format := Properties{
		"picture":         d.digest(related.byID(cmp.Or(blip.Get("r:embed"), blip.Get("r:link")))),
		"picture opacity": percent(hundredths(blip.At("alphaModFix").Get("amt"))),
	}
	for i, attribute := range []string{"t", "r", "b", "l"} {
		format["cropped "+sides[i]] = share(hundredths(fill.At("srcRect").Get(attribute)))
	}
	return format.with(d.residue(d.noise, related, fill))
}

var pictureEndings = []string{".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".svg", ".emf", ".wmf"}

// identity reads the name, the description and the link of a shape.
func (d *drawer) identity(e *markup.Element) Properties {
	return Properties{
		"name": givenName(e.Get("name")), "title": e.Get("title"), "hidden": flag(isTrue(e.Get("hidden"))), "link": d.link(e.At("hlinkClick")),
	}.with(described(e.Get("descr")))
}

// PictureFile is the property that has a description which is only the name of a picture's file.
// Some ways to insert a picture write one, and others do not.
const PictureFile = "picture's file"

func described(description string) Properties {
	return Properties{cmp.Or(when(isPictureName(description), PictureFile), "description"): description}
}

// isPictureName tells the name of a picture's file, with which applications name and describe it.
func isPictureName(text string) bool {
	return slices.Contains(pictureEndings, strings.ToLower(path.Ext(text)))
}

// givenName is empty for a name that an application has made up, such as "Picture 3".
func givenName(name string) string {
	return when(name != "" && !isDigit(name[len(name)-1]) && !isPictureName(name), name)
}

// link is where a click leads. A slide goes by its place, since applications number the parts as they please.
func (d *drawer) link(e *markup.Element) string {
	found := d.related.find(e.Get("r:id"))
	target := found.target
	if found.kind == "slide" {
		target = "slide " + strconv.Itoa(slices.Index(d.slides, target)+1)
	} else if d.members[target] != nil {
		target = d.digest(target)
	}
	return words(target, unless(e.Get("action"), "ppaction://hlinksldjump", "ppaction://hlinkfile"))
}

// diagram stands for a SmartArt drawing by its parts.
func (d *drawer) diagram(e *markup.Element) string {
	return words("diagram", shortened(contents(d.part(d.related.byID(e.Peek("r:dm"))).Anywhere("t"), " ")))
}

var textAnchors = map[string]string{"t": "", "ctr": "middle", "b": "bottom", "just": "justified", "dist": "distributed"}

// textInsets are the attributes for the margins around a shape's text, and their defaults.
var textInsets = [4][2]string{{"tIns", "45720"}, {"rIns", "91440"}, {"bIns", "45720"}, {"lIns", "91440"}}

// inset is empty for a margin that is as usual. Applications round it to their own units.
func inset(written, usual string) string {
	size := inPoints(cmp.Or(written, usual), emuPerPoint)
	return when(math.Abs(size-amount(usual)/emuPerPoint) > 0.25, cmp.Or(points(size), "0.0pt"))
}

// textBox reads how text lies in a shape. chain has its <bodyPr>, and then those from which it inherits.
func (d *drawer) textBox(chain []*markup.Element) Properties {
	c := cascade{}
	for _, e := range slices.Backward(chain) {
		c.setAttributes("bodyPr", e.Take())
		for _, child := range e.Children() {
			if fit, isFit := map[string]string{"noAutofit": "", "normAutofit": "shrinks", "spAutoFit": "grows"}[child.Name()]; isFit {
				c["bodyPr fit"] = fit
			} else {
				c.set(child.Name(), child)
			}
		}
	}
	format := Properties{
		"text anchor": textAnchors[c.take("bodyPr anchor")], "fit": c.take("bodyPr fit"), "unwrapped": flag(c.take("bodyPr wrap") == "none"),
		"columns": unless(c.take("bodyPr numCol"), "1"), "column gap": emuMillimetres(c.take("bodyPr spcCol")),
	}
	format["column gap"] = when(format["columns"] != "", format["column gap"])
	for i, margin := range textInsets {
		format[sides[i]+" padding"] = inset(c.take("bodyPr "+margin[0]), margin[1])
	}
	return format.with(c.residue(d.noise, "txBody"))
}

package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

func (r *reading) odp(data []byte) []*Node {
	o := r.openODF(data)
	body := o.body("presentation", "drawing")
	// A master's shapes have their styles in the other file.
	masters := &odfReader{archive: o.archive, common: o.common, noise: o.noise}
	masters.useStyles(o.common.At("automatic-styles"))
	// What slides share counts where it is shown.
	declared := byAttribute(slices.Concat(body.All("header-decl"), body.All("footer-decl"), body.All("date-time-decl")), "name")
	for _, e := range declared {
		e.Take()
	}
	var slides []*Node
	pages := body.All("page")
	for _, page := range pages {
		slides = append(slides, o.slide(page, masters, declared))
	}
	slides = append(slides, present(fact("misnamed styles", misnamedStyles(o.common)))...)
	return slices.Concat(slides, []*Node{masters.page("page", pick(pages, 0).Get("master-page-name"))}, o.odfMetadata(), o.remainder())
}

// misnamedStyles lists the styles of masters that show another name than they have. LibreOffice finds their roles by the shown one.
func misnamedStyles(common *markup.Element) string {
	ending := func(name string) string { return name[strings.LastIndexByte(name, '-')+1:] }
	var names []string
	for _, e := range common.All("styles/style") {
		if shown := e.Get("display-name"); e.Get("family") == "presentation" && shown != "" && ending(shown) != ending(e.Get("name")) {
			names = append(names, shown)
		}
	}
	return words(names...)
}

func (o *odfReader) slide(page *markup.Element, masters *odfReader, declared map[string]*markup.Element) *Node {
	o.spend(1)
	master := o.masterPage(page.Get("master-page-name"))
	c := o.group(o.styles.over(masters.styles.of("drawing-page", master.Get("style-name")), "drawing-page", page.Get("style-name")), "drawing-page")
	shows := map[string]bool{"": c.take("drawing-page background-objects-visible") != "false"}
	for _, class := range []string{"header", "footer", "date-time", "page-number"} {
		shows[class] = isTrue(cmp.Or(c.take("drawing-page display-"+class), flag(class != "page-number")))
	}
	footer, date := declared[page.Get("use-footer-name")], declared[page.Get("use-date-time-name")]
	shows["footer"], shows["date-time"] = shows["footer"] && footer.Content() != "", shows["date-time"] && date.Content()+date.Get("data-style-name") != ""
	var shared []*Node
	for _, e := range master.All("*") {
		if shows[e.Get("class")] {
			shared = append(shared, masters.shapes(e)...)
		}
	}
	parts := append(o.slideContent(page), present(
		fact("footer", when(shows["footer"], footer.Content())),
		fact("date", when(shows["date-time"], cmp.Or(o.definition(date.Get("data-style-name")), date.Content()))),
		container("master", shared),
	)...)
	format := o.slideFormat(c).with(Properties{"slide number": flag(shows["page-number"]), "name": givenName(page.Get("name"))})
	return &Node{Kind: "slide", Children: parts, Format: format.with(o.residue(o.noise, nil, page)).Pack()}
}

func (o *odfReader) slideFormat(c cascade) Properties {
	take := func(name string) string { return c.take("drawing-page " + name) }
	painted := o.fill(c, "drawing-page")
	background, duration, speed := cascade(painted).take("fill"), take("duration"), take("transition-speed")
	format := Properties{
		"background":     when(take("background-visible") != "false", unless(background, "#ffffff")),
		"hidden":         flag(take("visibility") == "hidden"),
		"transition":     words(take("type"), take("subtype"), unless(take("direction"), "forward")),
		"advances after": when(take("transition-type") == "automatic", duration),
	}
	format["transition takes"] = when(format["transition"] != "", speed)
	return format.with(painted.prefixed("background"), c.residue(o.noise, "style"))
}

func (o *odfReader) slideContent(page *markup.Element) []*Node {
	o.animations = o.readAnimations(page)
	var shapes, notes, besideNotes []*Node
	var comments []string
	placeholders := 0
	for _, e := range page.Children() {
		if shapes = append(shapes, o.shapes(e)...); isTrue(e.Peek("placeholder")) {
			placeholders++
		} else if e.Name() == "annotation" {
			comments = append(comments, o.note(e).Value)
		}
	}
	// The rest of a notes page is the frame that its master gives it.
	for _, e := range page.At("notes").Take().Children() {
		if class := e.Get("class"); class == "notes" {
			notes = append(notes, o.blocks(e.At("text-box"), odfContext{})...)
		} else if class == "" {
			besideNotes = append(besideNotes, o.shapes(e)...)
		}
	}
	return append(slideParts(shapes, placeholders, notes, strings.Join(comments, "\n")), present(container("notes page", besideNotes))...)
}

// readAnimations gives each shape its effects. What is left of their timing is the slide's residue.
func (o *odfReader) readAnimations(page *markup.Element) map[string]Properties {
	// An effect may be on one paragraph of a shape.
	holders := map[string]string{}
	for _, shape := range page.Children() {
		for _, p := range shape.Anywhere("p") {
			holders[p.Peek("id")] = when(p.Peek("id") != "", shape.Peek("id"))
		}
	}
	animations, order := map[string]Properties{}, 0
	for _, e := range slices.Concat(page.Anywhere("par"), page.Anywhere("iterate")) {
		target := cmp.Or(e.Peek("targetElement"), e.At("*").Peek("targetElement"))
		if target = cmp.Or(holders[target], target); target == "" || e.Peek("preset-id") == "" {
			continue
		}
		order++
		before := animations[target]
		animations[target] = Properties{
			"animation":       words(before["animation"], e.Get("preset-id")),
			"animation order": words(before["animation order"], strconv.Itoa(order), e.Get("node-type")),
		}
		animations[target]["<animation>"] = shortened(words(before["<animation>"], summary(o.residue(o.noise, nil, e))))
	}
	return animations
}

package document

import "slices"

func (r *reading) odp(data []byte) []*Node {
	o := r.openODF(data)
	body := o.body("presentation", "drawing")
	pages, footers := body.all("page"), byAttribute(body.all("footer-decl"), "name")
	// A master's shapes have their styles in the other file.
	masters := &odfReader{archive: o.archive, common: o.common}
	masters.useStyles(o.common.at("automatic-styles"))
	var slides []*Node
	for _, page := range pages {
		o.spend(1)
		master := o.masterPage(page.get("master-page-name"))
		style := o.styles.over(masters.styles.of("drawing-page", master.get("style-name")), "drawing-page", page.get("style-name"))
		var shared []*Node
		for _, e := range master.all("*") {
			if e.get("class") == "" {
				shared = append(shared, present(masters.shape(e))...)
			}
		}
		footer := when(isTrue(style["drawing-page display-footer"]), footers[page.get("use-footer-name")].content())
		slides = append(slides, &Node{
			Kind: "slide", Format: odpSlideFormat(style).Pack(),
			Children: append(o.slideContent(page), present(fact("footer", footer), container("master", shared))...),
		})
	}
	return slices.Concat(slides, []*Node{o.page("page", pick(pages, 0).get("master-page-name"))}, o.odfMetadata())
}

func odpSlideFormat(style Properties) Properties {
	return Properties{
		"background":     unless(odfFill(style, "drawing-page"), "#ffffff"),
		"hidden":         flag(style["drawing-page visibility"] == "hidden"),
		"transition":     words(style["drawing-page type"], style["drawing-page subtype"], unless(style["drawing-page direction"], "forward")),
		"advances after": when(style["drawing-page transition-type"] == "automatic", style["drawing-page duration"]),
		"slide number":   flag(isTrue(style["drawing-page display-page-number"])),
	}
}

func (o *odfReader) slideContent(page *element) []*Node {
	o.animations = Properties{}
	for _, e := range page.anywhere("par") {
		if target := e.at("*").get("targetElement"); target != "" && e.get("preset-id") != "" {
			o.animations[target] = words(o.animations[target], e.get("preset-id"))
		}
	}
	var shapes, notes []*Node
	placeholders := 0
	for _, e := range page.children {
		if shapes = append(shapes, present(o.shape(e))...); isTrue(e.get("placeholder")) {
			placeholders++
		}
	}
	for _, box := range page.all("notes/frame/text-box") {
		notes = append(notes, o.blocks(box, odfContext{})...)
	}
	return slideParts(shapes, placeholders, plainText(notes), contents(page.all("annotation/p"), "\n"))
}

package document

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

func (r *reading) odp(data []byte) []*Node {
	o := r.openODF(data)
	body := o.body("presentation", "drawing")
	pages, footers := body.All("page"), byAttribute(body.All("footer-decl"), "name")
	// A master's shapes have their styles in the other file.
	masters := &odfReader{archive: o.archive, common: o.common}
	masters.useStyles(o.common.At("automatic-styles"))
	var slides []*Node
	for _, page := range pages {
		o.spend(1)
		master := o.masterPage(page.Get("master-page-name"))
		style := o.styles.over(masters.styles.of("drawing-page", master.Get("style-name")), "drawing-page", page.Get("style-name"))
		var shared []*Node
		for _, e := range master.All("*") {
			if e.Get("class") == "" {
				shared = append(shared, present(masters.shape(e))...)
			}
		}
		footer := when(isTrue(style["drawing-page display-footer"]), footers[page.Get("use-footer-name")].Content())
		slides = append(slides, &Node{
			Kind: "slide", Format: odpSlideFormat(style).Pack(),
			Children: append(o.slideContent(page), present(fact("footer", footer), container("master", shared))...),
		})
	}
	return slices.Concat(slides, []*Node{o.page("page", pick(pages, 0).Get("master-page-name"))}, o.odfMetadata())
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

func (o *odfReader) slideContent(page *markup.Element) []*Node {
	o.animations = Properties{}
	for _, e := range page.Anywhere("par") {
		if target := e.At("*").Get("targetElement"); target != "" && e.Get("preset-id") != "" {
			o.animations[target] = words(o.animations[target], e.Get("preset-id"))
		}
	}
	var shapes, notes []*Node
	placeholders := 0
	for _, e := range page.Children() {
		if shapes = append(shapes, present(o.shape(e))...); isTrue(e.Get("placeholder")) {
			placeholders++
		}
	}
	for _, box := range page.All("notes/frame/text-box") {
		notes = append(notes, o.blocks(box, odfContext{})...)
	}
	return slideParts(shapes, placeholders, plainText(notes), contents(page.All("annotation/p"), "\n"))
}

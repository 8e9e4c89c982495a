package document

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

func (r *reading) odt(data []byte) []*Node {
	o := r.openODF(data)
	o.text = o.body("text")
	nodes := o.blocks(o.text, odfContext{})
	masters := o.mastersOf(o.text, nil)
	// A title page's style hands over to the style of the other pages.
	if next := o.masterPage(pick(masters, len(masters)-1)).Get("next-style-name"); next != "" || masters == nil {
		masters = append(masters, next)
	}
	if numbering := o.common.At("styles/linenumbering-configuration"); numbering != nil && numbering.Get("number-lines") != "false" {
		nodes = append(nodes, fact("line numbers", "true").add(o.residue(o.noise, nil, numbering)))
	}
	if changes := o.text.At("tracked-changes"); changes != nil {
		nodes = append(nodes, fact("tracks changes", flag(changes.Get("track-changes") != "false")))
	}
	o.useStyles(o.common.At("automatic-styles"))
	for i, master := range masters {
		nodes = append(nodes, o.textPage(master, when(i > 0, " "+strconv.Itoa(i+1)))...)
	}
	zoom := odfSettings(o.part("settings.xml").First("config-item-map-entry"))["ZoomFactor"].Content()
	return slices.Concat(present(append(nodes, fact("zoom", when(r.requires("view"), zoom)))...), o.odfMetadata(), o.remainder())
}

// mastersOf adds the styles of the pages that the blocks within an element start.
func (o *odfReader) mastersOf(parent *markup.Element, masters []string) []string {
	for _, e := range parent.Children() {
		family, isBlock := map[string]string{"p": "paragraph", "h": "paragraph", "table": "table"}[e.Name()]
		if !isBlock && e.Name() != "tracked-changes" && !isODFShape(e) {
			masters = o.mastersOf(e, masters)
		} else if name := o.styles.of(family, e.Peek("style-name"))["master-page-name"]; isBlock && (name != "" || masters == nil) {
			masters = append(masters, cmp.Or(name, "Standard"))
		}
	}
	return masters
}

// textPage gives a page's format, its headers and its footers.
func (o *odfReader) textPage(master, suffix string) []*Node {
	page := o.page("page"+suffix, master)
	nodes := []*Node{page}
	layouts := byAttribute(o.common.All("automatic-styles/page-layout"), "name")
	for _, tag := range []string{"header", "footer"} {
		for _, pages := range []string{"", "first", "left"} {
			e := o.masterPage(master).At(tag + when(pages != "", "-"+pages))
			if e == nil || e.Get("display") == "false" {
				continue
			}
			n := &Node{Kind: "part", Name: words(pages, tag) + suffix, Children: o.blocks(e, odfContext{})}
			if pages != "" || len(n.Children) > 0 {
				frame := Properties{}
				o.styles.apply(frame, layouts[o.masterPage(master).Get("page-layout-name")].At(tag+"-style"))
				nodes = append(nodes, n.add(o.group(frame, "header-footer").residue(o.noise, "style").with(o.residue(o.noise, nil, e))))
			}
		}
	}
	return nodes
}

func (o *odfReader) page(name, master string) *Node {
	layout, style := o.pageLayout(master), Properties{}
	o.styles.apply(style, markup.Group(cmp.Or(layout, markup.Group())))
	c := o.group(style, "page-layout")
	c.dropLike("page-layout page-width", "page-layout page-height", "page-layout margin-top", "page-layout margin-right", "page-layout margin-bottom", "page-layout margin-left")
	// A grid of characters that is switched off keeps its measures.
	if unless(c["page-layout layout-grid-mode"], "none") == "" {
		c.dropLike("page-layout layout-grid")
	}
	painted := o.fill(c, "page-layout")
	format := Properties{"background": cmp.Or(hexColour(c.take("page-layout background-color")), cascade(painted).take("fill"))}
	if found := o.masterPage(master); found != nil && master != "" && found.Get("name") != master {
		format["missing style"] = master
	}
	format = format.with(odfPaper(layout), painted.prefixed("background"), odfColumns(c, "page-layout"), borderFormat(odfStrokes(c, "page-layout")))
	return &Node{Kind: "part", Name: name, Format: format.with(c.residue(o.noise, "style")).Pack()}
}

// odfProtections are the settings that keep people from changing a document.
var odfProtections = []string{"LoadReadonly", "ProtectForm", "ProtectFields", "ProtectBookmarks", "RedlineProtectionKey"}

// remainder ends a text or a presentation with all that is left of it. Styles and masters have counted where they are used.
func (o *odfReader) remainder() []*Node {
	o.common.Take()
	o.opened["content.xml"].At("automatic-styles").Take()
	protection := ""
	for _, set := range o.part("settings.xml").Take().All("settings/config-item-set") {
		for _, name := range odfProtections {
			protection = words(protection, when(unless(odfSettings(set)[name].Content(), "false") != "", name))
		}
		protection = words(protection, when(byAttribute(set.All("config-item-set"), "name")["ModifyPasswordInfo"] != nil, "password"))
	}
	return present(fact("protection", protection), o.rest(o.noise))
}

package document

import (
	"cmp"
	"maps"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// group copies the settings of one group, such as "text", out of a resolved style, so that a reader may take them.
func (o *odfReader) group(style Properties, name string) cascade {
	o.spendBytes(uint64(len(style)))
	c := cascade{}
	for key, value := range style {
		if rest, isIn := strings.CutPrefix(key, name); isIn && (strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, "/")) {
			c[key] = value
			if strings.HasSuffix(key, " href") {
				c[key] = o.digest(value)
			}
		}
	}
	return c
}

// fillOfText gives what the style of a shape's text says of the fill, which LibreOffice lays over the shape's own style.
func (o *odfReader) fillOfText(shape *markup.Element) cascade {
	return o.group(o.styles.over(nil, "paragraph", shape.Peek("text-style-name")), "graphic")
}

// dropLike removes the settings whose names start in one of these ways.
func (c cascade) dropLike(starts ...string) {
	for _, start := range starts {
		maps.DeleteFunc(c, func(name, _ string) bool { return strings.HasPrefix(name, start) })
	}
}

// definition stands for what a style refers to by a name, such as a gradient or the format of a date.
func (o *odfReader) definition(name string) string {
	if name == "" {
		return ""
	}
	e, c := o.styles.others[name], cascade{}
	c.add("it", e)
	if c.take("it name", "it display-name"); c["it href"] != "" {
		return o.digest(c["it href"])
	}
	return summary(c.residue(o.noise, ""))
}

// readByCharacters names the settings that odfCharacters reads in full.
var readByCharacters = strings.Fields(`font-weight font-style font-name font-family font-size color use-window-font-color background-color text-transform font-variant
	letter-spacing text-shadow text-outline text-underline-type text-line-through-type`)

// textLook is odfCharacters with all else that a style says of text.
func (o *odfReader) textLook(style Properties) Properties {
	return o.styles.look("text", style, func() Properties { return o.readTextLook(style) })
}

func (o *odfReader) readTextLook(style Properties) Properties {
	c, format := o.group(style, "text"), odfCharacters(style)
	take := func(name string) string { return c.take("text " + name) }
	for _, name := range readByCharacters {
		take(name)
	}
	format["highlight"] = cmp.Or(format["highlight"], unless(style["text background-color"], "transparent"))
	format["weight"] = unless(style["text font-weight"], "normal", "bold", "400", "700")
	format["underline style"], format["strike style"] = unless(take("text-underline-style"), "none", "solid"), unless(take("text-line-through-style"), "none", "solid")
	format["language"] = language(strings.Trim(take("language")+"-"+unless(take("country"), "none"), "-"))
	format["hyphenated"] = flag(isTrue(take("hyphenate")))
	// LibreOffice writes an opacity of 0 for text that has no colour of its own.
	opacity := take("opacity")
	format["opacity"] = cmp.Or(percent(amount(opacity)), when(opacity == "0%" && style["text use-window-font-color"] == "false", "transparent"))
	if format["underline"] == "" {
		c.dropLike("text text-underline")
	}
	if display := c["text display"]; display == "none" || display == "true" {
		take("display")
	}
	// A subscript or a superscript is smaller, and each way to make one picks its own height and size.
	if offset, size, _ := strings.Cut(take("text-position"), " "); unless(size, "100%") == "" && amount(offset) != 0 {
		format["raised by"] = offset
	}
	for suffix, script := range map[string]string{"-asian": asianScript, "-complex": complexScript} {
		format[script+"font"] = strings.TrimRight(cmp.Or(take("font-name"+suffix), c["text font-family"+suffix]), "0123456789")
		take("font-family" + suffix)
		format[script+"size"] = take("font-size" + suffix)
		format[script+"bold"], format[script+"italic"] = unless(take("font-weight"+suffix), "normal"), unless(take("font-style"+suffix), "normal")
		format[script+"language"] = words(take("language"+suffix), take("country"+suffix))
	}
	return format.with(c.residue(o.noise, "style")).withoutDefaults()
}

// odfStrokes takes the four sides of a border, each written such as "0.5pt solid #000000".
func odfStrokes(c cascade, group string) (strokes [4]stroke) {
	for i, side := range sides {
		terms := strings.Fields(unless(c.take(group+" border-"+side), "none"))
		if len(terms) > 0 && pick(terms, 1) != "none" {
			strokes[i] = stroke{cmp.Or(pick(terms, 1), solidStroke), hexColour(pick(terms, 2)), length(terms[0])}
		}
		// The widths of a double line's parts follow from its style and its whole width.
		c.take(group + " border-line-width-" + side)
	}
	return strokes
}

func (o *odfReader) paragraphLook(style Properties) Properties {
	return o.styles.look("paragraph", style, func() Properties { return o.readParagraphLook(style).withoutDefaults() })
}

func (o *odfReader) readParagraphLook(style Properties) Properties {
	c := o.group(style, "paragraph")
	take := func(name string) string { return c.take("paragraph " + name) }
	distance := func(name string) string {
		written := take(name)
		return cmp.Or(when(strings.HasSuffix(written, "%"), percent(amount(written))), points(length(written)))
	}
	spacing := distance("line-height")
	format := Properties{
		"style": unless(style["style"], "Standard"), "align": alignment(take("text-align")),
		"line spacing": cmp.Or(distance("line-height-at-least"), spacing), "exact line spacing": flag(strings.HasSuffix(spacing, "pt")),
		"space before": distance("margin-top"), "space after": distance("margin-bottom"),
		"left indent": distance("margin-left"), "right indent": distance("margin-right"), "first line indent": distance("text-indent"),
		"background": hexColour(take("background-color")), "tab stops": take("tab-stops"),
		"keeps with next": flag(take("keep-with-next") == "always"), "keeps together": flag(take("keep-together") == "always"),
		"joins its like": flag(isTrue(take("contextual-spacing"))), "page break": odfBreaks(c, "paragraph"),
	}
	if format["align"] != "justify" {
		take("text-align-last")
	}
	lines := borderFormat(odfStrokes(c, "paragraph"))
	if lines["border"] == "" {
		c.dropLike("paragraph padding", "paragraph join-border")
	}
	if style["style"] != "" && unless(style["graphic fill"], "none") != "" {
		painted := o.fill(o.group(style, "graphic"), "graphic")
		format["background"] = cascade(painted).take("fill")
		format = format.with(painted.prefixed("background"))
	}
	return format.with(lines, c.residue(o.noise, "style"))
}

// odfBreaks takes the breaks of pages. A break of columns stays as residue.
func odfBreaks(c cascade, group string) (breaks string) {
	for _, side := range []string{"before", "after"} {
		if name := group + " break-" + side; c[name] != "column" {
			breaks = words(breaks, when(unless(c.take(name), "auto") != "", side))
		}
	}
	return breaks
}

// odfColumns takes the number of columns. Their widths and gaps are residue, if there are several.
func odfColumns(c cascade, group string) Properties {
	count := unless(c.take(group+"/columns column-count"), "0", "1")
	if count == "" {
		c.drop(group + "/columns")
	}
	return Properties{"columns": count}
}

// fill takes all that a group of settings says of a fill. Only what goes with the kind of fill shows.
func (o *odfReader) fill(c cascade, group string) Properties {
	take := func(name string) string { return c.take(group + " " + name) }
	kind, opacity := unless(take("fill"), "none"), cmp.Or(take("opacity"), "100%")
	format := Properties{"fill": kind, "opacity": unless(opacity, "100%"), "fading": o.definition(take("opacity-name"))}
	switch kind {
	case "":
		format = Properties{"fill": when(isTrue(take("fill-use-slide-background")), "as the slide")}
	case "solid":
		format["fill"] = hexColour(take("fill-color"))
	case "gradient":
		gradient := cascade{}
		gradient.add("gradient", o.styles.others[take("fill-gradient-name")])
		gradient.take("gradient name", "gradient display-name")
		format["gradient start"], format["gradient end"] = hexColour(gradient.take("gradient start-color")), hexColour(gradient.take("gradient end-color"))
		format["gradient"] = summary(gradient.residue(o.noise, ""))
	case "hatch":
		format["pattern"], format["pattern ground"] = o.definition(take("fill-hatch-name")), when(isTrue(take("fill-hatch-solid")), hexColour(take("fill-color")))
	default:
		format["fill picture"] = o.definition(take("fill-image-name"))
		format["fill picture size"] = words(take("repeat"), points(length(take("fill-image-width"))), points(length(take("fill-image-height"))))
	}
	c.dropLike(group+" fill", group+" secondary-fill", group+" gradient-step", group+" tile-repeat", group+" repeat")
	return format
}

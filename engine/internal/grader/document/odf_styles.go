package document

import (
	"cmp"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// odfStyles resolves the styles of an OpenDocument file. A resolved style maps
// such as "text font-weight" and "paragraph margin-top" to their values.
type odfStyles struct {
	styles    map[[2]string]*markup.Element // by family and name; a family's default has no name
	automatic map[*markup.Element]bool
	others    map[string]*markup.Element // number formats, list styles and page layouts
	fonts     map[string]*markup.Element
	resolved  map[[2]string]Properties
	laid      map[string]Properties // by styleKey
}

// newODFStyles takes the root of styles.xml, and the automatic styles of the part that is being read.
func newODFStyles(common, automatic *markup.Element) *odfStyles {
	s := &odfStyles{
		styles: map[[2]string]*markup.Element{}, automatic: map[*markup.Element]bool{}, others: map[string]*markup.Element{},
		fonts: byAttribute(common.All("font-face-decls/*"), "name"), resolved: map[[2]string]Properties{}, laid: map[string]Properties{},
	}
	for _, e := range append(common.All("styles/*"), automatic.All("*")...) {
		if e.Name() == "style" || e.Name() == "default-style" {
			s.styles[[2]string{e.Get("family"), e.Get("name")}] = e
		} else if e.Get("name") != "" {
			s.others[e.Get("name")] = e
		}
	}
	for _, e := range automatic.All("*") {
		s.automatic[e] = true
	}
	return s
}

// over lays a style, with all that it inherits, over base. The result must not be changed.
func (s *odfStyles) over(base Properties, family, name string) Properties {
	if len(base) > 0 && base[styleKey] == "" {
		return s.laidOver(base, family, name)
	}
	key := base[styleKey] + "\n" + family + " " + name
	return remembered(s.laid, key, func() Properties {
		all := s.laidOver(base, family, name)
		all[styleKey] = key
		return all
	})
}

// styleKey is the entry of a resolved style that says how it was put together. Styles with one key are equal.
const styleKey = "key"

// look works out once what a kind of thing, such as a run, gets from a style. The result must not be changed.
func (s *odfStyles) look(kind string, style Properties, work func() Properties) Properties {
	if style[styleKey] == "" {
		return work()
	}
	return remembered(s.laid, kind+style[styleKey], work)
}

func (s *odfStyles) laidOver(base Properties, family, name string) Properties {
	var chain []*markup.Element
	for e := s.styles[[2]string{family, name}]; e != nil && name != "" && len(chain) < MaxDepth; e = s.styles[[2]string{family, name}] {
		chain, name = append([]*markup.Element{e}, chain...), e.Get("parent-style-name")
	}
	all := base.with()
	for _, e := range chain {
		s.apply(all, e)
	}
	return all
}

func (s *odfStyles) apply(all Properties, style *markup.Element) {
	if name := style.Get("name"); !s.automatic[style] && style.Get("family") == "paragraph" {
		all["style"] = strings.ReplaceAll(name, "_20_", " ")
	}
	for _, name := range []string{"data-style-name", "master-page-name", "list-style-name"} {
		if value, has := style.Lookup(name); has {
			all[name] = value
		}
	}
	for _, group := range style.All("*") {
		prefix := strings.TrimSuffix(group.Name(), "-properties") + " "
		own := propertiesOf(group)
		if size := own["font-size"]; strings.HasSuffix(size, "%") {
			own["font-size"] = points(length(all[prefix+"font-size"]) * amount(size) / 100)
		}
		if own["font-name"] != "" {
			own["font-family"] = cmp.Or(s.fonts[own["font-name"]].Get("font-family"), strings.TrimRight(own["font-name"], "0123456789"))
		}
		// LibreOffice inherits a language and its country only together.
		if own["country"]+own["language"] != "" {
			own["language"], own["country"] = cmp.Or(own["language"], "none"), cmp.Or(own["country"], "none")
		}
		// A style may overrule the automatic colour and name no other. LibreOffice then paints the text white, or drops other settings.
		isOverruled := own["use-window-font-color"] == "false" || own["use-window-font-color"] == "" && amount(own["opacity"]) > 0
		if prefix == "text " && own["color"] == "" && isOverruled {
			own["missing-color"] = "true"
		}
		if own["color"] != "" && own["use-window-font-color"] == "" {
			own["use-window-font-color"] = "false"
		}
		for _, shorthand := range []string{"border", "border-line-width", "padding", "margin"} {
			if value := cascade(own).take(shorthand); value != "" {
				for _, side := range sides {
					own[shorthand+"-"+side] = cmp.Or(own[shorthand+"-"+side], value)
				}
			}
		}
		for _, child := range group.Children() {
			if child.Name() == "tab-stops" {
				own["tab-stops"] = odfTabStops(child)
			} else if child.Name() != "list-style" {
				cascade(all).set(strings.TrimSpace(prefix)+"/"+child.Name(), child)
			}
		}
		for name, value := range own {
			all[prefix+name] = value
		}
	}
}

func odfTabStops(e *markup.Element) string {
	var stops []string
	for _, stop := range e.All("tab-stop") {
		leader := cmp.Or(stop.Get("leader-text"), unless(stop.Get("leader-style"), "none"))
		stops = append(stops, tabStop(stop.Get("type"), length(stop.Get("position")), strings.TrimSpace(leader)))
	}
	return words(stops...)
}

// of is a style over its family's default.
func (s *odfStyles) of(family, name string) Properties {
	key := [2]string{family, name}
	if s.resolved[key] == nil {
		base := Properties{styleKey: "\n" + family}
		s.apply(base, s.styles[[2]string{family, ""}])
		s.resolved[key] = s.over(base, family, name)
	}
	return s.resolved[key]
}

func odfCharacters(style Properties) Properties {
	weight, position := style["text font-weight"], style["text text-position"]
	return Properties{
		"bold":           flag(weight == "bold" || amount(weight) >= 600),
		"italic":         flag(unless(style["text font-style"], "normal") != ""),
		"underline":      odfLine(style, "text text-underline"),
		"strike":         odfLine(style, "text text-line-through"),
		"font":           strings.Trim(style["text font-family"], `'"`),
		"size":           points(length(style["text font-size"])),
		"colour":         when(style["text use-window-font-color"] != "true", ink(hexColour(style["text color"]))),
		"highlight":      hexColour(style["text background-color"]),
		"capitals":       words(unless(style["text text-transform"], "none"), unless(style["text font-variant"], "normal")),
		"hidden":         flag(style["text display"] == "none"),
		"letter spacing": points(length(style["text letter-spacing"])),
		"shadowed":       flag(unless(style["text text-shadow"], "none") != ""),
		"outlined":       flag(isTrue(style["text text-outline"])),
		"position": when(strings.HasPrefix(position, "sub") || amount(position) < 0, "subscript") +
			when(strings.HasPrefix(position, "super") || amount(position) > 0, "superscript"),
	}
}

func odfLine(style Properties, name string) string {
	return when(unless(style[name+"-style"], "none") != "", cmp.Or(lineKind(style[name+"-type"]), "true"))
}

// odfSettings indexes the settings directly below an element of settings.xml.
func odfSettings(parent *markup.Element) map[string]*markup.Element {
	return byAttribute(parent.All("config-item"), "name")
}

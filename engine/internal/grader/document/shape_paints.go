package document

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

var (
	fillTags   = []string{"noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill"}
	colourTags = []string{"srgbClr", "schemeClr", "sysClr", "prstClr", "scrgbClr", "hslClr"}
)

// paint is a colour, and its opacity if that is not full.
type paint struct{ rgb, opacity string }

var presetColours = map[string]string{
	"black": "#000000", "white": "#ffffff", "red": "#ff0000", "green": "#008000", "blue": "#0000ff", "yellow": "#ffff00", "gray": "#808080",
}

// resolve reads the colour within an element. placeholder is the one with which a shape's style fills the gap in a theme's.
// What it cannot work out follows the colour in words.
func (t theme) resolve(parent *markup.Element, placeholder string) (p paint) {
	e := takeOne(parent, colourTags...)
	switch name := e.Get("val"); e.Name() {
	case "":
		return p
	case "schemeClr":
		p.rgb = cmp.Or(when(name == "phClr", placeholder), t.colours[name], name)
	case "prstClr":
		p.rgb = cmp.Or(presetColours[name], name)
	case "scrgbClr":
		channel := func(name string) float64 { return math.Pow(min(max(hundredths(e.Get(name))/100, 0), 1), 1/2.3) }
		p.rgb = rgbOf([3]float64{channel("r"), channel("g"), channel("b")})
	case "hslClr":
		p.rgb = hsl{amount(e.Get("hue")) / 60000, hundredths(e.Get("sat")) / 100, hundredths(e.Get("lum")) / 100}.rgb()
	default:
		p.rgb = cmp.Or(hexColour(cmp.Or(e.Get("lastClr"), name)), name)
	}
	var unknown []string
	// A run of steps in hue, saturation and lightness is rounded only at its end.
	var pending *hsl
	settle := func() {
		if pending != nil {
			p.rgb, pending = pending.rgb(), nil
		}
	}
	for _, step := range e.Children() {
		value := hundredths(step.Get("val")) / 100
		switch name := step.Name(); {
		case name == "alpha":
			p.opacity = unless(fmt.Sprintf("%.0f%%", 100*value), "100%")
		case p.rgb == "" || hexColour(p.rgb) != p.rgb:
			unknown = append(unknown, name, step.Get("val"))
		case name == "shade" || name == "tint":
			settle()
			value = min(max(value, 0), 1)
			p.rgb = blended(p.rgb, value, map[string]float64{"tint": 1 - value}[name])
		case slices.Contains([]string{"lumMod", "lumOff", "satMod", "satOff", "hueOff"}, name):
			if pending == nil {
				pending = hslOf(p.rgb)
			}
			pending.change(name, value)
		default:
			unknown = append(unknown, name, step.Get("val"))
		}
	}
	settle()
	p.rgb = words(p.rgb, words(unknown...))
	return p
}

// hsl has a hue in degrees, and a saturation and a lightness from 0 to 1.
type hsl struct{ hue, saturation, lightness float64 }

func hslOf(colour string) *hsl {
	bits, _ := strconv.ParseUint(colour[1:], 16, 24)
	red, green, blue := float64(bits>>16)/255, float64(bits>>8&255)/255, float64(bits&255)/255
	high, low := max(red, green, blue), min(red, green, blue)
	c := &hsl{lightness: (high + low) / 2}
	if spread := high - low; spread > 0 {
		c.saturation = spread / (1 - math.Abs(high+low-1))
		switch high {
		case red:
			c.hue = 60 * (green - blue) / spread
		case green:
			c.hue = 120 + 60*(blue-red)/spread
		default:
			c.hue = 240 + 60*(red-green)/spread
		}
	}
	return c
}

func (c *hsl) change(step string, value float64) {
	switch step {
	case "lumMod":
		c.lightness *= value
	case "lumOff":
		c.lightness += value
	case "satMod":
		c.saturation *= value
	case "satOff":
		c.saturation += value
	case "hueOff":
		// The value was read as a percentage, and is in 60,000ths of a degree.
		c.hue += value * 100000 / 60000
	}
	c.saturation, c.lightness = min(max(c.saturation, 0), 1), min(max(c.lightness, 0), 1)
}

func (c hsl) rgb() string {
	reach := c.saturation * min(c.lightness, 1-c.lightness)
	var channels [3]float64
	for i, offset := range []float64{0, 8, 4} {
		place := math.Mod(math.Mod(offset+c.hue/30, 12)+12, 12)
		// The conversion keeps a processor from fusing two operations, which would round differently.
		channels[i] = c.lightness - float64(reach*max(min(place-3, 9-place, 1), -1))
	}
	return rgbOf(channels)
}

func rgbOf(channels [3]float64) string {
	colour := "#"
	for _, channel := range channels {
		colour += fmt.Sprintf("%02x", int(float64(min(max(channel, 0), 1)*255)+0.5))
	}
	return colour
}

// themeStyle is the fill, line or effect of a number, which counts from 1.
func (d *drawer) themeStyle(list string, number int) *markup.Element {
	return pick(d.themeStyles.At(list).Children(), number-1)
}

// styledFill is the theme's fill that a shape's style or a slide's background refers to.
func (d *drawer) styledFill(reference *markup.Element) Properties {
	const backgrounds = 1000
	number, list := whole(reference.Get("idx")), "fillStyleLst"
	if number > backgrounds {
		number, list = number-backgrounds, "bgFillStyleLst"
	}
	return d.fill(d.themeStyle(list, number), d.theme.resolve(reference, "").rgb, d.themeRelated)
}

// fill reads one of fillTags. Its property "fill" is a colour, the kind of a fill that is more than that, or empty.
func (d *drawer) fill(e *markup.Element, placeholder string, related relations) Properties {
	format := Properties{}
	switch e.Name() {
	case "solidFill":
		colour := d.theme.resolve(e, placeholder)
		if colour.opacity != "0%" {
			format["fill"], format["opacity"] = colour.rgb, colour.opacity
		}
	case "gradFill":
		format = d.gradient(e, placeholder)
	case "blipFill":
		return d.pictureLook(e, related).prefixed("fill").with(Properties{"fill": "picture"})
	case "pattFill":
		format["fill"] = "pattern"
		format["pattern"], format["pattern colour"], format["pattern ground"] = e.Get("prst"), d.theme.resolve(e.At("fgClr"), placeholder).rgb, d.theme.resolve(e.At("bgClr"), placeholder).rgb
	case "grpFill":
		return d.groupFill.with()
	}
	return format.with(d.residue(d.noise, related, e))
}

func (d *drawer) gradient(e *markup.Element, placeholder string) Properties {
	stops := e.All("gsLst/gs")
	slices.SortStableFunc(stops, func(a, b *markup.Element) int { return cmp.Compare(hundredths(a.Get("pos")), hundredths(b.Get("pos"))) })
	format := Properties{"fill": "gradient", "gradient angle": degrees(e.At("lin").Get("ang"))}
	// A gradient of one colour is the same wherever its stops are.
	if len(stops) > 0 && !slices.ContainsFunc(stops, func(stop *markup.Element) bool {
		return d.theme.resolve(stop, placeholder) != d.theme.resolve(stops[0], placeholder)
	}) {
		colour := d.theme.resolve(stops[0], placeholder)
		return Properties{"fill": colour.rgb, "opacity": colour.opacity}
	}
	for i, stop := range stops {
		name, usual := "gradient stop "+strconv.Itoa(i+1), 0.0
		if i == 0 {
			name = "gradient start"
		} else if i == len(stops)-1 {
			name, usual = "gradient end", 100
		}
		colour := d.theme.resolve(stop, placeholder)
		format[name], format[name+" opacity"], format[name+" offset"] = colour.rgb, colour.opacity, share(hundredths(stop.Get("pos"))-usual)
	}
	return format
}

// outline reads a shape's line. lines has its <ln>, and then those from which it inherits.
func (d *drawer) outline(lines []*markup.Element, reference *markup.Element) (format Properties, arrowheads string) {
	c, placeholder := cascade{}, d.theme.resolve(reference, "").rgb
	var fill *markup.Element
	for _, e := range slices.Backward(append(lines, d.themeStyle("lnStyleLst", whole(reference.Get("idx"))))) {
		c.setAttributes("ln", e)
		for _, child := range e.Children() {
			switch name := child.Name(); {
			case slices.Contains(fillTags, name):
				fill = child
			case name == "prstDash" || name == "custDash":
				c.drop("prstDash", "custDash")
				c.add(name, child)
			default:
				c.set(name, child)
			}
		}
	}
	painted := d.fill(fill, placeholder, d.related)
	colour := cascade(painted).take("fill")
	if colour == "" {
		return nil, ""
	}
	format = painted.prefixed("outline")
	// The width is rounded down, as LibreOffice does.
	format["outline"], format["outline width"] = colour, points(math.Floor(10*inPoints(c.take("ln w"), emuPerPoint))/10)
	format["dashed"] = cmp.Or(unless(c.take("prstDash val"), "solid"), flag(c["custDash/ds d"] != ""))
	start, end := unless(c["headEnd type"], "none"), unless(c["tailEnd type"], "none")
	for name, head := range map[string]string{"headEnd": start, "tailEnd": end} {
		if head == "" {
			c.drop(name)
		}
	}
	return format.with(c.residue(d.noise, "spPr")), arrows(start, end)
}

func (d *drawer) effects(list *markup.Element, placeholder string) Properties {
	format := Properties{}
	for _, e := range list.Children() {
		name := strings.Replace(e.Name(), "outerShdw", "shadow", 1)
		colour := d.theme.resolve(e, placeholder)
		format[name], format[name+" colour"], format[name+" opacity"] = "true", colour.rgb, colour.opacity
		format[name+" blur"], format[name+" distance"] = emuPoints(cmp.Or(e.Get("blurRad"), e.Get("rad"))), emuPoints(e.Get("dist"))
		format[name+" angle"] = when(format[name+" distance"] != "", degrees(e.Get("dir")))
		format = format.with(d.residue(d.noise, nil, e))
	}
	return format
}

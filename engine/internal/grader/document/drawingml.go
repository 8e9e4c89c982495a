package document

import (
	"cmp"
	"encoding/hex"
	"math"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// theme has the colours and fonts that the parts of an Office file refer to.
type theme struct {
	colours      map[string]string
	major, minor string
}

func readTheme(root *markup.Element) theme {
	t := theme{colours: map[string]string{}}
	for _, e := range root.All("themeElements/clrScheme/*") {
		t.colours[e.Name()] = hexColour(cmp.Or(e.At("srgbClr").Get("val"), e.At("sysClr").Get("lastClr")))
	}
	fonts := root.At("themeElements/fontScheme")
	t.major, t.minor = fonts.At("majorFont/latin").Get("typeface"), fonts.At("minorFont/latin").Get("typeface")
	for alias, name := range map[string]string{"tx1": "dk1", "bg1": "lt1", "tx2": "dk2", "bg2": "lt2"} {
		t.colours[alias] = t.colours[name]
	}
	return t
}

// font resolves a reference such as +mj-lt or majorHAnsi.
func (t theme) font(name string) string {
	if strings.HasPrefix(name, "+mj") || strings.HasPrefix(name, "major") {
		return t.major
	} else if strings.HasPrefix(name, "+mn") || strings.HasPrefix(name, "minor") {
		return t.minor
	}
	return name
}

// colour reads the colour that is an element's first child.
func (t theme) colour(parent *markup.Element) string {
	e := parent.At("*")
	colour := hexColour(cmp.Or(e.Get("lastClr"), e.Get("val")))
	if e.Name() == "schemeClr" {
		colour = t.colours[e.Get("val")]
	} else if e.Name() == "prstClr" {
		colour = map[string]string{"black": "#000000", "white": "#ffffff"}[e.Get("val")]
	}
	for _, step := range e.All("*") {
		if share := min(max(amount(step.Get("val"))/100000, 0), 1); step.Name() == "shade" {
			colour = blended(colour, share, 0)
		} else if step.Name() == "tint" {
			colour = blended(colour, share, 1-share)
		}
	}
	return relit(colour, amount(cmp.Or(e.At("lumMod").Get("val"), "100000"))/100000, amount(e.At("lumOff").Get("val"))/100000)
}

// blended keeps a share of a colour's light and adds white, with the gamma that LibreOffice uses.
func blended(colour string, share, white float64) string {
	const gamma = 2.3
	channels, _ := hex.DecodeString(strings.TrimPrefix(colour, "#"))
	for i, channel := range channels {
		channels[i] = byte(float64(255*math.Pow(float64(math.Pow(float64(channel)/255, gamma)*share)+white, 1/gamma)) + 0.25)
	}
	return hexColour(hex.EncodeToString(channels))
}

func drawingText(e *markup.Element) string { return contents(e.Anywhere("t"), "") }

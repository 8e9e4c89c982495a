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

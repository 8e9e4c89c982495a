//go:build linux

package main

import (
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

// photograph is a ramp of 12 megapixels from this brightness, under a grain that the seed picks.
func photograph(brightness int, seed uint64) image.Image {
	const width, height, grain = 4000, 3000, 4
	random := rand.New(rand.NewPCG(seed, 0))
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range picture.Pix {
		picture.Pix[i] = byte(brightness + i/4%width/32 + random.IntN(grain))
		if i%4 == 3 {
			picture.Pix[i] = 255
		}
	}
	return picture
}

func (b bench) pictures() {
	var rows []row
	for _, format := range []struct {
		name   string
		encode func(io.Writer, image.Image) error
	}{
		{"PNG", png.Encode},
		{"JPEG", func(out io.Writer, picture image.Image) error {
			return jpeg.Encode(out, picture, &jpeg.Options{Quality: 90})
		}},
	} {
		w := b.workspace(format.name, "", nil)
		// The right home has another grain, or its digest alone would pass it.
		for i, home := range []string{"seed", "solution", "right"} {
			var encoded strings.Builder
			measure.Check(format.encode(&encoded, photograph(60*min(i, 1), uint64(i))))
			w.write(home+"/Documents/photo."+strings.ToLower(format.name), encoded.String())
		}
		w.prove()
		rows = append(rows, row{format.name, func() measure.Sample { return w.grade("right", "scores 1") }})
	}
	heading("`task grade` on 12 megapixels", "Time", "Peak memory")
	for i, s := range inTurns(rows) {
		fmt.Printf("| %s | %s | %d MiB |\n", rows[i].name, s.Time(), s.PeakMiB)
	}
}

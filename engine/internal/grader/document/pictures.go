package document

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
)

// blockSize is the side of the squares whose mean colours stand for a picture. It
// is large enough to even out resampling, and small enough to show a changed word.
const blockSize = 8

func sizeOf(config image.Config) *Node {
	return fact("size", fmt.Sprintf("%d x %d pixels", config.Width, config.Height))
}

func (r *reading) jpeg(data []byte) []*Node {
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil || bytes.LastIndex(data, []byte("\xff\xd9")) < bytes.LastIndex(data, []byte("\xff\xda")) {
		fail("it is not a JPEG picture, or is damaged")
	}
	return []*Node{sizeOf(config)}
}

func (r *reading) png(data []byte) []*Node {
	const damaged = "it is not a PNG picture, or is damaged"
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		fail(damaged)
	}
	size := sizeOf(config)
	if r.Size != "" && r.Size != size.Value {
		return []*Node{size}
	} else if int64(config.Width)*int64(config.Height) > r.limits.pixels {
		fail("it has more than the limit of %d pixels", r.limits.pixels)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		fail(damaged)
	}
	pixels := make([]byte, 0, 4*config.Width*config.Height)
	for y := range config.Height {
		for x := range config.Width {
			c := eightBits(decoded.At(x, y))
			pixels = append(pixels, c.R, c.G, c.B, c.A)
		}
	}
	blocks := blockMeans(pixels, config.Width, config.Height)
	return []*Node{size, {Kind: "part", Name: "picture", Type: Picture, Value: digest(pixels) + " " + hex.EncodeToString(blocks)}}
}

func eightBits(c color.Color) color.NRGBA {
	if wide, ok := c.(color.NRGBA64); ok {
		return color.NRGBA{uint8(wide.R >> 8), uint8(wide.G >> 8), uint8(wide.B >> 8), uint8(wide.A >> 8)}
	}
	return color.NRGBAModel.Convert(c).(color.NRGBA)
}

// blockMeans lays the picture on white. The last block of a row or column takes what is left over.
func blockMeans(pixels []byte, width, height int) []byte {
	across, down := max(width/blockSize, 1), max(height/blockSize, 1)
	sums, counts := make([]int, 3*across*down), make([]int, across*down)
	for y := range height {
		for x := range width {
			block, pixel := min(y/blockSize, down-1)*across+min(x/blockSize, across-1), pixels[4*(y*width+x):]
			counts[block]++
			for channel := range 3 {
				sums[3*block+channel] += 255 - (255-int(pixel[channel]))*int(pixel[3])/255
			}
		}
	}
	means := make([]byte, len(sums))
	for i, sum := range sums {
		means[i] = byte(sum / counts[i/3])
	}
	return means
}

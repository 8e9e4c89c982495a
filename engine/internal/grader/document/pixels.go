package document

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
)

// CellSize is the side in pixels of the squares whose mean colours stand for a picture.
const CellSize = 2

const (
	maxPixels = 64_000_000
	// pixelsPerPlace lets the limit on places bound the work on all the pictures of a file.
	pixelsPerPlace = 100
)

// Pictures gives what a file shows: its picture, or else its pages, frames or layers, up to limit of them.
// It gives none for a file of another kind.
func Pictures(name string, data []byte, limit int) ([]image.Image, error) {
	formats := Detect(name, data, nil)
	if len(formats) == 0 || !Formats[formats[0]].showsPictures {
		return nil, nil
	}
	var pictures []image.Image
	_, err := Read(formats[0], data, Options{show: func(picture image.Image) {
		if len(pictures) < limit {
			pictures = append(pictures, picture)
		}
		if len(pictures) == limit {
			fail("the caller wants no more pictures")
		}
	}})
	if len(pictures) == limit {
		return pictures, nil
	}
	return pictures, err
}

// spendPixels counts a picture before it is decoded.
func (r *reading) spendPixels(width, height int) {
	allowed := min(maxPixels, (r.MaxPlaces-r.Places)*pixelsPerPlace)
	if width <= 0 || height <= 0 {
		fail("it has a picture of no size")
	} else if width > allowed || height > allowed || width*height > allowed {
		fail("it has a picture of %s, which is more than %w of %d that was left", pixelSize(width, height), errLimit, allowed)
	}
	r.spend(width * height / pixelsPerPlace)
}

func pixelSize(width, height int) string { return fmt.Sprintf("%d x %d pixels", width, height) }

// pixelsOf copies a picture. The copy is premultiplied, and so drops the colours that transparency hides.
func pixelsOf(picture image.Image) *image.RGBA {
	pixels := image.NewRGBA(image.Rectangle{Max: picture.Bounds().Size()})
	draw.Draw(pixels, pixels.Rect, picture, picture.Bounds().Min, draw.Src)
	return pixels
}

// picture makes the node of a picture whose rows follow each other from the origin.
func (r *reading) picture(pixels *image.RGBA) *Node {
	if r.show != nil {
		r.show(pixelsOf(pixels))
	}
	return r.pixelsNode("picture", pixels)
}

func (r *reading) pixelsNode(name string, pixels *image.RGBA) *Node {
	n := &Node{Kind: "part", Name: name, Type: Picture, Value: digest(pixels.Pix)}
	if !r.requires("pixels") {
		n.Signal = cellsOf(pixels)
	}
	return n
}

// cellsOf counts the last pixel of an odd row or column twice.
func cellsOf(pixels *image.RGBA) *Signal {
	width, height := pixels.Rect.Dx(), pixels.Rect.Dy()
	signal := &Signal{Width: (width + 1) / CellSize}
	signal.Cells = make([]byte, 0, 4*signal.Width*((height+1)/CellSize))
	for y := 0; y < height; y += CellSize {
		upper, lower := pixels.Pix[y*pixels.Stride:], pixels.Pix[min(y+1, height-1)*pixels.Stride:]
		for x := 0; x < width; x += CellSize {
			left, right := 4*x, 4*min(x+1, width-1)
			mean := func(channel int) byte {
				return byte((int(upper[left+channel]) + int(upper[right+channel]) + int(lower[left+channel]) + int(lower[right+channel]) + 2) / 4)
			}
			opacity := mean(3)
			white := 255 - opacity
			luma, blue, red := color.RGBToYCbCr(mean(0)+white, mean(1)+white, mean(2)+white)
			signal.Cells = append(signal.Cells, luma, blue, red, opacity)
		}
	}
	return signal
}

// upright turns a picture as its EXIF orientation tells a viewer to.
func upright(pixels *image.RGBA, orientation int) *image.RGBA {
	if orientation < 2 || orientation > 8 {
		return pixels
	}
	width, height := pixels.Rect.Dx(), pixels.Rect.Dy()
	turned := image.NewRGBA(pixels.Rect)
	across, down := 4, 4*width
	if orientation >= 5 {
		turned.Rect, turned.Stride = image.Rect(0, 0, height, width), 4*height
		across, down = 4*height, 4
	}
	// The steps across and down the stored picture are distances in the turned one.
	origin := 0
	if orientation == 2 || orientation == 3 || orientation >= 7 {
		origin, across = origin+(width-1)*across, -across
	}
	if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
		origin, down = origin+(height-1)*down, -down
	}
	for y := range height {
		row := pixels.Pix[y*pixels.Stride:]
		for x := range width {
			*(*[4]byte)(turned.Pix[origin+x*across+y*down:]) = [4]byte(row[4*x:])
		}
	}
	return turned
}

// colourMode leaves out whether there is an alpha channel, since the picture shows where it is transparent.
func colourMode(model color.Model) string {
	if _, isIndexed := model.(color.Palette); isIndexed {
		return "indexed"
	}
	switch model {
	case color.GrayModel:
		return "greyscale"
	case color.Gray16Model:
		return "greyscale, 16 bits"
	case color.RGBA64Model, color.NRGBA64Model:
		return "RGB, 16 bits"
	case color.CMYKModel:
		return "CMYK"
	}
	return "RGB"
}

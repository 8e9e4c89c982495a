package pages

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/png"

	"golang.org/x/image/draw"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// A file's first pages or layers are shown, at most this many pixels wide and high.
const maxPictures, maxPixels = 8, 900

// picturePair is a picture or a page of both homes, and the second with the difference marked. Each is a path, or empty.
type picturePair struct {
	Number int
	Sides  [2]string
	Marked string
}

func (s *site) picturesOf(name string, first, second *match.Home) (pairs []picturePair, err error) {
	var sides [2][]image.Image
	for i, home := range []*match.Home{first, second} {
		// A file that cannot be read has a note already.
		if file, has := home.Files.Get(name); has {
			data, _ := file.Source.Read(document.MaxFileBytes)
			sides[i], _ = document.Pictures(name, data, maxPictures)
		}
	}
	for number := range max(len(sides[0]), len(sides[1])) {
		pair := picturePair{Number: number + 1}
		var shrunk [2]*image.RGBA
		for i, pictures := range sides {
			if number < len(pictures) && err == nil {
				shrunk[i] = shrink(pictures[number])
				pair.Sides[i], err = s.addPNG(shrunk[i])
			}
		}
		if err == nil && shrunk[0] != nil && shrunk[1] != nil && shrunk[0].Rect == shrunk[1].Rect {
			pair.Marked, err = s.addPNG(marked(shrunk[0], shrunk[1]))
		}
		pairs = append(pairs, pair)
	}
	return pairs, err
}

func shrink(picture image.Image) *image.RGBA {
	size := picture.Bounds().Size()
	if longest := max(size.X, size.Y); longest > maxPixels {
		size = image.Pt(max(size.X*maxPixels/longest, 1), max(size.Y*maxPixels/longest, 1))
	}
	small := image.NewRGBA(image.Rectangle{Max: size})
	draw.ApproxBiLinear.Scale(small, small.Rect, picture, picture.Bounds(), draw.Src, nil)
	return small
}

// marked fades the second picture, and paints it red where it differs visibly from the first.
func marked(first, second *image.RGBA) *image.RGBA {
	const visible = 24
	out := image.NewRGBA(second.Rect)
	for y := range out.Rect.Dy() {
		for x := range out.Rect.Dx() {
			a, b := first.RGBAAt(x, y), second.RGBAAt(x, y)
			if max(apart(a.R, b.R), apart(a.G, b.G), apart(a.B, b.B), apart(a.A, b.A)) > visible {
				out.SetRGBA(x, y, color.RGBA{R: 225, A: 255})
			} else {
				onWhite := (int(b.R)+int(b.G)+int(b.B))/3 + 255 - int(b.A)
				out.Set(x, y, color.Gray{Y: uint8(191 + onWhite/4)})
			}
		}
	}
	return out
}

func apart(a, b uint8) uint8 { return max(a, b) - min(a, b) }

func (s *site) addPNG(picture image.Image) (string, error) {
	var encoded bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, picture)
	name, writeErr := s.addPicture(encoded.Bytes(), ".png")
	return name, cmp.Or(err, writeErr)
}

// addPicture names a file by its content, so that one which many pages show is written once.
func (s *site) addPicture(data []byte, ending string) (string, error) {
	name := "pictures/" + tree.SumOf(data).Hex()[:32] + ending
	if _, isWritten := s.pictures.LoadOrStore(name, true); isWritten {
		return name, nil
	}
	return name, s.writeFile(name, data)
}

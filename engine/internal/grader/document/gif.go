package document

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
	"strconv"
)

// gif reads the frames as they are shown, so that it does not matter how little of each is stored.
func (r *reading) gif(data []byte) []*Node {
	const refusal = "it is not a GIF picture, or is damaged"
	config := decoded(refusal, func() (image.Config, error) { return gif.DecodeConfig(bytes.NewReader(data)) })
	m := r.pictureTags()
	m.gifBlocks(data, config)
	file := decoded(refusal, func() (*gif.GIF, error) { return gif.DecodeAll(bytes.NewReader(data)) })
	canvas := image.NewRGBA(image.Rect(0, 0, config.Width, config.Height))
	var frames []*Node
	for i, frame := range file.Image {
		next := canvas
		if file.Disposal[i] == gif.DisposalPrevious {
			next = pixelsOf(canvas)
		}
		draw.Draw(canvas, frame.Rect, frame, frame.Rect.Min, draw.Over)
		frames = append(frames, &Node{Kind: "frame", Children: []*Node{r.picture(canvas), fact("duration", strconv.Itoa(10*file.Delay[i])+" ms")}})
		if file.Disposal[i] == gif.DisposalBackground {
			draw.Draw(next, frame.Rect, image.Transparent, image.Point{}, draw.Src)
		}
		canvas = next
	}
	nodes := []*Node{fact("size", pixelSize(config.Width, config.Height))}
	if len(frames) == 1 {
		nodes = append(nodes, frames[0].Children[0])
	} else {
		nodes = append(nodes, frames...)
		m.add("plays", map[bool]string{true: "for ever", false: strconv.Itoa(max(file.LoopCount, 0) + 1)}[file.LoopCount == 0])
	}
	return append(nodes, m.nodes()...)
}

// gifBlocks counts the frames before they are decoded, and reads what the decoder skips.
func (m *pictureTags) gifBlocks(data []byte, config image.Config) {
	const extension, trailer, graphicControl, comment = 0x21, 0x3b, 0xf9, 0xfe
	in := littleEndian(data).from(10)
	skipPalette := func(flags int) {
		if flags&0x80 != 0 {
			in.take(3 << (flags&7 + 1))
		}
	}
	pieces := func() (joined []byte) {
		for length := in.u8(); length > 0; length = in.u8() {
			joined = append(joined, in.take(length)...)
		}
		return joined
	}
	skipPalette(int(in.take(3)[0]))
	for block := in.u8(); block != trailer; block = in.u8() {
		m.spend(1)
		if block != extension {
			m.spendPixels(config.Width, config.Height)
			skipPalette(int(in.take(9)[8]))
			in.take(1)
			pieces()
			continue
		}
		switch label, content := in.u8(), pieces(); {
		case label == comment:
			m.tag("Comment", content)
		// ImageMagick notes its gamma here, which no viewer reads.
		case label == graphicControl, bytes.HasPrefix(content, []byte("NETSCAPE2.0")), bytes.HasPrefix(content, []byte("ImageMagickgamma=")):
		default:
			m.addResidue("extension "+strconv.Itoa(label), content)
		}
	}
	m.addTrailer(in.rest)
}

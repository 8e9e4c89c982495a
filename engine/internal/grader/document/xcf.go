package document

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"
)

// xcfFile is a picture in GIMP's own format, which is read by GIMP's specification of it.
type xcfFile struct {
	*reading
	file        *fields
	version     int
	sampleBytes int
	isFloat     bool
	compression int
	palette     []byte
}

const xcfMagic = "gimp xcf "

// The properties that the reader needs.
const (
	xcfPalette      = 1
	xcfSelection    = 4
	xcfOpacity      = 6
	xcfOffsets      = 15
	xcfCompression  = 17
	xcfResolution   = 19
	xcfParasites    = 21
	xcfFloatOpacity = 33
)

// xcfPropertyName is empty for a property that is noise.
func xcfPropertyName(id int) string {
	switch id {
	// These are the active layer and channel, whether the mask is being edited, the ids of layers, the unit of the
	// rulers, whether a group is unfolded, and the selected path.
	case 2, 3, 12, 20, 22, 31, 43:
		return ""
	}
	names := map[int]string{7: "blend mode", 8: "visible", 9: "linked", 10: "alpha locked", 18: "guides", 25: "paths", 29: "group", 30: "place in groups"}
	return cmp.Or(names[id], "property "+strconv.Itoa(id))
}

func (r *reading) xcf(data []byte) []*Node {
	if !bytes.HasPrefix(data, []byte(xcfMagic)) {
		fail("it is not a GIMP picture")
	}
	x := &xcfFile{reading: r, file: bigEndian(data), sampleBytes: 1}
	in := x.file.from(len(xcfMagic))
	x.version = whole(string(in.take(5)[1:4]))
	size, mode := pixelSize(in.u32(), in.u32()), pick([]string{"RGB", "greyscale", "indexed"}, in.u32())
	const firstVersionWithPrecision, usualPrecision, firstFloatPrecision = 4, 150, 500
	if x.version >= firstVersionWithPrecision {
		precision := in.u32()
		x.sampleBytes, x.isFloat = max(pick([]int{1, 1, 2, 4, 1, 2, 4, 8}, precision/100), 1), precision >= firstFloatPrecision
		mode += when(precision != usualPrecision, ", precision "+strconv.Itoa(precision))
	}
	own, _ := x.properties(in)
	nodes := present(fact("size", size), fact("colour mode", mode))
	for at := x.pointer(in); at != nil; at = x.pointer(in) {
		nodes = append(nodes, x.layer(at))
	}
	for at := x.pointer(in); at != nil; at = x.pointer(in) {
		nodes = append(nodes, present(x.channel(at))...)
	}
	return append(nodes, own.nodes()...)
}

// pointer follows an offset. It is nil at the end of a list.
func (x *xcfFile) pointer(in *fields) *fields {
	const firstVersionWithLongOffsets = 11
	x.spend(1)
	read := in.u32
	if x.version >= firstVersionWithLongOffsets {
		read = in.u64
	}
	if offset := read(); offset != 0 {
		return x.file.from(offset)
	}
	return nil
}

func (x *xcfFile) requiredPointer(in *fields) *fields {
	target := x.pointer(in)
	if target == nil {
		fail("it lacks the pixels of a layer")
	}
	return target
}

// counted takes bytes that follow their length. Many offsets may lead to the same ones, so they count as inflated.
func (x *xcfFile) counted(in *fields) []byte {
	content := in.take(in.u32())
	x.spend(1)
	x.spendBytes(uint64(len(content)))
	return content
}

func (x *xcfFile) name(in *fields) string {
	return strings.ToValidUTF8(strings.TrimSuffix(string(x.counted(in)), "\x00"), "?")
}

func (x *xcfFile) properties(in *fields) (tags *pictureTags, isSelection bool) {
	tags = x.pictureTags()
	for id := in.u32(); id != 0; id = in.u32() {
		content := bigEndian(x.counted(in))
		float := func() float64 { return float64(math.Float32frombits(uint32(content.u32()))) }
		switch id {
		case xcfPalette:
			x.palette = content.from(4).rest
			tags.add("colours", strconv.Itoa(content.u32()))
		case xcfSelection:
			isSelection = true
		case xcfOpacity:
			tags.facts["opacity"] = []string{fmt.Sprintf("%.0f%%", float64(content.u32())/2.55)}
		case xcfFloatOpacity:
			tags.facts["opacity"] = []string{fmt.Sprintf("%.0f%%", float()*100)}
		case xcfOffsets:
			tags.add("offset", fmt.Sprintf("%d, %d", int32(content.u32()), int32(content.u32())))
		case xcfCompression:
			x.compression = content.u8()
		case xcfResolution:
			tags.setResolution(float(), float())
		case xcfParasites:
			for len(content.rest) > 0 {
				name := x.name(content)
				content.take(4)
				value := x.counted(content)
				tags.addOrKeep(name, value, func() { tags.parasite(name, value) })
			}
		default:
			if name := xcfPropertyName(id); name != "" && len(content.rest) == 4 {
				tags.add(name, strconv.Itoa(int(int32(content.u32()))))
			} else if name != "" {
				tags.addResidue(name, content.rest)
			}
		}
	}
	in.take(4)
	return tags, isSelection
}

// parasite reads data that GIMP or a plug-in attached to a picture or a layer.
func (m *pictureTags) parasite(name string, value []byte) {
	switch {
	// These remember the choices of the last export.
	case strings.HasSuffix(name, "-save-options"), strings.HasSuffix(name, "-save-defaults"), name == "jpeg-settings":
	case name == "icc-profile":
		m.profile(value)
	case name == "gimp-comment":
		m.tag("Comment", value)
	case name == "gimp-text-layer":
		m.addText("", "text", string(value))
	case name == "gimp-image-metadata":
		for _, tag := range m.looseXML(bytes.TrimRight(value, "\x00")).Children() {
			m.spend(1)
			if steps := strings.SplitN(tag.Get("name"), ".", 3); !isAmong(pick(steps, 1), "GIMP xmpMM Thumbnail") {
				m.addText(pick(steps, 0)+" ", pick(steps, 2), tag.Content())
			}
		}
	default:
		m.addResidue("parasite "+name, value)
	}
}

func (x *xcfFile) layer(in *fields) *Node {
	const firstIndexedType = 4
	size, kind := pixelSize(in.u32(), in.u32()), in.u32()
	layer := &Node{Kind: "layer", Children: present(fact("name", x.name(in)), fact("size", size))}
	own, _ := x.properties(in)
	// Adding an alpha channel is an edit of a layer, even if the layer stays opaque.
	own.add("alpha channel", flag(kind%2 == 1))
	layer.Children = append(layer.Children, x.pixels(x.requiredPointer(in), kind >= firstIndexedType))
	if at := x.pointer(in); at != nil {
		layer.Children = append(layer.Children, present(x.channel(at))...)
	}
	const firstVersionWithEffects = 20
	if x.version >= firstVersionWithEffects {
		for at := x.pointer(in); at != nil; at = x.pointer(in) {
			// An effect has a name, an icon and an operation. Its settings are properties.
			x.name(at)
			x.name(at)
			effect := &Node{Kind: "effect", Value: x.name(at)}
			if x.version >= 22 {
				x.name(at) // This name is the version of the operation.
			}
			settings, _ := x.properties(at)
			effect.Children = settings.nodes()
			layer.Children = append(layer.Children, effect)
		}
	}
	layer.Children = append(layer.Children, own.nodes()...)
	return layer
}

// channel reads a channel or a layer's mask. It is nil for the selection, which is noise as a cursor is.
func (x *xcfFile) channel(in *fields) *Node {
	in.take(8)
	name := x.name(in)
	own, isSelection := x.properties(in)
	if isSelection {
		return nil
	}
	return &Node{Kind: "channel", Children: append(present(fact("name", name), x.pixels(x.requiredPointer(in), false)), own.nodes()...)}
}

// pixels reads the first level of a hierarchy. GIMP leaves the others empty.
func (x *xcfFile) pixels(in *fields, isIndexed bool) *Node {
	const tileSize = 64
	width, height, pixelBytes := in.u32(), in.u32(), in.u32()
	x.spendPixels(width, height)
	channels := pixelBytes / x.sampleBytes
	if channels < 1 || channels > 4 {
		fail("it has a layer of an unknown type")
	}
	tiles := x.requiredPointer(in).from(8)
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for top := 0; top < height; top += tileSize {
		for left := 0; left < width; left += tileSize {
			across, down := min(tileSize, width-left), min(tileSize, height-top)
			tile := x.tile(x.requiredPointer(tiles), across*down, pixelBytes)
			for i := range across * down {
				x.setPixel(picture.Pix[picture.PixOffset(left+i%across, top+i/across):], tile[i*pixelBytes:], channels, isIndexed)
			}
		}
	}
	return x.picture(pixelsOf(picture))
}

func (x *xcfFile) setPixel(out, stored []byte, channels int, isIndexed bool) {
	for i := range 3 {
		switch {
		case isIndexed:
			out[i] = pick(x.palette, 3*int(stored[0])+i)
		case channels >= 3:
			out[i] = x.sample(stored[i*x.sampleBytes:])
		default:
			out[i] = x.sample(stored)
		}
	}
	out[3] = 255
	if channels%2 == 0 {
		out[3] = x.sample(stored[(channels-1)*x.sampleBytes:])
	}
}

// sample brings a sample of any precision to eight bits.
func (x *xcfFile) sample(stored []byte) byte {
	if !x.isFloat {
		return stored[0]
	}
	var value float64
	switch in := bigEndian(stored); x.sampleBytes {
	case 2:
		if half := in.u16(); half < 0x8000 {
			value = math.Ldexp(float64(0x400|half&0x3ff), half>>10-25)
		}
	case 4:
		value = float64(math.Float32frombits(uint32(in.u32())))
	default:
		value = math.Float64frombits(uint64(in.u64()))
	}
	if math.IsNaN(value) {
		return 0
	}
	return byte(math.Round(min(max(value, 0), 1) * 255))
}

func (x *xcfFile) tile(in *fields, pixels, pixelBytes int) []byte {
	const uncompressed, runLength = 0, 1
	switch x.compression {
	case uncompressed:
		return in.take(pixels * pixelBytes)
	case runLength:
		return expandRuns(in, pixels, pixelBytes)
	}
	// No compressor doubles its input. A tile's pixels are counted already, so they do not count as inflated.
	counted := x.inflated
	tile := x.inflate(in.rest[:min(len(in.rest), 2*pixels*pixelBytes+64)])
	x.inflated = counted
	if len(tile) != pixels*pixelBytes {
		fail("it has a damaged layer")
	}
	return tile
}

// expandRuns decodes a tile in which each byte of a pixel has a stream of its own.
func expandRuns(in *fields, pixels, pixelBytes int) []byte {
	tile := make([]byte, pixels*pixelBytes)
	for plane := range pixelBytes {
		for done := 0; done < pixels; {
			code := in.u8()
			length, isRepeated := min(code+1, 256-code), code < 128
			if code == 127 || code == 128 {
				length = in.u16()
			}
			if length == 0 || done+length > pixels {
				fail("it has a damaged layer")
			}
			stored, step := length, 1
			if isRepeated {
				stored, step = 1, 0
			}
			run := in.take(stored)
			for i := range length {
				tile[(done+i)*pixelBytes+plane] = run[i*step]
			}
			done += length
		}
	}
	return tile
}

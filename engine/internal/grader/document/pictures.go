package document

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"
)

// codec is a library's decoder of one format of picture.
type codec struct {
	name   string
	config func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error)
}

func (c codec) refusal() string { return "it is not a " + c.name + " picture, or is damaged" }

// still reads a picture within the limits, after its metadata.
func (m *pictureTags) still(c codec, data []byte) []*Node {
	config := decoded(c.refusal(), func() (image.Config, error) { return c.config(bytes.NewReader(data)) })
	m.spendPixels(config.Width, config.Height)
	picture := decoded(c.refusal(), func() (image.Image, error) { return c.decode(bytes.NewReader(data)) })
	// A picture that has these pixels already needs no copy.
	pixels, isPlain := picture.(*image.RGBA)
	if !isPlain || len(pixels.Pix) != 4*config.Width*config.Height {
		pixels = pixelsOf(picture)
	}
	pixels = upright(pixels, m.orientation)
	mode := colourMode(picture.ColorModel())
	if m.isGrey {
		mode = strings.Replace(mode, "RGB", "greyscale", 1)
	}
	shown := []*Node{fact("size", pixelSize(pixels.Rect.Dx(), pixels.Rect.Dy())), fact("colour mode", mode), m.picture(pixels)}
	return append(shown, m.nodes()...)
}

const (
	pngMagic = "\x89PNG\r\n\x1a\n"
	// These chunks hold the picture, the time of saving, or hints that viewers do not follow.
	pngChunksNotKept = "PLTE IDAT tRNS IEND tIME bKGD sBIT hIST sRGB"
	// These are the gamma and the primaries of sRGB, which a PNG without them has too.
	pngStandardGamma     = "\x00\x00\xb1\x8f"
	pngStandardPrimaries = "\x00\x00\x7a\x26\x00\x00\x80\x84\x00\x00\xfa\x00\x00\x00\x80\xe8\x00\x00\x75\x30\x00\x00\xea\x60\x00\x00\x3a\x98\x00\x00\x17\x70"
)

func (r *reading) png(data []byte) []*Node {
	c, m := codec{"PNG", png.DecodeConfig, png.Decode}, r.pictureTags()
	decoded(c.refusal(), func() (image.Config, error) { return c.config(bytes.NewReader(data)) })
	in := bigEndian(data[len(pngMagic):])
	for name := ""; name != "IEND"; {
		if len(in.rest) < 12 || in.from(0).u32() > len(in.rest)-12 {
			fail("%s", c.refusal())
		}
		length := in.u32()
		name = string(in.take(4))
		content := in.take(length)
		in.take(4) // The decoder checks this checksum.
		if !isAmong(name, pngChunksNotKept) {
			r.spend(1)
			m.addOrKeep("chunk "+name, content, func() { m.pngChunk(name, content) })
		}
	}
	m.addTrailer(in.rest)
	return m.still(c, data)
}

func (m *pictureTags) pngChunk(name string, content []byte) {
	in := bigEndian(content)
	keyword, rest, _ := bytes.Cut(content, []byte{0})
	switch {
	case name == "IHDR":
		const hasColour = 2
		m.isGrey = in.from(9).u8()&hasColour == 0
	case name == "gAMA" && string(content) == pngStandardGamma, name == "cHRM" && string(content) == pngStandardPrimaries:
	case name == "pHYs":
		if x, y, isInMetres := in.u32(), in.u32(), in.u8() == 1; isInMetres {
			m.setResolution(float64(x)*metresPerInch, float64(y)*metresPerInch)
		} else if x != y {
			m.addResidue("shape of a pixel", content)
		}
	case name == "iCCP":
		m.profile(m.inflate(bigEndian(rest).from(1).rest))
	case name == "eXIf":
		m.exif(content)
	case name == "tEXt":
		m.pngText(string(keyword), rest)
	case name == "zTXt":
		m.pngText(string(keyword), m.inflate(bigEndian(rest).from(1).rest))
	case name == "iTXt":
		// A language and a translated keyword come before the text.
		value := pick(bytes.SplitN(bigEndian(rest).from(2).rest, []byte{0}, 3), 2)
		if rest[0] != 0 {
			value = m.inflate(value)
		}
		m.pngText(string(keyword), value)
	default:
		m.addResidue("chunk "+name, content)
	}
}

// maxScans is far above the ten scans of a progressive JPEG. Each scan costs a pass over the picture, however short it is.
const maxScans = 50

func (r *reading) jpeg(data []byte) []*Node {
	const startOfScan, endOfImage, firstApplication, comment = 0xda, 0xd9, 0xe0, 0xfe
	c, m := codec{"JPEG", jpeg.DecodeConfig, jpeg.Decode}, r.pictureTags()
	decoded(c.refusal(), func() (image.Config, error) { return c.config(bytes.NewReader(data)) })
	in := bigEndian(data[2:])
	var profile []byte
	scans := 0
	for marker := nextMarker(in); marker != endOfImage; marker = nextMarker(in) {
		r.spend(1)
		content := in.take(in.u16() - 2)
		switch piece, isProfile := bytes.CutPrefix(content, []byte("ICC_PROFILE\x00")); {
		case marker == startOfScan:
			scans++
		case marker == comment:
			m.tag("Comment", content)
		case isProfile:
			profile = append(profile, bigEndian(piece).from(2).rest...)
		case marker >= firstApplication:
			name := "segment APP" + strconv.Itoa(marker-firstApplication)
			m.addOrKeep(name, content, func() { m.jpegSegment(name, content) })
		}
	}
	if scans > maxScans {
		fail("it has more than %w of %d scans", errLimit, maxScans)
	}
	m.profile(profile)
	m.addTrailer(in.rest)
	return m.still(c, data)
}

// nextMarker skips coded data, in which 0xff is followed by 0 or by a restart marker.
func nextMarker(in *fields) int {
	for {
		in.take(bytes.IndexByte(in.rest, 0xff))
		in.take(1)
		if marker := in.from(0).u8(); marker != 0 && marker != 0xff && marker&0xf8 != 0xd0 {
			return in.u8()
		}
	}
}

func (m *pictureTags) jpegSegment(name string, content []byte) {
	owner, rest, _ := bytes.Cut(content, []byte{0})
	switch string(owner) {
	case "JFIF":
		in := bigEndian(rest).from(2)
		perInch := pick([]float64{0, 1, 2.54}, in.u8())
		m.setResolution(float64(in.u16())*perInch, float64(in.u16())*perInch)
	case "JFXX", "Adobe": // These hold a thumbnail, and how the colours are coded.
	case "Exif":
		m.exif(content)
	case "http://ns.adobe.com/xap/1.0/":
		m.xmp(rest)
	default:
		m.addResidue(name, content)
	}
}

func (r *reading) webp(data []byte) []*Node {
	m := r.pictureTags()
	chunks, after := riffBody(data, "WEBP")
	isAnimated := false
	r.eachRIFFChunk(chunks, func(name string, content []byte) {
		m.addOrKeep("chunk "+name, content, func() {
			switch name {
			case "VP8 ", "VP8L", "ALPH":
			case "VP8X":
				const animation = 2
				if isAnimated = littleEndian(content).u8()&animation != 0; isAnimated {
					m.addResidue("canvas", content[1:])
				}
			case "ICCP":
				m.profile(content)
			case "EXIF":
				m.exif(content)
			case "XMP ":
				m.xmp(content)
			default:
				m.addResidue("chunk "+name, content)
			}
		})
	})
	m.addTrailer(after)
	if isAnimated {
		r.Remarks = append(r.Remarks, "the frames of the animation are compared by their bytes")
		return m.nodes()
	}
	return m.still(codec{"WebP", webp.DecodeConfig, decodeWebP}, data)
}

// decodeWebP widens the range of a lossy picture, which the library leaves as video has it, to the one that package image assumes.
func decodeWebP(file io.Reader) (image.Image, error) {
	picture, err := webp.Decode(file)
	planes, _ := picture.(*image.YCbCr)
	if withAlpha, ok := picture.(*image.NYCbCrA); ok {
		planes = &withAlpha.YCbCr
	}
	if err != nil || planes == nil {
		return picture, err
	}
	widen := func(plane []byte, zero, span, newZero int) {
		for i, value := range plane {
			plane[i] = byte(min(max(((int(value)-zero)*255+newZero*span+span/2)/span, 0), 255))
		}
	}
	widen(planes.Y, 16, 219, 0)
	widen(planes.Cb, 128, 224, 128)
	widen(planes.Cr, 128, 224, 128)
	return picture, nil
}

// isBMP also looks at the length of the header, since a text may start with "BM".
func isBMP(data []byte) bool {
	return len(data) > 54 && string(data[:2]) == "BM" && slices.Contains([]int{40, 108, 124}, littleEndian(data[14:]).u32())
}

func (r *reading) bmp(data []byte) []*Node {
	c, m := codec{"BMP", bmp.DecodeConfig, bmp.Decode}, r.pictureTags()
	if !isBMP(data) {
		fail("%s", c.refusal())
	}
	header := littleEndian(data[38:])
	m.setResolution(float64(header.u32())*metresPerInch, float64(header.u32())*metresPerInch)
	m.addTrailer(data[min(littleEndian(data[2:]).u32(), len(data)):])
	return m.still(c, data)
}

func (r *reading) tiff(data []byte) []*Node {
	// The library reads the page that the header points to, so each page in turn is made that one.
	data = slices.Clone(data)
	file := tiffFile(data)
	var pages []*Node
	seen := map[int]bool{0: true}
	for offset := file.from(4).u32(); !seen[offset]; {
		seen[offset] = true
		m := r.pictureTags()
		file.order.PutUint32(data[4:], uint32(offset))
		offset = m.directory(file, offset, "EXIF ", 0)
		if !m.isThumbnail || pages == nil {
			r.spend(minPlacesOfAPage)
			pages = append(pages, &Node{Kind: "page", Children: m.still(codec{"TIFF", tiff.DecodeConfig, tiff.Decode}, data)})
		}
	}
	if len(pages) == 0 {
		fail("it has no picture")
	} else if len(pages) == 1 {
		return pages[0].Children
	}
	return pages
}

// minPlacesOfAPage is what a page costs however small it is, so that a file cannot have very many.
const minPlacesOfAPage = 1000

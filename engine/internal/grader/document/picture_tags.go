package document

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// The tags that are noise, by their names in EXIF, in XMP and in PNG's texts. Every other tag counts.
const (
	// These say which program saved the picture, and when.
	tagsOfSaving = `Software CreatorTool ProcessingSoftware HostComputer DateTime ModifyDate MetadataDate OffsetTime SubSecTime DocumentName
		date:create date:modify date:timestamp xmptk about History DocumentID InstanceID OriginalDocumentID DerivedFrom`
	// These say how the pixels are stored, or repeat what is read from the picture itself.
	tagsOfStorage = `NewSubfileType ImageWidth ImageLength BitsPerSample Compression PhotometricInterpretation FillOrder StripOffsets
		Orientation SamplesPerPixel RowsPerStrip StripByteCounts XResolution YResolution PlanarConfiguration PageName ResolutionUnit PageNumber
		Predictor WhitePoint PrimaryChromaticities ColorMap TileWidth TileLength TileOffsets TileByteCounts SubIFDs ExtraSamples SampleFormat
		YCbCrSubSampling YCbCrPositioning ExifTag GPSTag ExifVersion ComponentsConfiguration FlashpixVersion ColorSpace PixelXDimension
		PixelYDimension InteroperabilityTag Format format`
	// GIMP writes this comment by itself, and its version, platform and time in this namespace.
	gimpComment, gimpNamespace = "Created with GIMP", "http://www.gimp.org/xmp/"
)

func isNoiseTag(name string) bool { return isAmong(name, tagsOfSaving) || isAmong(name, tagsOfStorage) }

// exifName gives the name of a tag of EXIF or TIFF. A tag that has none here counts under its number.
func exifName(id int) string {
	const names = ` 11 ProcessingSoftware 254 NewSubfileType 256 ImageWidth 257 ImageLength 258 BitsPerSample 259 Compression
		 262 PhotometricInterpretation 266 FillOrder 269 DocumentName 270 ImageDescription 271 Make 272 Model 273 StripOffsets 274 Orientation
		 277 SamplesPerPixel 278 RowsPerStrip 279 StripByteCounts 282 XResolution 283 YResolution 284 PlanarConfiguration 285 PageName
		 296 ResolutionUnit 297 PageNumber 305 Software 306 DateTime 315 Artist 316 HostComputer 317 Predictor 318 WhitePoint
		 319 PrimaryChromaticities 320 ColorMap 322 TileWidth 323 TileLength 324 TileOffsets 325 TileByteCounts 330 SubIFDs 338 ExtraSamples
		 339 SampleFormat 530 YCbCrSubSampling 531 YCbCrPositioning 700 XMP 33432 Copyright 34665 ExifTag 34675 InterColorProfile 34853 GPSTag
		 36864 ExifVersion 36867 DateTimeOriginal 36868 DateTimeDigitized 36880 OffsetTime 37121 ComponentsConfiguration 37500 MakerNote
		 37510 UserComment 37520 SubSecTime 40960 FlashpixVersion 40961 ColorSpace 40962 PixelXDimension 40963 PixelYDimension
		 40965 InteroperabilityTag `
	_, rest, isNamed := strings.Cut(names, " "+strconv.Itoa(id)+" ")
	if !isNamed {
		return fmt.Sprintf("0x%04x", id)
	}
	return rest[:strings.IndexAny(rest, " \n")]
}

// pictureTags is what a picture's file holds besides its pixels.
type pictureTags struct {
	*reading
	facts

	orientation         int
	hasResolution       bool
	isGrey, isThumbnail bool
}

func (r *reading) pictureTags() *pictureTags { return &pictureTags{reading: r, facts: facts{}} }

const metresPerInch = 0.0254

// setResolution keeps the first resolution that a file gives. Programs write 72 or 96 for a picture that has none.
func (m *pictureTags) setResolution(x, y float64) {
	if m.hasResolution || x < 2 {
		return
	}
	m.hasResolution = true
	m.add("resolution", unless(fmt.Sprintf("%.0f x %.0f dpi", x, y), "72 x 72 dpi", "96 x 96 dpi"))
}

func (m *pictureTags) tag(name string, value []byte) {
	m.addText("tag ", text.Mend(name), string(value))
}

func (m *pictureTags) addText(prefix, name, value string) {
	if value = strings.Trim(value, "\x00 \t\r\n"); !isNoiseTag(name) && value != gimpComment {
		m.add(prefix+name, text.Mend(value))
	}
}

func (m *pictureTags) pngText(keyword string, value []byte) {
	switch kind, isRaw := strings.CutPrefix(keyword, "Raw profile type "); {
	case keyword == "XML:com.adobe.xmp":
		m.xmp(value)
	case isRaw && (kind == "exif" || kind == "APP1" || kind == "xmp"):
		// The hex digits follow the profile's name and its length.
		lines := strings.Fields(string(value))
		content := decoded("its metadata is damaged", func() ([]byte, error) { return hex.DecodeString(strings.Join(lines[2:], "")) })
		if kind == "xmp" {
			m.xmp(content)
		} else {
			m.exif(content)
		}
	case strings.HasPrefix(keyword, "exif:"): // ImageMagick repeats the EXIF tags as texts.
		m.addText("tag exif:", strings.TrimPrefix(keyword, "exif:"), string(value))
	default:
		m.tag(keyword, value)
	}
}

// inflate reads a zlib stream within the limits.
func (r *reading) inflate(stream []byte) []byte {
	content := decoded("a compressed part of it is damaged", func() ([]byte, error) {
		inflater, err := zlib.NewReader(bytes.NewReader(stream))
		if err != nil {
			return nil, err
		}
		// What a damaged stream gives before its error counts too.
		content, err := io.ReadAll(io.LimitReader(inflater, MaxInflatedBytes+1-r.inflated))
		r.inflated += int64(len(content))
		return content, err
	})
	r.spendBytes(0)
	return content
}

// profile reads an ICC profile. A picture without one is sRGB too. The header, which has a date, is left out.
func (m *pictureTags) profile(profile []byte) {
	const headerLength = 128
	if len(profile) == 0 {
		return
	}
	body := profile[min(len(profile), headerLength):]
	// The profile's description is in ASCII or in UTF-16.
	letters := bytes.ReplaceAll(body, []byte{0}, nil)
	if !bytes.Contains(letters, []byte("sRGB")) || bytes.Contains(bytes.ToLower(letters), []byte("linear")) {
		m.addResidue("colour profile", body)
	}
}

func (m *pictureTags) xmp(packet []byte) {
	var visit func(e *markup.Element, property string)
	visit = func(e *markup.Element, property string) {
		m.spend(1)
		if isNoiseTag(e.Name()) || e.Namespace() == gimpNamespace {
			return
		} else if !isAmong(e.Name(), "xmpmeta RDF Description Alt Bag Seq li") {
			property = strings.TrimPrefix(property+"/"+e.Name(), "/")
		}
		attributes := propertiesOf(e)
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			// GIMP writes the properties of its namespace as attributes.
			if !isAmong(name, "lang parseType API Platform TimeStamp Version") {
				m.addText("XMP "+when(property != "", property+"/"), name, attributes[name])
			}
		}
		m.addText("XMP ", property, e.Text())
		for _, child := range e.Children() {
			visit(child, property)
		}
	}
	visit(m.looseXML(bytes.TrimRight(packet, "\x00")), "")
}

func tiffFile(data []byte) *fields {
	if bytes.HasPrefix(data, []byte("MM\x00*")) {
		return bigEndian(data)
	} else if !bytes.HasPrefix(data, []byte("II*\x00")) {
		fail("it is not a TIFF picture")
	}
	return littleEndian(data)
}

// exif reads the first directory. The second describes a thumbnail.
func (m *pictureTags) exif(content []byte) {
	file := tiffFile(bytes.TrimPrefix(content, []byte("Exif\x00\x00")))
	m.directory(file, file.from(4).u32(), "EXIF ", 0)
}

// directory reads the tags at an offset of a TIFF file, and gives the offset of the next directory.
func (m *pictureTags) directory(file *fields, offset int, prefix string, depth int) (next int) {
	in := file.from(offset)
	values := map[string]string{}
	for range in.u16() {
		m.spend(1)
		id, kind, count, content := in.u16(), in.u16(), in.u32(), &fields{in.take(4), file.order}
		length := count * pick([]int{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4}, kind)
		if length > len(content.rest) {
			content = file.from(content.u32())
		}
		content.rest = content.take(length)
		m.spendBytes(uint64(length))
		switch name := exifName(id); {
		case depth == 0 && name == "ExifTag":
			m.directory(file, content.u32(), prefix, 1)
		case depth == 0 && name == "GPSTag":
			m.directory(file, content.u32(), "GPS ", 1)
		case name == "InterColorProfile":
			m.profile(content.rest)
		case name == "XMP":
			m.addOrKeep(name, content.rest, func() { m.xmp(content.rest) })
		case name == "UserComment":
			// The name of an encoding takes the first eight bytes.
			m.addText(prefix, name, string(content.rest[min(8, length):]))
		default:
			values[name] = exifValue(kind, content)
			m.addText(prefix, name, values[name])
		}
	}
	if depth == 0 {
		m.orientation, m.isThumbnail = whole(values["Orientation"]), whole(values["NewSubfileType"])%2 == 1
		perInch := pick([]float64{0, 0, 1, 2.54}, whole(cmp.Or(values["ResolutionUnit"], "2")))
		m.setResolution(amount(values["XResolution"])*perInch, amount(values["YResolution"])*perInch)
	}
	if len(in.rest) < 4 {
		return 0
	}
	return in.u32()
}

// exifValue is the same in both byte orders.
func exifValue(kind int, in *fields) string {
	const ascii, short, long, rational, signedLong, signedRational = 2, 3, 4, 5, 9, 10
	const longestList = 256
	if kind == ascii {
		return string(in.rest)
	} else if len(in.rest) > longestList {
		return digest(in.rest)
	}
	var numbers []string
	for len(in.rest) > 0 {
		var number float64
		switch kind {
		case short:
			number = float64(in.u16())
		case long, signedLong:
			number = float64(in.u32())
		case rational:
			number = float64(in.u32()) / float64(max(in.u32(), 1))
		case signedRational:
			number = float64(int32(in.u32())) / float64(cmp.Or(int32(in.u32()), 1))
		default:
			return hex.EncodeToString(in.rest)
		}
		numbers = append(numbers, strconv.FormatFloat(number, 'g', 10, 64))
	}
	return strings.Join(numbers, " ")
}

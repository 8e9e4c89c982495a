package document

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/mewkiz/flac/frame"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// samplesPerPlace lets the limit on places bound the work on a sound.
const samplesPerPlace = 32

// recording is what every file of sound has.
type recording struct {
	codec          string
	rate, channels int
	length         int // This counts the samples of one channel.
}

func (s recording) nodes() []*Node {
	return present(fact("codec", s.codec), fact("sample rate", strconv.Itoa(s.rate)+" Hz"), fact("channels", strconv.Itoa(s.channels)),
		fact("length", fmt.Sprintf("%.3f s", float64(s.length)/float64(max(s.rate, 1)))))
}

func (r *reading) spendSamples(count int) {
	if allowed := (r.MaxPlaces - r.Places) * samplesPerPlace; count > allowed {
		fail("it has more than %w of %d samples", errLimit, r.MaxPlaces*samplesPerPlace)
	}
	r.spend(1 + count/samplesPerPlace)
}

func soundOf(samples []int16) *Node {
	coded, _ := binary.Append(nil, binary.LittleEndian, samples) // Numbers of a fixed size cannot fail.
	return &Node{Kind: "part", Name: "sound", Type: Sound, Value: digest(coded), Signal: &Signal{Samples: samples}}
}

// addSoundTag leaves out the tags that name the encoder, which are noise. All formats have the names of Vorbis comments.
func (f facts) addSoundTag(name, value string) {
	names := map[string]string{
		"inam": "title", "iart": "artist", "iprd": "album", "icrd": "date", "ignr": "genre", "icmt": "comment", "itrk": "tracknumber",
		"tit2": "title", "tpe1": "artist", "talb": "album", "tdrc": "date", "tyer": "date", "tcon": "genre", "comm": "comment", "trck": "tracknumber",
		"tt2": "title", "tp1": "artist", "tal": "album", "tye": "date", "tco": "genre", "com": "comment", "trk": "tracknumber",
	}
	if name = strings.ToLower(text.Mend(name)); names[name] != "" {
		name = names[name]
	}
	const longestShown = 4096
	if value = strings.TrimRight(text.Mend(value), "\x00 "); len(value) > longestShown {
		value = digest([]byte(value))
	}
	if !isAmong(name, "encoder encoder_options isft tsse tss tlen") {
		f.add("tag "+name, value)
	}
}

func (r *reading) wav(data []byte) []*Node {
	chunks, after := riffBody(data, "WAVE")
	own := facts{}
	var format, samples []byte
	r.eachRIFFChunk(chunks, func(name string, content []byte) {
		switch tags, isInfo := bytes.CutPrefix(content, []byte("INFO")); {
		case name == "fmt " && format == nil:
			format = content
		case name == "data" && samples == nil:
			samples = content
		// These are padding, or repeat the sound's length and its peaks.
		case isAmong(strings.TrimSpace(name), "JUNK junk PAD FLLR fact PEAK"):
		case name == "LIST" && isInfo:
			own.addOrKeep("chunk LIST", content, func() {
				r.eachRIFFChunk(tags, func(name string, value []byte) { own.addSoundTag(name, string(value)) })
			})
		case strings.EqualFold(name, "id3 "):
			own.addOrKeep("chunk id3", content, func() { r.id3(content, own) })
		default:
			own.addResidue("chunk "+name, content)
		}
	})
	own.addTrailer(after)
	const integers, floats, extensible = 1, 3, 0xfffe
	in := littleEndian(format)
	coding := in.u16()
	s := recording{channels: in.u16(), rate: in.u32()}
	bytesPerSecond, frameBytes, bits := in.u32(), in.u16(), in.u16()
	if coding == extensible {
		coding = in.from(8).u16()
	}
	var sound *Node
	if width := bits / 8; frameBytes > 0 && frameBytes == width*s.channels && (coding == integers || coding == floats && (width == 4 || width == 8)) {
		s.codec, s.length = fmt.Sprintf("PCM, %d bits%s", bits, when(coding == floats, ", floating")), len(samples)/frameBytes
		sound = r.pcm(samples, width, coding == floats)
	} else {
		s.codec, s.length = fmt.Sprintf("WAV format %#x", coding), int(float64(len(samples))/float64(max(bytesPerSecond, 1))*float64(s.rate))
		own.addResidue("codec settings", format)
		sound = fact("packets", digest(samples))
	}
	return append(append(s.nodes(), sound), own.nodes()...)
}

func (r *reading) pcm(coded []byte, width int, isFloat bool) *Node {
	r.spendSamples(len(coded) / width)
	samples := make([]int16, len(coded)/width)
	fromFloat := func(value float64) int16 {
		if math.IsNaN(value) {
			return 0
		}
		return int16(min(max(value*32768, math.MinInt16), math.MaxInt16))
	}
	for i := range samples {
		switch sample := coded[i*width:]; {
		case isFloat && width == 4:
			samples[i] = fromFloat(float64(math.Float32frombits(binary.LittleEndian.Uint32(sample))))
		case isFloat:
			samples[i] = fromFloat(math.Float64frombits(binary.LittleEndian.Uint64(sample)))
		case width == 1:
			samples[i] = (int16(sample[0]) - 128) << 8
		default:
			samples[i] = int16(binary.LittleEndian.Uint16(sample[width-2:]))
		}
	}
	return soundOf(samples)
}

// isFLAC looks past the ID3 tag that some programs put in front.
func isFLAC(data []byte) bool {
	return bytes.HasPrefix(data[min(id3Length(data), len(data)):], []byte("fLaC"))
}

func (r *reading) flac(data []byte) []*Node {
	const refusal = "it is not a FLAC file, or is damaged"
	if !isFLAC(data) {
		fail(refusal)
	}
	in, own := bigEndian(data), facts{}
	r.leadingID3(in, own)
	in.take(len("fLaC"))
	s, bits := flacStream(in.from(4))
	for isLast := false; !isLast; {
		header := in.u32()
		isLast = header>>31 == 1
		r.flacBlock(header>>24&0x7f, in.take(header&0xffffff), own)
	}
	var samples []int16
	coded := bytes.NewReader(in.rest)
	// The library reads no further than each frame, so what follows the last one is left.
	for bytes.HasPrefix(in.rest[len(in.rest)-coded.Len():], []byte{0xff}) {
		block := decoded(refusal, func() (*frame.Frame, error) {
			block, err := frame.New(coded)
			if err != nil {
				return nil, err
			} else if block.BitsPerSample == 0 {
				block.BitsPerSample = uint8(bits)
			}
			if err := block.Parse(); err != nil || len(block.Subframes) != s.channels {
				return nil, errors.Join(err, io.ErrUnexpectedEOF)
			}
			return block, nil
		})
		r.spendSamples(int(block.BlockSize) * s.channels)
		for i := range int(block.BlockSize) {
			for _, channel := range block.Subframes {
				samples = append(samples, int16(int64(pick(channel.Samples, i))<<16>>bits))
			}
		}
	}
	own.addTrailer(in.rest[len(in.rest)-coded.Len():])
	s.length = len(samples) / s.channels
	return append(append(s.nodes(), soundOf(samples)), own.nodes()...)
}

// flacStream reads the block that describes the stream.
func flacStream(in *fields) (s recording, bits int) {
	packed := in.from(10).u32()
	bits = packed>>4&31 + 1
	return recording{codec: fmt.Sprintf("FLAC, %d bits", bits), rate: packed >> 12, channels: packed>>9&7 + 1}, bits
}

func (r *reading) flacBlock(kind int, content []byte, own facts) {
	const streamInfo, padding, seekTable, comments = 0, 1, 3, 4
	r.spend(1)
	switch kind {
	case streamInfo, padding, seekTable:
	case comments:
		own.addOrKeep("comments", content, func() { r.vorbisComments(content, own) })
	default:
		own.addResidue("block "+strconv.Itoa(kind), content)
	}
}

func (r *reading) vorbisComments(content []byte, own facts) {
	in := littleEndian(content)
	in.take(in.u32()) // This names the encoder.
	for range in.u32() {
		r.spend(1)
		name, value, _ := strings.Cut(string(in.take(in.u32())), "=")
		own.addSoundTag(name, value)
	}
}

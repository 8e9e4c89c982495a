package document

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dhowden/tag"
)

// mpegFrame is a frame of MPEG audio, layer III.
type mpegFrame struct {
	recording
	bytes int
}

// mpegFrameAt has no bytes if data starts with no frame.
func mpegFrameAt(data []byte) mpegFrame {
	const syncAndLayer, layerThree, firstVersion, mono = 0xffe6, 0xffe2, 3, 3
	if len(data) < 4 || bigEndian(data).u16()&syncAndLayer != layerThree {
		return mpegFrame{}
	}
	version := int(data[1] >> 3 & 3)
	kilobits, samples := []int{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}, 576
	if version == firstVersion {
		kilobits, samples = []int{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}, 1152
	}
	rate := pick([]int{44100, 48000, 32000}, int(data[2]>>2&3)) * []int{1, 0, 2, 4}[version] / 4
	bitrate := 1000 * pick(kilobits, int(data[2]>>4))
	if rate == 0 || bitrate == 0 {
		return mpegFrame{}
	}
	frame := mpegFrame{recording{codec: "MP3", rate: rate, channels: 2, length: samples}, samples/8*bitrate/rate + int(data[2]>>1&1)}
	if data[3]>>6 == mono {
		frame.channels = 1
	}
	return frame
}

// id3Length is the length of the ID3v2 tag at the start of data, or 0.
func id3Length(data []byte) int {
	const headerLength, hasFooter = 10, 0x10
	if len(data) < headerLength || string(data[:3]) != "ID3" || data[3] < 2 || data[3] > 4 {
		return 0
	}
	length := 0
	for _, sevenBits := range data[6:headerLength] {
		length = length<<7 | int(sevenBits&0x7f)
	}
	if data[5]&hasFooter != 0 {
		length += headerLength
	}
	return headerLength + length
}

// isMP3 wants a tag or two frames, since the start of one frame is only a few bits.
func isMP3(data []byte) bool {
	first := mpegFrameAt(data).bytes
	return id3Length(data) > 0 || first > 0 && mpegFrameAt(data[min(first, len(data)):]).bytes > 0
}

func (r *reading) mp3(data []byte) []*Node {
	in, own := bigEndian(data), facts{}
	r.leadingID3(in, own)
	const oldTagLength = 128
	if end := len(in.rest) - oldTagLength; end >= 0 && bytes.HasPrefix(in.rest[end:], []byte("TAG")) {
		oldID3(in.rest[end:], own)
		in.rest = in.rest[:end]
	}
	// What is not a frame, such as a tag of another kind, is compared with the packets.
	packets := bytes.TrimLeft(in.rest, "\x00")
	var s recording
	for rest := packets; len(rest) > 0; {
		frame := mpegFrameAt(rest)
		if frame.bytes > 0 && s.codec == "" {
			s = frame.recording
		} else {
			s.length += frame.length
		}
		rest = rest[min(max(frame.bytes, 1), len(rest)):]
	}
	if s.codec == "" {
		fail("it is not an MP3 file")
	}
	return append(append(s.nodes(), fact("packets", digest(packets))), own.nodes()...)
}

func (r *reading) leadingID3(in *fields, own facts) {
	if tags := in.take(id3Length(in.rest)); len(tags) > 0 {
		own.addOrKeep("tags", tags, func() { r.id3(tags, own) })
	}
}

func (r *reading) id3(content []byte, own facts) {
	// The library takes quadratic time over frames of one name. Ordinary tags have a few dozen frames.
	const maxFrames = 4000
	if countID3Frames(content) > maxFrames {
		fail("its tags are too many to read")
	}
	frames := decoded("its tags are damaged", func() (tag.Metadata, error) { return tag.ReadID3v2Tags(bytes.NewReader(content)) }).Raw()
	r.spend(len(frames))
	for _, key := range slices.Sorted(maps.Keys(frames)) {
		// The library numbers the frames that share a name.
		name, _, _ := strings.Cut(key, "_")
		switch value := frames[key].(type) {
		case string:
			own.addSoundTag(name, value)
		case *tag.Comm:
			own.addSoundTag(words(name, value.Description), value.Text)
		case *tag.Picture:
			own.addSoundTag(words("picture", value.Type), words(value.Description, digest(value.Data)))
		default:
			own.addSoundTag(name, digest(fmt.Appendf(nil, "%v", value)))
		}
	}
	for name, values := range own {
		// A WAV file may say the same in both of its kinds of tag.
		own[name] = slices.Compact(slices.Sorted(slices.Values(values)))
	}
}

// countID3Frames is an upper bound, since the length in a small frame's header starts with two zeros.
func countID3Frames(content []byte) (count int) {
	for i := 1; i+1 < len(content); i++ {
		if content[i-1] != 0 && content[i] == 0 && content[i+1] == 0 {
			count++
		}
	}
	return count
}

// oldID3 reads the fields of ID3v1 that the newer tag lacks. Players prefer that one, and editors keep or drop the old one as they please.
func oldID3(content []byte, own facts) {
	in := bigEndian(content).from(3)
	add := func(name string, value []byte) {
		if value, _, _ = bytes.Cut(value, []byte{0}); own["tag "+name] == nil {
			own.addSoundTag(name, string(value))
		}
	}
	add("title", in.take(30))
	add("artist", in.take(30))
	add("album", in.take(30))
	add("date", in.take(4))
	comment := in.take(30)
	add("comment", comment)
	if comment[28] == 0 {
		add("tracknumber", []byte(unless(strconv.Itoa(int(comment[29])), "0")))
	}
	add("genre", []byte(unless(strconv.Itoa(in.u8()), "255")))
}

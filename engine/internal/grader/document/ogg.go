package document

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"math/bits"
)

// oggStream is one sound, or one video, of an Ogg file.
type oggStream struct {
	recording
	own     facts
	count   int
	partial []byte // partial is the start of a packet that goes on in the next page.
	packets hash.Hash
	skipped int // Opus drops this many samples at the start.
}

// ogg compares packets, and so does not see the random number of a stream or how its pages are cut.
func (r *reading) ogg(data []byte) []*Node {
	const magic = "OggS"
	in := littleEndian(data)
	var streams []*oggStream
	bySerial := map[int]*oggStream{}
	for bytes.HasPrefix(in.rest, []byte(magic)) {
		r.spend(1)
		page := in.rest
		in.take(6)
		position, serial, _, checksum := in.u64(), in.u32(), in.u32(), in.u32()
		s := bySerial[serial]
		if s == nil {
			r.spend(100)
			s = &oggStream{own: facts{}, packets: sha256.New()}
			bySerial[serial], streams = s, append(streams, s)
		}
		for _, length := range in.take(in.u8()) {
			s.partial = append(s.partial, in.take(int(length))...)
			if length < 255 {
				r.oggPacket(s, s.partial)
				s.partial = s.partial[:0]
			}
		}
		// A player skips a page whose checksum is wrong.
		if oggChecksum(page[:len(page)-len(in.rest)]) != uint32(checksum) {
			fail("a page of it is damaged")
		}
		s.length = max(s.length, position-s.skipped)
	}
	if streams == nil {
		fail("it is not an Ogg file")
	}
	var nodes []*Node
	for _, s := range streams {
		s.packets.Write(s.partial)
		s.own.add("packets", digest(s.packets.Sum(nil)))
		nodes = append(nodes, &Node{Kind: "stream", Children: append(s.nodes(), s.own.nodes()...)})
	}
	if len(nodes) == 1 {
		nodes = nodes[0].Children
	}
	trailer := facts{}
	trailer.addTrailer(in.rest)
	return append(nodes, trailer.nodes()...)
}

func (r *reading) oggPacket(s *oggStream, packet []byte) {
	s.count++
	in := littleEndian(packet)
	starts := func(mark string) bool { return bytes.HasPrefix(packet, []byte(mark)) }
	switch {
	case s.count == 1 && starts("\x01vorbis"):
		s.recording = recording{codec: "Vorbis", channels: in.from(11).u8(), rate: in.from(12).u32()}
	case s.count == 1 && starts("OpusHead"):
		s.recording, s.skipped = recording{codec: "Opus", channels: in.from(9).u8(), rate: 48000}, in.from(10).u16()
	case s.count == 1 && starts("\x7fFLAC"):
		s.recording, _ = flacStream(bigEndian(packet).from(17))
	case s.count == 1:
		s.codec = "unknown"
	case s.count == 2 && (starts("\x03vorbis") || starts("\x81theora")):
		r.vorbisComments(packet[7:], s.own)
		return
	case s.count == 2 && starts("OpusTags"):
		r.vorbisComments(packet[8:], s.own)
		return
	}
	s.packets.Write(binary.AppendUvarint(nil, uint64(len(packet))))
	s.packets.Write(packet)
}

// oggChecksum is the CRC-32 of a page whose own checksum is zero. Ogg takes the bits in the other order than package crc32.
func oggChecksum(page []byte) uint32 {
	mirrored := make([]byte, len(page))
	for i, b := range page {
		mirrored[i] = bits.Reverse8(b)
	}
	clear(mirrored[22:26])
	return bits.Reverse32(^crc32.Update(^uint32(0), crc32.IEEETable, mirrored))
}

package zipwrite

import "encoding/binary"

var le = binary.LittleEndian

const (
	headerMark     = "PK\x03\x04"
	descriptorMark = "PK\x07\x08"
	directoryMark  = "PK\x01\x02"
	end64Mark      = "PK\x06\x06"
	locatorMark    = "PK\x06\x07"
	endMark        = "PK\x05\x06"

	max16 = 0xffff
	max32 = 0xffffffff
	// wideSize leaves room for Deflate to make incompressible content longer.
	wideSize = max32 - 16<<20

	versionDeflate = 20
	versionZip64   = 45
	madeOnUnix     = 3 << 8
	flagDescriptor = 1 << 3
	flagUTF8       = 1 << 11
	methodDeflate  = 8
	firstDay       = 1<<5 | 1 // 1980-01-01, where the format's time begins
	zip64Field     = 1
)

// streamed reports whether the checksum and sizes follow the data.
func (r *Record) streamed() bool { return r.deflated && r.Size > chunkSize }

func (r *Record) wide() bool { return r.Size >= wideSize }

// appendKind appends the fields that a header and a directory entry start with.
func (r *Record) appendKind(b []byte) []byte {
	version, flags, method := uint16(versionDeflate), uint16(flagUTF8), uint16(0)
	if r.wide() || r.headerOffset >= max32 {
		version = versionZip64
	}
	if r.streamed() {
		flags |= flagDescriptor
	}
	if r.deflated {
		method = methodDeflate
	}
	return append16(b, version, flags, method, 0, firstDay)
}

func (w *writer) writeHeader(r *Record) {
	r.headerOffset = w.out.offset
	crc, packed, size := r.crc, r.PackedSize, r.Size
	if r.streamed() {
		crc, packed, size = 0, 0, 0
	}
	var extra []byte
	if r.wide() {
		extra = append64(append16(nil, zip64Field, 16), size, packed)
		packed, size = max32, max32
	}
	b := r.appendKind(append(w.out.AvailableBuffer(), headerMark...))
	b = append32(b, crc, uint32(packed), uint32(size))
	b = append16(b, uint16(len(r.Path)), uint16(len(extra)))
	w.put(append(append(b, r.Path...), extra...))
	r.dataOffset = w.out.offset
}

func (w *writer) writeDescriptor(r *Record) {
	if !r.streamed() {
		return
	}
	b := append32(append(w.out.AvailableBuffer(), descriptorMark...), r.crc)
	if r.wide() {
		w.put(append64(b, r.PackedSize, r.Size))
	} else {
		w.put(append32(b, uint32(r.PackedSize), uint32(r.Size)))
	}
}

func (w *writer) writeDirectory(records []Record) {
	start := w.out.offset
	for i := range records {
		w.writeDirectoryEntry(&records[i])
	}
	count, size := int64(len(records)), w.out.offset-start
	b := w.out.AvailableBuffer()
	if count >= max16 || size >= max32 || start >= max32 {
		b = append16(append64(append(b, end64Mark...), 44), madeOnUnix|versionZip64, versionZip64)
		b = append64(append32(b, 0, 0), count, count, size, start)
		b = append32(append64(append32(append(b, locatorMark...), 0), w.out.offset), 1)
		count, size, start = max16, max32, max32
	}
	b = append16(append(b, endMark...), 0, 0, uint16(count), uint16(count))
	w.put(append16(append32(b, uint32(size), uint32(start)), 0))
}

func (w *writer) writeDirectoryEntry(r *Record) {
	const regularFile = 0o100000
	mode := uint32(0o644)
	if r.Executable || r.looksExecutable {
		mode = 0o755
	}
	packed, size, offset := r.PackedSize, r.Size, r.headerOffset
	var extra []byte
	if r.wide() || offset >= max32 {
		// Some readers take all three from the extra field or none.
		extra = append64(append16(nil, zip64Field, 24), size, packed, offset)
		packed, size, offset = max32, max32, max32
	}
	b := r.appendKind(append16(append(w.out.AvailableBuffer(), directoryMark...), madeOnUnix|versionZip64))
	b = append32(b, r.crc, uint32(packed), uint32(size))
	b = append16(b, uint16(len(r.Path)), uint16(len(extra)), 0, 0, 0)
	b = append32(b, (regularFile|mode)<<16, uint32(offset))
	w.put(append(append(b, r.Path...), extra...))
}

func (w *writer) put(b []byte) { _, _ = w.out.Write(b) }

func append16(b []byte, values ...uint16) []byte {
	for _, value := range values {
		b = le.AppendUint16(b, value)
	}
	return b
}

func append32(b []byte, values ...uint32) []byte {
	for _, value := range values {
		b = le.AppendUint32(b, value)
	}
	return b
}

func append64(b []byte, values ...int64) []byte {
	for _, value := range values {
		b = le.AppendUint64(b, uint64(value))
	}
	return b
}

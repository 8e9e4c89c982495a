package fill

import (
	"archive/zip"
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// member is a file of a zip archive. A member without a parameter has no stretches, and is copied as it is packed.
type member struct {
	*zip.File
	name      writer // name is nil if the name stays.
	stretches []stretch
}

// stretch is a part of a member. A stretch that is the same in every variant is compressed only once.
type stretch struct {
	write           writer
	plain, deflated []byte
}

// minSharedBytes is the length from which a stretch compresses well on its own.
const minSharedBytes = 8 << 10

func (p *Parameters) zip(data []byte, nesting int) (*Template, error) {
	archive, err := unpack.OpenZipWithFolders(data)
	if err != nil {
		return nil, nil //nolint:nilerr // A file that cannot be read is compared by its bytes, which hold no word.
	}
	isOffice := slices.ContainsFunc(archive.File, func(file *zip.File) bool {
		return file.Name == "[Content_Types].xml" || file.Name == "META-INF/manifest.xml"
	})
	names := p.draft("")
	members := make([]member, len(archive.File))
	room := uint64(document.MaxInflatedBytes)
	for i, file := range archive.File {
		members[i].File = file
		if !isOffice {
			members[i].name = names.words(file.Name)
		}
		if file.UncompressedSize64 > room {
			return nil, fmt.Errorf("it holds more than the limit of %d MiB, so it cannot be searched for the parameters; use a smaller file", document.MaxInflatedBytes>>20)
		}
		room -= file.UncompressedSize64
		if members[i].stretches, err = p.stretchesOf(file, isOffice, nesting, names.uses); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	if slices.Max(names.uses) == 0 {
		return nil, nil
	}
	return &Template{Uses: names.uses, Fill: func(values Values) ([]byte, error) {
		out := bytes.NewBuffer(make([]byte, 0, len(data)+len(data)/4))
		filled := zip.NewWriter(out)
		for _, m := range members {
			if err := m.addTo(filled, values); err != nil {
				return nil, err
			}
		}
		// The comment came from an archive, so it fits.
		_ = filled.SetComment(archive.Comment)
		err := filled.Close()
		return out.Bytes(), err
	}}, nil
}

func (p *Parameters) stretchesOf(file *zip.File, isOffice bool, nesting int, uses Uses) ([]stretch, error) {
	content, err := unpack.Unzip(file)
	if err != nil {
		return nil, nil //nolint:nilerr // What is damaged or needs a password is no content to a reader either.
	}
	if extension := path.Ext(file.Name); isOffice && (extension == ".xml" || extension == ".rels") {
		d := p.xml(content, file.Name)
		uses.Add(d.uses)
		return d.stretches(), nil
	} else if isOffice && sniff.ByMagic([]byte(content)) != sniff.Zip {
		return nil, nil
	}
	inner, err := p.compile(file.Name, []byte(content), nesting+1)
	if inner == nil {
		return nil, err
	}
	uses.Add(inner.Uses)
	return []stretch{{write: func(values Values) (string, error) {
		filled, err := inner.Fill(values)
		return string(filled), err
	}}}, nil
}

// stretches cuts a draft wherever much text lies between two slots.
func (d *draft) stretches() (all []stretch) {
	if len(d.slots) == 0 {
		return nil
	}
	var near []slot
	start, end := 0, 0
	addNear := func() {
		part := &draft{source: d.source[start:end], slots: near}
		all = append(all, stretch{write: part.write})
	}
	for _, s := range append(slices.Clip(d.slots), slot{start: len(d.source), end: len(d.source)}) {
		if plain := []byte(d.source[end:s.start]); len(plain) >= minSharedBytes {
			addNear()
			all = append(all, stretch{plain: plain, deflated: deflate(plain)})
			near, start = nil, s.start
		}
		if s.write != nil {
			near = append(near, slot{s.start - start, s.end - start, s.write})
		}
		end = s.end
	}
	addNear()
	return all
}

var compressors = sync.Pool{New: func() any {
	compressor, _ := flate.NewWriter(nil, flate.DefaultCompression) // The level is valid.
	return compressor
}}

// lastBlock ends a deflate stream.
var lastBlock = []byte{3, 0}

// deflate gives whole blocks that refer to nothing before them, so any others may come before or follow.
func deflate(plain []byte) []byte {
	var out bytes.Buffer
	compressor := compressors.Get().(*flate.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&out)
	// Writing to memory cannot fail.
	_, _ = compressor.Write(plain)
	_ = compressor.Flush()
	return out.Bytes()
}

func (m member) addTo(archive *zip.Writer, values Values) (err error) {
	header := m.FileHeader
	if m.name != nil {
		const isUTF8 = 0x800
		header.Flags |= isUTF8
		header.Name, _ = m.name(values) // Words cannot fail.
	}
	packed, err := m.OpenRaw()
	if m.stretches != nil {
		packed, err = m.pack(&header, values)
	}
	if err != nil {
		return err
	}
	destination, err := archive.CreateRaw(&header)
	if err == nil && !header.FileInfo().IsDir() {
		_, err = io.Copy(destination, packed)
	}
	return err
}

// pack compresses the member's content for a variant, and makes the header describe it.
func (m member) pack(header *zip.FileHeader, values Values) (io.Reader, error) {
	packed := new(bytes.Buffer)
	header.Method, header.CRC32, header.UncompressedSize64 = zip.Deflate, 0, 0
	for _, s := range m.stretches {
		if s.write != nil {
			written, err := s.write(values)
			if err != nil {
				return nil, err
			}
			s.plain = []byte(written)
			s.deflated = deflate(s.plain)
		}
		header.CRC32 = crc32.Update(header.CRC32, crc32.IEEETable, s.plain)
		header.UncompressedSize64 += uint64(len(s.plain))
		packed.Write(s.deflated)
	}
	packed.Write(lastBlock)
	header.CompressedSize64 = uint64(packed.Len())
	return packed, nil
}

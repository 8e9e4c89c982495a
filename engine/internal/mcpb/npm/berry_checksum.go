package npm

import (
	"archive/tar"
	"bytes"
	"crypto/sha512"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// berryChecksum is the SHA-512 of the zip into which Yarn 4 repacks a tarball. That zip is not
// compressed and has fixed times, so it follows from the tarball alone. It holds the name and the
// content of every file that a bundle takes from the tarball, and so pins them all.
var berryChecksum = &download.Measure{Name: "yarn4", Of: func(tarball string) ([]byte, error) {
	zip := berryZip{tarball: tarball, byName: map[string]*berryFile{}}
	if err := zip.list(); err != nil {
		return nil, err
	}
	hash := sha512.New()
	err := zip.write(hash)
	return hash.Sum(nil), err
}}

// The modes that Yarn gives the entries, and the limit of a zip without its 64-bit extension.
const (
	folderMode, fileMode, programMode, linkMode = 0o040755, 0o100644, 0o100755, 0o120777

	maxBerryZipSize = 1<<32 - 1
)

type berryZip struct {
	tarball string
	files   []*berryFile
	byName  map[string]*berryFile
}

type berryFile struct {
	name, member    string // The file's names in the zip and in the tarball.
	mode, crc, size uint32
	// position is the entry of the tarball at which it first appears. It keeps that place in the zip
	// if a later entry replaces it, and then content has what that one holds.
	position int
	content  *bytes.Buffer
}

// list reads the tarball once for what the zip says before each file's content.
func (z *berryZip) list() error {
	content, err := unpack.TopFile(z.tarball, "package.json", lock.MaxFileSize)
	if err == nil {
		content, err = text.Decode(content)
	}
	if err != nil {
		return err
	}
	described, err := parsePackageJSON(content)
	if err != nil {
		return err
	}
	position, size := 0, int64(0)
	return unpack.EachInTarball(z.tarball, func(member string, header *tar.Header, content io.Reader) error {
		position++
		if size += header.Size; size > maxBerryZipSize {
			return fmt.Errorf("it unpacks to more than %d bytes", int64(maxBerryZipSize))
		}
		_, below, isInPackage := strings.Cut(member, "/")
		name := modules + described.Name + "/" + below
		switch {
		case !isInPackage:
		case header.Typeflag == tar.TypeDir:
			z.addFolder(name, position)
		case header.Typeflag == tar.TypeSymlink:
			return z.addFile(berryFile{name: name, member: member, mode: linkMode, position: position, content: new(bytes.Buffer)}, strings.NewReader(header.Linkname))
		case header.Typeflag == tar.TypeReg && header.Mode&0o111 != 0:
			return z.addFile(berryFile{name: name, member: member, mode: programMode, position: position}, content)
		case header.Typeflag == tar.TypeReg:
			return z.addFile(berryFile{name: name, member: member, mode: fileMode, position: position}, content)
		}
		return nil
	})
}

func (z *berryZip) addFolder(name string, position int) {
	if name == "" || z.byName[name+"/"] != nil {
		return
	}
	z.addFolder(tree.Parent(name), position)
	z.byName[name+"/"] = &berryFile{name: name + "/", mode: folderMode, position: position, content: new(bytes.Buffer)}
	z.files = append(z.files, z.byName[name+"/"])
}

func (z *berryZip) addFile(file berryFile, content io.Reader) error {
	earlier := z.byName[file.name]
	switch {
	case earlier == nil:
		z.addFolder(tree.Parent(file.name), file.position)
		earlier = new(berryFile)
		z.byName[file.name] = earlier
		z.files = append(z.files, earlier)
	case earlier.member != file.member || earlier.mode == linkMode || file.mode == linkMode:
		// A bundle would take a file that the zip does not hold.
		return fmt.Errorf("its entries %s and %s are for the same place", earlier.member, file.member)
	default:
		file.position = earlier.position
		file.content = new(bytes.Buffer)
	}
	if file.content != nil {
		content = io.TeeReader(content, file.content)
	}
	crc := crc32.NewIEEE()
	size, err := io.Copy(crc, content)
	file.crc, file.size = crc.Sum32(), uint32(size)
	*earlier = file
	return err
}

// header is the part that a file's own header and the zip's directory share.
func (f *berryFile) header() []byte {
	const fixedTime, fixedDate, isUTF8 = 0xae40, 0x08d6, 0x800
	var version, flags uint16 = 10, 0
	if f.mode == folderMode {
		version = 20
	}
	if utf8.RuneCountInString(f.name) != len(f.name) {
		flags = isUTF8
	}
	return littleEndian(version, flags, uint16(0), uint16(fixedTime), uint16(fixedDate), f.crc, f.size, f.size, uint16(len(f.name)), uint16(0))
}

func littleEndian(fields ...any) (encoded []byte) {
	for _, field := range fields {
		encoded, _ = binary.Append(encoded, binary.LittleEndian, field) // Each field has a fixed size.
	}
	return encoded
}

func (z *berryZip) write(out io.Writer) error {
	const madeOnUnix = 0x033f
	var directory []byte
	var offset uint32
	position, next := 0, 0
	err := unpack.EachInTarball(z.tarball, func(_ string, _ *tar.Header, content io.Reader) error {
		for position++; next < len(z.files) && z.files[next].position == position; next++ {
			file, source := z.files[next], content
			if file.content != nil {
				source = file.content
			}
			header := littleEndian([]byte("PK\x03\x04"), file.header(), []byte(file.name))
			if _, err := io.Copy(out, io.MultiReader(bytes.NewReader(header), source)); err != nil {
				return err
			}
			directory = append(directory, littleEndian([]byte("PK\x01\x02"), uint16(madeOnUnix), file.header(), [3]uint16{}, file.mode<<16, offset, []byte(file.name))...)
			offset += uint32(len(header)) + file.size
		}
		return nil
	})
	if err != nil {
		return err
	}
	count := uint16(len(z.files))
	_, err = out.Write(littleEndian(directory, []byte("PK\x05\x06"), [2]uint16{}, count, count, uint32(len(directory)), offset, uint16(0)))
	return err
}

package view

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

// archive/zip and Python's zipfile each repair damaged archives in their own
// way, so both sides read the directory themselves.

const (
	zipLocal     = "PK\x03\x04"
	zipCentral   = "PK\x01\x02"
	zipEnd       = "PK\x05\x06"
	zipSpanned   = "PK\x07\x08"
	zip64End     = "PK\x06\x06"
	zip64Locator = "PK\x06\x07"

	zipEndSize = 22
	zipStored  = 0
	zipDeflate = 8
)

type zipMember struct {
	name                     string
	flags, method, crc       uint64
	size, compressed, offset uint64
}

func (l Limits) zipView(data []byte) Entry {
	members, count, ok := l.zipDirectory(data)
	if !ok {
		return failed(Zip, "the zip directory is damaged")
	}
	entry := Entry{Format: Zip, Truncated: count > l.ZipEntries}
	listed := make([]any, len(members))
	spent := 0
	for i, member := range members {
		var sum any
		var inner Entry
		if inner.Error = member.refusal(spent, l); inner.Error == "" {
			// A damaged member counts too, or a thousand of them could each inflate to the limit.
			spent += int(member.size)
			content, ok := member.read(data)
			if ok {
				sum = tree.SumOf(content).Hex()
			}
			switch {
			case !ok:
				inner.Error = "the member is damaged"
			case magicFormat(content) == Zip:
				inner = failed(Zip, "an archive inside an archive is not read")
			default:
				inner = l.ofContent(member.name, content)
			}
			inner.measure("", "inflated bytes", len(content), l.inflationLimit(member.compressed))
		}
		for _, usage := range inner.Near {
			entry.measure(member.name, usage.Unit, usage.Used, usage.Limit)
		}
		listed[i] = map[string]any{
			"name": member.name, "size": float64(member.size), "sha256": sum,
			"format": orNull(inner.Format), "view": inner.View, "view_error": orNull(inner.Error),
		}
	}
	entry.View = map[string]any{"entries": listed, "entry_count": float64(count), "truncated": entry.Truncated}
	entry.measure("", "zip members", count, l.ZipEntries)
	entry.measure("", "inflated bytes", spent, l.ZipBytes)
	return entry
}

func (m zipMember) refusal(spent int, l Limits) string {
	switch {
	case m.flags&1 != 0:
		return "the member is encrypted"
	case m.method != zipStored && m.method != zipDeflate:
		return fmt.Sprintf("the member uses compression method %d", m.method)
	case m.size > uint64(l.InflatedBytes):
		return largerThan("the member", l.InflatedBytes)
	case m.size > m.compressed*uint64(l.Inflation):
		return fmt.Sprintf("the member inflates to more than %d times its size", l.Inflation)
	case spent+int(m.size) > l.ZipBytes:
		return fmt.Sprintf("the members together are larger than %d MiB", l.ZipBytes>>20)
	}
	return ""
}

func (m zipMember) read(archive []byte) ([]byte, bool) {
	header := from(archive, m.offset)
	if !isRecord(header, zipLocal, 30) {
		return nil, false
	}
	content := from(header, 30+u16(header[26:])+u16(header[28:]))
	// No compressor doubles its input; the bound stops members that share one endless stream of empty blocks.
	if uint64(len(content)) < m.compressed || m.compressed > 2*m.size+1024 {
		return nil, false
	}
	content = content[:m.compressed]
	if m.method == zipDeflate {
		out := bytes.NewBuffer(make([]byte, 0, m.size+bytes.MinRead))
		if _, err := inflate(out, content, int(m.size)+1); err != nil {
			return nil, false
		}
		content = out.Bytes()
	}
	return content, uint64(len(content)) == m.size && uint64(crc32.ChecksumIEEE(content)) == m.crc
}

func isRecord(data []byte, signature string, size int) bool {
	return len(data) >= size && bytes.HasPrefix(data, []byte(signature))
}

// zipDirectory returns the first files, up to the limit, and the number of all.
func (l Limits) zipDirectory(data []byte) (members []zipMember, count int, ok bool) {
	records, rest, ok := findZipDirectory(data)
	for ; ok && records > 0; records-- {
		var member zipMember
		if member, rest, ok = nextZipMember(rest); ok && !strings.HasSuffix(member.name, "/") {
			if count++; count <= l.ZipEntries {
				members = append(members, member)
			}
		}
	}
	return members, count, ok
}

func findZipDirectory(data []byte) (records uint64, directory []byte, ok bool) {
	end := bytes.LastIndex(data[:max(len(data)-zipEndSize+len(zipEnd), 0)], []byte(zipEnd))
	if end < 0 {
		return 0, nil, false
	}
	if locator := data[max(end-20, 0):end]; isRecord(locator, zip64Locator, 20) {
		record := from(data, u64(locator[8:]))
		if !isRecord(record, zip64End, 56) {
			return 0, nil, false
		}
		return u64(record[32:]), from(data, u64(record[48:])), true
	}
	return u16(data[end+10:]), from(data, u32(data[end+16:])), true
}

func nextZipMember(record []byte) (member zipMember, rest []byte, ok bool) {
	if !isRecord(record, zipCentral, 46) {
		return member, nil, false
	}
	nameEnd := 46 + u16(record[28:])
	extraEnd := nameEnd + u16(record[30:])
	if extraEnd > uint64(len(record)) {
		return member, nil, false
	}
	member = zipMember{
		name: unpack.ZipName(record[46:nameEnd]), flags: u16(record[8:]), method: u16(record[10:]), crc: u32(record[16:]),
		compressed: u32(record[20:]), size: u32(record[24:]), offset: u32(record[42:]),
	}
	wide := zip64Field(record[nameEnd:extraEnd])
	for _, field := range []*uint64{&member.size, &member.compressed, &member.offset} {
		if *field == 0xffffffff && len(wide) >= 8 {
			*field, wide = u64(wide), wide[8:]
		}
	}
	return member, from(record, extraEnd+u16(record[32:])), max(member.size, member.compressed) <= maxSafeInteger
}

func zip64Field(extra []byte) []byte {
	for ; len(extra) >= 4; extra = from(extra, 4+u16(extra[2:])) {
		if u16(extra) == 1 {
			return extra[4:min(4+int(u16(extra[2:])), len(extra))]
		}
	}
	return nil
}

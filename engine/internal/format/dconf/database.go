// Package dconf reads dconf databases, and checks keys and values before
// `dconf compile` meets them on another machine.
package dconf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// MaxTextBytes bounds the keys and values of one database as text. Entries can
// share their bytes, so the size of the file is no bound.
const MaxTextBytes = 64 << 20

const (
	headerSize   = 24
	itemSize     = 24
	noParent     = 0xffffffff
	maxKeyPieces = 1024
)

var (
	errDamaged  = errors.New("the dconf database is damaged")
	errTooLarge = fmt.Errorf("the dconf database holds more than %d MiB of text", MaxTextBytes>>20)
)

// Keys maps each full key, such as /org/app/key, to its value as `dconf dump` prints it.
func Keys(database []byte) (map[string]string, error) {
	if len(database) < headerSize || !bytes.HasPrefix(database, []byte("GVariant\x00\x00\x00\x00")) {
		return nil, errors.New("the file is not a little-endian dconf database")
	}
	items, err := rootItems(database)
	if err != nil {
		return nil, err
	}
	keys, budget := map[string]string{}, MaxTextBytes
	for offset := 0; offset < len(items); offset += itemSize {
		item := items[offset:]
		if item[14] != 'v' { // a folder, or the table of locks
			continue
		}
		key, named := itemKey(database, items, item)
		value, found := between(database, u32(item[16:]), u32(item[20:]))
		if !named || !found {
			return nil, errDamaged
		}
		out := printer{limit: budget - len(key)}
		if err := out.boxed(value, 0); err != nil {
			return nil, fmt.Errorf("%w, at the key %q", err, key)
		}
		keys[key], budget = string(out.text), out.limit-len(out.text)
	}
	return keys, nil
}

// Split gives the key file group and the name of a full key. Keys of the root folder are in the group "/".
func Split(key string) (group, name string) {
	cut := strings.LastIndexByte(key, '/')
	if cut <= 0 {
		return "/", key[cut+1:]
	}
	return key[1:cut], key[cut+1:]
}

// rootItems skips the Bloom filter and the buckets, which only serve look-ups.
func rootItems(database []byte) ([]byte, error) {
	table, ok := between(database, u32(database[16:]), u32(database[20:]))
	if !ok || len(table) < 8 {
		return nil, errDamaged
	}
	bloomWords, buckets := u32(table)&(1<<27-1), u32(table[4:])
	items, ok := between(table, 8+4*(bloomWords+buckets), uint64(len(table)))
	if !ok || len(items)%itemSize != 0 {
		return nil, errDamaged
	}
	return items, nil
}

// itemKey joins an item's piece of the key to those of its parents.
func itemKey(database, items, item []byte) (string, bool) {
	key := ""
	for range maxKeyPieces {
		start := u32(item[8:])
		piece, ok := between(database, start, start+uint64(binary.LittleEndian.Uint16(item[12:])))
		if key = string(piece) + key; !ok || len(key) > 1<<16 {
			break
		}
		parent := u32(item[4:])
		if parent == noParent {
			return key, isKey(key) && utf8.ValidString(key)
		}
		if item, ok = between(items, parent*itemSize, (parent+1)*itemSize); !ok {
			break
		}
	}
	return "", false
}

func between(data []byte, start, end uint64) ([]byte, bool) {
	if start > end || end > uint64(len(data)) {
		return nil, false
	}
	return data[start:end], true
}

func u32(data []byte) uint64 { return uint64(binary.LittleEndian.Uint32(data)) }

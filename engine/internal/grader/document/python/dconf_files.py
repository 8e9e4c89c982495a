"""Reads a dconf database, and spells its values as plainVariant in Go does."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from documents import NO_CHILDREN, Node, Reading, Unreadable, check_depth
from values import type_of

_FIXED_TYPES = {"b": "?", "y": "B", "n": "h", "q": "H", "i": "i", "h": "i", "u": "I", "x": "q", "t": "Q", "d": "d"}
_DCONF_ITEM = struct.Struct("<IIIHcxII")
_NO_PARENT = 0xFFFFFFFF
_MAX_KEY_PIECES = 1024


class _VariantType(NamedTuple):
    kind: str
    items: tuple["_VariantType", ...]
    align: int
    size: int  # This is 0 where values differ in size.


def _aligned(offset: int, align: int) -> int:
    return -(-offset // align) * align


def _cut_type(text: str, depth: int) -> tuple[_VariantType, str]:
    check_depth(depth)
    kind, rest = text[0], text[1:]
    if kind in _FIXED_TYPES:
        size = struct.calcsize("<" + _FIXED_TYPES[kind])
        return _VariantType(kind, (), size, size), rest
    if kind in "sogv":
        return _VariantType(kind, (), 8 if kind == "v" else 1, 0), rest
    if kind in "am":
        item, rest = _cut_type(rest, depth + 1)
        return _VariantType(kind, (item,), item.align, 0), rest
    items, size = [], 0
    while rest[0] != {"(": ")", "{": "}"}[kind]:
        item, rest = _cut_type(rest, depth + 1)
        items.append(item)
        size = _aligned(size, item.align) + item.size
    align = max((item.align for item in items), default=1)
    fixed_size = max(_aligned(size, align), 1) if all(item.size for item in items) else 0
    return _VariantType(kind, tuple(items), align, fixed_size), rest[1:]


def _offset_width(data: bytes) -> int:
    return 1 if len(data) <= 0xFF else 2 if len(data) <= 0xFFFF else 4


def _array_items(item: _VariantType, data: bytes) -> Iterator[bytes]:
    if item.size:
        yield from (data[start : start + item.size] for start in range(0, len(data), item.size))
        return
    width, start = _offset_width(data), 0
    for position in range(int.from_bytes(data[-width:], "little"), len(data), width):
        end = int.from_bytes(data[position : position + width], "little")
        yield data[_aligned(start, item.align) : end]
        start = end


def _tuple_items(reading: Reading, outer: _VariantType, data: bytes, depth: int) -> Iterator[str]:
    width, start, last = _offset_width(data), 0, len(data)
    for position, item in enumerate(outer.items, 1):
        start = _aligned(start, item.align)
        end = start + item.size if item.size else last
        if not item.size and position < len(outer.items):
            end, last = int.from_bytes(data[last - width : last], "little"), last - width
        yield _plain_value(reading, item, data[start:end], depth + 1)
        start = end


def _boxed_value(reading: Reading, data: bytes, depth: int) -> str:
    body, _, signature = data.rpartition(b"\0")
    return _plain_value(reading, _cut_type(signature.decode(), depth)[0], body, depth)


def _plain_value(reading: Reading, of: _VariantType, data: bytes, depth: int) -> str:
    # Values may share their bytes, so the size of the file is no bound.
    reading.spend_bytes(len(data) + 64)
    if of.kind in _FIXED_TYPES:
        (value,) = struct.unpack("<" + _FIXED_TYPES[of.kind], data)
        return f"{value:.15g}" if of.kind == "d" else str(value).lower()
    if of.kind in "sog" or (of.kind == "a" and of.items[0].kind == "y" and data and data.find(0) == len(data) - 1):
        return "'" + data[:-1].decode("latin-1" if of.kind == "a" else "utf-8") + "'"
    if of.kind == "v":
        return "<" + _boxed_value(reading, data, depth + 1) + ">"
    if of.kind in "({":
        return of.kind + ",".join(_tuple_items(reading, of, data, depth)) + (")" if of.kind == "(" else "}")
    (item,) = of.items
    if of.kind == "m":
        return _plain_value(reading, item, data if item.size else data[:-1], depth + 1) if data else "nothing"
    parts = _array_items(item, data)
    if item.kind == "{":
        return "{" + ",".join(":".join(_tuple_items(reading, item, part, depth)) for part in parts) + "}"
    return "[" + ",".join(_plain_value(reading, item, part, depth + 1) for part in parts) + "]"


def _dconf_keys(reading: Reading, data: bytes) -> Iterator[tuple[str, str]]:
    if not data.startswith(b"GVariant\0\0\0\0"):
        raise ValueError
    start, end = struct.unpack_from("<II", data, 16)
    bloom_words, buckets = struct.unpack_from("<II", data, start)
    table = data[start + 8 + 4 * (bloom_words % (1 << 27) + buckets) : end]
    reading.spend(len(table) // _DCONF_ITEM.size)
    items = list(_DCONF_ITEM.iter_unpack(table))
    for index, (*_, kind, value_start, value_end) in enumerate(items):
        if kind != b"v":
            continue
        pieces: list[bytes] = []
        while index != _NO_PARENT:
            _, index, key_start, key_size, *_ = items[index]
            pieces.append(data[key_start : key_start + key_size])
            reading.spend_bytes(key_size + 64)
            if len(pieces) > _MAX_KEY_PIECES:
                raise ValueError
        yield b"".join(reversed(pieces)).decode(), _boxed_value(reading, data[value_start:value_end], 0)


def read_dconf(reading: Reading, data: bytes) -> list[Node]:
    try:
        keys = dict(_dconf_keys(reading, data))
    except (ValueError, LookupError, struct.error):
        raise Unreadable("it is not a dconf database, or is damaged") from None
    return [["key", key, type_of(keys[key]), keys[key], "", "", NO_CHILDREN] for key in sorted(keys)]

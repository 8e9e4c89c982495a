"""Reads the size of a JPEG, and the size and the picture of a PNG."""

import itertools
import operator
import struct
import zlib
from collections.abc import Iterator

from documents import MAX_PIXELS, NO_CHILDREN, VALUE, Node, Reading, Unreadable, new_node
from values import digest_of

_BLOCK_SIZE = 8
_NOT_PNG = "it is not a PNG picture, or is damaged"
_GREY, _COLOUR, _PALETTE, _GREY_ALPHA, _COLOUR_ALPHA = 0, 2, 3, 4, 6
_SAMPLES = {_GREY: 1, _COLOUR: 3, _PALETTE: 1, _GREY_ALPHA: 2, _COLOUR_ALPHA: 4}
# Each pass of an interlaced picture has its first column and row, and its steps across and down.
_PASSES = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]


def _size_node(width: int, height: int) -> Node:
    return new_node("part", "size", f"{width} x {height} pixels")


def read_jpeg(data: bytes) -> list[Node]:
    offset = 2 if data.startswith(b"\xff\xd8") and data.rfind(b"\xff\xd9") >= data.rfind(b"\xff\xda") else len(data)
    while offset + 9 <= len(data) and data[offset] == 0xFF:
        if data[offset + 1] in (0xC0, 0xC1, 0xC2):
            height, width = struct.unpack_from(">HH", data, offset + 5)
            return [_size_node(width, height)]
        offset += 1 if data[offset + 1] == 0xFF else 2 + int.from_bytes(data[offset + 2 : offset + 4], "big")
    raise Unreadable("it is not a JPEG picture, or is damaged")


def read_png(reading: Reading, data: bytes) -> list[Node]:
    try:
        chunks = _png_chunks(data)
        width, height = struct.unpack_from(">II", chunks[b"IHDR"])
        size = _size_node(width, height)
        if reading.size not in ("", size[VALUE]):
            return [size]
        if width * height > MAX_PIXELS:
            raise Unreadable(f"it has more than the limit of {MAX_PIXELS} pixels")
        pixels = _png_pixels(chunks)
        picture = digest_of(pixels) + " " + _block_means(pixels, width, height).hex()
    except (ValueError, LookupError, ZeroDivisionError, struct.error, zlib.error):
        raise Unreadable(_NOT_PNG) from None
    return [size, ["part", "picture", "picture", picture, "", "", NO_CHILDREN]]


def _png_chunks(data: bytes) -> dict[bytes, bytes]:
    chunks: dict[bytes, list[bytes]] = {}
    offset = data.index(b"\x89PNG\r\n\x1a\n", 0, 8) + 8
    while b"IEND" not in chunks:
        size, kind = struct.unpack_from(">I4s", data, offset)
        body = data[offset + 8 : offset + 8 + size]
        if struct.unpack_from(">I", data, offset + 8 + size) != (zlib.crc32(kind + body),):
            raise ValueError
        chunks.setdefault(kind, []).append(body)
        offset += size + 12
    return {kind: b"".join(bodies) for kind, bodies in chunks.items()}


def _png_pixels(chunks: dict[bytes, bytes]) -> bytes:
    """Give four bytes for each pixel: red, green, blue and alpha."""
    width, height, depth, kind, _, _, interlaced = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    bits = depth * _SAMPLES[kind]
    stream = zlib.decompressobj().decompress(chunks[b"IDAT"], (width * bits // 8 + 16) * height)
    pixels, offset = bytearray(4 * width * height), 0
    for left, top, across, down in _PASSES if interlaced else [(0, 0, 1, 1)]:
        count = len(range(left, width, across))
        above = bytes(-(-count * bits // 8))
        for y in range(top, height if count else 0, down):
            line = stream[offset + 1 : offset + 1 + len(above)]
            if len(line) != len(above):
                raise ValueError
            above, offset = _unfiltered(stream[offset], line, above, max(bits // 8, 1)), offset + 1 + len(line)
            for channel, values in enumerate(_channels(above, count, depth, kind, chunks)):
                pixels[4 * (y * width + left) + channel : 4 * (y + 1) * width : 4 * across] = values
    return bytes(pixels)


def _unfiltered(method: int, line: bytes, above: bytes, step: int) -> bytes:
    if method == 0:
        return line
    if method in (2, 4) and line.count(0) == len(line):
        return above
    if method == 2:
        return bytes(map((255).__and__, map(operator.add, line, above)))
    row = bytearray(line)
    for start in range(step):
        own, upper = line[start::step], above[start::step]
        sums = itertools.accumulate(own) if method == 1 else {3: _averaged, 4: _paeth}[method](own, upper)
        row[start::step] = bytes(map((255).__and__, sums))
    return bytes(row)


def _averaged(own: bytes, upper: bytes) -> Iterator[int]:
    left = 0
    for value, up in zip(own, upper, strict=True):
        left = (value + (left + up) // 2) & 255
        yield left


def _paeth(own: bytes, upper: bytes) -> Iterator[int]:
    left = corner = 0
    for value, up in zip(own, upper, strict=True):
        if up != corner:
            from_left, from_up, from_corner = abs(up - corner), abs(left - corner), abs(left + up - 2 * corner)
            if from_left > from_up or from_left > from_corner:
                left = up if from_up <= from_corner else corner
        left, corner = (value + left) & 255, up
        yield left


def _channels(row: bytes, count: int, depth: int, kind: int, chunks: dict[bytes, bytes]) -> list[bytes]:
    transparent, samples = chunks.get(b"tRNS", b""), _SAMPLES[kind]
    if depth < 8:
        row = bytes(byte >> shift & (1 << depth) - 1 for byte in row for shift in range(8 - depth, -1, -depth))[:count]
    if kind == _PALETTE:
        tables = [chunks[b"PLTE"][channel::3].ljust(256, b"\0") for channel in range(3)]
        return [row.translate(table) for table in (*tables, transparent.ljust(256, b"\xff"))]
    size = 2 if depth == 16 else 1
    planes = [row[sample * size :: samples * size] for sample in range(samples)]
    if kind in (_GREY, _COLOUR):
        key, step = transparent if size == 2 else transparent[1::2], samples * size
        keyed = (0 if row[start : start + step] == key else 255 for start in range(0, len(row), step))
        planes.append(bytes(keyed) if transparent else b"\xff" * count)
    if depth < 8:
        planes[0] = bytes(value * 255 // ((1 << depth) - 1) for value in row)
    return planes if len(planes) == 4 else [planes[0]] * 3 + planes[1:]


def _block_means(pixels: bytes, width: int, height: int) -> bytes:
    def edges(size: int) -> list[tuple[int, int]]:
        return list(itertools.pairwise([*range(0, max(size - _BLOCK_SIZE + 1, 1), _BLOCK_SIZE), size]))

    columns, means = edges(width), bytearray()
    for top, bottom in edges(height):
        band = pixels[4 * top * width : 4 * bottom * width]
        alpha, totals = band[3::4], []
        for channel in range(3):
            plane = band[channel::4]
            if alpha.count(255) < len(alpha):
                plane = bytes(255 - (255 - value) * cover // 255 for value, cover in zip(plane, alpha, strict=True))
            lines = (plane[start : start + width] for start in range(0, len(plane), width))
            totals.append(list(map(sum, zip(*lines, strict=True))))
        means.extend(sum(total[a:b]) // ((b - a) * (bottom - top)) for a, b in columns for total in totals)
    return bytes(means)

"""Reads the number and the sizes of a PDF file's pages."""

import re
from collections.abc import Iterator

from documents import Node, Reading, Unreadable, check_depth, new_node
from values import amount, millimetres, pick, whole

_NOT_PDF = "it is not a PDF file, or is damaged"


def _pdf_entry(body: str, pattern: str) -> str:
    found = re.search(pattern, body, re.ASCII)
    return found[1] if found else ""


def _pdf_objects(reading: Reading, text: str) -> dict[str, str]:
    objects, offset = {}, 0
    start = re.compile(r"([0-9]{1,10})\s+[0-9]{1,5}\s+obj\b", re.ASCII)
    while found := start.search(text, offset):
        reading.spend(1)
        offset = text.find("endobj", found.end()) % (len(text) + 1)
        head, _, stream = text[found.end() : offset].partition("stream")
        objects[found[1]] = head
        if "/ObjStm" in head:
            objects.update(_packed_objects(reading, head, stream.lstrip("\r\n")))
    return objects


def _packed_objects(reading: Reading, head: str, stream: str) -> Iterator[tuple[str, str]]:
    if "/FlateDecode" in head:
        stream = reading.inflate(stream.encode("latin-1"), "it is encrypted, or is damaged").decode("latin-1")
    first = whole(_pdf_entry(head, r"/First\s+([0-9]+)"))
    index, body = stream[:first].split(), stream[first:]
    reading.spend(len(index))
    for i in range(0, len(index) - 1, 2):
        yield index[i], body[whole(index[i + 1]) : whole(index[i + 3]) if i + 3 < len(index) else None]


def read_pdf(reading: Reading, data: bytes) -> list[Node]:
    if not data.startswith(b"%PDF-") or b"%%EOF" not in data[-1024:]:
        raise Unreadable(_NOT_PDF)
    text = data.decode("latin-1")
    objects = _pdf_objects(reading, text)
    seen: set[str] = set()

    def array(body: str, name: str) -> str:
        referred = objects.get(_pdf_entry(body, name + r"\s+([0-9]+)\s+[0-9]+\s+R"), "")
        return _pdf_entry(body, name + r"\s*\[([^\]]*)\]") + _pdf_entry(referred, r"\[([^\]]*)\]")

    def pages(number: str, box: str, rotation: str, depth: int) -> Iterator[Node]:
        check_depth(depth)
        body = objects.get(number)
        if not body or number in seen:
            raise Unreadable(_NOT_PDF)
        seen.add(number)
        box, rotation = array(body, "/MediaBox") or box, _pdf_entry(body, r"/Rotate\s+-?([0-9]+)") or rotation
        if "/Kids" in body:
            for kid in array(body, "/Kids").replace("R", " ").split()[::2]:
                yield from pages(kid, box, rotation, depth + 1)
            return
        corners = [amount(pick(box.split(), i, "")) for i in range(4)]
        width, height = millimetres(corners[2] - corners[0]), millimetres(corners[3] - corners[1])
        if whole(rotation) % 180 == 90:
            width, height = height, width
        yield new_node("page", look={"page width": width, "page height": height})

    root = _pdf_entry(text[max(text.rfind("/Root"), 0) :], r"/Root\s+([0-9]+)")
    return list(pages(_pdf_entry(objects.get(root, ""), r"/Pages\s+([0-9]+)"), "", "", 0))

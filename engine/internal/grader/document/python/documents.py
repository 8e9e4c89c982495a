"""The tree that every format is read into. Each file here is the twin of the Go file of its name, one folder up."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn

# A node is a plain list, which is quick to make and to compare, and is what JSON gives.
Node = list[Any]
KIND, NAME, TYPE, VALUE, FORMULA, FORMAT, CHILDREN = range(7)
NO_CHILDREN: list[Node] = []
AS_STYLED = "as styled"

MAX_INFLATED_BYTES = 128 << 20
MAX_PLACES = 4_000_000
MAX_ELEMENTS = 1_000_000
MAX_LEVELS = 100
MAX_PIXELS = 40_000_000


class Unreadable(Exception):
    """The reason that a file cannot be read."""


def lacks_part() -> NoReturn:
    raise Unreadable("it lacks a part that its format needs")


def check_depth(depth: int) -> None:
    if depth > MAX_LEVELS:
        raise Unreadable(f"it is nested deeper than the limit of {MAX_LEVELS} levels")


class Properties(dict[str, str]):
    """A format in the making. An empty value is the default."""

    def __missing__(self, name: str) -> str:
        return ""

    def plus(self, other: Mapping[str, str]) -> "Properties":
        return Properties({**self, **other})


def pack(properties: Mapping[str, str]) -> str:
    return "\n".join(name + "=" + value.replace("\n", " ") for name, value in sorted(properties.items()) if value)


def unpack(packed: str) -> Properties:
    return Properties(line.partition("=")[::2] for line in packed.split("\n") if "=" in line)


def new_node(
    kind: str, name: str = "", value: str = "", look: Mapping[str, str] | None = None, children: Iterable[Node] = ()
) -> Node:
    return [kind, name, "", value, "", pack(look) if look else "", list(children)]


def fact(name: str, value: str) -> Node | None:
    return new_node("part", name, value) if value else None


def present(*nodes: Node | None) -> list[Node]:
    return [node for node in nodes if node]


def segment(name: str) -> str:
    return "/" + name.replace("~", "~0").replace("/", "~1")


def by_name(nodes: Mapping[str, Node | None]) -> list[Node]:
    return present(*(nodes[name] for name in sorted(nodes)))


def address_of(parent: str, child: Node, position: int) -> str:
    kind: str = child[KIND]
    label: str = child[NAME]
    if kind == "sheet":
        return label + "!"
    if kind == "cell":
        before, _, row = parent.rpartition("row ")
        return before + label + row
    if label.startswith("/"):
        return parent + label
    if not label and kind == "item":
        return f"{parent}/{position - 1}"
    if not label and kind.startswith("<"):
        return f"{parent}/{kind.strip('<>')}[{position}]"
    return below(parent, label or f"{kind} {position}")


def below(parent: str, label: str) -> str:
    return parent + label if not parent or parent.endswith("!") else f"{parent}, {label}"


class Reading:
    """The work on one file."""

    def __init__(self, require: Sequence[str] = (), max_places: int = 0, size: str = "", wal: bytes = b"") -> None:
        self.require, self.size, self.wal = require, size, wal
        self.max_places = min(max_places or MAX_PLACES, MAX_PLACES)
        self.places = self.inflated = 0

    def spend(self, places: int) -> None:
        self.places += places
        if self.places > self.max_places:
            raise Unreadable(f"it has more than the limit of {self.max_places} cells, lines or values")

    def spend_bytes(self, size: int) -> None:
        self.inflated += size
        if self.inflated > MAX_INFLATED_BYTES:
            raise Unreadable(f"it inflates to more than the limit of {MAX_INFLATED_BYTES >> 20} MiB")

    def inflate(self, data: bytes, damaged: str) -> bytes:
        """Unpack gzip or zlib."""
        # The first pass keeps nothing, so that a bomb costs no memory.
        stream, pending = zlib.decompressobj(wbits=47), data
        try:
            while not stream.eof:
                piece, pending = stream.decompress(pending, 4 << 20), stream.unconsumed_tail
                if not piece and not stream.eof:
                    raise Unreadable(damaged)
                self.spend_bytes(len(piece))
        except zlib.error:
            raise Unreadable(damaged) from None
        return zlib.decompressobj(wbits=47).decompress(data)

    def without_blank_end(self, nodes: list[Node]) -> list[Node]:
        while nodes and "blank_lines" not in self.require:
            last = nodes[-1]
            if last[KIND] not in ("line", "row", "paragraph") or last[CHILDREN] or last[VALUE].strip(" \t"):
                break
            nodes.pop()
        return nodes

"""Reads the members of zip files, and finds the parts of Office files."""

import contextlib
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element

from documents import Node, Reading, Unreadable, fact, lacks_part, new_node, present
from markup import ABSENT, NOT_XML, Visitors, at, content, contents, parse_list, parse_xml
from values import digest_of, when, words

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError, OverflowError)


class Relation(NamedTuple):
    id: str
    kind: str
    target: str


class Relations(list[Relation]):
    def by_id(self, wanted: str) -> str:
        return next((relation.target for relation in self if relation.id == wanted), "")

    def of_kind(self, kind: str) -> list[str]:
        return [relation.target for relation in self if relation.kind == kind]

    def one(self, kind: str) -> str:
        return next(iter(self.of_kind(kind)), "")


class Archive:
    def __init__(self, reading: Reading, data: bytes) -> None:
        try:
            self.file = zipfile.ZipFile(io.BytesIO(data))
        except _ZIP_ERRORS:
            raise Unreadable("it is not a zip archive, or is damaged") from None
        self.reading = reading
        self.members = {info.filename: info for info in self.file.infolist() if not info.filename.endswith("/")}
        self.parsed: dict[str, Element] = {}
        self.digests: dict[str, str] = {}

    @contextlib.contextmanager
    def _stream(self, name: str, damaged: str) -> Iterator[IO[bytes]]:
        info = self.members.get(name) or lacks_part()
        self.reading.spend_bytes(info.file_size)
        # The other methods inflate without a bound, and Go has none of them.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(f"its member {name} is damaged")
        try:
            with self.file.open(info) as stream:
                yield stream
        except _ZIP_ERRORS:
            raise Unreadable(damaged) from None

    def part(self, name: str) -> Element:
        if name not in self.parsed and name in self.members:
            self.parsed[name] = self.required(name)
        return self.parsed.get(name, ABSENT)

    def required(self, name: str, streamed: Visitors | None = None) -> Element:
        with self._stream(name, NOT_XML) as stream:
            return parse_xml(stream, streamed)

    def required_list(self, name: str, path: str, visit: Callable[[Element], None]) -> Element:
        with self._stream(name, NOT_XML) as stream:
            return parse_list(stream, path, visit)

    def digest(self, name: str) -> str:
        if name in self.members and name not in self.digests:
            with self._stream(name, f"its member {name} is damaged") as stream:
                self.digests[name] = digest_of(stream.read(self.members[name].file_size + 1))
        return self.digests.get(name, name)

    def relations_of(self, part: str) -> Relations:
        folder = part[: part.rfind("/") + 1]
        relations = Relations()
        for entry in self.part(f"{folder}_rels/{part[len(folder) :]}.rels").findall("Relationship"):
            target = entry.get("Target", "")
            if entry.get("TargetMode") != "External":
                target = posixpath.normpath("/" + when(not target.startswith("/"), folder) + target).lstrip("/")
            relations.append(Relation(entry.get("Id", ""), entry.get("Type", "").rpartition("/")[2], target))
        return relations

    def metadata(self, properties: Element, author_tag: str) -> list[Node]:
        keywords = contents([*properties.findall("keyword"), *properties.findall("keywords")], " ")
        return present(
            *(fact(name, content(at(properties, name))) for name in ("title", "subject", "description")),
            fact("keywords", words(*re.split("[ ,;]", keywords))),
            fact("author", when("metadata" in self.reading.require, content(at(properties, author_tag)))),
        )

    def office_metadata(self) -> list[Node]:
        return self.metadata(self.part(self.relations_of("").one("core-properties")), "creator")


def read_zip(reading: Reading, data: bytes) -> list[Node]:
    archive = Archive(reading, data)
    reading.spend(len(archive.members))
    return [new_node("member", "/" + name, archive.digest(name)) for name in sorted(archive.members)]

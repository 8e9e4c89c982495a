"""Parses XML within the limits, into elements whose names have no prefixes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import IO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser, XMLPullParser

from documents import MAX_ELEMENTS, Unreadable, check_depth

# This stands for an element that is not there, so that a reader can look further without asking.
ABSENT = Element("")
NOT_XML = "it is not well-formed XML, or is damaged"
Visitors = Mapping[str, Callable[[Element], None]]
_TO_SPACES = str.maketrans("\n\t\r", "   ")


class _LocalNames(dict[str, str]):
    def __missing__(self, name: str) -> str:
        space, _, local = name.rpartition("}")
        prefix = "r:" if space.endswith("/relationships") else "calcext:" if space.endswith("calcext:1.0") else ""
        self[name] = prefix + local
        return self[name]


class _Tags(dict[str, str]):
    def __missing__(self, name: str) -> str:
        self[name] = name.rpartition("}")[2]
        return self[name]


def one_line(text: str) -> str:
    return text if text.isprintable() else text.translate(_TO_SPACES)


_TAGS, _ATTRIBUTE_NAMES = _Tags(), _LocalNames()


def _localise(element: Element) -> None:
    element.tag = _TAGS[element.tag]
    if element.keys():
        element.attrib = {_ATTRIBUTE_NAMES[name]: one_line(value) for name, value in element.items()}


def localised(element: Element, depth: int = 1) -> Element:
    """Take the prefixes off all names at and below an element."""
    check_depth(depth)
    _localise(element)
    for child in element:
        localised(child, depth + 1)
    return element


def check_size(elements: int) -> None:
    if elements > MAX_ELEMENTS:
        raise Unreadable(f"it has more than the limit of {MAX_ELEMENTS} XML elements")


def _chunks(source: IO[bytes], has_root: Callable[[], bool]) -> Iterator[bytes]:
    """Yield a file in pieces, and then an empty one."""
    while chunk := source.read(1 << 16):
        if not has_root() and b"<!ENTITY" in chunk:
            raise Unreadable("it defines XML entities")
        yield chunk
    yield b""


def parse_xml(source: IO[bytes], streamed: Visitors | None = None) -> Element:
    """Give the root. Each element with a streamed tag is visited once it is complete, and then emptied."""
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    element, held, visitors = ABSENT, 0, streamed or {}
    held_before: list[int] = []
    try:
        for chunk in _chunks(source, lambda: bool(held_before)):
            parser.feed(chunk) if chunk else parser.close()
            events: Iterable[tuple[str, Element]] = parser.read_events()  # type: ignore[assignment]
            for event, element in events:
                if event == "start":
                    held += 1
                    held_before.append(held)
                    check_depth(len(held_before))
                    continue
                before = held_before.pop()
                _localise(element)
                if element.tag in visitors:
                    visitors[element.tag](element)
                    element.clear()
                    held = before
            check_size(held)
    except (ParseError, LookupError, ValueError):
        raise Unreadable(NOT_XML) from None
    return element


def parse_list(source: IO[bytes], path: str, visit: Callable[[Element], None]) -> Element:
    """Parse a file that is mostly one long list, such as a sheet's rows, about twice as fast as parse_xml.

    The children of the element at the path are visited and dropped. Their names keep their prefixes, since
    no Python code runs for each element.
    """
    builder = TreeBuilder()
    # The builder shows its tree only at the end, unless the tree grows below an element that we hold.
    top, parser, held = builder.start("top", {}), XMLParser(target=builder), 0
    try:
        for chunk in _chunks(source, lambda: len(top) > 0):
            parser.feed(chunk) if chunk else parser.close()
            members = at(top, path)
            complete = members[: -1 if chunk else None]
            for member in complete:
                visit(member)
            del members[: len(complete)]
            held = 0 if complete else held + chunk.count(b"<") - chunk.count(b"</")
            check_size(held)
    except (ParseError, LookupError, ValueError):
        raise Unreadable(NOT_XML) from None
    return localised(top[0])


def at(element: Element, path: str) -> Element:
    found = element.find(path)
    return ABSENT if found is None else found


def has(element: Element, path: str) -> bool:
    return element.find(path) is not None


def attribute(element: Element, path: str, name: str) -> str:
    return at(element, path).get(name, "")


def val(element: Element, path: str) -> str:
    return at(element, path).get("val", "")


def first_with(element: Element, tag: str) -> Element:
    return next(element.iter(tag), ABSENT)


def either(*elements: Element) -> Element:
    return next((element for element in elements if element is not ABSENT), ABSENT)


def content(element: Element) -> str:
    return "".join(element.itertext())


def contents(elements: Iterable[Element], separator: str) -> str:
    return separator.join(map(content, elements))


class Index(dict[str, Element]):
    def __missing__(self, key: str) -> Element:
        return ABSENT


def by_attribute(elements: Iterable[Element], name: str) -> Index:
    return Index((element.get(name, ""), element) for element in elements)

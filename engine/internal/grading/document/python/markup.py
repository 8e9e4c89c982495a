"""Parses XML within the limits, into elements whose names have no prefixes."""

from collections.abc import Callable, Iterable, Mapping
from typing import IO
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from documents import MAX_ELEMENTS, MAX_LEVELS, Unreadable, check_depth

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


def parse_xml(source: IO[bytes], streamed: Visitors | None = None, plain_tag: str = "") -> Element:
    """Give the root. Each element with a streamed tag is visited once it is complete, and then emptied.

    The attributes of elements with the plain tag are left as they are, which is quicker.
    """
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    tags, names, visitors = _Tags(), _LocalNames(), streamed or {}
    element, held, held_before = ABSENT, 0, []
    try:
        while True:
            chunk = source.read(1 << 16)
            if element is ABSENT and b"<!ENTITY" in chunk:
                raise Unreadable("it defines XML entities")
            parser.feed(chunk) if chunk else parser.close()
            events: Iterable[tuple[str, Element]] = parser.read_events()  # type: ignore[assignment]
            for event, element in events:
                if event == "start":
                    held += 1
                    held_before.append(held)
                    if len(held_before) > MAX_LEVELS:
                        check_depth(len(held_before))
                    continue
                before = held_before.pop()
                tag = element.tag = tags[element.tag]
                if tag != plain_tag and element.keys():
                    element.attrib = {names[name]: one_line(value) for name, value in element.items()}
                if tag in visitors:
                    visitors[tag](element)
                    element.clear()
                    held = before
            if held > MAX_ELEMENTS:
                raise Unreadable(f"it has more than the limit of {MAX_ELEMENTS} XML elements")
            if not chunk:
                return element
    except (ParseError, LookupError, ValueError):
        raise Unreadable(NOT_XML) from None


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

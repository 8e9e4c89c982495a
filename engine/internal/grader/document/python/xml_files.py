"""Reads XML files that stand by themselves."""

import io
import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from documents import (
    Node,
    Properties,
    Reading,
    new_node,
)
from lenient import lenient_text
from markup import parse_xml
from values import when


def loose_xml(data: bytes) -> Element:
    text, _ = lenient_text(data)
    declaration = re.match(r"(?a)\s*<\?xml[^>]*>", text[:200])
    return parse_xml(io.BytesIO(text[declaration.end() if declaration else 0 :].encode()))


def read_xml(reading: Reading, data: bytes) -> list[Node]:
    return [xml_node(reading, loose_xml(data), lambda element: element.attrib, lambda _: False)]


def xml_node(
    reading: Reading,
    element: Element,
    attributes_of: Callable[[Element], dict[str, str]],
    skips: Callable[[Element], bool],
) -> Node:
    def text_node(text: str | None) -> list[Node]:
        return [new_node("text", "", text)] if text and text.strip(" \t\r\n") else []

    attributes = attributes_of(element)
    reading.spend(1 + len(attributes))
    children = [new_node("attribute", "/@" + name, attributes[name]) for name in sorted(attributes)]
    if len(element) == 0:
        return new_node(f"<{element.tag}>", "", when(text_node(element.text), element.text or ""), None, children)
    children += text_node(element.text)
    for child in element:
        if not skips(child):
            children.append(xml_node(reading, child, attributes_of, skips))
        children += text_node(child.tail)
    return new_node(f"<{element.tag}>", children=children)


def declarations(style: str) -> Properties:
    pairs = (declaration.partition(":") for declaration in style.split(";"))
    return Properties((name.strip(" "), value.strip(" ")) for name, colon, value in pairs if colon)

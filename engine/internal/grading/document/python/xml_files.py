"""Reads XML files that stand by themselves: settings, drawings and AbiWord's documents."""

import io
import re
from collections import Counter
from collections.abc import Callable
from xml.etree.ElementTree import Element

from documents import (
    CHILDREN,
    NAME,
    TYPE,
    VALUE,
    Node,
    Properties,
    Reading,
    by_name,
    fact,
    lacks_part,
    new_node,
    present,
)
from lenient import lenient_text
from markup import at, by_attribute, content, parse_xml
from paragraphs import ParagraphParts, container
from values import digest_of, hex_colour, type_of, unless, when, words

_SVG_BOOKKEEPING = "style version docname nodetypes export-filename export-xdpi export-ydpi collect space".split()


def _loose_xml(data: bytes) -> Element:
    text, _ = lenient_text(data)
    declaration = re.match(r"(?a)\s*<\?xml[^>]*>", text[:200])
    return parse_xml(io.BytesIO(text[declaration.end() if declaration else 0 :].encode()))


def read_xml(reading: Reading, data: bytes) -> list[Node]:
    return [_xml_node(reading, _loose_xml(data), lambda element: element.attrib, lambda _: False)]


def _xml_node(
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
            children.append(_xml_node(reading, child, attributes_of, skips))
        children += text_node(child.tail)
    return new_node(f"<{element.tag}>", children=children)


def _declarations(style: str) -> Properties:
    pairs = (declaration.partition(":") for declaration in style.split(";"))
    return Properties((name.strip(" "), value.strip(" ")) for name, colon, value in pairs if colon)


def read_svg(reading: Reading, data: bytes) -> list[Node]:
    root = _loose_xml(data)
    generated: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for element in root.iter():
        counts[element.tag] += 1
        name = element.get("id", "")
        if name.startswith(element.tag) and re.fullmatch("[0-9-]+", name[len(element.tag) :]):
            generated["#" + name] = f"#{element.tag}[{counts[element.tag]}]"

    def respelt(value: str) -> str:
        if len(value) == 7 and value[0] == "#" and hex_colour(value):
            return hex_colour(value)
        return re.sub(r"(?a)#[\w-]+", lambda found: generated.get(found[0], found[0]), value)

    def attributes_of(element: Element) -> dict[str, str]:
        return {
            name: respelt(value)
            for name, value in {**element.attrib, **_declarations(element.get("style", ""))}.items()
            if name not in _SVG_BOOKKEEPING and not (name == "id" and "#" + value in generated)
        }

    def skips(element: Element) -> bool:
        return element.tag in ("namedview", "metadata") or (element.tag == "defs" and len(element) == 0)

    return [_with_numbers(_xml_node(reading, root, attributes_of, skips))]


def _with_numbers(node: Node) -> Node:
    if node[NAME]:
        node[TYPE] = type_of(node[VALUE])
    for child in node[CHILDREN]:
        _with_numbers(child)
    return node


def _abiword_format(element: Element) -> Properties:
    declared = _declarations(element.get("props", "")).items()
    return Properties((name, value) for name, value in declared if name != "lang" and value not in ("normal", "none"))


def read_abiword(reading: Reading, data: bytes) -> list[Node]:
    if b"<abiword" not in data:
        lacks_part()
    root = _loose_xml(data)
    pictures = by_attribute(root.findall("data/d"), "name")

    def inline(element: Element, look: Properties, parts: ParagraphParts) -> None:
        parts.add(element.text, look)
        for child in element:
            if child.tag in ("c", "a", "ann"):
                link = {"link": words(look["link"], child.get("href", ""))}
                inline(child, look.plus(_abiword_format(child)).plus(link), parts)
            elif child.tag == "image":
                encoded = content(pictures[child.get("dataid", "")]).encode()
                parts.objects.append(new_node("picture", "", digest_of(encoded)))
            elif child.tag in ("foot", "endnote", "annotate"):
                parts.objects.append(new_node("note", children=blocks(child)))
            else:
                field = "{" + child.get("type", "") + "}"
                parts.add({"field": field, "br": "\n", "pbr": "\f"}.get(child.tag), look)
            parts.add(child.tail, look)

    def block(element: Element) -> Node:
        if element.tag != "p":
            return new_node(element.tag.replace("cell", "table cell", 1), children=blocks(element))
        parts = ParagraphParts()
        inline(element, Properties(), parts)
        style = {"style": unless(element.get("style", ""), "Normal")}
        return parts.paragraph(reading, _abiword_format(element).plus(style))

    def blocks(parent: Element) -> list[Node]:
        return reading.without_blank_end([block(element) for element in parent])

    nodes, others = [], {}
    for section in root.findall("section"):
        if kind := section.get("type"):
            others[kind] = container(kind, blocks(section))
        else:
            nodes += blocks(section)
    page = at(root, "pagesize")
    return nodes + by_name(others) + present(fact("page", words(page.get("pagetype", ""), page.get("orientation", ""))))

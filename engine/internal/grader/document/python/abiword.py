"""Reads AbiWord's documents."""

from xml.etree.ElementTree import Element

from documents import (
    Node,
    Properties,
    Reading,
    by_name,
    fact,
    lacks_part,
    new_node,
    present,
)
from markup import at, by_attribute, content
from paragraphs import ParagraphParts, container
from values import digest_of, unless, words
from xml_files import declarations, loose_xml


def _abiword_format(element: Element) -> Properties:
    declared = declarations(element.get("props", "")).items()
    return Properties((name, value) for name, value in declared if name != "lang" and value not in ("normal", "none"))


def read_abiword(reading: Reading, data: bytes) -> list[Node]:
    if b"<abiword" not in data:
        lacks_part()
    root = loose_xml(data)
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

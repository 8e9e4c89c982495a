"""Reads Word documents."""

import itertools
from xml.etree.ElementTree import Element

from archives import Archive
from documents import (
    FORMAT,
    VALUE,
    Node,
    Properties,
    Reading,
    fact,
    lacks_part,
    new_node,
    pack,
    present,
    unpack,
)
from docx_styles import TWIPS_PER_POINT, DocxStyles
from docx_tables import docx_table
from drawingml import Theme, cropped, drawing_text, emu_millimetres, is_switched_on, office_chart
from markup import ABSENT, at, attribute, by_attribute, either, first_with, val
from paragraphs import SPACES, ParagraphParts, container, without_blank_page_ends
from values import SIDES, amount, flag, hex_colour, millimetres, unless, when, whole, words

_RECOMPUTED_FIELDS = "PAGE NUMPAGES DATE TIME SAVEDATE FILENAME NUMWORDS PAGEREF".split()
_DOCX_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011", "sym": "\ufffd"}
_TRACKED = {"ins": "inserted", "moveTo": "inserted", "del": "deleted", "moveFrom": "deleted"}


class _DocxField:
    instruction = ""
    in_result = False


def _recomputed(instruction: str) -> str:
    name = [*instruction.split(), ""][0].upper()
    return when(name in _RECOMPUTED_FIELDS, "{" + name + "}")


def _twip_millimetres(written: str) -> str:
    return millimetres(amount(written) / TWIPS_PER_POINT)


def _docx_page(name: str, section: Element) -> Node:
    look = {"margin " + side: _twip_millimetres(attribute(section, "pgMar", side)) for side in SIDES}
    look["page width"] = _twip_millimetres(attribute(section, "pgSz", "w"))
    look["page height"] = _twip_millimetres(attribute(section, "pgSz", "h"))
    look["columns"] = unless(attribute(section, "cols", "num"), "1")
    look["border"] = flag(unless(val(section, "pgBorders/top"), "nil", "none"))
    look["line numbers"] = flag(whole(attribute(section, "lnNumType", "countBy")))
    look["own first page"] = flag(is_switched_on(at(section, "titlePg")))
    return new_node("part", name, "", look)


def read_docx(reading: Reading, data: bytes) -> list[Node]:
    return DocxFile(reading, data).read()


class DocxFile(Archive):
    def read(self) -> list[Node]:
        main = self.relations_of("").one("officeDocument")
        root, related = self.required(main), self.relations_of(main)
        body = at(root, "body")
        if body is ABSENT:
            lacks_part()
        styles, numbering, theme = (self.part(related.one(kind)) for kind in ("styles", "numbering", "theme"))
        self.styles = DocxStyles(styles, numbering, Theme(theme))
        self.notes = {
            kind + "Reference": by_attribute(self.part(related.one(kind + "s")).findall(kind), "id")
            for kind in ("footnote", "endnote", "comment")
        }
        self.related, self.table_style = related, ""
        self.fields: list[_DocxField] = []
        colour = unless(hex_colour(attribute(root, "background", "color")), "#ffffff")
        nodes = self._blocks(body) + present(fact("page colour", colour))
        has_even_pages = is_switched_on(at(self.part(related.one("settings")), "evenAndOddHeaders"))
        for number, section in enumerate(body.iter("sectPr"), 1):
            suffix = when(number > 1, f" {number}")
            nodes.append(_docx_page("page" + suffix, section))
            is_used = {"default": True, "first": is_switched_on(at(section, "titlePg")), "even": has_even_pages}
            for tag in ("header", "footer"):
                references = by_attribute(section.findall(tag + "Reference"), "type")
                for kind in filter(is_used.get, is_used):
                    part = related.by_id(references[kind].get("r:id", ""))
                    self.related = self.relations_of(part)
                    name = words(unless(kind, "default"), tag) + suffix
                    nodes += present(container(name, self._blocks(self.part(part))))
        if "view" in self.reading.require:
            nodes += present(fact("zoom", attribute(self.part(related.one("settings")), "zoom", "percent")))
        return nodes + self.office_metadata()

    def _blocks(self, parent: Element) -> list[Node]:
        nodes = self._all_blocks(parent)
        for before, node in itertools.pairwise(nodes):
            if before[VALUE].endswith("\f"):
                before[VALUE], node[FORMAT] = (
                    before[VALUE][:-1],
                    pack(unpack(node[FORMAT]).plus({"page break": "before"})),
                )
        return without_blank_page_ends(self.reading, nodes)

    def _all_blocks(self, parent: Element) -> list[Node]:
        nodes = []
        for element in parent:
            if element.tag == "p":
                look, characters = self.styles.paragraph_format(at(element, "pPr"), self.table_style)
                parts = ParagraphParts()
                self._inline(element, characters, parts)
                nodes.append(parts.paragraph(self.reading, look))
            elif element.tag == "tbl":
                nodes.append(self._table(element))
            elif element.tag in ("sdt", "sdtContent", "customXml", "ins"):
                nodes += self._all_blocks(element)
        return nodes

    def _table(self, table: Element) -> Node:
        outer, self.table_style = self.table_style, val(table, "tblPr/tblStyle")
        node = docx_table(self.reading, table, self.styles.chain(self.table_style), self._blocks)
        self.table_style = outer
        return node

    def _inline(self, parent: Element, look: Properties, parts: ParagraphParts) -> None:
        for element in parent:
            tag = element.tag
            if tag == "r":
                self._run(element, self.styles.run_format(look, at(element, "rPr")), parts)
            elif tag == "hyperlink":
                anchor = element.get("anchor", "")
                link = words(self.related.by_id(element.get("r:id", "")), when(not anchor.startswith("_"), anchor))
                self._inline(element, look.plus({"link": link}), parts)
            elif tag == "fldSimple" and (field := _recomputed(element.get("instr", ""))):
                parts.add(field, self.styles.run_format(look, at(element, "r/rPr")))
            elif tag in _TRACKED:
                self._inline(element, look.plus({"tracked": _TRACKED[tag]}), parts)
            elif tag == "bookmarkStart" and not element.get("name", "").startswith("_"):
                parts.objects.append(new_node("bookmark", "", element.get("name", "")))
            elif tag in ("oMath", "oMathPara"):
                parts.objects.append(new_node("equation", "", drawing_text(element)))
            elif tag in ("fldSimple", "sdt", "sdtContent", "smartTag", "customXml"):
                self._inline(element, look, parts)

    def _run(self, run: Element, look: Properties, parts: ParagraphParts) -> None:
        for element in run:
            tag, mark, field = element.tag, element.get("fldCharType"), self.fields[-1] if self.fields else None
            if mark == "begin":
                self.fields.append(_DocxField())
            elif mark and field:
                parts.add(when(not field.in_result, _recomputed(field.instruction)), look)
                field.in_result = True
                if mark == "end":
                    self.fields.pop()
            elif tag == "instrText" and field:
                field.instruction += element.text or ""
            elif field and _recomputed(field.instruction):
                continue
            elif tag in ("t", "delText"):
                parts.add(element.text, look)
            elif tag == "br" and element.get("type") == "page":
                parts.add("\f", look)
            elif tag in self.notes:
                lines = [drawing_text(line) for line in self.notes[tag][element.get("id", "")].iter("p")]
                self.reading.spend(1 + len(lines))
                parts.objects.append(new_node(tag.removesuffix("Reference"), "", "\n".join(lines).strip(SPACES)))
            elif tag in ("drawing", "pict", "object", "AlternateContent"):
                parts.objects.append(self._drawing(either(at(element, "Choice"), element)))
            else:
                parts.add(_DOCX_CHARACTERS.get(tag), look)

    def _drawing(self, element: Element) -> Node:
        self.reading.spend(1)
        if (chart := first_with(element, "chart")) is not ABSENT:
            return office_chart(self, self.related.by_id(chart.get("r:id", "")))
        extent = first_with(element, "extent")
        look = {"width": emu_millimetres(extent.get("cx")), "height": emu_millimetres(extent.get("cy"))}
        for setting in first_with(element, "anchor"):
            if setting.tag.startswith("wrap"):
                look["wrap"] = setting.tag.removeprefix("wrap").lower()
        look["cropped"] = cropped(first_with(element, "srcRect"))
        look["description"] = first_with(element, "docPr").get("descr", "")
        if picture := first_with(element, "blip").get("r:embed") or first_with(element, "imagedata").get("r:id"):
            return new_node("picture", "", self.digest(self.related.by_id(picture)), look)
        look["height"] = when(first_with(element, "spAutoFit") is ABSENT, look["height"])
        outline = first_with(element, "prstGeom").get("prst", "")
        return new_node("shape", "", outline, look, self._blocks(first_with(element, "txbxContent")))

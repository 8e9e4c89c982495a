"""Reads PowerPoint presentations."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from archives import Archive
from documents import AS_STYLED, Node, Properties, Reading, lacks_part, new_node, present
from drawingml import EMU_PER_POINT, Theme, cropped, emu_millimetres, office_chart
from markup import ABSENT, at, attribute, content, contents, either, first_with, has, val
from paragraphs import ParagraphParts, alignment, arrows, container, flips, line_kind, percent, plain_text, slide_parts
from values import amount, flag, ink, is_true, measure, points, unless, when, whole, words

_UNITS_PER_DEGREE = 60000
_SLIDE_MARKERS = {"buNone": "", "buChar": "bullet", "buBlip": "bullet", "buAutoNum": "number"}
_TEXT_ANCHORS = Properties(ctr="middle", b="bottom")
_SLIDE_SPACES = {"spcBef": "space before", "spcAft": "space after"}
_SLIDE_SWITCHES = {"b": "bold", "i": "italic", "u": "underline", "strike": "strike", "cap": "capitals"}


def read_pptx(reading: Reading, data: bytes) -> list[Node]:
    archive = Archive(reading, data)
    main = archive.relations_of("").one("officeDocument")
    root, related = archive.required(main), archive.relations_of(main)
    if root.tag != "presentation":
        lacks_part()
    slides = [
        Slide(archive, related.by_id(entry.get("r:id", "")), at(root, "defaultTextStyle")).read()
        for entry in root.findall("sldIdLst/sldId")
    ]
    size = at(root, "sldSz")
    page = {"page width": emu_millimetres(size.get("cx")), "page height": emu_millimetres(size.get("cy"))}
    return [*slides, new_node("part", "page", "", page), *archive.office_metadata()]


def _placeholder_role(placeholder: Element) -> str:
    kind = placeholder.get("type", "")
    return kind if kind in ("title", "dt", "ftr", "sldNum") else "title" if kind == "ctrTitle" else "body"


class Slide:
    def __init__(self, archive: Archive, part: str, defaults: Element) -> None:
        archive.reading.spend(1)
        self.archive, self.defaults = archive, defaults
        self.root, self.related = archive.required(part), archive.relations_of(part)
        layout = self.related.one("slideLayout")
        master = archive.relations_of(layout).one("slideMaster")
        self.layout, self.master = archive.part(layout), archive.part(master)
        self.inherited_parts, self.animations = (master, layout), Properties()
        self.theme = Theme(archive.part(archive.relations_of(master).one("theme")))
        for alias in ("bg1", "tx1", "bg2", "tx2"):
            self.theme.colours[alias] = self.theme.colours[attribute(self.master, "clrMap", alias) or alias]

    def read(self) -> Node:
        backdrop = either(*(at(source, "cSld/bg") for source in (self.root, self.layout, self.master)))
        background = self.theme.fill(at(backdrop, "bgPr"))
        if background is None:
            background = self.theme.colour(at(backdrop, "bgRef"))
        notes = []
        for shape in self.archive.part(self.related.one("notesSlide")).findall("cSld/spTree/sp"):
            if has(shape, "nvSpPr/nvPr/ph") and not unless(attribute(shape, "nvSpPr/nvPr/ph", "type"), "body"):
                notes += self._paragraphs(at(shape, "txBody"), [])
        for step in at(self.root, "timing").iter("cTn"):
            if preset := step.get("presetID"):
                target = first_with(step, "spTgt").get("spid", "")
                self.animations[target] = words(self.animations[target], step.get("presetClass", ""), preset)
        transition = first_with(self.root, "transition")
        look = {
            "background": unless(background, "#ffffff"),
            "hidden": flag(not is_true(self.root.get("show") or "1")),
            "transition": words(at(transition, "*").tag, unless(attribute(transition, "*", "dir"), "l", "horz")),
            "advances after": measure(amount(transition.get("advTm")) / 1000, "s"),
        }
        shapes = self._shapes(at(self.root, "cSld/spTree"))
        boxes = sum(_placeholder_role(mark) in ("title", "body") for mark in self.root.iter("ph"))
        comments = contents(self.archive.part(self.related.one("comments")).findall("cm/text"), "\n")
        parts = slide_parts(shapes, boxes, plain_text(notes), comments)
        self.animations, shared = Properties(), []
        for source in self.inherited_parts:
            self.related, drawn = self.archive.relations_of(source), self.archive.part(source).findall("cSld/spTree/*")
            shared += self._shapes(shape for shape in drawn if not has(shape, "*/nvPr/ph"))
        return new_node("slide", "", "", look, parts + present(container("master", shared)))

    def _shapes(self, parent: Iterable[Element]) -> list[Node]:
        nodes = []
        for element in parent:
            if element.tag in ("sp", "pic", "cxnSp", "graphicFrame", "grpSp"):
                nodes += present(self._shape(element))
            elif element.tag == "AlternateContent":
                nodes += self._shapes(at(element, "Choice"))
        return nodes

    def _inheritance(self, shape: Element, placeholder: Element) -> list[Element]:
        chain = [shape]
        for source in () if placeholder is ABSENT else (self.layout, self.master):
            candidates = [(other, at(other, "nvSpPr/nvPr/ph")) for other in source.findall("cSld/spTree/sp")]
            role = _placeholder_role(placeholder)
            alike = [(other, mark) for other, mark in candidates if mark.tag and _placeholder_role(mark) == role]
            same = (
                other for other, mark in alike if source is self.layout and mark.get("idx") == placeholder.get("idx")
            )
            chain.append(either(*same, *(other for other, _ in alike)))
        return chain

    def _shape(self, shape: Element) -> Node | None:
        self.archive.reading.spend(1)
        placeholder = at(shape, "*/nvPr/ph")
        chain = self._inheritance(shape, placeholder)
        box = either(at(shape, "xfrm"), at(shape, "grpSpPr/xfrm"), *(at(source, "spPr/xfrm") for source in chain))
        look = {
            "x": emu_millimetres(attribute(box, "off", "x")),
            "y": emu_millimetres(attribute(box, "off", "y")),
            "width": emu_millimetres(attribute(box, "ext", "cx")),
            "height": emu_millimetres(attribute(box, "ext", "cy")),
            "rotation": measure(amount(box.get("rot")) / _UNITS_PER_DEGREE, "°"),
            "fill": self._paint(chain, "spPr", at(shape, "style/fillRef")),
            "outline": self._paint(chain, "spPr/ln", at(shape, "style/lnRef")),
        }
        look["animation"], width = self.animations[attribute(shape, "*/cNvPr", "id")], at(shape, "spPr/ln").get("w")
        look["outline width"] = when(
            look["outline"], AS_STYLED if width is None else points(amount(width) / EMU_PER_POINT)
        )
        is_dashed = has(shape, "spPr/ln/custDash") or unless(val(shape, "spPr/ln/prstDash"), "solid")
        look["dashed"] = flag(look["outline"] and is_dashed)
        look["opacity"] = percent(amount(val(shape, "spPr/solidFill/*/alpha")) / 1000)
        has_styled_effects = not has(shape, "spPr/effectLst") and whole(attribute(shape, "style/effectRef", "idx"))
        look["shadow"] = when(has_styled_effects, AS_STYLED) or flag(has(shape, "spPr/effectLst/outerShdw"))
        look["flipped"] = flips(is_true(box.get("flipH")), is_true(box.get("flipV")))
        look["link"] = self.related.by_id(attribute(shape, "*/cNvPr/hlinkClick", "r:id"))
        if len(stops := shape.findall("spPr/gradFill/gsLst/gs")) == 2:
            look["gradient start"], look["gradient end"] = map(self.theme.colour, stops)
        elif look["fill"] in ("gradient", AS_STYLED):
            look["gradient start"] = look["gradient end"] = AS_STYLED
        heads = arrows(*(unless(attribute(shape, "spPr/ln/" + end, "type"), "none") for end in ("headEnd", "tailEnd")))
        outline = words(unless(attribute(shape, "spPr/prstGeom", "prst"), "rect"), heads)
        if shape.tag == "grpSp":
            return new_node("group", "", outline, look, self._shapes(shape))
        if shape.tag == "pic":
            look["cropped"] = cropped(at(shape, "blipFill/srcRect"))
            picture = self.related.by_id(attribute(shape, "blipFill/blip", "r:embed"))
            return new_node("picture", "", self.archive.digest(picture), look)
        if (table := first_with(shape, "tbl")) is not ABSENT:
            return new_node("shape", "", outline, {**look, "height": ""}, [self._table(table)])
        if (chart := first_with(shape, "chart")) is not ABSENT:
            part = self.related.by_id(chart.get("r:id", ""))
            return new_node("shape", "", outline, look, [office_chart(self.archive, part)])
        lists = [self.defaults]
        if placeholder is not ABSENT:
            role = {"title": "titleStyle", "body": "bodyStyle"}.get(_placeholder_role(placeholder), "otherStyle")
            lists.append(at(self.master, "txStyles/" + role))
        lists += [at(source, "txBody/lstStyle") for source in reversed(chain)]
        paragraphs = self._paragraphs(
            at(shape, "txBody"), lists, colour=ink(self.theme.colour(at(shape, "style/fontRef")))
        )
        if not paragraphs and placeholder is not ABSENT:
            return None
        for source in reversed(chain):
            if paragraphs and (side := at(source, "txBody/bodyPr").get("anchor")) is not None:
                look["text anchor"] = _TEXT_ANCHORS[side]
        if has(shape, "txBody/bodyPr/spAutoFit"):
            look["height"] = ""
            if attribute(shape, "txBody/bodyPr", "wrap") == "none":
                look["width"] = look["x"] = ""
        return new_node("shape", "", outline, look, paragraphs)

    def _paint(self, chain: list[Element], path: str, reference: Element) -> str:
        for source in chain:
            if (fill := self.theme.fill(at(source, path))) is not None:
                return fill
        return when(whole(reference.get("idx")), AS_STYLED)

    def _table(self, table: Element) -> Node:
        inherited = when(has(table, "tblPr/tableStyleId"), AS_STYLED)
        rows = ([self._cell(cell, inherited) for cell in row.findall("tc")] for row in table.findall("tr"))
        return new_node("table", children=(new_node("table row", children=cells) for cells in rows))

    def _cell(self, cell: Element, inherited: str) -> Node:
        self.archive.reading.spend(1)
        span = unless(f"{cell.get('gridSpan') or 1} x {cell.get('rowSpan') or 1}", "1 x 1")
        background = self.theme.fill(at(cell, "tcPr"))
        look = {"background": inherited if background is None else background, "span": span}
        look["vertical align"] = _TEXT_ANCHORS[attribute(cell, "tcPr", "anchor")]
        paragraphs = self._paragraphs(at(cell, "txBody"), [self.defaults], colour=inherited, bold=inherited)
        return new_node("table cell", "", "", look, paragraphs)

    def _paragraphs(self, body: Element, lists: list[Element], **styled: str) -> list[Node]:
        nodes = []
        for paragraph in body.findall("p"):
            level = whole(attribute(paragraph, "pPr", "lvl")) + 1
            look, characters = Properties(), Properties(size=points(18), font=self.theme.minor)
            for position, styles in enumerate(lists):
                defaults = at(styles, f"lvl{level}pPr")
                _apply_slide_paragraph(look, defaults)
                self._apply_run(characters, at(defaults, "defRPr"))
                characters.update((name, value) for name, value in styled.items() if value and position == 0)
            _apply_slide_paragraph(look, at(paragraph, "pPr"))
            look["list"] = words(look["list"], when(level > 1, f"level {level}"))
            parts = ParagraphParts()
            for run in paragraph:
                own, field = Properties(characters), "{" + run.get("type", "").rstrip("0123456789") + "}"
                self._apply_run(own, at(run, "rPr"))
                parts.add({"r": content(at(run, "t")), "br": "\n", "fld": field}.get(run.tag), own)
            for name in _SLIDE_SPACES.values():
                if look[name].endswith("%"):
                    look[name] = points(
                        amount(look[name]) * amount(parts.runs[0][1]["size"] if parts.runs else "") / 100
                    )
            nodes.append(parts.paragraph(self.archive.reading, look))
        return self.archive.reading.without_blank_end(nodes)

    def _apply_run(self, look: Properties, own: Element) -> None:
        for name, value in own.items():
            if name in _SLIDE_SWITCHES:
                look[_SLIDE_SWITCHES[name]] = line_kind(value)
            elif name == "sz":
                look["size"] = points(amount(value) / 100)
            elif name == "spc":
                look["letter spacing"] = points(amount(value) / 100)
            elif name == "baseline":
                look["position"] = when(amount(value) < 0, "subscript") + when(amount(value) > 0, "superscript")
        if (colour := self.theme.fill(own)) is not None:
            look["colour"] = ink(colour)
        look["font"] = self.theme.font(attribute(own, "latin", "typeface")) or look["font"]
        look["highlight"] = self.theme.colour(at(own, "highlight")) or look["highlight"]
        if has(own, "hlinkClick"):
            look.update(link=self.related.by_id(attribute(own, "hlinkClick", "r:id")), colour="", underline="")


def _apply_slide_paragraph(look: Properties, own: Element) -> None:
    if "algn" in own.attrib:
        look["align"] = alignment(own.get("algn", ""))
    for name, distance in {"marL": "left indent", "indent": "first line indent"}.items():
        if name in own.attrib:
            look[distance] = points(amount(own.get(name)) / EMU_PER_POINT)
    for element in own:
        relative, fixed = amount(val(element, "spcPct")) / 1000, amount(val(element, "spcPts")) / 100
        if element.tag == "lnSpc":
            look["line spacing"] = percent(relative) + points(fixed)
        elif element.tag in _SLIDE_SPACES:
            look[_SLIDE_SPACES[element.tag]] = measure(relative, "%") + points(fixed)
        elif element.tag in _SLIDE_MARKERS:
            look["list"] = _SLIDE_MARKERS[element.tag]

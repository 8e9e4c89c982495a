"""Reads OpenDocument texts and presentations, and the shapes that all its formats share."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from archives import Archive
from documents import Node, Properties, Reading, fact, lacks_part, new_node, present
from markup import ABSENT, at, attribute, by_attribute, content, either, first_with, has
from odf_styles import OdfStyles, odf_characters, odf_chart, odf_lines, odf_paragraph, odf_settings
from paragraphs import ParagraphParts, alignment, arrows, container, flips, percent, plain_text, without_blank_page_ends
from sheets import LONG_RUN
from tables import TableCell, table_rows
from values import amount, flag, hex_colour, is_true, length, measure, millimetres, points, unless, when, whole, words

_ODF_FIELDS = """page-number page-count date time file-name word-count date-time modification-date modification-time
    editing-duration sheet-name""".split()
_ODF_SHAPES = "frame custom-shape rect ellipse circle line connector polygon polyline path caption g".split()
_ODF_GROUPS = """section index-body index-title table-of-content alphabetical-index illustration-index
    bibliography region-left region-center region-right""".split()
_DEGREES_PER_RADIAN = 57.29578


class _OdfContext(NamedTuple):
    base: Properties | None = None
    outline: str = ""
    list_style: Element = ABSENT
    level: int = 0
    start: str = ""


_OUTSIDE_SHAPES = _OdfContext()


def repeats(element: Element, name: str) -> int:
    written = element.get(name)
    return max(whole(written), 1) if written else 1


def _odf_spacing(element: Element) -> str:
    if element.tag == "s":
        return " " * min(repeats(element, "c"), 1000)
    return {"tab": "\t", "line-break": "\n"}.get(element.tag, "")


def odf_plain_text(element: Element) -> str:
    pieces = [_odf_spacing(child) + odf_plain_text(child) + (child.tail or "") for child in element]
    return (element.text or "") + "".join(pieces)


def odf_fill(style: Properties, group: str) -> str:
    fill = style[group + " fill"]
    return hex_colour(style[group + " fill-color"]) if fill == "solid" else unless(fill, "none")


def odf_paper(layout: Element) -> dict[str, str]:
    sizes = "page-width page-height margin-top margin-right margin-bottom margin-left".split()
    return {size.replace("-", " "): millimetres(length(layout.get(size, ""))) for size in sizes}


class OdfFile(Archive):
    def __init__(self, reading: Reading, data: bytes) -> None:
        super().__init__(reading, data)
        self.common, self.animations = self.part("styles.xml"), Properties()
        self.use_styles(ABSENT)

    def use_styles(self, automatic: Element) -> None:
        self.styles = OdfStyles(self.common, automatic)

    def body(self, *kinds: str) -> Element:
        root = self.required("content.xml")
        self.use_styles(at(root, "automatic-styles"))
        if at(root, "body/*").tag not in kinds:
            lacks_part()
        return at(root, "body/*")

    def odf_metadata(self) -> list[Node]:
        return self.metadata(at(self.part("meta.xml"), "meta"), "initial-creator")

    def view(self) -> Element:
        return first_with(self.part("settings.xml"), "config-item-map-entry")

    def master_page(self, name: str) -> Element:
        pages = self.common.findall("master-styles/master-page")
        return either(by_attribute(pages, "name")[name], *pages)

    def page_layout(self, master: str) -> Element:
        layouts = by_attribute(self.common.findall("automatic-styles/page-layout"), "name")
        return at(layouts[self.master_page(master).get("page-layout-name", "")], "page-layout-properties")

    def page(self, name: str, master: str) -> Node:
        layout = self.page_layout(master)
        look = odf_paper(layout)
        look["border"] = flag(unless(layout.get("border", "") or layout.get("border-top", ""), "none"))
        look["columns"] = unless(attribute(layout, "columns", "column-count"), "0", "1")
        look["background"] = hex_colour(layout.get("background-color", ""))
        return new_node("part", name, "", look)

    def blocks(self, parent: Element, context: _OdfContext = _OUTSIDE_SHAPES) -> list[Node]:
        return without_blank_page_ends(self.reading, self._all_blocks(parent, context))

    def _all_blocks(self, parent: Element, context: _OdfContext) -> list[Node]:
        nodes = []
        for element in parent:
            if element.tag in ("p", "h"):
                nodes.append(self._paragraph(element, context))
            elif element.tag == "list":
                name = element.get("style-name")
                style = self.styles.others[name] if name else context.list_style
                nodes += self._all_blocks(element, context._replace(list_style=style, level=context.level + 1))
            elif element.tag == "list-item":
                nodes += self._all_blocks(element, context._replace(start=element.get("start-value", "")))
            elif element.tag in _ODF_GROUPS:
                nodes += self._all_blocks(element, context)
            elif element.tag == "list-header":
                nodes += self._all_blocks(element, _OdfContext(context.base))
            elif element.tag == "table":
                nodes.append(self._table(element, context))
            else:
                nodes += present(self.shape(element))
        return nodes

    def _table(self, table: Element, context: _OdfContext) -> Node:
        written = [*table.findall("table-header-rows/table-row"), *table.findall("table-row")]
        rows = table_rows([self._table_row(row, context) for row in written])
        columns = (self.styles.of("table-column", e.get("style-name", "")) for e in table.findall("table-column"))
        widths = words(*(millimetres(length(style["table-column column-width"])) for style in columns))
        look = {
            "widths": when("widths" in self.reading.require, widths),
            "repeats heading": flag(has(table, "table-header-rows")),
            "align": alignment(self.styles.of("table", table.get("style-name", ""))["table align"]),
        }
        return new_node("table", "", "", look, rows)

    def _table_row(self, row: Element, context: _OdfContext) -> list[TableCell]:
        cells, column = [], 0
        for cell in row.findall("table-cell"):
            style = self.styles.of("table-cell", cell.get("style-name", ""))
            across, count = repeats(cell, "number-columns-spanned"), repeats(cell, "number-columns-repeated")
            self.reading.spend(min(count, LONG_RUN))
            children = self.blocks(cell, _OdfContext(context.base))
            fill = when(style["graphic fill"] != "none", style["graphic fill-color"])
            placing = style["table-cell vertical-align"] or style["graphic textarea-vertical-align"]
            look = {
                "background": hex_colour(style["table-cell background-color"] or fill),
                "vertical align": unless(placing, "top"),
                "span": unless(f"{across} x {repeats(cell, 'number-rows-spanned')}", "1 x 1"),
            }
            for _ in range(min(count, LONG_RUN)):
                cells.append(TableCell(column, odf_lines(style, "table-cell"), look, children))
                column += across
        return cells

    def _paragraph(self, element: Element, context: _OdfContext) -> Node:
        name, base, level = element.get("style-name", ""), context.base, str(context.level)
        if base is not None and context.outline and context.level > 1:
            base = self.styles.over(base, "presentation", context.outline + level)
        style = self.styles.of("paragraph", name) if base is None else self.styles.over(base, "paragraph", name)
        look = odf_paragraph(style)
        if context.level:
            marker = by_attribute(context.list_style, "level")[level]
            numbering = when(marker.tag == "list-level-style-number", "number " + marker.get("num-format", ""))
            look["list"] = f"{numbering or 'bullet'}, level {level}"
            look["list starts at"] = unless(context.start or marker.get("start-value", ""), "1")
        parts = ParagraphParts()
        self._inline(element, style, Properties(), parts)
        return parts.paragraph(self.reading, look)

    def _inline(self, element: Element, style: Properties, extra: Properties, parts: ParagraphParts) -> None:
        look = odf_characters(style).plus(extra)
        parts.add(element.text, look)
        for child in element:
            if shape := self.shape(child):
                parts.objects.append(shape)
            elif child.tag == "note":
                parts.objects.append(
                    new_node(child.get("note-class") or "footnote", "", plain_text(self.blocks(at(child, "note-body"))))
                )
            elif child.tag == "annotation":
                parts.objects.append(new_node("comment", "", plain_text(self.blocks(child))))
            elif child.tag in ("bookmark", "bookmark-start"):
                if not child.get("name", "").startswith("_"):
                    parts.objects.append(new_node("bookmark", "", child.get("name", "")))
            elif child.tag in ("change", "change-start"):
                parts.objects.append(new_node("tracked change"))
            elif child.tag in _ODF_FIELDS:
                parts.add("{" + child.tag + "}", look)
            elif child.tag == "a":
                self._inline(child, style, extra.plus({"link": child.get("href", "")}), parts)
            elif child.tag == "span":
                self._inline(child, self.styles.over(style, "text", child.get("style-name", "")), extra, parts)
            else:
                parts.add(_odf_spacing(child), look)
                self._inline(child, style, extra, parts)
            parts.add(child.tail, look)

    def shape(self, element: Element) -> Node | None:
        if element.tag not in _ODF_SHAPES or is_true(element.get("placeholder")):
            return None
        self.reading.spend(1)
        name = element.get("style-name", "")
        style = self.styles.over(self.styles.of("graphic", name), "presentation", name)
        look = {side: millimetres(length(element.get(side, ""))) for side in "x y width height x1 y1 x2 y2".split()}
        look["fill"] = odf_fill(style, "graphic")
        look["outline"] = when(unless(style["graphic stroke"], "none"), hex_colour(style["graphic stroke-color"]))
        angle = element.get("transform", "").partition("rotate (")[2]
        look["rotation"] = measure(amount(angle) * _DEGREES_PER_RADIAN, "°")
        if "rotate (" in element.get("transform", ""):
            x, _, y = angle.partition("translate (")[2].removesuffix(")").partition(" ")
            look["x"], look["y"] = millimetres(length(x)), millimetres(length(y))
        look["outline width"] = when(look["outline"], points(length(style["graphic stroke-width"])))
        look["dashed"] = flag(style["graphic stroke"] == "dash")
        look["opacity"] = when(look["fill"], percent(amount(style["graphic opacity"])))
        look["shadow"] = flag(style["graphic shadow"] == "visible")
        geometry = at(element, "enhanced-geometry")
        look["flipped"] = flips(
            *(
                is_true(geometry.get("mirror-" + way)) or way in style["graphic mirror"]
                for way in ("horizontal", "vertical")
            )
        )
        look["wrap"] = when(unless(element.get("anchor-type", ""), "as-char"), style["graphic wrap"] or "parallel")
        look["animation"] = self.animations[element.get("id", "")]
        look["link"] = attribute(element, "event-listeners/event-listener", "href")
        for end in ("start", "end") if look["fill"] == "gradient" else ():
            gradient = self.styles.others[style["graphic fill-gradient-name"]]
            look["gradient " + end] = hex_colour(gradient.get(end + "-color", ""))
        parent = self.styles.styles.get(("presentation", name), ABSENT).get("parent-style-name", "")
        context = _OdfContext(style, when(element.get("class") == "outline", parent.removesuffix("1")))
        if has(element, "table"):
            children, look["height"] = [self._table(at(element, "table"), context)], ""
        elif has(element, "object"):
            children = [odf_chart(self, element)]
        elif has(element, "image"):
            look["cropped"] = flag(set(style["graphic clip"]) & set("123456789"))
            look["description"] = when(element.get("anchor-type"), content(at(element, "desc")))
            return new_node("picture", "", self.digest(attribute(element, "image", "href")), look)
        else:
            children = self.blocks(either(at(element, "text-box"), element), context)
            if has(element, "text-box") and not (children or look["fill"] or look["outline"]):
                return None
            look["text anchor"] = when(children, unless(style["graphic textarea-vertical-align"], "top"))
            look.update((side, "") for side in ("width", "height") if is_true(style["graphic auto-grow-" + side]))
        heads = when(element.tag != "frame", arrows(style["graphic marker-start"], style["graphic marker-end"]))
        outline = words(geometry.get("type") or unless(element.tag, "frame"), heads)
        return new_node("shape", "", outline, look, children)


def read_odt(reading: Reading, data: bytes) -> list[Node]:
    file = OdfFile(reading, data)
    body = file.body("text")
    nodes = file.blocks(body)
    masters: list[str] = []
    for element in body:
        name = file.styles.of("paragraph", element.get("style-name", ""))["master-page-name"]
        if element.tag in ("p", "h") and (name or not masters):
            masters.append(name or "Standard")
    if (following := file.master_page(["", *masters][-1]).get("next-style-name", "")) or not masters:
        masters.append(following)
    numbering = at(file.common, "styles/linenumbering-configuration")
    nodes += present(fact("line numbers", flag(numbering.tag and numbering.get("number-lines") != "false")))
    zoom = fact("zoom", when("view" in reading.require, odf_settings(file.view())["ZoomFactor"]))
    file.use_styles(at(file.common, "automatic-styles"))
    for number, master in enumerate(masters, 1):
        suffix = when(number > 1, f" {number}")
        nodes.append(file.page("page" + suffix, master))
        for tag in ("header", "footer"):
            nodes += present(container(tag + suffix, file.blocks(at(file.master_page(master), tag))))
            for pages in ("first", "left"):
                own = at(file.master_page(master), f"{tag}-{pages}")
                if own is not ABSENT and own.get("display") != "false":
                    nodes.append(new_node("part", f"{pages} {tag}{suffix}", children=file.blocks(own)))
    return nodes + present(zoom) + file.odf_metadata()

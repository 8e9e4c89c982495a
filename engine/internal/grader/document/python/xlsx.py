"""Reads Excel workbooks."""

import functools
import itertools
import re
from xml.etree.ElementTree import Element

from archives import Archive, Relations
from documents import AS_STYLED, NO_CHILDREN, Node, Reading, Unreadable, fact, lacks_part, new_node
from drawingml import EMU_PER_POINT, Theme, drawing_text, office_chart
from markup import ABSENT, at, attribute, check_size, content, contents, either, first_with, localised
from paragraphs import ParagraphParts
from sheets import (
    LONG_RUN,
    SharedFormula,
    Sheet,
    cell_position,
    frozen_at,
    pivot_node,
    plain_formula,
    plain_reference,
    workbook,
)
from values import (
    SIDES,
    amount,
    column_name,
    column_number,
    flag,
    is_true,
    millimetres,
    pick,
    unless,
    when,
    whole,
    with_lf,
    words,
)
from xlsx_styles import XlsxStyles

_POINTS_PER_CHARACTER = 5.25
_POINTS_PER_INCH = 72
_PAPER_SIZES = {"1": "Letter", "5": "Legal", "8": "A3", "9": "A4", "11": "A5"}
_HEADER_LOOK = r'&"[^"]*"|&[0-9]+|&K.{6}|&[BIU]|(?:&[LCR])+\Z'
_PIVOT_FIELDS = [
    ("row", "rowFields/field", "x"),
    ("column", "colFields/field", "x"),
    ("page", "pageFields/pageField", "fld"),
    ("data", "dataFields/dataField", "fld"),
]


def _xlsx_text(element: Element) -> str:
    if len(element) == 1 and element[0].tag.endswith("}t"):
        text = element[0].text or ""
    else:
        text = content(at(localised(element), "t")) + contents(element.findall("r/t"), "")
    if "_x00" not in text:
        return text
    return with_lf(re.sub("_x00([0-9A-Fa-f]{2})_", lambda escape: chr(int(escape[1], 16)), text))


def read_xlsx(reading: Reading, data: bytes) -> list[Node]:
    archive = Archive(reading, data)
    main = archive.relations_of("").one("officeDocument")
    book, related = archive.required(main), archive.relations_of(main)
    if book.tag != "workbook":
        lacks_part()
    styles = XlsxStyles(archive.part(related.one("styles")), Theme(archive.part(related.one("theme"))))
    strings: dict[str, str] = {}
    runs: dict[int, ParagraphParts] = {}

    def add_string(item: Element) -> None:
        check_size(len(strings))
        index = len(strings)
        strings[str(index)] = _xlsx_text(item)
        if parts := styles.runs(item):
            reading.spend(len(parts.runs))
            runs[index] = parts

    if related.one("sharedStrings") in archive.members:
        archive.required_list(related.one("sharedStrings"), "*", add_string)
    sheets = []
    for entry in book.findall("sheets/sheet"):
        sheet = XlsxSheet(archive, styles, strings, runs)
        sheet.read(related.by_id(entry.get("r:id", "")))
        sheet.note("hidden", flag(unless(entry.get("state", ""), "visible")))
        sheets.append(sheet.node(entry.get("name", "")))
    names = {
        words(entry.get("name", ""), entry.get("localSheetId", "")): plain_reference(content(entry))
        for entry in book.findall("definedNames/definedName")
        if entry.get("name") != "_xlnm._FilterDatabase"
    }
    active = when("view" in reading.require, str(whole(attribute(book, "bookViews/workbookView", "activeTab")) + 1))
    return workbook(sheets, names, *archive.office_metadata(), fact("active sheet", active))


class XlsxSheet(Sheet):
    def __init__(
        self, archive: Archive, styles: XlsxStyles, strings: dict[str, str], runs: dict[int, ParagraphParts]
    ) -> None:
        super().__init__(archive.reading)
        self.archive, self.styles, self.strings, self.runs = archive, styles, strings, runs
        self.format_of = functools.cache(lambda index: pick(styles.cells, whole(index), ""))
        self.shared: dict[str, SharedFormula] = {}
        self.row_number, self.rows_seen = 0, itertools.count()

    def read(self, part: str) -> None:
        root = self.archive.required_list(part, "*/{*}sheetData", self._row)
        related = self.archive.relations_of(part)
        self._layout(root)
        self._printing(root)
        self._rules(root)
        self._attachments(root, related)
        for table in related.of_kind("pivotTable"):
            self._pivot(table)

    def _row(self, row: Element) -> None:
        check_size(next(self.rows_seen))
        value_tag, inline_tag, formula_tag = (row.tag.removesuffix("row") + tag for tag in ("v", "is", "f"))
        number = self.row_number = whole(row.get("r")) or self.row_number + 1
        if is_true(row.get("hidden")):
            self.hidden_rows.append((number, number))
        if row.get("outlineLevel", "0") != "0" and whole(row.get("outlineLevel")):
            self.grouped_rows.append((number, number))
        if is_true(row.get("customHeight")):
            self.note_size(f"height of row {number}", amount(row.get("ht")))
        cells, blanks, letters = [], [], ""
        for cell in row:
            letters = (cell.get("r") or column_name(column_number(letters) + 1)).rstrip("0123456789")
            if not letters:
                raise Unreadable("it has a cell without a column")
            value_type = value = formula = ""
            parts = None
            for child in cell:
                if child.tag == value_tag:
                    value = child.text or ""
                elif child.tag == inline_tag:
                    value = _xlsx_text(child)
                    parts = self.styles.runs(child)
                elif child.tag == formula_tag:
                    formula = self._formula(child, letters)
            kind = cell.get("t") or "n"
            if not value:
                pass
            elif kind == "n":
                value_type = "number"
            elif kind == "s":
                parts = self.runs.get(whole(value)) if self.runs else None
                value = self.strings.get(value) or self.strings.get(str(whole(value)), "")
            elif kind in ("b", "e", "d"):
                value_type, value = "literal", str(is_true(value)).lower() if kind == "b" else value
            if formula and formula in ("TRUE()", "FALSE()"):
                value_type, value, formula = "literal", formula[:-2].lower(), ""
            if value or formula:
                packed = self.format_of(cell.get("s"))
                if parts and value:
                    packed = parts.over_cell(self.reading, packed)
                cells.append(["cell", letters, value_type, value, formula, packed, NO_CHILDREN])
            else:
                blanks.append((letters, cell))
        self.set_rows(number, 1, cells)
        for letters, cell in blanks if len(blanks) <= LONG_RUN else []:
            self.set_blank(f"{letters}{number}", self.format_of(cell.get("s")))

    def _formula(self, element: Element, letters: str) -> str:
        text, index = element.text or "", element.get("si")
        if index is not None and text:
            self.shared[index] = SharedFormula(text, column_number(letters), self.row_number)
        elif index is not None:
            text = self.shared.get(index, SharedFormula()).moved_to(column_number(letters), self.row_number)
        return plain_formula(self.reading, text)

    def _layout(self, root: Element) -> None:
        for columns in root.findall("cols/col"):
            first, last = whole(columns.get("min")), whole(columns.get("max"))
            if is_true(columns.get("hidden")):
                self.hidden_columns.append((first, last))
            if whole(columns.get("outlineLevel")):
                self.grouped_columns.append((first, last))
            if is_true(columns.get("customWidth")) and last - first < LONG_RUN:
                for column in range(first, last + 1):
                    width = amount(columns.get("width")) * _POINTS_PER_CHARACTER
                    self.note_size("width of " + column_name(column), width)
        self.merged += [merge.get("ref", "") for merge in root.findall("mergeCells/mergeCell")]
        view = at(root, "sheetViews/sheetView")
        pane = at(view, "pane")
        if pane.get("state", "").startswith("frozen"):
            self.note("frozen at", frozen_at(whole(pane.get("xSplit")), whole(pane.get("ySplit"))))
        if "view" in self.reading.require:
            self.note("zoom", view.get("zoomScale") or "100")
            self.note("cursor", [ABSENT, *view.findall("selection")][-1].get("activeCell") or "A1")
        self.note("grid lines", when(not is_true(view.get("showGridLines") or "1"), "hidden"))
        self.note("filter", attribute(root, "autoFilter", "ref"))
        self.note("protected", flag(is_true(attribute(root, "sheetProtection", "sheet"))))
        self.note("tab colour", self.styles.colour(at(root, "sheetPr/tabColor")))

    def _printing(self, root: Element) -> None:
        setup = at(root, "pageSetup")
        self.note("orientation", when(setup.get("orientation") == "landscape", "landscape"))
        if is_true(attribute(root, "sheetPr/pageSetUpPr", "fitToPage")):
            self.note_scale(0, whole(setup.get("fitToWidth") or "1"), whole(setup.get("fitToHeight") or "1"))
        else:
            self.note_scale(amount(setup.get("scale")), 0, 0)
        for name in ("header", "footer"):
            self.note(name, re.sub(_HEADER_LOOK, "", content(at(root, "headerFooter/odd" + name.title()))))
        for page_break in root.findall("rowBreaks/brk"):
            self.note(f"page break before row {whole(page_break.get('id')) + 1}", "true")
        for page_break in root.findall("colBreaks/brk"):
            self.note("page break before column " + column_name(whole(page_break.get("id")) + 1), "true")
        size = setup.get("paperSize", "")
        paper = {"size": _PAPER_SIZES.get(size) or size or AS_STYLED}
        for side in SIDES:
            inches = at(root, "pageMargins").get(side)
            paper["margin " + side] = AS_STYLED if inches is None else millimetres(amount(inches) * _POINTS_PER_INCH)
        self.note_paper(paper)

    def _rules(self, root: Element) -> None:
        for group in root.findall("conditionalFormatting"):
            for rule in group.findall("cfRule"):
                look = when("dxfId" in rule.attrib, pick(self.styles.conditional, whole(rule.get("dxfId")), ""))
                kind, formula = (
                    rule.get("type", ""),
                    plain_formula(self.reading, contents(rule.findall("formula"), ",")),
                )
                definition = words(kind, when(kind == "cellIs", rule.get("operator", "")), formula, look)
                self.note("conditional format on " + group.get("sqref", ""), definition)
        for rule in root.findall("dataValidations/dataValidation"):
            kind = unless(rule.get("type", ""), "none")
            operator = when(kind not in ("list", "custom"), rule.get("operator") or "between")
            first, second = (plain_formula(self.reading, content(at(rule, tag))) for tag in ("formula1", "formula2"))
            definition = words(kind, operator, first, when(operator.endswith("etween"), second))
            for area in rule.get("sqref", "").split():
                corners = *cell_position(area.partition(":")[0]), *cell_position(area)
                self.note_rule("validation", when(kind, definition), *corners)

    def _attachments(self, root: Element, related: Relations) -> None:
        archive = self.archive
        for link in root.findall("hyperlinks/hyperlink"):
            target = words(related.by_id(link.get("r:id", "")), link.get("location", ""))
            self.note("link on " + link.get("ref", ""), target)
        for comment in archive.part(related.one("comments")).findall("commentList/comment"):
            self.note("comment on " + comment.get("ref", ""), _xlsx_text(at(comment, "text")))
        for table in map(archive.part, related.of_kind("table")):
            self.note("table on " + table.get("ref", ""), table.get("displayName", ""))
        drawing, drawn = archive.part(related.one("drawing")), archive.relations_of(related.one("drawing"))
        for chart in drawing.iter("chart"):
            self.objects.append(office_chart(archive, drawn.by_id(chart.get("r:id", ""))))
        for anchor in drawing:
            size = either(at(anchor, "ext"), at(anchor, "*/spPr/xfrm/ext"))
            width, height = (amount(size.get(name)) / EMU_PER_POINT for name in ("cx", "cy"))
            for picture in anchor.iter("blip"):
                self.add_picture(archive.digest(drawn.by_id(picture.get("r:embed", ""))), width, height)
        for shape in drawing.iter("sp"):
            outline = attribute(shape, "spPr/prstGeom", "prst")
            self.objects.append(new_node("shape", "", words(outline, drawing_text(shape))))

    def _pivot(self, part: str) -> None:
        table = self.archive.part(part)
        cache = self.archive.part(self.archive.relations_of(part).one("pivotCacheDefinition"))
        names = [field.get("name", "") for field in cache.findall("cacheFields/cacheField")]
        fields = {
            role: [
                words(
                    when(role == "data", field.get("subtotal") or "sum"),
                    pick(names, whole(field.get(index)), ""),
                    unless(field.get("showDataAs", ""), "normal")
                    or when(self.styles.number_format(field).startswith("percent"), "percent"),
                )
                for field in table.findall(path)
                if not field.get(index, "").startswith("-")
            ]
            for role, path, index in _PIVOT_FIELDS
        }
        start, _, end = attribute(table, "location", "ref").partition(":")
        self.clear(start, end or start)
        source = first_with(cache, "worksheetSource")
        self.objects.append(
            pivot_node(words(*(source.get(key, "") for key in ("sheet", "ref", "name"))), start, fields)
        )

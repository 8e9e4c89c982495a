"""Reads OpenDocument spreadsheets."""

import functools
from xml.etree.ElementTree import Element

from documents import NO_CHILDREN, Node, Properties, Reading, fact, lacks_part, new_node, pack, unpack
from markup import ABSENT, at, attribute, contents, has, one_line
from odf_styles import odf_chart, odf_range, odf_settings
from odf_text import OdfFile, odf_paper, odf_plain_text, repeats
from paragraphs import ParagraphParts, plain_text
from sheets import LONG_RUN, Sheet, frozen_at, pivot_node, plain_formula, span_ranges, workbook
from values import amount, column_name, flag, hex_colour, is_true, length, pick, unless, when, whole, words

_MAX_COLUMNS = 16384
_FROZEN_MODE = 2


def read_ods(reading: Reading, data: bytes) -> list[Node]:
    return OdsFile(reading, data).read()


def _located(written: str) -> tuple[str, str]:
    plain = odf_range(written)
    dot = plain.partition(":")[0].rfind(".")
    return plain[: max(dot, 0)], plain[dot + 1 :]


class OdsFile(OdfFile):
    def __init__(self, reading: Reading, data: bytes) -> None:
        super().__init__(reading, data)
        self.format_of = functools.cache(lambda name: self.styles.cell_format(name))
        self.name_of = functools.cache(column_name)
        self.sheets: dict[str, Sheet] = {}
        self.validations = Properties()
        self._start_sheet()

    def _start_sheet(self) -> None:
        self.sheet, self.row_count = Sheet(self.reading), 0
        self.column_styles: list[str] = []
        self.spans: dict[Element, tuple[int, int]] = {}

    def read(self) -> list[Node]:
        visitors = {
            "automatic-styles": self.use_styles,
            "content-validation": self._validation,
            "table-column": self._column,
            "table-row": self._row,
            "table": self._end_sheet,
        }
        body = at(self.required("content.xml", visitors), "body/spreadsheet")
        if body is ABSENT:
            lacks_part()
        for table in body.findall("data-pilot-tables/*"):
            self._pivot(table)
        for database in body.findall("database-ranges/*"):
            name, cells = _located(database.get("target-range-address", ""))
            if name in self.sheets and is_true(database.get("display-filter-buttons")):
                self.sheets[name].note("filter", cells)
        for entry in self.view().findall("config-item-map-named/*"):
            if sheet := self.sheets.get(entry.get("name", "")):
                _ods_view(sheet, odf_settings(entry))
        names = self._names(body)
        active = fact("active sheet", when("view" in self.reading.require, odf_settings(self.view())["ActiveTable"]))
        return workbook([sheet.node(name) for name, sheet in self.sheets.items()], names, *self.odf_metadata(), active)

    def _names(self, parent: Element) -> dict[str, str]:
        return {
            entry.get("name", ""): odf_range(entry.get("cell-range-address", "")) + self._formula(entry, "expression")
            for entry in parent.findall("named-expressions/*")
        }

    def _validation(self, element: Element) -> None:
        self.validations[element.get("name", "")] = self._formula(element, "condition")

    def _column(self, element: Element) -> None:
        before = len(self.column_styles)
        count = min(repeats(element, "number-columns-repeated"), _MAX_COLUMNS - before)
        self.column_styles += [element.get("default-cell-style-name", "")] * count
        self.spans[element] = before + 1, before + count
        if element.get("visibility") == "collapse":
            self.sheet.hidden_columns.append((before + 1, before + count))
        style = self.styles.of("table-column", element.get("style-name", ""))
        if style["table-column break-before"] == "page":
            self.sheet.note("page break before column " + column_name(before + 1), "true")
        width = length(style["table-column column-width"])
        for column in range(before + 1, before + count + 1) if count <= LONG_RUN else []:
            self.sheet.note_size("width of " + column_name(column), width)

    def _row(self, row: Element) -> None:
        sheet, first, height = self.sheet, self.row_count + 1, repeats(row, "number-rows-repeated")
        self.row_count += height
        if unless(row.get("visibility", ""), "visible"):
            sheet.hidden_rows.append((first, self.row_count))
        style = self.styles.of("table-row", row.get("style-name", ""))
        self.spans[row] = first, self.row_count
        if style["table-row break-before"] == "page":
            sheet.note(f"page break before row {first}", "true")
        if style["table-row use-optimal-row-height"] == "false":
            sheet.note_size(f"height of row {first}", length(style["table-row row-height"]))
        cells, start = [], 1
        for cell in row:
            width = max(min(repeats(cell, "number-columns-repeated"), _MAX_COLUMNS + 1 - start), 0)
            (value_type, value), formula = _ods_value(cell), self._formula(cell, "formula")
            own_style = cell.get("style-name") or row.get("default-cell-style-name")
            for column in range(start, start + width) if value or formula or max(width, height) <= LONG_RUN else []:
                style_name = own_style or pick(self.column_styles, column - 1, "")
                name, packed = self.name_of(column), self.format_of(style_name)
                if value or formula:
                    if not value_type and any(len(line) for line in cell) and has(cell, "p/span"):
                        packed = self._cell_runs(cell, style_name).over_cell(self.reading, packed)
                    cells.append(["cell", name, value_type, value, formula, packed, NO_CHILDREN])
                    continue
                for number in range(first, first + height):
                    sheet.set_blank(f"{name}{number}", packed)
            self._cell_extras(cell, start, first, width, height)
            start += width
        sheet.set_rows(first, height, cells)

    def _cell_runs(self, cell: Element, style_name: str) -> ParagraphParts:
        parts = ParagraphParts()
        for line in cell.findall("p"):
            self._inline(line, self.styles.of("table-cell", style_name or "Default"), Properties(), parts)
            parts.add("\n", Properties())
        return parts

    def _cell_extras(self, cell: Element, column: int, row: int, width: int, height: int) -> None:
        def name(columns: int = 1, rows: int = 1) -> str:
            return f"{column_name(column + columns - 1)}{row + rows - 1}"

        across, down = repeats(cell, "number-columns-spanned"), repeats(cell, "number-rows-spanned")
        if across > 1 or down > 1:
            self.sheet.merged.append(name() + ":" + name(across, down))
        if validation := cell.get("content-validation-name"):
            self.sheet.note_rule(
                "validation", self.validations[validation], column, row, column + width - 1, row + height - 1
            )
        for child in cell:
            if child.tag == "annotation":
                self.sheet.note("comment on " + name(), contents(child.findall("p"), "\n"))
            elif child.tag != "p":
                self._object(child)
            elif has(child, "a"):
                self.sheet.note("link on " + name(), attribute(child, "a", "href"))

    def _object(self, element: Element) -> None:
        self.reading.spend(1)
        if has(element, "object"):
            self.sheet.objects.append(odf_chart(self, element))
        elif has(element, "image"):
            size = (length(element.get(name, "")) for name in ("width", "height"))
            self.sheet.add_picture(self.digest(attribute(element, "image", "href")), *size)
        else:
            self.sheet.objects.append(new_node("shape", "", words(element.tag, contents(element.iter("p"), " "))))

    def _formula(self, element: Element, name: str) -> str:
        if not (written := element.get(name)):
            return ""
        pieces = written.removeprefix("of:").removeprefix("=").split('"')
        for old, new in (("[.", ""), (":.", ":"), ("[", ""), ("]", ""), (";", ",")):
            pieces[::2] = [piece.replace(old, new) for piece in pieces[::2]]
        return plain_formula(self.reading, '"'.join(pieces))

    def _end_sheet(self, table: Element) -> None:
        sheet, style = self.sheet, self.styles.of("table", table.get("style-name", ""))
        for shape in table.findall("shapes/*"):
            self._object(shape)
        for group in table.findall("conditional-formats/*"):
            _, cells = _located(group.get("calcext:target-range-address", ""))
            for rule in group:
                applied = rule.get("calcext:apply-style-name", "")
                full = unpack(when(applied, self.format_of(applied.replace(" ", "_20_"))))
                look = one_line(pack({name: full[name] for name in ("bold", "italic", "colour", "background")}))
                sheet.note(
                    "conditional format on " + cells, words(rule.tag, self._formula(rule, "calcext:value"), look)
                )
        for name, definition in self._names(table).items():
            sheet.note("name " + name, definition)
        sheet.grouped_rows = self._spans_in(table, "table-row-group", "table-row")
        sheet.grouped_columns = self._spans_in(table, "table-column-group", "table-column")
        sheet.note("rows on every page", span_ranges(self._spans_in(table, "table-header-rows", "table-row"), str))
        repeated = self._spans_in(table, "table-header-columns", "table-column")
        sheet.note("columns on every page", span_ranges(repeated, column_name))
        sheet.note("hidden", flag(style["table display"] == "false"))
        sheet.note("protected", flag(is_true(table.get("protected"))))
        sheet.note("tab colour", hex_colour(style["table tab-color"]))
        sheet.note("print range", odf_range(table.get("print-ranges", "")))
        self._printing(style["master-page-name"])
        self.reading.spend(1)
        self.sheets[table.get("name", "")] = sheet
        self._start_sheet()

    def _spans_in(self, table: Element, group_tag: str, tag: str) -> list[tuple[int, int]]:
        return [self.spans.get(line, (0, 0)) for group in table.findall(group_tag) for line in group.iter(tag)]

    def _printing(self, master: str) -> None:
        layout = self.page_layout(master)
        self.sheet.note("orientation", when(layout.get("print-orientation") == "landscape", "landscape"))
        self.sheet.note_paper(odf_paper(layout))
        pages = (whole(layout.get("scale-to-" + axis) or layout.get("scale-to-pages")) for axis in "XY")
        self.sheet.note_scale(amount(layout.get("scale-to")), *pages)
        for tag in ("header", "footer"):
            if (margin := at(self.master_page(master), tag)).get("display") != "false":
                self.sheet.note(tag, plain_text(self.blocks(margin)))

    def _pivot(self, table: Element) -> None:
        name, cells = _located(table.get("target-range-address", ""))
        if name not in self.sheets:
            return
        fields: dict[str, list[str]] = {}
        for field in table.findall("data-pilot-field"):
            if not is_true(field.get("is-data-layout-field")):
                role = field.get("orientation", "")
                function = when(role == "data", field.get("function", ""))
                shown_as = unless(attribute(field, "data-pilot-field-reference", "type"), "none")
                fields.setdefault(role, []).append(words(function, field.get("source-field-name", ""), shown_as))
        start, _, end = cells.partition(":")
        self.sheets[name].clear(start, end or start)
        source = odf_range(attribute(table, "source-cell-range", "cell-range-address"))
        self.sheets[name].objects.append(pivot_node(source, start, fields))


def _ods_value(cell: Element) -> tuple[str, str]:
    kind = cell.get("value-type", "")
    if kind in ("float", "percentage", "currency"):
        return "number", cell.get("value", "")
    if kind in ("date", "time", "boolean"):
        return "literal", cell.get(kind + "-value", "").removesuffix("T00:00:00")
    return "", "\n".join(map(odf_plain_text, cell.findall("p")))


def _ods_view(sheet: Sheet, settings: Properties) -> None:
    def frozen(direction: str) -> int:
        is_frozen = whole(settings[direction + "SplitMode"]) == _FROZEN_MODE
        return whole(settings[direction + "SplitPosition"]) if is_frozen else 0

    sheet.note("frozen at", frozen_at(frozen("Horizontal"), frozen("Vertical")))
    sheet.note("grid lines", when(settings["ShowGrid"] == "false", "hidden"))
    if "view" in sheet.reading.require:
        column, row = whole(settings["CursorPositionX"]) + 1, whole(settings["CursorPositionY"]) + 1
        sheet.note("zoom", settings["ZoomValue"])
        sheet.note("cursor", f"{column_name(column)}{row}")

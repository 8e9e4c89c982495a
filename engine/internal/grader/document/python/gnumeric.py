"""Reads Gnumeric's workbooks."""

import bisect
import io
from xml.etree.ElementTree import Element

from documents import FORMAT, NO_CHILDREN, Node, Reading, fact, lacks_part, new_node, pack
from markup import at, attribute, by_attribute, content, contents, has, parse_xml
from sheets import LONG_RUN, SharedFormula, Sheet, number_class, plain_formula, plain_reference, workbook
from values import (
    SIDES,
    amount,
    column_name,
    digest_of,
    flag,
    hex_colour,
    ink,
    is_true,
    pick,
    points,
    unless,
    when,
    whole,
    words,
)

_GNUMERIC_TYPES = {"20": "literal", "30": "number", "40": "number", "50": "literal"}
_GnumericCells = dict[int, dict[int, Node]]


def read_gnumeric(reading: Reading, data: bytes) -> list[Node]:
    sheets: list[Node] = []
    rows: _GnumericCells = {}
    shared: dict[str, SharedFormula] = {}

    def add_cell(element: Element) -> None:
        reading.spend(1)
        column, row = whole(element.get("Col")) + 1, whole(element.get("Row")) + 1
        value, formula, index, kind = element.text or "", "", element.get("ExprID", ""), element.get("ValueType", "")
        if index or (value.startswith("=") and ("Value" in element.attrib or not kind)):
            if text := value.removeprefix("="):
                shared[index] = SharedFormula(text, column, row)
            else:
                text = shared.get(index, SharedFormula()).moved_to(column, row)
            value, formula = element.get("Value", ""), plain_formula(reading, text)
        if value or formula:
            value_type = when(value, _GNUMERIC_TYPES.get(kind, ""))
            rows.setdefault(row, {})[column] = [
                "cell",
                column_name(column),
                value_type,
                value,
                formula,
                "",
                NO_CHILDREN,
            ]

    def end_sheet(element: Element) -> None:
        sheet = Sheet(reading)
        _gnumeric_cells(sheet, element, rows)
        _gnumeric_layout(sheet, element)
        sheets.append(sheet.node(content(at(element, "Name"))))
        rows.clear()

    root = parse_xml(io.BytesIO(data), {"Cell": add_cell, "Sheet": end_sheet})
    if root.tag != "Workbook":
        lacks_part()
    names = {content(at(e, "name")): plain_reference(content(at(e, "value"))) for e in root.findall("Names/Name")}
    pictures = sorted(digest_of(content(picture).encode()) for picture in root.findall("GODoc/GOImage"))
    return workbook(sheets, names, fact("pictures", words(*pictures)))


def _gnumeric_cells(sheet: Sheet, element: Element, rows: _GnumericCells) -> None:
    numbers = sorted(rows)
    for region in element.findall("Styles/StyleRegion"):
        left, right, top, bottom = (whole(region.get(key)) + 1 for key in ("startCol", "endCol", "startRow", "endRow"))
        packed = _gnumeric_format(at(region, "Style"))
        for rule in region.findall("Style/Validation"):
            sheet.note_rule("validation", _gnumeric_rule(sheet.reading, rule), left, top, right, bottom)
        for rule in region.findall("Style/Condition"):
            look = words(attribute(rule, "Style", "Fore"), attribute(rule, "Style", "Back"))
            sheet.note_rule(
                "conditional format", words(_gnumeric_rule(sheet.reading, rule), look), left, top, right, bottom
            )
        if right - left < LONG_RUN and bottom - top < LONG_RUN:
            sheet.reading.spend(max(right - left + 1, 0) * max(bottom - top + 1, 0))
            for row in range(top, bottom + 1):
                for column in range(left, right + 1):
                    if cell := rows.get(row, {}).get(column):
                        cell[FORMAT] = packed
                    else:
                        sheet.set_blank(f"{column_name(column)}{row}", packed)
            continue
        for row in numbers[bisect.bisect_left(numbers, top) : bisect.bisect_right(numbers, bottom)]:
            sheet.reading.spend(1)
            for column, cell in rows[row].items():
                if left <= column <= right:
                    cell[FORMAT] = packed
    for row in numbers:
        sheet.set_rows(row, 1, [rows[row][column] for column in sorted(rows[row])])


def _gnumeric_rule(reading: Reading, rule: Element) -> str:
    formulas = (plain_formula(reading, content(at(rule, tag))) for tag in ("Expression0", "Expression1"))
    return words(rule.get("Type", ""), rule.get("Operator", ""), *formulas)


def _gnumeric_plot(plot: Element) -> str:
    settings = by_attribute(plot.findall("property"), "name")
    return words(
        plot.get("type", ""), content(settings["type"]), when(content(settings["horizontal"]) == "TRUE", "horizontal")
    )


def _gnumeric_layout(sheet: Sheet, element: Element) -> None:
    for info in [*element.findall("Cols/ColInfo"), *element.findall("Rows/RowInfo")]:
        first, is_column = whole(info.get("No")) + 1, info.tag == "ColInfo"
        last = first + whole(info.get("Count") or "1") - 1
        if is_true(info.get("Hidden")):
            (sheet.hidden_columns if is_column else sheet.hidden_rows).append((first, last))
        if is_true(info.get("HardSize")) and last - first < LONG_RUN:
            for number in range(first, last + 1):
                label = "width of " + column_name(number) if is_column else f"height of row {number}"
                sheet.note_size(label, amount(info.get("Unit")))
    sheet.merged += map(content, element.findall("MergedRegions/Merge"))
    sheet.note("hidden", flag(element.get("Visibility", "").endswith("HIDDEN")))
    sheet.note("frozen at", attribute(element, "SheetLayout/FreezePanes", "UnfrozenTopLeft"))
    sheet.note("filter", attribute(element, "Filters/Filter", "Area"))
    sheet.note("zoom", when("view" in sheet.reading.require, content(at(element, "Zoom"))))
    for drawn in element.findall("Objects/*"):
        if drawn.tag == "CellComment":
            sheet.note("comment on " + drawn.get("ObjectBound", ""), drawn.get("Text", ""))
            continue
        kinds = (_gnumeric_plot(part) for part in drawn.iter("GogObject") if part.get("role") == "Plot")
        ranges = plain_reference(contents(drawn.iter("dimension"), ", "))
        picture = when(has(drawn, "Content"), digest_of(content(at(drawn, "Content")).encode()))
        sheet.objects.append(new_node("object", "", words(drawn.tag, *kinds, ranges, picture)))


def _gnumeric_format(style: Element) -> str:
    font = at(style, "Font")
    look = {
        "bold": flag(is_true(font.get("Bold"))),
        "italic": flag(is_true(font.get("Italic"))),
        "underline": flag(whole(font.get("Underline"))),
        "strike": flag(is_true(font.get("StrikeThrough"))),
        "font": content(font),
        "size": points(amount(font.get("Unit"))),
        "colour": ink(_gnumeric_colour(style.get("Fore", ""))),
        "background": when(whole(style.get("Shade")), _gnumeric_colour(style.get("Back", ""))),
        "number format": number_class(style.get("Format", "")),
        "border": words(*(side for side in SIDES if whole(attribute(style, "StyleBorder/" + side.title(), "Style")))),
        "align": unless(style.get("HAlign", "").removeprefix("GNM_HALIGN_").lower(), "general"),
        "vertical align": unless(style.get("VAlign", "").removeprefix("GNM_VALIGN_").lower(), "bottom"),
        "wrap": flag(is_true(style.get("WrapText"))),
    }
    return pack(look)


def _gnumeric_colour(written: str) -> str:
    return hex_colour("".join(pick(written.split(":"), i, "").rjust(4, "0")[:2] for i in range(3)))

"""Reads the tables of Word documents."""

from bisect import bisect_left
from collections.abc import Callable
from xml.etree.ElementTree import Element

from documents import AS_STYLED, Node, Reading, new_node
from docx_styles import TWIPS_PER_POINT
from drawingml import is_switched_on
from markup import at, attribute, either, has, val
from paragraphs import alignment
from tables import TableCell, line_weight, table_rows
from values import SIDES, amount, flag, hex_colour, millimetres, unless, when, whole, words

_EIGHTHS_PER_POINT = 8


def docx_table(
    reading: Reading, table: Element, styles: list[Element], blocks: Callable[[Element], list[Node]]
) -> Node:
    grid = [amount(column.get("w")) / TWIPS_PER_POINT for column in table.findall("tblGrid/gridCol")]
    slivers = [index for index, width in enumerate(grid) if 0 < width < 1]
    table_lines = [at(source, "tblPr/tblBorders") for source in (table, *reversed(styles))]
    styled = {tag for tag in ("shd", "tcBorders") if any(has(style, ".//" + tag) for style in styles)}
    written = table.findall("tr")
    rows: list[list[TableCell]] = [[] for _ in written]
    for y, row in enumerate(written):
        cells, column = [*row.findall("tc"), *row.findall("sdt/sdtContent/tc")], whole(val(row, "trPr/gridBefore"))
        for x, cell in enumerate(cells):
            reading.spend(1)
            own = at(cell, "tcPr")
            span = max(whole(val(own, "gridSpan")), 1)
            slivers_within = bisect_left(slivers, column + span) - bisect_left(slivers, column)
            is_outer = [y == 0, x == len(cells) - 1, y == len(written) - 1, x == 0]
            lines = _docx_lines(at(own, "tcBorders"), table_lines, is_outer)
            rows[y].append(TableCell(column, lines, _docx_cell_look(own, span - slivers_within, styled), blocks(cell)))
            column += span
    look = {
        "widths": when("widths" in reading.require, words(*(millimetres(w) for w in grid if not 0 < w < 1))),
        "repeats heading": flag(is_switched_on(at(table, "tr/trPr/tblHeader"))),
        "align": alignment(val(table, "tblPr/jc")),
    }
    return new_node("table", "", "", look, table_rows(rows))


def _docx_cell_look(own: Element, span: int, styled: set[str]) -> dict[str, str]:
    continues = has(own, "vMerge") and val(own, "vMerge") != "restart"
    look = {
        "background": unless(hex_colour(attribute(own, "shd", "fill")), "#ffffff"),
        "vertical align": unless(val(own, "vAlign"), "top"),
        "span": words(when(span > 1, str(span)), when(continues, "continued")),
    }
    for tag, name in (("shd", "background"), ("tcBorders", "border")):
        if tag in styled and not has(own, tag):
            look[name] = AS_STYLED
    return look


def _docx_lines(own: Element, table: list[Element], is_outer: list[bool]) -> list[int]:
    lines = []
    for i, side in enumerate(SIDES):
        names = side, ("top", "end", "bottom", "start")[i]
        in_table = names if is_outer[i] else (("insideH", "insideV")[i % 2],)
        line = either(*(at(own, name) for name in names), *(at(source, name) for source in table for name in in_table))
        lines.append(
            line_weight(unless(line.get("val", ""), "nil", "none"), amount(line.get("sz")) / _EIGHTHS_PER_POINT)
        )
    return lines

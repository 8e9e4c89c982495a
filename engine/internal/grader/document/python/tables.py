"""Resolves the lines around boxes and between the cells of a table."""

from typing import NamedTuple

from documents import Node, new_node
from values import SIDES, when, words

_NO_LINE, _THIN_LINE, _THICK_LINE = range(3)
_THICK_POINTS = 1.5
_TOP, _LEFT = 0, 3


def line_weight(is_drawn: object, in_points: float) -> int:
    return _NO_LINE if not is_drawn else _THIN_LINE if in_points < _THICK_POINTS else _THICK_LINE


def border_of(lines: list[int]) -> str:
    return words(*(when(weight == _THICK_LINE, "thick ") + SIDES[i] for i, weight in enumerate(lines) if weight))


class TableCell(NamedTuple):
    column: int
    lines: list[int]
    look: dict[str, str]
    children: list[Node]

    def share_line(self, other: "TableCell", side: int) -> None:
        opposite = (side + 2) % 4
        self.lines[side] = other.lines[opposite] = max(self.lines[side], other.lines[opposite])

    def node(self) -> Node:
        return new_node("table cell", "", "", {"border": border_of(self.lines), **self.look}, self.children)


def table_rows(rows: list[list[TableCell]]) -> list[Node]:
    above: dict[int, TableCell] = {}
    for row in rows:
        for i, cell in enumerate(row):
            if i > 0:
                cell.share_line(row[i - 1], _LEFT)
            if cell.column in above:
                cell.share_line(above[cell.column], _TOP)
        above = {cell.column: cell for cell in row}
    return [new_node("table row", children=map(TableCell.node, row)) for row in rows]

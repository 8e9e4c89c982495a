"""What the readers of workbooks share."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from documents import CHILDREN, KIND, NAME, VALUE, Node, Reading, by_name, fact, new_node, present, unpack
from paragraphs import percent
from values import column_name, column_number, millimetres, when, words

LONG_RUN = 64
_EMPTY_ROW = new_node("row")
_WITH_ANCHORS = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", " \n'")
_WITHOUT_ANCHORS = {**_WITH_ANCHORS, ord("$"): None}
_FORMULA_TOKEN = r"""(?a)"[^"]*"|'[^']*'|(\$?)([A-Z]{1,3})(\$?)([0-9]{1,7})([\w.(!]*)|[\w.]+"""


def cell_position(written: str) -> tuple[int, int]:
    found = re.search(r"\$?([A-Z]{1,3})\$?([0-9]{1,7})\Z", written)
    return (column_number(found[1]), int(found[2])) if found else (0, 0)


class Sheet:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.rows: list[Node] = []
        self.parts: dict[str, Node] = {}
        self.merged: list[str] = []
        self.hidden_rows: list[tuple[int, int]] = []
        self.hidden_columns: list[tuple[int, int]] = []
        self.grouped_rows: list[tuple[int, int]] = []
        self.grouped_columns: list[tuple[int, int]] = []
        self.ruled: dict[tuple[str, str], dict[int, list[tuple[int, int]]]] = {}
        self.objects: list[Node] = []

    def set_rows(self, first: int, count: int, cells: list[Node]) -> None:
        if cells and first >= 1:
            missing = max(first - 1 + count - len(self.rows), 0)
            self.reading.spend(missing + count * len(cells))
            self.rows += [_EMPTY_ROW] * missing
            self.rows[first - 1 : first - 1 + count] = [["row", "", "", "", "", "", cells]] * count

    def set_blank(self, name: str, packed: str) -> None:
        if "background=" in packed or "border=" in packed:
            look = unpack(packed)
            self.reading.spend(1)
            self.parts[name] = new_node("blank", name, "", {"background": look["background"], "border": look["border"]})

    def note(self, name: str, value: str) -> None:
        if value:
            self.reading.spend(1)
            earlier = self.parts[name][VALUE] + "; " if name in self.parts else ""
            self.parts[name] = new_node("part", name, earlier + value)

    def note_rule(self, kind: str, definition: str, left: int, top: int, right: int, bottom: int) -> None:
        for column in range(left, min(right, left + LONG_RUN) + 1) if definition else []:
            self.reading.spend(1)
            self.ruled.setdefault((kind, definition), {}).setdefault(column, []).append((top, bottom))

    def _note_rules(self) -> None:
        for (kind, definition), spans in sorted(self.ruled.items()):
            areas = (span_ranges(spans[column], (column_name(column) + "{}").format) for column in sorted(spans))
            self.note(f"{kind} on {words(*areas)}", definition)

    def note_scale(self, scale: float, across: int, down: int) -> None:
        self.note("print scale", when(across + down, f"{across} by {down} pages") or percent(scale))

    def add_picture(self, digest: str, width: float, height: float) -> None:
        size = {"width": millimetres(width), "height": millimetres(height)}
        self.objects.append(new_node("picture", "", digest, size if "widths" in self.reading.require else {}))

    def note_paper(self, look: dict[str, str]) -> None:
        self.parts["paper"] = new_node("part", "paper", "", look)

    def note_size(self, name: str, in_points: float) -> None:
        if "widths" in self.reading.require:
            self.parts[name] = new_node("part", name, "", {"size": millimetres(in_points)})

    def clear(self, start: str, end: str) -> None:
        (left, top), (right, bottom) = cell_position(start), cell_position(end)
        for i in range(max(top, 1) - 1, min(bottom, len(self.rows))):
            kept = (cell for cell in self.rows[i][CHILDREN] if not left <= column_number(cell[NAME]) <= right)
            self.rows[i] = new_node("row", children=kept)
        for name, part in list(self.parts.items()):
            column, row = cell_position(name)
            if part[KIND] == "blank" and left <= column <= right and top <= row <= bottom:
                del self.parts[name]

    def node(self, name: str) -> Node:
        self.note("merged cells", " ".join(sorted(self.merged)))
        self.note("hidden rows", span_ranges(self.hidden_rows, str))
        self.note("hidden columns", span_ranges(self.hidden_columns, column_name))
        self.note("grouped rows", span_ranges(self.grouped_rows, str))
        self.note("grouped columns", span_ranges(self.grouped_columns, column_name))
        self._note_rules()
        counts: Counter[str] = Counter()
        for drawn in sorted(self.objects, key=lambda node: str(node[VALUE])):
            counts[drawn[KIND]] += 1
            drawn[NAME] = f"{drawn[KIND]} {counts[drawn[KIND]]}"
            self.parts[drawn[NAME]] = drawn
        while self.rows and not self.rows[-1][CHILDREN]:
            self.rows.pop()
        return new_node("sheet", name, children=self.rows + by_name(self.parts))


def span_ranges(spans: list[tuple[int, int]], name: Callable[[int], str]) -> str:
    joined: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        joined.append((joined.pop()[0] if joined and first == joined[-1][1] + 1 else first, last))
    return " ".join(f"{name(first)}:{name(last)}" for first, last in joined)


def frozen_at(columns: int, rows: int) -> str:
    return when(columns + rows > 0, f"{column_name(columns + 1)}{rows + 1}")


def workbook(sheets: list[Node], names: dict[str, str], *others: Node | None) -> list[Node]:
    order = fact("sheets", ", ".join(sheet[NAME] for sheet in sheets))
    return present(*sheets, order, *(fact("name " + name, names[name]) for name in sorted(names)), *others)


def plain_formula(reading: Reading, written: str) -> str:
    table = _WITH_ANCHORS if "absolute_references" in reading.require else _WITHOUT_ANCHORS
    pieces = written.split('"')
    pieces[::2] = [piece.translate(table).replace("_XLFN.", "") for piece in pieces[::2]]
    return '"'.join(pieces)


def plain_reference(written: str) -> str:
    return written.replace("$", "").replace("'", "")


class SharedFormula(NamedTuple):
    text: str = ""
    column: int = 0
    row: int = 0

    def moved_to(self, column: int, row: int) -> str:
        def moved(token: re.Match[str]) -> str:
            if not token[2] or token[5]:
                return token[0]
            letters = token[2] if token[1] else column_name(column_number(token[2]) + column - self.column)
            return f"{token[1]}{letters}{token[3]}{int(token[4]) + (0 if token[3] else row - self.row)}"

        return re.sub(_FORMULA_TOKEN, moved, self.text)


def number_class(written: str) -> str:
    code = written.lower()
    plain = re.sub(r'"[^"]*"|[\\_*].|\[[^hms\]][^\]]*\]|am/pm', "", code).partition(";")[0]
    if not plain or "general" in plain:
        return ""
    if plain == "@":
        return "text"
    if re.search("[ymdhs]", plain):
        date, *time = re.split("[hs]", plain)
        fields = re.findall("y+|m+|d+", when(not time or re.search("[yd]", date), date))
        separator = re.search(r'[ymd]["\\]?([-./])', code)
        order = (separator[1] if separator else " ").join(
            field[0] + when(len(field) > 2 and field[0] != "y", " by name") + when(field == "yy", "y")
            for field in fields
        )
        return words(when(order, "date " + order), when(time, "time"))
    if "/" in plain:
        return "fraction"
    kind = "percent" if "%" in plain else "scientific" if "e+" in plain else "number"
    for sign in "$€£¥":
        if sign in code.replace("[$", ""):
            kind = "currency " + sign
    digits, decimals, thousands = [*re.findall(r"([0#,]*[0#])(?:\.([0#]*))?(,*)", plain), ("", "", "")][0]
    unit = re.sub("[^a-z]", "", "".join(re.findall(r'"[^"]*"|\\.', code.partition(";")[0])))
    return (
        f"{kind}, {len(decimals)} decimals"
        + when("," in digits, ", grouped")
        + when(digits.count("0") > 1, f", {digits.count('0')} digits")
        + when(thousands, f", in units of 1e{3 * len(thousands)}")
        + when(unit, ", with " + unit)
    )


def chart_node(
    kinds: list[str],
    series: list[str],
    categories: str,
    title: str,
    axis_titles: list[str],
    axis_limits: list[str],
    look: dict[str, str],
) -> Node:
    parts = present(
        fact("categories", categories),
        fact("title", title),
        fact("axis titles", words(*sorted(axis_titles))),
        fact("axis limits", words(*sorted(axis_limits))),
    )
    return new_node("chart", "", " and ".join(kinds) + " of " + ", ".join(series), look, parts)


def pivot_node(source: str, corner: str, fields: dict[str, list[str]]) -> Node:
    roles = (fact(role + " fields", ", ".join(fields.get(role, []))) for role in ("row", "column", "page", "data"))
    return new_node("pivot", "", source, {"place": corner}, present(*roles))


def axis_limit(axis: str, least: str, most: str) -> str:
    ends = when(least, "from " + least.removesuffix(".0")), when(most, "to " + most.removesuffix(".0"))
    return when(least or most, f"{axis}: {words(*ends)}")

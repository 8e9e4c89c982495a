"""Joins runs of text into paragraphs, wherever an application has split them."""

from typing import Any

from documents import FORMAT, VALUE, Node, Properties, Reading, fact, new_node, pack, present, unpack
from values import flag, unless, when, words

SPACES = " \t\n\f\u00a0"
_WITHIN_CELLS = "bold italic underline strike font size colour position".split()
_BLANK = new_node("paragraph")
_ALIGNMENTS = {
    **dict.fromkeys(("center", "ctr"), "centre"),
    **dict.fromkeys(("right", "end", "r"), "right"),
    **dict.fromkeys(("justify", "both", "just", "distribute"), "justify"),
}


class ParagraphParts:
    def __init__(self) -> None:
        self.runs: list[tuple[str, Properties]] = []
        self.objects: list[Node] = []

    def add(self, text: str | None, look: Properties) -> None:
        if text:
            self.runs.append((text, look))

    def paragraph(self, reading: Reading, look: Properties) -> Node:
        reading.spend(1 + len(self.runs))
        text = "".join(text for text, _ in self.runs)
        if not text.strip(SPACES) and not self.objects:
            return new_node("paragraph", "", text, {"page break": look["page break"]})
        names = {name for _, own in self.runs for name in own}
        return new_node("paragraph", "", text, look.plus({name: self._spans(name) for name in names}), self.objects)

    def over_cell(self, reading: Reading, cell: str) -> str:
        reading.spend(len(self.runs))
        inherited, resolved = unpack(cell), ParagraphParts()
        resolved.runs = [(text, inherited.plus(look)) for text, look in self.runs]
        return pack(inherited.plus({name: resolved._spans(name) for name in _WITHIN_CELLS}))

    def _spans(self, name: str) -> str:
        spans: list[list[Any]] = []
        offset = 0
        for text, look in self.runs:
            first, last = offset + 1 + len(text) - len(text.lstrip(SPACES)), offset + len(text.rstrip(SPACES))
            offset += len(text)
            if first <= last and spans and spans[-1][0] == look[name]:
                spans[-1][2] = last
            elif first <= last:
                spans.append([look[name], first, last])
        if len(spans) == 1:
            return str(spans[0][0])
        return "; ".join(f"{value} at {first}-{last}" for value, first, last in spans if value)


def alignment(written: str) -> str:
    return _ALIGNMENTS.get(written, "")


def line_kind(written: str) -> str:
    if written.startswith(("double", "dbl")):
        return "double"
    return flag(unless(written, "0", "false", "off", "none", "noStrike"))


def tab_stop(side: str, in_points: float) -> str:
    return f"{alignment(side) or when(side in ('decimal', 'char'), 'decimal') or 'left'}:{in_points + 0.25:.0f}pt"


def percent(value: float) -> str:
    return unless(f"{value:.0f}%", "100%", "0%")


def without_blank_page_ends(reading: Reading, nodes: list[Node]) -> list[Node]:
    kept: list[Node] = []
    for node in nodes:
        while "page break=before" in node[FORMAT] and "blank_lines" not in reading.require and kept[-1:] == [_BLANK]:
            kept.pop()
        kept.append(node)
    return reading.without_blank_end(kept)


def container(name: str, children: list[Node]) -> Node | None:
    return new_node("part", name, children=children) if children else None


def plain_text(paragraphs: list[Node]) -> str:
    return "\n".join(paragraph[VALUE] for paragraph in paragraphs).strip(SPACES)


def slide_parts(shapes: list[Node], placeholders: int, notes: str, comments: str) -> list[Node]:
    layout = when(placeholders and not shapes, str(placeholders))
    return shapes + present(fact("empty placeholders", layout), fact("notes", notes), fact("comments", comments))


def flips(horizontally: bool, vertically: bool) -> str:
    return words(when(horizontally, "horizontally"), when(vertically, "vertically"))


def arrows(start: str, end: str) -> str:
    return when(start or end, "with two arrows" if start and end else "with an arrow")

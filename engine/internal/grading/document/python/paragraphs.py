"""Joins runs of text into paragraphs, wherever an application has split them."""

from typing import Any

from documents import VALUE, Node, Properties, Reading, new_node
from values import unless

SPACES = " \t\n\f\u00a0"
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


def percent(value: float) -> str:
    return unless(f"{value:.0f}%", "100%", "0%")


def container(name: str, children: list[Node]) -> Node | None:
    return new_node("part", name, children=children) if children else None


def plain_text(paragraphs: list[Node]) -> str:
    return "\n".join(paragraph[VALUE] for paragraph in paragraphs).strip(SPACES)

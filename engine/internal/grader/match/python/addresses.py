"""Says where a node is and what it holds. Each file here is the twin of a Go file, one folder up."""

import os
from collections import Counter
from typing import Any

from documents import CHILDREN, FORMULA, KIND, NAME, NO_CHILDREN, TYPE, VALUE, Node
from results import quote

SHOWN_LENGTH = 80
_MARKS = 7
_NO_MARKS: dict[str, Any] = {}


def marks_of(node: Node) -> dict[str, Any]:
    """Give what the build found out about a place of the solution. The Go type marks explains each."""
    return node[_MARKS] if len(node) > _MARKS else _NO_MARKS


def positions_of(nodes: list[Node]) -> list[int]:
    counts: Counter[str] = Counter()
    numbers = []
    for node in nodes:
        counts[node[KIND]] += 1
        numbers.append(marks_of(node).get("position") or counts[node[KIND]])
    return numbers


def text_of(node: Node) -> str:
    values, pending, size = [], [iter([node])], 0
    while pending and size < SHOWN_LENGTH:
        if (current := next(pending[-1], None)) is None:
            pending.pop()
        else:
            values.append(current[VALUE])
            size += len(current[VALUE])
            pending.append(iter(current[CHILDREN]))
    return " ".join(filter(None, values))


def show(node: Node | None) -> str:
    if node is None:
        return "nothing"
    if node[FORMULA]:
        return f"={node[FORMULA]}"
    if node[KIND] in ("page", "tracked change"):
        return f"a {node[KIND]}"
    if node[TYPE] == "picture":
        return f"the picture {node[VALUE][:15]}"
    if node[CHILDREN] or (node[TYPE] and not node[VALUE]):
        return f"{node[TYPE] or node[KIND]} {quote(text_of(node))}"
    return str(node[VALUE]) if node[TYPE] else quote(node[VALUE]) if node[VALUE] else f"an empty {node[KIND]}"


def show_values(expected: Node, actual: Node) -> tuple[str, str]:
    start = len(os.path.commonprefix([expected[VALUE], actual[VALUE]])) - SHOWN_LENGTH // 2
    if start > SHOWN_LENGTH // 2 and not expected[TYPE] and not actual[TYPE]:
        return quote("..." + expected[VALUE][start:]), quote("..." + actual[VALUE][start:])

    def own(node: Node) -> str:
        value = show([node[KIND], node[NAME], node[TYPE], node[VALUE], "", "", NO_CHILDREN])
        return f"{value} from ={node[FORMULA]}" if node[FORMULA] else value

    return own(expected), own(actual)

"""Holds one document to its expectation. The twins are comparison.go and children.go."""

from collections.abc import Iterator
from typing import NamedTuple

from addresses import marks_of, positions_of, show, show_values, text_of
from closeness import refers_to_cells, same_property, same_value
from documents import CHILDREN, FORMAT, FORMULA, KIND, NAME, TYPE, VALUE, Node, address_of, below, new_node, unpack
from results import Json

from rules import allows, covers

_STRUCTURAL = {"style", "list", "link", "page break", "hidden", "tracked", "span", "place", "page width", "page height"}
_LOOKAHEAD = 50
_MAX_UNPLACED = 10


class Difference(NamedTuple):
    address: str
    expected: str
    saw: str


_UNEXPLAINED = Difference("", "", "")


class Comparison:
    """Unless it explains, it only finds out whether there is a difference."""

    def __init__(self, require: list[str], rules: list[Json], explains: bool = True) -> None:
        self.require, self.rules, self.explains = require, rules, explains
        self.probe: Comparison = Comparison(require, rules, explains=False) if explains else self

    def matches(self, expected: Node, actual: Node, at: str, is_new: bool) -> bool:
        return expected == actual or next(self.probe.node(expected, actual, at, is_new), None) is None

    def is_free(self, at: str) -> bool:
        return any(rule["kind"] == "at" and covers(rule, at) for rule in self.rules)

    def _is_allowed(self, at: str, expected: str, actual: str, is_changed: bool) -> bool:
        return any(covers(rule, at) and allows(rule, expected, actual, is_changed) for rule in self.rules)

    def unlike(self, expected: Node | None, actual: Node | None, at: str) -> Iterator[Difference]:
        if not self.is_free(at):
            yield Difference(at, show(expected), show(actual)) if self.explains else _UNEXPLAINED

    def node(self, expected: Node, actual: Node, at: str, is_new: bool) -> Iterator[Difference]:
        marks = marks_of(expected)
        is_new = is_new or "new" in marks
        if expected[KIND] != actual[KIND]:
            yield from self.unlike(expected, actual, at)
            return
        if expected[TYPE:FORMAT] != actual[TYPE:FORMAT]:
            yield from self._content(expected, actual, at, is_new or "changed" in marks)
        if expected[FORMAT] != actual[FORMAT]:
            yield from self._format(expected, actual, at, is_new)
        if expected[CHILDREN] or actual[CHILDREN]:
            wanted, there = ([child for child in node[CHILDREN] if not child[NAME]] for node in (expected, actual))
            if wanted or there:
                yield from _Lists(self, wanted, there, at, is_new).compare(marks)
            yield from self._named(expected, actual, at, is_new)

    def _content(self, expected: Node, actual: Node, at: str, is_changed: bool) -> Iterator[Difference]:
        marks = marks_of(expected)
        also = marks.get("also", {})
        if expected[FORMULA] == actual[FORMULA] or actual[FORMULA] in also.get("=", ()):
            if actual[FORMULA] and "results" not in self.require:
                return
        elif not self._may_compute(expected, actual, is_changed):
            yield from self.unlike(expected, actual, at)
            return
        if "volatile" in marks or same_value(expected, actual) or actual[VALUE] in also.get("", ()):
            return
        if not self._is_allowed(at, expected[VALUE], actual[VALUE], is_changed):
            yield Difference(at, *show_values(expected, actual)) if self.explains else _UNEXPLAINED

    def _may_compute(self, expected: Node, actual: Node, is_changed: bool) -> bool:
        is_exact = "exact" in marks_of(expected) or "formulas" in self.require or "absolute_references" in self.require
        if not actual[FORMULA] or is_exact:
            return False
        return bool(expected[VALUE]) and refers_to_cells(actual[FORMULA]) if expected[FORMULA] else is_changed

    def _format(self, expected: Node, actual: Node, at: str, is_new: bool) -> Iterator[Difference]:
        marks, wanted, got = marks_of(expected), unpack(expected[FORMAT]), unpack(actual[FORMAT])
        text = expected[VALUE] if expected[KIND] == "paragraph" else ""
        for name in sorted({*wanted, *got}, key=lambda name: name.removeprefix("style")):
            is_look = "formatting" not in self.require and name not in _STRUCTURAL and expected[KIND] != "part"
            is_shifted = text and text != actual[VALUE] and " at " in wanted[name] + got[name]
            if (is_new and is_look) or is_shifted:
                continue
            fresh, correct = (
                marks.get("fresh") if is_look else None,
                [wanted[name], *marks.get("also", {}).get(name, ())],
            )
            if any(same_property(value, got[name], text, fresh) for value in correct):
                continue
            if not self._is_allowed(below(at, name), wanted[name], got[name], False):
                yield Difference(below(at, name), wanted[name] or "none", got[name] or "none")

    def _named(self, parent: Node, actual: Node, at: str, is_new: bool) -> Iterator[Difference]:
        others = {child[NAME]: child for child in actual[CHILDREN] if child[NAME]}
        missing = []
        for expected in parent[CHILDREN]:
            if not expected[NAME] or (node := others.pop(expected[NAME], None)) == expected:
                continue
            presence, address = marks_of(expected).get("presence"), address_of(at, expected, 0)
            if node and presence == "absent":
                yield from self.unlike(None, node, address)
            elif node or (expected[KIND] == "blank" and not presence):
                yield from self.node(expected, node or new_node("blank"), address, is_new)
            elif not presence:
                missing.append((expected, address))
        extras = sorted(others)
        for expected, address in missing:
            candidates = extras if expected[KIND] == "record" and self.rules else []
            if partner := next((n for n in candidates if self.matches(expected, others[n], address, is_new)), None):
                extras.remove(partner)
            else:
                yield from self.unlike(expected, None, address)
        for name in [] if "open" in marks_of(parent) else extras:
            if others[name][KIND] != "blank":
                yield from self.unlike(None, others[name], address_of(at, others[name], 0))


class _Lists:
    """Compares the nameless children of a node."""

    def __init__(self, comparison: Comparison, expected: list[Node], actual: list[Node], at: str, is_new: bool) -> None:
        self.comparison, self.expected, self.actual, self.at, self.is_new = comparison, expected, actual, at, is_new
        self.expected_numbers = positions_of(expected)

    def compare(self, marks: Json) -> Iterator[Difference]:
        for first, last in marks.get("unordered", ()):
            self._arrange(first, min(last + 1, len(self.actual)))
        self.actual_numbers = positions_of(self.actual)
        return self._anywhere() if "open" in marks else self._in_order()

    def _expected_at(self, i: int) -> str:
        return address_of(self.at, self.expected[i], self.expected_numbers[i])

    def _actual_at(self, j: int) -> str:
        return address_of(self.at, self.actual[j], self.actual_numbers[j])

    def _fits(self, i: int, actual: Node) -> bool:
        expected = self.expected[i]
        return expected == actual or self.comparison.matches(expected, actual, self._expected_at(i), self.is_new)

    def _may_lack(self, i: int) -> bool:
        return marks_of(self.expected[i]).get("presence") == "optional" or self.comparison.is_free(self._expected_at(i))

    def _arrange(self, first: int, end: int) -> None:
        # The list runs backwards, so that taking the usual partner, which is the next, costs nothing.
        waiting = sorted(self.actual[first:end], key=text_of)[::-1]
        unplaced: list[int] = []
        for i in sorted(range(first, end), key=lambda i: text_of(self.expected[i])):
            candidates = reversed(range(len(waiting) if len(unplaced) < _MAX_UNPLACED else 0))
            partner = next((k for k in candidates if self._fits(i, waiting[k])), None)
            if partner is None:
                unplaced.append(i)
            else:
                self.actual[i] = waiting.pop(partner)
        for i in sorted(unplaced):
            self.actual[i] = waiting.pop()

    def _in_order(self) -> Iterator[Difference]:
        comparison, expected, actual = self.comparison, self.expected, self.actual
        i = j = 0
        while i < len(expected) and j < len(actual):
            surplus = (len(actual) - j) - (len(expected) - i)
            if surplus < 0 and self._may_lack(i) and self._fits(i + 1, actual[j]):
                i += 1
            elif self._fits(i, actual[j]):
                i, j = i + 1, j + 1
            elif surplus > 0 and comparison.is_free(self._actual_at(j)):
                j += 1
            elif not comparison.explains:
                yield _UNEXPLAINED
                return
            elif skipped := self._skipped(i, j, surplus):
                yield from skipped[1]
                i, j = (i, j + skipped[0]) if surplus > 0 else (i + skipped[0], j)
            else:
                yield from comparison.node(expected[i], actual[j], self._expected_at(i), self.is_new)
                i, j = i + 1, j + 1
        pads_rows = "blank_lines" not in comparison.require
        for k in range(i, len(expected)):
            if expected[k][KIND] == "row" and pads_rows:
                yield from comparison.node(expected[k], new_node("row"), self._expected_at(k), self.is_new)
            elif not self._may_lack(k):
                yield from comparison.unlike(expected[k], None, self._expected_at(k))
        for k in range(j, len(actual)):
            if actual[k][KIND] == "row" and pads_rows:
                yield from comparison.node(new_node("row"), actual[k], self._actual_at(k), self.is_new)
            else:
                yield from comparison.unlike(None, actual[k], self._actual_at(k))

    def _skipped(self, i: int, j: int, surplus: int) -> tuple[int, list[Difference]] | None:
        """Find a run of added or lost nodes, after which the lists agree again."""
        unlike = self.comparison.unlike
        for skip in range(1, min(abs(surplus), _LOOKAHEAD) + 1):
            found = []
            if surplus > 0 and self._fits(i, self.actual[j + skip]):
                found = [d for k in range(j, j + skip) for d in unlike(None, self.actual[k], self._actual_at(k))]
            elif surplus < 0 and self._fits(i + skip, self.actual[j]):
                found = [d for k in range(i, i + skip) for d in unlike(self.expected[k], None, self._expected_at(k))]
            if found:
                return skip, found
        return None

    def _anywhere(self) -> Iterator[Difference]:
        comparison = self.comparison
        for i, expected in enumerate(self.expected):
            marks, at = marks_of(expected), self._expected_at(i)
            found = next((node for node in self.actual if self._fits(i, node)), None)
            if marks.get("presence") == "absent":
                yield from comparison.unlike(None, found, at) if found else ()
            elif not found:
                names = [child for child in expected[CHILDREN] if not marks_of(child)]
                identity = [*expected[:CHILDREN], names, {"open": True}]
                alike = (
                    node for node in self.actual if "open" in marks and comparison.matches(identity, node, at, False)
                )
                if closest := next(alike, None):
                    yield from comparison.node(expected, closest, at, self.is_new)
                else:
                    yield from comparison.unlike(expected, None, at)

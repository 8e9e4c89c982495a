"""Decides the checks that ask one question of one file's view. engine/internal/grading/check is the same in Go."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from homes import Home
from results import Json, Result, decided, quote
from whole_views import CUT_SHORT_REASON, read_whole

CUT_SHORT = Result("undecided", CUT_SHORT_REASON)


def counted(count: int, noun: str) -> str:
    return f"{count} such {noun}{'' if count == 1 else 's'}"


# Values


def member(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def equal(a: Any, b: Any) -> bool:
    """Deep JSON equality: unlike ==, it tells true from 1. It keeps its own stack, as views nest 500 deep."""
    pending = [(a, b)]
    while pending:
        a, b = pending.pop()
        if isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
            pending.extend(zip(a, b, strict=True))
        elif isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
            pending.extend((a[key], b[key]) for key in a)
        elif is_number(a) and is_number(b):
            if float(a) != float(b):
                return False
        elif isinstance(a, list | dict) or type(a) is not type(b) or a != b:
            return False
    return True


def as_number(value: Any) -> float | None:
    if isinstance(value, str):
        numeral = value.strip(" \t\r\n")
        if re.fullmatch(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", numeral, re.ASCII):
            return float(numeral) if math.isfinite(float(numeral)) else None
    return float(value) if is_number(value) else None


def collapse(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")


def descend(node: Any) -> Iterator[Any]:
    yield node
    for child in member(node, "children") or []:
        yield from descend(child)


def whole_text(element: Any) -> str:
    return "".join(node for node in descend(element) if isinstance(node, str))


def meets(check: Json, count: int) -> bool:
    return bool(
        check.get("at_least", count) <= count <= check.get("at_most", count) and count == check.get("equals", count)
    )


# Selectors


class Condition(NamedTuple):
    mark: str  # "", "@" or ">"
    key: str
    value: str

    def holds(self, node: Any, xml: bool) -> bool:
        if not isinstance(node, dict):
            return False
        if self.mark == ">" and xml:
            if self.key == "text()":
                return collapse(whole_text(node)) == self.value
            return self.chain_holds(node, self.key.split("/"))
        for step in {"": [self.key], "@": ["attributes", self.key], ">": self.key.split("/")}[self.mark]:
            node = member(node, step)
        return bool(node == self.value)

    def chain_holds(self, element: Json, steps: list[str]) -> bool:
        tag, by_attribute, attribute = steps[0].partition("@") if len(steps) == 1 else (steps[0], "", "")
        named = [child for child in element["children"] if member(child, "name") == tag]
        if len(steps) > 1:
            return any(self.chain_holds(child, steps[1:]) for child in named)
        if by_attribute:
            return any(child["attributes"].get(attribute) == self.value for child in named)
        return any(collapse(whole_text(child)) == self.value for child in named)


def select(selector: str, members: list[Any], xml: bool) -> list[Any] | None:
    """Returns the members that a bracketed selector picks, or None if it is malformed."""
    conditions = []
    for written in selector[1:-1].split("]["):
        mark = written[:1] if written[:1] in ("@", ">") else ""
        key, equals, value = written[len(mark) :].partition("=")
        steps = key.split("/")
        if not key or not equals or (mark == ">" and (len(steps) > 3 or "" in steps)):
            return None
        conditions.append(Condition(mark, key, value))
    return [node for node in members if all(condition.holds(node, xml) for condition in conditions)]


# Pointers

# What a value is within its view. Shape alone cannot tell, since a JSON file may imitate an element.
ROLES = {
    ("xml", "root"): "element",
    ("element", "children"): "children",
    ("element", "attributes"): "attributes",
    ("zip", "entries"): "entries",
}


def is_truncated(view_format: str, view: Any) -> bool:
    if view_format == "sqlite":
        return bool(
            view["tables_truncated"] or any(t.get("truncated") or "error" in t for t in view["tables"].values())
        )
    return view_format in ("text", "xml", "zip") and bool(view["truncated"])


class Walk:
    """Follows a pointer. It ends at `value`, at nothing (`found` is false), or with a `result` for every kind."""

    def __init__(self, entry: Json, pointer: str) -> None:
        self.found = True
        self.result: Result | None = None
        self.segment = ""
        self.open(entry)
        segments = pointer.split("/")[1:]
        for position, segment in enumerate(segments, 1):
            self.segment = segment.replace("~1", "/").replace("~0", "~")
            if isinstance(self.value, dict) and self.segment in self.value:
                self.enter_object()
            elif isinstance(self.value, list):
                self.enter_array(last=position == len(segments))
            else:
                self.found = False
            if self.result or not self.found:
                break
        if self.truncated and self.selected:
            self.result = CUT_SHORT

    def open(self, entry: Json) -> None:
        self.value: Any = entry["view"]
        self.role: str = entry["format"]
        self.truncated = is_truncated(self.role, self.value)
        self.selected = False

    def step(self, value: Any) -> None:
        self.value = value
        if self.role in ("children", "attributes"):
            self.role = "string" if isinstance(value, str) else "element"
        elif self.role == "entries":
            # A listed entry is whole, however many others were left out.
            self.role, self.truncated, self.selected = "entry", False, False
        else:
            self.role = ROLES.get((self.role, self.segment), "")

    def enter_object(self) -> None:
        if self.role != "entry" or self.segment != "view":
            self.step(self.value[self.segment])
        elif self.value.get("view_error") is not None:
            self.result = Result("undecided", f"a zip entry that cannot be read ({self.value['view_error']})")
        elif self.value["format"] == "binary":
            self.result = decided(False, "a binary zip entry")
        else:
            self.open(self.value)

    def enter_array(self, last: bool) -> None:
        if not (self.segment.startswith("[") and self.segment.endswith("]")):
            if re.fullmatch(r"0|[1-9][0-9]{0,17}", self.segment) and int(self.segment) < len(self.value):
                self.step(self.value[int(self.segment)])
            else:
                self.found = False
            return
        picked = select(self.segment, self.value, self.role == "children")
        if picked is None:
            self.result = decided(False, f"that {quote(self.segment)} is no selector")
            return
        self.selected = True
        if len(picked) == 1:
            self.step(picked[0])
        elif not picked and last:
            self.found = False
        else:
            self.result = decided(False, f"{len(picked)} matches for {quote(self.segment)}, where one is needed")


# Checks


def on_view(
    check: Json, home: Home, formats: str, decide: Callable[[Json, Json], Result], *, without_file: bool
) -> Result:
    """Answer a check on its file's view, which must have one of the formats."""
    if not home.has_file(check["file"]):
        return decided(without_file, "no file")
    entry = read_whole(home.path(check["file"]), structured="pointer" in check)
    if entry.get("error"):
        return Result("undecided", f"a file that cannot be read ({entry['error']})")
    if entry["format"] not in formats.split():
        return decided(False, f"a file in {entry['format']} format, which {check['kind']} cannot read")
    return decide(check, entry)


def lines_present(check: Json, entry: Json) -> Result:
    lines = entry["view"]["lines"]
    missing = [line for line in check["lines"] if line not in lines]
    if not missing:
        return decided(True, "all of them")
    return CUT_SHORT if entry["truncated"] else decided(False, f"no {quote(missing)} among the lines {quote(lines)}")


def lines_absent(check: Json, entry: Json) -> Result:
    seen = [line for line in check["lines"] if line in entry["view"]["lines"]]
    return CUT_SHORT if entry["truncated"] else decided(not seen, quote(seen) if seen else "none of them")


def line_count(check: Json, entry: Json) -> Result:
    lines = entry["view"]["lines"]
    count = lines.count(check["exact"]) if "exact" in check else sum(check["contains"] in line for line in lines)
    return CUT_SHORT if entry["truncated"] else decided(meets(check, count), counted(count, "line"))


def count_rows(check: Json, entry: Json, passes: Callable[[int], bool], *, one_settles_it: bool = False) -> Result:
    view, where = entry["view"], check.get("where", {})
    known = check["table"] in view["tables"]
    table = view["tables"].get(check["table"], {"columns": [], "rows": [], "truncated": view["tables_truncated"]})
    if "error" in table:
        return Result("undecided", f"a table that cannot be read ({table['error']})")
    rows = (dict(zip(table["columns"], row, strict=True)) for row in table["rows"])
    count = sum(all(name in row and equal(row[name], value) for name, value in where.items()) for row in rows)
    if table["truncated"] and not (one_settles_it and count):
        return CUT_SHORT
    return decided(passes(count), counted(count, "row") if known else "no such table")


def row_present(check: Json, entry: Json) -> Result:
    return count_rows(check, entry, lambda count: count > 0, one_settles_it=True)


def row_absent(check: Json, entry: Json) -> Result:
    return count_rows(check, entry, lambda count: count == 0)


def row_count(check: Json, entry: Json) -> Result:
    return count_rows(check, entry, lambda count: meets(check, count))


def stopped(walk: Walk, *, needs_whole_view: bool, passes_on_nothing: bool = False) -> Result | None:
    """Give the verdict of a walk that did not reach a value which can be judged."""
    if walk.result:
        return walk.result
    if walk.truncated and (needs_whole_view or not walk.found):
        return CUT_SHORT
    return None if walk.found else decided(passes_on_nothing, f"nothing at {quote(walk.segment)}")


def value_absent(check: Json, entry: Json) -> Result:
    walk = Walk(entry, check["pointer"])
    return stopped(walk, needs_whole_view=True, passes_on_nothing=True) or decided(False, quote(walk.value))


def value_equals(check: Json, entry: Json) -> Result:
    walk = Walk(entry, check["pointer"])
    reads_text = "tolerance" in check and walk.role == "element"
    if result := stopped(walk, needs_whole_view=reads_text or isinstance(check["value"], list | dict)):
        return result
    if "tolerance" not in check:
        return decided(equal(walk.value, check["value"]), quote(walk.value))
    value = whole_text(walk.value) if reads_text else walk.value
    number = as_number(value)
    return decided(
        number is not None and abs(number - float(check["value"])) <= float(check["tolerance"]), quote(value)
    )


def member_count(check: Json, entry: Json) -> Result:
    walk = Walk(entry, check["pointer"])
    if result := stopped(walk, needs_whole_view=isinstance(walk.value, list)):
        return result
    if not isinstance(walk.value, list):
        return decided(False, f"{quote(walk.value)}, which is no array")
    members = select(check["matching"], walk.value, walk.role == "children") if "matching" in check else walk.value
    count = len(members or [])
    return decided(meets(check, count), counted(count, "member"))


def judge_text(check: Json, entry: Json, passes: Callable[[str, str], bool]) -> Result:
    walk = Walk(entry, check["pointer"])
    if result := stopped(walk, needs_whole_view=walk.role == "element"):
        return result
    attribute, wanted = check.get("text_attribute"), check["value"]
    if walk.role == "element" and attribute:
        text = "".join(member(member(node, "attributes"), attribute) or "" for node in descend(walk.value))
    elif walk.role in ("element", "string") and not attribute:
        text = whole_text(walk.value)
    else:
        return decided(False, f"{quote(walk.value)}, which is no XML element")
    if check.get("normalize_whitespace"):
        text, wanted = collapse(text), collapse(wanted)
    return decided(passes(text, wanted), quote(text))


def text_equals(check: Json, entry: Json) -> Result:
    return judge_text(check, entry, lambda text, wanted: text == wanted)


def text_contains(check: Json, entry: Json) -> Result:
    return judge_text(check, entry, lambda text, wanted: wanted in text)

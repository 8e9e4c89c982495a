"""Grades one task: reads the app's files through agentenv and decides the task's checks on their typed views.

Written by rules_agentpack. To change it, change the task and build again.
"""

import asyncio
import hashlib
import json
import math
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, NamedTuple

TASK: dict[str, Any] = json.loads(r"""{}""")

POLL_S = 0.5
QUIET_S = 3.0
DEADLINE_S = 15.0
FIRST_READ_S = 120
QUOTE_LIMIT = 200
PATH_METADATA = "urn:agentenv:data-objects/v1"

Json = dict[str, Any]


class Result(NamedTuple):
    verdict: str  # "pass", "fail" or "undecided"
    saw: str


def decided(passes: bool, saw: str) -> Result:
    return Result("pass" if passes else "fail", saw)


CUT_SHORT = Result("undecided", "a view that is cut off at its limit")


def quote(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    return text if len(text) <= QUOTE_LIMIT else text[:QUOTE_LIMIT] + "..."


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


def decide(check: Json, entry: Json | None) -> Result:
    """Answers a check on its file's entry, which is None if there is no file."""
    kind = check["kind"]
    if entry is None:
        return decided(kind.endswith("_absent") or (kind in ("line_count", "row_count") and meets(check, 0)), "no file")
    if kind.startswith("file_"):
        return decided(kind == "file_present", "the file")
    if entry.get("error"):
        return Result("undecided", f"a file that cannot be read ({entry['error']})")
    family = kind.partition("_")[0].removesuffix("s")
    readable = {"line": ["text"], "row": ["sqlite"], "text": ["xml", "zip"]}.get(family, [entry["format"]])
    if entry["format"] == "binary" or entry["format"] not in readable:
        return decided(False, f"a file in {entry['format']} format, which {kind} cannot read")
    if family == "line":
        return decide_lines(check, entry["view"])
    if family == "row":
        return decide_rows(check, entry["view"])
    return decide_pointer(check, Walk(entry, check["pointer"]))


def decide_lines(check: Json, view: Json) -> Result:
    kind, lines = check["kind"], view["lines"]
    if view["truncated"] and kind != "lines_present":
        return CUT_SHORT
    if kind == "line_count":
        count = lines.count(check["exact"]) if "exact" in check else sum(check["contains"] in line for line in lines)
        return decided(meets(check, count), counted(count, "line"))
    if kind == "lines_absent":
        seen = [line for line in check["lines"] if line in lines]
        return decided(not seen, quote(seen) if seen else "none of them")
    missing = [line for line in check["lines"] if line not in lines]
    if not missing:
        return decided(True, "all of them")
    return CUT_SHORT if view["truncated"] else decided(False, f"no {quote(missing)} among the lines {quote(lines)}")


def decide_rows(check: Json, view: Json) -> Result:
    kind, where = check["kind"], check.get("where", {})
    known = check["table"] in view["tables"]
    table = view["tables"].get(check["table"], {"columns": [], "rows": [], "truncated": view["tables_truncated"]})
    if "error" in table:
        return Result("undecided", f"a table that cannot be read ({table['error']})")
    rows = (dict(zip(table["columns"], row, strict=True)) for row in table["rows"])
    count = sum(all(name in row and equal(row[name], value) for name, value in where.items()) for row in rows)
    if table["truncated"] and (kind != "row_present" or count == 0):
        return CUT_SHORT
    passes = meets(check, count) if kind == "row_count" else (count > 0) == (kind == "row_present")
    return decided(passes, counted(count, "row") if known else "no such table")


def needs_whole_view(check: Json, walk: Walk) -> bool:
    """Says whether what a truncated view leaves out could change the verdict."""
    if not walk.found or check["kind"] == "value_absent":
        return True
    if check["kind"] == "value_equals":
        return isinstance(check["value"], list | dict) or ("tolerance" in check and walk.role == "element")
    return isinstance(walk.value, list) if check["kind"] == "member_count" else walk.role == "element"


def decide_pointer(check: Json, walk: Walk) -> Result:
    kind = check["kind"]
    if walk.result:
        return walk.result
    if walk.truncated and needs_whole_view(check, walk):
        return CUT_SHORT
    if not walk.found:
        return decided(kind == "value_absent", f"nothing at {quote(walk.segment)}")
    if kind == "value_absent":
        return decided(False, quote(walk.value))
    if kind == "value_equals":
        return decide_value(check, walk)
    return decide_members(check, walk) if kind == "member_count" else decide_text(check, walk)


def decide_value(check: Json, walk: Walk) -> Result:
    if "tolerance" not in check:
        return decided(equal(walk.value, check["value"]), quote(walk.value))
    value = whole_text(walk.value) if walk.role == "element" else walk.value
    number = as_number(value)
    return decided(
        number is not None and abs(number - float(check["value"])) <= float(check["tolerance"]), quote(value)
    )


def decide_members(check: Json, walk: Walk) -> Result:
    if not isinstance(walk.value, list):
        return decided(False, f"{quote(walk.value)}, which is no array")
    members = select(check["matching"], walk.value, walk.role == "children") if "matching" in check else walk.value
    count = len(members or [])
    return decided(meets(check, count), counted(count, "member"))


def decide_text(check: Json, walk: Walk) -> Result:
    attribute, wanted = check.get("text_attribute"), check["value"]
    if walk.role == "element" and attribute:
        text = "".join(member(member(node, "attributes"), attribute) or "" for node in descend(walk.value))
    elif walk.role in ("element", "string") and not attribute:
        text = whole_text(walk.value)
    else:
        return decided(False, f"{quote(walk.value)}, which is no XML element")
    if check.get("normalize_whitespace"):
        text, wanted = collapse(text), collapse(wanted)
    return decided(wanted in text if check["kind"] == "text_contains" else wanted == text, quote(text))


# Reading the app


class Reading(NamedTuple):
    state: Json
    fingerprint: list[tuple[str, str]]


def to_reading(parts: list[Any]) -> Reading:
    states = [part.data["state"] for part in parts if part.kind == "data" and "state" in part.data]
    if not states:
        raise RuntimeError(f"data/get of {TASK['env']} has no state part, so there is nothing to grade")
    fingerprint = [
        (
            member(member(part.metadata, PATH_METADATA), "path") or part.file.name or "",
            hashlib.sha256((getattr(part.file, "bytes", None) or "").encode()).hexdigest(),
        )
        for part in parts
        if part.kind == "file"
    ]
    return Reading(states[-1], sorted(fingerprint))


async def settle(read: Callable[[], Awaitable[Reading]]) -> tuple[Json, bool, bool]:
    """Reads until the files stop changing, since an app may still be saving when the agent stops.

    Returns the state, whether it settled, and whether a read was abandoned at the deadline.
    """
    deadline = time.monotonic() + DEADLINE_S
    last = await asyncio.wait_for(read(), FIRST_READ_S)
    quiet_since = time.monotonic()
    while time.monotonic() + POLL_S < deadline:
        await asyncio.sleep(POLL_S)
        began = time.monotonic()
        try:
            reading = await asyncio.wait_for(read(), deadline - began)
        except asyncio.TimeoutError:
            return last.state, False, True
        if reading.fingerprint != last.fingerprint:
            quiet_since = time.monotonic()
        elif began - quiet_since >= QUIET_S:
            return reading.state, True, False
        last = reading
    return last.state, False, False


async def verify(mcp_url: str, env_url: str | None = None) -> list[Json]:
    """agentenv's entry point. Releases that pass no env_url serve the card beside /mcp."""
    from agentenv_protocol import client

    root = (env_url or mcp_url.rstrip("/").removesuffix("/mcp")).rstrip("/")
    child = client.find_child(await client.get_card(root), TASK["env"])
    if child is None:
        raise RuntimeError(f"the computer at {root} serves no app named {TASK['env']}")
    base = root + child["url"].removesuffix("/agentenv")

    async def read() -> Reading:
        return to_reading((await client.get_data(base, timeout=FIRST_READ_S)).parts)

    state, settled, read_cut = await settle(read)
    rows = []
    for check, expected in zip(TASK["checks"], TASK["expected"], strict=True):
        verdict, saw = decide(check, state.get(check["file"]))
        description = f"{check['file']}: expected {expected}; saw {saw}"
        rows.append(
            {
                "id": check["id"],
                "result": verdict == "pass",
                "description": description,
                "settled": settled,
                "read_cut": read_cut,
            }
        )
    return rows

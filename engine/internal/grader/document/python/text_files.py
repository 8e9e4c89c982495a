"""Reads lines, CSV, INI and JSON."""

import functools
import json
import re
from typing import Any, NoReturn

from documents import (
    CHILDREN,
    MAX_LEVELS,
    NO_CHILDREN,
    TYPE,
    Node,
    Reading,
    Unreadable,
    check_depth,
    fact,
    new_node,
    present,
    segment,
)
from lenient import lenient_json, lenient_text
from values import column_name, type_of, when, with_lf, words


def _decoded(reading: Reading, data: bytes) -> tuple[str, list[Node]]:
    text, encoding = lenient_text(data)
    if not encoding:
        raise Unreadable("it is not text")
    ends = ""
    if "line_ends" in reading.require:
        pairs = text.count("\r\n")
        kinds = when(pairs, "CRLF"), when(text.count("\n") > pairs, "LF"), when(text.count("\r") > pairs, "CR")
        ends = words(*kinds, when(not text.endswith(("\n", "\r")), "none at the end"))
    facts = present(fact("encoding", when("encoding" in reading.require, encoding)), fact("line ends", ends))
    return with_lf(text), facts


def read_lines(reading: Reading, data: bytes) -> list[Node]:
    text, facts = _decoded(reading, data)
    reading.spend(text.count("\n"))
    lines = text.removesuffix("\n").split("\n") if text else []
    return reading.without_blank_end([["line", "", "", line, "", "", NO_CHILDREN] for line in lines]) + facts


def read_separated(reading: Reading, data: bytes, separator: str) -> list[Node]:
    text, facts = _decoded(reading, data)
    reading.spend(text.count("\n") + text.count(separator))
    # A field whose quotes are not closed at its end is taken as it stands.
    field = re.compile(rf'"([^"]*(?:""[^"]*)*)"({separator}|\n|\Z)|([^{separator}\n]*)(.?)', re.DOTALL)
    name_of = functools.cache(column_name)
    rows, offset = [], 0
    while offset < len(text):
        cells, column, end = [], 0, separator
        while end == separator and (found := field.match(text, offset)):
            value, end = (found[3], found[4]) if found[1] is None else (found[1].replace('""', '"'), found[2])
            offset, column = found.end(), column + 1
            if value:
                cells.append(["cell", name_of(column), type_of(value), value, "", "", NO_CHILDREN])
        rows.append(["row", "", "", "", "", "", cells])
    return reading.without_blank_end(rows) + facts


def read_ini(reading: Reading, data: bytes) -> list[Node]:
    text, facts = _decoded(reading, data)
    reading.spend(text.count("\n"))
    values: dict[str, list[str]] = {}
    group = ""
    for written in text.split("\n"):
        line = written.strip(" \t")
        if len(line) > 2 and line[0] == "[" and line[-1] == "]":
            group = segment(line[1:-1])
        elif line and line[0] not in "#;":
            key, _, value = line.partition("=")
            values.setdefault(group + segment(key.rstrip(" \t")), []).append(value.lstrip(" \t"))
    return [new_node("key", name, "\n".join(values[name])) for name in sorted(values)] + facts


def _no_constant(name: str) -> NoReturn:
    raise ValueError(name)


def _parsed_json(text: str) -> Any:
    # Numbers keep their digits. They come as bytes, which tells them from strings.
    try:
        return json.loads(text, parse_int=str.encode, parse_float=str.encode, parse_constant=_no_constant)
    except RecursionError:
        check_depth(MAX_LEVELS + 1)


def read_json(reading: Reading, data: bytes) -> list[Node]:
    text, facts = _decoded(reading, data)
    reading.spend(text.count(","))
    try:
        value = _parsed_json(text)
    except ValueError:
        try:
            value = _parsed_json(lenient_json(text))
        except ValueError:
            raise Unreadable("it is not JSON") from None
    top = _json_node("value", "value", value, 0)
    if top[TYPE] not in ("object", "array"):
        return [top, *facts]
    return [*top[CHILDREN], *present(fact("type", top[TYPE])), *facts]


def _well_formed(text: str) -> str:
    """Replace half of a surrogate pair, as Go does."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _json_node(kind: str, name: str, value: Any, depth: int) -> Node:
    if depth > MAX_LEVELS:
        check_depth(depth)
    if isinstance(value, str):
        return [kind, name, "", _well_formed(value), "", "", NO_CHILDREN]
    if isinstance(value, bytes):
        return [kind, name, "number", value.decode(), "", "", NO_CHILDREN]
    if isinstance(value, dict):
        members = [_json_node("member", segment(_well_formed(key)), value[key], depth + 1) for key in sorted(value)]
        return [kind, name, "object", "", "", "", members]
    if isinstance(value, list):
        return [kind, name, "array", "", "", "", [_json_node("item", "", item, depth + 1) for item in value]]
    return [kind, name, "literal", json.dumps(value), "", "", NO_CHILDREN]

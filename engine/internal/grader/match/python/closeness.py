"""Decides when two values or two formats are the same, within what applications do to them."""

import math
import re

from documents import AS_STYLED, FORMULA, TYPE, VALUE, Node

_PLAIN_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"
_RESULT_TOLERANCE = 1e-9
_MEASURE_TOLERANCE = 0.005
_CONSTANT_TOLERANCE = 1e-14
_COLOUR_TOLERANCE, _BLOCK_TOLERANCE, _PICTURE_TOLERANCE = 2, 32, 3
_UNIT_TOLERANCES = {"mm": 1, "pt": 0.26, "°": 0.5}


def amount_of(text: str) -> tuple[float, str] | None:
    found = re.fullmatch(f"({_PLAIN_NUMBER})(mm|pt|°|%|)", text)
    return (float(found[1]), found[2]) if found else None


def is_colour(text: str) -> bool:
    return re.fullmatch("#[0-9a-f]{6}", text) is not None


def _distances(a: str, b: str) -> list[int]:
    return [abs(x - y) for x, y in zip(bytes.fromhex(a), bytes.fromhex(b), strict=True)]


def same_value(expected: Node, actual: Node) -> bool:
    a, b = expected[VALUE], actual[VALUE]
    if expected[TYPE] != actual[TYPE] or a == b:
        return bool(expected[TYPE] == actual[TYPE])
    if expected[TYPE] == "picture":
        return _same_picture(a, b)
    if expected[TYPE] == "measures":
        return numbers_within(a, b, _MEASURE_TOLERANCE)
    if expected[TYPE] != "number" or not (x := amount_of(a)) or not (y := amount_of(b)):
        return False
    is_result = expected[FORMULA] or actual[FORMULA]
    if not is_result and not re.search("[.eE]", a + b):
        return x[0] == y[0] == 0
    tolerance = _RESULT_TOLERANCE if is_result else _CONSTANT_TOLERANCE
    return math.isfinite(x[0] - y[0]) and math.isclose(x[0], y[0], rel_tol=tolerance)


def _same_picture(expected: str, actual: str) -> bool:
    (digest, _, blocks), (other_digest, _, other_blocks) = expected.partition(" "), actual.partition(" ")
    if digest == other_digest or len(blocks) != len(other_blocks):
        return digest == other_digest
    distances = _distances(blocks, other_blocks)
    return max(distances) <= _BLOCK_TOLERANCE and sum(distances) <= _PICTURE_TOLERANCE * len(distances)


def _same_setting(a: str, b: str) -> bool:
    if a in (b, AS_STYLED):
        return True
    if is_colour(a) and is_colour(b):
        return max(_distances(a[1:], b[1:])) <= _COLOUR_TOLERANCE
    x, y = amount_of(a), amount_of(b)
    # A measure of zero is not written.
    x, y = (0, y[1]) if y and not a else x, (0, x[1]) if x and not b else y
    return bool(x and y and x[1] == y[1] and abs(x[0] - y[0]) <= _UNIT_TOLERANCES.get(x[1], -1) + 1e-9)


def _by_character(written: str, size: int) -> list[str]:
    values = [""] * size
    for piece in written.split("; "):
        if not (found := re.fullmatch("(.*) at ([0-9]+)-([0-9]+)", piece)):
            return [written] * size
        for i in range(max(int(found[2]), 1), min(int(found[3]), size) + 1):
            values[i - 1] = found[1]
    return values


def same_property(expected: str, actual: str, text: str, fresh: list[int] | None) -> bool:
    if _same_setting(expected, actual):
        return True
    if not text or (not fresh and " at " not in expected + actual):
        return False
    first, last = fresh or (0, 0)
    characters = zip(text, _by_character(expected, len(text)), _by_character(actual, len(text)), strict=True)
    return all(
        first <= number <= last or character in " \t\n\f\u00a0" or _same_setting(a, b)
        for number, (character, a, b) in enumerate(characters, 1)
    )


def refers_to_cells(formula: str) -> bool:
    names = re.findall(r'"[^"]*"|[0-9.]+(?:E[+-]?[0-9]+)?|([A-Z_][A-Z0-9_.]*\(?)', formula)
    return any(name not in ("", "TRUE", "FALSE") and not name.endswith("(") for name in names)


def numbers_within(a: str, b: str, tolerance: float) -> bool:
    first, second = re.split(f"({_PLAIN_NUMBER})", a), re.split(f"({_PLAIN_NUMBER})", b)
    if len(first) == 1 or first[::2] != second[::2]:
        return False
    pairs = zip(first[1::2], second[1::2], strict=True)
    return all(abs(float(x) - float(y)) <= tolerance * (1 + _RESULT_TOLERANCE) for x, y in pairs)

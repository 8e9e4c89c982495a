"""Applies a task's free.at, free.value and free.numbers."""

import re

from closeness import amount_of, is_colour, numbers_within
from results import Json
from values import column_number

# With these flags, a pattern means what it means to the build.
AS_IN_GO = re.ASCII | re.DOTALL


def covers(rule: Json, address: str) -> bool:
    found = re.match(rule["pattern"], address, AS_IN_GO)
    if not found or "bounds" not in rule:
        return bool(found)
    left, right, top, bottom = rule["bounds"]
    return bool(left <= column_number(found[1] or "") <= right and top <= int(found[2][:18]) <= bottom)


def allows(rule: Json, expected: str, actual: str, is_changed: bool) -> bool:
    if rule["kind"] == "value":
        return _accepts(rule, expected) and _accepts(rule, actual)
    if rule["kind"] == "numbers":
        return bool(is_changed or rule["pattern"]) and numbers_within(expected, actual, rule["tolerance"])
    return True


def _accepts(rule: Json, value: str) -> bool:
    measured = amount_of(value)
    if "matches" in rule:
        return re.fullmatch(rule["matches"], value, AS_IN_GO) is not None
    if "between" in rule:
        return bool(measured and rule["between"][0] <= measured[0] <= rule["between"][1])
    if "colour" in rule:
        return is_colour(value) and _has_colour(value, rule["colour"])
    return any(option == value or (measured and amount_of(option) == (measured[0], "")) for option in rule["one_of"])


def _has_colour(value: str, ranges: list[float]) -> bool:
    red, green, blue = channels = bytes.fromhex(value[1:])
    top, spread = max(channels), max(channels) - min(channels)
    start, lean = (0, green - blue) if top == red else (120, blue - red) if top == green else (240, red - green)
    hue = start + 60 * lean / max(spread, 1)
    return (
        (hue - ranges[0] + 720) % 360 <= ranges[1] - ranges[0]
        and ranges[2] <= spread / max(top, 1) <= ranges[3]
        and ranges[4] <= top / 255 <= ranges[5]
    )

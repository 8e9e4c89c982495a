"""Spells values in one way, whatever the format."""

import hashlib
import re
from collections.abc import Sequence
from typing import TypeVar

Picked = TypeVar("Picked")
SIDES = ("top", "right", "bottom", "left")
_POINTS_PER_UNIT = {"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1, "pc": 12, "px": 0.75}
_NUMERAL = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-][0-9]+)?")


def when(condition: object, text: str) -> str:
    return text if condition else ""


def flag(condition: object) -> str:
    return "true" if condition else ""


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")


def words(*texts: str) -> str:
    return " ".join(filter(None, texts))


def unless(value: str, *defaults: str) -> str:
    return "" if value in defaults else value


def amount(text: str | None) -> float:
    found = re.match(r"-?[0-9]{1,15}(?:\.[0-9]+)?", text or "")
    return float(found[0]) if found else 0.0


def whole(text: str | None) -> int:
    if text and len(text) < 9 and text.isascii() and text.isdigit():
        return int(text)
    return int(min(max(amount(text), 0), 1 << 30))


def measure(value: float, unit: str) -> str:
    return when(abs(value) >= 0.05, f"{value:.1f}{unit}")


def points(value: float) -> str:
    return measure(value, "pt")


def millimetres(in_points: float) -> str:
    return measure(in_points * 25.4 / 72, "mm")


def length(text: str) -> float:
    return amount(text) * _POINTS_PER_UNIT.get(text[-2:], 0)


def hex_colour(text: str) -> str:
    digits = text[-6:].lower()
    return when(len(digits) == 6 and not digits.strip("0123456789abcdef"), "#" + digits)


def ink(colour: str) -> str:
    return unless(colour, "#000000")


def relit(colour: str, factor: float, offset: float) -> str:
    if not colour or (factor == 1 and offset == 0):
        return colour
    channels = [channel / 255 for channel in bytes.fromhex(colour[1:])]
    before = (max(channels) + min(channels)) / 2
    after = min(max(before * factor + offset, 0), 1)
    room = min(before, 1 - before)
    scale = min(after, 1 - after) / room if room > 0 else 0
    return "#" + "".join(f"{int((after + (channel - before) * scale) * 255 + 0.5):02x}" for channel in channels)


def digest_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()[:24]


def pick(items: Sequence[Picked], index: int, default: Picked) -> Picked:
    return items[index] if 0 <= index < len(items) else default


def type_of(text: str) -> str:
    return "number" if text and text[0] <= "9" and _NUMERAL.fullmatch(text) else ""


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def column_name(column: int) -> str:
    return column_name((column - 1) // 26) + chr(65 + (column - 1) % 26) if column > 0 else ""


def column_number(letters: str) -> int:
    number = 0
    for letter in letters[:4]:
        number = number * 26 + ord(letter) - 64
    return number

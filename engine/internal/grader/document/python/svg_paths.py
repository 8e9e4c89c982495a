"""Spells an SVG path in one way."""

import cmath
import math
import re

_PATH_OPERANDS = dict(M="xy", L="xy", H="x", V="y", C="xyxyxy", S="xyxy", Q="xyxy", T="xy", A="nnnffxy", Z="")
_PATH_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?")


def absolute_path(written: str) -> str:
    def past_spaces(offset: int) -> int:
        while offset < len(written) and written[offset] in " ,":
            offset += 1
        return offset

    steps: list[str] = []
    x = y = start_x = start_y = control_x = control_y = 0.0
    command, previous, offset = "", "", past_spaces(0)
    while offset < len(written):
        if written[offset].isascii() and written[offset].upper() in _PATH_OPERANDS:
            command, offset = written[offset], past_spaces(offset + 1)
        elif not command or previous == "Z":
            return written
        kind, numbers = command.upper(), []
        for operand in _PATH_OPERANDS[kind]:
            if not (found := _PATH_NUMBER.match(written, offset)):
                return written
            text = found[0][0] if operand == "f" else found[0]
            number = 0.0 if text in "+-." else float(text)
            numbers.append(number if kind == command else number + {"x": x, "y": y}.get(operand, 0))
            offset = past_spaces(offset + len(text))
        if kind in "HV":
            kind, numbers = "L", [numbers[0], y] if kind == "H" else [x, numbers[0]]
        elif kind in "ST":
            kind = "C" if kind == "S" else "Q"
            numbers = [x + (x - control_x), y + (y - control_y), *numbers] if previous == kind else [x, y, *numbers]
        elif kind == "A" and numbers[0] and numbers[1]:
            turned = complex(numbers[5] - x, numbers[6] - y) * cmath.rect(1, -math.radians(numbers[2]))
            scale = max(math.hypot(turned.real / numbers[0], turned.imag / numbers[1]) / 2, 1)
            numbers[:2] = numbers[0] * scale, numbers[1] * scale
        elif kind == "Z":
            if previous == "L" and abs(x - start_x) + abs(y - start_y) < 1e-3:
                steps.pop()
            x, y = start_x, start_y
        if numbers:
            control_x, control_y, x, y = [x, y, *numbers][-4:]
        if kind == "M":
            start_x, start_y, command = x, y, "L" if command == "M" else "l"
        steps.append(" ".join([kind, *(f"{number:.4f}".rstrip("0").removesuffix(".") for number in numbers)]))
        previous = kind
    return " ".join(steps)

"""Resolves the formats of a workbook."""

from xml.etree.ElementTree import Element

from documents import Properties, pack
from drawingml import Theme, switch_kind
from markup import ABSENT, at, attribute, by_attribute, content, has, one_line, val
from paragraphs import ParagraphParts
from sheets import number_class
from values import SIDES, amount, flag, hex_colour, ink, is_true, pick, points, relit, unless, when, whole, words

_BUILT_IN_CODES = {
    number: code
    for code, numbers in {
        "0": "1", "0.00": "2", "#,##0": "3 37 38 41", "#,##0.00": "4 39 40 43", "$#,##0": "5 6 42",
        "$#,##0.00": "7 8 44", "0%": "9", "0.00%": "10", "0.00E+00": "11", "?/?": "12 13", "m/d/yyyy": "14",
        "d-mmm-yy": "15", "d-mmm": "16", "mmm-yy": "17", "h:mm": "18 19 20 21 46", "m/d/yyyy h:mm": "22",
        "mm:ss": "45 47", "0.0E+0": "48", "@": "49",
    }.items()
    for number in numbers.split()
}  # fmt: skip
_INDEXED_COLOURS = """000000 ffffff ff0000 00ff00 0000ff ffff00 ff00ff 00ffff 800000 008000 000080 808000 800080 008080
    c0c0c0 808080 9999ff 993366 ffffcc ccffff 660066 ff8080 0066cc ccccff 000080 ff00ff ffff00 00ffff 800080 800000
    008080 0000ff 00ccff ccffff ccffcc ffff99 99ccff ff99cc cc99ff ffcc99 3366ff 33cccc 99cc00 ffcc00 ff9900 ff6600
    666699 969696 003366 339966 003300 333300 993300 993366 333399 333333""".split()
_THEME_INDEXES = "lt1 dk1 lt2 dk2 accent1 accent2 accent3 accent4 accent5 accent6 hlink folHlink".split()


class XlsxStyles:
    def __init__(self, root: Element, theme: Theme) -> None:
        self.theme = theme
        self.codes = by_attribute(root.findall("numFmts/numFmt"), "numFmtId")
        self.lists = {name: root.findall(f"{name}s/{name}") for name in ("font", "fill", "border")}
        self.cells = [self._cell_format(xf) for xf in root.findall("cellXfs/xf")]
        self.conditional = [self._conditional_format(dxf) for dxf in root.findall("dxfs/dxf")]

    def _cell_format(self, xf: Element) -> str:
        font, fill, border = (pick(items, whole(xf.get(name + "Id")), ABSENT) for name, items in self.lists.items())
        placing, pattern = at(xf, "alignment"), at(fill, "patternFill")
        lines = {side: unless(attribute(border, side, "style"), "none") for side in SIDES}
        colours = (ink(self.colour(at(border, side + "/color"))) for side, line in lines.items() if line)
        look = {
            "number format": self.number_format(xf),
            "background": when(unless(pattern.get("patternType", ""), "none"), self.colour(at(pattern, "fgColor"))),
            "border": words(
                *(when(line.startswith(("thick", "medium")), "thick ") + side for side, line in lines.items() if line)
            ),
            "border colour": next(filter(None, colours), ""),
            "unlocked": flag(not is_true(attribute(xf, "protection", "locked") or "1")),
            "shrink": flag(is_true(placing.get("shrinkToFit"))),
            "align": unless(placing.get("horizontal", ""), "general"),
            "vertical align": unless(placing.get("vertical", ""), "bottom"),
            "wrap": flag(is_true(placing.get("wrapText"))),
            "rotation": unless(placing.get("textRotation", ""), "0"),
            "indent": unless(placing.get("indent", ""), "0"),
        }
        return pack(self._font(font).plus(look))

    def number_format(self, element: Element) -> str:
        number = element.get("numFmtId", "")
        return number_class(self.codes[number].get("formatCode") or _BUILT_IN_CODES.get(number, ""))

    def _conditional_format(self, dxf: Element) -> str:
        font = self._font(at(dxf, "font"))
        look = {name: font[name] for name in ("bold", "italic", "colour")}
        return one_line(pack({**look, "background": self.colour(at(dxf, "fill/patternFill/bgColor"))}))

    def _font(self, font: Element) -> Properties:
        switches = {"bold": "b", "italic": "i", "underline": "u", "strike": "strike"}
        return Properties(
            {name: switch_kind(at(font, tag)) for name, tag in switches.items()},
            font=val(font, "name") or val(font, "rFont"),
            size=points(amount(val(font, "sz"))),
            colour=ink(self.colour(at(font, "color"))),
            position=unless(val(font, "vertAlign"), "baseline"),
        )

    def runs(self, text: Element) -> ParagraphParts | None:
        parts = ParagraphParts()
        for run in text.findall("r"):
            look = self._font(at(run, "rPr")) if has(run, "rPr") else {}
            own = Properties((name, value) for name, value in look.items() if value or name not in ("font", "size"))
            parts.runs.append((content(at(run, "t")), own))
        return parts if parts.runs else None

    def colour(self, element: Element) -> str:
        colour, tint = hex_colour(element.get("rgb", "")), amount(element.get("tint"))
        if not colour and element.get("theme"):
            colour = self.theme.colours[pick(_THEME_INDEXES, whole(element.get("theme")), "")]
        elif not colour and element.get("indexed"):
            index = whole(element.get("indexed"))
            colour = hex_colour(pick(_INDEXED_COLOURS, index - 8 if index >= 8 else index, ""))
        return relit(colour, 1 - abs(tint), max(tint, 0))

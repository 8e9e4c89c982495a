"""Resolves the formatting of Word's paragraphs and runs."""

from xml.etree.ElementTree import Element

from documents import AS_STYLED, MAX_LEVELS, Properties
from drawingml import Theme, is_switched_on, switch_kind
from markup import Index, at, by_attribute, has, val
from paragraphs import alignment, percent, tab_stop
from values import SIDES, amount, flag, hex_colour, ink, is_true, points, unless, when, whole, words

TWIPS_PER_POINT = 20
_SINGLE_SPACING = 240
_DOCX_SWITCHES = {
    "b": "bold", "i": "italic", "u": "underline", "strike": "strike", "dstrike": "double strike", "caps": "capitals",
    "smallCaps": "small capitals", "vanish": "hidden", "shadow": "shadowed", "outline": "outlined",
}  # fmt: skip
_HIGHLIGHTS = Properties(
    yellow="ffff00", green="00ff00", cyan="00ffff", magenta="ff00ff", blue="0000ff", red="ff0000", black="000000",
    white="ffffff", darkBlue="000080", darkCyan="008080", darkGreen="008000", darkMagenta="800080", darkRed="800000",
    darkYellow="808000", darkGray="808080", lightGray="c0c0c0",
)  # fmt: skip
_DOCX_DISTANCES = {
    "spacing": {"before": "space before", "after": "space after", "line": "line spacing"},
    "ind": {
        "left": "left indent", "start": "left indent", "right": "right indent", "end": "right indent",
        "firstLine": "first line indent", "hanging": "first line indent",
    },
}  # fmt: skip


class DocxStyles:
    def __init__(self, root: Element, numbering: Element, theme: Theme) -> None:
        self.theme, self.defaults = theme, at(root, "docDefaults")
        self.styles, self.default_style = by_attribute(root.findall("style"), "styleId"), ""
        for style in root.findall("style"):
            if style.get("type") == "paragraph" and is_true(style.get("default")):
                self.default_style = style.get("styleId", "")
        self.numberings = by_attribute(numbering.findall("num"), "numId")
        definitions = by_attribute(numbering.findall("abstractNum"), "abstractNumId")
        self.lists = Index((e.get("numId", ""), definitions[val(e, "abstractNumId")]) for e in numbering.findall("num"))

    def chain(self, name: str) -> list[Element]:
        chain: list[Element] = []
        while name in self.styles and len(chain) < MAX_LEVELS:
            chain.append(self.styles[name])
            name = val(chain[-1], "basedOn")
        return chain[::-1]

    def paragraph_format(self, own: Element, table: str) -> tuple[Properties, Properties]:
        style_id = val(own, "pStyle") if val(own, "pStyle") in self.styles else self.default_style
        name = val(self.styles[style_id], "name").lower().replace("text body", "body text", 1)
        look, characters = Properties(style=unless(name, "normal")), Properties(size=points(10))
        _apply_docx_paragraph(look, at(self.defaults, "pPrDefault/pPr"))
        self._apply_run(characters, at(self.defaults, "rPrDefault/rPr"))
        for style in self.chain(table) + self.chain(style_id):
            if has(style, "tblStylePr"):
                characters.update(bold=AS_STYLED, colour=AS_STYLED)
            _apply_docx_paragraph(look, at(style, "pPr"))
            self._apply_run(characters, at(style, "rPr"))
        _apply_docx_paragraph(look, own)
        level, list_id = whole(look.pop("level", "")), look.pop("list", "")
        definition = by_attribute(self.lists[list_id].findall("lvl"), "ilvl")[str(level)]
        override = by_attribute(self.numberings[list_id].findall("lvlOverride"), "ilvl")[str(level)]
        if marker := unless(val(definition, "numFmt"), "none"):
            start = val(override, "startOverride") or val(definition, "start")
            look["list starts at"] = when(marker != "bullet", unless(start, "1"))
            look.update(
                {"list": f"{marker}, level {level + 1}", "left indent": "", "first line indent": "", "tab stops": ""}
            )
        return look, characters

    def run_format(self, inherited: Properties, own: Element) -> Properties:
        if len(own) == 0:
            return inherited
        look = Properties(inherited)
        for style in self.chain(val(own, "rStyle")):
            self._apply_run(look, at(style, "rPr"))
        self._apply_run(look, own)
        return look

    def _apply_run(self, look: Properties, own: Element) -> None:
        for element in own:
            tag, value = element.tag, element.get("val", "")
            if tag == "rFonts":
                look["font"] = element.get("ascii") or self.theme.font(element.get("asciiTheme", "")) or look["font"]
            elif tag == "sz":
                look["size"] = points(amount(value) / 2)
            elif tag == "color":
                look["colour"] = ink(hex_colour(value))
            elif tag == "highlight":
                look["highlight"] = hex_colour(_HIGHLIGHTS[value])
            elif tag == "shd":
                look["highlight"] = hex_colour(_HIGHLIGHTS[val(own, "highlight")] or element.get("fill", ""))
            elif tag == "position":
                look["raised by"] = points(amount(value) / 2)
            elif tag == "spacing":
                look["letter spacing"] = points(amount(value) / TWIPS_PER_POINT)
            elif tag == "vertAlign":
                look["position"] = unless(value, "baseline")
            elif tag in _DOCX_SWITCHES:
                look[_DOCX_SWITCHES[tag]] = switch_kind(element)


def _apply_docx_paragraph(look: Properties, own: Element) -> None:
    for element in own:
        tag = element.tag
        for name, distance in _DOCX_DISTANCES.get(tag, {}).items():
            if name in element.attrib:
                look[distance] = points((-1 if name == "hanging" else 1) * amount(element.get(name)) / TWIPS_PER_POINT)
        if tag == "jc":
            look["align"] = alignment(element.get("val", ""))
        elif tag == "spacing" and "line" in element.attrib and not unless(element.get("lineRule", ""), "auto"):
            look["line spacing"] = percent(amount(element.get("line")) * 100 / _SINGLE_SPACING)
        elif tag == "tabs":
            look["tab stops"] = _with_tab_stops(look["tab stops"], element)
        elif tag == "numPr":
            look["list"], look["level"] = val(element, "numId") or look["list"], val(element, "ilvl")
        elif tag == "keepNext":
            look["keeps with next"] = flag(is_switched_on(element))
        elif tag == "pageBreakBefore":
            look["page break"] = when(is_switched_on(element), "before")
        elif tag == "shd":
            look["background"] = hex_colour(element.get("fill", ""))
        elif tag == "pBdr":
            look["border"] = words(*(side for side in SIDES if unless(val(element, side), "nil", "none")))


def _with_tab_stops(inherited: str, tabs: Element) -> str:
    stops = {stop.partition(":")[2]: stop for stop in inherited.split()}
    for element in tabs:
        stop = tab_stop(element.get("val", ""), amount(element.get("pos")) / TWIPS_PER_POINT)
        stops[stop.partition(":")[2]] = when(element.get("val") != "clear", stop)
    return words(*sorted(stops.values()))

"""Reads the themes and charts that Office files share."""

from xml.etree.ElementTree import Element

from archives import Archive
from documents import Node, Properties
from markup import at, attribute, content, contents, either, first_with, has, val
from sheets import chart_node, plain_reference
from values import amount, hex_colour, millimetres, relit, unless, words

_EMU_PER_POINT = 12700
_OTHER_FILLS = {"noFill": "", "gradFill": "gradient", "blipFill": "picture", "pattFill": "pattern"}


class Theme:
    def __init__(self, root: Element) -> None:
        self.colours = Properties(
            (entry.tag, hex_colour(val(entry, "srgbClr") or attribute(entry, "sysClr", "lastClr")))
            for entry in root.findall("themeElements/clrScheme/*")
        )
        self.major = attribute(root, "themeElements/fontScheme/majorFont/latin", "typeface")
        self.minor = attribute(root, "themeElements/fontScheme/minorFont/latin", "typeface")
        for alias, name in {"tx1": "dk1", "bg1": "lt1", "tx2": "dk2", "bg2": "lt2"}.items():
            self.colours[alias] = self.colours[name]

    def font(self, name: str) -> str:
        if name.startswith(("+mj", "major")):
            return self.major
        return self.minor if name.startswith(("+mn", "minor")) else name

    def colour(self, parent: Element) -> str:
        element = at(parent, "*")
        name = element.get("val", "")
        colour = hex_colour(element.get("lastClr") or name)
        if element.tag == "schemeClr":
            colour = self.colours[name]
        elif element.tag == "prstClr":
            colour = {"black": "#000000", "white": "#ffffff"}.get(name, "")
        factor, offset = amount(val(element, "lumMod") or "100000"), amount(val(element, "lumOff"))
        return relit(colour, factor / 100000, offset / 100000)

    def fill(self, parent: Element) -> str | None:
        for element in parent:
            if element.tag == "solidFill":
                return self.colour(element)
            if element.tag in _OTHER_FILLS:
                return _OTHER_FILLS[element.tag]
        return None


def drawing_text(element: Element) -> str:
    return contents(element.iter("t"), "")


def office_chart(archive: Archive, part: str) -> Node:
    root = at(archive.part(part), "chart")
    kinds, series, axis_titles, categories = [], [], [], ""
    for plot in root.findall("plotArea/*"):
        if plot.tag.endswith("Ax"):
            axis_titles.append(drawing_text(at(plot, "title")))
        if not plot.tag.endswith("Chart"):
            continue
        kind = plot.tag.removesuffix("Chart")
        if val(plot, "barDir") == "col":
            kind = kind.replace("bar", "column", 1)
        kinds.append(words(kind, unless(val(plot, "grouping"), "clustered", "standard")))
        for one in plot.findall("ser"):
            series.append(_chart_data(either(at(one, "val"), at(one, "yVal")), part))
            categories = categories or _chart_data(either(at(one, "cat"), at(one, "xVal")), part)
    title = drawing_text(at(root, "title"))
    return chart_node(kinds, series, categories, title, sorted(axis_titles), has(root, "legend"))


def _chart_data(element: Element, part: str) -> str:
    if (formula := content(first_with(element, "f"))) and part.startswith("xl/"):
        return plain_reference(formula)
    return " ".join(content(point).removesuffix(".0") for point in element.iter("v"))


def is_switched_on(element: Element) -> bool:
    return bool(element.tag) and element.get("val") not in ("0", "false", "off", "none")


def emu_millimetres(written: str | None) -> str:
    return millimetres(amount(written) / _EMU_PER_POINT)

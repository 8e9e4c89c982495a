"""Reads the themes and charts that Office files share."""

from xml.etree.ElementTree import Element

from archives import Archive
from documents import AS_STYLED, Node, Properties
from markup import at, attribute, content, contents, either, first_with, has, val
from paragraphs import line_kind
from sheets import axis_limit, chart_node, plain_reference
from values import amount, flag, hex_colour, is_true, millimetres, relit, unless, when, words

EMU_PER_POINT = 12700
_GAMMA = 2.3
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
        for step in element:
            if step.tag in ("shade", "tint"):
                share = min(max(amount(step.get("val")) / 100000, 0), 1)
                colour = _blended(colour, share, 1 - share if step.tag == "tint" else 0)
        factor, offset = amount(val(element, "lumMod") or "100000"), amount(val(element, "lumOff"))
        return relit(colour, factor / 100000, offset / 100000)

    def fill(self, parent: Element) -> str | None:
        for element in parent:
            if element.tag == "solidFill":
                return self.colour(element)
            if element.tag in _OTHER_FILLS:
                return _OTHER_FILLS[element.tag]
        return None


def _blended(colour: str, share: float, white: float) -> str:
    lights = ((channel / 255) ** _GAMMA * share + white for channel in bytes.fromhex(colour[1:]))
    return hex_colour(bytes(int(255 * light ** (1 / _GAMMA) + 0.25) for light in lights).hex())


def drawing_text(element: Element) -> str:
    return contents(element.iter("t"), "")


def office_chart(archive: Archive, part: str) -> Node:
    root = at(archive.part(part), "chart")
    kinds, series, axis_titles, axis_limits, categories = [], [], [], [], ""
    side = when(has(root, "legend"), val(root, "legend/legendPos") or "r")
    look = Properties(legend={"l": "left", "r": "right", "t": "top", "b": "bottom"}.get(side, side))
    for plot in root.findall("plotArea/*"):
        if plot.tag.endswith("Ax"):
            is_across = plot.tag != "valAx" or (
                has(root, "plotArea/scatterChart") and plot is at(root, "plotArea/valAx")
            )
            axis = "x" if is_across else "y"
            axis_titles.append(when(has(plot, "title"), f"{axis}: {_title_text(plot) or 'Axis Title'}"))
            axis_limits.append(axis_limit(axis, val(plot, "scaling/min"), val(plot, "scaling/max")))
        if not plot.tag.endswith("Chart"):
            continue
        kind = plot.tag.removesuffix("Chart")
        if val(plot, "barDir") == "col":
            kind = kind.replace("bar", "column", 1)
        kinds.append(words(kind, unless(val(plot, "grouping"), "clustered", "standard")))
        for one in plot.findall("ser"):
            series.append(_chart_data(either(at(one, "val"), at(one, "yVal")), part))
            look[f"colour of series {len(series)}"] = hex_colour(val(one, "spPr/solidFill/srgbClr")) or AS_STYLED
            labels = either(at(one, "dLbls"), at(plot, "dLbls"))
            shown = (
                when(is_true(val(labels, "showVal")), "value"),
                when(is_true(val(labels, "showPercent")), "percentage"),
            )
            look["labels"] = look["labels"] or words(*shown)
            look["trend line"] = look["trend line"] or val(one, "trendline/trendlineType")
            categories = categories or _chart_data(either(at(one, "cat"), at(one, "xVal")), part)
    return chart_node(kinds, series, categories, _chart_title(root), axis_titles, axis_limits, look)


def _title_text(parent: Element) -> str:
    return drawing_text(at(parent, "title")) or contents(at(parent, "title").iter("v"), " ")


def _chart_title(root: Element) -> str:
    series, has_title, automatic = root.findall("plotArea/*/ser"), has(root, "title"), ""
    if len(series) == 1 and (has_title or not is_true(val(root, "autoTitleDeleted") or "1")):
        automatic = contents(at(series[0], "tx").iter("v"), " ")
    return _title_text(root) or automatic or when(has_title, "Chart Title")


def _chart_data(element: Element, part: str) -> str:
    if (formula := content(first_with(element, "f"))) and part.startswith("xl/"):
        return plain_reference(formula)
    return " ".join(content(point).removesuffix(".0") for point in element.iter("v"))


def is_switched_on(element: Element) -> bool:
    return bool(element.tag) and element.get("val") not in ("0", "false", "off", "none")


def switch_kind(element: Element) -> str:
    return when(element.tag, line_kind(element.get("val") or "1"))


def emu_millimetres(written: str | None) -> str:
    return millimetres(amount(written) / EMU_PER_POINT)


def cropped(margins: Element) -> str:
    return flag(any(map(amount, margins.attrib.values())))

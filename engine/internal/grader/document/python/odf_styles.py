"""Resolves the styles of OpenDocument files, and reads their charts."""

from xml.etree.ElementTree import Element

from archives import Archive
from documents import MAX_LEVELS, Node, Properties, new_node, pack
from markup import ABSENT, Index, at, attribute, by_attribute, content, contents, has
from paragraphs import alignment, line_kind, percent, tab_stop
from sheets import axis_limit, chart_node, number_class, plain_reference
from tables import border_of, line_weight
from values import SIDES, amount, flag, hex_colour, ink, is_true, length, points, unless, when, whole, words

_ODF_NUMBER_PARTS = {
    "day": "d", "day-of-week": "ddd ", "hours": "h", "seconds": "s", "fraction": "?/?",
    "text-content": "@",
}  # fmt: skip


class OdfStyles:
    def __init__(self, common: Element, automatic: Element) -> None:
        self.styles: dict[tuple[str, str], Element] = {}
        self.others, self.automatic = Index(), set(automatic)
        self.fonts = by_attribute(common.findall("font-face-decls/*"), "name")
        self.resolved: dict[tuple[str, str], Properties] = {}
        for element in [*common.findall("styles/*"), *automatic]:
            if element.tag in ("style", "default-style"):
                self.styles[element.get("family", ""), element.get("name", "")] = element
            else:
                self.others[element.get("name", "")] = element

    def over(self, base: Properties, family: str, name: str) -> Properties:
        chain: list[Element] = []
        while name and (family, name) in self.styles and len(chain) < MAX_LEVELS:
            chain.append(self.styles[family, name])
            name = chain[-1].get("parent-style-name", "")
        resolved = Properties(base)
        for style in reversed(chain):
            self._apply(resolved, style)
        return resolved

    def _apply(self, resolved: Properties, style: Element) -> None:
        if style not in self.automatic and style.get("family") == "paragraph":
            resolved["style"] = style.get("name", "").replace("_20_", " ")
        resolved.update(
            (name, value) for name, value in style.items() if name in ("data-style-name", "master-page-name")
        )
        for group in style:
            prefix, own = group.tag.removesuffix("-properties") + " ", Properties(group.attrib)
            if own["font-size"].endswith("%"):
                own["font-size"] = points(length(resolved[prefix + "font-size"]) * amount(own["font-size"]) / 100)
            if font := own["font-name"]:
                own["font-family"] = self.fonts[font].get("font-family") or font.rstrip("0123456789")
            if own["color"] and not own["use-window-font-color"]:
                own["use-window-font-color"] = "false"
            for side in SIDES:
                own["border-" + side] = own["border-" + side] or own["border"] or resolved[f"{prefix}border-{side}"]
            if has(group, "tab-stops"):
                stops = group.findall("tab-stops/tab-stop")
                own["tab-stops"] = words(*(tab_stop(e.get("type", ""), length(e.get("position", ""))) for e in stops))
            resolved.update((prefix + name, value) for name, value in own.items())

    def of(self, family: str, name: str) -> Properties:
        if (family, name) not in self.resolved:
            base = Properties()
            self._apply(base, self.styles.get((family, ""), ABSENT))
            self.resolved[family, name] = self.over(base, family, name)
        return self.resolved[family, name]

    def cell_format(self, name: str) -> str:
        style = self.of("table-cell", name or "Default")
        align = style["paragraph text-align"].replace("start", "left").replace("end", "right")
        colours = (ink(hex_colour(style["table-cell border-" + side])) for side in SIDES)
        look = {
            "number format": number_class(_odf_number_code(self.others[style["data-style-name"]])),
            "background": hex_colour(style["table-cell background-color"]),
            "border": border_of(odf_lines(style, "table-cell")),
            "border colour": next(filter(None, colours), ""),
            "unlocked": flag(style["table-cell cell-protect"] in ("none", "formula-hidden")),
            "shrink": flag(is_true(style["table-cell shrink-to-fit"])),
            "align": when(style["table-cell text-align-source"] != "value-type", align),
            "vertical align": unless(style["table-cell vertical-align"], "automatic", "bottom"),
            "wrap": flag(style["table-cell wrap-option"] == "wrap"),
            "rotation": unless(style["table-cell rotation-angle"], "0"),
            "indent": points(length(style["paragraph margin-left"])),
        }
        return pack(odf_characters(style).plus(look))


def odf_characters(style: Properties) -> Properties:
    weight, position = style["text font-weight"], style["text text-position"]
    return Properties(
        bold=flag(weight == "bold" or amount(weight) >= 600),
        italic=flag(unless(style["text font-style"], "normal")),
        underline=_odf_line(style, "text text-underline"),
        strike=_odf_line(style, "text text-line-through"),
        font=style["text font-family"].strip("'\""),
        size=points(length(style["text font-size"])),
        colour=when(style["text use-window-font-color"] != "true", ink(hex_colour(style["text color"]))),
        highlight=hex_colour(style["text background-color"]),
        capitals=words(unless(style["text text-transform"], "none"), unless(style["text font-variant"], "normal")),
        hidden=flag(style["text display"] == "none"),
        position=when(position.startswith("sub") or amount(position) < 0, "subscript")
        + when(position.startswith("super") or amount(position) > 0, "superscript"),
        shadowed=flag(unless(style["text text-shadow"], "none")),
        outlined=flag(is_true(style["text text-outline"])),
    ).plus({"letter spacing": points(length(style["text letter-spacing"]))})


def _odf_line(style: Properties, name: str) -> str:
    return when(unless(style[name + "-style"], "none"), line_kind(style[name + "-type"]) or "true")


def odf_lines(style: Properties, group: str) -> list[int]:
    widths = (unless(style[f"{group} border-{side}"], "none").partition(" ")[0] for side in SIDES)
    return [line_weight(width, length(width)) for width in widths]


def odf_paragraph(style: Properties) -> Properties:
    def distance(name: str) -> str:
        return points(length(style["paragraph " + name]))

    spacing = style["paragraph line-height"]
    fixed_spacing = points(length(spacing or style["paragraph line-height-at-least"]))
    look = {
        "style": unless(style["style"], "Standard"),
        "align": alignment(style["paragraph text-align"]),
        "line spacing": percent(amount(spacing)) if spacing.endswith("%") else fixed_spacing,
        "space before": distance("margin-top"),
        "space after": distance("margin-bottom"),
        "left indent": distance("margin-left"),
        "right indent": distance("margin-right"),
        "first line indent": distance("text-indent"),
        "background": hex_colour(style["paragraph background-color"]),
        "border": border_of(odf_lines(style, "paragraph")),
        "keeps with next": flag(style["paragraph keep-with-next"] == "always"),
        "tab stops": style["paragraph tab-stops"],
        "page break": words(*(side for side in ("before", "after") if style["paragraph break-" + side] == "page")),
    }
    return Properties(look)


def _odf_number_code(style: Element) -> str:
    code = when(style.tag == "percentage-style", "%")
    for part in style:
        places = part.get("decimal-places")
        if part.tag == "number" and places is None and style.tag == "number-style":
            return ""
        if part.tag in ("number", "scientific-number"):
            digits = ".".join("0" * min(whole(count), 30) for count in (part.get("min-integer-digits"), places))
            code += when(is_true(part.get("grouping")), "#,") + "#" + digits
            code += "," * part.get("display-factor", "").count("000") + when(part.tag != "number", "E+0")
        elif part.tag in ("currency-symbol", "text"):
            code += f'"{part.text or ""}"'
        elif part.tag == "year":
            code += "yyyy" if part.get("style") == "long" else "yy"
        elif part.tag == "month":
            code += "mmm" if is_true(part.get("textual")) else "m"
        else:
            code += _ODF_NUMBER_PARTS.get(part.tag, "")
    return code


def odf_settings(parent: Element) -> Properties:
    return Properties((item.get("name", ""), content(item)) for item in parent.findall("config-item"))


def odf_range(written: str) -> str:
    start, colon, end = plain_reference(written).partition(":")
    if not colon or (" " in end and ":" in end):
        return plain_reference(written)
    return start + ":" + end.rpartition(".")[2]


def odf_chart(archive: Archive, frame: Element) -> Node:
    root = archive.part(attribute(frame, "object", "href").strip("./") + "/content.xml")
    definition = at(root, "body/chart/chart")
    if definition is ABSENT:
        return new_node("object", "", words(*content(root).split()))
    plot = at(definition, "plot-area")
    styles = OdfStyles(ABSENT, at(root, "automatic-styles"))
    look, side = styles.of("chart", plot.get("style-name", "")), attribute(definition, "legend", "legend-position")
    shown = Properties(
        legend=when(has(definition, "legend"), when(side == "start", "left") or unless(side, "end") or "right")
    )
    for number, one in enumerate(plot.findall("series"), 1):
        shown[f"colour of series {number}"] = hex_colour(
            styles.of("chart", one.get("style-name", ""))["graphic fill-color"]
        )
        labels = styles.over(look, "chart", one.get("style-name", ""))["chart data-label-number"]
        trend = styles.of("chart", attribute(one, "regression-curve", "style-name"))["chart regression-type"]
        shown.update({"labels": shown["labels"] or unless(labels, "none"), "trend line": shown["trend line"] or trend})
    titles = [(axis.get("dimension", ""), contents(axis.findall("title/p"), " ")) for axis in plot.findall("axis")]
    scales = [
        (axis.get("dimension", ""), styles.of("chart", axis.get("style-name", ""))) for axis in plot.findall("axis")
    ]
    kind = definition.get("class", "").removeprefix("chart:")
    if kind == "bar" and not is_true(look["chart vertical"]):
        kind = "column"
    stacking = (
        when(is_true(look["chart stacked"]), "stacked"),
        when(is_true(look["chart percentage"]), "percentStacked"),
    )
    series = [odf_range(one.get("values-cell-range-address", "")) for one in plot.findall("series")]
    if series and series[0].startswith("local-table"):
        series = [contents(at(definition, "table").iter("p"), " ")]
    return chart_node(
        [words(kind, *stacking)],
        series,
        odf_range(attribute(plot, "axis/categories", "cell-range-address")),
        contents(definition.findall("title/p"), " "),
        [f"{axis}: {title}" for axis, title in titles if title],
        [axis_limit(axis, scale["chart minimum"], scale["chart maximum"]) for axis, scale in scales],
        shown,
    )

"""Reads SVG drawings."""

import contextlib
import re
from collections import Counter
from xml.etree.ElementTree import Element

from documents import CHILDREN, NAME, TYPE, VALUE, Node, Reading
from markup import one_line
from svg_paths import absolute_path
from values import hex_colour, when
from xml_files import declarations, loose_xml, xml_node

_SVG_BOOKKEEPING = """style version docname nodetypes export-filename export-xdpi export-ydpi collect space
    connector-curvature -inkscape-font-specification""".split()
_SVG_INHERITED = """fill:#000000; fill-opacity:1; fill-rule:nonzero; stroke:none; stroke-width:1; stroke-opacity:1;
    stroke-linecap:butt; stroke-linejoin:miter; stroke-miterlimit:4; stroke-dasharray:none; stroke-dashoffset:0;
    font-style:normal; font-weight:normal; font-variant:normal; font-stretch:normal; font-family:; font-size:;
    text-anchor:start; paint-order:normal"""
_SVG_COLOURS = """black:#000000; white:#ffffff; red:#ff0000; lime:#00ff00; blue:#0000ff; yellow:#ffff00;
    green:#008000; gray:#808080; orange:#ffa500; purple:#800080"""


def read_svg(reading: Reading, data: bytes) -> list[Node]:
    root, colours = loose_xml(data), declarations(one_line(_SVG_COLOURS))
    generated: dict[str, str] = {}
    attributes: dict[Element, dict[str, str]] = {}
    counts: Counter[str] = Counter()
    for element in root.iter():
        counts[element.tag] += 1
        name = element.get("id", "")
        if name.startswith(element.tag) and re.fullmatch("[0-9-]+", name[len(element.tag) :]):
            generated["#" + name] = f"#{element.tag}[{counts[element.tag]}]"

    def respelt(name: str, value: str) -> str:
        if name == "d":
            return absolute_path(value)
        if name in ("points", "transform", "viewBox"):
            return re.sub("[ ,]+", " ", value.strip(" "))
        if name in ("fill", "stroke", "stop-color"):
            value = re.sub("^#([0-9a-fA-F])([0-9a-fA-F])([0-9a-fA-F])$", r"#\1\1\2\2\3\3", colours[value] or value)
        if len(value) == 7 and value[0] == "#" and hex_colour(value):
            return hex_colour(value)
        value = re.sub("^(-?[0-9.]+)px$", r"\1", value)
        return re.sub(r"(?a)#[\w-]+", lambda found: generated.get(found[0], found[0]), value)

    def resolve(element: Element, inherited: dict[str, str]) -> None:
        written = {**element.attrib, **declarations(element.get("style", ""))}
        own = {name: respelt(name, value) for name, value in written.items()}
        defaults = {**inherited, "opacity": "1", "display": "inline"}
        if "#" + written.get("id", "") in generated:
            del own["id"]
        for name in ("x", "y", "cx", "cy") if element.tag != "tspan" else ():
            with contextlib.suppress(KeyError, ValueError):
                if abs(float(own[name])) < 0.001:
                    del own[name]
        attributes[element] = {n: v for n, v in own.items() if defaults.get(n) != v and n not in _SVG_BOOKKEEPING}
        passed = {name: own.get(name, value) for name, value in inherited.items()}
        for child in element:
            resolve(child, passed)

    def skips(element: Element) -> bool:
        return element.tag in ("namedview", "metadata") or (element.tag == "defs" and len(element) == 0)

    resolve(root, declarations(one_line(_SVG_INHERITED)))
    return [_with_measures(xml_node(reading, root, attributes.__getitem__, skips))]


def _with_measures(node: Node) -> Node:
    if node[NAME] not in ("", "/@id", "/@label"):
        node[TYPE] = when(re.match(r"-?[0-9.]|M |(?:matrix|translate|scale|rotate)\(", node[VALUE]), "measures")
    for child in node[CHILDREN]:
        _with_measures(child)
    return node

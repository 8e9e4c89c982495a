"""Reads OpenDocument presentations."""

import copy
from xml.etree.ElementTree import Element

from documents import Node, Properties, Reading, fact, new_node, present
from markup import at, attribute, by_attribute, content, contents, either
from odf_text import OdfFile, odf_fill
from paragraphs import container, plain_text, slide_parts
from values import flag, is_true, unless, when, words


def read_odp(reading: Reading, data: bytes) -> list[Node]:
    file = OdfFile(reading, data)
    body = file.body("presentation", "drawing")
    pages, footers = body.findall("page"), by_attribute(body.findall("footer-decl"), "name")
    masters = copy.copy(file)
    masters.use_styles(at(file.common, "automatic-styles"))
    slides = []
    for page in pages:
        reading.spend(1)
        master = file.master_page(page.get("master-page-name", ""))
        base = masters.styles.of("drawing-page", master.get("style-name", ""))
        style = file.styles.over(base, "drawing-page", page.get("style-name", ""))
        shared = present(*(masters.shape(shape) for shape in master if not shape.get("class")))
        footer = when(is_true(style["drawing-page display-footer"]), content(footers[page.get("use-footer-name", "")]))
        parts = _odp_slide_content(file, page) + present(fact("footer", footer), container("master", shared))
        slides.append(new_node("slide", "", "", _odp_slide_format(style), parts))
    return [*slides, file.page("page", either(*pages).get("master-page-name", "")), *file.odf_metadata()]


def _odp_slide_format(style: Properties) -> dict[str, str]:
    direction = unless(style["drawing-page direction"], "forward")
    return {
        "background": unless(odf_fill(style, "drawing-page"), "#ffffff"),
        "hidden": flag(style["drawing-page visibility"] == "hidden"),
        "transition": words(style["drawing-page type"], style["drawing-page subtype"], direction),
        "advances after": when(style["drawing-page transition-type"] == "automatic", style["drawing-page duration"]),
        "slide number": flag(is_true(style["drawing-page display-page-number"])),
    }


def _odp_slide_content(file: OdfFile, page: Element) -> list[Node]:
    file.animations = Properties()
    for step in page.iter("par"):
        if (target := attribute(step, "*", "targetElement")) and (preset := step.get("preset-id")):
            file.animations[target] = words(file.animations[target], preset)
    shapes, placeholders = present(*map(file.shape, page)), sum(is_true(shape.get("placeholder")) for shape in page)
    notes = [paragraph for box in page.findall("notes/frame/text-box") for paragraph in file.blocks(box)]
    return slide_parts(shapes, placeholders, plain_text(notes), contents(page.findall("annotation/p"), "\n"))

"""Tells whether a change that the application read as one of style shows on any page.

A default that is written out, or a setting for what the document does not have, changes the styles and no page.
"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import uno
from office import Office, arguments

PDF_FILTERS = {
    ".xlsx": "calc", ".ods": "calc", ".docx": "writer", ".odt": "writer", ".abw": "writer",
    ".pptx": "impress", ".odp": "impress",
}  # fmt: skip
STYLES = {"styles", "automatic-styles", "master-styles"}
# These attributes name a style, or say how far one reaches.
STYLING = re.compile(r".*style-name|master-page-name|.*layout-name|number-(rows|columns)-repeated")
# These settings of a style mean something although no page shows them.
UNSHOWN = re.compile(r"(cell-protect=(?!protected$)|(language|country|subtype|duration|visibility|tab-color)=).*")


def local(name: str) -> str:
    return name.rpartition("}")[2]


def unstyled(element: Element) -> Iterator[str]:
    """Lists the tags, attributes and characters of the content. Where a run ends is a matter of style."""
    tag = local(element.tag)
    # The other frames of a page of notes come from its master.
    if tag == "notes":
        classes = [next((value for key, value in child.items() if local(key) == "class"), "notes") for child in element]
        spoken = (child for child, name in zip(element, classes, strict=True) if name == "notes")
        yield "".join(word for child in spoken for text in child.itertext() for word in text.split())
        return
    within = [f"{local(key)}={value}" for key, value in element.attrib.items() if not STYLING.fullmatch(local(key))]
    within += "".join((element.text or "").split())
    for child in element:
        if local(child.tag) not in STYLES:
            within += unstyled(child)
        within += "".join((child.tail or "").split())
    if within and tag != "span":
        yield tag
    yield from within


def unshown(pieces: list[str]) -> set[str]:
    settings = {word for piece in pieces if "-properties " in piece for word in piece.split()}
    settings = set(filter(UNSHOWN.fullmatch, settings))
    return settings | {piece for piece in pieces if " subtype=" in piece}


def printed(office: Office, file: Path) -> list[bytes]:
    """Lists the pixels of the file's pages.

    A workbook is printed a second time with each sheet on one page, which shows what is outside its print range.
    """
    document = office.desktop.loadComponentFromURL(file.as_uri(), "_blank", 0, arguments(Hidden=True, ReadOnly=True))
    if document is None:
        return []
    program, pages = PDF_FILTERS[file.suffix], []
    for is_whole in (False, True) if program == "calc" else (False,):
        options = arguments(SinglePageSheets=is_whole, ExportHiddenSlides=True)
        typed = uno.Any("[]com.sun.star.beans.PropertyValue", options)
        with tempfile.TemporaryDirectory() as scratch:
            target = Path(scratch, "out.pdf")
            document.storeToURL(target.as_uri(), arguments(FilterName=program + "_pdf_Export", FilterData=typed))
            pages.append(subprocess.check_output(["pdftoppm", "-scale-to", "1600", target]))
    document.close(True)
    return pages

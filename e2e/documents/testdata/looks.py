"""Tells whether a change to a style of a text or a presentation shows on its pages."""

import re
import tempfile
import zlib
from pathlib import Path
from typing import Any

from office import Office, arguments

PDF_FILTERS = {".docx": "writer", ".odt": "writer", ".pptx": "impress", ".odp": "impress"}
DEFINITIONS = {"styles", "automatic-styles", "master-styles", "numFmt"}
STREAM = re.compile(rb"\bstream\r?\n(.*?)endstream", re.S)


def has_serial_number(stream: bytes) -> bool:
    """Each Type 1 font is given one."""
    try:
        return zlib.decompress(stream).startswith(b"%!FontType1")
    except zlib.error:
        return False


def printed(office: Office, file: Path) -> list[bytes]:
    """Lists the pages, fonts and pictures of the file as a PDF, which has them in no fixed order."""
    document = office.desktop.loadComponentFromURL(file.as_uri(), "_blank", 0, arguments(Hidden=True, ReadOnly=True))
    if document is None:
        return []
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, "out.pdf")
        document.storeToURL(target.as_uri(), arguments(FilterName=PDF_FILTERS[file.suffix] + "_pdf_Export"))
        document.close(True)
        return sorted(stream for stream in STREAM.findall(target.read_bytes()) if not has_serial_number(stream))


def is_overruled(office: Office, change: dict[str, Any], original: Path, mutant: Path) -> bool:
    """A style or a master means what it gives the content, so a setting that no page shows means nothing."""
    is_definition = any(tag in DEFINITIONS for tag, _ in change.get("path", []))
    return original.suffix in PDF_FILTERS and is_definition and printed(office, original) == printed(office, mutant)

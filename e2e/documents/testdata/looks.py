"""Tells whether a change to a style of a text or a presentation shows on its pages."""

import re
import tempfile
from pathlib import Path
from typing import Any

from office import Office, arguments

PDF_FILTERS = {".docx": "writer", ".odt": "writer", ".pptx": "impress", ".odp": "impress"}
DEFINITIONS = {"styles", "automatic-styles", "master-styles", "numFmt"}
STAMPS = re.compile(rb"/CreationDate\(.*?\)|/ID \[.*?\]|/DocChecksum /\w+", re.S)


def printed(office: Office, file: Path) -> bytes:
    document = office.desktop.loadComponentFromURL(file.as_uri(), "_blank", 0, arguments(Hidden=True, ReadOnly=True))
    if document is None:
        return b""
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, "out.pdf")
        document.storeToURL(target.as_uri(), arguments(FilterName=PDF_FILTERS[file.suffix] + "_pdf_Export"))
        document.close(True)
        return STAMPS.sub(b"", target.read_bytes())


def is_overruled(office: Office, change: dict[str, Any], original: Path, mutant: Path) -> bool:
    """A style or a master means what it gives the content, so a setting that no page shows means nothing."""
    is_definition = any(tag in DEFINITIONS for tag, _ in change.get("path", []))
    return original.suffix in PDF_FILTERS and is_definition and printed(office, original) == printed(office, mutant)

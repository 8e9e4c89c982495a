"""The table of formats."""

from collections.abc import Callable

from abiword import read_abiword
from archives import read_zip
from dconf_files import read_dconf
from documents import Node, Reading, fact, new_node, present
from docx_files import read_docx
from gnumeric import read_gnumeric
from odf_text import read_odt
from odp import read_odp
from ods import read_ods
from pdf import read_pdf
from pictures import read_jpeg, read_png
from pptx_files import read_pptx
from sqlite_files import read_sqlite
from svg import read_svg
from text_files import read_ini, read_json, read_lines, read_separated
from xlsx import read_xlsx
from xml_files import read_xml

# A script holds only the readers that its own task needs, so each name is looked up when it is used.
READERS: dict[str, Callable[[Reading, bytes], list[Node]]] = {
    "text": lambda reading, data: read_lines(reading, data),
    "csv": lambda reading, data: read_separated(reading, data, ","),
    "csv;": lambda reading, data: read_separated(reading, data, ";"),
    "tsv": lambda reading, data: read_separated(reading, data, "\t"),
    "ini": lambda reading, data: read_ini(reading, data),
    "json": lambda reading, data: read_json(reading, data),
    "xml": lambda reading, data: read_xml(reading, data),
    "svg": lambda reading, data: read_svg(reading, data),
    "abiword": lambda reading, data: read_abiword(reading, data),
    "sqlite": lambda reading, data: read_sqlite(reading, data),
    "dconf": lambda reading, data: read_dconf(reading, data),
    "xlsx": lambda reading, data: read_xlsx(reading, data),
    "ods": lambda reading, data: read_ods(reading, data),
    "gnumeric": lambda reading, data: read_gnumeric(reading, data),
    "docx": lambda reading, data: read_docx(reading, data),
    "odt": lambda reading, data: read_odt(reading, data),
    "pptx": lambda reading, data: read_pptx(reading, data),
    "odp": lambda reading, data: read_odp(reading, data),
    "zip": lambda reading, data: read_zip(reading, data),
    "png": lambda reading, data: read_png(reading, data),
    "jpeg": lambda reading, data: read_jpeg(data),
    "pdf": lambda reading, data: read_pdf(reading, data),
}


def read_document(format_name: str, data: bytes, reading: Reading) -> Node:
    is_gzip = data.startswith(b"\x1f\x8b\x08")
    nodes = READERS[format_name](reading, reading.inflate(data, "its gzip stream is damaged") if is_gzip else data)
    compression = fact("compression", "gzip" if is_gzip and format_name != "gnumeric" else "")
    return new_node("document", children=nodes + present(compression))

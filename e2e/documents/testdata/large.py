"""Writes tasks on documents of real size: large.py FOLDER NAME...

Each document is written once, with a word near its start and one near its end. The states differ in those.
"""

import functools
import gzip
import io
import random
import sys
import zipfile
from pathlib import Path

import damage_data
import docx
import openpyxl
from converter import converter
from homes import write_task
from originals import sentence, to_bytes

EDITED, KEPT = "quince", "medlar"


def replaced(content, old, new):
    if content.startswith(b"\x1f\x8b"):
        return gzip.compress(replaced(gzip.decompress(content), old, new), 1)
    if not content.startswith(b"PK"):
        return content.replace(old.encode(), new.encode())
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(out, "w") as target:
        for member in source.infolist():
            target.writestr(member, replaced(source.read(member), old, new), compresslevel=1)
    return out.getvalue()


def write_large(folder, name, seed, right=None):
    """The right home must not have the solution's bytes, which would spare the graders the reading."""
    solution = replaced(seed, EDITED, "damson")
    right = replaced(right or seed, EDITED, "damson")
    if right.startswith(b"\x1f\x8b"):
        right = gzip.compress(gzip.decompress(right), 2)
    elif right == solution:
        right += b"\n"
    states = {
        "seed": seed,
        "solution": solution,
        "cases/right-1": right,
        "cases/wrong-1": replaced(solution, KEPT, "cherry"),
    }
    write_task(folder / name.replace(".", "-"), {k: {"Documents/" + name: v} for k, v in states.items()}, cases="cases")


def marked_records(count):
    rows = damage_data.records(random.Random(0), count)
    rows[7][1], rows[-3][1] = EDITED, KEPT
    return rows


@functools.cache
def workbook():
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Orders")
    for number, row in enumerate(marked_records(10_000), 1):
        sheet.append([*row, *range(number, number + 14), f"=D{number}*F{number}"])
    return to_bytes(book)


def report():
    rng, document = random.Random(0), docx.Document()
    for row in marked_records(2_000):
        document.add_paragraph(sentence(rng, 30) + " ").add_run(row[1]).bold = True
    return to_bytes(document)


def converted(content, suffix, new_suffix):
    with converter() as convert:
        return convert(content, suffix, new_suffix)


def data():
    written = damage_data.write_json(marked_records(88_000), indent=2)
    assert len(written) > 20_000_000, len(written)
    return written


# Each gives the seed, and may give the same content in other bytes.
DOCUMENTS = {
    "cells.xlsx": lambda: [workbook()],
    "cells.ods": lambda: [converted(workbook(), ".xlsx", ".ods")],
    "cells.gnumeric": lambda: [converted(workbook(), ".xlsx", ".gnumeric")],
    "paragraphs.docx": lambda: [report()],
    "paragraphs.odt": lambda: [converted(report(), ".docx", ".odt")],
    "lines.txt": lambda: [damage_data.write_lines(marked_records(100_000))],
    "rows.csv": lambda: [damage_data.write_separated(marked_records(100_000))],
    "rows.sqlite": lambda: [damage_data.write_database(marked_records(100_000), step) for step in (1, -1)],
    "data.json": lambda: [data()],
}

for name in sys.argv[2:]:
    write_large(Path(sys.argv[1]), name, *DOCUMENTS[name]())

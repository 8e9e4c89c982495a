"""Writes a task for each edit that people make in LibreOffice: edits.py FOLDER FAMILY ORIGINALS [EDIT...]

A family's EDITS maps a name to the right ways and the near misses. The first right way is the solution.
Without a name, all edits are made.
"""

import importlib
import sys
from pathlib import Path

from homes import WITH_AND_WITHOUT_IDLE, write_task
from office import Office

SUFFIXES = {"sheets": (".xlsx", ".ods"), "texts": (".docx", ".odt"), "slides": (".pptx", ".odp")}


def write_edit(office, folder, suffix, seed, idle, ways):
    rights, wrongs = ([office.saved(seed, suffix, way) for way in group] for group in ways)
    states = {"seed": seed, "solution": rights[0], "given/idle": idle, "wrong-idle": idle}
    states |= {f"right-{number}": content for number, content in enumerate(rights[1:], 1)}
    states |= {f"wrong-{number}": content for number, content in enumerate(wrongs)}
    states["right-saved-again"] = office.saved(rights[0], suffix)
    homes = {name: {"Documents/work" + suffix: content} for name, content in states.items()}
    write_task(folder, homes, variants=WITH_AND_WITHOUT_IDLE)


def main(folder, family, originals, *names):
    Office.pictures, (foreign, own) = Path(originals), SUFFIXES[family]
    edits = importlib.import_module("edit_" + family).EDITS
    with Office() as office:
        seeds = {foreign: Path(originals, "original" + foreign).read_bytes()}
        seeds[own] = office.saved(seeds[foreign], foreign, new_suffix=own)
        for suffix, seed in seeds.items():
            idle = office.saved(seed, suffix)
            for name in names or edits:
                task = Path(folder, f"{name.replace(' ', '-')}-{suffix[1:]}")
                write_edit(office, task, suffix, seed, idle, edits[name])


main(*sys.argv[1:])

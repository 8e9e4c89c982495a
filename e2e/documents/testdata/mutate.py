"""Writes tasks whose solution is damaged at seeded places: mutate.py FOLDER FAMILY SEED

Each home has the edited file, and an untouched one that starts as a copy of the solution's. So each
damaged file is tried in both places.
"""

import functools
import random
import sys
from pathlib import Path

import damage_data
import damage_office
from converter import converter
from homes import write_task
from originals import ORIGINALS, to_bytes


def write_damaged(folder, suffix, seed, solution, rights, wrongs, untouched_rights=None):
    def home(edited, untouched=solution):
        return {"Documents/edited" + suffix: edited, "Documents/Archive/untouched" + suffix: untouched}

    homes = {"seed": home(seed), "solution": home(solution)}
    for name, content in rights.items():
        homes["right-" + name] = home(content)
    for name, content in (rights if untouched_rights is None else untouched_rights).items():
        homes["right-untouched-" + name] = home(solution, content)
    for name, content in wrongs.items():
        homes["wrong-" + name], homes["wrong-untouched-" + name] = home(content), home(solution, content)
    write_task(folder / suffix[1:], homes)


def write_office(folder, family, number):
    (make, written), (edit, damages, suffixes) = ORIGINALS[family], damage_office.FAMILIES[family]

    def state(*changes):
        document = make(random.Random(number))
        for change in changes:
            change(document, random.Random(f"{number} {change.__name__}"))
        return to_bytes(document)

    seed, solution, damaged = state(), state(edit), {damage.__name__: state(edit, damage) for damage in damages}
    with converter() as convert:

        @functools.cache
        def converted(content, suffix):
            # Gnumeric drops the charts that openpyxl writes, and reads those of LibreOffice.
            source = ".ods" if suffix == ".gnumeric" else written
            return content if suffix == written else convert(converted(content, source), source, suffix)

        for suffix in (written, *suffixes):
            # The undamaged file is made as the damaged ones are, so nothing but their damage can fail them.
            rights, end = {"undamaged": converted(state(edit), suffix)}, converted(solution, suffix)
            rights["saved once"] = convert(end, suffix, suffix)
            rights["saved twice"] = convert(rights["saved once"], suffix, suffix)
            wrongs = {name: converted(content, suffix) for name, content in damaged.items()}
            write_damaged(folder, suffix, converted(seed, suffix), end, rights, wrongs)


def write_data(folder, number):
    for suffix, kind in damage_data.FORMATS.items():
        write_damaged(folder, suffix, *kind(random.Random(number)))
    for name, homes in damage_data.HOMES.items():
        write_task(folder / name, homes(random.Random(number)))


if __name__ == "__main__":
    folder, family, number = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    write_data(folder, number) if family == "data" else write_office(folder, family, number)

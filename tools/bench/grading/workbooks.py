"""Writes four homes with one workbook each, of about as many cells as the argument says, saved by LibreOffice."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import openpyxl

COLUMNS = ["Order", "Customer", "Region", "Product", "Day", "Units", "Price", "Discount", "Note", "Revenue"]
ROWS = int(sys.argv[1]) // len(COLUMNS)


def write(path: Path, last_units: int, zoom: int) -> None:
    chance = random.Random(1)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Orders")
    sheet.sheet_view.zoomScale = zoom
    sheet.append(COLUMNS)
    for row in range(2, ROWS + 1):
        texts = [f"Customer {chance.randrange(ROWS // 5)}", chance.choice("NESW"), f"Item {chance.randrange(500)}"]
        units = last_units if row == ROWS else chance.randrange(1, 99)
        numbers = [chance.randrange(365), units, chance.randrange(100, 9999) / 100, chance.randrange(30) / 100]
        sheet.append([row, *texts, *numbers, chance.choice(["paid", "open"]), f"=F{row}*G{row}*(1-H{row})"])
    book.save(path)


with tempfile.TemporaryDirectory() as scratch:
    # The right home has other bytes than the solution, or its digest alone would pass it.
    for home, last_units, zoom in [("seed", 7, 100), ("solution", 42, 100), ("right", 42, 150), ("wrong", 24, 100)]:
        write(Path(scratch, "orders.xlsx"), last_units, zoom)
        options = [f"-env:UserInstallation=file://{scratch}/profile", "--headless", "--convert-to", "xlsx"]
        subprocess.run(["soffice", *options, "--outdir", f"{home}/Documents", f"{scratch}/orders.xlsx"], check=True)

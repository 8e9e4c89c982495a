"""The workbooks of the benchmark, and the peer's way to make variants of them.

sheets.py write ROWS   Write a seed and a solution, saved by LibreOffice.
sheets.py time COUNT   Print the CPU seconds that openpyxl takes to load, edit and save the solution once.
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import openpyxl

COLUMNS = ["Order", "Customer", "Region", "Product", "Day", "Units", "Price", "Note"]


def write(path: Path, rows: int, units: int) -> None:
    chance = random.Random(1)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Orders")
    sheet.append(COLUMNS)
    for row in range(2, rows + 1):
        is_edited = row == rows // 2
        customer = f"Customer {chance.randrange(rows // 5)}"
        texts = ["Zenith" if is_edited else customer, chance.choice("NESW"), f"Item {chance.randrange(500)}"]
        numbers = [chance.randrange(365), chance.randrange(1, 99), chance.randrange(100, 9999) / 100]
        if is_edited:
            numbers[1] = units
        sheet.append([f"SO-{row}", *texts, *numbers, chance.choice(["paid", "open"])])
    book.save(path)


def write_homes(rows: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for home, units in [("seed", 7), ("solution", 4242)]:
            write(Path(scratch, "orders.xlsx"), rows, units)
            options = [f"-env:UserInstallation=file://{scratch}/profile", "--headless", "--convert-to", "xlsx"]
            subprocess.run(["soffice", *options, "--outdir", f"{home}/Documents", f"{scratch}/orders.xlsx"], check=True)


def seconds_for_one(count: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        began = time.process_time()
        for number in range(count):
            book = openpyxl.load_workbook("solution/Documents/orders.xlsx")
            book["Orders"]["F500"] = number
            book.save(Path(scratch, f"{number}.xlsx"))
        return (time.process_time() - began) / count


if sys.argv[1] == "write":
    write_homes(int(sys.argv[2]))
else:
    print(seconds_for_one(int(sys.argv[2])))

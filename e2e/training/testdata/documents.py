"""Writes a home whose files hold a word and a number, each with its format's own library.

documents.py write HOME WORD NUMBER
documents.py read HOME   Print, as JSON, the word and the number that each library finds.
"""

import csv
import gzip
import json
import sqlite3
import sys
import xml.etree.ElementTree as ET
import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx
import tomllib


def write(home, word, number):
    home.mkdir(parents=True)
    (home / "a.txt").write_text(f"buttermilk 136 36.5\n[{word}]\n", encoding="utf-16")
    (home / "a.json").write_text(json.dumps({"word": word, "number": number, "other": [136, "milky"]}))
    (home / "a.json.gz").write_bytes(gzip.compress(json.dumps([word, number]).encode()))
    (home / "a.toml").write_text(f"word = {json.dumps(word, ensure_ascii=False)}\nnumber = {number}\n")
    with (home / "a.csv").open("w", newline="") as table:
        csv.writer(table).writerows([["word", "number", "other"], [word, number, 1]])
    root = ET.Element("list", title=word)
    ET.SubElement(root, "item", count=str(number)).text = word
    ET.ElementTree(root).write(home / "a.xml")
    with zipfile.ZipFile(home / "a.zip", "w") as archive:
        archive.write(home / "a.json", "inner/a.json")

    database = sqlite3.connect(home / "a.db")
    database.executescript("""
        CREATE TABLE items (id INTEGER PRIMARY KEY, word TEXT, number INTEGER, changed TEXT);
        CREATE VIRTUAL TABLE search USING fts5(word);
        CREATE TRIGGER touch AFTER UPDATE ON items BEGIN UPDATE items SET changed = random(); END;""")
    database.execute("INSERT INTO items VALUES (36, ?, ?, NULL)", (word, number))
    database.execute("INSERT INTO search VALUES (?)", (word,))
    database.commit()
    database.close()

    book = openpyxl.Workbook()
    for row in range(1, 2000):
        book.active.append([f"text {row}x", row + 0.25])
    book.active["A36"], book.active["B36"], book.active["C1"] = word, number, f"=$B$36*{number}"
    book.active["A36"].data_type = "s"
    book.active.column_dimensions["A"].width = 36
    book.save(home / "a.xlsx")

    document = docx.Document()
    paragraph = document.add_paragraph("Buy ")
    for piece in [word[:2], word[2:3], word[3:] + " now."]:
        paragraph.add_run(piece)
    paragraph.add_run("Thanks").bold = True
    document.add_paragraph().add_run(str(number)).font.size = docx.shared.Pt(18)
    document.save(home / "a.docx")

    deck = pptx.Presentation()
    title = deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text_frame.paragraphs[0]
    for piece in [word[:2], word[2:]]:
        title.add_run().text = piece
    deck.save(home / "a.pptx")


def read(home):
    settings, data = tomllib.loads((home / "a.toml").read_text()), json.loads((home / "a.json").read_text())
    row = list(csv.reader((home / "a.csv").open(newline="")))[1]
    item = ET.parse(home / "a.xml").find("item")
    inner = json.loads(zipfile.ZipFile(home / "a.zip").read("inner/a.json"))
    database = sqlite3.connect(home / "a.db")
    assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert database.execute("SELECT count(*) FROM search('milk')").fetchone() == (0,)
    sheet = openpyxl.load_workbook(home / "a.xlsx").active
    assert sheet["C1"].value == f"=$B$36*{sheet['B36'].value}"
    paragraphs = docx.Document(home / "a.docx").paragraphs
    return {
        "txt": [(home / "a.txt").read_text(encoding="utf-16").split("\n")[1][1:-1], data["number"]],
        "json": [data["word"], data["number"]],
        "gz": json.loads(gzip.decompress((home / "a.json.gz").read_bytes())),
        "toml": [settings["word"], settings["number"]],
        "csv": [row[0], float(row[1])],
        "xml": [item.text, float(item.get("count"))],
        "zip": [inner["word"], inner["number"]],
        "db": database.execute("SELECT word, number FROM items WHERE id = 36 AND changed IS NULL").fetchone(),
        "xlsx": [sheet["A36"].value, sheet["B36"].value],
        "docx": [paragraphs[0].text.removeprefix("Buy ").removesuffix(" now.Thanks"), float(paragraphs[1].text)],
        "pptx": [pptx.Presentation(home / "a.pptx").slides[0].shapes.title.text, data["number"]],
    }


if sys.argv[1] == "write":
    write(Path(sys.argv[2], "Documents"), sys.argv[3], json.loads(sys.argv[4]))
else:
    print(json.dumps(read(Path(sys.argv[2], "Documents"))))

"""Makes a workbook, a report and a talk. As a program, it writes one of them and two pictures into a folder."""

import datetime
import io
import random
import sys
from pathlib import Path

import docx
import openpyxl
import pptx
from docx.shared import Cm, Pt, RGBColor
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image as SheetPicture
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from PIL import Image, ImageDraw
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor as SlideColour
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE

REGIONS = ["North", "South", "East", "West"]
WORDS = "orchard cider harvest frost barrel café market pruning graft blossom crate naïve meadow press cellar".split()


def sentence(rng, size=8):
    return " ".join(rng.choices(WORDS, k=size)).capitalize() + "."


def drawing(rng, size=(160, 120)):
    image = Image.new("RGB", size, "white")
    for _ in range(12):
        x, y = rng.randrange(size[0]), rng.randrange(size[1])
        ImageDraw.Draw(image).ellipse((x - 25, y - 20, x + 25, y + 20), tuple(rng.choices(range(256), k=3)))
    return image


def to_bytes(document, *args, **options):
    out = io.BytesIO()
    document.save(out, *args, **options)
    return out.getvalue()


def picture(rng):
    return io.BytesIO(to_bytes(drawing(rng), "PNG"))


def workbook(rng):
    book = openpyxl.Workbook()
    orders, summary, notes = book.active, book.create_sheet("Summary"), book.create_sheet("Notes")
    orders.title = "Orders"
    orders.append(["Order", "Date", "Region", "Product", "Quantity", "Price", "Total"])
    for row, quantity in enumerate(rng.sample(range(1, 99), 24), 2):
        day, price = datetime.date(2024, 1, 1) + datetime.timedelta(rng.randrange(360)), rng.randrange(100, 9000) / 100
        orders.append([1000 + row, day, REGIONS[row % 4], rng.choice(WORDS), quantity, price, f"=E{row}*F{row}"])
        orders[f"B{row}"].number_format, orders[f"F{row}"].number_format = "yyyy-mm-dd", "#,##0.00"
    for cell in orders[1]:
        cell.font, cell.fill = Font(name="Arial", size=11, bold=True), PatternFill("solid", fgColor="DDEBF7")
        cell.border = Border(bottom=Side("thin"))
    red = CellIsRule("greaterThan", ["80"], fill=PatternFill(bgColor="FFC7CE"), font=Font(color="9C0006"))
    orders.conditional_formatting.add("E2:E25", red)
    orders.add_data_validation(DataValidation("list", formula1='"North,South,East,West"', sqref="C2:C25"))
    summary["A1"], summary["A3"], summary["B3"], summary["C3"] = "Sales by region", "Region", "Total", "Share"
    summary["A1"].font, summary["A1"].alignment = Font(name="Arial", size=16, color="1F4E79"), Alignment("center")
    summary.merge_cells("A1:C1")
    for row, region in enumerate(REGIONS, 4):
        total = f"=SUMIF(Orders!$C$2:$C$25,A{row},Orders!$G$2:$G$25)"
        summary.append([region, total, f"=B{row}/SUM($B$4:$B$7)"])
        summary[f"C{row}"].number_format = "0.0%"
    chart = BarChart()
    chart.add_data(Reference(summary, 2, 3, 2, 7), titles_from_data=True)
    chart.set_categories(Reference(summary, 1, 4, 1, 7))
    chart.title, chart.y_axis.title = "Sales", "Euros"
    summary.add_chart(chart, "E3")
    # Gnumeric drops a validation that shows no message.
    orders.data_validations.dataValidation[0].showErrorMessage = True
    for row in range(1, 6):
        notes.append([sentence(rng), row % 2 == 0])
    notes["A2"].comment, notes["A3"].hyperlink = Comment("Ask the grower.", "Office"), "https://example.org/prices"
    notes.add_image(SheetPicture(picture(rng)), "D2")
    notes.freeze_panes, notes.oddHeader.center.text = "A2", "For the office"
    book.defined_names["Prices"] = DefinedName("Prices", attr_text="Orders!$F$2:$F$25")
    return book


def report(rng):
    document = docx.Document()
    document.add_heading("Orchard report", 0)
    for heading in ("Harvest", "Storage", "Outlook"):
        document.add_heading(heading, 1)
        document.add_paragraph(f"The {heading.lower()} section needs H2O and more care. " + sentence(rng, 20))
        mixed = document.add_paragraph(sentence(rng) + " ")
        mixed.add_run(sentence(rng, 3)).bold = True
        coloured = mixed.add_run(" " + sentence(rng, 4))
        coloured.italic, coloured.font.color.rgb, coloured.font.size = True, RGBColor(0x1F, 0x4E, 0x79), Pt(13)
    for style in ("List Bullet", "List Bullet", "List Number", "List Number"):
        document.add_paragraph(sentence(rng, 4), style)
    table = document.add_table(4, 3, "Table Grid")
    for number, cell in enumerate(cell for row in table.rows for cell in row.cells):
        cell.text = f"{rng.choice(WORDS)} {number}"
    table.cell(3, 0).merge(table.cell(3, 1))
    document.add_picture(picture(rng), width=Cm(4))
    document.add_comment(document.add_paragraph("Signed\tfor the growers").runs, "Check the date.", "Office")
    document.add_paragraph("That is all for this year.")
    document.sections[0].header.paragraphs[0].text = "Growers' association"
    document.sections[0].footer.paragraphs[0].text = "Draft"
    return document


def talk(rng):
    deck = pptx.Presentation()

    def slide(layout, title):
        added = deck.slides.add_slide(deck.slide_layouts[layout])
        added.shapes.title.text = title
        return added

    slide(0, "The orchard year").placeholders[1].text = sentence(rng, 4)
    points = slide(1, "Harvest")
    points.placeholders[1].text = "\n".join(sentence(rng, 4) for _ in range(4))
    points.placeholders[1].text_frame.paragraphs[2].level = 1
    points.notes_slide.notes_text_frame.text = sentence(rng)
    shapes = slide(5, "Storage").shapes
    shapes.add_picture(picture(rng), Cm(2), Cm(5), Cm(6))
    box = shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, Cm(11), Cm(5), Cm(7), Cm(3))
    box.text = sentence(rng, 2)
    box.fill.solid()
    box.fill.fore_color.rgb = SlideColour(0x2E, 0x75, 0xB6)
    caption = shapes.add_textbox(Cm(2), Cm(13), Cm(16), Cm(2)).text_frame
    caption.text, caption.word_wrap = sentence(rng, 5), True
    table = slide(5, "Prices").shapes.add_table(3, 3, Cm(2), Cm(5), Cm(18), Cm(5)).table
    for number, cell in enumerate(table.iter_cells()):
        cell.text = f"{rng.choice(WORDS)} {number}"
    data = CategoryChartData()
    data.categories = REGIONS
    data.add_series("Crates", rng.sample(range(10, 99), 4))
    slide(5, "Outlook").shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Cm(2), Cm(5), Cm(18), Cm(11), data)
    return deck


ORIGINALS = {"sheets": (workbook, ".xlsx"), "texts": (report, ".docx"), "slides": (talk, ".pptx")}

if __name__ == "__main__":
    folder, (make, suffix), rng = Path(sys.argv[1]), ORIGINALS[sys.argv[2]], random.Random(0)
    make(rng).save(folder / ("original" + suffix))
    for name in ("logo.png", "other.png"):
        drawing(rng).save(folder / name)

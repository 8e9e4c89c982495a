"""Damages the documents of originals.py. Each function changes one thing, at a place that rng picks."""

import copy

from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.shared import Cm, Pt, RGBColor
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Border, PatternFill, Side
from originals import picture, sentence
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor as SlideColour
from pptx.enum.text import PP_ALIGN

SHEET_DAMAGES, TEXT_DAMAGES, SLIDE_DAMAGES = [], [], []


def listed_in(damages):
    return lambda damage: damages.append(damage) or damage


to_sheets, to_texts, to_slides = map(listed_in, (SHEET_DAMAGES, TEXT_DAMAGES, SLIDE_DAMAGES))


def any_cell(book, rng, kinds="nsfdb"):
    cells = (cell for sheet in book for row in sheet.iter_rows() for cell in row)
    return rng.choice([cell for cell in cells if cell.value is not None and cell.data_type in kinds])


def change_font(cell, **properties):
    font = copy.copy(cell.font)
    for name, value in properties.items():
        setattr(font, name, value)
    cell.font = font


def edit_cell(book, rng):
    book["Orders"].cell(rng.randint(2, 25), 4).value = "quince"


@to_sheets
def number(book, rng):
    any_cell(book, rng, "n").value += 0.01


@to_sheets
def cell_text(book, rng):
    any_cell(book, rng, "s").value += "s"


@to_sheets
def number_as_text(book, rng):
    cell = any_cell(book, rng, "n")
    cell.value = str(cell.value)


@to_sheets
def formula(book, rng):
    any_cell(book, rng, "f").value += "+1"


@to_sheets
def formula_as_its_value(book, rng):
    quantity, price, total = book["Orders"][rng.randint(2, 25)][4:7]
    total.value = quantity.value * price.value


@to_sheets
def cleared_cell(book, rng):
    any_cell(book, rng).value = None


@to_sheets
def stray_cell(book, rng):
    rng.choice(book.worksheets).cell(rng.randint(30, 900), rng.randint(1, 40), "x")


@to_sheets
def swapped_rows(book, rng):
    for one, other in zip(*(book["Orders"][row][:6] for row in rng.sample(range(2, 26), 2)), strict=True):
        one.value, other.value = other.value, one.value


@to_sheets
def cell_font(book, rng):
    cell = any_cell(book, rng)
    looks = [
        {"b": not cell.font.b},
        {"i": True},
        {"sz": 20},
        {"color": "FF0000"},
        {"strike": True},
        {"name": "Courier"},
    ]
    change_font(cell, **rng.choice(looks))


@to_sheets
def cell_look(book, rng):
    looks = {
        "fill": PatternFill("solid", fgColor="FFFF00"),
        "alignment": Alignment("right"),
        "border": Border(left=Side("thin"), top=Side("thin")),
    }
    setattr(any_cell(book, rng), *rng.choice(list(looks.items())))


@to_sheets
def number_format(book, rng):
    any_cell(book, rng, "nfd").number_format = rng.choice(["0.000", "0%", "0.00E+00"])


@to_sheets
def merged_cells(book, rng):
    book["Summary"].unmerge_cells("A1:C1") if rng.random() < 0.5 else book["Notes"].merge_cells("A8:B9")


@to_sheets
def hidden_row(book, rng):
    book["Orders"].row_dimensions[rng.randint(1, 25)].hidden = True


@to_sheets
def sheet_list(book, rng):
    rng.choice([lambda: book.move_sheet("Notes", -1), book.create_sheet, lambda: book.remove(book["Notes"])])()


@to_sheets
def chart(book, rng):
    drawn = book["Summary"]._charts
    rng.choice([drawn.clear, lambda: setattr(drawn[0], "title", "Costs"), lambda: setattr(drawn[0], "type", "bar")])()


@to_sheets
def sheet_picture(book, rng):
    book["Notes"]._images[0].ref = picture(rng)


@to_sheets
def comment(book, rng):
    any_cell(book, rng).comment = Comment(sentence(rng), "Office")


@to_sheets
def sheet_rule(book, rng):
    orders = book["Orders"]
    if rng.random() < 0.5:
        orders.data_validations.dataValidation[0].formula1 = '"North,South"'
    else:
        orders.conditional_formatting["E2:E25"][0].formula = ["70"]


def any_paragraph(document, rng):
    return rng.choice([paragraph for paragraph in document.paragraphs if paragraph.text])


def any_run(paragraphs, rng):
    return rng.choice([run for paragraph in paragraphs for run in paragraph.runs if run.text.strip()])


def edit_paragraph(document, rng):
    rng.choice([p for p in document.paragraphs if "H2O" in p.text]).runs[0].text = sentence(rng, 12)


def old_paragraphs(document):
    """New text may have any formatting, so this leaves out the paragraphs that the edit may pick."""
    return [p for p in document.paragraphs if p.text and (len(p.runs) > 1 or p.style.name != "Normal")]


@to_texts
def letter(document, rng):
    run = any_run(document.paragraphs, rng)
    at = rng.randrange(len(run.text))
    run.text = run.text[:at] + "x" + run.text[at:]


@to_texts
def lost_paragraph(document, rng):
    document.element.body.remove(any_paragraph(document, rng)._p)


@to_texts
def added_paragraph(document, rng):
    any_paragraph(document, rng).insert_paragraph_before(rng.choice(["", sentence(rng)]))


@to_texts
def moved_paragraph(document, rng):
    paragraphs = document.paragraphs
    at = rng.randrange(len(paragraphs) - 1)
    paragraphs[at + 1]._p.addnext(paragraphs[at]._p)


@to_texts
def run_switch(document, rng):
    name = rng.choice(["underline", "strike", "superscript", "all_caps", "small_caps"])
    setattr(any_run(old_paragraphs(document), rng).font, name, True)


@to_texts
def hidden_run(document, rng):
    any_run(document.paragraphs, rng).font.hidden = True


@to_texts
def run_font(document, rng):
    font = any_run(old_paragraphs(document), rng).font
    looks = [(font, "size", Pt(19)), (font, "name", "Courier New"), (font, "highlight_color", WD_COLOR_INDEX.YELLOW)]
    setattr(*rng.choice([*looks, (font.color, "rgb", RGBColor(200, 0, 0))]))


@to_texts
def paragraph_look(document, rng):
    looks = {"alignment": WD_ALIGN_PARAGRAPH.RIGHT, "line_spacing": 2.0, "space_before": Pt(40), "right_indent": Cm(3)}
    setattr(any_paragraph(document, rng).paragraph_format, *rng.choice(list(looks.items())))


@to_texts
def paragraph_style(document, rng):
    any_paragraph(document, rng).style = rng.choice(["Heading 3", "Quote", "List Bullet 2"])


@to_texts
def page_break(document, rng):
    rng.choice(document.paragraphs[1:]).paragraph_format.page_break_before = True


@to_texts
def table_text(document, rng):
    document.tables[0].cell(rng.randrange(4), rng.randrange(3)).paragraphs[0].add_run("0")


@to_texts
def table_rows(document, rng):
    table = document.tables[0]
    table.add_row() if rng.random() < 0.5 else table._tbl.remove(rng.choice(list(table.rows))._tr)


@to_texts
def margin_text(document, rng):
    rng.choice([document.sections[0].header, document.sections[0].footer]).paragraphs[0].add_run(" 2")


@to_texts
def page_margin(document, rng):
    setattr(document.sections[0], rng.choice(["left_margin", "right_margin", "page_height"]), Cm(10))


@to_texts
def text_picture(document, rng):
    if rng.random() < 0.5:
        document.inline_shapes[0].width = Cm(6)
    else:
        any_paragraph(document, rng).add_run().add_picture(picture(rng))


@to_texts
def text_comment(document, rng):
    next(iter(document.comments)).paragraphs[0].add_run(" " + sentence(rng))


def any_shape(deck, rng):
    return rng.choice([shape for slide in deck.slides for shape in slide.shapes])


def old_lines(deck):
    shapes = (shape for slide in list(deck.slides)[1:] for shape in slide.shapes if shape.has_text_frame)
    return [paragraph for shape in shapes for paragraph in shape.text_frame.paragraphs]


def edit_subtitle(deck, rng):
    deck.slides[0].placeholders[1].text = sentence(rng, 3)


@to_slides
def slide_text(deck, rng):
    any_run(old_lines(deck), rng).text += "s"


@to_slides
def slide_font(deck, rng):
    looks = {"bold": True, "italic": True, "underline": True, "size": Pt(9), "name": "Courier New"}
    setattr(any_run(old_lines(deck), rng).font, *rng.choice(list(looks.items())))


@to_slides
def slide_text_colour(deck, rng):
    any_run(old_lines(deck), rng).font.color.rgb = SlideColour(200, 0, 0)


@to_slides
def slide_alignment(deck, rng):
    rng.choice(old_lines(deck)).alignment = PP_ALIGN.RIGHT


@to_slides
def moved_shape(deck, rng):
    shape = any_shape(deck, rng)
    shape.left, shape.top, shape.width, shape.height = shape.left, shape.top + Cm(1), shape.width, shape.height


@to_slides
def lost_shape(deck, rng):
    element = any_shape(deck, rng).element
    element.getparent().remove(element)


@to_slides
def added_picture(deck, rng):
    rng.choice(list(deck.slides)).shapes.add_picture(picture(rng), Cm(1), Cm(1))


@to_slides
def slide_order(deck, rng):
    order, at = deck.slides._sldIdLst, rng.randrange(4)
    order[at + 1].addnext(order[at])


@to_slides
def slide_count(deck, rng):
    order = deck.slides._sldIdLst
    order.remove(rng.choice(list(order))) if rng.random() < 0.5 else deck.slides.add_slide(deck.slide_layouts[6])


@to_slides
def background(deck, rng):
    fill = rng.choice(list(deck.slides)).background.fill
    fill.solid()
    fill.fore_color.rgb = SlideColour(255, 255, 200)


@to_slides
def notes(deck, rng):
    rng.choice(list(deck.slides)).notes_slide.notes_text_frame.text += "Smile."


@to_slides
def slide_table(deck, rng):
    deck.slides[3].shapes[1].table.cell(rng.randrange(3), rng.randrange(3)).text += "0"


@to_slides
def slide_chart(deck, rng):
    drawn, data = deck.slides[4].shapes[1].chart, CategoryChartData()
    values, data.categories = list(drawn.series[0].values), list(drawn.plots[0].categories)
    values[rng.randrange(4)] += 1
    data.add_series("Crates", values)
    drawn.replace_data(data)


FAMILIES = {
    "sheets": (edit_cell, SHEET_DAMAGES, (".ods", ".gnumeric")),
    "texts": (edit_paragraph, TEXT_DAMAGES, (".odt",)),
    "slides": (edit_subtitle, SLIDE_DAMAGES, (".odp",)),
}

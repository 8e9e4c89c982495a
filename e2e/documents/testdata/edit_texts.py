"""Edits in Writer, to the report of originals.py."""

import uno
from office import command, enum, graphic, put, struct

BODY, OTHER, LAST = "The harvest section", "The storage section", "That is all"


def found(document, text):
    return document.findFirst(put(document.createSearchDescriptor(), SearchString=text, SearchCaseSensitive=True))


def paragraph(document, text):
    cursor = document.Text.createTextCursorByRange(found(document, text))
    cursor.gotoStartOfParagraph(False)
    cursor.gotoEndOfParagraph(True)
    return cursor


def look(*texts, **properties):
    return lambda document: [put(found(document, text), **properties) for text in texts]


def menu(text, name, **values):
    return lambda document: command(document, name, found(document, text), **values)


def steps(*edits):
    return lambda document: [edit(document) for edit in edits]


def at_start(text, name, **values):
    return lambda document: command(document, name, paragraph(document, text).Start, **values)


def replace(old, new):
    return lambda d: d.replaceAll(put(d.createReplaceDescriptor(), SearchString=old, ReplaceString=new))


def spacing(percent):
    return look(BODY, ParaLineSpacing=struct("style.LineSpacing", Mode=0, Height=percent))


def tab_stop(position, side):
    stop = struct("style.TabStop", Position=position, Alignment=enum("style.TabAlign", side), FillChar=uno.Char(" "))
    return look("Signed", ParaTabStops=(stop,))


def page(**properties):
    return lambda document: put(document.StyleFamilies["PageStyles"]["Standard"], **properties)


def style(name, **properties):
    return lambda document: put(document.StyleFamilies["ParagraphStyles"][name], **properties)


def page_number(where, kind="PageNumber"):
    def edit(document):
        field = put(document.createInstance("com.sun.star.text.TextField." + kind), NumberingType=4)
        if kind == "PageNumber":
            field.SubType = enum("text.PageNumberType", "CURRENT")
        text = getattr(page()(document), where + "Text")
        text.insertTextContent(text.End, field, False)

    return edit


def insert(kind, text, prepare=None, then=None, **properties):
    def edit(document):
        content = put(document.createInstance("com.sun.star.text." + kind), **properties)
        if prepare:
            prepare(content)
        document.Text.insertTextContent(paragraph(document, text).Start, content, False)
        if then:
            then(content)

    return edit


def new_table(rows, columns):
    return insert("TextTable", LAST, lambda table: table.initialize(rows, columns))


def contents(text):
    return insert("ContentIndex", text, then=lambda index: index.update(), CreateFromOutline=True)


def footnote(text, kind="Footnote"):
    return insert(kind, LAST, then=lambda note: put(note, String=text))


def new_picture(name, text=LAST):
    anchor = enum("text.TextContentAnchorType", "AS_CHARACTER")
    return insert(
        "TextGraphicObject",
        text,
        lambda frame: put(frame, Graphic=graphic(name)),
        AnchorType=anchor,
        Width=4000,
        Height=3000,
    )


def picture(**properties):
    return lambda document: put(document.GraphicObjects[0], **properties)


def crop(left):
    return picture(GraphicCrop=struct("text.GraphicCrop", Left=left))


def table(action):
    return lambda document: action(document.TextTables[0])


def merge(first, last):
    def action(table):
        cursor = table.createCursorByCellName(first)
        cursor.gotoCellByName(last, True)
        cursor.mergeRange()

    return table(action)


def cell(name, **properties):
    return table(lambda table: put(table.getCellByName(name), **properties))


def append(text):
    return lambda document: document.Text.insertString(document.Text.End, "\r" + text, False)


def typed(text):
    return steps(
        menu(LAST, "GoToEndOfDoc"), lambda d: command(d, "InsertPara"), lambda d: command(d, "InsertText", Text=text)
    )


def columns(count):
    def edit(document):
        layout = page()(document).TextColumns
        layout.ColumnCount = count
        page(TextColumns=layout)(document)

    return edit


def wrapped(mode):
    anchor = enum("text.TextContentAnchorType", "AT_PARAGRAPH")
    return picture(AnchorType=anchor, Surround=enum("text.WrapTextMode", mode))


def tracked(edit):
    return steps(lambda document: put(document, RecordChanges=True), edit)


def even_header(text):
    return lambda document: put(page(HeaderIsShared=False)(document).HeaderTextLeft, String=text)


def boxed(width):
    line = struct("table.BorderLine2", LineWidth=width)
    return {side + "Border": line for side in ("Top", "Right", "Bottom", "Left")}


def narrow_table(orientation):
    return table(lambda t: put(t, HoriOrient=orientation, Width=9000))


def split(name, count):
    return table(lambda t: t.createCursorByCellName(name).splitRange(count, False))


def in_cell(name, command_name):
    return lambda document: command(document, command_name, document.TextTables[0].getCellByName(name).Start)


def numbered(restart_at):
    return steps(
        menu(BODY, "DefaultNumbering"), look(BODY, ParaIsNumberingRestart=True, NumberingStartValue=restart_at)
    )


def line_numbers(document):
    document.LineNumberingProperties.IsOn = True


PAGE_BEFORE = enum("style.BreakType", "PAGE_BEFORE")

EDITS = {
    "replace": (
        [replace("section", "part"), look("section", "section", "section", String="part")],
        [look("section", String="part")],
    ),
    "append": ([append("See you in spring."), typed("See you in spring.")], [append("See you in spring")]),
    "upper case": (
        [look("more care", String="MORE CARE"), menu("more care", "ChangeCaseToUpper")],
        [look("more care", String="More Care")],
    ),
    "bold": (
        [look(BODY, CharWeight=150), look("The", "harvest section", CharWeight=150), menu(BODY, "Bold")],
        [look("The harvest", CharWeight=150)],
    ),
    "underline": ([look(BODY, CharUnderline=1), menu(BODY, "Underline")], [look(BODY, CharUnderline=2)]),
    "strike": ([look(BODY, CharStrikeout=1), menu(BODY, "Strikeout")], [look(BODY, CharStrikeout=2)]),
    "subscript": (
        [look("2", CharEscapement=-8, CharEscapementHeight=58), menu("2", "SubScript")],
        [menu("2", "SuperScript")],
    ),
    "raise": (
        [look(BODY, CharEscapement=20, CharEscapementHeight=100)],
        [look(BODY, CharEscapement=-20, CharEscapementHeight=100)],
    ),
    "highlight": (
        [look(BODY, CharBackColor=0xFFFF00), look(BODY, CharHighlight=0xFFFF00)],
        [look(BODY, CharColor=0xFFFF00)],
    ),
    "font": (
        [
            style("Heading 1", CharFontName="Liberation Mono"),
            look("Harvest", "Storage", "Outlook", CharFontName="Liberation Mono"),
        ],
        [look("Harvest", CharFontName="Liberation Mono")],
    ),
    "centre": ([look(BODY, ParaAdjust=3), menu(BODY, "CenterPara")], [menu(BODY, "JustifyPara")]),
    "line spacing": ([spacing(200), menu(BODY, "SpacePara2")], [spacing(150)]),
    "indent": ([look(BODY, ParaFirstLineIndent=1270)], [look(BODY, ParaLeftMargin=1270)]),
    "tab stop": ([tab_stop(15000, "RIGHT")], [tab_stop(15000, "LEFT"), tab_stop(9000, "RIGHT")]),
    "heading": (
        [look(LAST, ParaStyleName="Heading 2"), menu(LAST, "StyleApply", Template="Heading 2", Family=2)],
        [look(LAST, ParaStyleName="Heading 3")],
    ),
    "bullets": ([menu(BODY, "DefaultBullet")], [menu(BODY, "DefaultNumbering")]),
    "page break": (
        [look(LAST, BreakType=PAGE_BEFORE), at_start(LAST, "InsertPagebreak")],
        [look(OTHER, BreakType=PAGE_BEFORE)],
    ),
    "page numbers": ([page_number("Footer")], [page_number("Header"), page_number("Footer", "PageCount")]),
    "header": ([lambda document: put(page()(document).HeaderText, String="Final")], [page(HeaderIsOn=False)]),
    "first page": ([page(FirstIsShared=False)], []),
    "landscape": ([page(IsLandscape=True, Width=27940, Height=21590)], [page(Width=21000, Height=29700)]),
    "page colour": ([page(BackColor=0xFFFFCC)], [page(BackColor=0xCCFFFF)]),
    "columns": ([columns(2)], [columns(3)]),
    "new table": ([new_table(2, 4), at_start(LAST, "InsertTable", Columns=4, Rows=2)], [new_table(4, 2)]),
    "table row": ([table(lambda t: t.Rows.insertByIndex(1, 1))], [table(lambda t: t.Rows.insertByIndex(2, 1))]),
    "merge cells": ([merge("A1", "B1")], [merge("A1", "A2")]),
    "shade cell": ([cell("A1", BackColor=0xDDDDDD)], [cell("B1", BackColor=0xDDDDDD)]),
    "repeat heading row": ([table(lambda t: put(t, RepeatHeadline=True))], []),
    "contents": ([contents("Harvest")], [contents(LAST)]),
    "footnote": ([footnote("By weight.")], [footnote("By weight.", "Endnote"), footnote("By size.")]),
    "link": ([look(BODY, HyperLinkURL="https://example.org/a")], [look(BODY, HyperLinkURL="https://example.org/b")]),
    "new picture": ([new_picture("logo.png")], [new_picture("other.png"), new_picture("logo.png", OTHER)]),
    "resize picture": ([picture(Width=8000, Height=6000)], [picture(Width=8000)]),
    "wrap picture": ([wrapped("PARALLEL")], [wrapped("NONE")]),
    "describe picture": ([picture(Description="Apples")], [picture(Description="Pears")]),
    "letter spacing": ([look(BODY, CharKerning=70)], [look(BODY, CharKerning=35)]),
    "shadow": ([look(BODY, CharShadowed=True), menu(BODY, "Shadowed")], [look(BODY, CharContoured=True)]),
    "keep with next": ([look(BODY, ParaKeepTogether=True)], [look(OTHER, ParaKeepTogether=True)]),
    "even header": ([even_header("Even")], [even_header("Odd")]),
    "page border": ([page(**boxed(26))], []),
    "centre table": ([narrow_table(2)], [narrow_table(1), narrow_table(3)]),
    "cell alignment": ([cell("B2", VertOrient=2)], [cell("B2", VertOrient=3)]),
    "cell border": ([cell("B2", **boxed(88))], [cell("B3", **boxed(88))]),
    "split cell": ([split("B2", 1)], [split("B2", 2), split("B3", 1)]),
    "table column": (
        [in_cell("B2", "InsertColumnsAfter"), in_cell("C2", "InsertColumnsBefore")],
        [in_cell("C2", "InsertColumnsAfter")],
    ),
    "delete row": (
        [table(lambda t: t.Rows.removeByIndex(1, 1)), in_cell("A2", "DeleteRows")],
        [in_cell("A3", "DeleteRows")],
    ),
    "move paragraph": ([menu(BODY, "MoveDown")], [menu(BODY, "MoveUp")]),
    "first number": ([numbered(5)], [numbered(3)]),
    "line numbers": ([line_numbers], []),
    "crop picture": ([crop(1000)], [crop(3000)]),
    "tracked change": ([tracked(look("more care", String="less"))], [look("more care", String="less")]),
}

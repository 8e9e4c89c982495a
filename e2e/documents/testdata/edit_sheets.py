"""Edits in Calc, to the workbook of originals.py."""

from functools import partial

import uno
from office import arguments, command, enum, graphic, put, struct


def cells(book, address):
    sheet, _, area = address.rpartition("!")
    return book.Sheets[sheet or "Orders"].getCellRangeByName(area)


def look(*addresses, **properties):
    return lambda book: [put(cells(book, address), **properties) for address in addresses]


def menu(address, name, **values):
    return lambda book: command(book, name, cells(book, address), **values)


def steps(*edits):
    return lambda book: [edit(book) for edit in edits]


def number_format(address, code):
    def edit(book):
        locale = struct("lang.Locale", Language="en", Country="US")
        key = book.NumberFormats.queryKey(code, locale, False)
        cells(book, address).NumberFormat = key if key >= 0 else book.NumberFormats.addNew(code, locale)

    return edit


def column(formula, last=25):
    return steps(look("H1", String="Tax"), *(look(f"H{n}", Formula=formula.format(n)) for n in range(2, last + 1)))


def sort(field, ascending, address="A1:G25"):
    fields = (struct("table.TableSortField", Field=field, IsAscending=ascending),)
    keys = uno.Any("[]com.sun.star.table.TableSortField", fields)
    return lambda book: cells(book, address).sort(arguments(SortFields=keys, ContainsHeader=True))


def filtered(region=None, address="A1:G25"):
    def edit(book):
        command(book, "DataFilterAutoFilter", cells(book, address))
        if region:
            rule = put(cells(book, address).createFilterDescriptor(True), ContainsHeader=True)
            equal = enum("sheet.FilterOperator", "EQUAL")
            rule.setFilterFields((struct("sheet.TableFilterField", Field=2, Operator=equal, StringValue=region),))
            cells(book, address).filter(rule)

    return edit


def pivot(row=2, function="SUM", across=None, share=False, sheet="Notes"):
    def edit(book):
        tables = book.Sheets[sheet].DataPilotTables
        table = put(tables.createDataPilotDescriptor(), SourceRange=cells(book, "A1:G25").RangeAddress)
        for field, role in ((row, "ROW"), (across, "COLUMN"), (4, "DATA")):
            if field:
                table.DataPilotFields[field].Orientation = enum("sheet.DataPilotFieldOrientation", role)
        table.DataPilotFields[4].Function = enum("sheet.GeneralFunction", function)
        if share:
            table.DataPilotFields[4].Reference = struct("sheet.DataPilotFieldReference", ReferenceType=7)
        tables.insertNewByName("Pivot", cells(book, sheet + "!H12").CellAddress, table)

    return edit


def chart_of(book, sheet="Summary"):
    return book.Sheets[sheet].Charts[0].EmbeddedObject


def new_chart(kind="Line", address="D1:E25", title="Quantities", x=16000):
    def edit(book):
        box = struct("awt.Rectangle", X=x, Y=1000, Width=12000, Height=7000)
        book.Sheets["Orders"].Charts.addNewByName("New", box, (cells(book, address).RangeAddress,), True, True)
        chart = chart_of(book, "Orders")
        chart.Diagram = chart.createInstance(f"com.sun.star.chart.{kind}Diagram")
        put(chart, HasMainTitle=True).Title.String = title

    return edit


def chart(change):
    return lambda book: (change(chart_of(book)), chart_of(book).setModified(True))


def axis_titles(x, y):
    def change(chart):
        put(chart.Diagram, HasXAxisTitle=bool(x), HasYAxisTitle=bool(y))
        chart.Diagram.XAxisTitle.String, chart.Diagram.YAxisTitle.String = x, y

    return chart(change)


def condition(address="F2:F25", operator="GREATER", limit="50", colour=0x00FF00, style="Dear"):
    def edit(book):
        book.StyleFamilies["CellStyles"].insertByName(style, book.createInstance("com.sun.star.style.CellStyle"))
        book.StyleFamilies["CellStyles"][style].CellBackColor = colour
        rules = cells(book, address).ConditionalFormat
        rules.addNew(arguments(Operator=enum("sheet.ConditionOperator", operator), Formula1=limit, StyleName=style))
        cells(book, address).ConditionalFormat = rules

    return edit


def validation(*addresses, choices='"Pass";"Fail"'):
    def edit(book):
        for address in addresses:
            rule = put(cells(book, address).Validation, Type=enum("sheet.ValidationType", "LIST"))
            rule.setFormula1(choices)
            cells(book, address).Validation = rule

    return edit


def border(address, width, colour=0):
    line = struct("table.BorderLine2", LineWidth=width, Color=colour)
    return look(address, TopBorder=line, BottomBorder=line, LeftBorder=line, RightBorder=line)


def page(**properties):
    return lambda book: put(book.StyleFamilies["PageStyles"][book.Sheets["Orders"].PageStyle], **properties)


def margin_text(kind, text):
    def edit(book):
        style = page(**{kind + "IsOn": True})(book)
        content = getattr(style, f"RightPage{kind}Content")
        content.CenterText.String = text
        setattr(style, f"RightPage{kind}Content", content)

    return edit


def add_picture(name):
    def edit(book):
        shape = put(book.createInstance("com.sun.star.drawing.GraphicObjectShape"), Graphic=graphic(name))
        book.Sheets["Orders"].DrawPage.add(shape)
        shape.Size = struct("awt.Size", Width=4000, Height=3000)

    return edit


def group(address):
    rows = enum("table.TableOrientation", "ROWS")
    return lambda book: book.Sheets["Orders"].group(cells(book, address).RangeAddress, rows)


def sheets(method, *values):
    return lambda book: getattr(book.Sheets, method)(*values)


def on(address, action):
    return lambda book: action(cells(book, address))


def freeze(columns, rows):
    return lambda book: book.CurrentController.freezeAtPosition(columns, rows)


def rename(name):
    return lambda book: put(book.Sheets["Orders"], Name=name)


def comment(address, text):
    return on(address, lambda cell: cell.Spreadsheet.Annotations.insertNew(cell.CellAddress, text))


def named(name, content):
    return lambda book: book.NamedRanges.addNewByName(name, content, cells(book, "A1").CellAddress, 0)


def print_area(address):
    return on(address, lambda area: area.Spreadsheet.setPrintAreas((area.RangeAddress,)))


def unlock(address):
    return look(address, CellProtection=struct("util.CellProtection"))


def local_name(content):
    return on("A1", lambda cell: cell.Spreadsheet.NamedRanges.addNewByName("Here", content, cell.CellAddress, 0))


def print_titles(address):
    def action(area):
        area.Spreadsheet.setTitleRows(area.RangeAddress)
        area.Spreadsheet.setPrintTitleRows(True)

    return on(address, action)


def axis_end(most):
    return chart(lambda c: put(c.Diagram.YAxis, AutoMax=False, Max=most))


def series_colour(colour):
    return chart(lambda c: put(c.Diagram.getDataRowProperties(0), FillColor=colour))


def part_of_text(address, count, **properties):
    def action(cell):
        cursor = cell.createTextCursor()
        cursor.gotoStart(False)
        cursor.goRight(count, True)
        put(cursor, **properties)

    return on(address, action)


def chart_kind(kind):
    return chart(lambda c: put(c, Diagram=c.createInstance(f"com.sun.star.chart.{kind}Diagram")))


def as_values(address):
    return on(address, lambda area: area.setDataArray(area.DataArray))


def fill_down(address):
    return on(address, lambda area: area.fillAuto(enum("sheet.FillDirection", "TO_BOTTOM"), 1))


CENTRE, RIGHT = (enum("table.CellHoriJustify", side) for side in ("CENTER", "RIGHT"))
price_format, date_format = partial(number_format, "F2:F25"), partial(number_format, "B2:B25")

EDITS = {
    "value": ([look("E5", Value=120), menu("E5", "EnterString", StringName="120")], [look("E5", String="120")]),
    "formulas": ([column("=G{0}*0.2"), column("=E{0}*F{0}/5")], [column("=G{0}*0.2", 24)]),
    "bold": ([look("C2:C25", CharWeight=150), menu("C2:C25", "Bold")], [look("C2:C24", CharWeight=150)]),
    "underline": ([look("A1:G1", CharUnderline=1), menu("A1:G1", "Underline")], [look("A1:G1", CharUnderline=2)]),
    "fill row": (
        [look("A3:G3", CellBackColor=0xFFFF00), on("A3", lambda cell: put(cell.Rows[0], CellBackColor=0xFFFF00))],
        [look("A3:G3", CellBackColor=0xFFC000)],
    ),
    "fill column": (
        [look("D1:D25", CellBackColor=0xFFFF00), look("D1:D1048576", CellBackColor=0xFFFF00)],
        [look("D1:D26", CellBackColor=0x00FF00)],
    ),
    "centre": (
        [look("D2:D25", HoriJustify=CENTRE), menu("D2:D25", "AlignHorizontalCenter")],
        [look("D2:D25", HoriJustify=RIGHT)],
    ),
    "borders": ([border("A2:G4", 26)], [border("A2:G4", 88)]),
    "currency": (
        [number_format("A2:A25", "[$$-409]#,##0.00"), menu("A2:A25", "NumberFormatCurrency")],
        [number_format("A2:A25", "[$€-407]#,##0.00")],
    ),
    "millions": ([price_format('0.0,," M"')], [price_format('0.0," M"'), price_format('0.0,," B"')]),
    "leading zeros": ([number_format("A2:A25", "0000000")], [number_format("A2:A25", "00000")]),
    "dates": ([date_format("DD/MM/YYYY")], [date_format("MM/DD/YYYY"), date_format("DD/MM/YY")]),
    "freeze": ([freeze(0, 1), menu("A2", "FreezePanes")], [freeze(1, 1)]),
    "sort": ([sort(4, True), steps(sort(4, False), sort(4, True))], [sort(4, False), sort(0, True, "E1:E25")]),
    "filter": ([filtered("North")], [filtered("South"), filtered()]),
    "insert row": (
        [on("A5", lambda cell: cell.Rows.insertByIndex(0, 1)), menu("A4", "InsertRowsAfter")],
        [menu("A5", "InsertRowsAfter")],
    ),
    "insert column": (
        [menu("D1", "InsertColumnsBefore"), menu("C1", "InsertColumnsAfter")],
        [menu("D1", "InsertColumnsAfter")],
    ),
    "delete row": (
        [on("A5", lambda cell: cell.Rows.removeByIndex(0, 1)), menu("A5", "DeleteRows")],
        [on("A5:G5", lambda row: row.clearContents(23))],
    ),
    "hide column": (
        [on("D1", lambda cell: put(cell.Columns, IsVisible=False)), menu("D1", "HideColumn")],
        [menu("C1", "HideColumn")],
    ),
    "group rows": ([group("A3:G6")], [group("A3:G7")]),
    "merge": ([on("A27:C27", lambda area: area.merge(True))], [on("A27:D27", lambda area: area.merge(True))]),
    "rename sheet": ([rename("Sales 2024"), menu("A1", "RenameTable", Name="Sales 2024")], [rename("sales 2024")]),
    "move sheet": (
        [
            sheets("moveByName", "Notes", 0),
            steps(sheets("moveByName", "Orders", 3), sheets("moveByName", "Summary", 3)),
        ],
        [sheets("moveByName", "Notes", 1)],
    ),
    "copy sheet": ([sheets("copyByName", "Orders", "Copy", 3)], [sheets("insertNewByName", "Copy", 3)]),
    "pivot": ([pivot()], [pivot(3), pivot(function="COUNT"), pivot(across=3), pivot(share=True)]),
    "new chart": (
        [new_chart(), new_chart(x=18000)],
        [new_chart("Bar"), new_chart(address="D1:E24"), new_chart(title="Amounts")],
    ),
    "chart title": ([chart(lambda c: put(c.Title, String="Totals"))], [chart(lambda c: put(c, HasMainTitle=False))]),
    "axis titles": ([axis_titles("Region", "Sum")], [axis_titles("Sum", "Region")]),
    "legend": ([chart(lambda c: put(c, HasLegend=False))], []),
    "data labels": ([chart(lambda c: put(c.Diagram.getDataRowProperties(0), DataCaption=1))], []),
    "conditional format": (
        [condition(), condition(style="Costly")],
        [condition(limit="60"), condition(operator="LESS"), condition(colour=0xFF0000)],
    ),
    "validation": (
        [validation("H2:H25"), validation("H2:H9", "H10:H25")],
        [validation("H2", "H25"), validation("H2:H25", choices='"Pass"')],
    ),
    "comment": ([comment("B3", "Late")], [comment("B4", "Late")]),
    "named range": ([named("Amounts", "$Orders.$E$2:$E$25")], [named("Amounts", "$Orders.$E$2:$E$24")]),
    "print area": ([print_area("A1:G10")], [print_area("A1:G11")]),
    "fit to page": ([page(ScaleToPagesX=1, ScaleToPagesY=1)], [page(PageScale=50)]),
    "header": ([margin_text("Header", "Orders 2024")], [margin_text("Footer", "Orders 2024")]),
    "page break": (
        [on("A10", lambda cell: put(cell.Rows[0], IsStartOfNewPage=True)), menu("A10", "InsertRowBreak")],
        [menu("A11", "InsertRowBreak")],
    ),
    "border colour": ([border("A2:G4", 26, 0xFF0000)], [border("A2:G4", 26), border("A2:G4", 26, 0x0000FF)]),
    "unlock": ([unlock("E2:E25")], [unlock("E2:E24")]),
    "shrink": ([look("D2:D25", ShrinkToFit=True)], [look("D2:D25", IsTextWrapped=True)]),
    "column break": (
        [on("D1", lambda cell: put(cell.Columns[0], IsStartOfNewPage=True)), menu("D1", "InsertColumnBreak")],
        [menu("E1", "InsertColumnBreak")],
    ),
    "paper": ([page(Width=29700, Height=42000)], [page(Width=14800, Height=21000)]),
    "margins": ([page(LeftMargin=1000, RightMargin=1000)], [page(LeftMargin=1000)]),
    "print titles": ([print_titles("A1:G1")], [print_titles("A1:G2")]),
    "local name": ([local_name("$Orders.$E$2:$E$25")], [local_name("$Orders.$E$2:$E$24")]),
    "axis limit": ([axis_end(30000)], [axis_end(40000)]),
    "series colour": ([series_colour(0xFF0000)], [series_colour(0x00FF00)]),
    "part of a text": (
        [part_of_text("Summary!A1", 5, CharWeight=150)],
        [part_of_text("Summary!A1", 8, CharWeight=150), look("Summary!A1", CharWeight=150)],
    ),
    "whole text": (
        [look("Summary!A3", CharColor=0xFF0000), part_of_text("Summary!A3", 6, CharColor=0xFF0000)],
        [part_of_text("Summary!A3", 3, CharColor=0xFF0000)],
    ),
    "pie": ([chart_kind("Pie")], [chart_kind("Donut"), chart_kind("Area")]),
    "values only": ([as_values("G2:G25")], [as_values("G2:G24")]),
    "clear formatting": ([menu("A1:G1", "ResetAttributes")], [look("A1:G1", CharWeight=100)]),
    "fill down": (
        [
            column("=G{0}/2"),
            steps(column("=G{0}/2", 2), fill_down("H2:H25")),
            steps(column("=G{0}/2", 2), menu("H2:H25", "FillDown")),
        ],
        [column("=G$2/2")],
    ),
    "array formula": (
        [
            look("I2", Formula="=SUMPRODUCT(E2:E25;F2:F25)"),
            on("I2", lambda cell: cell.setArrayFormula("=SUM(E2:E25*F2:F25)")),
        ],
        [look("I2", Formula="=SUM(E2:E25)")],
    ),
    "delete column": (
        [menu("D1", "DeleteColumns"), on("D1", lambda cell: cell.Columns.removeByIndex(0, 1))],
        [menu("D1", "HideColumn")],
    ),
    "picture": ([add_picture("logo.png")], [add_picture("other.png")]),
}

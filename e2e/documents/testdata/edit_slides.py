"""Edits in Impress, to the talk of originals.py. Slides and shapes count from 0."""

import uno
from office import command, enum, graphic, put, service, struct

TITLE, BODY, PICTURE, BOX, CAPTION, TABLE, CHART = (1, 0), (1, 1), (2, 1), (2, 2), (2, 3), (3, 1), (4, 1)


def shape(deck, place):
    return deck.DrawPages[place[0]][place[1]]


def look(place, **properties):
    return lambda deck: put(shape(deck, place), **properties)


def text_look(place, **properties):
    def edit(deck):
        cursor = shape(deck, place).createTextCursor()
        cursor.gotoStart(False)
        cursor.gotoEnd(True)
        put(cursor, **properties)

    return edit


def run_look(place, lines=slice(None), **properties):
    return lambda deck: [put(run, **properties) for line in list(shape(deck, place).Text)[lines] for run in line]


def line_look(number, **properties):
    return lambda deck: put(list(shape(deck, BODY).Text)[number], **properties)


def steps(*edits):
    return lambda deck: [edit(deck) for edit in edits]


def slide(number, **properties):
    return lambda deck: put(deck.DrawPages[number], **properties)


def menu(number, name, **values):
    def edit(deck):
        deck.CurrentController.CurrentPage = deck.DrawPages[number]
        command(deck, name, **values)

    return edit


def point(x, y):
    return struct("awt.Point", X=x, Y=y)


def size(width, height):
    return struct("awt.Size", Width=width, Height=height)


def fill(deck, colour):
    solid = enum("drawing.FillStyle", "SOLID")
    return put(deck.createInstance("com.sun.star.drawing.Background"), FillStyle=solid, FillColor=colour)


def background(colour, *numbers):
    return lambda deck: [put(deck.DrawPages[number], Background=fill(deck, colour)) for number in numbers]


def master_background(colour):
    return lambda deck: [put(master, Background=fill(deck, colour)) for master in deck.MasterPages]


def add(kind, number=1, text="", x=3000, on_master=False, picture=None):
    def edit(deck):
        added = deck.createInstance(f"com.sun.star.drawing.{kind}Shape")
        (deck.DrawPages[number].MasterPage if on_master else deck.DrawPages[number]).add(added)
        put(added, Position=point(x, 15000), Size=size(4000, 3000))
        put(added, **({"Graphic": graphic(picture)} if picture else {"String": text} if text else {}))

    return edit


def notes(number, text):
    def edit(deck):
        put(next(s for s in deck.DrawPages[number].NotesPage if s.ShapeType.endswith("NotesShape")), String=text)

    return edit


def remove(place):
    return lambda deck: deck.DrawPages[place[0]].remove(shape(deck, place))


def duplicate(number):
    return lambda deck: deck.duplicate(deck.DrawPages[number])


def delete(number):
    return lambda deck: deck.DrawPages.remove(deck.DrawPages[number])


def new_slide(after, layout):
    return lambda deck: put(deck.DrawPages.insertNewByIndex(after), Layout=layout)


def table(action):
    return lambda deck: action(shape(deck, TABLE).Model)


def cell(column, row, **properties):
    return table(lambda model: put(model.getCellByPosition(column, row), **properties))


def chart_title(text):
    return lambda deck: put(put(shape(deck, CHART).Model, HasMainTitle=True).Title, String=text)


def comment(number, text):
    return lambda deck: put(deck.DrawPages[number].createAndInsertAnnotation().TextRange, String=text)


def crop(left):
    return look(PICTURE, GraphicCrop=struct("text.GraphicCrop", Left=left))


def effect(place, name):
    def below(parent, kind, **data):
        values = tuple(struct("beans.NamedValue", Name=k.replace("_", "-"), Value=v) for k, v in data.items())
        return parent.appendChild(put(service("animations." + kind), UserData=values))

    def edit(deck):
        on_click, main_sequence, entrance = (uno.Any("short", number) for number in (1, 4, 1))
        node = below(deck.DrawPages[place[0]].AnimationNode, "SequenceTimeContainer", node_type=main_sequence)
        node = below(below(node, "ParallelTimeContainer"), "ParallelTimeContainer")
        preset = "ooo-entrance-" + name
        node = below(node, "ParallelTimeContainer", node_type=on_click, preset_class=entrance, preset_id=preset)
        put(below(node, "AnimateSet"), Target=shape(deck, place), AttributeName="Visibility", To=True)

    return edit


def anchor(side):
    return look(BOX, TextVerticalAdjust=enum("drawing.TextVerticalAdjust", side))


def transition(number, kind, subtype):
    return slide(number, TransitionType=kind, TransitionSubtype=subtype)


def flip(place, way):
    def edit(deck):
        deck.CurrentController.CurrentPage = deck.DrawPages[place[0]]
        command(deck, "Flip" + way, shape(deck, place))

    return edit


def cell_anchor(side):
    return cell(1, 1, TextVerticalAdjust=enum("drawing.TextVerticalAdjust", side))


def grouped(*places):
    def edit(deck):
        members = service("drawing.ShapeCollection")
        for place in places:
            members.add(shape(deck, place))
        deck.DrawPages[places[0][0]].group(members)

    return edit


def gradient(start, end):
    colours = struct("awt.Gradient", StartColor=start, EndColor=end, StartIntensity=100, EndIntensity=100)
    return look(BOX, FillStyle=enum("drawing.FillStyle", "GRADIENT"), FillGradient=colours)


def link(address):
    return look(BOX, OnClick=enum("presentation.ClickAction", "DOCUMENT"), Bookmark=address)


def arrow(name):
    return steps(add("Line"), look((1, 2), LineEndName=name) if name else steps())


DASHED = {"LineStyle": enum("drawing.LineStyle", "DASH"), "LineDashName": "Dash"}
FADE, WIPE_ACROSS, WIPE_DOWN = (37, 101), (1, 1), (1, 2)

EDITS = {
    "title": ([look(TITLE, String="Picking"), text_look(TITLE, String="Picking")], [look((2, 0), String="Picking")]),
    "bold": ([text_look(TITLE, CharWeight=150), run_look(TITLE, CharWeight=150)], [text_look(BODY, CharWeight=150)]),
    "colour": (
        [text_look(CAPTION, CharColor=0xFF0000), run_look(CAPTION, CharColor=0xFF0000)],
        [run_look(CAPTION, CharColor=0xC00000)],
    ),
    "font size": (
        [text_look(CAPTION, CharHeight=28), run_look(CAPTION, CharHeight=28)],
        [run_look(CAPTION, CharHeight=24)],
    ),
    "strike": ([run_look(BODY, slice(2), CharStrikeout=1)], [run_look(BODY, slice(1), CharStrikeout=1)]),
    "align": ([text_look(TITLE, ParaAdjust=1), look(TITLE, ParaAdjust=1)], [text_look(TITLE, ParaAdjust=0)]),
    "demote": ([line_look(1, NumberingLevel=1)], [line_look(1, NumberingLevel=2)]),
    "paragraph spacing": ([line_look(1, ParaTopMargin=1000)], [line_look(1, ParaBottomMargin=1000)]),
    "anchor": ([anchor("TOP")], [anchor("BOTTOM")]),
    "move": (
        [look(PICTURE, Position=point(15000, 9000)), look(PICTURE, Position=point(15030, 9000))],
        [look(PICTURE, Position=point(15000, 5000))],
    ),
    "move title": ([look(TITLE, Position=point(1270, 15000))], [look(TITLE, Position=point(1270, 9000))]),
    "resize": ([look(PICTURE, Size=size(8000, 6000))], [look(PICTURE, Size=size(8000, 4500))]),
    "rotate": (
        [look(BOX, RotateAngle=4500)],
        [look(BOX, RotateAngle=31500), steps(look(BOX, RotateAngle=4500), look(BOX, Position=point(0, 0)))],
    ),
    "crop": ([crop(1000)], [crop(3000)]),
    "fill": ([look(BOX, FillColor=0x00A933)], [look(BOX, LineColor=0x00A933)]),
    "outline width": ([look(BOX, LineWidth=200)], [look(BOX, LineWidth=100)]),
    "to back": ([look(BOX, ZOrder=0)], []),
    "remove shape": ([remove(PICTURE)], [remove(BOX)]),
    "text box": (
        [add("Text", text="Thanks"), add("Text", text="Thanks", x=4500)],
        [add("Text", 2, "Thanks"), add("Text", text="Thanks", x=40000)],
    ),
    "new shape": ([add("Ellipse")], [add("Rectangle")]),
    "new picture": ([add("GraphicObject", picture="logo.png")], [add("GraphicObject", picture="other.png")]),
    "background": ([background(0x0000FF, 1)], [background(0x0000FF, 1, 2)]),
    "all backgrounds": ([background(0x0000FF, *range(5)), master_background(0x0000FF)], [background(0x0000FF, 0)]),
    "logo on master": (
        [add("GraphicObject", picture="logo.png", on_master=True)],
        [add("GraphicObject", picture="other.png", on_master=True)],
    ),
    "notes": ([notes(2, "Mention the cellar.")], [notes(3, "Mention the cellar.")]),
    "comment": ([comment(1, "Too long")], [comment(2, "Too long")]),
    "duplicate": ([duplicate(2), menu(2, "DuplicatePage")], [duplicate(1), new_slide(2, 19)]),
    "delete slide": ([delete(1)], [delete(2)]),
    "new slide": ([new_slide(4, 1)], [new_slide(4, 20), new_slide(2, 1)]),
    "hide slide": ([slide(2, Visible=False)], [slide(3, Visible=False)]),
    "transition": ([transition(1, *WIPE_ACROSS)], [transition(1, *FADE), transition(1, *WIPE_DOWN)]),
    "advance": ([slide(1, Change=1, HighResDuration=5.0)], [slide(1, Change=1, HighResDuration=9.0)]),
    "animation": ([effect(BOX, "appear")], [effect(PICTURE, "appear"), effect(BOX, "dissolve-in")]),
    "slide number": ([slide(1, IsPageNumberVisible=True)], [slide(2, IsPageNumberVisible=True)]),
    "footer": (
        [slide(1, IsFooterVisible=True, FooterText="2024")],
        [slide(1, IsFooterVisible=True, FooterText="2025")],
    ),
    "portrait": ([slide(0, Width=19050, Height=25400)], []),
    "table text": ([cell(1, 1, String="12.50")], [cell(1, 2, String="12.50")]),
    "table row": (
        [table(lambda model: model.Rows.insertByIndex(1, 1))],
        [table(lambda model: model.Columns.insertByIndex(1, 1))],
    ),
    "flip": ([flip(PICTURE, "Horizontal")], [flip(PICTURE, "Vertical")]),
    "dashed": ([look(BOX, **DASHED)], []),
    "transparency": ([look(BOX, FillTransparence=50)], [look(BOX, FillTransparence=25)]),
    "shadow": ([look(PICTURE, Shadow=True)], [look(CAPTION, Shadow=True)]),
    "letter spacing": ([run_look(CAPTION, CharKerning=100)], [run_look(CAPTION, CharKerning=50)]),
    "indent": ([text_look(CAPTION, ParaLeftMargin=1000)], [text_look(CAPTION, ParaFirstLineIndent=1000)]),
    "cell anchor": ([cell_anchor("CENTER")], [cell_anchor("BOTTOM")]),
    "group": ([grouped(PICTURE, BOX)], [grouped(PICTURE, BOX, CAPTION)]),
    "gradient": ([gradient(0xFF0000, 0x0000FF)], [gradient(0xFF0000, 0x00FF00)]),
    "link": ([link("https://example.org/a")], [link("https://example.org/b")]),
    "arrow": ([arrow("Arrow")], [arrow("")]),
    "cell fill": ([cell(1, 1, FillColor=0xFFFF00)], [cell(1, 1, FillColor=0xFF8000)]),
    "delete row": (
        [table(lambda model: model.Rows.removeByIndex(1, 1))],
        [table(lambda model: model.Rows.removeByIndex(2, 1))],
    ),
    "chart title": ([chart_title("Yield")], [chart_title("Yields")]),
}

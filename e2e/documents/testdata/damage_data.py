"""Makes and damages the formats that are no office documents.

Each of FORMATS gives the seed, the solution, other right files and wrong ones.
"""

import copy
import csv
import io
import json
import sqlite3
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from originals import REGIONS, WORDS, drawing, sentence, to_bytes
from PIL import Image, ImageDraw, ImageOps, PngImagePlugin

ROUNDS = 3


def states(rng, model, edit, damages, write, rewrites):
    seed = write(model)
    edit(model, rng)
    wrongs = {}
    for number in range(ROUNDS):
        for damage in damages:
            damage(damaged := copy.deepcopy(model), rng)
            wrongs[f"{damage.__name__}-{number}"] = write(damaged)
    return seed, write(model), {name: write(model, **options) for name, options in rewrites.items()}, wrongs


def records(rng, count=200):
    return [
        [1000 + n, rng.choice(REGIONS), f'{sentence(rng, 3)}, "{n}"', rng.randrange(1, 9000) / 4, 2125550100 + n]
        for n in range(count)
    ]


def edit_field(rows, rng):
    rng.choice(rows)[1] = "Abroad"


def field(rows, rng):
    row, column = rng.choice(rows), rng.randrange(1, 5)
    row[column] += "s" if isinstance(row[column], str) else 1


def emptied_field(rows, rng):
    rng.choice(rows)[rng.randrange(1, 5)] = None


def lost(items, rng):
    del items[rng.randrange(len(items))]


def added(rows, rng):
    rows.insert(rng.randrange(len(rows) + 1), [9999, *rng.choice(rows)[1:]])


def swapped(items, rng):
    at = rng.randrange(len(items) - 1)
    items[at], items[at + 1] = items[at + 1], items[at]


ROW_DAMAGES = [field, emptied_field, lost, added]


def write_lines(rows, end="\n", last="\n", encoding="utf-8"):
    return (end.join(" ".join(map(str, row)) for row in rows) + last).encode(encoding)


def text(rng):
    rewrites = {"crlf": {"end": "\r\n"}, "no last line end": {"last": ""}, "bom": {"encoding": "utf-8-sig"}}
    return states(rng, records(rng), edit_field, [*ROW_DAMAGES, swapped], write_lines, rewrites)


def write_separated(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([["id", "region", "note", "price", "phone"], *rows])
    return out.getvalue().encode()


def separated(delimiter, rng):
    rewrites = {"quoted": {"quoting": csv.QUOTE_ALL}, "lf": {"lineterminator": "\n"}}
    write = partial(write_separated, delimiter=delimiter)
    return states(rng, records(rng), edit_field, [*ROW_DAMAGES, swapped], write, rewrites)


def write_database(rows, order=1, page_size=4096):
    with tempfile.TemporaryDirectory() as scratch:
        database = sqlite3.connect(Path(scratch, "orders"))
        database.executescript(f"""
            pragma page_size = {page_size}; pragma synchronous = off;
            create table orders (id integer primary key, region text, note text, price real, phone integer);
            create table history (id, region, note, price, phone);
            create index by_region on orders (region);""")
        for row in rows[::order]:
            database.execute(f"insert into {'orders' if row[0] % 3 else 'history'} values (?, ?, ?, ?, ?)", row)
        database.commit()
        database.close()
        return Path(scratch, "orders").read_bytes()


def database(rng):
    rewrites = {"other order": {"order": -1}, "other pages": {"page_size": 1024}}
    return states(rng, records(rng), edit_field, ROW_DAMAGES, write_database, rewrites)


def write_ini(rows, equals="=", order=1, comment="# Orders"):
    lines = [comment]
    for number, *values in rows:
        pairs = zip(("region", "session", "version", "phone"), values, strict=True)
        lines += [f"[order {number}]", *[f"{key}{equals}{value}" for key, value in pairs if value][::order], ""]
    return "\n".join(lines).encode()


def ini(rng):
    rewrites = {"spaces": {"equals": " = "}, "other order": {"order": -1}, "comment": {"comment": "; Saved again"}}
    return states(rng, records(rng, 40), edit_field, ROW_DAMAGES, write_ini, rewrites)


def write_json(rows, comment="// The orders of this year.\n", **options):
    orders = [{"id": a, "to": {"region": b, "phone": e}, "history": [c, {"version": d}]} for a, b, c, d, e in rows]
    return (comment + json.dumps({"session": 1234567890123456789, "zero": -0.0, "orders": orders}, **options)).encode()


def typed_as_text(rows, rng):
    row = rng.choice(rows)
    row[4] = str(row[4])


def json_with_comments(rng):
    rewrites = {"indented": {"indent": 2, "ensure_ascii": False}, "sorted": {"sort_keys": True, "comment": "/* */"}}
    return states(rng, records(rng), edit_field, [*ROW_DAMAGES, swapped, typed_as_text], write_json, rewrites)


def write_tree(root, indent):
    if indent:
        ElementTree.indent(root, indent)
    return ElementTree.tostring(root, "utf-8", xml_declaration=bool(indent))


def write_xml(rows, indent="", order=1):
    root = ElementTree.Element("orders", xmlns="urn:example:orders")
    for number, region, note, price, phone in rows:
        entry = ElementTree.SubElement(root, "order", dict([("id", str(number)), ("region", str(region))][::order]))
        ElementTree.SubElement(entry, "note").text = note
        ElementTree.SubElement(ElementTree.SubElement(entry, "to"), "phone", version=str(price)).text = str(phone)
    return write_tree(root, indent)


def write_svg(rows, indent="", order=1):
    root = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox="0 0 2400 400")
    for number, region, note, price, phone in rows:
        group = ElementTree.SubElement(root, "g", transform=f"translate(0,{number - 1000})")
        style = ";".join([f"fill:#{(phone or 0) % 0xFFFFFF * 40503 % 0xFFFFFF:06x}", f"font-family:{region}"][::order])
        ElementTree.SubElement(group, "rect", width=str(price or 0), height="8", style=style)
        ElementTree.SubElement(group, "text", x="4").text = note
    return write_tree(root, indent)


def tree(write, rng):
    rewrites = {"indented": {"indent": "  "}, "other order": {"order": -1}}
    return states(rng, records(rng, 60), edit_field, [*ROW_DAMAGES, swapped], write, rewrites)


def painted(image, rng):
    image, x, y = image.copy(), rng.randrange(image.width - 40), rng.randrange(image.height - 40)
    box = (x, y, x + 40, y + 40)
    is_light = image.crop(box).convert("L").resize((1, 1), Image.Resampling.BOX).getpixel((0, 0)) > 127
    ImageDraw.Draw(image).rectangle(box, "black" if is_light else "white")
    return image


def png(rng):
    start, note = drawing(rng, (320, 240)), PngImagePlugin.PngInfo()
    end = start.rotate(180)
    note.add_text("Software", "Another editor")
    rights = {
        "packed": to_bytes(end, "PNG", compress_level=1, pnginfo=note),
        "alpha": to_bytes(end.convert("RGBA"), "PNG"),
    }
    wrongs = {f"painted-{n}": painted(end, rng) for n in range(ROUNDS)}
    wrongs |= {"mirrored": ImageOps.mirror(end), "grey": end.convert("L"), "cropped": end.crop((0, 0, 319, 240))}
    return to_bytes(start, "PNG"), to_bytes(end, "PNG"), rights, {k: to_bytes(v, "PNG") for k, v in wrongs.items()}, {}


def jpeg(rng):
    start = drawing(rng, (320, 240))

    def sized(*size, **options):
        return to_bytes(start.resize(size), "JPEG", **options)

    wrongs = {"wider": sized(160 + rng.randint(1, 50), 120), "turned": sized(120, 160), "cut": sized(160, 120)[:20]}
    return sized(320, 240), sized(160, 120), {"progressive": sized(160, 120, quality=60, progressive=True)}, wrongs, {}


def pdf(rng):
    pages = [drawing(rng) for _ in range(4)]

    def write(pages, **options):
        return to_bytes(pages[0], "PDF", save_all=True, append_images=pages[1:], **options)

    with tempfile.TemporaryDirectory() as scratch:
        parts = [Path(scratch, name) for name in ("a.pdf", "b.pdf", "joined.pdf")]
        parts[0].write_bytes(write(pages[:1]))
        parts[1].write_bytes(write(pages[1:3]))
        subprocess.run(["pdfunite", *parts], check=True)
        rights = {"joined": parts[2].read_bytes(), "produced": write(pages[:3], producer="Other")}
    turned, at = pages[:3], rng.randrange(3)
    turned[at] = turned[at].rotate(90, expand=True)
    wrongs = {"short": write(pages[:2]), "turned": write(turned), "smaller": write(pages[:3], resolution=144)}
    return write(pages), write(pages[:3]), rights, wrongs, {}


def flipped_bit(data, rng):
    data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)


def other_bytes(rng):
    return states(rng, bytearray(b"\0" + rng.randbytes(5000)), flipped_bit, [flipped_bit, lost], bytes, {})


FORMATS = {
    ".txt": text, ".csv": partial(separated, ","), ".tsv": partial(separated, "\t"), ".sqlite": database, ".ini": ini,
    ".json": json_with_comments, ".xml": partial(tree, write_xml), ".svg": partial(tree, write_svg), ".png": png,
    ".jpg": jpeg, ".pdf": pdf, ".bin": other_bytes,
}  # fmt: skip


def dconf(rng):
    """Only the keys that the solution sets are graded. The others are the application's own."""
    notes = {"Documents/notes.txt": b"Notes\n"}

    def home(keys):
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "keys").mkdir()
            lines = [f"{key}={value}\n" for key, value in keys.items() if value]
            Path(scratch, "keys", "app").write_text("[org/example/editor]\n" + "".join(lines))
            subprocess.run(["dconf", "compile", Path(scratch, "user"), Path(scratch, "keys")], check=True)
            return {".config/dconf/user": Path(scratch, "user").read_bytes()} | notes

    end = {"wrap": "true", "width": str(rng.randint(90, 99)), "font": "'Café 12'", "plugins": "['spell', 'sort']"}
    homes = {"seed": notes, "solution": home(end), "right-resized": home(end | {"window": "(800, 600)"})}
    for key, other in {"wrap": "false", "width": "100", "font": "'Cafe 12'", "plugins": "['sort']"}.items():
        homes["wrong-" + key], homes["wrong-reset-" + key] = home(end | {key: other}), home(end | {key: None})
    return homes


def folders(rng):
    seed = {f"Documents/{region}/{word}.txt": sentence(rng).encode() for region in REGIONS for word in WORDS[:4]}
    moved = rng.choice(sorted(seed))
    end = {"Documents/Sorted/first.txt" if name == moved else name: content for name, content in seed.items()}
    homes = {"seed": seed, "solution": end, "wrong-copied": seed | end}
    homes["right-locked"] = end | {"Documents/North/.~lock.cider.txt#": b"lock", "Documents/Sorted/first.txt~": b"old"}
    for number in range(ROUNDS):
        name, other = rng.sample(sorted(end), 2)
        rest = {key: content for key, content in end.items() if key != name}
        homes[f"wrong-lost-{number}"] = rest
        homes[f"wrong-renamed-{number}"] = rest | {name.replace(".txt", ".TXT"): end[name]}
        homes[f"wrong-folder-for-file-{number}"] = rest | {name: None}
        homes[f"wrong-overwritten-{number}"] = end | {name: end[other]}
        homes[f"wrong-added-{number}"] = end | {name.replace(".txt", " (copy).txt"): end[name]}
        homes[f"wrong-empty-folder-{number}"] = end | {name.removesuffix(".txt"): None}
    return homes


HOMES = {"dconf": dconf, "folders": folders}

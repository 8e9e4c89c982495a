"""Changes office files at seeded places, with no idea what they mean: mutants.py FOLDER SEED COUNT FILE...

Each file becomes a task that edits another file. Each of its homes mutant-N has the edit, and one change to an
attribute, a text, an element or a part of the office file. changes.json says what that was.
"""

import gzip
import io
import json
import random
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from homes import write_task

Members = dict[str, bytes]
Change = dict[str, object]

EVERYTHING = ["formatting", "widths", "view", "metadata", "results", "absolute_references", "blank_lines"]
VARIANTS = {"plain": "", "strict": f"checks = [check.matches_solution(require = {json.dumps(EVERYTHING)})]"}
OPPOSITES = {"true": "false", "false": "true", "0": "1", "1": "0", "TRUE": "FALSE", "FALSE": "TRUE"}


def unpacked(content: bytes) -> Members:
    """A file that is no archive is one member without a name."""
    if not content.startswith(b"PK"):
        return {"": gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def packed(members: Members) -> bytes:
    if "" in members:
        return members[""]
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def parsed(content: bytes) -> minidom.Document | None:
    """XML in UTF-16 is kept as it is, since it would be written back in another encoding."""
    try:
        return None if b"\0" in content else minidom.parseString(content)
    except ExpatError:
        return None


def lineage(element: minidom.Element) -> Iterator[minidom.Element]:
    if isinstance(element.parentNode, minidom.Element):
        yield from lineage(element.parentNode)
    yield element


def texts(element: minidom.Element) -> list[minidom.Text]:
    return [node for node in element.childNodes if isinstance(node, minidom.Text) and node.data.strip()]


def other_value(value: str, seen: set[str], rng: random.Random) -> str:
    """Prefers a value that the file has in a like place, since that one is sure to be valid."""
    if value in OPPOSITES:
        return OPPOSITES[value]
    if re.fullmatch(r"#?(?:[0-9a-fA-F]{2}){3,4}", value) and (len(value) < 8 or not value.isdigit()):
        return value[:-6] + f"{int(value[-6:], 16) ^ 0x808080:06X}"
    if re.fullmatch(r"[0-9A-F]+(?::[0-9A-F]+){2,3}", value):
        return "7777" + value[value.index(":") :]
    if others := sorted(seen - {value}):
        return rng.choice(others)
    larger, count = re.subn(r"\d{1,15}", lambda number: str(2 * int(number[0]) + 3), value, count=1)
    return larger if count else value + "x"


class Mutator:
    def __init__(self, content: bytes) -> None:
        self.members = unpacked(content)
        # Each kind of place is drawn equally often, or else nearly all changes would hit cells and runs.
        self.places: dict[tuple[str, ...], list[tuple[str, int]]] = defaultdict(list)
        self.values: dict[tuple[str, str], set[str]] = defaultdict(set)
        for member, data in self.members.items():
            if member:
                self.places["part", re.sub(r"\d+", "", member), ""].append((member, 0))
            if tree := parsed(data):
                for index, element in enumerate(tree.getElementsByTagName("*")):
                    self.note(member, index, element)

    def note(self, member: str, index: int, element: minidom.Element) -> None:
        path = "/".join(step.tagName for step in list(lineage(element))[-2:])
        self.places["element", path, ""].append((member, index))
        for name, value in element.attributes.items():
            if not name.startswith("xmlns"):
                self.places["attribute", path, name].append((member, index))
                self.values[path, name].add(value)
        for text in texts(element):
            self.places["text", path, ""].append((member, index))
            self.values[path, ""].add(text.data)

    def mutants(self, count: int, rng: random.Random) -> Iterator[tuple[Change, bytes]]:
        for kind, path, name in rng.sample(sorted(self.places), min(count, len(self.places))):
            member, index = rng.choice(self.places[kind, path, name])
            members = dict(self.members)
            if kind == "part":
                change = change_part(members, member, rng)
            else:
                tree = minidom.parseString(members[member])
                element = tree.getElementsByTagName("*")[index]
                steps = [[step.localName, dict(step.attributes.items())] for step in lineage(element)]
                change = {"path": steps} | change_markup(element, kind, name, self.values[path, name], rng)
                members[member] = tree.toxml("utf-8")
            yield {"member": member} | change, packed(members)


def change_part(members: Members, member: str, rng: random.Random) -> Change:
    how = rng.choice(["remove part", "cut part", "add part"])
    if how == "remove part":
        del members[member]
    elif how == "cut part":
        members[member] = members[member][: len(members[member]) // 2]
    else:
        members["unheard/" + member] = b"unheard of"
    return {"how": how}


def without_prefixes(element: minidom.Element) -> minidom.Element:
    plain = minidom.Document().createElement(element.localName)
    for name, value in element.attributes.items():
        if not name.startswith("xmlns"):
            plain.setAttribute(name.rpartition(":")[2], value)
    for child in element.childNodes:
        plain.appendChild(without_prefixes(child) if isinstance(child, minidom.Element) else child.cloneNode(False))
    return plain


def change_markup(element: minidom.Element, kind: str, name: str, seen: set[str], rng: random.Random) -> Change:
    if kind == "text":
        text = rng.choice(texts(element))
        old, text.data = text.data, other_value(text.data, seen, rng)
        return {"how": "change text", "old": old, "new": text.data}
    if kind == "attribute":
        old = element.getAttribute(name)
        if rng.random() < 0.2:
            element.removeAttribute(name)
            return {"how": "remove attribute", "attribute": name, "old": old}
        element.setAttribute(name, other_value(old, seen, rng))
        return {"how": "change attribute", "attribute": name, "old": old, "new": element.getAttribute(name)}
    how = rng.choice(["add attribute", "add element", "remove element", "remove element"])
    if how == "remove element" and isinstance(element.parentNode, minidom.Element):
        element.parentNode.removeChild(element)
        # Without their prefixes, the names can be parsed apart from the document.
        return {"how": how, "old": without_prefixes(element).toxml()}
    if how == "add attribute":
        element.setAttribute("unheardOf", "7")
        return {"how": how, "attribute": "unheardOf"}
    element.appendChild(minidom.Document().createElement("unheardOf"))
    return {"how": "add element"}


def write_mutants(folder: Path, file: Path, count: int, rng: random.Random) -> None:
    def home(note: bytes, content: bytes) -> Members:
        return {"Documents/note.txt": note, "Documents/work" + file.suffix: content}

    original = file.read_bytes()
    homes = {"seed": home(b"a", original), "solution": home(b"b", original)}
    # This file is written as the mutants are, so nothing but their change can fail them.
    rewritten = {
        name: tree.toxml("utf-8") if (tree := parsed(data)) else data for name, data in unpacked(original).items()
    }
    homes["right-rewritten"] = home(b"b", packed(rewritten))
    changes = {}
    for number, (change, content) in enumerate(Mutator(original).mutants(count, rng)):
        changes[f"mutant-{number}"] = change
        homes[f"mutant-{number}"] = home(b"b", content)
    write_task(folder, homes, variants=VARIANTS)
    (folder / "changes.json").write_text(json.dumps(changes))


if __name__ == "__main__":
    for path in map(Path, sys.argv[4:]):
        task = re.sub(r"\W", "-", path.name)
        write_mutants(Path(sys.argv[1], task), path, int(sys.argv[3]), random.Random(sys.argv[2] + task))

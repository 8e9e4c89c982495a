"""Accounts for the mutants of mutants.py that scored 1: survivors.py FOLDER SOURCES

Each task in FOLDER has survivors.json. A survivor is in order if its change is on a list of noise in the Go files in
SOURCES, or if the application, asked to write out all that it has read, writes the same for it as for the original.
It may write other styles, if it prints the same pages.
This writes verdicts.json, with "noise", "same meaning" or else what differs.
"""

import json
import posixpath
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from looks import PDF_FILTERS, local, printed, unshown, unstyled
from mutants import unpacked
from office import Office

# A list of noise holds for a format if its name starts with one of these.
LISTS = {
    ".xlsx": "office xlsx chart drawing", ".docx": "office docx chart shape", ".pptx": "office pptx chart shape",
    ".ods": "odf ods", ".odt": "odf openText", ".odp": "odf openText", ".gnumeric": "gnumeric", ".abw": "abiword",
}  # fmt: skip
FLAT = {
    ".xlsx": ".fods", ".ods": ".fods", ".pptx": ".fodp", ".odp": ".fodp",
    ".docx": ".fodt", ".odt": ".fodt", ".abw": ".fodt",
}  # fmt: skip
NOT_CONTENT = {"meta", "settings", "font-face-decls", "time", "date"}
# This is the paper of a document that names none.
A4 = {"page-width=8.2681in", "page-height=11.6929in"}
MILLIMETRES = {"in": 25.4, "cm": 10, "mm": 1}
RELATIVE_REFERENCE = re.compile(r"\.\$?[A-Z]+[0-9]|\.[A-Z]+\$[0-9]")
LENGTH = re.compile(r"(-?[0-9.]+)(in|cm|mm)\b")


def patterns_for(suffix: str, sources: Path) -> set[str]:
    found = set()
    for source in sources.glob("*.go"):
        for name, rows in re.findall(r"^var (\w+) = \[\]noiseRow\{$(.*?)^\}", source.read_text(), re.M | re.S):
            if name.startswith(tuple(LISTS[suffix].split())):
                for quoted, raw in re.findall(r'^\t\{\s*(?:"(.*?)"|`(.*?)`)', rows, re.M | re.S):
                    found.update((quoted + raw).split())
    # This spells out such as view@a,b=0 as view@a=0 and view@b=0.
    for pattern in list(found):
        if several := re.fullmatch(r"([^=]*@)([^=]*)(=.*|)", pattern):
            found.update(several[1] + name + several[3] for name in several[2].split(","))
    return found


def kinds_of_parts(members: dict[str, bytes]) -> dict[str, str]:
    kinds = {}
    for name in (name for name in members if name.endswith(".rels")):
        for relation in ElementTree.fromstring(members[name]):
            target = posixpath.join("/", posixpath.dirname(name), "..", relation.attrib["Target"])
            kinds[posixpath.normpath(target)[1:]] = posixpath.basename(relation.attrib["Type"])
    return kinds


def is_noise(change: dict[str, Any], patterns: set[str], kinds: dict[str, str]) -> bool:
    member = change["member"]
    is_listed = any(member.startswith(pattern[7:]) for pattern in patterns if pattern.startswith("member:"))
    if change["how"] != "add part" and (is_listed or "part:" + kinds.get(member, "") in patterns):
        return True
    names = [""]
    for tag, attributes in change.get("path", []):
        if tag == "Relationship" and "part:" + posixpath.basename(attributes["Type"]) in patterns:
            return True
        keys = [value for name, value in attributes.items() if f"{tag}[{name.rpartition(':')[2]}]" in patterns]
        names.append(keys[0] if keys else tag)
        if {names[-1], "/".join(names[-2:])} & patterns:
            return True
    if change["how"] == "remove element":
        return holds_only_noise(ElementTree.fromstring(change["old"]), names[-2], patterns)
    default = change["old"] if change["how"] == "remove attribute" else None
    return "attribute" in change and is_listed_attribute(change["attribute"], default, names[-2:], patterns)


def is_listed_attribute(name: str, value: str | None, names: list[str], patterns: set[str]) -> bool:
    """names has the tags of the parent and the element. With a value, a default counts as listed."""
    prefix, _, attribute = name.rpartition(":")
    attribute = (prefix + ":" if prefix in ("r", "calcext") else "") + attribute
    endings = ["@" + attribute, "@*"]
    if value is not None:
        endings.append(f"@{attribute}={ {'true': '1', 'false': '0'}.get(value, value) }")
    places = ("", names[-1], names[-1].removesuffix("-properties"), "/".join(names))
    return any(place + ending in patterns for place in places for ending in endings)


def holds_only_noise(element: ElementTree.Element, parent: str, patterns: set[str]) -> bool:
    tag = local(element.tag)
    if {tag, f"{parent}/{tag}"} & patterns:
        return True
    if (element.text or "").strip() or not (element.attrib or len(element) or tag + "?" in patterns):
        return False
    attributes = (is_listed_attribute(local(key), value, [parent, tag], patterns) for key, value in element.items())
    return all(attributes) and all(holds_only_noise(child, tag, patterns) for child in element)


class Meaning(NamedTuple):
    """This is all that the application read, but for metadata and the view. It is empty if that was nothing."""

    whole: list[str]
    unstyled: list[str]


def meaning(office: Office, file: Path) -> Meaning:
    if file.suffix == ".gnumeric":
        with tempfile.TemporaryDirectory() as scratch:
            target = Path(scratch, "out.gnumeric")
            subprocess.run(["ssconvert", file, target], capture_output=True, check=False)
            written = unpacked(target.read_bytes())[""] if target.exists() else b""
    else:
        try:
            written = office.saved(file.read_bytes(), file.suffix, new_suffix=FLAT[file.suffix])
        except Exception:
            written = b""
    if not written:
        return Meaning([], [])
    root = ElementTree.fromstring(written)
    prune(root)
    whole = [piece for part in used_parts(root) for piece in pieces(part)]
    return Meaning(whole, list(unstyled(root)))


def prune(element: ElementTree.Element) -> None:
    """Removes all that says nothing of the document."""
    is_object = any(local(child.tag) in ("object", "table") for child in element)
    for child in list(element):
        tag, attributes = local(child.tag), {local(key): value for key, value in child.items()}
        is_off = tag.startswith(("header", "footer")) and attributes.get("display") == "false"
        is_off = is_off or tag == "iteration" and attributes.get("status") != "enable"
        # An object or a table comes with a picture of itself.
        if tag in NOT_CONTENT or is_off or is_object and tag == "image":
            child.clear()
        # The manual says that a speaker's notes count by their text.
        for part in child.iter() if tag == "notes" else ():
            part.attrib = {key: value for key, value in part.items() if local(key) == "class"}
        # Word hides the bookmarks that it makes up.
        if tag.startswith("bookmark") and attributes.get("name", "").startswith("_"):
            child.attrib.clear()
        base = next((key for key in child.attrib if local(key) == "base-cell-address"), "")
        cell = child.attrib.pop(base, "")
        if base and RELATIVE_REFERENCE.search(" ".join(child.attrib.values())):
            child.set(base, cell.rpartition(".")[2])
        prune(child)


def used_parts(root: ElementTree.Element) -> list[ElementTree.Element]:
    """Lists the content, and then the styles that it uses, which are numbered in the order of their use."""
    lists = [child for child in root if local(child.tag) in ("styles", "automatic-styles", "master-styles")]
    styles, numbers = defaultdict(list), {}
    for style in (style for definitions in lists for style in definitions):
        styles[next((name for key, name in style.attrib.items() if local(key) == "name"), "")].append(style)
    used = [child for child in root if child not in lists] + styles.pop("", [])
    for part in used:
        for element in part.iter():
            for key, value in list(element.attrib.items()):
                is_reference = local(key).endswith(("-name", "marker-start", "marker-end")) or element is part
                name = value if value in styles else value.replace("_", "_5f_").replace(" ", "_20_")
                if local(key) == "display-name" or f"{local(key)}={value}" in A4:
                    del element.attrib[key]
                elif local(key).startswith("font-name"):
                    # The application numbers the variants of a font in no fixed order.
                    element.set(key, value.rstrip("0123456789"))
                elif is_reference and name in styles:
                    used += [] if name in numbers else styles[name]
                    element.set(key, numbers.setdefault(name, str(len(numbers))))
    return used


def pieces(element: ElementTree.Element) -> Iterator[str]:
    for part in element.iter():
        attributes = [f"{local(name)}={value}" for name, value in part.attrib.items()]
        if local(part.tag) not in NOT_CONTENT:
            yield " ".join([local(part.tag), *attributes, (part.text or "").strip(), (part.tail or "").strip()])


def is_close(a: str, b: str, millimetres: float = 1.1) -> bool:
    """Lengths may differ by the millimetre that the manual allows."""
    first, second = ([float(number) * MILLIMETRES[unit] for number, unit in LENGTH.findall(text)] for text in (a, b))
    return LENGTH.sub("", a) == LENGTH.sub("", b) and all(
        abs(x - y) <= millimetres for x, y in zip(first, second, strict=False)
    )


def difference(original: list[str], again: list[str], mutant: list[str]) -> str:
    """What differs between two readings of the original, such as an id, does not count."""
    for before, other, after in zip(original, again, mutant, strict=False):
        if before == other and not is_close(before, after):
            lost, gained = ([w for w in a.split() if w not in b.split()] for a, b in ((before, after), (after, before)))
            return f"in {before.split()[0]}, {lost[:5]} became {gained[:5]}"
    return "" if len(original) == len(mutant) else "its length changed"


def is_slight(old: str, new: str) -> bool:
    """A measure that moves by a tenth of a millimetre, or by one unit in a thousand, may still shift a pixel."""
    if old.isdigit() and new.isdigit():
        return abs(int(old) - int(new)) == 1 and int(old) > 1000
    return LENGTH.fullmatch(old) is not None and is_close(old, new, 0.1)


def change_of_meaning(office: Office, file: Path, readings: list[Meaning], mutant: Path, change: dict[str, Any]) -> str:
    (original, again), changed = readings, meaning(office, mutant)
    if not changed.whole:
        return "the application cannot open it"
    found = difference(original.whole, again.whole, changed.whole)
    if not found or file.suffix not in PDF_FILTERS:
        return found
    if in_content := difference(original.unstyled, again.unstyled, changed.unstyled):
        return in_content
    if is_slight(change.get("old", ""), change.get("new", "")):
        return ""
    # A master means only what it gives the slides.
    is_of_master = file.suffix == ".odp" and change["member"] == "styles.xml"
    if not is_of_master and unshown(original.whole) != unshown(changed.whole):
        return found
    return found if printed(office, file) != printed(office, mutant) else ""


def account(office: Office, task: Path, sources: Path) -> None:
    file = next((task / "right-rewritten/Documents").glob("work.*"))
    patterns, kinds = patterns_for(file.suffix, sources), kinds_of_parts(unpacked(file.read_bytes()))
    changes, verdicts = json.loads((task / "changes.json").read_text()), {}
    readings = [meaning(office, file), meaning(office, file)]
    assert readings[0].whole, f"{file} cannot be opened"
    for name in json.loads((task / "survivors.json").read_text()):
        change, mutant = changes[name], task / name / "Documents" / file.name
        if is_noise(change, patterns, kinds):
            verdicts[name] = "noise"
            continue
        # LibreOffice reads sheets in parallel, and now and then writes one thing in another way.
        for _ in range(3):
            if not (found := change_of_meaning(office, file, readings, mutant, change)):
                break
            readings[0] = meaning(office, file)
        if found:
            change["path"] = "/".join(tag for tag, _ in change.get("path", []))
            change["old"] = change.get("old", "")[:80]
            verdicts[name] = f"{change}: {found}"
        else:
            verdicts[name] = "same meaning"
    (task / "verdicts.json").write_text(json.dumps(verdicts))


if __name__ == "__main__":
    with Office() as running:
        for folder in sorted(Path(sys.argv[1]).iterdir()):
            account(running, folder, Path(sys.argv[2]))

"""Accounts for the mutants of mutants.py that scored 1: survivors.py FOLDER SOURCES

Each task in FOLDER has survivors.json. A survivor is in order if its change is on a list of noise in the Go files in
SOURCES, or if the application, asked to write out all that it has read, writes the same for it as for the original.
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
from typing import Any
from xml.etree import ElementTree

from looks import is_overruled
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
    prefix, _, attribute = change.get("attribute", "").rpartition(":")
    attribute = (prefix + ":" if prefix in ("r", "calcext") else "") + attribute
    endings = ["@" + attribute, "@*"]
    if change["how"] == "remove attribute":
        endings.append(f"@{attribute}={ {'true': '1', 'false': '0'}.get(change['old'], change['old']) }")
    places = ("", names[-1], "/".join(names[-2:]))
    return attribute != "" and any(place + ending in patterns for place in places for ending in endings)


def meaning(office: Office, file: Path) -> list[str]:
    """Lists the tags and texts of all that the application read, but for metadata and the view."""
    if file.suffix == ".gnumeric":
        with tempfile.TemporaryDirectory() as scratch:
            target = Path(scratch, "out.gnumeric")
            subprocess.run(["ssconvert", file, target], capture_output=True, check=False)
            written = unpacked(target.read_bytes())[""] if target.exists() else b""
    else:
        try:
            written = office.saved(file.read_bytes(), file.suffix, new_suffix=FLAT[file.suffix])
        except Exception:
            return ["The application cannot open it."]
    return [piece for part in used_parts(ElementTree.fromstring(written or b"<none/>")) for piece in pieces(part)]


def local(name: str) -> str:
    return name.rpartition("}")[2]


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
                if local(key) == "base-cell-address":
                    element.set(key, value.rpartition(".")[2])
                elif local(key) == "display-name" or f"{local(key)}={value}" in A4:
                    del element.attrib[key]
                elif local(key).startswith("font-name"):
                    # The application numbers the variants of a font in no fixed order.
                    element.set(key, value.rstrip("0123456789"))
                elif is_reference and name in styles:
                    used += [] if name in numbers else styles[name]
                    element.set(key, numbers.setdefault(name, str(len(numbers))))
    return used


def pieces(element: ElementTree.Element) -> Iterator[str]:
    tag = local(element.tag)
    attributes = [f"{local(name)}={value}" for name, value in element.attrib.items()]
    if tag in NOT_CONTENT or tag.startswith(("header", "footer")) and "display=false" in attributes:
        return
    if tag == "iteration" and "status=enable" not in attributes:
        return
    yield " ".join([tag, *attributes, (element.text or "").strip(), (element.tail or "").strip()])
    is_object = any(local(child.tag) == "object" for child in element)
    for child in element:
        # An object comes with a picture of itself.
        if not (is_object and local(child.tag) == "image"):
            yield from pieces(child)


def is_close(a: str, b: str) -> bool:
    """Lengths may differ by the millimetre that the manual allows."""
    first, second = ([float(number) * MILLIMETRES[unit] for number, unit in LENGTH.findall(text)] for text in (a, b))
    return LENGTH.sub("", a) == LENGTH.sub("", b) and all(
        abs(x - y) <= 1.1 for x, y in zip(first, second, strict=False)
    )


def difference(original: list[str], again: list[str], mutant: list[str]) -> str:
    """What differs between two readings of the original, such as an id, does not count."""
    for before, other, after in zip(original, again, mutant, strict=False):
        if before == other and not is_close(before, after):
            lost, gained = ([w for w in a.split() if w not in b.split()] for a, b in ((before, after), (after, before)))
            return f"in {before.split()[0]}, {lost[:5]} became {gained[:5]}"
    return "" if len(original) == len(mutant) else "its length changed"


def account(office: Office, task: Path, sources: Path) -> None:
    file = next((task / "right-rewritten/Documents").glob("work.*"))
    patterns, kinds = patterns_for(file.suffix, sources), kinds_of_parts(unpacked(file.read_bytes()))
    changes, verdicts = json.loads((task / "changes.json").read_text()), {}
    original, again = meaning(office, file), meaning(office, file)
    assert len(original) > 1, f"{file} cannot be opened"
    for name in json.loads((task / "survivors.json").read_text()):
        change, mutant = changes[name], task / name / "Documents" / file.name
        if is_noise(change, patterns, kinds):
            verdicts[name] = "noise"
            continue
        # LibreOffice reads sheets in parallel, and now and then writes one thing in another way.
        for _ in range(3):
            if not (found := difference(original, again, meaning(office, mutant))):
                break
        if found and not is_overruled(office, change, file, mutant):
            change["path"] = "/".join(tag for tag, _ in change.get("path", []))
            verdicts[name] = f"{change}: {found}"
        else:
            verdicts[name] = "same meaning"
    (task / "verdicts.json").write_text(json.dumps(verdicts))


if __name__ == "__main__":
    with Office() as running:
        for folder in sorted(Path(sys.argv[1]).iterdir()):
            account(running, folder, Path(sys.argv[2]))

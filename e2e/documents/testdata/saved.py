"""Has the applications save the document that originals.py wrote, in more formats: saved.py FOLDER SUFFIX..."""

import sys
from pathlib import Path

from converter import converter

folder = Path(sys.argv[1])
original = next(folder.glob("original.*"))
with converter() as convert:
    for suffix in sys.argv[2:]:
        # Gnumeric drops the charts that openpyxl writes, and reads those of LibreOffice.
        source = folder / "saved.ods" if suffix == ".gnumeric" else original
        (folder / f"saved{suffix}").write_bytes(convert(source.read_bytes(), source.suffix, suffix))

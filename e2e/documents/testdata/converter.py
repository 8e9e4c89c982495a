"""Converts documents with LibreOffice, which starts once, and with ssconvert."""

import contextlib
import json
import subprocess
import tempfile
from pathlib import Path


@contextlib.contextmanager
def converter():
    # Only Debian's own Python has LibreOffice's bindings.
    program = ["/usr/bin/python3", "-B", Path(__file__).with_name("office.py")]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as office,
    ):

        def convert(content, suffix, new_suffix):
            source, target = Path(scratch, "in" + suffix), Path(scratch, "out" + new_suffix)
            source.write_bytes(content)
            target.unlink(missing_ok=True)
            if new_suffix == ".gnumeric":
                subprocess.run(["ssconvert", source, target], check=True, capture_output=True)
            else:
                print(json.dumps([str(source), str(target)]), file=office.stdin, flush=True)
                office.stdout.readline()
            return target.read_bytes()

        yield convert

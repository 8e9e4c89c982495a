"""Runs `_declare FOLDER FILE CLASS` or `serve_app FILE:CLASS`: agentenv's own if it has computer apps."""

import json
import runpy
import sys
from pathlib import Path

from . import IS_NEEDED, load_class

program = sys.argv.pop(1)
if not IS_NEEDED:
    runpy.run_module(f"agentenv_protocol.computer.{program}", run_name="__main__", alter_sys=True)
elif program == "_declare":
    from .declare import declaration

    folder, file, name = sys.argv[1:]
    try:
        print(json.dumps(declaration(Path(folder), load_class(Path(folder, file), name))))
    except Exception as error:
        sys.exit(f"{type(error).__name__}: {error}")
else:
    from .server import serve

    file, name = sys.argv[1].split(":")
    serve(load_class(Path(file), name))

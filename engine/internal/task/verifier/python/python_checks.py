"""Runs a task's own check.python."""

import shutil
import sys
import tempfile
import types
from contextlib import redirect_stdout
from pathlib import Path

from homes import Home
from results import Result, decided


def python_check(label: str, source: str, home: Home) -> Result:
    """Call the script's function `check` on a copy of the owned files, which looks the same under every harness."""
    with tempfile.TemporaryDirectory() as folder:
        for name in home.select(lambda name: ".." not in name.split("/") and not name.startswith("/")):
            copy = Path(folder, name)
            if home.kind(name) == "folder":
                copy.mkdir(parents=True, exist_ok=True)
            elif home.has_file(name):
                copy.parent.mkdir(parents=True, exist_ok=True)
                try:
                    shutil.copyfile(home.path(name), copy)
                except OSError as error:
                    print(f"{label} is not shown {name!r}: {error.strerror}", file=sys.stderr)
        # Dataclasses, among others, look their module up by its name.
        module = sys.modules["agentpack_check"] = types.ModuleType("agentpack_check")
        try:
            with redirect_stdout(sys.stderr):
                exec(compile(source, label, "exec"), module.__dict__)
                answer = module.check(Path(folder))
        except (Exception, SystemExit) as error:
            return Result("undecided", f"that it raised {error!r}".replace(folder, "~"))
    if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[0], bool)):
        return Result("undecided", f"that it returned {answer!r}, and not True or False with a reason")
    return decided(answer[0], str(answer[1]))

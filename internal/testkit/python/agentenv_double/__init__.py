"""A strict stand-in for agentenv's computer apps, for releases that do not have them.

It adds the missing names to the real `agentenv_protocol`, whose hook decorators, types, server and client stay in
use. Where the installed release has computer apps, none of it is used.
"""

import importlib.util
import sys
from pathlib import Path
from typing import Any

import agentenv_protocol.computer as computer

IS_NEEDED = not hasattr(computer, "ComputerAppEnvironment")


def _extend_package() -> None:
    from . import app_data, models

    for exported in models.__all__:
        setattr(computer, exported, getattr(models, exported))
    vars(computer)["app_data"] = sys.modules[f"{computer.__name__}.app_data"] = app_data


def load_class(file: Path, name: str) -> Any:
    """Import an app's class. Unlike agentenv's `_declare`, this stubs no missing module."""
    if IS_NEEDED:
        _extend_package()
    sys.dont_write_bytecode = True  # the bundle stays as it was built
    sys.path.insert(0, str(file.parent.absolute()))
    spec = importlib.util.spec_from_file_location(file.stem, file)
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    cls = getattr(module, name, None)
    if not (isinstance(cls, type) and issubclass(cls, computer.ComputerAppEnvironment)):
        raise ValueError(f"{file.name} has no ComputerAppEnvironment subclass named {name}")
    return cls

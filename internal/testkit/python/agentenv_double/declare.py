"""What `_declare` prints, after the checks that agentenv makes only when it stores the app."""

import sys
from pathlib import Path
from typing import Any

from agentenv_protocol import AgentEnvStarletteApplication, EnvironmentCard

from .models import ready_checks


def declaration(folder: Path, cls: Any) -> dict[str, Any]:
    linux = cls.on_linux.model_dump(exclude_none=True)
    named = [source["key"] for source in linux.get("sources", [])] + [run["script"] for run in linux.get("run", [])]
    for file in named + ([linux["skill"]] if "skill" in linux else []):
        if not (folder / file).is_file():
            raise FileNotFoundError(f"the class names {file}, which its folder lacks")
    for module in folder.glob("*.py"):
        if module.stem in sys.stdlib_module_names:
            raise ValueError(f"{module.name} hides a module of Python's")

    declared = {name: linux.pop(name) for name in ("launch", "paths")}
    if "skill" in linux:
        declared["skill"] = {"file": linux.pop("skill")}
    # The real server finds the hooks. The constructor, which seeds the home, must not run.
    served = AgentEnvStarletteApplication(EnvironmentCard(name=cls.__name__), object.__new__(cls)).environment_card
    return {
        "type": "computer_app",
        "supports": [platform.model_dump() for platform in cls.supports],
        "os": {"linux": {"install": {**linux, "services": []}, **declared}},
        "data": sorted(served.capabilities.operations),
        "ready_checks": [{"name": name} for name in ready_checks(cls)],
    }

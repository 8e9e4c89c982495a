"""Loads a bundle with agentenv, and prints what it understood and what it did not.

Usage: load.py BUNDLE. The folder is changed.
"""

import json
import sys
from pathlib import Path

from agent_env.bundle.parse import BundleError, parse_bundle
from agent_env.bundle.resolve import build_step, resolve_bundle
from agent_env.task_step.registry import get_task_step_registry

root = Path(sys.argv[1])
parsed = parse_bundle(root)
try:
    resolve_bundle(parsed)
    problems: tuple[str, ...] = ()
except BundleError as error:
    problems = error.problems

if problems:
    # A release without computer apps can still resolve everything else.
    for env in root.glob("envs/*"):
        (env / "env.toml").unlink()
        (env / "Dockerfile").write_text("FROM scratch\n")
    for task in root.glob("tasks/*.json"):
        known = [step for step in json.loads(task.read_bytes()) if step["type"] in get_task_step_registry()]
        for step in known:
            if "depends_on" in step:
                step["depends_on"] = [name for name in step["depends_on"] if name in {s["id"] for s in known}]
        task.write_text(json.dumps(known))
resolved = resolve_bundle(parse_bundle(root))

result = {
    "entries": {f"{entry.kind.value}/{entry.name}": entry.type for entry in parsed.entries},
    "problems": problems,
    "evals": {entry.name: entry.config["tasks"] for entry in parsed.entries if entry.kind.value == "evals"},
    "prompts": {
        each.entry.name: step.prompt
        for each in resolved.entries
        if each.entry.kind.value == "tasks"
        for step in map(build_step, each.config)
        if step.type == "prompt_agent"
    },
}
json.dump(result, sys.stdout)

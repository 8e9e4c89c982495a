"""Grades a served app with agentenv's own verifier step, and prints the verification.

Usage: outcome.py BUNDLE TASK. Each line of stdin is the URL of a computer to grade.
"""

import asyncio
import json
import sys
from pathlib import Path

from agent_env.artifact import FileArtifact
from agent_env.bundle.resolve import build_step
from agent_env.env.env import DeployedEnv
from agent_env.task_step.context import TaskStepContext
from agentenv_protocol import client

bundle, task = Path(sys.argv[1]), sys.argv[2]
steps = json.loads((bundle / "tasks" / f"{task}.json").read_text(encoding="utf-8"))
(written,) = [step for step in steps if step["type"] == "env_outcome_verifier"]
(script,) = (bundle / "artifacts" / written["file_artifact_id"]).iterdir()
FileArtifact.put(id=written["file_artifact_id"], description="the task's verifier", file_path=str(script))

for env_url in map(str.strip, sys.stdin):
    deployed = DeployedEnv(
        env_id=written["env_id"],
        env_version=1,
        environment_card_url=env_url + client.WELL_KNOWN_PATH,
        environment_card=asyncio.run(client.get_card(env_url)),
    )
    try:
        context = asyncio.run(build_step(written).execute(TaskStepContext(deployed_envs=[deployed])))
        print(json.dumps(context.metadata["verifications"][task]), flush=True)
    except RuntimeError as error:
        print(json.dumps({"error": str(error)}), flush=True)

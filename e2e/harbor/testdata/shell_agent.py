"""A Harbor agent with a shell. $PLAYS maps a part of a prompt to the script that it runs for that prompt."""

import json
import os

from harbor.agents.nop import NopAgent
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext


class Shell(NopAgent):
    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        (script,) = [script for part, script in json.loads(os.environ["PLAYS"]).items() if part in instruction]
        done = await environment.exec(script)
        (self.logs_dir / "shell.txt").write_text(f"{done.stdout}{done.stderr}")

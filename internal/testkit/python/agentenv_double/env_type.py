"""The env type `computer_app`, registered through agentenv's own `[envs] impls`, so that a dry run gets past it."""

from typing import Any, ClassVar

from agent_env.env.env import Env


class ComputerAppEnv(Env):
    type: ClassVar[str] = "computer_app"

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Any:
        raise NotImplementedError("the stand-in serves dry runs only")

    @classmethod
    def from_toml(cls, data: dict[str, Any], ctx: Any) -> Any:
        raise NotImplementedError("the stand-in serves dry runs only")

    @classmethod
    def accept_toml(cls, data: dict[str, Any], ctx: Any) -> Any:
        fields = ctx.accept(data, module=str, computer=str, driver=str)
        file, _, name = fields.get("module", "").partition(":")
        if not name or file not in ctx.files():
            ctx.refuse([ctx.config_problem('module names no "<file>:<class>" of this folder')])
        if (fields.get("computer"), fields.get("driver")) != ("ubuntu-24.04", "reference"):
            ctx.refuse([ctx.config_problem("an app that deploys alone needs agentenv's computer and driver")])
        return fields

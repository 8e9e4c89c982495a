"""The env type and the two steps that a dry run would stop at. agentenv's own `impls` settings register them."""

from typing import Any, ClassVar

from agent_env.entity.refs import EntityRef
from agent_env.env.envs.computer_driver import ComputerDriverEnv
from agent_env.task_step.task_step import TaskStep


class ComputerAppEnv(ComputerDriverEnv):
    """A driver is agentenv's other type that is stored with all the files of its folder."""

    type: ClassVar[str] = "computer_app"

    @classmethod
    def accept_toml(cls, data: dict[str, Any], ctx: Any) -> Any:
        fields = ctx.accept(data, module=str, computer=str, driver=str)
        file, _, name = fields.get("module", "").partition(":")
        if not name or file not in ctx.files():
            ctx.refuse([ctx.config_problem('module names no "<file>:<class>" of this folder')])
        if (fields.get("computer"), fields.get("driver")) != ("ubuntu-24.04", "reference"):
            ctx.refuse([ctx.config_problem("an app that deploys alone needs agentenv's computer and driver")])
        return fields


class _RecordingStep(TaskStep):
    fields: ClassVar[set[str]]

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Any:
        if set(data) - {"id", "type", "version", "depends_on", "fail_task_on_error"} != cls.fields:
            raise ValueError(f"{cls.type} takes exactly {sorted(cls.fields)}")
        return cls(id=data["id"], version=data.get("version"), depends_on=data.get("depends_on"))

    async def execute(self, context: Any) -> None:
        raise NotImplementedError("the stand-in serves dry runs only")


class StartRecording(_RecordingStep):
    type: ClassVar[str] = "start_computer_recording"
    entity_refs = (EntityRef.env("env_id"),)
    fields = {"env_id", "name"}


class EndRecording(_RecordingStep):
    type: ClassVar[str] = "end_computer_recording"
    entity_refs = ()
    fields = {"name"}

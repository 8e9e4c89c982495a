"""The declaration of a computer app. Whatever agentenv is documented to refuse is refused, and no type is coerced."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal

from agentenv_protocol import AgentEnvEnvironment
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

__all__ = [
    "AptSource",
    "ComputerAppEnvironment",
    "Download",
    "Launch",
    "Packages",
    "Ready",
    "RunScript",
    "computer_app",
    "linux",
    "ready_check",
]


def _relative(path: str) -> str:
    if "\\" in path or {"", ".", ".."} & set(path.split("/")):
        raise ValueError(f"{path!r} is not a normalized relative path")
    return path


RelativePath = Annotated[str, AfterValidator(_relative)]
Word = Annotated[str, Field(pattern=r"^[^\s-]\S*$")]
Address = Annotated[str, Field(pattern=r"^https?://\S+$")]
Architecture = Literal["amd64", "arm64"]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Packages(Model):
    apt: list[Word] = []


class AptSource(Model):
    apt: Address
    suite: Word
    components: list[Word] = []
    key: RelativePath


class Download(Model):
    url: Address
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    to: RelativePath
    arch: Architecture | None = None


class RunScript(Model):
    script: RelativePath
    scope: Literal["system", "session"] = "system"


class Ready(Model):
    window: bool = False
    command: list[str] | None = None
    timeout_s: float = 60.0


class Launch(Model):
    command: Annotated[list[str], Field(min_length=1)]
    at: Literal["boot"] = "boot"
    window: Annotated[dict[Literal["class"], str], Field(min_length=1)] | None = None
    ready: Ready

    @model_validator(mode="after")
    def _can_be_ready(self) -> "Launch":
        if not (self.ready.window or self.ready.command) or (self.ready.window and not self.window):
            raise ValueError("ready needs a command, or a window to look for")
        return self


class Linux(Model):
    files: Literal["."] = "."
    packages: Packages | None = None
    sources: list[AptSource] | None = None
    downloads: list[Download] | None = None
    run: list[RunScript] | None = None
    launch: Launch
    paths: list[RelativePath] = []
    skill: RelativePath | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> "Linux":
        for path in self.paths:
            if sum(f"{path}/".startswith(f"{other}/") for other in self.paths) > 1:
                raise ValueError(f"the path {path!r} repeats another or lies inside one")
        if self.sources and not (self.packages and self.packages.apt):
            raise ValueError("sources needs packages.apt")
        return self


class System(Model):
    type: Literal["linux"]
    display: Annotated[list[Literal["x11"]], Field(min_length=1)]


class Platform(Model):
    os: System
    arch: Annotated[list[Architecture], Field(min_length=1)]


class ComputerAppEnvironment(AgentEnvEnvironment):
    supports: ClassVar[list[Platform]]
    on_linux: ClassVar[Linux]

    def __init__(self) -> None:
        self.paths = list(self.on_linux.paths)


def computer_app(*, supports: list[Any]) -> Callable[[Any], Any]:
    return _setting("supports", [Platform.model_validate(entry) for entry in supports])


def linux(**declared: Any) -> Callable[[Any], Any]:
    return _setting("on_linux", Linux(**declared))


def _setting(name: str, value: Any) -> Callable[[Any], Any]:
    def decorate(cls: Any) -> Any:
        setattr(cls, name, value)
        return cls

    return decorate


def ready_check(method: Any) -> Any:
    if len(inspect.signature(method).parameters) != 1:
        raise TypeError("a ready check takes only self")
    method.is_ready_check = True
    return method


def ready_checks(cls: type) -> list[str]:
    return [name for name, member in inspect.getmembers(cls) if getattr(member, "is_ready_check", False)]

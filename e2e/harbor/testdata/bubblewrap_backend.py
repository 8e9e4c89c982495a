"""A Harbor back end for tests: buildah builds the Dockerfile, and bubblewrap runs the result without a network.

As GKE does, it downloads an artifact as text, which replaces the bytes that are not UTF-8.
"""

import asyncio
import base64
import io
import itertools
import json
import shlex
import tarfile
from pathlib import Path
from typing import Any

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "SETUID", "SETGID", "KILL"]
ISOLATION = """--proc /proc --dev /dev --perms 1777 --tmpfs /dev/shm --unshare-net --unshare-pid
--unshare-ipc --unshare-uts --hostname desktop --die-with-parent --new-session --clearenv --cap-drop ALL
--setenv PATH /usr/local/bin:/usr/bin:/usr/sbin""".split()


async def buildah(*arguments: str) -> str:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec("buildah", *arguments, stdout=pipe, stderr=pipe)
    stdout, stderr = await process.communicate()
    if process.returncode:
        raise RuntimeError(f"buildah {arguments[0]}: {stderr.decode()}")
    return stdout.decode().strip()


class Bubblewrap(BaseEnvironment):
    _process: Any = None
    _container = ""

    @staticmethod
    def type() -> str:
        return "bubblewrap"

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        return EnvironmentCapabilities(mounted=True, disable_internet=True)

    def _validate_definition(self) -> None:
        pass

    async def start(self, force_build: bool) -> None:
        image = self.task_env_config.docker_image
        if not image:
            context = str(self.environment_dir)
            image = (await buildah("bud", "-q", "--layers", "--isolation=chroot", "--pull-never", context)).split()[-1]
        self._container = await buildah("from", "--pull-never", "--name", self.session_id, image)
        root = await buildah("mount", self._container)
        config = json.loads(await buildah("inspect", self._container))["OCIv1"]["config"]
        self._cwd = config.get("WorkingDir") or "/"
        command = ["bwrap", "--bind", root, "/", *ISOLATION]
        for capability in CAPABILITIES:
            command += ["--cap-add", "CAP_" + capability]
        for variable in config.get("Env") or []:
            command += ["--setenv", *variable.split("=", 1)]
        for mount in self._host_mounts:
            Path(root + mount["target"]).mkdir(parents=True, exist_ok=True)
            command += ["--bind", mount["source"], mount["target"]]
        command += ["python3", "-I", "-c", Path(__file__).with_name("sandbox_init.py").read_text()]
        pipe = asyncio.subprocess.PIPE
        self._process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, limit=1 << 28)
        self._waiting: dict[int, asyncio.Future[tuple[int, bytes, str]]] = {}
        self._ids = itertools.count()
        self._reader = asyncio.create_task(self._read_replies())
        await self.ensure_dirs(self._mount_targets(writable_only=True))
        await self._upload_environment_dir_after_start()

    async def _read_replies(self) -> None:
        async for line in self._process.stdout:
            number, status, stdout, stderr = json.loads(line)
            if not (future := self._waiting.pop(number)).done():
                future.set_result((status, base64.b64decode(stdout), stderr))
        for future in self._waiting.values():
            if not future.done():
                future.set_exception(RuntimeError("the sandbox ended"))

    async def _call(self, command: str, stdin: bytes = b"", **options: Any) -> tuple[int, bytes, str]:
        number = next(self._ids)
        self._waiting[number] = future = asyncio.get_running_loop().create_future()
        request = {"id": number, "command": command, "stdin": base64.b64encode(stdin).decode()}
        request |= {"cwd": self._cwd, "env": {}, "timeout": None, "user": None}
        request |= {name: value for name, value in options.items() if value}
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        return await future

    async def exec(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        status, stdout, stderr = await self._call(
            command, cwd=cwd, env=self._merge_env(env), timeout=timeout_sec, user=self._resolve_user(user)
        )
        if status:
            # Harbor throws away what a failed health check printed.
            self.logger.debug(f"{command[:200]!r} ended with {status}: {stderr}")
        return ExecResult(return_code=status, stdout=stdout.decode(errors="replace"), stderr=stderr)

    async def _checked(self, command: str, stdin: bytes = b"") -> bytes:
        status, stdout, stderr = await self._call(command, stdin)
        if status:
            raise RuntimeError(f"{command}: {stderr}")
        return stdout

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        await self._checked(f"install -D -m644 /dev/stdin {shlex.quote(target_path)}", Path(source_path).read_bytes())

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        data = io.BytesIO()
        with tarfile.open(fileobj=data, mode="w") as archive:
            for child in Path(source_dir).iterdir():
                archive.add(child, child.name)
        target = shlex.quote(target_dir)
        await self._checked(f"mkdir -p {target} && tar -x -C {target}", data.getvalue())

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        content = await self._checked(f"cat {shlex.quote(source_path)}")
        if "artifacts" in Path(target_path).parts:
            content = content.decode(errors="replace").encode()
        Path(target_path).write_bytes(content)

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        data = await self._checked(f"tar -c -C {shlex.quote(source_dir)} .")
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            archive.extractall(target_dir, filter="data")

    async def stop(self, delete: bool) -> None:
        if self._process:
            self._process.stdin.close()
            await self._process.wait()
        if self._container:
            await buildah("rm", self._container)
        self._process, self._container = None, ""

"""Makes one data call with agentenv's own client: ENV_URL NAME get | reset | add PATH TEXT."""

import asyncio
import base64
import json
import sys

from agentenv_protocol import client
from agentenv_protocol.types import DATA_OBJECTS_EXTENSION_URI, FilePart, FileWithBytes


async def main(env_url: str, name: str, method: str, path: str = "", text: str = "") -> None:
    child = client.find_child(await client.get_card(env_url, timeout=120), name)
    base = env_url + child["url"].removesuffix("/agentenv")
    if method == "reset":
        await client.reset_data(base, timeout=120)
    elif method == "add":
        content = FileWithBytes(bytes=base64.b64encode(text.encode()).decode())
        await client.add_data(base, [FilePart(file=content, metadata={DATA_OBJECTS_EXTENSION_URI: {"path": path}})])
    *file_parts, views = (await client.get_data(base, timeout=120)).parts
    files = {
        part.metadata[DATA_OBJECTS_EXTENSION_URI]["path"]: base64.b64decode(part.file.bytes).decode()
        for part in file_parts
    }
    print(json.dumps({"files": files, "state": views.data["state"]}))


asyncio.run(main(*sys.argv[1:]))

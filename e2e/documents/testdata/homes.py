"""Writes a task as a folder of homes."""

import json

WITH_AND_WITHOUT_IDLE = {"plain": "", "idle": 'cases = glob(["given/**"]), cases_strip_prefix = "given"'}


def write_task(folder, homes, **about):
    """Each home maps paths to bytes, or to None for an empty folder."""
    for home, files in homes.items():
        for name, content in files.items():
            path = folder / home.replace(" ", "-").replace("_", "-") / name
            (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
            if content is not None:
                path.write_bytes(content)
    (folder / "about.json").write_text(json.dumps({"prompt": "Make the edit, and save.", **about}))

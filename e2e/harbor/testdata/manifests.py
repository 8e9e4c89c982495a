"""Usage: manifests.py DATASET. Reads a dataset as `harbor publish` does, and prints what it finds as JSON."""

import json
import sys
from pathlib import Path

from harbor.models.dataset.manifest import DatasetManifest
from harbor.models.task.task import Task
from harbor.publisher.packager import Packager

found = {}
for path in Path(sys.argv[1]).rglob("dataset.toml"):
    manifest = DatasetManifest.from_toml_file(path)
    tasks = {}
    for folder in path.parent.glob("*--*"):
        config = Task(folder).config
        digest = "sha256:" + Packager.compute_content_hash(folder)[0]
        tasks[config.task.name] = {
            "digest": digest,
            "metadata": config.metadata,
            "memory": config.environment.memory_mb,
        }
    listed = {task.name: task.digest for task in manifest.tasks}
    found[manifest.dataset.name] = {"listed": listed, "tasks": tasks}
print(json.dumps(found))

"""Usage: published.py DATASET COPY. Copies the files that Harbor's packager takes of each task."""

import shutil
import sys
from pathlib import Path

from harbor.publisher.packager import Packager

dataset, copy = (Path(argument).resolve() for argument in sys.argv[1:])
for config in dataset.glob("*/task.toml"):
    for file in Packager.collect_files(config.parent):
        target = copy / file.relative_to(dataset)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)

"""The files that a config was read from, for telling what a user wrote from what was inherited."""

import os
import re
from pathlib import Path

from mmengine.config import Config


def source_files(cfg: Config) -> dict[Path, str]:
    """The code of the config's own file, then of its bases, the nearest first."""
    texts: dict[Path, str] = {}
    path = Path(cfg.filename or "")
    for line in (cfg.text or "").splitlines(keepends=True):  # each file's path, then its text
        if os.path.isabs(name := line.rstrip("\n")) and os.path.isfile(name):
            path = Path(name)
        else:
            texts[path] = texts.get(path, "") + re.sub("#.*", "", line)
    return dict(reversed(texts.items()))

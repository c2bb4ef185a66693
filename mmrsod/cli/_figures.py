"""A command's `--json` file, which replaces only that command's earlier one."""

import json
from pathlib import Path
from typing import Any

from mmrsod import UserError
from mmrsod.atomic import atomic_write


def check_is_replaceable(path: Path, command: str) -> None:
    path = path.expanduser()
    try:
        is_ours = not path.exists() or json.loads(path.read_bytes())["mmrsod"] == command
    except (ValueError, LookupError, TypeError, OSError):
        is_ours = False
    if not is_ours:
        raise UserError(f"{path} exists, and holds no earlier figures. Choose another name.")


def write_figures(path: Path, command: str, figures: dict[str, Any]) -> None:
    with atomic_write(path.expanduser()) as file:
        file.write(json.dumps(dict(mmrsod=command) | figures, indent=2).encode() + b"\n")

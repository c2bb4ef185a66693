"""Imports the optional runtimes, which would otherwise report to their makers."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from mmrsod.utils.errors import UserError


def silence_telemetry() -> None:
    """Call it before anything imports a runtime: each sends its first event on import."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # OpenVINO and NNCF fall back on a mute stand-in when they cannot import this.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]


def missing(*packages: str) -> list[str]:
    return [package for package in packages if find_spec(package) is None]


def require(*packages: str) -> None:
    silence_telemetry()
    if absent := missing(*packages):
        raise UserError(
            f"This needs {' and '.join(absent)}, which mmrsod does not install by default. Run: "
            f"pip install {' '.join(absent)}"
        )


def needed_for_export(suffix: str, int8: bool) -> list[str]:
    runtime = "onnxruntime" if suffix == ".onnx" else "openvino"
    return ["onnx", "onnxscript", runtime, *["nncf"] * int8]


def import_extra(package: str) -> Any:
    require(package.partition(".")[0])
    module = import_module(package)
    if package == "onnxruntime":
        module.disable_telemetry_events()  # for builds that do not read the variable
    return module

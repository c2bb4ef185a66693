"""Imports the runtimes, which would otherwise report to their makers."""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from mmrsod.utils.errors import UserError


def silence_telemetry() -> None:
    """Call it before anything imports OpenVINO or NNCF: each sends its first event on import.

    They fall back on a mute stand-in. ONNX Runtime reads a variable, which importing mmrsod sets.
    """
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]


def missing(*packages: str) -> list[str]:
    return [package for package in packages if find_spec(package) is None]


def require(*packages: str) -> None:
    silence_telemetry()
    if absent := missing(*packages):
        raise UserError(f"This needs {' and '.join(absent)}. Run: pip install {' '.join(absent)}")


def needed_for_export(suffix: str, int8: bool) -> list[str]:
    runtime = "onnxruntime" if suffix == ".onnx" else "openvino"
    return ["onnx", "onnxscript", runtime, *["nncf"] * int8]


def import_runtime(package: str) -> Any:
    require(package.partition(".")[0])
    module = import_module(package)
    if package == "onnxruntime":
        module.disable_telemetry_events()  # for builds that do not read the variable
    return module

"""What this machine has. Importing torch to ask takes seconds, so that comes last."""

import ctypes
import re
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_DEVICE_PLUGINS = ("torch_npu", "torch_mlu", "torch_musa", "torch_dipu")  # those of mmengine


def runs_on_cpu(device: str | None) -> bool:
    """With no `device` given, whether the CPU is the best one present."""
    if device is not None:
        return device == "cpu"
    if not _may_have_accelerator():
        return True
    from mmengine.device import get_device

    return bool(get_device() == "cpu")


def cpu_has_bfloat16() -> bool:
    """As instructions: emulated, it is slower than float32. Only Linux tells."""
    flags = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    return bool(re.search(r"\b(avx512_|amx_)?bf16\b", flags))


def _may_have_accelerator() -> bool:
    build = _torch_build()
    return bool(
        sys.platform == "darwin"  # MPS
        or build.get("hip")  # ROCm
        or (build.get("cuda") and cuda_device_count())
        or any(map(find_spec, _DEVICE_PLUGINS))
    )


def _torch_build() -> dict[str, Any]:
    """The values of `torch.version`. A GPU that torch was not built for is of no use."""
    origin = getattr(find_spec("torch"), "origin", None)
    return runpy.run_path(str(Path(origin).with_name("version.py"))) if origin else {}


def cuda_device_count() -> int:
    """Ask the CUDA driver how many GPUs this process can see."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int(0)
    if driver.cuInit(0) == 0:  # which fails if CUDA_VISIBLE_DEVICES hides them all
        driver.cuDeviceGetCount(ctypes.pointer(count))
    return count.value

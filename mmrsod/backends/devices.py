"""Finds out which devices this machine has, if possible without importing torch.

Importing torch takes seconds, which is longer than the default model needs for an image on a CPU.
That is the reason for the two unusual calls here: to torch's version file and to the CUDA driver.
"""

import ctypes
import re
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_DEVICE_PLUGINS = ("torch_npu", "torch_mlu", "torch_musa", "torch_dipu")  # mmengine supports these


def runs_on_cpu(device: str | None) -> bool:
    """Return whether `device` is the CPU or, for None, whether the CPU is the best one present."""
    if device is not None:
        return device == "cpu"
    if not _may_have_accelerator():
        return True
    from mmengine.device import get_device

    return bool(get_device() == "cpu")


def cpu_has_bfloat16() -> bool:
    """Return whether the CPU has bfloat16 instructions. Always False outside Linux.

    Without them bfloat16 is emulated, and slower than float32.
    """
    cpu_info = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    return bool(re.search(r"\b(avx512_|amx_)?bf16\b", cpu_info))


def cuda_device_count() -> int:
    """Ask the CUDA driver how many GPUs this process can see."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int(0)
    if driver.cuInit(0) == 0:  # it fails if CUDA_VISIBLE_DEVICES hides all GPUs
        driver.cuDeviceGetCount(ctypes.pointer(count))
    return count.value


def _may_have_accelerator() -> bool:
    build = _read_torch_version()
    return bool(
        sys.platform == "darwin"  # MPS
        or build.get("hip")  # ROCm
        or (build.get("cuda") and cuda_device_count())  # a CPU build of torch cannot use a GPU
        or any(map(find_spec, _DEVICE_PLUGINS))
    )


def _read_torch_version() -> dict[str, Any]:
    """Return the variables of `torch.version`, without importing torch."""
    torch_init = getattr(find_spec("torch"), "origin", None)
    return runpy.run_path(str(Path(torch_init).with_name("version.py"))) if torch_init else {}

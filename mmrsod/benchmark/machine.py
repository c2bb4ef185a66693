"""Names the hardware, and reads its clock and its memory."""

import platform
import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from mmrsod.utils.threads import usable_cores

_LEAST_RUNS = 3


def describe_machine() -> str:
    name = platform.processor() or platform.machine()
    if sys.platform == "linux":
        fields = dict(re.findall(r"^(.*?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M))
        name = fields.get("model name", name)
        if "cpu family" in fields:  # a virtual machine's name often leaves the generation out
            name += f" (family {fields['cpu family']}, model {fields['model']})"
    return f"{name}, {usable_cores()} of its cores"


def median_seconds(work: Callable[[], object], seconds: float) -> float:
    """Warm up for a fifth of `seconds`, then repeat for all. `work` must wait for its device."""

    def repeat(budget: float, least: int) -> list[float]:
        times: list[float] = []
        while len(times) < least or sum(times) < budget:
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return times

    work()  # the first call chooses kernels or compiles
    repeat(seconds / 5, 1)
    return statistics.median(repeat(seconds, _LEAST_RUNS))


def peak_mib(device: str) -> float | None:
    """Of a GPU's tensors, or else of the whole process."""
    if device.startswith("cuda") and "torch" in sys.modules:
        return sys.modules["torch"].cuda.max_memory_allocated(device) / 2**20
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)

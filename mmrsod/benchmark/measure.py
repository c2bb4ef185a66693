"""The measurements of `mmrsod bench`. Each one runs in a process of its own.

The functions that need torch import it themselves. A child's peak memory starts at its parent's, so
the parent, which imports this module, must stay small. Graphs are also timed without torch.
"""

import platform
import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import Backend, RuntimeOptions
from mmrsod.backends.built_in import BuiltInBackend, find_graph
from mmrsod.backends.devices import cpu_has_bfloat16
from mmrsod.backends.graph import ExportedBackend, make_batch
from mmrsod.backends.selection import select_backend
from mmrsod.utils.errors import UserError
from mmrsod.utils.memory import keep_freed_memory
from mmrsod.utils.threads import usable_cores
from mmrsod.visualization.synthetic import draw_lake

if TYPE_CHECKING:
    from mmrsod.backends.pytorch import LoadedModel, TorchBackend

Results = dict[str, Any]  # measurements by name, as `mmrsod bench --json` writes them
LoadModel = Callable[[], "LoadedModel"]
OpenBackend = Callable[[RuntimeOptions], Any]
Size = tuple[int, int]  # height and width

_MIN_RUNS = 3
_MIN_ROUND_SECONDS = 1  # so that starting and draining the streams hardly affects throughput
_IMAGE_SIDE = 576  # assumed for a model whose input size depends on the image's
_OBJECT_FRACTION = 0.02  # of the image; typical of the benchmarks


def describe_machine() -> str:
    """Return the CPU's name and the number of usable cores."""
    name = platform.processor() or platform.machine()
    if sys.platform == "linux":
        fields = dict(re.findall(r"^(.*?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M))
        name = fields.get("model name", name)
        if "cpu family" in fields:  # a virtual machine's name often leaves out the generation
            name += f" (family {fields['cpu family']}, model {fields['model']})"
    return f"{name}, {usable_cores()} of its cores"


def median_seconds(work: Callable[[], object], seconds: float) -> float:
    """Return the median time of `work`, repeated for `seconds` after a warm-up of a fifth of that.

    `work` must wait for its device to finish.
    """

    def repeat(duration: float, min_runs: int) -> list[float]:
        times: list[float] = []
        while len(times) < min_runs or sum(times) < duration:
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return times

    work()  # the first call chooses kernels or compiles
    repeat(seconds / 5, 1)
    return statistics.median(repeat(seconds, _MIN_RUNS))


def peak_mib(device: str) -> float | None:
    """Return peak memory in MiB: of torch's tensors on CUDA, and otherwise of the process.

    Windows does not report the latter, and gives None.
    """
    if device.startswith("cuda") and "torch" in sys.modules:
        return sys.modules["torch"].cuda.max_memory_allocated(device) / 2**20
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, KiB on Linux
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def describe_model(load_model: LoadModel, options: RuntimeOptions) -> Results:
    """Return the hardware, the model's input size, and each module's parameters and GMAC."""
    import torch

    from mmrsod.backends.pytorch import EagerBackend
    from mmrsod.models.complexity import count_costs
    from mmrsod.utils.torch_threads import torch_threads_within_quota

    with torch_threads_within_quota():
        model = load_model()
        backend = EagerBackend(model, options)
        device = backend.device
        size = tuple(backend.input_size(_IMAGE_SIDE, _IMAGE_SIDE))
        gpu = f"{torch.cuda.get_device_name(device)}; " if device.type == "cuda" else ""
        results = dict(
            hardware=gpu + describe_machine(),
            device=str(device),
            has_half_precision=device.type != "cpu" or cpu_has_bfloat16(),
            random_weights=not model.is_trained,
            size=size,
            parameters=sum(weight.numel() for weight in backend.segmentor.parameters()),
            modules=count_costs(backend.segmentor.cpu(), *size),
        )
        # This comes last, since `select_backend` may modify the model.
        results["has_built_in"] = (
            model.is_trained
            and device.type == "cpu"
            and find_graph(model.spec) is not None
            and isinstance(select_backend(model, options), BuiltInBackend)
        )
    return results


def write_graphs(load_model: LoadModel, folder: Path, is_int8: dict[str, bool]) -> list[Path]:
    """Export the model, unchecked, under each file name in `is_int8`, and return the paths."""
    from mmrsod.backends.pytorch import EagerBackend
    from mmrsod.export.graphs import convert_graph, draw_probe_images
    from mmrsod.export.tracing import describe_graph, write_onnx
    from mmrsod.utils.torch_threads import torch_threads_within_quota

    traced = folder / "float32.onnx"
    with torch_threads_within_quota():
        backend = EagerBackend(load_model(), RuntimeOptions(device="cpu"))
        metadata = describe_graph(backend)
        write_onnx(backend.segmentor, metadata, traced)
        del backend
        # Only speed matters here, so one synthetic image is enough to calibrate on.
        samples = [make_batch([next(draw_probe_images())], metadata)]
        for name, int8 in is_int8.items():
            if name != traced.name:
                convert_graph(traced, folder / name, metadata, samples if int8 else ())
    return [folder / name for name in is_int8]


def time_graph(
    path: Path, checkpoint: str | Path | None, options: RuntimeOptions, seconds: float
) -> Results:
    """Time an exported graph, and add the parameters and GMAC that its file records."""
    keep_freed_memory()  # as the commands do
    backend = ExportedBackend(path, checkpoint, options)
    metadata = backend.metadata
    size = metadata.height, metadata.width
    timings = _time_inference(backend, backend, backend.device, size, seconds)
    return dict(
        hardware=describe_machine(),
        device=backend.device,
        random_weights=False,
        size=size,
        parameters=sum(parameters for parameters, _ in metadata.costs.values()),
        modules=metadata.costs,
        inference={backend.runtime.name: timings},
    )


def time_backend(
    open_backend: OpenBackend, options: RuntimeOptions, size: Size, seconds: float
) -> Results:
    """Time inference on a backend that needs no torch."""
    keep_freed_memory()
    backend = open_backend(options)
    return _time_inference(backend, backend, backend.device, size, seconds)


def time_pytorch(
    load_model: LoadModel, options: RuntimeOptions, size: Size, seconds: float, *, eager: bool
) -> Results:
    """Time inference on PyTorch and, unless the model is compiled, each module's share of it."""
    from mmrsod.backends.pytorch import EagerBackend, TorchBackend

    if not eager:
        keep_freed_memory()
    backend = (EagerBackend if eager else TorchBackend)(load_model(), options)
    predict = backend if backend.gives_saliency else backend.seg_logits
    results = _time_inference(backend, predict, str(backend.device), size, seconds)
    if not options.compile:
        results["shares"] = _time_modules(backend, size, seconds / 4)
    return results


def time_training_step(
    load_model: LoadModel, options: RuntimeOptions, size: Size, seconds: float, *, eager: bool
) -> Results:
    """Time a training step with the config's batch size and optimiser, on tensors in memory."""
    import torch
    from mmengine.structures import PixelData
    from mmseg.structures import SegDataSample

    from mmrsod.backends.pytorch import choose_device, disable_speed_ups, synchronize
    from mmrsod.engine.wrappers import compile_layers
    from mmrsod.utils.torch_threads import torch_threads_within_quota

    with torch_threads_within_quota():
        model = load_model()
        cfg, device = model.cfg, choose_device(options.device)
        if not (cfg.get("optim_wrapper") and cfg.get("train_dataloader")):
            raise UserError(f"{model.name} has no optimiser or training data.")
        segmentor = model.segmentor.to(device).train()
        if eager:
            disable_speed_ups(segmentor)
        else:
            keep_freed_memory()
        if options.compile:
            compile_layers(segmentor)
        torch.backends.cudnn.benchmark = cfg.get("env_cfg", {}).get("cudnn_benchmark", False)
        optim_wrapper = _build_optim_wrapper(model, device.type, options.amp)

        batch_size = cfg.train_dataloader.get("batch_size", 1)
        images = list(torch.randint(256, (batch_size, 3, *size), dtype=torch.uint8))
        labels = torch.zeros(1, *size, dtype=torch.long)
        labels[:, : size[0] // 7, : size[1] // 7] = 1  # about `_OBJECT_FRACTION`

        def step() -> None:
            samples = [SegDataSample(gt_sem_seg=PixelData(data=labels)) for _ in images]
            segmentor.train_step(dict(inputs=images, data_samples=samples), optim_wrapper)
            synchronize(device)

        step_seconds = median_seconds(step, seconds)
    return dict(step_ms=step_seconds * 1000, batch_size=batch_size, peak_mib=peak_mib(str(device)))


def _build_optim_wrapper(model: "LoadedModel", device_type: str, amp: bool) -> Any:
    """Build the config's optimiser, in the precision that `amp` asks for rather than the config."""
    from mmengine.logging import MMLogger
    from mmengine.optim import build_optim_wrapper
    from mmengine.registry import init_default_scope

    from mmrsod.engine.wrappers import mixed_precision_wrapper

    init_default_scope("mmseg")
    MMLogger.get_current_instance().setLevel("ERROR")  # or it logs every parameter's settings
    amp_keys = "dtype", "loss_scale"
    cfg = {key: value for key, value in model.cfg.optim_wrapper.items() if key not in amp_keys}
    cfg["type"] = mixed_precision_wrapper(device_type) if amp else "OptimWrapper"
    return build_optim_wrapper(model.segmentor, cfg)


def _time_inference(
    backend: Backend, predict: Callable[..., Any], device: str, size: Size, seconds: float
) -> Results:
    """Measure latency and throughput, from images in memory to maps in memory."""
    image = _draw_image(size)
    latency = median_seconds(lambda: predict([image]), seconds)

    batch = [image] * backend.batch_size
    images_per_round = min(_MIN_ROUND_SECONDS, seconds) / latency
    batches_per_stream = max(round(images_per_round / len(batch) / backend.streams), 1)
    batches = [batch] * batches_per_stream * backend.streams

    def run_round() -> None:
        for _ in backend.map(predict, batches):
            pass

    round_seconds = median_seconds(run_round, seconds)
    return dict(
        latency_ms=latency * 1000,
        images_per_s=len(batches) * len(batch) / round_seconds,
        batch_size=len(batch),
        peak_mib=peak_mib(device),
    )


def _time_modules(backend: "TorchBackend", size: Size, seconds: float) -> dict[str, float]:
    """Return each top-level module's fraction of the time that they take together."""
    from mmrsod.backends.pytorch import synchronize
    from mmrsod.models.complexity import measure_modules

    def clock() -> float:
        synchronize(backend.device)
        return time.perf_counter()

    image = _draw_image(size)
    with measure_modules(backend.segmentor, clock) as times:
        median_seconds(lambda: backend.seg_logits([image]), seconds)
    total = sum(times.values())
    return {name: module_time / total for name, module_time in times.items()}


def _draw_image(size: Size) -> NDArray[np.uint8]:
    square = draw_lake(np.random.default_rng(0), max(size), _OBJECT_FRACTION)
    return square[: size[0], : size[1]].copy()

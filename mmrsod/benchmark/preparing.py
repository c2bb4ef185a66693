"""What comes before the timing: counts and graphs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.built_in import BuiltInBackend, has_shipped_layers
from mmrsod.backends.choosing import backend_of
from mmrsod.backends.devices import cpu_has_bfloat16
from mmrsod.backends.eager import EagerBackend
from mmrsod.backends.graph import graph_input
from mmrsod.backends.pytorch import LoadedModel
from mmrsod.benchmark.machine import describe_machine
from mmrsod.export.graphs import convert
from mmrsod.export.probes import lakes
from mmrsod.export.tracing import describe, write_onnx
from mmrsod.models.complexity import count_costs
from mmrsod.utils.torch_threads import torch_threads_within_quota

_PROBE_SIDE = 576  # of an image, where the model's input size depends on it


@torch_threads_within_quota()
def survey(load: Callable[[], LoadedModel], options: RuntimeOptions) -> dict[str, Any]:
    """The hardware, and the model's costs."""
    backend = EagerBackend(model := load(), options)
    size, device = tuple(backend.input_size(_PROBE_SIDE, _PROBE_SIDE)), backend.device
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
    may_be_built_in = model.is_trained and device.type == "cpu" and has_shipped_layers(model.spec)
    is_built_in = may_be_built_in and isinstance(backend_of(model, options), BuiltInBackend)
    return results | dict(has_built_in=is_built_in)


@torch_threads_within_quota()
def export(load: Callable[[], LoadedModel], folder: Path, graphs: dict[str, bool]) -> bool:
    """`graphs` says of each file whether it is int8. For speed, any image will calibrate."""
    backend = EagerBackend(load(), RuntimeOptions(device="cpu"))
    notes = describe(backend)
    write_onnx(backend.segmentor, notes, traced := folder / "float32.onnx")
    del backend
    images = list(graph_input([next(lakes())], notes)[:, None])
    for name, int8 in graphs.items():
        if name != traced.name:
            convert(traced, folder / name, notes, images if int8 else ())
    return True

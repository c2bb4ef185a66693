"""What comes before the timing: weights, counts and graphs."""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from mmrsod.inference.bench.machine import describe_machine
from mmrsod.inference.blueprint import Blueprint
from mmrsod.inference.configs import read_config
from mmrsod.inference.costs import count_costs
from mmrsod.inference.exporting.graphs import convert
from mmrsod.inference.exporting.probes import lakes
from mmrsod.inference.exporting.tracing import describe, write_onnx
from mmrsod.inference.loading import build_model
from mmrsod.inference.runtimes import onednn
from mmrsod.inference.runtimes.graph import graph_input
from mmrsod.inference.runtimes.plain import PlainNetwork
from mmrsod.inference.settings import DEFAULT_TILE, Running


def survey(
    model: str, checkpoint: str | None, running: Running, folder: Path
) -> tuple[str | None, dict[str, Any]]:
    """Return the checkpoint to time, which for a bare config is random, and the model's costs."""
    cfg = read_config(model)
    if is_random := not (checkpoint or cfg.get("model_file")):
        torch.manual_seed(0)
        weights = build_model(Blueprint.of(cfg), model).state_dict()
        checkpoint = str(folder / "random.safetensors")
        safetensors.torch.save_file({k: v.clone() for k, v in weights.items()}, checkpoint)
    network = PlainNetwork(model, checkpoint, running)
    size, device = tuple(network.input_size(DEFAULT_TILE, DEFAULT_TILE)), network.device
    gpu = f"{torch.cuda.get_device_name(device)}; " if device.type == "cuda" else ""
    return checkpoint, dict(
        hardware=gpu + describe_machine(),
        device=str(device),
        has_half_precision=device.type != "cpu" or onednn.supports(torch.bfloat16),
        random_weights=is_random,
        size=size,
        parameters=sum(weight.numel() for weight in network.segmentor.parameters()),
        modules=count_costs(network.segmentor.cpu(), *size),
    )


def export(model: str, checkpoint: str | None, folder: Path, graphs: dict[str, bool]) -> bool:
    """`graphs` says of each file whether it is int8. For speed, any picture will calibrate."""
    network = PlainNetwork(model, checkpoint, Running(device="cpu"))
    notes = describe(network, model)
    write_onnx(network.segmentor, notes, traced := folder / "float32.onnx")
    del network
    images = list(graph_input([next(lakes())], notes)[:, None])
    for name, int8 in graphs.items():
        if name != traced.name:
            convert(traced, folder / name, notes, images if int8 else ())
    return True

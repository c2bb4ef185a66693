"""Puts a checkpoint into the model zoo, without the tensors that its pinned backbone supplies.

python tools/publish_weights.py large rdnet_hiera_eorssd work_dirs/rdnet_hiera_eorssd/epoch_30.pth
"""

import argparse
import sys

import numpy as np
import torch
from numpy.typing import NDArray

from mmrsod import zoo
from mmrsod.apis.loading import load_model
from mmrsod.formats.checkpoint import read_checkpoint, weights_of
from mmrsod.formats.model_file import model_file_bytes
from mmrsod.utils.files import atomic_write

MAX_BYTES = 10_000_000


def refit_adapters(weights: dict[str, torch.Tensor], pretrained: dict[str, NDArray]) -> None:
    """Restore each adapted matrix that differs from the pretrained one, and refit its adapter.

    It differs if an earlier adapter was merged into it, as happens when a run changes the rank or
    the adapted layers. The new adapter is the closest of its rank to the whole change (by SVD).
    """
    for name, array in pretrained.items():
        up, down = (name.removesuffix("weight") + part for part in ("lora_up", "lora_down"))
        if up not in weights or np.array_equal(weights[name].numpy(), array):
            continue
        original = torch.from_numpy(array)
        change = weights[name] - original + weights[up] @ weights[down]
        u, s, vh = torch.linalg.svd(change, full_matrices=False)
        rank = len(weights[down])
        weights[name], weights[up], weights[down] = original, u[:, :rank] * s[:rank], vh[:rank]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=zoo.MODELS)
    parser.add_argument("config")
    parser.add_argument("checkpoint")
    args = parser.parse_args()

    spec = load_model(args.config, args.checkpoint).spec
    backbone = zoo.MODELS[args.name]
    pretrained = zoo.backbone_weights(backbone) if backbone else {}
    pretrained = {f"backbone.net.{name}": array for name, array in pretrained.items()}
    weights = dict(weights_of(read_checkpoint(args.checkpoint)))
    refit_adapters(weights, pretrained)
    trained = {
        name: tensor
        for name, tensor in weights.items()
        if not np.array_equal(tensor.numpy(), pretrained.get(name, []))
    }
    content = model_file_bytes(spec, trained, half=True)
    if len(content) > MAX_BYTES:
        sys.exit(f"The trained tensors take {len(content):,} bytes; the limit is {MAX_BYTES:,}.")
    with atomic_write(path := zoo.WEIGHTS_DIR / f"{args.name}.safetensors") as file:
        file.write(content)
    print(f"Wrote {path}, {len(content) / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()

"""Loads a timm model's pretrained weights, and gives them the input that they were trained on."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn
from torch.nn.modules.module import register_module_module_registration_hook

from mmrsod.utils.errors import UserError, first_line, some_of
from mmrsod.utils.safe_loading import loading_weights_only

_HUB_REMEDY = (
    "Check the connection to huggingface.co, or download the weights elsewhere and set "
    "model.backbone.pretrained=FILE (in a DualEncoder, "
    "model.backbone.transformer.pretrained or model.backbone.cnn.pretrained). "
    "pretrained=False starts from random weights."
)


def load_timm_weights(
    create_model: Callable[..., nn.Module], model_name: str, file: str | None
) -> dict[str, Tensor]:
    """Return a timm model's pretrained state dict. Raise a `UserError` if any weight is missing.

    timm does the reading, because it also converts the keys of each model's original release.

    Args:
        create_model: Calls `timm.create_model` with the further arguments that it is given.
        model_name: The name for error messages.
        file: A file of weights, or None to download them from huggingface.co.
    """
    # Without a URL, huggingface.co is the only host that timm contacts.
    source = dict(file=str(Path(file).expanduser())) if file else dict(url="")
    try:
        with _record_missing_keys() as missing_keys, loading_weights_only():
            weights = create_model(pretrained=True, pretrained_cfg_overlay=source).state_dict()
        # timm's feature wrapper renames `layers.0` to `layers_0`, and drops layers it does not use.
        dotted = {key.replace("_", ".") for key in missing_keys}
        if missing := [key for key in weights if key.replace("_", ".") in dotted]:
            raise ValueError(f"missing: {some_of(missing, 2)}")
    except Exception as error:  # the errors of the hub, safetensors and torch have no common base
        is_unsafe = isinstance(error.__cause__ or error, pickle.UnpicklingError)
        reason = "the file holds more than plain weights" if is_unsafe else first_line(error)
        remedy = f"Check that {file} holds this model's ImageNet weights." if file else _HUB_REMEDY
        raise UserError(
            f"The pretrained weights of {model_name} could not be loaded ({reason}).\n{remedy}"
        ) from error
    return weights


@contextmanager
def _record_missing_keys() -> Iterator[set[str]]:
    """Yield a set that collects the keys that `load_state_dict` misses in modules built meanwhile.

    For a model without its classifier, timm loads with `strict=False` and does not return the
    result. It builds and loads in one call, so only a global hook can reach the model in between.
    """
    missing_keys: set[str] = set()

    def record(module: nn.Module, incompatible_keys: Any) -> None:
        missing_keys.update(incompatible_keys.missing_keys)

    def watch_parent(parent: nn.Module, name: str, child: nn.Module) -> None:
        parent.register_load_state_dict_post_hook(record)

    with register_module_module_registration_hook(watch_parent):
        yield missing_keys


def differs_from_imagenet(mean: Sequence[float], std: Sequence[float]) -> bool:
    """Return whether an input normalisation differs from ImageNet's."""
    return (tuple(mean), tuple(std)) != (IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)


class Renormalize(nn.Module):
    """Converts RGB that is normalised by ImageNet's mean and std to another `mean` and `std`.

    It is part of the encoder, since two encoders may share one data preprocessor. It does nothing
    until `enable` is called. Checkpoints store its state, so trained weights always get the input
    that they had in training.
    """

    scale: Tensor
    shift: Tensor

    def __init__(self, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__()
        self.mean, self.std = mean, std
        self.register_buffer("scale", torch.ones(3))
        self.register_buffer("shift", torch.zeros(3))

    def enable(self) -> None:
        """Start converting. Call this when the pretrained weights are loaded."""
        mean, std = torch.tensor([self.mean, self.std])
        self.scale.copy_(torch.tensor(IMAGENET_DEFAULT_STD) / std)
        self.shift.copy_((torch.tensor(IMAGENET_DEFAULT_MEAN) - mean) / std)

    def forward(self, image: Tensor) -> Tensor:
        return image * self.scale[:, None, None] + self.shift[:, None, None]

"""Loads a timm model's pretrained weights, and insists on all of them."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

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


def fetch_weights(
    create: Callable[..., nn.Module], name: str, file: str | None
) -> dict[str, Tensor]:
    """The weights of `create()`, from `file` or else huggingface.co.

    timm does the reading, because it also converts the keys of each model's original release.
    """
    # No URL, so that huggingface.co is the only host ever asked.
    source = dict(file=str(Path(file).expanduser())) if file else dict(url="")
    missing: set[str] = set()

    def note_missing(module: nn.Module, keys: Any) -> None:
        missing.update(key.replace("_", ".") for key in keys.missing_keys)

    def watch(parent: nn.Module, name: str, child: nn.Module) -> None:
        parent.register_load_state_dict_post_hook(note_missing)

    try:
        # Having dropped the classifier, timm lets any missing key pass, so watch it load.
        with register_module_module_registration_hook(watch), loading_weights_only():
            weights = create(pretrained=True, pretrained_cfg_overlay=source).state_dict()
        # Its feature wrapper spells `layers.0` as `layers_0`.
        if absent := [key for key in weights if key.replace("_", ".") in missing]:
            raise ValueError(f"missing: {some_of(absent, 2)}")
    except Exception as error:  # the hub, safetensors and torch share no narrower base
        unsafe = isinstance(error.__cause__ or error, pickle.UnpicklingError)
        reason = "the file holds more than plain weights" if unsafe else first_line(error)
        remedy = f"Check that {file} holds this model's ImageNet weights." if file else _HUB_REMEDY
        raise UserError(
            f"The pretrained weights of {name} could not be loaded ({reason}).\n{remedy}"
        ) from error
    return weights

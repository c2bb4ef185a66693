"""The model zoo: the trained models that come with the package, by name.

For a model that was trained with adapters, the package holds only the trained tensors. On first use
its pretrained backbone is downloaded, and both are merged into a model file in the user's cache.
"""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

import safetensors.numpy
from numpy.typing import NDArray
from platformdirs import user_cache_path

from mmrsod.formats.adapters import merge_adapters
from mmrsod.formats.model_file import read_arrays
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.files import atomic_write, digest_of_file, holding_lock

WEIGHTS_DIR = Path(__file__).parent / "weights"
SHIPPED = "shipped"  # the default model, which the package holds whole
SHIPPED_MODEL = WEIGHTS_DIR / "shipped.safetensors"
_HUB_FILE = "model.safetensors"


class Backbone(NamedTuple):
    """A pinned file of pretrained weights on huggingface.co."""

    repository: str
    revision: str
    sha256: str
    keep: str  # a pattern for the names of the tensors that `TimmEncoder` uses
    renames: dict[str, str]  # from patterns in those names to the names in `TimmEncoder.net`


BACKBONES = {
    "sam2.1-hiera-tiny": Backbone(
        repository="facebook/sam2.1-hiera-tiny",
        revision="de431c4043854a71d8101e17995dfe596bf101a5",
        sha256="48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
        keep=r"vision_encoder\.backbone\.",
        renames={
            r"vision_encoder\.backbone": "model",
            r"patch_embed\.projection": "patch_embed.proj",
            "layer_norm": "norm",
            "proj_in": "fc1",
            "proj_out": "fc2",
        },
    ),
    "swin-base-384": Backbone(
        repository="timm/swin_base_patch4_window12_384.ms_in22k_ft_in1k",
        revision="006b1859d333de1eaf2c2c5e332a8d530df6cb8a",
        sha256="7ff88869f8609f09e36a48846aba48665c0a4164910391a1d24595d774db85c2",
        keep=r"(patch_embed|layers)\..*(weight|bias|table)$",
        renames={r"layers\.": "layers_"},
    ),
}

# Each is `WEIGHTS_DIR/NAME.safetensors`, with the backbone that completes it.
MODELS: dict[str, str | None] = {
    SHIPPED: None,
    "large": "sam2.1-hiera-tiny",
    "rdnet-swin": "swin-base-384",
}


def is_model_file(model: str | Path) -> bool:
    """Return whether `model` is a name in the zoo or the path of a model file."""
    return model in MODELS or Path(model).suffix.lower() == ".safetensors"


def model_path(model: str | Path, merged: bool = True) -> Path:
    """Return the file of a zoo model, which is assembled on first use, or any other path as it is.

    Args:
        model: A name in `MODELS`, or a path. Only such a name can cause a download.
        merged: If False, keep the adapters beside the pretrained weights, to go on training them.
    """
    if model not in MODELS:
        return Path(model).expanduser()
    packaged, backbone = WEIGHTS_DIR / f"{model}.safetensors", MODELS[str(model)]
    if backbone is None:
        return packaged
    # The digest keeps the weights of different releases apart.
    folder = cache_dir() / "models" / digest_of_file(packaged)[:16]
    path = folder / (packaged.name if merged else f"{model}_adapters.safetensors")
    if path.is_file():
        return path
    weights = {f"backbone.net.{key}": x for key, x in backbone_weights(backbone).items()}
    weights |= read_arrays(packaged)
    with safetensors.safe_open(packaged, "np") as file:
        settings = file.metadata()
    content = safetensors.numpy.save(merge_adapters(weights) if merged else weights, settings)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Several ranks may come here at once.
        with holding_lock(folder / ".lock"), atomic_write(path) as draft:
            draft.write(content)
    except OSError as error:
        raise UserError(
            f"{path} could not be written ({error.strerror}). Set the environment variable "
            "MMRSOD_CACHE to a writable folder with enough space."
        ) from error
    return path


def cache_dir() -> Path:
    """Return the folder for downloaded backbones and assembled models."""
    return Path(os.environ.get("MMRSOD_CACHE") or user_cache_path("mmrsod")).expanduser().absolute()


def backbone_weights(name: str) -> dict[str, NDArray]:
    """Return the weights of one of `BACKBONES` under their names in `TimmEncoder.net`."""
    backbone, weights = BACKBONES[name], {}
    for key, array in read_arrays(_backbone_file(backbone)).items():
        if re.match(backbone.keep, key):
            for pattern, replacement in backbone.renames.items():
                key = re.sub(pattern, replacement, key)
            weights[key] = array
    return weights


def _backbone_file(backbone: Backbone) -> Path:
    """Return the backbone's file in the cache, downloaded if need be, after checking its hash."""
    path = cache_dir() / "backbones" / backbone.repository / _HUB_FILE
    url = f"https://huggingface.co/{backbone.repository}/resolve/{backbone.revision}/{_HUB_FILE}"
    if not path.is_file():
        from huggingface_hub import hf_hub_download  # slow to import

        print(f"Downloading {backbone.repository} from huggingface.co, once.", file=sys.stderr)
        try:
            hf_hub_download(
                backbone.repository, _HUB_FILE, revision=backbone.revision, local_dir=path.parent
            )
        except Exception as error:  # the hub, its HTTP client and the disk share no narrower base
            raise UserError(
                f"The backbone could not be downloaded ({first_line(error)}).\n"
                f"To work offline, fetch {url} on another machine, and save it as {path}"
            ) from error
    if digest_of_file(path) != backbone.sha256:
        raise UserError(
            f"{path} is damaged or another file: its SHA-256 should be {backbone.sha256}. "
            f"Delete it and run this again, or replace it with {url}"
        )
    return path

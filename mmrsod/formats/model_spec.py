"""The settings that rebuild a model, and the check that makes a stranger's settings safe to build.

To mmengine a config is a program: a dotted `type` imports and calls anything, and some
components unpickle the file that an argument names.
"""

import re
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from mmrsod.formats import predict_defaults
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.utils.errors import UserError
from mmrsod.utils.nested import walk

if TYPE_CHECKING:  # mmengine imports torch, which the built-in backend does not need
    from mmengine.config import Config

MODULE_SEGMENTOR = "ModuleSegmentor"
# The transforms at the ends of a test pipeline, which are not part of a spec.
READ_AND_PACK = (
    *("LoadImageFromFile", "LoadSODImage", "LoadAnnotations", "LoadSODMask"),
    *("PackSegInputs", "PackSoftSegInputs", "CheckedPackSegInputs"),
)
# The transforms that a spec may hold.
_IMAGE_TRANSFORMS = (
    *("Resize", "SoftResize", "ResizeToMultiple", "ResizeShortestEdge"),
    *("AdjustGamma", "CLAHE", "Rerange", "RGB2Gray"),
)
_TRAINING_ONLY = ("init_cfg", "sampler", "pretrained", "adapter_rank")
_DOWNLOAD_BY_DEFAULT = ("TimmEncoder", "TIMMBackbone")

_WORD = re.compile(r"[A-Za-z0-9][\w+-]*|", re.ASCII)
_DOTTED_WORDS = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)
_NAMES_A_FILE = re.compile("path|file|dir(?!ection)|checkpoint|ckpt|pretrained|class_weight")
# These libraries also register tokenizers, hub clients and the like. Only the packages that the
# pattern matches hold plain layers.
_LIBRARIES = ("mmseg.", "mmpretrain.", "mmcv.", "mmengine.")
_LAYER_PACKAGES = re.compile(
    r"mmseg\.models\.(?!text_encoder|backbones\.vpd)"
    r"|mmpretrain\.models\.(backbones|necks|losses|utils\.(norm|data_preprocessor))"
    r"|mmcv\.(cnn\.bricks|ops)|mmengine\.(model\.|utils\.dl_utils\.parrots_wrapper)"
)


class ModelSpec(NamedTuple):
    """Everything but the weights that is needed to predict with a model.

    Attributes:
        model: The config of the segmentor.
        steps: The test pipeline's transforms between loading and packing. The name is the key
            under which files store them.
        defaults: The model's `predict_cfg`.
    """

    model: dict[str, Any]
    steps: list[dict[str, Any]]
    defaults: PredictDefaults = PredictDefaults()

    @classmethod
    def of(cls, cfg: "Config") -> "ModelSpec":
        """Return a config's spec. Building it neither reads nor downloads pretrained weights."""
        settings = cfg.to_dict()
        if settings.get("test_dataloader"):
            pipeline = dataset_with_pipeline(settings["test_dataloader"]["dataset"])["pipeline"]
        elif settings.get("model_file"):  # a fine-tune on labels has no test split
            pipeline = settings["test_pipeline"]
        else:
            raise UserError(f"{cfg.filename} has no test_dataloader to say how to resize images.")
        if settings.get("data_preprocessor"):  # as mmengine's runner does
            settings["model"].setdefault("data_preprocessor", settings["data_preprocessor"])
        transforms = [one for one in pipeline if one["type"] not in READ_AND_PACK]
        defaults = PredictDefaults.from_dict(settings.get(predict_defaults.KEY), cfg.filename)
        return cls(_for_inference(settings["model"]), _for_inference(transforms), defaults)

    def check(self, source: object) -> None:
        """Refuse anything but registered layers, numbers and bare words that name no file.

        Args:
            source: The file that the spec came from, for messages.
        """
        PredictDefaults.from_dict(self.defaults.to_dict(), source)
        for transform in self.steps:
            if transform.get("type") not in _IMAGE_TRANSFORMS:
                raise UserError(
                    f"{source} has the transform {transform.get('type')!r}, but a model file may "
                    f"hold only {', '.join(_IMAGE_TRANSFORMS)}."
                )
        transform_arguments = [
            {key: value for key, value in transform.items() if key != "type"}
            for transform in self.steps
        ]
        types = []
        for path, value in walk([self.model, *transform_arguments], path=("model",)):
            # An item of a list is checked under the list's key.
            key = [part for part in path if isinstance(part, str)][-1]
            if not (_WORD.fullmatch(key) and _is_harmless(key, value)):
                shown = f"{key!r:.80}: {value!r:.80}"
                raise UserError(f"{source} has a setting that a model file may not hold ({shown}).")
            if key == "type":
                types.append(value)
            is_timm = isinstance(value, Mapping) and "TIMM" in str(value.get("type"))
            if is_timm and "norm_layer" in value:  # TIMMBackbone looks it up in the registry too
                types.append(str(value["norm_layer"]))
        if any(name.startswith("mmpretrain.") for name in types):
            import_module("mmpretrain.models")
        for name in types:
            _check_component(name, source)


def is_module_segmentor(model: Any) -> bool:
    """Return whether this is the config of a `ModuleSegmentor`."""
    return isinstance(model, Mapping) and str(model.get("type")).endswith(MODULE_SEGMENTOR)


def dataset_with_pipeline(dataset: Any) -> Any:
    """Return the config of the first dataset that has a pipeline, inside any that wrap it."""
    while "pipeline" not in dataset:
        dataset = dataset.get("dataset") or dataset["datasets"][0]
    return dataset


def _for_inference(value: Any) -> Any:
    """Return a copy of a config without its training-only settings and the files that it names."""
    if isinstance(value, list | tuple):
        return type(value)(map(_for_inference, value))
    if not isinstance(value, Mapping):
        return value
    kept = {
        key: _for_inference(item)
        for key, item in value.items()
        if key not in _TRAINING_ONLY and not (isinstance(item, str) and _NAMES_A_FILE.search(key))
    }
    if is_module_segmentor(value) and isinstance(value.get("module"), Mapping):
        # An author's arguments all stay: without one, the network would take its own default.
        kept["module"] = dict(value["module"])
        if kept["module"].get("pretrained") is True:
            kept["module"]["pretrained"] = False
    # Bases such as `mmseg::...` add a scope, which mmengine imports. A prefix says the same.
    scope = kept.pop("_scope_", "mmseg")
    if scope != "mmseg" and "type" in kept and "." not in kept["type"]:
        kept["type"] = f"{scope}.{kept['type']}"
    return kept | dict(pretrained=False) if _downloads_by_default(value) else kept


def _downloads_by_default(part: Mapping[str, Any]) -> bool:
    return str(part.get("type")).endswith(_DOWNLOAD_BY_DEFAULT)


def _is_harmless(key: str, value: Any) -> bool:
    """Return whether a setting can neither run code nor open a file. Its items are not examined."""
    if key in _TRAINING_ONLY:
        return value is False or (key == "pretrained" and value is None)
    if key == "type" and not isinstance(value, str):
        return False
    if isinstance(value, list | tuple):
        return not any(map(_is_named_pair, value))  # which `dict()` would turn into settings
    if isinstance(value, Mapping):
        return not _downloads_by_default(value) or "pretrained" in value
    if isinstance(value, str):
        pattern = _DOTTED_WORDS if key in ("type", "model_name") else _WORD
        return bool(pattern.fullmatch(value)) and not _NAMES_A_FILE.search(key)
    return value is None or isinstance(value, bool | int | float)


def _is_named_pair(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str)


def _check_component(name: str, source: object) -> None:
    """Refuse a `type` that is not a registered layer."""
    from mmengine.registry import MODELS as SHARED_MODELS

    # Not `Registry.get`, which falls back on importing the name.
    bare = name.removeprefix("mmpretrain.").removeprefix("mmseg.")
    registries = [SHARED_MODELS, *SHARED_MODELS.children.values()]
    modules = [one.module_dict[bare].__module__ for one in registries if bare in one.module_dict]
    if not modules and "." in bare:
        raise UserError(
            f"{source} needs the network {name!r}, which is not registered. If you trust that "
            "code, use its config, with this file as the checkpoint."
        )
    if not modules:
        raise UserError(
            f"{source} needs the component {name!r}, which is not registered. If it is your own, "
            "use its config with a checkpoint, or import its module before making a Predictor. "
            "For a teacher, name that module in the student's custom_imports."
        )
    if any(one.startswith(_LIBRARIES) and not _LAYER_PACKAGES.match(one) for one in modules):
        raise UserError(f"{source} has the component {name!r}, which a model file may not hold.")

"""The settings that rebuild a model, and the check that makes a stranger's settings safe to build.

To mmengine a config is a program: a dotted `type` imports and calls anything, and some parts
unpickle the file that an argument names.
"""

import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from mmrsod.formats import predict_defaults
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.utils.errors import UserError

if TYPE_CHECKING:  # mmengine imports torch, which a model on the built-in graph does without
    from mmengine.config import Config

READ_AND_PACK = (
    *("LoadImageFromFile", "LoadSODImage", "LoadAnnotations", "LoadSODMask"),
    *("PackSegInputs", "PackSoftSegInputs", "CheckedPackSegInputs"),
)
_PIXEL_STEPS = (
    *("Resize", "SoftResize", "ResizeToMultiple", "ResizeShortestEdge"),
    *("AdjustGamma", "CLAHE", "Rerange", "RGB2Gray"),
)
_TRAINING_ONLY = ("init_cfg", "sampler", "pretrained", "adapter_rank")
_FETCH_BY_DEFAULT = ("TimmEncoder", "TIMMBackbone")

_WORD = re.compile(r"[A-Za-z0-9][\w+-]*|", re.ASCII)
_DOTTED_WORDS = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)
_NAMES_A_FILE = re.compile("path|file|dir|checkpoint|ckpt|pretrained|class_weight")
# The libraries also register tokenizers, hub clients and the like. These hold plain layers.
_LIBRARIES = ("mmseg.", "mmpretrain.", "mmcv.", "mmengine.")
_LAYER_PACKAGES = re.compile(
    r"mmseg\.models\.(?!text_encoder|backbones\.vpd)"
    r"|mmpretrain\.models\.(backbones|necks|losses|utils\.(norm|data_preprocessor))"
    r"|mmcv\.(cnn\.bricks|ops)|mmengine\.(model\.|utils\.dl_utils\.parrots_wrapper)"
)


class ModelSpec(NamedTuple):
    model: dict[str, Any]
    steps: list[dict[str, Any]]  # what the test pipeline does between reading and packing
    defaults: PredictDefaults = PredictDefaults()

    @classmethod
    def of(cls, cfg: "Config") -> "ModelSpec":
        """A config's model, with no source of initial weights."""
        settings = cfg.to_dict()
        if settings.get("test_dataloader"):
            pipeline = dataset_with_pipeline(settings["test_dataloader"]["dataset"])["pipeline"]
        elif settings.get("model_file"):  # a fine-tune on labels has no test split
            pipeline = settings["test_pipeline"]
        else:
            raise UserError(f"{cfg.filename} has no test_dataloader to say how to resize images.")
        if settings.get("data_preprocessor"):  # as mmengine's runner does
            settings["model"].setdefault("data_preprocessor", settings["data_preprocessor"])
        steps = [step for step in pipeline if step["type"] not in READ_AND_PACK]
        defaults = PredictDefaults.from_dict(settings.get(predict_defaults.KEY), cfg.filename)
        return cls(_without_sources(settings["model"]), _without_sources(steps), defaults)

    def check(self, source: object) -> None:
        """Allow registered layers, numbers and bare words, and nothing that names a file."""
        PredictDefaults.from_dict(self.defaults.to_dict(), source)
        for step in self.steps:
            if step.get("type") not in _PIXEL_STEPS:
                raise UserError(
                    f"{source} has the step {step.get('type')!r}, but a model file may hold only "
                    f"{', '.join(_PIXEL_STEPS)}."
                )
        arguments = [{k: v for k, v in step.items() if k != "type"} for step in self.steps]
        settings = list(_settings("model", [self.model, *arguments]))
        for key, value in settings:
            if not (_WORD.fullmatch(key) and _is_harmless(key, value)):
                shown = f"{key!r:.80}: {value!r:.80}"
                raise UserError(f"{source} has a setting that a model file may not hold ({shown}).")
        # TIMMBackbone looks its `norm_layer` up in the registry too.
        names = [value for key, value in settings if key == "type"]
        names += [
            part["norm_layer"]
            for _, part in settings
            if isinstance(part, Mapping) and "TIMM" in part.get("type", "") and "norm_layer" in part
        ]
        if any(str(name).startswith("mmpretrain.") for name in names):
            import_module("mmpretrain.models")
        for name in names:
            _check_part(str(name), source)


def dataset_with_pipeline(dataset: Any) -> Any:
    """Return the config of the first dataset that has a pipeline, inside any that wrap it."""
    while "pipeline" not in dataset:
        dataset = dataset.get("dataset") or dataset["datasets"][0]
    return dataset


def _without_sources(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_without_sources, value))
    if not isinstance(value, Mapping):
        return value
    kept = {
        key: _without_sources(item)
        for key, item in value.items()
        if key not in _TRAINING_ONLY and not (isinstance(item, str) and _NAMES_A_FILE.search(key))
    }
    # Bases such as `mmseg::...` add a scope, which mmengine imports. A prefix says the same.
    if (scope := kept.pop("_scope_", "mmseg")) != "mmseg" and "." not in kept.get("type", "."):
        kept["type"] = f"{scope}.{kept['type']}"
    return kept | dict(pretrained=False) if _fetches_by_default(value) else kept


def _fetches_by_default(part: Mapping[str, Any]) -> bool:
    return str(part.get("type")).endswith(_FETCH_BY_DEFAULT)


def _settings(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Every value at any depth, with the key that it stands under."""
    yield key, value
    if isinstance(value, Mapping):
        for inner_key, item in value.items():
            yield from _settings(str(inner_key), item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _settings(key, item)


def _is_harmless(key: str, value: Any) -> bool:
    if key in _TRAINING_ONLY:
        return value is False
    if key == "type" and not isinstance(value, str):
        return False
    if isinstance(value, list | tuple):
        return not any(map(_is_named_pair, value))  # which `dict()` would turn into settings
    if isinstance(value, Mapping):
        return not _fetches_by_default(value) or "pretrained" in value
    if isinstance(value, str):
        pattern = _DOTTED_WORDS if key in ("type", "model_name") else _WORD
        return bool(pattern.fullmatch(value)) and not _NAMES_A_FILE.search(key)
    return value is None or isinstance(value, bool | int | float)


def _is_named_pair(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str)


def _check_part(name: str, source: object) -> None:
    from mmengine.registry import MODELS as SHARED_MODELS

    # Not `Registry.get`, which falls back on importing the name.
    bare = name.removeprefix("mmpretrain.").removeprefix("mmseg.")
    registries = [SHARED_MODELS, *SHARED_MODELS.children.values()]
    homes = [each.module_dict[bare].__module__ for each in registries if bare in each.module_dict]
    if not homes:
        raise UserError(
            f"{source} needs the part {name!r}, which is not registered. If it is your own, use "
            "its config with a checkpoint, or import its module before making a Predictor. "
            "For a teacher, name that module in the student's custom_imports."
        )
    if any(home.startswith(_LIBRARIES) and not _LAYER_PACKAGES.match(home) for home in homes):
        raise UserError(f"{source} has the part {name!r}, which a model file may not hold.")

"""The settings that a checkpoint carries: its run's `ModelSpec`, as a model file stores it.

Loading a checkpoint with a config merges three specs, as git merges two branches:

- `in_file`, the common ancestor: the config file as it was when the run started;
- `trained`: the same with the run's overrides, such as `--cfg-options` and `--bands`;
- `current`: the config file as it is now.

The run's overrides are thus repeated, except for settings that the user has edited since.
"""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mmrsod.formats.checkpoint import SPEC, Checkpoint
from mmrsod.formats.model_file import spec_from_json, spec_to_json
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.utils.errors import UserError, some_of
from mmrsod.utils.nested import dotted_items

if TYPE_CHECKING:
    from mmengine.config import Config

SPEC_IN_FILE = "mmrsod_spec_in_file"  # in `meta`, and in the run's config
_NORMALISATION = ("mean", "std", "bgr_to_rgb", "rgb_to_bgr")
_ABSENT = object()


class TrainedSettings(NamedTuple):
    """A checkpoint's settings. They are not yet checked, so they are not safe to build from.

    Attributes:
        spec: The settings that the run trained with.
        spec_in_file: Those of its config file alone, if the run's options changed any.
    """

    spec: ModelSpec
    spec_in_file: ModelSpec | None


def config_spec_json(cfg: "Config") -> str | None:
    """Return the config's spec as JSON, or None if it has no test pipeline or is not plain data."""
    with suppress(UserError, LookupError, TypeError):
        return spec_to_json(ModelSpec.of(cfg))
    return None


def settings_meta(cfg: "Config") -> dict[str, str]:
    """Return the entries of a checkpoint's `meta` that hold the run's settings."""
    entries = {SPEC: config_spec_json(cfg), SPEC_IN_FILE: cfg.get(SPEC_IN_FILE)}
    return {key: text for key, text in entries.items() if text}


def read_trained_settings(checkpoint: Checkpoint, path: Path) -> TrainedSettings | None:
    """Return a checkpoint's settings, or None for one without them, such as 0.1.0's."""
    meta = checkpoint.get("meta", {})
    if SPEC not in meta:
        return None
    in_file = spec_from_json(meta[SPEC_IN_FILE], path) if SPEC_IN_FILE in meta else None
    return TrainedSettings(spec_from_json(meta[SPEC], path), in_file)


def with_trained_settings(current: ModelSpec, trained: TrainedSettings) -> ModelSpec:
    """Return a config's spec with the run's settings, except where the config has changed since."""
    spec = trained.spec
    # Without `spec_in_file`, only `predict_cfg` can differ from the file: `train` adds to it.
    in_file = trained.spec_in_file or spec._replace(defaults=PredictDefaults())
    model = _with_normalisation_of(spec.model, _merge(current.model, in_file.model, spec.model))
    transforms = _merge(current.steps, in_file.steps, spec.steps)
    defaults = PredictDefaults(*map(_choose, current.defaults, in_file.defaults, spec.defaults))
    if defaults.bands != spec.defaults.bands:
        defaults = defaults._replace(band_names=current.defaults.band_names)
    return ModelSpec(model, transforms, defaults)


def _with_normalisation_of(trained: dict[str, Any], model: dict[str, Any]) -> dict[str, Any]:
    """Give a model the input normalisation of its weights, since no other can be right."""
    current, original = model.get("data_preprocessor"), trained.get("data_preprocessor")
    if not (isinstance(current, dict) and isinstance(original, dict)):
        return model
    others = {key: value for key, value in current.items() if key not in _NORMALISATION}
    normalisation = {key: value for key, value in original.items() if key in _NORMALISATION}
    return model | dict(data_preprocessor=others | normalisation)


def differing_settings(one: ModelSpec, other: ModelSpec) -> list[str]:
    """Return the dotted keys of the layers, transforms and bands that differ."""
    first, second = _leaf_settings(one), _leaf_settings(other)
    return [key for key in first | second if first.get(key) != second.get(key)]


def _leaf_settings(spec: ModelSpec) -> dict[str, Any]:
    """Return the settings that hold no further settings, by dotted key, with tuples as lists."""
    settings = dict(model=spec.model, test_pipeline=spec.steps, bands=spec.defaults.bands)
    return {
        key: _as_lists(value)
        for key, value in dotted_items(settings)
        if not any(dotted_items(value))
    }


def check_resumes_with_trained_settings(cfg: "Config", checkpoint: Checkpoint, path: Path) -> None:
    """Refuse to resume a run without the options that changed its model or its bands."""
    trained, text = read_trained_settings(checkpoint, path), config_spec_json(cfg)
    if not (trained and text):
        return
    current = spec_from_json(text, path)
    if forgotten := differing_settings(current, with_trained_settings(current, trained)):
        raise UserError(
            f"The run that wrote {path} had other values of {some_of(forgotten)}. Resume it with "
            "the options that it was started with.",
            "bands" if forgotten == ["bands"] else "cfg_options",
        )


def _choose(current: Any, in_file: Any, trained: Any) -> Any:
    """Return the run's value, unless the config has been changed since the run."""
    return trained if current == in_file else current


def _merge(current: Any, in_file: Any, trained: Any) -> Any:
    """Merge three ways, setting by setting. Where both have changed one, `current` wins."""
    versions = current, in_file, trained
    if all(isinstance(one, dict) for one in versions):
        merged = {
            key: _merge(*(one.get(key, _ABSENT) for one in versions)) for key in current | trained
        }
        return {key: value for key, value in merged.items() if value is not _ABSENT}
    are_matching_lists = all(isinstance(one, list) and len(one) == len(current) for one in versions)
    if are_matching_lists and all(isinstance(part, dict) for part in current):
        return list(map(_merge, *versions))
    return _choose(*versions)


def _as_lists(value: Any) -> Any:
    return list(map(_as_lists, value)) if isinstance(value, list | tuple) else value

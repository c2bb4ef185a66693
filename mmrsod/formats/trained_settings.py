"""The settings that a checkpoint carries: its run's `ModelSpec`, as a model file stores it.

A run that changed its config with options also stores the spec of the config file alone. That
tells the run's options, which are to be repeated, from later changes to the config, which stay.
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
_NONE = PredictDefaults()
_ABSENT = object()


class TrainedSettings(NamedTuple):
    """Not yet checked, so not safe to build from."""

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
    """Return None for a checkpoint that holds no settings, such as one of an earlier release."""
    meta = checkpoint.get("meta", {})
    if SPEC not in meta:
        return None
    in_file = spec_from_json(meta[SPEC_IN_FILE], path) if SPEC_IN_FILE in meta else None
    return TrainedSettings(spec_from_json(meta[SPEC], path), in_file)


def with_trained_settings(current: ModelSpec, trained: TrainedSettings) -> ModelSpec:
    """Return a config's spec with the run's settings, except where the config has changed since."""
    spec, in_file = trained.spec, trained.spec_in_file or trained.spec._replace(defaults=_NONE)
    model = _merge(current.model, in_file.model, spec.model)
    ours, theirs = model.get("data_preprocessor"), spec.model.get("data_preprocessor")
    if isinstance(ours, dict) and isinstance(theirs, dict):  # no other normalisation can be right
        kept = {key: value for key, value in ours.items() if key not in _NORMALISATION}
        taken = {key: value for key, value in theirs.items() if key in _NORMALISATION}
        model = model | dict(data_preprocessor=kept | taken)
    defaults = PredictDefaults(*map(_choose, current.defaults, in_file.defaults, spec.defaults))
    if defaults.bands != spec.defaults.bands:
        defaults = defaults._replace(band_names=current.defaults.band_names)
    return ModelSpec(model, _merge(current.steps, in_file.steps, spec.steps), defaults)


def differing_settings(one: ModelSpec, other: ModelSpec) -> list[str]:
    """Return the dotted keys of the layers, transforms and bands that differ."""
    ours, theirs = (
        {
            key: value
            for key, value in dotted_items(
                dict(model=spec.model, test_pipeline=spec.steps, bands=spec.defaults.bands)
            )
            if not any(True for _ in dotted_items(value))  # only the leaves
        }
        for spec in (one, other)
    )
    return [key for key in ours | theirs if _as_lists(ours.get(key)) != _as_lists(theirs.get(key))]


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
    return trained if current == in_file else current


def _merge(current: Any, in_file: Any, trained: Any) -> Any:
    """Merge three ways, setting by setting. Where both have changed one, `current` wins."""
    versions = current, in_file, trained
    if all(isinstance(one, dict) for one in versions):
        merged = {
            key: _merge(*(one.get(key, _ABSENT) for one in versions)) for key in current | trained
        }
        return {key: value for key, value in merged.items() if value is not _ABSENT}
    is_list_of_parts = all(isinstance(one, list) and len(one) == len(current) for one in versions)
    if is_list_of_parts and all(isinstance(part, dict) for part in current):
        return list(map(_merge, *versions))
    return _choose(*versions)


def _as_lists(value: Any) -> Any:
    return list(map(_as_lists, value)) if isinstance(value, list | tuple) else value

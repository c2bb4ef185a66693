"""The settings that a checkpoint carries: its run's `ModelSpec`, as a model file stores it.

A run that changed its config with options also stores the spec of the config file alone. That
tells the run's options, which are to be repeated, from later changes to the config, which stay.
"""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mmrsod.formats.model_file import spec_from_json, spec_to_json
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.utils.errors import UserError

if TYPE_CHECKING:
    from mmengine.config import Config

SPEC = "mmrsod_spec"  # in `meta`
SPEC_IN_FILE = "mmrsod_spec_in_file"  # in `meta`, and in the run's config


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


def read_trained_settings(checkpoint: dict[str, Any], path: Path) -> TrainedSettings | None:
    """Return None for a checkpoint that holds no settings, such as one of an earlier release."""
    meta = checkpoint.get("meta", {})
    if SPEC not in meta:
        return None
    in_file = spec_from_json(meta[SPEC_IN_FILE], path) if SPEC_IN_FILE in meta else None
    return TrainedSettings(spec_from_json(meta[SPEC], path), in_file)

"""The format versions of stored files. Every release opens the files of all earlier ones."""

from typing import Any

from mmrsod.formats import predict_defaults
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.utils.errors import UserError

LATEST_VERSIONS = dict(checkpoint=1, model=5, graph=5)
# The version of model files and graphs that added each `predict_cfg` entry. The others came in 2.
_ADDED_IN = dict(min_unsure_pixels=3, classes=4, band_names=4, whole_up_to=4)
_ADDED_IN |= dict(shape=5, core=5, min_distance=5)
_SEVERAL_CLASSES_ADDED_IN = 5


def check_format_version(kind: str, version: object, path: object) -> None:
    """Refuse a file from a later release. `kind` is a key of `LATEST_VERSIONS`."""
    latest = LATEST_VERSIONS[kind]
    if version not in range(1, latest + 1):
        raise UserError(
            f"{path} has {kind} format {version!r:.20}, but this release reads up to {latest}. "
            "Upgrade mmrsod."
        )


def versioned_defaults(
    defaults: PredictDefaults, out_channels: int | None = None
) -> dict[str, Any]:
    """Return the `format` and `predict_cfg` entries of a model file's or a graph's JSON.

    The version is the earliest that can hold the defaults, so older releases can read the file.
    `out_channels` is the number of the model's output channels, if that is known.
    """
    values = defaults.to_dict()
    if not values:
        return {"format": 1}
    version = max(_ADDED_IN.get(name, 2) for name in values)
    if defaults.class_names(out_channels):
        version = max(version, _SEVERAL_CLASSES_ADDED_IN)
    return {"format": version, predict_defaults.KEY: values}

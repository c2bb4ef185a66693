"""Reads labels in any format as each image's objects, in pixels. Never imports torch.

formats.py lists the formats and says how to add one. Their readers return the types of
annotations.py. reading.py picks the classes, accounts for every annotation, and returns the
`Labels` of dataset.py.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# Imported on first use, so that a command can use formats.py without loading shapely and pyogrio.
_MODULES = dict(
    LabelledImage="mmrsod.labels.dataset",
    Labels="mmrsod.labels.dataset",
    find_images="mmrsod.imaging.folders",
    read_area="mmrsod.labels.vectors",
    read_labels="mmrsod.labels.reading",
)
__all__ = [*_MODULES]

if TYPE_CHECKING:
    from mmrsod.imaging.folders import find_images as find_images
    from mmrsod.labels.dataset import LabelledImage as LabelledImage
    from mmrsod.labels.dataset import Labels as Labels
    from mmrsod.labels.reading import read_labels as read_labels
    from mmrsod.labels.vectors import read_area as read_area
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

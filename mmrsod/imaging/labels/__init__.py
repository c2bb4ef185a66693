"""Keeps the import that the manual of release 0.1.0 shows. The code is in `mmrsod.labels`."""

from mmrsod.labels import find_images, read_labels

__all__ = ["find_images", "read_labels"]

from mmrsod.labels import LabelledImage as LabelledImage  # SHIM  # noqa  # fmt: skip
from mmrsod.labels import Labels as Labels  # SHIM  # noqa  # fmt: skip
from mmrsod.labels import read_area as read_area  # SHIM  # noqa  # fmt: skip
from mmrsod.labels import read_labels as read_labels  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.folders import find_images as find_images  # SHIM  # noqa  # fmt: skip

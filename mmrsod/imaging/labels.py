"""Keeps the import that the manual of release 0.1.0 shows. The code is in `mmrsod.labels`."""

from mmrsod.labels import find_images, read_labels

__all__ = ["find_images", "read_labels"]

"""Reads DOTA's text files, each of which labels one image."""

from pathlib import Path

from mmrsod.labels.annotations import ImageAnnotations, from_corners, image_shape, with_class
from mmrsod.labels.formats import LabelFile, parsing


def read_dota(file: LabelFile, image: Path) -> ImageAnnotations:
    """Read lines of four corners in pixels, a class and an optional difficulty."""
    annotations = []
    with parsing("DOTA", file.path):
        for words in map(str.split, file.path.read_text("utf-8-sig").splitlines()):
            if words and ":" not in words[0]:
                annotations.append(with_class(from_corners(words[:8], "oriented_box"), words[8]))
    return ImageAnnotations(image_shape(image), annotations)

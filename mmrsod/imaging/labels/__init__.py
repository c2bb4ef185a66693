"""The one reader of labels: COCO, LabelMe, vector files and masks, as objects in pixels.

Slow to import, so `mmrsod.imaging` does not import it.
"""

from mmrsod.imaging.labels.areas import read_area
from mmrsod.imaging.labels.labelled import LabelledImage, Labels
from mmrsod.imaging.labels.reading import read_labels
from mmrsod.imaging.pairing import find_images

__all__ = ["LabelledImage", "Labels", "find_images", "read_area", "read_labels"]

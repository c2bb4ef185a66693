# Temporary, until scoring calls mmrsod.labels.reading.read_image_annotations.
from mmrsod.labels.reading import labelled_stems as labelled_stems  # SHIM  # noqa  # fmt: skip
from mmrsod.labels.reading import read_image_annotations


def read_paired(path, document, image):  # type: ignore
    return read_image_annotations(path, image)

from mmrsod.labels.reading import labelled_stems as labelled_stems  # SHIM  # noqa  # fmt: skip

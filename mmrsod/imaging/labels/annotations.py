from mmrsod.labels.annotations import as_text as as_text  # SHIM  # noqa  # fmt: skip

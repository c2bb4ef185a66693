from mmrsod.labels.dataset import describe_labels as describe_labels  # SHIM  # noqa  # fmt: skip

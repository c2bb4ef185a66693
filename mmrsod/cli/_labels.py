from mmrsod.cli.arguments import add_label_arguments as add_label_arguments  # SHIM  # noqa  # fmt: skip

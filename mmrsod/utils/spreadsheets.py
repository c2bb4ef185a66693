from mmrsod.utils.csv_files import escape_formula as as_cell  # SHIM  # noqa  # fmt: skip

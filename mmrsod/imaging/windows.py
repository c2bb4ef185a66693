from rasterio.windows import subdivide as grid_windows  # SHIM  # noqa  # fmt: skip

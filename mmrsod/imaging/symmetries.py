from mmrsod.imaging.images import flips_and_rotations as eight_views  # SHIM  # noqa  # fmt: skip

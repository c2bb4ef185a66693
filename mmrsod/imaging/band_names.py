from mmrsod.imaging.bands import MAX_NAME_LENGTH as MAX_NAME_LENGTH  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.bands import ModelBands as ModelBands  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.bands import band_names as band_names  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.bands import shared_band_names as shared_band_names  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.bands import shared_band_numbers as shared_band_numbers  # SHIM  # noqa  # fmt: skip

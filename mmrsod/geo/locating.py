from mmrsod.geo.transform import PixelTransformer as Locator  # SHIM  # noqa  # fmt: skip
from mmrsod.geo.transform import transformer_for as locator_of  # SHIM  # noqa  # fmt: skip

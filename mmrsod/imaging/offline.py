from mmrsod.imaging.gdal import UNUSABLE_PROXY as UNUSABLE_PROXY  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.gdal import OFFLINE_OPTIONS as OFFLINE_OPTIONS  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.gdal import no_proxy_exceptions as no_proxy_exceptions  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.gdal import local_sources as local_sources  # SHIM  # noqa  # fmt: skip

"""mmrsod's picture and mask readers as pipeline steps."""

from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from mmrsod.imaging import read_image, read_mask

Results = dict[str, Any]


@TRANSFORMS.register_module()
class LoadSODImage(BaseTransform):
    """Reads `img_path` as BGR, the order that mmseg's transforms and inference APIs expect."""

    def transform(self, results: Results) -> Results:
        results["img"] = np.ascontiguousarray(read_image(results["img_path"])[:, :, ::-1])
        results["img_shape"] = results["ori_shape"] = results["img"].shape[:2]
        return results


@TRANSFORMS.register_module()
class LoadSODMask(BaseTransform):
    """Reads `seg_map_path` as 0 and 1. mmseg's inference APIs give no path, and get no mask."""

    def transform(self, results: Results) -> Results:
        if "seg_map_path" in results:
            results["gt_seg_map"] = read_mask(results["seg_map_path"]).astype(np.uint8)
            results.setdefault("seg_fields", []).append("gt_seg_map")
        return results

"""Transforms that load images and masks through mmrsod's reader."""

from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS
from numpy.typing import NDArray

from mmrsod.imaging import load_image, load_mask
from mmrsod.imaging.masks import IGNORE_INDEX

Results = dict[str, Any]
DECODED = "decoded"  # the key under which an in-memory dataset passes these loaders' results
_IMAGE_METADATA_KEYS = {"img_shape", "ori_shape", "ori_valid"}


@TRANSFORMS.register_module()
class LoadSODImage(BaseTransform):
    """Load `img_path` as BGR, the order that mmseg's transforms and inference APIs expect.

    If the image has nodata, its validity mask is added as `ori_valid`.

    Args:
        to_float32: As in mmcv's `LoadImageFromFile`. The values stay 0 to 255.
    """

    def __init__(self, to_float32: bool = False) -> None:
        self.to_float32 = to_float32

    def transform(self, results: Results) -> Results:
        dtype = np.float32 if self.to_float32 else np.uint8
        if decoded := results.get(DECODED):
            metadata = {key: decoded[key] for key in decoded.keys() & _IMAGE_METADATA_KEYS}
            return results | metadata | dict(img=decoded["img"].astype(dtype))
        rgb, valid = load_image(results["img_path"], results.get("bands"))
        results["img"] = np.array(rgb[:, :, ::-1], dtype, order="C")
        results["img_shape"] = results["ori_shape"] = valid.shape
        if not valid.all():
            results["ori_valid"] = valid
        return results


@TRANSFORMS.register_module()
class LoadSODMask(BaseTransform):
    """Load `seg_map_path` as 0 and 1, with 255 where the mask or its image has no data.

    Without that key, as in mmseg's inference APIs, it does nothing.
    """

    def transform(self, results: Results) -> Results:
        if "seg_map_path" in results:
            if decoded := results.get(DECODED):
                results["gt_seg_map"] = decoded["gt_seg_map"].copy()
            else:
                results["gt_seg_map"] = _load_labels(results)
            results.setdefault("seg_fields", []).append("gt_seg_map")
        return results


def _load_labels(results: Results) -> NDArray[np.uint8]:
    foreground, valid = load_mask(results["seg_map_path"], results.get("img_path"))
    labels = foreground.astype(np.uint8)
    labels[~(valid & results.get("ori_valid", True))] = IGNORE_INDEX
    return labels

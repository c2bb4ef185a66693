"""A test loop that tiles large images as `predict` does, so that both give the same maps."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from mmengine.runner import TestLoop, autocast
from mmengine.structures import PixelData
from mmseg.registry import LOOPS
from mmseg.structures import SegDataSample

from mmrsod.backends.base import Backend
from mmrsod.formats.predict_defaults import MAX_CHIP_SIDE, PredictDefaults
from mmrsod.imaging.images import open_image
from mmrsod.predict.inference import predict_array
from mmrsod.predict.options import Tiling
from mmrsod.predict.tiling import plan_tiles

_MAX_BENCHMARK_SIDE = 2304  # the benchmarks' photos are up to 2146 pixels wide


@LOOPS.register_module()
class TiledTestLoop(TestLoop):
    """Tests like mmengine's `TestLoop`, but predicts in tiles any image that `predict` would tile.

    A public benchmark's photos are predicted whole, as in the papers, unless the model stores a
    tile size or a resolution.

    Attributes:
        defaults: The model's `predict_cfg`.
        is_benchmark: Whether the test set is a public benchmark.
        load_backend: Returns the backend that predicts the tiles. It is called only if an image
            may need tiles. With None, no image is tiled.
    """

    # `mmrsod.test` sets these after the runner has built the loop.
    defaults = PredictDefaults()
    is_benchmark = False
    load_backend: Callable[[], Backend] | None = None

    @torch.no_grad()
    def run_iter(self, idx: int, data_batch: Any) -> None:
        """Test one batch as `TestLoop` does, but replace the maps of the images that need tiles."""
        self.runner.call_hook("before_test_iter", batch_idx=idx, data_batch=data_batch)
        with autocast(enabled=self.fp16):
            outputs = self.runner.model.test_step(data_batch)
        for sample in outputs:
            self._replace_if_tiled(sample)
        self.evaluator.process(data_samples=outputs, data_batch=data_batch)
        self.runner.call_hook(
            "after_test_iter", batch_idx=idx, data_batch=data_batch, outputs=outputs
        )

    def _replace_if_tiled(self, sample: SegDataSample) -> None:
        """Replace the sample's prediction with a tiled one, if `predict` would tile its image."""
        stores_tiling = self.defaults.tile or self.defaults.resolution
        with open_image(sample.img_path, self.evaluator.dataset_meta.get("bands")) as image:
            is_benchmark_photo = self.is_benchmark and not image.raster.is_scene
            max_whole_side = _MAX_BENCHMARK_SIDE if is_benchmark_photo else MAX_CHIP_SIDE
            # Rule out most images by their size, because `plan_tiles` needs a second model loaded.
            is_never_tiled = max(image.shape) <= max_whole_side and not stores_tiling
            if is_never_tiled or not self.load_backend:
                return
            backend = self.load_backend()
            if not plan_tiles(backend, image, Tiling()).tile:
                return
            probability = torch.from_numpy(np.nan_to_num(predict_array(backend, image, Tiling())))
        # With one channel, mmseg's `seg_logits` are probabilities.
        sample.seg_logits = PixelData(data=probability[None])
        sample.pred_sem_seg = PixelData(data=probability[None].gt(0.5).long())

"""Draws what a model makes of each test image."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from mmseg.structures import SegDataSample

from mmrsod.engine.feature_maps import FeatureRecorder
from mmrsod.engine.wrappers import unwrap
from mmrsod.imaging.maps import to_map, write_png
from mmrsod.imaging.truth import load_pair
from mmrsod.utils.errors import UserError
from mmrsod.visualization.error_map import draw_error_map
from mmrsod.visualization.panels import Panel, colour_heat, draw_panels


@HOOKS.register_module()
class SODPictureHook(Hook):
    """Writes `STEM.png`: image, mask, map and error map, and a row for each of `features`.

    Args:
        draw: Off until `show_dir` of `test` turns it on.
        out_dir: By default the visualizer's `save_dir`, which mmseg's `test.py --show-dir` sets,
            or else the run's log folder.
        features: Modules, by their dotted names, whose inputs and outputs to draw.
        show, wait_time: Passed by mmseg's `test.py --show`, which is refused.
    """

    def __init__(
        self,
        draw: bool = False,
        out_dir: str | None = None,
        features: Sequence[str] = (),
        show: bool = False,
        wait_time: float = 0,
    ) -> None:
        if show:
            raise UserError(
                "SODPictureHook opens no windows. Give it a folder to draw in.", "show_dir"
            )
        self.draw, self.out_dir = draw, out_dir
        self.features = [features] if isinstance(features, str) else features

    def before_test(self, runner: Runner) -> None:
        model = unwrap(runner.model)
        if self.features and model.test_cfg.get("mode") == "slide":
            raise UserError("Feature maps need the whole image. Set model.test_cfg.mode=whole.")
        self._recorder = FeatureRecorder(model, self.features if self.draw else ())

    def before_test_iter(self, runner: Runner, batch_idx: int, data_batch: dict[str, Any]) -> None:
        if self.draw:
            self._recorder.start(data_batch["inputs"][0].shape[1:])

    def after_test_iter(
        self, runner: Runner, batch_idx: int, data_batch: object, outputs: Sequence[SegDataSample]
    ) -> None:
        if not self.draw:
            return
        save_dir = (runner.cfg.get("visualizer") or {}).get("save_dir")
        folder = Path(self.out_dir or save_dir or Path(runner.log_dir, "pictures")).expanduser()
        bands = getattr(runner.test_dataloader.dataset, "bands", None)
        for index, sample in enumerate(outputs):
            saliency = to_map(sample.seg_logits.data.float().cpu().numpy(), sample.img_path)
            pixels, (mask, valid) = load_pair(sample.img_path, sample.seg_map_path, bands)
            saliency[~pixels.valid] = 0
            overview = [
                ("image", pixels.rgb),
                ("mask", mask * np.uint8(255)),
                ("map", saliency),
                ("red: false, blue: missed", draw_error_map(saliency, mask, valid)),
            ]
            features = [self._feature_row(name, index, len(outputs)) for name in self.features]
            metainfo = runner.test_dataloader.dataset.metainfo
            inputs = sample.img_path, sample.seg_map_path
            write_png(draw_panels([overview, *features]), folder, inputs, metainfo)

    def _feature_row(self, name: str, index: int, batch_size: int) -> list[Panel]:
        row = [
            (f"{when} {name}", colour_heat(heat[index].numpy()))
            for when, heat in self._recorder.maps.get(name, ())
            if len(heat) == batch_size
        ]
        if not row:
            raise UserError(
                f"No feature map passes {name} at test time. Name a module around or in it."
            )
        return row

    def after_test(self, runner: Runner) -> None:
        self._recorder.close()

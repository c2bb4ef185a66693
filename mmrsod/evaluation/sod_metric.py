"""The eight saliency metrics as an mmengine metric."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mmengine.evaluator import BaseMetric
from mmseg.registry import METRICS

from mmrsod.imaging.maps import to_map, write_png
from mmrsod.imaging.masks import load_pair
from mmrsod.scoring import PROTOCOLS, score_map, summarise
from mmrsod.scoring.score import NothingToScoreError
from mmrsod.utils.errors import UserError, check_choice
from mmrsod.utils.run_log import log_to_terminal


@METRICS.register_module()
class SODMetric(BaseMetric):
    """Computes S-measure, MAE, and the maximum, mean and adaptive F- and E-measure.

    It scores the 8-bit maps that it can also write, against the mask files at their own size, so
    `mmrsod eval` gives the same results for those maps.

    Args:
        protocol: `matlab`, as in most published tables, or `pysod`, as in PySODMetrics.
        size: Resize the map and the mask to `size` x `size` first.
        also: More settings to report, as `dict(LABEL=dict(protocol=..., size=...))`. Their metrics
            are named `LABEL/S` and so on.
        output_dir: A folder to write the maps to, as `STEM.png`.
        keep_results: Unused; mmseg's `test.py --out` passes it.
        collect_device: `gpu` gathers over the process group, on CPUs too, and needs no shared disk.
        prefix: A prefix for the metrics' names, as for any mmengine metric.
    """

    def __init__(
        self,
        protocol: str = "matlab",
        size: int | None = None,
        also: dict[str, dict[str, Any]] | None = None,
        output_dir: str | None = None,
        keep_results: bool = False,
        collect_device: str = "gpu",
        prefix: str | None = None,
    ) -> None:
        self.default_prefix = ""  # mmengine warns about None
        super().__init__(collect_device, prefix)
        self.settings: dict[str, dict[str, Any]] = {"": dict(protocol=protocol, size=size)}
        for label, setting in (also or {}).items():
            self.settings[f"{label}/"] = dict(protocol=protocol, size=size) | dict(setting)
        for setting in self.settings.values():
            check_choice("protocol", setting["protocol"], PROTOCOLS)
        self.output_dir = output_dir

    def process(self, data_batch: object, data_samples: Sequence[dict[str, Any]]) -> None:
        """Score a batch of predictions, and write their maps if there is an `output_dir`."""
        for sample in data_samples:
            image_file, mask_file = sample["img_path"], sample["seg_map_path"]
            saliency = to_map(sample["seg_logits"]["data"].float().cpu().numpy(), image_file)
            metainfo = self.dataset_meta or {}
            pixels, (mask, valid) = load_pair(image_file, mask_file, metainfo.get("bands"))
            if mask.shape != saliency.shape:
                raise UserError(
                    f"The map of {image_file} differs in size from its mask. Check the pipeline."
                )
            saliency[~pixels.valid] = 0
            if self.output_dir is not None:
                folder = Path(self.output_dir).expanduser()
                write_png(saliency, folder, (image_file, mask_file), metainfo)
            # One result per image, so that mmengine can drop the samples that pad the ranks.
            scores = {}
            for label, setting in self.settings.items():
                with suppress(NothingToScoreError):
                    scores[label] = score_map(saliency, mask, valid=valid, **setting)
            self.results.append(scores)

    def compute_metrics(self, results: list[dict[str, Any]]) -> dict[str, float]:
        """Average the images' scores for each setting, and print them as a table."""
        metrics: dict[str, float] = {}
        for label, setting in self.settings.items():
            scores = [result[label] for result in results if label in result]
            summary = summarise(scores)
            metrics |= {label + name: value for name, value in summary.items()}
            size = setting["size"]
            at_size = f"{size} x {size}" if size else "their own size"
            heading = f"{len(scores)} images at {at_size}, {setting['protocol']} protocol"
            if label:
                heading = f"{label.removesuffix('/')} setting: {heading}"
            if left_out := len(results) - len(scores):
                heading += f"; {left_out} more hold only nodata"
            names = "".join(f"{name:>8}" for name in summary)
            values = "".join(f"{value:8.4f}" for value in summary.values())
            log_to_terminal(f"{heading}\n{names}\n{values}")
        return metrics

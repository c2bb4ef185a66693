"""Draws each test image with its mask, its predicted map and, optionally, feature maps."""

import difflib
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from mmrsod.engine.wrappers import unwrap
from mmrsod.imaging.maps import to_map, write_png
from mmrsod.imaging.masks import load_pair
from mmrsod.utils.errors import UserError
from mmrsod.visualization.drawing import Panel, draw_error_map, draw_heatmap, draw_panels


@HOOKS.register_module()
class SODPictureHook(Hook):
    """Writes `STEM.png`: image, mask, map and error map, and a row for each of `features`.

    Args:
        draw: Whether to draw anything. The `show_dir` of `mmrsod.test` turns it on.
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
        """Return the heat maps of one module for one image of the batch."""
        row = [
            (f"{when} {name}", draw_heatmap(heat[index].numpy()))
            for when, heat in self._recorder.maps.get(name, ())
            if len(heat) == batch_size
        ]
        if not row:
            raise UserError(
                f"{name} handles no feature map at test time. Name its parent or a submodule."
            )
        return row

    def after_test(self, runner: Runner) -> None:
        self._recorder.close()


def _nested_tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _nested_tensors(part)


def heat_map(x: Tensor, aspect: float) -> Tensor | None:
    """Return the mean magnitude over the channels as N x H x W, or None if `x` is no feature map.

    `aspect` is the image's height divided by its width. It tells N x C x H x W from the
    N x H x W x C and N x HW x C inside transformers.
    """
    x = x.detach().float().abs()
    if x.ndim == 3:
        height = max(round(math.sqrt(x.shape[1] * aspect)), 1)
        return None if x.shape[1] % height else x.mean(2).unflatten(1, (height, -1))
    if x.ndim != 4 or x[0].numel() == 1:
        return None
    error_as_nchw = abs(math.log(x.shape[2] / x.shape[3] / aspect))
    error_as_nhwc = abs(math.log(x.shape[1] / x.shape[2] / aspect))
    return x.mean(1 if error_as_nchw <= error_as_nhwc else 3)


class FeatureRecorder:
    """Records the inputs and outputs of named modules, as one heat map for each tensor.

    After a forward pass, `maps[name]` holds pairs of `before` or `after` and a heat map.
    """

    def __init__(self, model: nn.Module, names: Sequence[str]) -> None:
        modules = dict(model.named_modules())
        for name in names:
            if name not in modules:
                top = [known for known in modules if known and known.count(".") < 2]
                close = difflib.get_close_matches(name, modules)
                raise UserError(
                    f"The model has no module {name}. Try {', '.join(dict.fromkeys(close + top))}."
                )
        self.maps: dict[str, list[tuple[str, Tensor]]] = {}
        self._names = {modules[name]: name for name in names}
        self._aspect = 1.0
        self._finished: set[str] = set()
        self._handles = [module.register_forward_pre_hook(self._before) for module in self._names]
        self._handles += [module.register_forward_hook(self._after) for module in self._names]

    def start(self, input_size: Sequence[int]) -> None:
        """Start a new batch. Only a module's first call is recorded, which in TTA is unflipped."""
        self._aspect = input_size[0] / input_size[1]
        self.maps, self._finished = {}, set()

    def close(self) -> None:
        """Remove the recorder from the model."""
        for handle in self._handles:
            handle.remove()

    def _before(self, module: nn.Module, args: tuple[Any, ...]) -> None:
        inputs = list(_nested_tensors(args))
        # A neck is handed every slot, but reads only these.
        slots = getattr(module, "in_index", range(len(inputs)))
        slots = [slots] if isinstance(slots, int) else slots
        self._record(module, "before", [inputs[slot] for slot in slots])

    def _after(self, module: nn.Module, args: tuple[Any, ...], output: Any) -> None:
        passed_on = {id(tensor) for tensor in _nested_tensors(args)}
        outputs = list(_nested_tensors(output))
        new_outputs = [tensor for tensor in outputs if id(tensor) not in passed_on]
        self._record(module, "after", new_outputs or outputs)
        self._finished.add(self._names[module])

    def _record(self, module: nn.Module, when: str, tensors: list[Tensor]) -> None:
        if self._names[module] not in self._finished:
            heats = [heat_map(tensor, self._aspect) for tensor in tensors]
            maps = self.maps.setdefault(self._names[module], [])
            maps += [(when, heat.cpu()) for heat in heats if heat is not None]

"""A segmentor around any `nn.Module` that turns a batch of images into one map or several."""

import re
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from mmengine.config import ConfigDict
from mmengine.model import BaseModule
from mmseg.models import BaseSegmentor, EncoderDecoder
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from mmrsod.models.decode_heads.base_head import BaseSaliencyHead, weight_losses
from mmrsod.models.layers import Config, resize_to
from mmrsod.models.network_outputs import (
    LOGITS,
    PROBABILITIES,
    Float32Sigmoids,
    NetworkMap,
    OutputTracer,
    best_copy,
    is_final,
    output_tensors,
    to_logits,
)
from mmrsod.utils.errors import UserError, check_choice, first_line
from mmrsod.utils.run_log import warn

_DEFAULT_LOSSES = (dict(type="BCELoss"), dict(type="SoftIoULoss", smooth=1.0))
_MAIN_KEYS = ("out", "output", "pred", "logits", "sal", "saliency", "main", "final")
_EDGE_KEY = re.compile("edge|boundar|contour", re.IGNORECASE)


@MODELS.register_module()
class ModuleSegmentor(EncoderDecoder):
    """Trains and runs an author's network, unchanged, as an mmseg segmentor.

    The network takes N x 3 x H x W images. It returns a map of any size, N x 1 x h x w or
    N x h x w, or several in tuples, lists and dicts. Other outputs, such as features, are ignored.
    A map that is returned twice, such as logits and their sigmoid, counts once.

    Args:
        module: The network's dotted name as `type`, and the arguments of its constructor.
        output: Which output is the saliency map: its index among the returned tensors, or its key.
            By default the first map, if the others are side outputs of earlier layers. A network
            that returns only one map in eval mode needs no other value for that mode.
        output_type: `logits` or `probabilities`. It is needed only for a map that comes from
            neither a convolution nor a sigmoid.
        side_weights: The loss weights of the other maps, in order, or one weight for all. By
            default 1, and 0 for a map whose key says that it is an edge.
        loss_decode: One loss or several, for each map; by default cross entropy plus IoU.
        data_preprocessor: Changes to the default, which gives RGB with ImageNet's normalisation.
        sampler, threshold, align_corners: As for mmseg's `BaseDecodeHead`.
        train_cfg, test_cfg: As for mmseg's `EncoderDecoder`; by default the whole image is tested.
    """

    # An author's code may share a convolution between blocks, or read its output before its norm.
    can_fold_batch_norms = False

    def __init__(
        self,
        module: Config,
        output: int | str | None = None,
        output_type: str | None = None,
        side_weights: float | Sequence[float] | None = None,
        loss_decode: Config | Sequence[Config] | None = None,
        data_preprocessor: Config | None = None,
        sampler: Config | None = None,
        threshold: float = 0.5,
        align_corners: bool = False,
        train_cfg: Config | None = None,
        test_cfg: Config | None = None,
    ) -> None:
        check_choice("model.output_type", output_type, (LOGITS, PROBABILITIES, None))
        # Not `EncoderDecoder`'s constructor, which builds a backbone and a head from configs.
        BaseSegmentor.__init__(self, MODELS.build(complete_preprocessor(data_preprocessor)))
        # Not `backbone`, to which our schedules give a lower learning rate.
        self.network = _build_network(module)
        self.decode_head = BaseSaliencyHead(
            in_channels=[1],
            loss_decode=loss_decode or list(_DEFAULT_LOSSES),
            sampler=sampler,
            threshold=threshold,
            align_corners=align_corners,
            init_cfg=None,
        )
        del self.decode_head.conv_seg  # the head only computes the losses
        self.align_corners, self.num_classes, self.out_channels = align_corners, 2, 1
        self.train_cfg = train_cfg
        self.test_cfg = ConfigDict({"mode": "whole", **(test_cfg or {})})
        self.output, self.output_type, self.side_weights = output, output_type, side_weights
        # The maps in use with their loss weights, the saliency map first, by `self.training`.
        self._maps: dict[bool, list[tuple[NetworkMap, float]]] = {}

    @property
    def backbone(self) -> nn.Module:
        """The network, under the name that mmseg's methods use."""
        return self.network

    def init_weights(self) -> None:
        """Keep the weights from the network's constructor, unless it is one of OpenMMLab's.

        mmengine would call any method named `init_weights`, and so reset a pretrained encoder.
        """
        if isinstance(self.network, BaseModule):
            super().init_weights()

    def loss(self, inputs: Tensor, data_samples: Sequence[SegDataSample]) -> dict[str, Tensor]:
        """Return the losses of the saliency map and of the side outputs, by name."""
        tensors = self._run_network(inputs)
        losses: dict[str, Tensor] = {}
        for index, (source, weight) in enumerate(self._maps[self.training]):
            if weight:
                logits = to_logits(tensors[source.position], source, self.output_type)
                map_losses = self.decode_head.loss_by_feat(logits, data_samples)
                losses |= weight_losses(map_losses, weight, f"side{index}" if index else "decode")
        return losses

    def encode_decode(self, inputs: Tensor, batch_img_metas: list[dict[str, Any]]) -> Tensor:
        """Return the saliency map's logits at the size of the inputs."""
        return resize_to(self._forward(inputs), inputs.shape[2:], self.align_corners)

    def _forward(self, inputs: Tensor, data_samples: object = None) -> Tensor:
        tensors = self._run_network(inputs)
        source, _ = self._maps[self.training][0]
        return to_logits(tensors[source.position], source, self.output_type)

    def _run_network(self, inputs: Tensor) -> list[Tensor]:
        """Return the network's output tensors. The first call in each mode also finds the maps."""
        is_mixed = self.training and torch.is_autocast_enabled(inputs.device.type)
        with Float32Sigmoids() if is_mixed else nullcontext():
            if self.training in self._maps:
                return output_tensors(self.extract_feat(inputs))  # which `--compile` replaces
            try:
                with OutputTracer() as tracer:
                    outputs = self.network(inputs)
            except torch.OutOfMemoryError:
                raise
            except (RuntimeError, TypeError, AssertionError) as error:
                raise UserError(
                    f"{type(self.network).__name__} fails on images of shape {tuple(inputs.shape)} "
                    f"({first_line(error)}). Its forward must take the images alone. If it needs "
                    "another size, set input_size."
                ) from error
        tensors = output_tensors(outputs)
        if not (maps := tracer.find_maps(outputs, inputs)):
            raise UserError(
                f"{type(self.network).__name__} returns no one-channel map, N x 1 x H x W or "
                f"N x H x W, but tensors of shapes {[tuple(one.shape) for one in tensors]}. "
                "Write a subclass whose forward returns the saliency channel."
            )
        self._maps[self.training] = self._choose_maps(maps, len(tensors))
        return tensors

    def _choose_maps(self, maps: list[NetworkMap], count: int) -> list[tuple[NetworkMap, float]]:
        """Return the saliency map and, in training, the side outputs, each with its loss weight."""
        distinct = list({one.origin: best_copy(one, maps) for one in maps}.values())
        chosen = self._saliency_map(maps, distinct, count)
        main = best_copy(chosen, maps)
        is_contradicted = self.output_type not in (None, main.output_type, chosen.output_type)
        if chosen.output_type and is_contradicted:
            raise UserError(
                f"model.output_type is {self.output_type!r}, but the network's {chosen} holds "
                f"{chosen.output_type}. Remove output_type, or set model.output."
            )
        if not self.training:
            return [(main, 1.0)]
        sides = [one for one in distinct if one.origin is not main.origin]
        return [(main, 1.0), *zip(sides, self._side_weights(sides), strict=True)]

    def _saliency_map(
        self, maps: list[NetworkMap], distinct: list[NetworkMap], count: int
    ) -> NetworkMap:
        """Return the map that `output` names among `count` tensors, or else the default one."""
        if self.output is None:
            found = [one for one in maps if one.path and one.path[-1] in _MAIN_KEYS]
            if not found and not any(isinstance(key, str) for key in maps[0].path):
                found = maps
            if found and not is_final(found[0], found):
                found = []
            problem = "It is not clear which output of the network is the saliency map"
        else:
            found = [
                one
                for one in maps
                if self.output in (one.position, one.position - count)
                or (isinstance(self.output, str) and self.output in one.path)
            ]
            problem = f"model.output={self.output!r} is not one of the network's maps"
        if not found and len(distinct) == 1 and (self.output is None or not self.training):
            found = maps
        if not found:
            listed = "; ".join(f"{one}, {one.size[0]} x {one.size[1]}" for one in maps)
            raise UserError(f"{problem}. Set model.output to an index or a key of: {listed}.")
        return found[0]

    def _side_weights(self, sides: list[NetworkMap]) -> list[float]:
        weights = self.side_weights
        if weights is None:
            weights = [0.0 if _EDGE_KEY.search(str(one.path)) else 1.0 for one in sides]
            if trained := [str(one) for one, weight in zip(sides, weights, strict=True) if weight]:
                warn(
                    f"These side outputs of the network also learn the mask: {', '.join(trained)}. "
                    "If one is an edge map, give it 0 in model.side_weights."
                )
        elif not isinstance(weights, Sequence):
            weights = [weights] * len(sides)
        if len(weights) != len(sides) or any(weight < 0 for weight in weights):
            raise UserError(
                f"model.side_weights is {self.side_weights}, but needs a weight of 0 or more for "
                f"each of the network's other maps: {', '.join(map(str, sides)) or 'it has none'}."
            )
        return list(weights)


def complete_preprocessor(settings: Config | None) -> Config:
    """Return a data preprocessor's config, with ImageNet's values where `settings` has none."""
    settings = dict(settings or {})
    if settings.setdefault("type", "SegDataPreProcessor") != "SegDataPreProcessor":
        return settings
    settings.setdefault("mean", [123.675, 116.28, 103.53])
    settings.setdefault("std", [58.395, 57.12, 57.375])
    settings.setdefault("bgr_to_rgb", not settings.get("rgb_to_bgr"))
    if settings.get("size") is None:
        settings.setdefault("size_divisor", 1)
    if settings["std"] and max(settings["std"]) < 1:
        raise UserError(
            f"The data preprocessor has std={settings['std']}, but works on values from 0 to 255. "
            "Multiply torchvision's mean and std by 255."
        )
    return settings


def _build_network(settings: Config) -> nn.Module:
    """Call the class that `type` names. `ModelSpec.check` guards the settings from a file."""
    if not (isinstance(settings, Mapping) and "type" in settings):
        raise UserError('model.module must be like dict(type="their_net.Net", width=8).')
    arguments = ConfigDict(settings).to_dict()
    name = arguments.pop("type")
    build = name if callable(name) else MODELS.module_dict.get(name) or MODELS.get(name)
    if not callable(build):
        raise UserError(
            f"The network {name!r} was not found. Write it as MODULE.CLASS, such as "
            "their_net.Net, and list that module in custom_imports."
        )
    try:
        network = build(**arguments)
    except Exception as error:  # the author's code can fail in any way
        reason = f"{type(error).__name__}: {first_line(error)}"
        raise UserError(f"{name} cannot be built from model.module ({reason}).") from error
    if not isinstance(network, nn.Module):
        raise UserError(f"{name} gives a {type(network).__name__}, which is not an nn.Module.")
    return network

"""Any timm feature pyramid or plain ViT as an mmseg backbone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import timm
import torch
from mmengine.logging import print_log
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from timm.layers import PatchEmbed, set_fused_attn, to_2tuple, use_fused_attn
from timm.models import (
    EfficientNetFeatures,
    FeatureListNet,
    MobileNetV3Features,
    is_model_in_modules,
)
from torch import Tensor, nn

from mmrsod.formats.adapters import adapters_of
from mmrsod.models.backbones.adapters import add_adapters
from mmrsod.models.backbones.depthwise import speed_up_depthwise
from mmrsod.models.backbones.freezing import freeze_first_levels, frozen_modules
from mmrsod.models.backbones.renormalize import Renormalize, differs_from_imagenet
from mmrsod.models.backbones.timm_weights import fetch_weights
from mmrsod.models.layers import resize_to
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.run_log import warn
from mmrsod.zoo import BACKBONES, backbone_weights

_COARSEST_STRIDE = 32
_PROBE_SIDE = 64


@contextmanager
def _experimental_fused_attention() -> Iterator[None]:
    """timm fuses Swin's attention only under this setting, which layers read as they are built."""
    is_default = use_fused_attn() and not use_fused_attn(experimental=True)
    if is_default:
        set_fused_attn(experimental=True)
    try:
        yield
    finally:
        if is_default:
            set_fused_attn()


@MODELS.register_module()
class TimmEncoder(BaseModule):
    """Returns N x C x H x W maps, finest first, whatever layout the timm model works in.

    A plain ViT takes any size: its position table is interpolated, and the image is resized to
    whole patches, since padding would shift the maps against the mask.

    Args:
        model_name: A timm name, best with its weight tag, as in `resnet50.tv_in1k`.
        pretrained: True fetches the named weights from huggingface.co; a path reads them from
            that file; a name in `mmrsod.zoo.BACKBONES` uses that pinned file; False starts at
            random. Only `init_weights` loads, so tests fetch nothing.
        out_indices: Which of timm's levels to return. By default all of a pyramid's, or a plain
            ViT's last three blocks.
        with_stem: Put the stem's output first. It gives a four-stage transformer the five levels
            that a CNN's pyramid has already.
        frozen_levels: Keep the weights and statistics that make the first few levels as they
            are. Their maps are the largest, so a CPU saves much of a step.
        renormalize: Where the tag's weights were trained with another mean and std than
            ImageNet's, convert the input from ImageNet's to theirs. Set it to False if the data
            preprocessor has the tag's own already.
        adapter_rank: Above 0, freeze the pretrained matrices and train low-rank adapters (LoRA)
            of this rank on the linear layers after `frozen_levels`, with their biases and norms.
            `export` and `predict` merge the adapters into plain weights.
        timm_args: Passed to `timm.create_model`, such as `drop_path_rate`.
    """

    is_init: bool
    # Convolutions keep their input's memory format, and are faster in this one.
    memory_format = torch.channels_last

    def __init__(
        self,
        model_name: str,
        pretrained: bool | str = True,
        out_indices: Sequence[int] | None = None,
        with_stem: bool = False,
        frozen_levels: int = 0,
        renormalize: bool = True,
        init_cfg: None = None,
        adapter_rank: int = 0,
        **timm_args: Any,
    ) -> None:
        super().__init__()
        if init_cfg is not None:
            raise UserError("TimmEncoder takes its weights from pretrained=FILE, not init_cfg.")
        if not timm.is_model(model_name):
            raise UserError(f"timm has no model {model_name!r}. See timm.list_models().")
        self._is_swin = model_name.startswith("swin")
        if self._is_swin:
            timm_args.setdefault("strict_img_size", False)
        if out_indices is not None:
            timm_args["out_indices"] = tuple(out_indices)
        self.model_name, self.pretrained, self.timm_args = model_name, pretrained, timm_args

        self.net = self._create()
        if isinstance(self.net, EfficientNetFeatures | MobileNetV3Features):
            # These families have a wrapper of their own, which cannot be walked stage by stage.
            timm_args["feature_cfg"] = dict(flatten_sequential=True)
            self.net = self._create()
        self._cell = self._allow_any_size()
        for layer in self.net.modules():
            if isinstance(layer, PatchEmbed):
                # Or it refuses sizes that its patches do not divide. Swin has no argument for this.
                layer.dynamic_img_pad = True  # type: ignore[misc]
        speed_up_depthwise(self.net)
        mean, std = self.net.pretrained_cfg["mean"], self.net.pretrained_cfg["std"]
        is_rgb = timm_args.get("in_chans", len(mean)) == len(mean) == 3
        is_needed = renormalize and is_rgb and differs_from_imagenet(mean, std)
        self.renormalize = Renormalize(mean, std) if is_needed else None
        self.out_channels: list[int] = list(self.net.feature_info.channels())
        is_nhwc = getattr(self.net, "output_fmt", None) == "NHWC"
        self._is_nhwc = [is_nhwc] * len(self.out_channels)
        self.stages = self._split_stages()
        if with_stem:
            self._split_off_stem()
        self._frozen = self._freeze(frozen_levels)
        if adapter_rank and not (adapter_rank > 0 and add_adapters(self.net, adapter_rank)):
            raise UserError(
                f"adapter_rank={adapter_rank} gives {model_name} no adapter. Adapters need a "
                "positive rank, and linear layers after the frozen levels, as a transformer has."
            )
        self.train()

    def train(self, mode: bool = True) -> "TimmEncoder":
        super().train(mode)
        for module in self._frozen:
            module.eval()
        return self

    def _allow_any_size(self) -> tuple[int, int] | None:
        """Return the height and width of which the input's must be multiples, if any."""
        if is_model_in_modules(self.model_name, ["hieradet_sam2"]):
            return _COARSEST_STRIDE, _COARSEST_STRIDE
        vit = getattr(self.net, "model", None)
        if getattr(vit, "dynamic_img_size", True) or "dynamic_img_size" in self.timm_args:
            return None
        self.timm_args["dynamic_img_size"] = True
        self.net = self._create()
        return to_2tuple(self.net.model.patch_embed.feat_ratio(as_scalar=False))

    def _built_size(self) -> tuple[int, int]:
        return to_2tuple(
            self.timm_args.get("img_size") or self.net.pretrained_cfg["input_size"][1:]
        )

    def _freeze(self, levels: int) -> list[nn.Module]:
        """Return the modules that stay in evaluation mode."""
        if levels > len(self.out_channels):
            raise UserError(
                f"At most {len(self.out_channels)} levels of {self.model_name} can be frozen."
            )
        if self.stages or not levels:
            chain = [self.net[name] for stage in self.stages[:levels] for name in stage]
            return [layer.requires_grad_(False) for layer in chain]
        if levels == len(self.out_channels):
            return [self.net.requires_grad_(False)]
        size = self._in_whole_cells((_PROBE_SIDE,) * 2) if self._cell else self._built_size()
        freeze_first_levels(self.net, levels, (self.timm_args.get("in_chans", 3), *size))
        return frozen_modules(self.net)

    def _in_whole_cells(self, size: Sequence[int]) -> list[int]:
        pairs = zip(size, self._cell or (1, 1), strict=True)
        return [max((side + cell // 2) // cell, 1) * cell for side, cell in pairs]

    def _create(self, **weights: Any) -> Any:
        with _experimental_fused_attention() if self._is_swin else nullcontext():
            return timm.create_model(
                self.model_name, features_only=True, **self.timm_args, **weights
            )

    def _split_stages(self) -> list[list[str]]:
        """Name the layers that lead up to each level; none if timm's wrapper is not a chain."""
        if not isinstance(self.net, FeatureListNet):
            return []
        stages: list[list[str]] = [[]]
        for name in self.net:
            stages[-1].append(name)
            if name in self.net.return_layers:
                stages.append([])
        return stages[:-1]

    def _split_off_stem(self) -> None:
        if not self.stages or len(self.stages[0]) < 2:
            raise UserError(f"{self.model_name} has no separate stem. Set with_stem=False.")
        self.stages[:1] = [self.stages[0][:-1], self.stages[0][-1:]]
        # timm does not record a stem's width or layout, so look at what it makes of a 2:5 image.
        stem = nn.Sequential(*(self.net[name] for name in self.stages[0]))
        with torch.no_grad():
            _, first, second, third = stem.eval()(torch.zeros(1, 3, 64, 160)).shape
        stem.train()
        is_nhwc = 5 * first == 2 * second
        self._is_nhwc.insert(0, is_nhwc)
        self.out_channels.insert(0, third if is_nhwc else first)

    def init_weights(self) -> None:
        if self.pretrained and not self.is_init:
            source = None if self.pretrained is True else str(self.pretrained)
            adapters = adapters_of(self.net.state_dict())
            self.net.load_state_dict(self._pretrained_weights(source) | adapters)
            print_log(f"Loaded {self.model_name} from {source or 'huggingface.co'}", "current")
            if self.renormalize:
                self.renormalize.start()
                warn(
                    f"Converting its input from ImageNet's mean and std to {self.renormalize.mean} "
                    f"and {self.renormalize.std}. If data_preprocessor has those already, give "
                    "the TimmEncoder renormalize=False."
                )
        self.is_init = True

    def _pretrained_weights(self, source: str | None) -> dict[str, Tensor]:
        if source in BACKBONES:
            return {name: torch.from_numpy(x) for name, x in backbone_weights(source).items()}
        return fetch_weights(self._create, self.model_name, source)

    def prepare_for_graph(self, height: int, width: int) -> None:
        """Interpolate a ViT's position table once. OpenVINO would do it without antialiasing."""
        if self._cell and self.timm_args.get("dynamic_img_size"):
            self.net.model.set_input_size(img_size=tuple(self._in_whole_cells((height, width))))

    def forward_stage(self, index: int, x: Tensor) -> Tensor:
        """Turn level `index - 1` (the image, for 0) into level `index`."""
        if not self.stages:
            raise UserError(f"timm's {self.model_name} cannot be run stage by stage. Use another.")
        if index == 0 and self.renormalize:
            x = self.renormalize(x)
        x = x.contiguous(memory_format=self.memory_format)
        if index > 0 and self._is_nhwc[index - 1]:
            x = x.permute(0, 2, 3, 1)
        for name in self.stages[index]:
            x = self.net[name](x)
        return x.permute(0, 3, 1, 2) if self._is_nhwc[index] else x

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        try:
            return self._forward_by_stage(x) if self.stages else self._forward_whole(x)
        except (AssertionError, RuntimeError) as error:
            if self._takes_size(*x.shape[2:]) or isinstance(error, torch.OutOfMemoryError):
                raise
            raise UserError(
                f"{self.model_name} is built for one size, {self._built_size()}, and fails on "
                f"{tuple(x.shape[2:])} ({first_line(error)}). Train it at one input_size that "
                f'{_COARSEST_STRIDE} divides, and give the TimmEncoder img_size="input_size".'
            ) from error

    def _takes_size(self, height: int, width: int) -> bool:
        if self._cell or self._is_swin or not self.net.pretrained_cfg.get("fixed_input_size"):
            return True
        is_divisible = height % _COARSEST_STRIDE == width % _COARSEST_STRIDE == 0
        return is_divisible and (height, width) == self._built_size()

    def _forward_by_stage(self, x: Tensor) -> tuple[Tensor, ...]:
        features = []
        for index in range(len(self.stages)):
            x = self.forward_stage(index, x)
            features.append(x)
        return tuple(features)

    def _forward_whole(self, x: Tensor) -> tuple[Tensor, ...]:
        x = self.renormalize(x) if self.renormalize else x
        features = self.net(resize_to(x, self._in_whole_cells(x.shape[2:])))
        return tuple(f.permute(0, 3, 1, 2) if self._is_nhwc[0] else f for f in features)

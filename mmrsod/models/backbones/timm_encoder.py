"""Wraps any timm feature pyramid or plain ViT as an mmseg backbone."""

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
from mmrsod.models.backbones.pretrained import (
    Renormalize,
    differs_from_imagenet,
    load_timm_weights,
)
from mmrsod.models.layers import resize_to
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.run_log import warn
from mmrsod.zoo import BACKBONES, backbone_weights

_MAX_STRIDE = 32
_PROBE_SIDE = 64  # of the blank images that show how a model is wired


@MODELS.register_module()
class TimmEncoder(BaseModule):
    """A timm model as a backbone. It returns N x C x H x W feature maps, called levels.

    A plain ViT takes any input size: its position embedding is interpolated, and the image is
    resized to a whole number of patches. Padding would shift the maps against the mask.

    Args:
        model_name: A timm name, preferably with its weight tag, as in `resnet50.tv_in1k`.
        pretrained: True downloads the named weights from huggingface.co; a path reads them from
            that file; a name in `mmrsod.zoo.BACKBONES` uses that pinned file; False starts at
            random. Only `init_weights` loads them, so testing and predicting download nothing.
        out_indices: Which of timm's levels to return. By default all levels of a pyramid, or the
            last three blocks of a plain ViT.
        with_stem: Also return the stem's output, as the first level. This gives a four-stage
            transformer the five levels that a CNN has.
        frozen_levels: Freeze the weights and norm statistics that produce this many levels, from
            the first. Their maps are the largest, so this saves much of a training step on a CPU.
        renormalize: If the pretrained weights expect another mean and std than ImageNet's,
            convert the input from ImageNet's to theirs. Set it to False if the data preprocessor
            already uses theirs.
        init_cfg: Not supported; use `pretrained`.
        adapter_rank: Above 0, freeze the pretrained matrices and train low-rank adapters (LoRA)
            of this rank on the linear layers after `frozen_levels`, with their biases and norms.
            `export` and `predict` merge the adapters into plain weights.
        **timm_args: Passed to `timm.create_model`, such as `drop_path_rate`.

    Attributes:
        net: timm's `features_only` model.
        out_channels: The width of each level.
        stages: For each level, the names of the layers in `net` that produce it from the previous
            level. It is empty if `net` is not a plain sequence of layers, as for a ViT.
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
        self.model_name = model_name
        self.pretrained = pretrained
        self.timm_args = timm_args
        if out_indices is not None:
            self.timm_args["out_indices"] = tuple(out_indices)
        self._is_swin = model_name.startswith("swin")

        self.net = self._build_net()
        self._size_multiple = self._find_size_multiple()
        self.renormalize = self._build_renormalize() if renormalize else None
        self.out_channels: list[int] = list(self.net.feature_info.channels())
        self._is_nhwc = [getattr(self.net, "output_fmt", None) == "NHWC"] * len(self.out_channels)
        self.stages = _split_into_stages(self.net)
        if with_stem:
            self._add_stem_level()
        self._frozen_modules = self._freeze(frozen_levels)
        if adapter_rank:
            self._add_adapters(adapter_rank)
        self.train()

    def init_weights(self) -> None:
        """Load the pretrained weights, unless they were loaded before."""
        if self.pretrained and not self.is_init:
            self._load_pretrained()
        self.is_init = True

    def train(self, mode: bool = True) -> "TimmEncoder":
        """Set the training mode. Frozen modules stay in evaluation mode."""
        super().train(mode)
        for module in self._frozen_modules:
            module.eval()
        return self

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        """Return the levels for a batch of normalised images, finest first."""
        try:
            return self._forward_by_stage(x) if self.stages else self._forward_whole(x)
        except (AssertionError, RuntimeError) as error:
            if self._supports_size(*x.shape[2:]) or isinstance(error, torch.OutOfMemoryError):
                raise
            raise UserError(
                f"{self.model_name} is built for one size, {self._built_size()}, and fails on "
                f"{tuple(x.shape[2:])} ({first_line(error)}). Train it at one input_size that "
                f'{_MAX_STRIDE} divides, and give the TimmEncoder img_size="input_size".'
            ) from error

    def forward_stage(self, index: int, x: Tensor) -> Tensor:
        """Compute level `index` from the previous level, or level 0 from the image."""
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

    def prepare_for_graph(self, height: int, width: int) -> None:
        """Interpolate a ViT's position embedding to this input size, before an export.

        If that were left to the graph, OpenVINO would do it without antialiasing.
        """
        if self._size_multiple and self.timm_args.get("dynamic_img_size"):
            self.net.model.set_input_size(img_size=self._round_size((height, width)))

    def _forward_by_stage(self, x: Tensor) -> tuple[Tensor, ...]:
        levels = []
        for index in range(len(self.stages)):
            x = self.forward_stage(index, x)
            levels.append(x)
        return tuple(levels)

    def _forward_whole(self, x: Tensor) -> tuple[Tensor, ...]:
        if self.renormalize:
            x = self.renormalize(x)
        levels = self.net(resize_to(x, self._round_size(x.shape[2:])))
        return tuple(level.permute(0, 3, 1, 2) if self._is_nhwc[0] else level for level in levels)

    # Building

    def _create_model(self, **kwargs: Any) -> Any:
        with _experimental_fused_attention() if self._is_swin else nullcontext():
            return timm.create_model(
                self.model_name, features_only=True, **self.timm_args, **kwargs
            )

    def _build_net(self) -> Any:
        """Build the timm model so that, where possible, it runs stage by stage and at any size.

        This adds to `timm_args`, since the pretrained weights must load into the same model.
        Only a built model shows which arguments it needs, so some are built twice.
        """
        if self._is_swin:
            self.timm_args.setdefault("strict_img_size", False)
        net = self._create_model()
        if isinstance(net, EfficientNetFeatures | MobileNetV3Features):
            # These families have a wrapper of their own, which cannot be run stage by stage.
            self.timm_args["feature_cfg"] = dict(flatten_sequential=True)
            net = self._create_model()
        is_fixed_size_vit = not getattr(getattr(net, "model", None), "dynamic_img_size", True)
        self._resizes_to_patches = is_fixed_size_vit and "dynamic_img_size" not in self.timm_args
        if self._resizes_to_patches:
            self.timm_args["dynamic_img_size"] = True
            net = self._create_model()
        for layer in net.modules():
            if isinstance(layer, PatchEmbed):
                # Otherwise sizes must be multiples of the patch size. Swin has no argument for it.
                layer.dynamic_img_pad = True  # type: ignore[misc]
        speed_up_depthwise(net)
        return net

    def _build_renormalize(self) -> Renormalize | None:
        mean, std = self.net.pretrained_cfg["mean"], self.net.pretrained_cfg["std"]
        is_rgb = len(mean) == 3 and self.timm_args.get("in_chans", 3) == 3
        return Renormalize(mean, std) if is_rgb and differs_from_imagenet(mean, std) else None

    def _add_stem_level(self) -> None:
        """Split the first stage before its last layer, so that the stem gives a level too."""
        if not self.stages or len(self.stages[0]) < 2:
            raise UserError(f"{self.model_name} has no separate stem. Set with_stem=False.")
        *stem_names, last_name = self.stages[0]
        self.stages[:1] = [stem_names, [last_name]]
        stem = nn.Sequential(*(self.net[name] for name in stem_names))
        channels, is_nhwc = _probe_output_layout(stem)
        self.out_channels.insert(0, channels)
        self._is_nhwc.insert(0, is_nhwc)

    def _freeze(self, levels: int) -> list[nn.Module]:
        """Freeze the first levels, and return the modules that must stay in evaluation mode."""
        if levels > len(self.out_channels):
            raise UserError(
                f"At most {len(self.out_channels)} levels of {self.model_name} can be frozen."
            )
        if not levels:
            return []
        if self.stages:
            names = [name for stage in self.stages[:levels] for name in stage]
            return [self.net[name].requires_grad_(False) for name in names]
        if levels == len(self.out_channels):
            return [self.net.requires_grad_(False)]
        size = self._built_size()
        if self._size_multiple:  # it takes any size, and a small one is faster
            size = self._round_size((_PROBE_SIDE, _PROBE_SIDE))
        image = torch.zeros(1, self.timm_args.get("in_chans", 3), *size)
        return _freeze_by_gradient(self.net, levels, image)

    def _add_adapters(self, rank: int) -> None:
        count = add_adapters(self.net, rank) if rank > 0 else 0
        if not count:
            raise UserError(
                f"adapter_rank={rank} gives {self.model_name} no adapter. Adapters need a "
                "positive rank, and linear layers after the frozen levels, as a transformer has."
            )

    def _load_pretrained(self) -> None:
        source = None if self.pretrained is True else str(self.pretrained)
        if source in BACKBONES:
            weights = {name: torch.from_numpy(x) for name, x in backbone_weights(source).items()}
        else:
            weights = load_timm_weights(self._create_model, self.model_name, source)
        # The adapters keep their initial values.
        self.net.load_state_dict(weights | adapters_of(self.net.state_dict()))
        print_log(f"Loaded {self.model_name} from {source or 'huggingface.co'}", "current")
        if self.renormalize:
            self.renormalize.enable()
            warn(
                f"Converting its input from ImageNet's mean and std to {self.renormalize.mean} "
                f"and {self.renormalize.std}. If data_preprocessor has those already, give "
                "the TimmEncoder renormalize=False."
            )

    # Input sizes

    def _find_size_multiple(self) -> tuple[int, int] | None:
        """Return the numbers that must divide the input's height and width, if there are any."""
        if is_model_in_modules(self.model_name, ["hieradet_sam2"]):
            return _MAX_STRIDE, _MAX_STRIDE
        if self._resizes_to_patches:
            return to_2tuple(self.net.model.patch_embed.feat_ratio(as_scalar=False))
        return None

    def _round_size(self, size: Sequence[int]) -> tuple[int, int]:
        """Round a height and width to the nearest ones that the model accepts."""
        height, width = (
            max((side + multiple // 2) // multiple, 1) * multiple
            for side, multiple in zip(size, self._size_multiple or (1, 1), strict=True)
        )
        return height, width

    def _built_size(self) -> tuple[int, int]:
        """Return the input size for which timm built the model."""
        default_size = self.net.pretrained_cfg["input_size"][1:]
        return to_2tuple(self.timm_args.get("img_size") or default_size)

    def _supports_size(self, height: int, width: int) -> bool:
        is_fixed = self.net.pretrained_cfg.get("fixed_input_size")
        if not is_fixed or self._size_multiple or self._is_swin:
            return True
        is_divisible = height % _MAX_STRIDE == 0 and width % _MAX_STRIDE == 0
        return is_divisible and (height, width) == self._built_size()


@contextmanager
def _experimental_fused_attention() -> Iterator[None]:
    """Turn on timm's experimental fused attention, unless the user has changed that setting.

    Swin uses fused attention only under this global setting, which layers read as they are built.
    """
    is_default = use_fused_attn() and not use_fused_attn(experimental=True)
    if is_default:
        set_fused_attn(experimental=True)
    try:
        yield
    finally:
        if is_default:
            set_fused_attn()


def _split_into_stages(net: Any) -> list[list[str]]:
    """Return the names of the layers that produce each level, or [] if `net` is not sequential."""
    if not isinstance(net, FeatureListNet):
        return []
    stages, names = [], []
    for name in net:
        names.append(name)
        if name in net.return_layers:
            stages.append(names)
            names = []
    return stages


def _probe_output_layout(stem: nn.Module) -> tuple[int, bool]:
    """Return the width of a stem's output and whether it is NHWC, which timm does not record."""
    stem.eval()
    with torch.no_grad():
        shape = stem(torch.zeros(1, 3, _PROBE_SIDE, _PROBE_SIDE)).shape
        taller_shape = stem(torch.zeros(1, 3, 2 * _PROBE_SIDE, _PROBE_SIDE)).shape
    stem.train()
    is_nhwc = shape[1] != taller_shape[1]  # in NCHW, axis 1 does not depend on the height
    return shape[3 if is_nhwc else 1], is_nhwc


def _freeze_by_gradient(net: nn.Module, levels: int, image: Tensor) -> list[nn.Module]:
    """Freeze the weights that get a gradient from the first levels, whatever the model's wiring.

    Returns:
        The modules all of whose weights are now frozen.
    """
    weights = [weight for weight in net.parameters() if weight.requires_grad]
    net.eval()
    with torch.enable_grad():
        total = torch.stack([level.sum() for level in net(image)[:levels]]).sum()
        gradients = torch.autograd.grad(total, weights, allow_unused=True)
    net.train()
    for weight, gradient in zip(weights, gradients, strict=True):
        weight.requires_grad_(gradient is None)
    return [
        module
        for module in net.modules()
        if {weight.requires_grad for weight in module.parameters()} == {False}
    ]

"""Makes a feature pyramid from a plain ViT, whose maps all have one size."""

from collections.abc import Sequence

from mmcv.cnn import build_norm_layer
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from timm.layers import LayerNorm2d
from torch import Tensor, nn

from mmrsod.models.layers import Config
from mmrsod.models.slots import Features, check_slot_count, read_slots
from mmrsod.utils.errors import UserError


@MODELS.register_module()
class PyramidNeck(BaseModule):
    """Makes each level of a pyramid from one map: ReLU(norm(resample(LayerNorm(map)))).

    To enlarge by s, `resample` is an s x s transposed convolution, so that each patch fills its own
    s x s pixels. To shrink by s, it is a convolution with stride s and kernel size 2s - 1.

    Args:
        in_channels: The ViT's width.
        channels: The width of each level, finest first, or one width for all.
        scales: Each level's size as a multiple of the ViT's: an integer or its reciprocal.
        in_index: The slot for each level; by default the first ones. A slot may be repeated.
        norm_cfg: The normalisation layer; batch norm by default.
        init_cfg: mmengine's initialisation config.
    """

    def __init__(
        self,
        in_channels: int,
        channels: int | Sequence[int] = 64,
        scales: Sequence[float] = (4, 2, 1, 0.5),
        in_index: Sequence[int] | None = None,
        norm_cfg: Config | None = None,
        init_cfg: Config | None = None,
    ) -> None:
        super().__init__(init_cfg)
        widths = [channels] * len(scales) if isinstance(channels, int) else channels
        if not isinstance(in_channels, int) or len(widths) != len(scales):
            raise UserError(
                "PyramidNeck needs one number as in_channels, and as channels one number or one "
                f"per scale; not in_channels={in_channels} and channels={channels}."
            )
        self.in_index = range(len(scales)) if in_index is None else in_index
        self.in_channels = [in_channels] * len(scales)
        check_slot_count(self, self.in_index, self.in_channels, len(scales))
        self.levels = nn.ModuleList(
            nn.Sequential(
                LayerNorm2d(in_channels),  # a ViT's activations grow with depth
                _build_resample(in_channels, width, scale),
                build_norm_layer(norm_cfg or dict(type="BN"), width)[1],
                nn.ReLU(),
            )
            for width, scale in zip(widths, scales, strict=True)
        )

    def forward(self, inputs: Features) -> tuple[Tensor, ...]:
        """Return one level for each scale. Other slots are not passed on."""
        maps = read_slots(self, inputs, self.in_index, self.in_channels)
        return tuple(level(x) for level, x in zip(self.levels, maps, strict=True))


def _build_resample(in_channels: int, channels: int, scale: float) -> nn.Module:
    if scale <= 0 or max(scale, 1 / scale) % 1:
        raise UserError(f"PyramidNeck takes scales such as 4, 2, 1, 0.5 and 0.25, not {scale}.")
    stride = round(max(scale, 1 / scale))
    if scale > 1:
        return nn.ConvTranspose2d(in_channels, channels, stride, stride=stride, bias=False)
    return nn.Conv2d(in_channels, channels, 2 * stride - 1, stride, padding=stride - 1, bias=False)

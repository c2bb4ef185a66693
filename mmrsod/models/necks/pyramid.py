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
    """Returns one level for each slot that it reads: ReLU(norm(resample(LayerNorm(map)))).

    To enlarge by s, `resample` is an s x s transposed convolution, so that each patch fills its own
    s x s pixels. To shrink by s, it is a convolution with stride s and kernel 2s - 1.

    Args:
        in_channels: The ViT's width.
        channels: The width of each level, finest first, or one width for all.
        scales: Each level's size as a multiple of the ViT's: a whole number, or one over one.
        in_index: A slot for each level; by default the first few. One may stand several times.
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
                _resampling(in_channels, width, scale),
                build_norm_layer(norm_cfg or dict(type="BN"), width)[1],
                nn.ReLU(),
            )
            for width, scale in zip(widths, scales, strict=True)
        )

    def forward(self, inputs: Features) -> tuple[Tensor, ...]:
        maps = read_slots(self, inputs, self.in_index, self.in_channels)
        return tuple(level(x) for level, x in zip(self.levels, maps, strict=True))


def _resampling(in_channels: int, channels: int, scale: float) -> nn.Module:
    if scale <= 0 or max(scale, 1 / scale) % 1:
        raise UserError(f"PyramidNeck takes scales such as 4, 2, 1, 0.5 and 0.25, not {scale}.")
    step = round(max(scale, 1 / scale))
    if scale > 1:
        return nn.ConvTranspose2d(in_channels, channels, step, stride=step, bias=False)
    return nn.Conv2d(in_channels, channels, 2 * step - 1, step, padding=step - 1, bias=False)

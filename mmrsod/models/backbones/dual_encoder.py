"""DCPNet's backbone: two encoders side by side, with a fusion after every stage."""

from collections.abc import Sequence

from mmengine.model import BaseModule, ModuleList
from mmseg.registry import MODELS
from torch import Tensor

from mmrsod.models.layers import Config
from mmrsod.utils.errors import UserError


@MODELS.register_module()
class DualEncoder(BaseModule):
    """Returns the transformer branch's (fused) map of every stage, then the CNN's last map.

    Args:
        transformer, cnn: `TimmEncoder` configs with equally many levels, at the same strides.
        fusion: One module per stage, such as `MCIM`, which is given its `in_channels`. Its two
            outputs feed the next stages. None leaves the branches independent.
    """

    def __init__(
        self,
        transformer: Config,
        cnn: Config,
        fusion: Sequence[Config] | None = None,
        init_cfg: Config | None = None,
    ) -> None:
        super().__init__(init_cfg)
        self.transformer, self.cnn = MODELS.build(transformer), MODELS.build(cnn)
        if not all(hasattr(branch, "forward_stage") for branch in (self.transformer, self.cnn)):
            raise UserError("DualEncoder runs its branches stage by stage. Make both TimmEncoders.")
        widths = self.transformer.out_channels, self.cnn.out_channels
        if len(widths[0]) != len(widths[1]) or (fusion and len(fusion) != len(widths[0])):
            raise UserError(
                f"DualEncoder has transformer levels {widths[0]}, CNN levels {widths[1]} and "
                f"{len(fusion or ())} fusions. Make them equally many; a CNN's four stages are "
                "usually out_indices=(1, 2, 3, 4)."
            )
        self.fusion = ModuleList(
            MODELS.build(dict(cfg, in_channels=pair))
            for cfg, pair in zip(fusion or (), zip(*widths, strict=True), strict=False)
        )
        self.out_channels: list[int] = [*widths[0], widths[1][-1]]

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        x = y = image
        features = []
        for index in range(len(self.out_channels) - 1):
            x, y = self.transformer.forward_stage(index, x), self.cnn.forward_stage(index, y)
            if self.fusion:
                x, y = self.fusion[index](x, y)
            features.append(x)
        return (*features, y)

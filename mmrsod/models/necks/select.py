"""A neck that selects, reorders and repeats feature maps."""

from collections.abc import Sequence

from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from mmrsod.models.slots import Features, check_slots_exist


@MODELS.register_module()
class SelectNeck(BaseModule):
    """Selects slots by index.

    Args:
        in_index: The slots to return. `(0, 0, 1, 2, 3)` gives RDNet its five levels from a
            backbone that does not expose its stem.
    """

    def __init__(self, in_index: Sequence[int]) -> None:
        super().__init__()
        self.in_index = in_index

    def forward(self, inputs: Features) -> tuple[Tensor, ...]:
        """Return only the slots in `in_index`, in that order."""
        check_slots_exist(self, inputs, self.in_index)
        return tuple(inputs[index] for index in self.in_index)

"""Records what goes into and comes out of named modules, as one heat map per tensor."""

import difflib
import math
from collections.abc import Iterator, Sequence
from typing import Any

from torch import Tensor, nn

from mmrsod.utils.errors import UserError


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _tensors(part)


def heat_map(x: Tensor, aspect: float) -> Tensor | None:
    """N x H x W mean magnitudes, or None if `x` is not a map of an image `aspect` high to wide.

    The shape tells N x C x H x W from the N x H x W x C and N x HW x C inside transformers.
    """
    x = x.detach().float().abs()
    if x.ndim == 3:
        height = max(round(math.sqrt(x.shape[1] * aspect)), 1)
        return None if x.shape[1] % height else x.mean(2).unflatten(1, (height, -1))
    if x.ndim != 4 or x[0].numel() == 1:
        return None
    as_nchw, as_nhwc = (abs(math.log(x.shape[i] / x.shape[i + 1] / aspect)) for i in (2, 1))
    return x.mean(1 if as_nchw <= as_nhwc else 3)


class FeatureRecorder:
    """After a forward pass, `maps[name]` holds that module's captioned heat maps."""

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
        """Forget the last batch. Only a module's first call counts: TTA's unflipped one."""
        self._aspect = input_size[0] / input_size[1]
        self.maps, self._finished = {}, set()

    def close(self) -> None:
        for handle in self._handles:
            handle.remove()

    def _before(self, module: nn.Module, args: tuple[Any, ...]) -> None:
        inputs = list(_tensors(args))
        # A neck is handed every slot, but reads only these.
        slots = getattr(module, "in_index", range(len(inputs)))
        self._record(
            module, "before", [inputs[i] for i in ([slots] if isinstance(slots, int) else slots)]
        )

    def _after(self, module: nn.Module, args: tuple[Any, ...], output: Any) -> None:
        passed_on = {id(tensor) for tensor in _tensors(args)}
        outputs = list(_tensors(output))
        self._record(module, "after", [t for t in outputs if id(t) not in passed_on] or outputs)
        self._finished.add(self._names[module])

    def _record(self, module: nn.Module, when: str, tensors: list[Tensor]) -> None:
        if self._names[module] not in self._finished:
            heats = [heat_map(tensor, self._aspect) for tensor in tensors]
            maps = self.maps.setdefault(self._names[module], [])
            maps += [(when, heat.cpu()) for heat in heats if heat is not None]

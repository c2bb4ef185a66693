"""Chooses the fastest backend for a model and a device. Only what it chooses imports torch."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from numpy.typing import NDArray

from mmrsod.backends.base import Backend, RuntimeOptions
from mmrsod.backends.built_in import BuiltInBackend, has_shipped_layers, has_shipped_shapes
from mmrsod.backends.devices import runs_on_cpu
from mmrsod.formats.model_spec import ModelSpec

if TYPE_CHECKING:
    from mmrsod.backends.pytorch import LoadedModel


def built_in_backend(
    name: str, spec: ModelSpec, read: Callable[[], dict[str, NDArray]], options: RuntimeOptions
) -> BuiltInBackend | None:
    """None where PyTorch must run the model, or say what is wrong with it."""
    if options.amp or options.compile:
        return None
    if not (has_shipped_layers(spec) and runs_on_cpu(options.device)):
        return None
    weights = read()
    return BuiltInBackend(name, spec, weights, options) if has_shipped_shapes(weights) else None


def backend_of(model: "LoadedModel", options: RuntimeOptions) -> Backend:
    """For a model that is built already, and which the backend may change."""
    # A user's own modules may register other layers under our names.
    imports = (model.cfg.get("custom_imports") or {}).get("imports") or []
    is_stock = all(name.partition(".")[0] == "mmrsod" for name in imports)
    if is_stock and (built_in := built_in_backend(model.name, model.spec, model.arrays, options)):
        return built_in
    from mmrsod.backends.pytorch import TorchBackend

    backend = TorchBackend(model, options)
    backend.check_gives_saliency()
    return backend

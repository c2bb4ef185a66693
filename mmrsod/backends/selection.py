"""Selects the fastest backend for a model and a device, and imports torch only if it is needed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from numpy.typing import NDArray

from mmrsod.backends.base import Backend, RuntimeOptions
from mmrsod.backends.built_in import BuiltInBackend, find_graph, supports_amp, weights_fit
from mmrsod.backends.devices import runs_on_cpu
from mmrsod.formats.model_spec import ModelSpec

if TYPE_CHECKING:
    from mmrsod.backends.pytorch import LoadedModel


def select_backend(model: "LoadedModel", options: RuntimeOptions) -> Backend:
    """Return the fastest backend for a model that is already built. It may modify the model."""
    from mmrsod.backends.pytorch import TorchBackend

    # A user's own modules may register other layers under our names.
    imports = (model.cfg.get("custom_imports") or {}).get("imports") or []
    if all(name.partition(".")[0] == "mmrsod" for name in imports):
        built_in = try_built_in_backend(model.name, model.spec, model.arrays, options)
        if built_in:
            return built_in
    backend = TorchBackend(model, options)
    backend.check_gives_saliency()
    return backend


def try_built_in_backend(
    name: str,
    spec: ModelSpec,
    read_weights: Callable[[], dict[str, NDArray]],
    options: RuntimeOptions,
) -> BuiltInBackend | None:
    """Return the built-in backend if it can run this model with these options, or else None.

    Weights of the wrong shapes also give None, so that loading them in PyTorch names the mismatch.
    """
    if options.compile or (options.amp and not supports_amp()):
        return None
    graph = find_graph(spec)
    if not (graph and runs_on_cpu(options.device)):
        return None
    weights = read_weights()
    if not weights_fit(graph, spec, weights):
        return None
    return BuiltInBackend(name, graph, spec, weights, options)

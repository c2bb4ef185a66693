"""Opens a model with the runtime that its file calls for."""

from pathlib import Path

from mmrsod.inference.network import Network
from mmrsod.inference.settings import Running
from mmrsod.shipped import is_graph


def open_network(model: str | Path, checkpoint: str | Path | None, running: Running) -> Network:
    if is_graph(model):
        from mmrsod.inference.runtimes.graph import GraphNetwork

        return GraphNetwork(Path(model).expanduser(), checkpoint, running)

    from mmrsod.inference.runtimes.pytorch import TorchNetwork

    network = TorchNetwork(model, checkpoint, running)
    network.check_gives_saliency(model)
    return network

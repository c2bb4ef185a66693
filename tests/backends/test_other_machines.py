"""What a GPU, Apple's mps and a CPU quota ask of the backends, as far as a CPU can show it."""

import ctypes
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from support import REPO

from mmrsod.apis.loading import load_model
from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.exported import ExportedBackend
from mmrsod.backends.extras import import_runtime
from mmrsod.backends.pytorch import TorchBackend

STORED = REPO / "tests/stored"
TINY = STORED / "rdnet_format1.safetensors"
BATCH = [np.zeros((40, 40, 3), np.uint8)]


class Overlap:
    """Counts the threads that are in `visit` at once."""

    def __init__(self):
        self.inside, self.counts = set(), []

    def visit(self, *_):
        self.inside.add(threading.get_ident())
        time.sleep(0.03)
        self.counts.append(len(self.inside))
        self.inside.discard(threading.get_ident())


def test_streams_that_take_turns_copy_their_results_within_the_turn(monkeypatch):
    """On mps, a copy to the host beside another thread's batch crashes the process."""
    model, device, copy = load_model(TINY, None), Overlap(), torch.Tensor.cpu
    model.segmentor.backbone.register_forward_hook(device.visit)  # a hook makes them take turns
    backend = TorchBackend(model, RuntimeOptions("cpu"))
    backend.streams = 3
    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: device.visit() or copy(tensor))
    list(backend.map(backend, [BATCH] * 4))
    assert device.counts == [1] * 8


def test_torch_keeps_to_the_cpu_quota_and_gets_its_threads_back(monkeypatch):
    for module in "utils.torch_threads", "backends.pytorch":
        monkeypatch.setattr(f"mmrsod.{module}.cpu_quota", lambda: 2, raising=False)
    model, before, seen = load_model(TINY, None), torch.get_num_threads(), []
    torch.set_num_threads(4)
    try:
        backend = TorchBackend(model, RuntimeOptions("cpu"))
        model.segmentor.backbone.register_forward_hook(
            lambda *_: seen.append(torch.get_num_threads())
        )
        backend(BATCH)
        list(backend.map(backend, [BATCH] * 2))
        assert (backend.streams, seen, torch.get_num_threads()) == (2, [2, 1, 1], 4)
    finally:
        torch.set_num_threads(before)


@pytest.fixture
def two_gpus(monkeypatch):
    """Stands in for the CUDA driver and onnxruntime-gpu. The graph runs on the CPU."""
    library, load = import_runtime("onnxruntime"), ctypes.CDLL
    cuda, cpu = "CUDAExecutionProvider", "CPUExecutionProvider"
    machine = SimpleNamespace(batches=Overlap(), used=set())

    class Session(library.InferenceSession):
        def __init__(self, path, options, providers, **others):
            super().__init__(path, options, [cpu], **others)
            self.gpu = providers[0][1]["device_id"] if providers[0][0] == cuda else None

        def get_providers(self):
            return [cuda, cpu] if self.gpu in ("0", "1") else [cpu]

        def run(self, *args):
            machine.used.add(self.gpu)
            machine.batches.visit()
            return super().run(*args)

    driver = SimpleNamespace(
        cuInit=lambda _: 0, cuDeviceGetCount=lambda count: setattr(count.contents, "value", 2)
    )
    monkeypatch.setattr(
        ctypes, "CDLL", lambda name, **kw: driver if "cuda" in str(name) else load(name, **kw)
    )
    monkeypatch.setattr(library, "InferenceSession", Session)
    monkeypatch.setattr(library, "get_available_providers", lambda: [cuda, cpu])
    monkeypatch.setattr(library, "preload_dlls", lambda: None)
    return machine


@pytest.mark.parametrize("rank, gpu", [(1, "1"), (2, "0"), (5, "1")])
def test_onnx_runtime_shares_the_gpus_and_runs_one_batch_at_a_time(
    two_gpus, monkeypatch, rank, gpu
):
    monkeypatch.setenv("LOCAL_RANK", str(rank))
    backend = ExportedBackend(STORED / "rdnet_format1.onnx", None, RuntimeOptions())
    backend.streams = 4
    list(backend.map(backend, [BATCH] * 4))
    assert two_gpus.used == {gpu}
    assert two_gpus.batches.counts == [1] * 4

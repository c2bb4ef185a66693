"""What a GPU, Apple's mps and a CPU quota ask of the backends, as far as a CPU can show it."""

import ctypes
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from support import REPO

from mmrsod import Predictor, UserError
from mmrsod.apis.loading import load_model
from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.graph import ExportedBackend
from mmrsod.backends.pytorch import TorchBackend
from mmrsod.backends.runtimes import import_runtime

STORED = REPO / "tests/stored"
TINY = STORED / "rdnet_format1.safetensors"
GRAPH = STORED / "rdnet_format1.onnx"
CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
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


def test_a_gpu_build_of_onnx_runtime_that_pip_has_overwritten_is_named(
    tmp_path, monkeypatch, capfd
):
    (tmp_path / "onnxruntime_gpu-1.21.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match="overwritten"):
        Predictor(GRAPH, device="cuda")
    assert ExportedBackend(GRAPH, None, RuntimeOptions()).device == "cpu"
    assert "overwritten" in capfd.readouterr().err


def test_cuda_that_does_not_start_is_never_claimed(monkeypatch, capfd):
    """The real library is asked for CUDA, which it lacks, and silently takes the CPU."""
    onnxruntime = import_runtime("onnxruntime")
    if CUDA in onnxruntime.get_available_providers():
        pytest.skip("needs the CPU build of ONNX Runtime")
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    with pytest.raises(UserError, match="could not start CUDA"):
        Predictor(GRAPH, device="cuda")
    assert ExportedBackend(GRAPH, None, RuntimeOptions()).device == "cpu"
    assert "Running on the CPU" in capfd.readouterr().err


@pytest.fixture
def two_gpus(monkeypatch):
    """Stands in for the CUDA driver and onnxruntime-gpu. CUDA works once it is preloaded."""
    library, load = import_runtime("onnxruntime"), ctypes.CDLL
    machine = SimpleNamespace(batches=Overlap(), used=set(), working=set())

    class Session(library.InferenceSession):
        def __init__(self, path, options, providers, **others):
            super().__init__(path, options, [CPU], **others)
            self.gpu = providers[0][1]["device_id"] if providers[0][0] == CUDA else None

        def get_providers(self):
            return [CUDA, CPU] if self.gpu in machine.working else [CPU]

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
    monkeypatch.setattr(library, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(library, "preload_dlls", lambda: machine.working.update("01"))
    return machine


@pytest.mark.parametrize("rank, gpu", [(1, "1"), (2, "0"), (5, "1")])
def test_onnx_runtime_shares_the_gpus_and_runs_one_batch_at_a_time(
    two_gpus, monkeypatch, rank, gpu
):
    monkeypatch.setenv("LOCAL_RANK", str(rank))
    backend = ExportedBackend(GRAPH, None, RuntimeOptions())
    backend.streams = 4
    list(backend.map(backend, [BATCH] * 4))
    assert two_gpus.used == {gpu}
    assert two_gpus.batches.counts == [1] * 4


@pytest.mark.parametrize("device, gpu", [("cuda", "0"), ("cuda:1", "1"), ("cpu", None)])
def test_onnx_runtime_uses_the_chosen_device(two_gpus, device, gpu):
    Predictor(GRAPH, device=device)(BATCH[0])
    assert two_gpus.used == {gpu}


def test_cuda_that_fails_after_the_first_check_is_an_error(two_gpus):
    predictor = Predictor(GRAPH, device="cuda")
    two_gpus.working.clear()
    with pytest.raises(UserError, match="could not start CUDA"):
        predictor(BATCH[0])

"""The default speed-ups change no result beyond rounding."""

import copy
import pickle
import threading
import time

import numpy as np
import pytest
import timm
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import REPO, TINY, TINY_DCPNET

from mmrsod.apis.loading import load_model
from mmrsod.backends.base import Backend, RuntimeOptions
from mmrsod.backends.graph import GraphBackend
from mmrsod.backends.pytorch import EagerBackend, TorchBackend, fold_batch_norms
from mmrsod.export.graphs import draw_probe_images
from mmrsod.formats.graph_metadata import GraphMetadata
from mmrsod.models import TimmEncoder

STORED = REPO / "tests/stored"


@pytest.mark.parametrize(
    "source",
    [
        (TINY, STORED / "rdnet_format1.pth"),
        (TINY_DCPNET, STORED / "dcpnet_format1.pth"),
    ],
)
def test_the_fast_backend_equals_the_eager_one(source):
    fast, plain = (
        kind(load_model(*source), RuntimeOptions("cpu")) for kind in (TorchBackend, EagerBackend)
    )
    images = list(draw_probe_images())[:3]
    fast.streams = 2
    threads = torch.get_num_threads()
    results = [maps[0] for maps in fast.map(fast, [[image] for image in images])]
    np.testing.assert_allclose(results, plain(images), atol=1e-4)
    np.testing.assert_allclose(fast(images), results, atol=1e-4)
    assert torch.get_num_threads() == threads
    np.testing.assert_allclose(pickle.loads(pickle.dumps(fast))(images), results, atol=1e-4)
    halved = TorchBackend(load_model(*source), RuntimeOptions("cpu", amp=True))(images[:1])
    assert 0 < np.abs(halved[0] - results[0]).mean() < 0.02

    def norms(backend):
        return sum(isinstance(m, torch.nn.BatchNorm2d) for m in backend.segmentor.modules())

    assert norms(fast) < norms(plain) / 2


@pytest.mark.parametrize(
    "name",
    ["resnet10t", "resnetv2_50", "mobilenetv3_small_050", "tf_efficientnet_b0", "densenet121"],
)
def test_folding_batch_norms_keeps_the_features(name):
    assert timm.is_model(name)
    plain = TimmEncoder(name, pretrained=False).requires_grad_(False)
    images = torch.randn(4, 3, 64, 64)
    for layer in plain.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
            layer.weight.uniform_(0.3, 0.6), layer.bias.normal_()
    plain(images)
    expected, fast = plain.eval()(images), copy.deepcopy(plain)
    fold_batch_norms(fast)
    torch.testing.assert_close(fast(images), expected, atol=2e-3, rtol=1e-3)


class Streams(Backend):
    __call__ = input_size = None

    def __init__(self, streams):
        self.streams = streams


@given(st.integers(1, 4), st.lists(st.integers(0, 3), max_size=20))
def test_streams_keep_the_order_and_read_little_ahead(streams, delays):
    taken = []

    def items():
        for index in range(len(delays)):
            taken.append(index)
            yield index

    results = Streams(streams).map(lambda i: time.sleep(delays[i] / 1e4) or i, items())
    for position, result in enumerate(results):
        assert result == position
        assert len(taken) <= position + 2 * streams + 1
    assert len(taken) == len(delays)


@pytest.mark.parametrize("pixels, streams", [(10**6, 8), (2 * 2048**2, 2), (4096**2, 1)])
def test_large_items_get_fewer_streams(pixels, streams):
    def work(_):
        time.sleep(0.02)
        return threading.get_ident()

    assert len(set(Streams(8).map(work, range(20), pixels))) <= streams


def test_spare_threads_take_items_while_the_streams_wait():
    meeting = threading.Barrier(3, timeout=30)
    assert sorted(Streams(2).map(lambda _: meeting.wait(), range(3), spare=1)) == [0, 1, 2]


def test_single_calls_get_all_cores_back_after_a_run_in_streams():
    class Recording(GraphBackend):
        def start(self, cores, streams):
            starts.append(streams)
            return lambda batch: batch[:, :1]

    metadata, starts = GraphMetadata(4, 4, "cv2", "bilinear", False, {}), []
    backend, batch = (
        Recording("m", metadata, "cpu", RuntimeOptions()),
        [np.zeros((4, 4, 3), np.uint8)],
    )
    backend.streams = 4
    for _ in range(20):  # a mix of large and small inputs must not restart it each time
        list(backend.map(backend, [batch] * 4))
        backend(batch)
    assert starts == [4]
    for _ in range(40):
        backend(batch)
    assert starts == [4, 1]


def test_streams_run_side_by_side_and_pass_errors_on():
    meeting, before = threading.Barrier(2, timeout=30), threading.active_count()
    assert sorted(Streams(2).map(lambda _: meeting.wait(), range(2))) == [0, 1]
    with pytest.raises(ZeroDivisionError):
        list(Streams(2).map(lambda number: 1 / number, range(-3, 100)))
    assert threading.active_count() <= before

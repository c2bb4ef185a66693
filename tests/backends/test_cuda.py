"""The CUDA path, as far as a CPU can run it. With a GPU, the same tests run there."""

import copy
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from support import REPO

from mmrsod.apis.loading import load_model
from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.cuda import CudaBackend, can_resize_on_device
from mmrsod.backends.eager import EagerBackend
from mmrsod.backends.resizing import resize_as_pillow, resize_if_tall
from mmrsod.backends.shortcuts import CheckedShortcuts, CudaGraph
from mmrsod.visualization.synthetic import draw_scene

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
LEVEL = 1 / 255
SCENES = [np.asarray(draw_scene(np.random.default_rng(seed), 300)[0]) for seed in range(3)]
IMAGES = [SCENES[0][:200, :260], SCENES[1][:250, :40], SCENES[2][:200, :260]]


def tiny():
    return load_model(REPO / "tests/stored/rdnet_format1.safetensors", None)


@settings(max_examples=30)
@given(*[st.integers(1, 400)] * 2, *[st.integers(32, 64)] * 2)
def test_resizing_is_pillows_to_the_bit(rows, columns, height, width):
    image = np.random.default_rng(0).integers(256, size=(rows, columns, 3), dtype=np.uint8)
    expected = np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.BILINEAR))
    sent = torch.tensor(resize_if_tall(image, height, width), device=DEVICE)
    result = resize_as_pillow(sent[None], height, width)
    assert np.array_equal(result[0].cpu().numpy(), expected)


@pytest.mark.parametrize("tta", [False, True])
def test_a_mixed_batch_gives_mmsegs_maps(tta):
    options = RuntimeOptions(DEVICE, tta=tta)
    expected, ours = EagerBackend(tiny(), options)(IMAGES), CudaBackend(tiny(), options)
    for _ in range(2 if tta else 5):  # past the first checks
        for result, map_ in zip(ours(IMAGES), expected, strict=True):
            np.testing.assert_allclose(result, map_, atol=LEVEL, rtol=0, strict=True)
    assert np.ptp(expected[0]) > 0.05


def test_the_shipped_model_on_real_images(real_data):
    paths = sorted((real_data / "EORSSD/train-images").iterdir())[:1400:400]
    images, model = [np.asarray(Image.open(path)) for path in paths], load_model("shipped", None)
    expected = EagerBackend(copy.deepcopy(model), RuntimeOptions(DEVICE))(images)
    ours = CudaBackend(model, RuntimeOptions(DEVICE))
    ours.network.shortcuts.clear()  # half precision is slow on a CPU
    for result, map_ in zip(ours(images), expected, strict=True):
        np.testing.assert_allclose(result, map_, atol=LEVEL / 10, rtol=0)


def test_nothing_waits_for_the_device_while_a_batch_is_queued(monkeypatch):
    """A meta tensor has no values, so whatever would read one fails on it."""
    ours, move = CudaBackend(tiny(), RuntimeOptions("cpu", tta=True)), torch.Tensor.to
    ours.network.shortcuts.clear()
    ours.segmentor.to("meta")
    ours.device = torch.device("meta")

    def to(tensor, *args, **options):
        if args == ("cpu",) and options == dict(non_blocking=True):
            return torch.empty(tensor.shape)
        return move(tensor, *args, **options)

    monkeypatch.setattr(torch.Tensor, "to", to)
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # it has none for meta
    parts = ours._enqueue(
        [ours._pinned(IMAGES[::2]), ours._pinned(IMAGES[1:2])], [(200, 260), (250, 40)]
    )
    assert [part.shape for part in parts] == [(2, 1, 200, 260), (1, 1, 250, 40)]


def test_a_pipeline_that_the_device_cannot_follow_stays_on_the_host():
    model = tiny()
    assert can_resize_on_device(model)
    for change in dict(backend="cv2"), dict(keep_ratio=True), dict(interpolation="bicubic"):
        spec = model.spec._replace(steps=[model.spec.steps[0] | change])
        assert not can_resize_on_device(model._replace(spec=spec))
    model.segmentor.data_preprocessor.test_cfg = dict(size_divisor=32)
    assert not can_resize_on_device(model)


def test_a_shortcut_must_agree_on_objects_first_and_now_and_then_afterwards():
    def broken(logits):
        raise RuntimeError

    error = 0.001  # at a probability of one half, 0.06 levels
    shortcuts = [broken, lambda logits: logits + 0.02, lambda logits: logits + error]
    network = CheckedShortcuts(lambda logits: logits, shortcuts)
    blank, with_object = torch.tensor([-9.0, -9.0]), torch.tensor([0.0, 9.0])
    assert all(network(blank)[0] == -9 for _ in range(10))
    assert [bool(network(with_object)[0]) for _ in range(6)] == [False] * 4 + [True] * 2
    assert network.shortcuts == shortcuts[2:]
    error = 0.02  # 1.3 levels
    assert not [network(with_object) for _ in range(32)][-1][0] and not network.shortcuts


def test_a_scene_with_no_objects_is_not_predicted_twice():
    tried = []
    network = CheckedShortcuts(lambda logits: logits, [lambda logits: tried.append(1) or logits])
    for _ in range(40):
        network(torch.tensor([-9.0]))
    assert not tried


def test_a_batch_that_overflows_in_a_shortcut_is_done_again_without():
    ours = CudaBackend(tiny(), RuntimeOptions(DEVICE))
    ours.network.shortcuts = [lambda batch: ours.network.reference(batch) * np.nan]
    ours.network._passed = 99
    assert np.isfinite(ours(IMAGES[:1])[0]).all() and not ours.network.shortcuts


def test_a_graph_replays_on_new_values_and_hands_out_copies():
    def double(batch):
        return batch * 2

    replayed = CudaGraph(double)
    if DEVICE == "cpu":  # a recording writes to the same tensor each time
        inputs, logits = torch.zeros(2), torch.zeros(2)
        graph = SimpleNamespace(replay=lambda: logits.copy_(double(inputs)))
        replayed._recorded = graph, inputs, logits
    batches = [torch.tensor(values, device=DEVICE) for values in ([1.0, 2.0], [3.0, 4.0], [5.0])]
    results = [replayed(batch) for batch in batches]
    assert [result.tolist() for result in results] == [[2, 4], [6, 8], [10]]

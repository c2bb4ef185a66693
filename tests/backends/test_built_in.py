"""The zoo's models and their fine-tunes on ONNX Runtime give PyTorch's maps."""

import copy
import json
import pickle
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy
import torch
from mmengine.device import get_device
from PIL import Image
from support import REPO, run

from mmrsod import Predictor, UserError
from mmrsod.apis.loading import load_model, open_backend
from mmrsod.backends import built_in, devices
from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.built_in import CLASSIFIER, BuiltInBackend, find_graph, graph_path
from mmrsod.backends.pytorch import EagerBackend, TorchBackend
from mmrsod.backends.selection import select_backend
from mmrsod.formats.model_file import model_file_bytes, read_unchecked_spec, spec_to_json
from mmrsod.visualization.synthetic import draw_scene
from mmrsod.zoo import SHIPPED_MODEL, WEIGHTS_DIR

ON_CPU = RuntimeOptions("cpu")
WITH_AMP = RuntimeOptions("cpu", amp=True)
IMAGE = np.asarray(draw_scene(np.random.default_rng(0), 300)[0])[:280]


@pytest.fixture(scope="module")
def shipped():
    return load_model("shipped", None)


@pytest.fixture
def bfloat16_cpu(monkeypatch):
    """Take the path for bfloat16 on any CPU. Without the instructions, OpenVINO uses float32."""
    monkeypatch.setattr(built_in, "cpu_has_bfloat16", lambda: True)


def test_the_graph_is_the_shipped_model(shipped):
    """If this fails after a change to its layers, run tools/record_graph.py shipped."""
    ours, eager = open_backend("shipped", None, ON_CPU), EagerBackend(shipped, ON_CPU)
    assert isinstance(ours, BuiltInBackend)
    assert ours.identity == eager.identity
    (expected,) = eager([IMAGE])
    assert np.ptp(expected) > 0.9
    for backend in ours, pickle.loads(pickle.dumps(ours)):
        np.testing.assert_allclose(backend([IMAGE])[0], expected, atol=1e-4, rtol=0, strict=True)
    graph = graph_path("shipped").read_bytes()
    assert len(graph) < SHIPPED_MODEL.stat().st_size / 50
    assert b"site-packages" not in graph
    assert b".py" not in graph


def test_amp_runs_the_graph_in_bfloat16(shipped, bfloat16_cpu):
    ours, eager = open_backend("shipped", None, WITH_AMP), EagerBackend(shipped, ON_CPU)
    assert isinstance(ours, BuiltInBackend)
    assert ours.identity != eager.identity
    images = [IMAGE, IMAGE[:90, :40]]
    ours.streams = 2
    in_streams = [maps[0] for maps in ours.map(ours, [[image] for image in images])]
    for result, expected in zip([*ours(images), *in_streams], eager(images) * 2, strict=True):
        assert np.abs(result - expected).mean() < 0.005
    if devices.cpu_has_bfloat16():  # float32 would stay within 1e-4
        assert np.abs(in_streams[0] - eager([IMAGE])[0]).max() > 1e-3


@pytest.mark.parametrize("has_bfloat16, has_openvino", [(False, True), (True, False)])
def test_amp_without_openvino_or_bfloat16_is_left_to_pytorch(
    monkeypatch, has_bfloat16, has_openvino
):
    monkeypatch.setattr(built_in, "cpu_has_bfloat16", lambda: has_bfloat16)
    monkeypatch.setattr(TorchBackend, "check_gives_saliency", lambda self: None)  # slow if emulated
    if not has_openvino:
        monkeypatch.setitem(sys.modules, "openvino", None)
    assert isinstance(open_backend("shipped", None, WITH_AMP), TorchBackend)


@pytest.mark.parametrize(
    "resize, options",
    [
        (dict(scale=(100, 75)), RuntimeOptions("cpu", tta=True)),
        (dict(scale=160, backend="cv2", interpolation="bicubic"), ON_CPU),
    ],
)
def test_a_fine_tune_with_every_weight_and_the_size_changed(shipped, tmp_path, resize, options):
    segmentor, spec = copy.deepcopy(shipped.segmentor), copy.deepcopy(shipped.spec)
    for weight in segmentor.state_dict().values():
        if weight.is_floating_point():
            weight.mul_(1 + 0.02 * torch.randn_like(weight))
    spec.steps[0].update(resize)
    spec.model["backbone"]["frozen_levels"] = 0
    spec.model["decode_head"]["loss_decode"] = dict(type="CrossEntropyLoss", use_sigmoid=True)
    spec = spec._replace(defaults=spec.defaults._replace(threshold=0.3))
    (path := tmp_path / "m.safetensors").write_bytes(model_file_bytes(spec, segmentor.state_dict()))

    ours, images = open_backend(path, None, options), [IMAGE, IMAGE[:90, :40]]
    assert isinstance(ours, BuiltInBackend)
    assert ours.defaults.threshold == 0.3
    expected = EagerBackend(shipped._replace(segmentor=segmentor, spec=spec), options)(images)
    assert np.ptp(expected[0]) > 0.1
    ours.streams = 2
    in_streams = [maps[0] for maps in ours.map(ours, [[image] for image in images])]
    for result, map_ in zip([*ours(images), *in_streams], expected * 2, strict=True):
        np.testing.assert_allclose(result, map_, atol=1e-4, rtol=0)


@pytest.mark.parametrize("proportion_logit", [-9, 9], ids=["small object", "large object"])
def test_the_graph_of_large_runs_any_weights_of_its_recipe(proportion_logit, bfloat16_cpu):
    """If this fails after a change to its layers, run tools/record_graph.py large."""
    model = load_model("rdnet_hiera_eorssd", None, random_if_none=True)
    weights = model.segmentor.state_dict()
    weights["neck.1.proportion.fc2.bias"].fill_(proportion_logit)  # which chooses DAD's kernels
    weights[CLASSIFIER[0]].normal_()
    weights[CLASSIFIER[1]].zero_()
    ours = select_backend(model, ON_CPU)
    assert isinstance(ours, BuiltInBackend)
    (expected,) = EagerBackend(model, ON_CPU)([IMAGE])
    assert np.ptp(expected) > 0.02
    np.testing.assert_allclose(ours([IMAGE])[0], expected, atol=1e-4, rtol=0)
    (in_bfloat16,) = select_backend(model, WITH_AMP)([IMAGE])
    assert np.abs(in_bfloat16 - expected).mean() < 0.05 * np.ptp(expected)


def test_large_at_another_input_size_is_left_to_pytorch():
    spec = read_unchecked_spec(WEIGHTS_DIR / "large.safetensors")
    assert find_graph(spec) == graph_path("large")
    spec.steps[0].update(scale=(224, 224))
    assert not find_graph(spec)


def test_a_checkpoint_replaces_the_weights(shipped, tmp_path):
    weights = shipped.segmentor.state_dict() | {"decode_head.conv_seg.bias": torch.tensor([99.0])}
    torch.save(weights, tmp_path / "other.pth")
    ours = open_backend("shipped", tmp_path / "other.pth", ON_CPU)
    assert isinstance(ours, BuiltInBackend)
    assert ours([IMAGE])[0].min() > 0.99


@pytest.mark.parametrize(
    "part, change",
    [
        ("data_preprocessor", dict(mean=[0, 0, 0])),
        ("data_preprocessor", dict(bgr_to_rgb=False)),
        ("data_preprocessor", dict(test_cfg=dict(size_divisor=64))),
        ("backbone", dict(act_layer="relu")),
        ("decode_head", dict(align_corners=True)),
        ("test_cfg", dict(mode="slide")),
        ("steps", dict(keep_ratio=True)),
        ("steps", dict(scale_factor=2.0)),
        ("steps", dict(scale=(0, 352))),
        ("steps", dict(type="CLAHE")),
    ],
    ids=str,
)
def test_any_other_model_is_left_to_pytorch(part, change):
    spec = read_unchecked_spec(SHIPPED_MODEL)
    assert find_graph(spec)
    assert not find_graph(spec._replace(steps=spec.steps * 2))
    (spec.steps[0] if part == "steps" else spec.model[part]).update(change)
    assert not find_graph(spec)


@pytest.mark.parametrize("bias, message", [([0.0, 0.0], "fit|match"), ([np.nan], "weights")])
def test_wrong_weights_are_named(tmp_path, bias, message):
    with safetensors.safe_open(SHIPPED_MODEL, "np") as file:
        metadata = file.metadata()
    weights = safetensors.numpy.load_file(SHIPPED_MODEL)
    weights["decode_head.conv_seg.bias"] = np.float32(bias)
    safetensors.numpy.save_file(weights, tmp_path / "m.safetensors", metadata)
    with pytest.raises(UserError, match=message):
        Predictor(tmp_path / "m.safetensors", device="cpu")(IMAGE)


def test_the_device_chosen_without_torch_is_the_one_that_mmengine_chooses():
    assert devices.runs_on_cpu(None) == (get_device() == "cpu")
    assert devices.runs_on_cpu("cpu")
    assert not devices.runs_on_cpu("cuda:1")


@pytest.mark.parametrize(
    "build, gpus, on_cpu",
    [("cuda", 1, False), ("cuda", 0, True), ("cpu", 1, True), ("hip", 0, False)],
)
def test_a_gpu_is_used_if_torch_was_built_for_it(monkeypatch, tmp_path, build, gpus, on_cpu):
    (tmp_path / "version.py").write_text(f"cuda = hip = None\n{build} = '7.0'")
    monkeypatch.setattr(torch.__spec__, "origin", str(tmp_path / "__init__.py"))
    monkeypatch.setattr(devices, "cuda_device_count", lambda: gpus)
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr("mmengine.device.get_device", lambda: "cuda")
    assert devices.runs_on_cpu(None) == on_cpu


def test_a_mac_gets_its_gpu(monkeypatch):
    monkeypatch.setattr("mmengine.device.get_device", lambda: "mps")
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform="darwin"))
    assert not devices.runs_on_cpu(None)


@pytest.mark.skipif(sys.platform == "darwin", reason="torch is asked about MPS")
def test_the_default_and_each_graph_import_no_torch_and_no_telemetry(tmp_path):
    Image.fromarray(IMAGE).save(tmp_path / "a.png")
    graphs = [str(REPO / f"tests/stored/rdnet_format1{suffix}") for suffix in (".onnx", ".xml")]
    spec, weights = read_unchecked_spec(SHIPPED_MODEL), safetensors.numpy.load_file(SHIPPED_MODEL)
    spec.model["decode_head"]["num_classes"] = 3
    spec = spec._replace(defaults=spec.defaults._replace(classes=("ship", "tank")))
    weights |= {name: weights[name].repeat(3, axis=0) for name in CLASSIFIER}
    safetensors.numpy.save_file(
        weights, tmp_path / "m.safetensors", dict(mmrsod=spec_to_json(spec))
    )
    program = (
        "import sys; from mmrsod.cli.main import main\n"
        f"for number, model in enumerate({json.dumps(['shipped', 'm.safetensors', *graphs])}):\n"
        "    for flags in [], ['--tile', '200', '--overlay']:\n"
        "        assert not main(['predict', 'a.png', '--model', model, f'--out={number}', *flags])"
        "\n"
        "print(*(name for name, module in sys.modules.items() if module))"
    )
    (home := tmp_path / "home").mkdir()
    user = dict(HOME=home, XDG_CACHE_HOME=home, CI="", ORT_DISABLE_TELEMETRY="")
    done = run("-c", program, cwd=tmp_path, CUDA_VISIBLE_DEVICES="", **user)
    imported = set(done.stdout.splitlines()[-1].split())
    assert {"onnxruntime", "openvino"} <= imported
    assert not {"torch", "mmengine", "mmseg", "openvino_telemetry"} & imported
    assert not list(home.iterdir())  # where both would keep an identifier for this machine
    assert len(list(tmp_path.glob("?/overlays/a.png"))) == 4
    assert (tmp_path / "1/classes/a.png").is_file()


@pytest.mark.parametrize("options", [ON_CPU, RuntimeOptions("cpu", tta=True)])
def test_a_fine_tune_with_several_classes_gives_each_ones_probability(
    shipped, tmp_path, options, bfloat16_cpu
):
    spec = copy.deepcopy(shipped.spec)
    spec.steps[0].update(scale=96)
    spec.model["decode_head"].update(num_classes=3, loss_decode=dict(type="CrossEntropyLoss"))
    spec = spec._replace(defaults=spec.defaults._replace(classes=("ship", "tank")))
    weights = shipped.segmentor.state_dict()
    # The logits are 0, x + log(1/4) and x + log(3/4), where x is the shipped model's one logit.
    weight, bias = (weights[name] for name in CLASSIFIER)
    weights[CLASSIFIER[0]] = torch.cat([0 * weight, weight, weight])
    weights[CLASSIFIER[1]] = torch.cat([0 * bias, bias + np.log(0.25), bias + np.log(0.75)])
    (path := tmp_path / "m.safetensors").write_bytes(model_file_bytes(spec, weights))

    one_class = shipped._replace(spec=shipped.spec._replace(steps=spec.steps))
    (total,) = EagerBackend(one_class, options)([IMAGE])
    assert np.ptp(total) > 0.5
    ours, eager = open_backend(path, None, options), EagerBackend(load_model(path, None), options)
    assert isinstance(ours, BuiltInBackend)
    for backend in ours, eager:
        assert backend.classes == ("ship", "tank")
        np.testing.assert_allclose(backend([IMAGE])[0], total[..., None] * [0.25, 0.75], atol=1e-4)
    (in_bfloat16,) = open_backend(path, None, replace(options, amp=True))([IMAGE])
    assert np.abs(in_bfloat16 - total[..., None] * [0.25, 0.75]).mean() < 0.005
    assert not find_graph(spec._replace(defaults=shipped.spec.defaults))

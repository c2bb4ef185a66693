"""`mmrsod export` to ONNX and OpenVINO, and `predict` with the results."""

import json
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from mmengine import Config
from PIL import Image
from support import REPO, TINY, TINY_DCPNET, build_model, listing, mmrsod, run

from mmrsod import Predictor, UserError, config_path
from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.graph import make_batch
from mmrsod.backends.runtimes import import_runtime, open_runtime, openvino_core
from mmrsod.export import graphs
from mmrsod.export.graphs import draw_probe_images
from mmrsod.export.int8 import replace_linear_with_conv
from mmrsod.imaging import read_image

STORED = REPO / "tests/stored"
FORMATS = pytest.mark.parametrize("suffix", [".onnx", ".xml"])


def write_config_and_model(cfg, folder, side):
    """Write `config.py` for a small size. Return a model with varied outputs, and its inputs."""
    cfg.test_dataloader.dataset.pipeline[1].scale = side
    (folder / "config.py").write_text("\n".join(f"{k} = {v!r}" for k, v in cfg.to_dict().items()))
    model = build_model(cfg)
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
            torch.nn.init.uniform_(layer.weight, 0.5, 1.5)
    drawn = [
        Image.fromarray(p).resize(side, Image.Resampling.BILINEAR) for p in draw_probe_images()
    ][:3]
    images = torch.from_numpy(np.stack(drawn)).permute(0, 3, 1, 2).float()
    inputs = (images - model.data_preprocessor.mean) / model.data_preprocessor.std
    model(inputs)  # the norms take these images' statistics
    return model.eval().requires_grad_(False), images.numpy(), inputs


def spread_over_the_bins(model, inputs):
    """Solve for the last layer with which the three images get the shares 0.1, 0.4 and 0.7."""
    block, seen = model.neck[0].proportion, []
    block.fc1.bias += 3
    with block.fc2.register_forward_pre_hook(lambda _, args: seen.append(args[0].flatten(1))):
        model(inputs)
    hidden = seen[0].double()
    wanted = torch.tensor([0.1, 0.4, 0.7]).double().logit()
    weight = torch.linalg.pinv(hidden - hidden.mean(0), rtol=1e-6) @ (wanted - wanted.mean())
    block.fc2.weight.copy_(weight.view_as(block.fc2.weight))
    block.fc2.bias.fill_(wanted.mean() - hidden.mean(0) @ weight)
    assert model.neck[2].choose_bins(model.extract_feat(inputs)).tolist() == [0, 1, 2]


def narrow_swin():
    cfg = Config.fromfile(config_path("rdnet_swin_eorssd"))
    cfg.model.backbone.update(depths=(2, 1, 1, 1), embed_dim=8, num_heads=(1, 2, 2, 2))
    for neck, widths in zip(cfg.model.neck, [(32, 64), (8, 16), 8], strict=True):
        neck.update(in_channels=widths, channels=8)
    cfg.model.decode_head.update(in_channels=(8, 8, 8), channels=8)
    return cfg


@pytest.mark.parametrize("name", ["lite", "swin", "dcpnet"])
def test_graphs_equal_pytorch_at_batch_1_and_3_in_every_bin(name, tmp_path, capfd):
    configs = dict(lite=config_path("rdnet_lite_eorssd"), dcpnet=TINY_DCPNET)
    cfg = narrow_swin() if name == "swin" else Config.fromfile(configs[name])
    model, images, inputs = write_config_and_model(cfg, tmp_path, (128, 96))
    if name != "dcpnet":
        spread_over_the_bins(model, inputs)
    torch.save(model.state_dict(), tmp_path / "weights.pth")
    expected = torch.stack([s.seg_logits.data for s in model.predict(inputs)]).numpy()
    assert np.ptp(expected) > 0.1

    source = tmp_path / "config.py", "--checkpoint", tmp_path / "weights.pth"
    onnx = tmp_path / "model.onnx"
    assert mmrsod("export", *source, "--out", onnx) == 0
    assert ("in 3 of DAD's 3 bins" in capfd.readouterr().out) == (name != "dcpnet")
    assert sys.prefix.encode() not in onnx.read_bytes()
    assert str(REPO).encode() not in onnx.read_bytes()
    metadata = open_runtime(onnx, RuntimeOptions()).metadata
    xml = graphs.convert_graph(onnx, tmp_path / "model.xml", metadata)

    if name == "lite":  # its DAD is too wide for the exporter to sum the kernels
        int8 = graphs.convert_graph(onnx, tmp_path / "int8.onnx", metadata, list(images[:, None]))
        assert b"QuantizeLinear" in int8.read_bytes()

    # As another program would run them.
    session = import_runtime("onnxruntime").InferenceSession(onnx)
    precision = dict(INFERENCE_PRECISION_HINT="f32")
    core = openvino_core()
    replace_linear_with_conv(rewritten := core.read_model(xml))  # as before quantising
    has_attention = name != "lite"  # and so linear layers on tokens
    assert (len(rewritten.get_ops()) > len(core.read_model(xml).get_ops())) == has_attention
    others = [core.compile_model(form, "CPU", precision) for form in (xml, rewritten)]
    for rows in ([0], [1], [2], [0, 1, 2], [2, 2, 0]):
        feed = dict(image=images[rows])
        for result in (session.run(["saliency"], feed)[0], *(o(feed)["saliency"] for o in others)):
            np.testing.assert_allclose(result, expected[rows], atol=1e-3, rtol=0, strict=True)


@pytest.fixture(scope="module")
def exported(model_file, data, tmp_path_factory):
    """The trained tiny RDNet, as `float` and `int8` in both formats."""
    folder = tmp_path_factory.mktemp("graphs")
    real, traced = graphs.write_onnx, folder / "float.onnx"

    def trace_once(segmentor, metadata, path):
        shutil.copy(traced, path) if traced.exists() else real(segmentor, metadata, path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graphs, "write_onnx", trace_once)
        for name in ("float.onnx", "float.xml", "int8.onnx", "int8.xml"):
            int8 = ["--int8", data / "train-images"] * name.startswith("int8")
            assert mmrsod("export", model_file, "--out", folder / name, *int8) == 0
    assert len(listing(folder)) == 6
    return folder


@FORMATS
@pytest.mark.parametrize("options", [{}, dict(tta=True), dict(tile=40, batch_size=3)])
def test_a_graph_gives_the_model_files_maps(exported, model_file, data, suffix, options):
    image = read_image(data / "test-images/synthetic_001.jpg")
    expected = Predictor(model_file, **options)(image)
    assert np.ptp(expected) > 0.1
    result = Predictor(exported / f"float{suffix}", **options)(image)
    np.testing.assert_allclose(result, expected, atol=1e-3, rtol=0, strict=True)


@FORMATS
def test_int8_is_quantised_and_close(exported, model_file, data, suffix):
    image = data / "test-images/synthetic_001.jpg"
    path = exported / f"int8{suffix}"
    assert (b"QuantizeLinear" if suffix == ".onnx" else b"FakeQuantize") in path.read_bytes()
    assert 0 < np.abs(Predictor(path)(image) - Predictor(model_file)(image)).mean() < 0.02


def test_int8_has_the_fixed_shape_that_openvino_is_fast_on_and_takes_another(exported, data):
    core, path = openvino_core(), exported / "int8.xml"
    ours = open_runtime(path, RuntimeOptions())
    batch = make_batch(
        [read_image(p) for p in sorted(data.glob("test-images/*"))[:3]], ours.metadata
    )
    expected = ours.start_as_stored()(batch)
    model = core.read_model(path)
    assert list(model.input(0).shape) == [1, *batch.shape[1:]]
    assert np.ptp(expected) > 0.1
    assert np.abs(core.compile_model(model, "CPU")(batch[:1])[0] - expected[:1]).mean() < 0.01
    model.reshape(batch.shape)
    result = core.compile_model(model, "CPU", dict(INFERENCE_PRECISION_HINT="f32"))(batch)[0]
    np.testing.assert_allclose(result, expected, atol=0.01)


TWO_PREDICTORS = """
import gc, signal, sys, numpy, mmrsod
signal.signal(signal.SIGINT, lambda *_: print("handled"))
predictors = [mmrsod.Predictor(sys.argv[1]) for _ in range(2)]
while predictors:
    [predictor(numpy.zeros((8, 8, 3), "uint8")) for predictor in predictors]
    del predictors[0]
    gc.collect()
signal.raise_signal(signal.SIGINT)
"""


def test_a_program_survives_a_signal_after_it_has_dropped_two_openvino_models(exported):
    assert run("-c", TWO_PREDICTORS, exported / "float.xml").stdout == "handled\n"


def test_a_two_channel_stock_head_with_aligned_corners_and_bgr(tmp_path):
    cfg = Config.fromfile(TINY)
    cfg.model.update(neck=None, auxiliary_head=None)
    cfg.model.data_preprocessor.bgr_to_rgb = False
    head = dict(in_channels=4, in_index=1, channels=4, num_classes=2, align_corners=True)
    cfg.model.decode_head = dict(type="FCNHead", norm_cfg=dict(type="BN"), **head)
    cfg.test_dataloader.dataset.pipeline[1].backend = "cv2"
    torch.save(
        write_config_and_model(cfg, tmp_path, (48, 64))[0].state_dict(), tmp_path / "weights.pth"
    )
    source = tmp_path / "config.py", tmp_path / "weights.pth"
    assert (
        mmrsod("export", source[0], "--checkpoint", source[1], "--out", tmp_path / "model.onnx")
        == 0
    )
    image = next(draw_probe_images())[:150]
    expected = Predictor(*source)(image)
    assert np.ptp(expected) > 0.1
    np.testing.assert_allclose(Predictor(tmp_path / "model.onnx")(image), expected, atol=1e-3)


@pytest.mark.parametrize("name", ["float.xml", "int8.xml", "int8.onnx"])
def test_a_graph_with_classes_gives_each_ones_probability(tmp_path, monkeypatch, name):
    traced, then = STORED / "rdnet_format5.onnx", np.load(STORED / "results.npz")
    monkeypatch.setattr(graphs, "write_onnx", lambda *args: shutil.copy(traced, args[-1]))
    Image.fromarray(then["picture"]).save(tmp_path / "a.png")
    int8 = ["--int8", tmp_path] * name.startswith("int8")
    model = traced.with_suffix(".safetensors")
    assert mmrsod("export", model, "--out", tmp_path / name, *int8) == 0
    result = Predictor(tmp_path / name)(then["picture"], by_class=True)
    error = abs(result - then["rdnet"][..., None] * [0.25, 0.75]).mean()
    assert error < (0.01 if int8 else 1e-5)


def test_a_blank_int8_map_is_refused_however_small_the_objects():
    expected = np.zeros((2, 1, 100, 100), np.float32)
    expected[:, :, :3, :3] = 1
    assert graphs.check_int8_maps(expected, expected) == 0
    with pytest.raises(UserError, match="int8"):
        graphs.check_int8_maps(np.zeros_like(expected), expected)


@FORMATS
def test_amp_is_close_or_refused(exported, data, suffix):
    image, path = data / "test-images/synthetic_001.jpg", exported / f"float{suffix}"
    if suffix == ".onnx":
        with pytest.raises(UserError, match="no mixed precision"):
            Predictor(path, amp=True)
    else:
        assert np.abs(Predictor(path, amp=True)(image) - Predictor(path)(image)).mean() < 0.02


def test_a_graph_that_differs_is_not_kept(exported, tmp_path, monkeypatch, capfd):
    other = exported / "float.onnx"
    monkeypatch.setattr(graphs, "write_onnx", lambda *args: shutil.copy(other, args[-1]))
    torch.save(build_model().state_dict(), weights := tmp_path / "weights.pth")
    assert mmrsod("export", TINY, "--checkpoint", weights, "--out", tmp_path / "x.xml") == 1
    assert "differs from PyTorch" in capfd.readouterr().err
    assert listing(tmp_path) == [weights.name]


def test_a_torch_that_cannot_export_is_named(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.6.0+cu124"))
    assert mmrsod("export", STORED / "rdnet_format1.safetensors", "--out", tmp_path / "x.onnx") == 1
    assert "pip install 'torch>=2.7'" in capfd.readouterr().err
    assert not listing(tmp_path)


def test_a_layer_that_fixes_the_batch_is_named(tmp_path):
    class OneByOne(torch.nn.Module):
        backbone = None
        data_preprocessor = SimpleNamespace(channel_conversion=True)

        def encode_decode(self, images, _):
            return torch.stack([image[:1] for image in images])

    with pytest.raises(UserError, match="fixes the batch size"):
        graphs.write_onnx(OneByOne(), SimpleNamespace(height=8, width=8), tmp_path / "x.onnx")


@pytest.mark.parametrize(
    "package, words",
    [
        ("onnxruntime", ["export", "shipped", "--out", "x.onnx"]),
        ("nncf", ["export", "shipped", "--out", "x.xml", "--int8", "."]),
        ("openvino", ["bench", "--runtimes", "openvino"]),
        ("openvino", ["predict", "x.png", "--out", "out", "--model", STORED / "rdnet_format1.xml"]),
    ],
)
def test_a_missing_runtime_is_named(package, words, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (9, 9)).save("x.png")
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.setattr("mmrsod.backends.runtimes.openvino_core", openvino_core.__wrapped__)
    assert mmrsod(*words) == 1
    assert f"pip install {package}" in capfd.readouterr().err


@pytest.mark.parametrize("cut", ["float.onnx", "float.xml", "float.bin"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_file_cut_short(exported, tmp_path, cut, share):
    shutil.copytree(exported, tmp_path, dirs_exist_ok=True)
    whole = (exported / cut).read_bytes()
    (tmp_path / cut).write_bytes(whole[: int(len(whole) * share)])
    with pytest.raises(UserError, match="cut short"):
        Predictor(tmp_path / cut.replace(".bin", ".xml"))


@pytest.mark.parametrize(
    "change, message",
    [
        (None, "mmrsod export"),
        (dict(format=99), "Upgrade"),
        (dict(height=10**9), "pixels"),
        (dict(interpolation="__class__"), "resiz"),
        (dict(height=32), "cannot be run"),
        (dict(channels=3), "classes"),
    ],
)
def test_foreign_and_later_graphs(exported, tmp_path, change, message):
    onnx = import_runtime("onnx")
    model = onnx.load(exported / "float.onnx")
    metadata = json.loads(model.metadata_props[0].value)
    onnx.helper.set_model_props(model, dict(mmrsod=json.dumps(metadata | change)) if change else {})
    onnx.save(model, tmp_path / "x.onnx")
    with pytest.raises(UserError, match=message):
        Predictor(tmp_path / "x.onnx")(next(draw_probe_images()))

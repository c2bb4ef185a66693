"""`ModuleSegmentor` against the bare `nn.Module`, run by hand."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
import torch.nn.functional as F
from mmengine.optim import build_optim_wrapper
from mmengine.registry import init_default_scope
from mmseg.registry import MODELS
from PIL import Image
from support import REPO, mmrsod, samples

from mmrsod import Predictor, UserError, config_path
from mmrsod.apis.configs import read_config
from mmrsod.apis.loading import load_model
from mmrsod.engine.wrappers import AnyDeviceDDP
from mmrsod.formats.model_file import read_spec_json
from mmrsod.models import ModuleSegmentor
from mmrsod.models.complexity import count_costs

CONFIG = """
_base_ = [__import__("mmrsod").config_path({base!r})]
custom_imports = dict(imports=["their_net"])
input_size = 64
model = dict(
    type="ModuleSegmentor",
    module=dict(type="their_net.{net}", width=4, direction="up", pretrained=False),
    {more}
)
"""


def forget_network():
    sys.modules.pop("their_net", None)
    for name in [name for name in MODELS.module_dict if name.startswith("their_net.")]:
        del MODELS.module_dict[name]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A current folder that holds the author's file, in a process that has not imported it."""
    shutil.copy(REPO / "tests/configs/their_net.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("mmrsod.apis.configs._package_folders", {})
    yield
    forget_network()


def write_config(net="Net", more="", base="_base_/benchmark"):
    Path("rival.py").write_text(CONFIG.format(base=base, net=net, more=more))
    return "rival.py"


def bare(name, *args, **kwargs):
    names = {}
    exec(Path("their_net.py").read_text(), names)
    return names[name](*args, **kwargs)


def authors_network(name="Net"):
    network = bare(name, 4, "up", pretrained=False).eval()
    network.vgg[1].running_var.fill_(0.1)  # so that folding a norm twice would show
    return network


def wrap(outputs, **options):
    network = bare("Returning", outputs)
    for head in network.heads:  # logits that look like probabilities, as untrained ones can
        head.weight.data *= 0.1
        head.bias.data.fill_(-0.5)
    return ModuleSegmentor(dict(type=lambda: network), **options), network


def resized(logits):
    return F.interpolate(logits, (16, 16), mode="bilinear")


def bce_and_iou(logits, mask):
    p = resized(logits).sigmoid()[:, 0]
    hits, total = (p * mask).sum((1, 2)), (p + mask).sum((1, 2))
    return F.binary_cross_entropy(p, mask) + (1 - (hits + 1) / (total - hits + 1)).mean()


# What the network returns, the options, and each map's expected loss weight.
STYLES = {
    "one map": (lambda t, a, b, c: a, {}, (1, 0, 0)),
    "a small map": (lambda t, a, b, c: b, {}, (0, 1, 0)),
    "squeezed": (lambda t, a, b, c: a.sigmoid().squeeze(), {}, (1, 0, 0)),
    "N x H x W": (lambda t, *maps: [one[:, 0] for one in maps], {}, (1, 1, 1)),
    "then sigmoids": (lambda t, *maps: (*maps, *map(torch.sigmoid, maps)), {}, (1, 1, 1)),
    "a sigmoid chosen": (lambda t, a, b, c: (b, a, a.sigmoid()), dict(output=2), (1, 1, 0)),
    "probabilities": (lambda t, *maps: [*map(F.sigmoid, maps)], dict(side_weights=0), (1, 0, 0)),
    "softmax": (lambda t, a, b, c: torch.cat([0 * a, a], 1).softmax(1)[:, 1], {}, (1, 0, 0)),
    "nested": (lambda t, a, b, c: (a, None, [b, c]), dict(side_weights=(0.5, 2)), (1, 0.5, 2)),
    "dict": (lambda t, a, b, c: dict(aux=[b], edge=c, out=a), {}, (1, 1, 0)),
    "by key": (lambda t, a, b, c: dict(x=b, y=a), dict(output="y"), (1, 1, 0)),
    "by mode": (lambda t, a, b, c: (c, b, a) if t else a.sigmoid(), dict(output=2), (1, 1, 1)),
    "last": (lambda t, a, b, c: (c, b, a) if t else (b, a), dict(output=-1), (1, 1, 1)),
    "by hand": (
        lambda t, a, b, c: 1 / (1 + (-a).exp()),
        dict(output_type="probabilities"),
        (1, 0, 0),
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_the_map_and_the_loss_are_the_bare_networks(style):
    outputs, options, weights = STYLES[style]
    model, network = wrap(outputs, **options)
    images, masks = torch.randn(2, 3, 16, 16), (torch.rand(2, 16, 16) > 0.7).float()
    maps = network.maps(images)[0]
    assert 0 < maps[0].min() < maps[0].max() < 1
    expected = sum(w * bce_and_iou(one, masks) for w, one in zip(weights, maps, strict=True))
    for _ in range(2):  # only the first call is traced
        losses = model(images, samples(masks.long()), mode="loss")
        torch.testing.assert_close(sum(losses.values()), expected)
    model.eval()
    for batch in images[:1], images:
        found = torch.stack([one.seg_logits.data for one in model(batch, mode="predict")])
        logits = network.maps(batch)[0][weights.index(1)]
        torch.testing.assert_close(found, resized(logits).sigmoid())


def test_a_first_map_that_refines_others_of_its_size_is_the_default():
    model, network = wrap(lambda t, a, b, c: (a + resized(c), resized(b), resized(c).sigmoid()))
    images = torch.randn(2, 3, 16, 16)
    torch.testing.assert_close(model.eval()(images), network(images)[0])


def overwritten(training, a, b, c):
    a[:, 0] = a[:, 0].sigmoid()
    return a


@pytest.mark.parametrize(
    ("outputs", "options", "message"),
    [
        (overwritten, {}, "Set model.output_type"),
        (lambda t, a, b, c: a, dict(output_type="probabilities"), "holds logits"),
        (lambda t, a, b, c: a.sigmoid(), dict(output_type="logits"), "holds probabilities"),
        (lambda t, a, b, c: a.clamp(0, 1), {}, "Set model.output_type"),
        (lambda t, a, b, c: (a - a.min()) / (a.max() - a.min()), {}, "Set model.output_type"),
        (lambda t, a, b, c: (a > a.mean()).float(), dict(output_type="logits"), "not logits"),
        (lambda t, a, b, c: 9 * a.tanh(), dict(output_type="probabilities"), "not probabilities"),
        (lambda t, a, b, c: 9 * a.sigmoid(), {}, "not probabilities"),
        (lambda t, a, b, c: (c, b, a), {}, "output 2, 16 x 16"),
        (lambda t, a, b, c: (resized(c), a + resized(c)), {}, "output 1, 16 x 16"),
        (lambda t, a, b, c: dict(pred=a, final=a + resized(b)), {}, r"output 1 \(final\)"),
        (lambda t, a, b, c: dict(x=a, y=b), {}, r"output 1 \(y\)"),
        (lambda t, a, b, c: a, dict(output=3), "output=3"),
        (lambda t, a, b, c: (a, b, c), dict(side_weights=[1]), "output 1, output 2"),
        (lambda t, a, b, c: torch.cat([a, a], 1), {}, "no one-channel map"),
        (lambda t, a, b, c: a + b, {}, "input_size"),
        (None, dict(data_preprocessor=dict(mean=[0.5] * 3, std=[0.2] * 3)), "by 255"),
    ],
)
def test_what_is_wrong_or_unclear_is_refused(outputs, options, message):
    with pytest.raises(UserError, match=message):
        model, _ = wrap(outputs, **options)
        model(torch.randn(2, 3, 16, 16), samples(torch.ones(2, 16, 16).long()), mode="loss")


def test_a_confident_mistake_keeps_its_gradient_in_mixed_precision():
    model, network = wrap(lambda t, a, b, c: a.sigmoid(), loss_decode=dict(type="BCELoss"))
    network.heads[0].bias.data.fill_(-10)  # the network negates it
    with torch.autocast("cpu", torch.bfloat16):
        losses = model(torch.randn(2, 3, 16, 16), samples(torch.zeros(2, 16, 16)), mode="loss")
    losses["decode.loss_ce"].backward()
    assert network.heads[0].bias.grad.item() == pytest.approx(-1, abs=0.02)


def by_hand(network, path):
    """Return the map of an image that has the input size already."""
    image = torch.tensor(np.array(Image.open(path))).permute(2, 0, 1) / 255
    mean, std = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    return network.maps(((image - mean) / std)[None])[0][0].sigmoid()[0, 0].detach().numpy()


def write_image():
    """Write a test split of one image, which has the input size."""
    pixels = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    for folder, array in ("test-images", pixels), ("test-labels", pixels[..., 0] > 200):
        os.makedirs(f"one/{folder}")
        Image.fromarray(array).save(f"one/{folder}/noise.png")
    return Path("one/test-images/noise.png")


def prefixed(prefix, weights):
    return {prefix + name: value for name, value in weights.items()}


def test_the_authors_weights_load_however_they_were_saved():
    weights = authors_network().state_dict()
    for saved in (
        weights,
        prefixed("module.", weights),
        prefixed("_orig_mod.module.", weights),
        weights | {"total_ops": torch.ones(1), "vgg.total_params": torch.ones(1)},
        dict(state_dict=prefixed("model.", weights), epoch=3),
        dict(net=prefixed("module.", weights), loss=torch.ones(1), optimizer=dict(state={})),
    ):
        torch.save(saved, "theirs.pth")
        loaded = load_model(write_config(), "theirs.pth").segmentor.network
        torch.testing.assert_close(loaded.state_dict(), weights)
    torch.save(dict(model=weights, ema=weights), "theirs.pth")
    with pytest.raises(UserError, match="model, ema"):
        load_model("rival.py", "theirs.pth")


def test_the_commands_start_from_the_authors_weights(data):
    network, config = authors_network(), write_config(base="rdnet_demo")
    torch.save(dict(model=prefixed("module.", network.state_dict())), "theirs.pth")
    image = write_image()
    assert mmrsod("test", config, "theirs.pth", "--data-root", "one", "--out", "tested") == 0
    arguments = "--model", config, "--checkpoint", "theirs.pth", "--out", "predicted"
    assert mmrsod("predict", image, *arguments) == 0
    for folder in "tested", "predicted":
        found = np.asarray(Image.open(f"{folder}/{image.stem}.png")) / 255
        np.testing.assert_allclose(found, by_hand(network, image), atol=1 / 255)

    train = "train", config, "--data-root", data, "--cfg-options", "load_from=theirs.pth"
    assert mmrsod(*train, "model.module.width=5") == 1
    assert mmrsod(*train, "train_cfg.max_epochs=1", "--work-dir", "run") == 0
    trained = load_model(config, "run/epoch_1.pth").segmentor.network
    assert 0 < (trained.heads[2].weight - network.heads[2].weight).abs().max() < 0.01
    assert torch.equal(trained.classifier.weight, network.classifier.weight)


def test_exported_files_give_the_bare_networks_map():
    network, config = authors_network("U2Net"), write_config("U2Net")
    torch.save(network.state_dict(), "theirs.pth")
    image = write_image()
    for name in "rival.safetensors", "rival.onnx":
        assert mmrsod("export", config, "--checkpoint", "theirs.pth", "--out", name) == 0
        np.testing.assert_allclose(Predictor(name)(image), by_hand(network, image), atol=1e-4)

    forget_network()
    with pytest.raises(UserError, match="not registered"):
        Predictor("rival.safetensors")
    assert "their_net" not in sys.modules
    assert Predictor(config, "rival.safetensors")(image).shape == (64, 64)
    forget_network()
    MODELS.register_module("their_net.U2Net", module=type(network))
    assert Predictor("rival.safetensors")(image).shape == (64, 64)


@pytest.mark.parametrize(
    "module",
    [dict(type="os.mkdir", mode=1), dict(type="their_net.U2Net"), dict(type="their_net.nn.Linear")],
    ids=str,
)
def test_a_file_reaches_only_the_network_that_the_config_names(module):
    torch.save(authors_network().state_dict(), "theirs.pth")
    export = "export", write_config(), "--checkpoint", "theirs.pth"
    assert mmrsod(*export, "--out", "own.safetensors") == 0
    weights = safetensors.torch.load_file("own.safetensors")
    own = read_spec_json(Path("own.safetensors"))
    settings = json.loads(own)
    settings["model"]["module"] = module
    safetensors.torch.save_file(weights, "other.safetensors", dict(mmrsod=json.dumps(settings)))
    meta = dict(mmrsod_spec=json.dumps(settings), mmrsod_spec_in_file=own)
    torch.save(dict(state_dict=weights, meta=meta), "other.pth")
    for files in (
        ["other.safetensors"],
        ["own.safetensors", "other.pth"],
        ["rival.py", "other.pth"],
    ):
        with pytest.raises(UserError, match="not registered"):
            load_model(*[*files, None][:2])


def test_a_base_gives_its_recipe_and_nothing_of_its_model(monkeypatch):
    Path("recipe.py").write_text(
        f"_base_ = {str(config_path('rdnet_lite_eorssd'))!r}\n"
        "model = dict(data_preprocessor=dict(mean=[0] * 3, std=[255] * 3))"
    )
    config = Path(write_config()).absolute()
    without_base = config.read_text().strip().split("\n", 1)[1]
    config.write_text(f'_base_ = "recipe.py"\n{without_base}')
    os.mkdir("elsewhere")
    monkeypatch.chdir("elsewhere")  # their_net.py is now only beside the config
    loaded = load_model(config, None, random_if_none=True)
    model = loaded.segmentor
    assert model.data_preprocessor.mean.flatten().tolist() == pytest.approx(
        [123.675, 116.28, 103.53]
    )
    init_default_scope("mmseg")
    optimizer = build_optim_wrapper(model, loaded.cfg.optim_wrapper).optimizer
    rates = {group["params"][0]: group["lr"] for group in optimizer.param_groups}
    assert rates[model.network.heads[0].weight] == loaded.cfg.optim_wrapper.optimizer.lr
    assert rates[model.network.backbone.weight] < loaded.cfg.optim_wrapper.optimizer.lr
    multiply_adds = 64 * (27 * 4 + 4) + 16 * (36 * 4 + 4) + 4 * 4
    parameters = sum(weight.numel() for weight in model.network.parameters())
    assert count_costs(model, 8, 8) == {"network (Net)": (parameters, multiply_adds / 1e9)}

    monkeypatch.chdir(config.parent)
    write_config(more="data_preprocessor=dict(mean=[0] * 3, std=[255] * 3)", base="rdnet_demo")
    assert read_config(config).model.data_preprocessor.std == [255] * 3
    write_config(more="decode_head=dict(side_weights=[1])", base="rdnet_demo")
    with pytest.raises(UserError, match=r"model\.side_weights"):
        read_config(config)


def test_unused_parameters_do_not_stop_distributed_training(tmp_path):
    from mmrsod.engine.safeguards import add_safeguards

    loaded = load_model(write_config(), None, random_if_none=True)
    add_safeguards(loaded.cfg, training=True)
    options = {key: value for key, value in loaded.cfg.model_wrapper_cfg.items() if key != "type"}
    store = torch.distributed.FileStore(str(tmp_path / "store"), 1)
    torch.distributed.init_process_group("gloo", store=store, rank=0, world_size=1)
    try:
        model = AnyDeviceDDP(loaded.segmentor.train(), [], **options)
        for _ in range(2):  # the second step is the one that would fail
            losses = model(torch.randn(2, 3, 16, 16), samples(torch.ones(2, 16, 16)), mode="loss")
            sum(losses.values()).backward()
    finally:
        torch.distributed.destroy_process_group()

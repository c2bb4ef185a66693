"""The model zoo, with a tiny backbone in a cache of its own."""

import numpy as np
import pytest
import safetensors.torch
import torch
from mmengine import Config
from support import REPO, TINY, build_model, mmrsod

import mmrsod as package
from mmrsod import Predictor, UserError, zoo
from mmrsod.engine.distillation import Teacher
from mmrsod.utils.files import digest_of_file

CONFIG = f"""
_base_ = [{str(TINY)!r}]
rpl = dict(_base_.rpl, in_channels=(16, 16))
fce = dict(_base_.fce, in_channels=(8, 8))
model = dict(
    backbone=dict(
        _delete_=True, type="TimmEncoder", model_name="pvt_v2_b0", pretrained="tiny",
        with_stem=True, frozen_levels=2, adapter_rank=2,
        depths=(1, 1, 1, 1), embed_dims=(8, 8, 16, 16), num_heads=(1, 1, 1, 1),
    ),
    neck=[rpl, fce, _base_.dad],
)
train_cfg = dict(max_epochs=1)
"""


@pytest.fixture(scope="module")
def published(data, tmp_path_factory):
    """A run with adapters on a pinned backbone, published offline as `tiny-model`."""
    root = tmp_path_factory.mktemp("zoo")
    (config := root / "adapted.py").write_text(CONFIG)
    cfg = Config.fromfile(config)
    cfg.model.backbone.adapter_rank = 0
    file = root / "cache/backbones/owner/tiny/model.safetensors"
    file.parent.mkdir(parents=True)
    net = build_model(cfg).backbone.net
    safetensors.torch.save_model(torch.nn.ModuleDict(dict(trunk=net)), file)
    backbone = zoo.Backbone("owner/tiny", "0" * 40, digest_of_file(file), "trunk", {r"trunk\.": ""})
    __import__("mmrsod.backends.built_in")  # so that it keeps the real WEIGHTS_DIR
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        patch.setenv("MMRSOD_CACHE", str(root / "cache"))
        patch.setattr(zoo, "WEIGHTS_DIR", root)
        patch.setitem(zoo.BACKBONES, "tiny", backbone)
        patch.setitem(zoo.MODELS, "tiny-model", "tiny")
        checkpoint = package.train(config, data_root=data, work_dir=root / "run")
        patch.setattr("sys.argv", ["", "tiny-model", str(config), str(checkpoint)])
        patch.syspath_prepend(REPO / "tools")
        __import__("publish_weights").main()
        yield config, checkpoint


@pytest.fixture
def image(data):
    return min((data / "test-images").iterdir())


def test_the_name_gives_the_runs_maps_as_a_model_and_as_a_checkpoint(published, image):
    config, checkpoint = published
    expected = Predictor(config, checkpoint)(image)
    for arguments in (["tiny-model"], [config, "tiny-model"]):
        np.testing.assert_allclose(Predictor(*arguments)(image), expected, atol=2e-3)  # float16


def test_the_package_holds_no_pretrained_matrix_and_the_cache_no_adapter(published):
    packaged = safetensors.torch.load_file(zoo.WEIGHTS_DIR / "tiny-model.safetensors")
    matrices = [name for name, x in packaged.items() if name.startswith("backbone") and x.ndim > 1]
    assert matrices and all("lora" in name for name in matrices)
    assert not any("lora" in k for k in safetensors.torch.load_file(zoo.model_path("tiny-model")))


def test_scores_agree_with_and_without_adapters_in_the_config(published, data, tmp_path):
    config, checkpoint = published
    run = dict(data_root=data, work_dir=tmp_path)
    expected = package.test(config, checkpoint, **run)["MAE"]
    plain = {"model.backbone.adapter_rank": 0}
    assert package.test(config, "tiny-model", **run)["MAE"] == pytest.approx(expected, abs=1e-3)
    assert package.test(config, checkpoint, cfg_options=plain, **run)["MAE"] == pytest.approx(
        expected, abs=1e-4
    )


def test_a_new_round_continues_the_published_adapters(published, data, tmp_path):
    config, checkpoint = published
    options = {"load_from": "tiny-model", "optim_wrapper.optimizer.lr": 1e-9}
    continued = package.train(config, data_root=data, work_dir=tmp_path, cfg_options=options)
    before, after = (torch.load(path)["state_dict"] for path in (checkpoint, continued))
    factors = [name for name in before if name.endswith("lora_up")]
    assert factors and all(before[name].any() for name in factors)
    for name in factors:
        torch.testing.assert_close(after[name], before[name], atol=1e-4, rtol=1e-3)


def test_publishing_moves_a_merged_change_back_into_the_adapter(monkeypatch):
    monkeypatch.syspath_prepend(REPO / "tools")
    # The matrix was changed by diag(3, 0, 1), and its adapter adds diag(0, 2, 0).
    adapter = torch.tensor([[0.0, 1, 0], [0, 0, 0]])
    weights = {"a.weight": torch.diag(torch.tensor([4.0, 1, 2]))}
    weights |= {"a.lora_up": 2 * adapter.T, "a.lora_down": adapter}
    __import__("publish_weights").refit_adapters(weights, {"a.weight": np.eye(3, dtype="float32")})
    np.testing.assert_array_equal(weights["a.weight"], np.eye(3))
    # Rank 2 keeps the two largest of the three changes.
    refitted = weights["a.lora_up"] @ weights["a.lora_down"]
    np.testing.assert_allclose(refitted, np.diag([3, 2, 0]), atol=1e-6)


def test_offline_a_teachers_message_says_that_it_is_about_the_teacher(published, monkeypatch):
    monkeypatch.setenv("MMRSOD_CACHE", "empty")
    with pytest.raises(UserError, match=r"teacher tiny-model .* could not be downloaded"):
        Teacher("tiny-model", torch.device("cpu"))


def test_offline_the_message_says_what_to_fetch_and_where_to_put_it(
    published, image, tmp_path, monkeypatch, capfd
):
    original = zoo.cache_dir() / "backbones/owner/tiny/model.safetensors"
    monkeypatch.setenv("MMRSOD_CACHE", str(tmp_path / "empty"))
    command = "predict", image, "--model", "tiny-model", "--out", tmp_path / "maps"
    assert mmrsod(*command) == 1
    message = capfd.readouterr().err
    assert f"https://huggingface.co/owner/tiny/resolve/{'0' * 40}/model.safetensors" in message
    place = tmp_path / message.split("save it as ")[1].strip()

    place.parent.mkdir(parents=True, exist_ok=True)
    place.write_bytes(original.read_bytes()[:-1] + b"x")
    assert mmrsod(*command) == 1 and "SHA-256" in capfd.readouterr().err
    place.write_bytes(original.read_bytes())
    assert mmrsod(*command) == 0


def test_a_users_own_file_never_causes_a_download(published, image, tmp_path, monkeypatch):
    config, checkpoint = published
    own = tmp_path / "tiny-model.safetensors"
    assert mmrsod("export", config, "--checkpoint", checkpoint, "--out", own) == 0
    monkeypatch.setenv("MMRSOD_CACHE", str(tmp_path / "empty"))
    np.testing.assert_array_equal(Predictor(own)(image), Predictor(config, checkpoint)(image))
    with pytest.raises(UserError, match="missing"):
        Predictor(zoo.WEIGHTS_DIR / "tiny-model.safetensors")  # it lacks the backbone
    assert not (tmp_path / "empty").exists()


def test_each_packaged_model_is_under_10_mb():
    files = list((REPO / "mmrsod/weights").glob("*.safetensors"))
    assert files and all(file.stat().st_size < 10e6 for file in files)

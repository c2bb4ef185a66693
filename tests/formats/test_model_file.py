"""Exporting, loading and fine-tuning a model file."""

import json
import pickle
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch
from mmengine import Config
from PIL import Image
from safetensors import safe_open
from support import REPO, TINY, Trap, build_model, logged_scores, mmrsod

from mmrsod import Predictor, UserError
from mmrsod.formats.model_spec import ModelSpec

CONFIGS = sorted(p for p in (REPO / "configs").rglob("*.py") if "_base_" not in p.parts)


def rewrite(model_file, path, change):
    with safe_open(model_file, "pt") as file:
        settings = json.loads(file.metadata()["mmrsod"])
    change(settings)
    weights = safetensors.torch.load_file(model_file)
    safetensors.torch.save_file(weights, path, dict(mmrsod=json.dumps(settings)))
    return path


def test_the_file_alone_gives_the_checkpoints_map(model_file, trained, data, tmp_path):
    image = data / "test-images/synthetic_000.jpg"
    expected = Predictor(TINY, trained / "epoch_4.pth")(image)
    assert np.array_equal(Predictor(model_file)(image), expected)
    assert mmrsod("export", model_file, "--half", "--out", half := tmp_path / "h.safetensors") == 0
    assert half.stat().st_size < 0.8 * model_file.stat().st_size
    assert Predictor(half)(image) == pytest.approx(expected, abs=0.01)
    assert str(trained).encode() not in model_file.read_bytes()


def test_every_shipped_config_may_be_exported():
    for path in CONFIGS:
        spec = ModelSpec.of(Config.fromfile(path))
        spec.check(path)
        assert "http" not in str(spec)
        assert "'pretrained': True" not in str(spec)


def test_a_stock_two_channel_model_that_keeps_the_aspect_ratio_and_pads(data, tmp_path):
    cfg = Config.fromfile(REPO / "configs/reuse/segformer_eorssd.py")
    cfg.test_dataloader.dataset.pipeline[1] = dict(type="Resize", scale=(200, 64), keep_ratio=True)
    cfg.model.data_preprocessor.test_cfg = dict(size_divisor=32)
    cfg.dump(config := tmp_path / "stock.py")
    model = build_model(cfg)
    torch.save(model.state_dict(), weights := tmp_path / "stock.pth")
    file = tmp_path / "stock.safetensors"
    assert mmrsod("export", config, "--checkpoint", weights, "--out", file) == 0
    args = "--data-root", data, "--work-dir", tmp_path / "run", "--out", tmp_path / "tested"
    assert mmrsod("test", config, weights, *args) == 0
    for path in Predictor(file, batch_size=5).write(data / "test-images", tmp_path / "predicted"):
        ours, tested = (np.array(Image.open(p), int) for p in (path, args[-1] / path.name))
        assert np.ptp(tested) > 20
        assert np.abs(ours - tested).max() <= 1


@pytest.mark.parametrize(
    "part, setting",
    [
        ("backbone", dict(type="subprocess.check_call", args=["touch", "sprung"])),
        ("backbone", dict(type="builtins.open", file="sprung", mode="w")),
        ("backbone", dict(type="trap.Anything")),
        ("backbone", dict(type="trap")),
        ("backbone", dict(type=["trap.Anything"])),
        ("backbone", dict(type="mmpretrain.HuggingFaceClassifier", model_name="a")),
        ("backbone", dict(type="TIMMBackbone", pretrained=True)),
        ("backbone", dict(_scope_="trap")),
        ("backbone", dict(checkpoint_path="trap")),
        ("backbone", dict(pretrained="trap.pkl")),
        ("backbone", dict(model_name="hf-hub:someone/model")),
        ("backbone", {"x=open('sprung','w'),y": 1}),
        ("decode_head", dict(init_cfg=dict(type="Pretrained", checkpoint="trap.pkl"))),
        ("decode_head", dict(loss_decode=dict(type="CrossEntropyLoss", class_weight="trap.pkl"))),
        ("decode_head", dict(norm_cfg=dict(type="trap.Anything"))),
        ("decode_head", dict(loss_decode={"()": [dict(type="trap.Anything")]})),
        ("steps", dict(type="MultiScaleFlipAug")),
        ("steps", dict(_scope_="trap")),
        ("steps", dict(backend=dict(type=[{"a':open('sprung','w'),'b": 1}]))),
        ("backbone", dict(type="TIMMBackbone", pretrained=False, norm_layer="trap")),
        ("backbone", dict(type="DualEncoder", fusion=[[["type", "trap"]]])),
    ],
    ids=str,
)
def test_a_file_never_runs_code(model_file, tmp_path, monkeypatch, capfd, part, setting):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "trap.py").write_text("open('sprung', 'w')")
    (tmp_path / "trap.pkl").write_bytes(pickle.dumps(Trap("sprung")))

    def change(settings):
        (settings["steps"][0] if part == "steps" else settings["model"][part]).update(setting)

    file = rewrite(model_file, tmp_path / "foreign.safetensors", change)
    with pytest.raises(UserError, match=r"may not hold|may hold only|not registered"):
        Predictor(file)
    assert mmrsod("train", file) == 1
    assert "foreign.safetensors" in capfd.readouterr().err
    assert not (tmp_path / "sprung").exists()


def test_damaged_and_foreign_files_get_a_message(model_file, trained, tmp_path):
    whole, path = model_file.read_bytes(), tmp_path / "bad.safetensors"
    for content in (b"", whole[:5], whole[:500], whole[:-1], b"<html>", pickle.dumps(Trap(path))):
        path.write_bytes(content)
        with pytest.raises(UserError, match=r"bad\.safetensors.*damaged"):
            Predictor(path)
    safetensors.torch.save_file(dict(weight=torch.ones(1)), path)
    with pytest.raises(UserError, match="no mmrsod model"):
        Predictor(path)
    for change, message in (
        (lambda s: s.update(format=99), "Upgrade mmrsod"),
        (lambda s: s.pop("steps"), "damaged"),
        (lambda s: s["model"]["decode_head"].update(channels=9), "does not fit"),
        (lambda s: s["model"]["decode_head"].update(colour=9), "cannot be built"),
        (lambda s: s["steps"][0].update(colour=9), "cannot be built"),
    ):
        with pytest.raises(UserError, match=message):
            Predictor(rewrite(model_file, path, change))
    with pytest.raises(UserError, match="needs the config"):
        Predictor(trained / "epoch_4.pth")
    with pytest.raises(UserError, match="holds no weights"):
        Predictor(TINY)


def test_export_replaces_nothing(model_file, capfd):
    assert mmrsod("export", model_file, "--out", model_file) == 1
    assert "exists" in capfd.readouterr().err


def test_fine_tuning_on_any_two_folders_is_one_command(model_file, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(data / "train-images", "my frames")
    shutil.copytree(data / "train-labels", "my outlines")
    train = "train", model_file, "--images", "my frames", "--masks", "my outlines"
    assert mmrsod(*train, "--cfg-options", "train_cfg.max_epochs=1") == 0
    assert mmrsod(*train, "--resume", "--cfg-options", "train_cfg.max_epochs=2") == 0
    checkpoint = tmp_path / "work_dirs/tiny_finetuned/epoch_2.pth"
    before = safetensors.torch.load_file(model_file)
    after = torch.load(checkpoint, weights_only=True)["state_dict"]
    for name in ("backbone.net.conv1.0.weight", "decode_head.conv_seg.weight"):
        assert 0 < (after[name] - before[name]).abs().max() < 0.005  # six small steps from there

    assert mmrsod("export", model_file, "--checkpoint", checkpoint, "--out", "a.safetensors") == 0
    assert mmrsod("test", "a.safetensors", "--data-root", data, "--work-dir", "a") == 0
    assert mmrsod("test", TINY, "--data-root", data, checkpoint, "--work-dir", "b") == 0
    assert logged_scores("a") == logged_scores("b")


def test_two_checkpoints_are_averaged(trained, tmp_path):
    first, second = trained / "epoch_3.pth", trained / "epoch_4.pth"
    out, sources = tmp_path / "mean.safetensors", ("--checkpoint", first, "--average-with", second)
    assert mmrsod("export", TINY, *sources, "--out", out) == 0
    name = "decode_head.conv_seg.weight"
    both = torch.stack([torch.load(path)["state_dict"][name] for path in (first, second)])
    assert not torch.equal(*both)
    torch.testing.assert_close(safetensors.torch.load_file(out)[name], both.mean(0))

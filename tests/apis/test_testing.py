"""Scoring, maps and images, through `mmrsod test`."""

import json
import shutil

import numpy as np
import py_sod_metrics
import pytest
import torch
from PIL import Image
from support import TINY, logged_scores, mmrsod
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from mmrsod.engine.hooks.visualization_hook import FeatureRecorder, heat_map
from mmrsod.evaluation import SODMetric
from mmrsod.models import FCENeck


@pytest.fixture
def score(data, trained, tmp_path):
    def score(*args, root=data):
        folders = "--data-root", root, "--work-dir", tmp_path / "run"
        return mmrsod("test", TINY, trained / "epoch_4.pth", *folders, *args)

    return score


def test_the_written_maps_are_what_was_scored(score, data, tmp_path):
    also = "test_evaluator.also._delete_=True", "test_evaluator.also.paper.size=48"
    assert score("--out", tmp_path / "maps", "--cfg-options", *also) == 0
    scores = logged_scores(tmp_path / "run")
    folders = "--gt", data / "test-labels", "--pred", f"m={tmp_path / 'maps'}"
    for prefix, flags in (("", ()), ("paper/", ("--size", 48))):
        out = tmp_path / f"{len(flags)}.json"
        assert mmrsod("eval", *folders, *flags, "--json", out) == 0
        metrics = json.loads(out.read_text())["methods"]["m"]
        for name in ("S", "MAE", "F_max", "F_mean", "F_adp", "E_max", "E_mean", "E_adp"):
            assert scores[prefix + name] == metrics[name]

    peer = py_sod_metrics.Smeasure()
    for mask in (data / "test-labels").iterdir():
        saliency = Image.open(tmp_path / "maps" / mask.name)
        assert (saliency.mode, saliency.size) == ("L", Image.open(mask).size)
        assert len(saliency.getcolors()) > 10
        peer.step(np.asarray(saliency), np.asarray(Image.open(mask)))
    assert scores["S"] == pytest.approx(peer.get_results()["sm"], abs=1e-3)


def test_another_methods_maps_and_the_users_config_are_not_replaced(score, data, tmp_path, capfd):
    theirs = shutil.copytree(data / "test-labels", tmp_path / "theirs")
    assert score("--out", theirs) == 1
    assert "theirs" in capfd.readouterr().err
    mine = shutil.copy(TINY, tmp_path)
    assert mmrsod("train", mine, "--work-dir", tmp_path) == 1
    assert "would replace" in capfd.readouterr().err


@pytest.mark.parametrize("channels", [1, 2])
def test_maps_hold_the_probability_itself(tmp_path, channels):
    for name in "a b.jpg", "a b.png":
        Image.new("L", (3, 1)).save(tmp_path / name)
    p = torch.tensor([[0.2, 0.4, 0.6]])
    output = p[None] if channels == 1 else torch.stack([1 - p, p]).log() + 5
    paths = dict(img_path=str(tmp_path / "a b.jpg"), seg_map_path=str(tmp_path / "a b.png"))
    SODMetric(output_dir=tmp_path / "out").process({}, [dict(paths, seg_logits=dict(data=output))])
    assert np.asarray(Image.open(tmp_path / "out/a b.png")).tolist() == [[51, 102, 153]]


@pytest.mark.parametrize("flag", ["--out", "--show-dir"])
def test_results_never_replace_the_masks(score, data, tmp_path, capfd, flag):
    root = shutil.copytree(data, tmp_path / "copy")
    assert score(flag, root / "test-labels", root=root) == 1
    assert "dataset's own files" in capfd.readouterr().err
    for mask in (data / "test-labels").iterdir():
        assert (root / "test-labels" / mask.name).read_bytes() == mask.read_bytes()


def test_show_dir_draws_the_mask_and_a_row_per_module(score, data, tmp_path):
    modules = "neck.2", "neck.1.interaction"
    assert score("--tta", "--show-dir", tmp_path / "show", "--show-features", *modules) == 0
    assert len(list((tmp_path / "show").glob("*.png"))) == 5
    sheet = np.asarray(Image.open(tmp_path / "show/synthetic_000.png"))
    mask = Image.open(data / "test-labels/synthetic_000.png")
    width, height = (round(384 * side / max(mask.size)) for side in mask.size)
    assert sheet.shape == (3 * (height + 32), 4 * (width + 6) + 6, 3)
    panel = sheet[26 : 26 + height, width + 12 : 2 * width + 12, 0]
    assert np.abs(panel / 255 - np.asarray(mask.resize((width, height))) / 255).mean() < 0.01


def test_an_unknown_module_lists_the_known(score, tmp_path, capfd):
    assert score("--show-dir", tmp_path, "--show-features", "dad") == 1
    assert "neck.2" in capfd.readouterr().err


def test_a_necks_feature_maps_are_the_slots_it_reads_and_writes():
    model = torch.nn.Sequential(FCENeck((2, 2), 4))
    recorder = FeatureRecorder(model, ["0"])
    recorder.start((32, 32))
    slots = [torch.randn(1, 2, side, side) for side in (16, 8, 4, 2)]
    fused = model(slots)[1]
    model([slot.flip(3) for slot in slots])
    captions, maps = zip(*recorder.maps["0"], strict=True)
    assert captions == ("before", "before", "after")
    torch.testing.assert_close(maps, tuple(x.abs().mean(1) for x in (*slots[1:3], fused)))


def test_heat_maps_of_transformer_layouts():
    x = torch.rand(2, 32, 6, 12)
    for layout in (x, x.permute(0, 2, 3, 1), x.flatten(2).mT):
        torch.testing.assert_close(heat_map(layout, aspect=0.5), x.mean(1))


def test_losses_and_bin_shares_reach_tensorboard(data, tmp_path):
    options = "visualizer.vis_backends.0.type=TensorboardVisBackend", "train_cfg.max_epochs=1"
    args = "--data-root", data, "--work-dir", tmp_path, "--cfg-options", *options
    assert mmrsod("train", TINY, *args) == 0
    (file,) = tmp_path.rglob("events.out*")
    events = EventAccumulator(str(file)).Reload()
    last = {tag: events.Scalars(tag)[-1].value for tag in events.Tags()["scalars"]}
    assert sum(last[f"dad_bin{index}"] for index in range(3)) == pytest.approx(1)
    parts = "decode.loss_ce", "decode.loss_iou", "decode.loss_fmeasure", "aux.loss_proportion"
    assert sum(last[part] for part in parts) == pytest.approx(last["loss"])


@pytest.mark.parametrize("flags", [(), ("--tta",)])
def test_with_an_ema_hook_every_form_of_checkpoint_scores_the_same(data, trained, tmp_path, flags):
    def scores(name, config, content):
        torch.save(content, checkpoint := tmp_path / f"{name}.pth")
        places = "--work-dir", tmp_path / name, "--json", tmp_path / f"{name}.json"
        assert mmrsod("test", config, checkpoint, "--data-root", data, *places, *flags) == 0
        return json.loads(places[-1].read_text())["scores"]

    averaged = tmp_path / "averaged.py"
    averaged.write_text(f"_base_ = {str(TINY)!r}\ncustom_hooks = [dict(type='EMAHook')]")
    weights = torch.load(trained / "epoch_4.pth")["state_dict"]
    prefixed = {f"module.{name}": weight for name, weight in weights.items()}
    expected = scores("plain", TINY, dict(state_dict=weights))
    assert scores("prefixed", averaged, dict(state_dict=prefixed)) == expected
    assert scores("bare", averaged, weights) == expected

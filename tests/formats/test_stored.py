"""Files that earlier releases wrote still open, and give what they gave then.

Never write `stored/` anew. A new format adds files; a changed model adds a migration.
"""

import json
import shutil

import numpy as np
import pytest
import torch
from safetensors import safe_open
from support import REPO, TINY, TINY_DCPNET, mmrsod

from mmrsod import Predictor

STORED = REPO / "tests/stored"


@pytest.mark.parametrize(
    "model, checkpoint, result",
    [
        (TINY, STORED / "rdnet_format1.pth", "rdnet"),
        (TINY_DCPNET, STORED / "dcpnet_format1.pth", "dcpnet"),
        (STORED / "rdnet_format1.safetensors", None, "rdnet"),
        (STORED / "rdnet_format1.onnx", None, "rdnet"),
        (STORED / "rdnet_format1.xml", None, "rdnet"),
    ],
)
def test_it_gives_the_same_map(model, checkpoint, result):
    then = np.load(STORED / "results.npz")
    assert np.ptp(then[result]) > 0.05
    assert Predictor(model, checkpoint)(then["picture"]) == pytest.approx(then[result], abs=1e-4)


@pytest.mark.parametrize("suffix", [".safetensors", ".onnx", ".xml"])
@pytest.mark.parametrize("version, unsure", [(2, None), (3, 40)])
def test_later_formats_give_their_own_settings(version, unsure, suffix):
    model, then = STORED / f"rdnet_format{version}{suffix}", np.load(STORED / "results.npz")
    predictor, image = Predictor(model), np.tile(then["picture"], (2, 2, 1))
    assert predictor._backend.defaults == (48, 0.5, (3, 2, 1), 0.4, 6, unsure)
    as_told = Predictor(STORED / "rdnet_format1.onnx", tile=48)(image[:, :, ::-1])
    assert predictor(image) == pytest.approx(as_told, abs=1e-4)


def test_export_writes_the_earliest_format_that_holds_the_settings(tmp_path):
    for version in 1, 2, 3:
        source, out = (
            STORED / f"rdnet_format{version}.safetensors",
            tmp_path / f"{version}.safetensors",
        )
        assert mmrsod("export", source, "--out", out) == 0
        with safe_open(source, "np") as old, safe_open(out, "np") as new:
            assert json.loads(new.metadata()["mmrsod"]) == json.loads(old.metadata()["mmrsod"])
            assert json.loads(new.metadata()["mmrsod"])["format"] == version


def test_a_stored_run_resumes(data, tmp_path):
    shutil.copy(STORED / "rdnet_format1.pth", tmp_path / "epoch_4.pth")
    args = "--data-root", data, "--work-dir", tmp_path, "--resume"
    assert mmrsod("train", TINY, *args, "--cfg-options", "train_cfg.max_epochs=5") == 0
    state = torch.load(tmp_path / "epoch_5.pth", weights_only=True)["optimizer"]["state"]
    assert {int(weight["step"]) for weight in state.values()} == {20}  # four steps an epoch

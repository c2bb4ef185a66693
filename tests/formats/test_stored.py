"""Files that earlier releases wrote still open, and give what they gave then.

Never write `stored/` anew. A new format adds files; a changed model adds a migration.
"""

import shutil

import numpy as np
import pytest
import torch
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


def test_a_stored_run_resumes(data, tmp_path):
    shutil.copy(STORED / "rdnet_format1.pth", tmp_path / "epoch_4.pth")
    args = "--data-root", data, "--work-dir", tmp_path, "--resume"
    assert mmrsod("train", TINY, *args, "--cfg-options", "train_cfg.max_epochs=5") == 0
    state = torch.load(tmp_path / "epoch_5.pth", weights_only=True)["optimizer"]["state"]
    assert {int(weight["step"]) for weight in state.values()} == {20}  # four steps an epoch

"""The zoo's `large`, with its real backbone from huggingface.co."""

import numpy as np
import pytest

import mmrsod
from mmrsod import UserError, zoo
from mmrsod.backends.built_in import supports_amp
from mmrsod.imaging import read_image


@pytest.fixture(autouse=True)
def download(real_data):
    try:
        zoo.model_path("large")
    except UserError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip("huggingface.co cannot be reached")


def test_large_downloads_its_backbone_and_finds_real_objects(real_data, tmp_path):
    dataset = dict(split="val", val_fraction=0.05, indices=8)
    options = {f"test_dataloader.dataset.{key}": value for key, value in dataset.items()}
    scores = mmrsod.test(
        "large", data_root=real_data / "EORSSD", work_dir=tmp_path, cfg_options=options
    )
    assert scores["S"] > 0.85  # a blank map scores under 0.5


@pytest.mark.skipif(not supports_amp(), reason="needs OpenVINO and a CPU with bfloat16")
def test_amp_changes_no_pixel_by_more_than_rounding_explains(real_data):
    exact, with_amp = (mmrsod.Predictor("large", device="cpu", amp=amp) for amp in (False, True))
    for path in sorted((real_data / "EORSSD/train-images").iterdir())[:3]:
        image = read_image(path)
        # PyTorch's bfloat16 differs by up to 0.06, and OpenVINO's fused attention by over 0.3.
        assert np.abs(with_amp(image) - exact(image)).max() < 0.15

"""The zoo's `large`, with its real backbone from huggingface.co."""

import pytest

import mmrsod
from mmrsod import UserError, zoo


def test_large_downloads_its_backbone_and_finds_real_objects(real_data, tmp_path):
    try:
        zoo.model_path("large")
    except UserError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip("huggingface.co cannot be reached")
    dataset = dict(split="val", val_fraction=0.05, indices=8)
    options = {f"test_dataloader.dataset.{key}": value for key, value in dataset.items()}
    scores = mmrsod.test(
        "large", data_root=real_data / "EORSSD", work_dir=tmp_path, cfg_options=options
    )
    assert scores["S"] > 0.85  # a blank map scores under 0.5

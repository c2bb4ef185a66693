"""What a run prints about its tile sizes, and the sheet of --try-tiles."""

import re

import numpy as np
import pytest
from PIL import Image
from rasters import Redness, noise, save
from support import REPO, listing, mmrsod

from mmrsod import Predictor
from mmrsod.predict import tile_comparison

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def dots(name, count):
    values = np.zeros((40, 100), np.uint8)
    for index in range(count):
        values[10:20, 10 * index : 10 * index + 5] = 250 - 10 * index
    Image.fromarray(values).save(name)
    return name


def test_a_run_prints_its_tile_sizes_and_suggests_others_if_it_finds_nothing(capsys):
    inputs = save(noise(3, 60, 70)), dots("a.png", 1), dots("b.png", 1)
    for name in inputs[1:]:
        Image.open(name).convert("RGB").save(name)
    command = (
        "predict",
        *inputs,
        "--out",
        "out",
        "--model",
        REPO / "tests/stored/rdnet_format2.onnx",
    )
    assert mmrsod(*command, "--threshold", 0.999) == 1  # its tiles would be too small at 2 m
    printed = capsys.readouterr()
    assert re.search("48 px.*a.png, b.png", printed.out)
    assert "--try-tiles" in printed.out
    assert "resolution" in printed.err
    assert "--tile" in printed.err
    assert mmrsod(*command, "--tile", "whole", "--threshold", 0.001) == 0
    printed = capsys.readouterr()
    assert "3 inputs whole" in printed.out
    assert "--try-tiles" not in printed.out


@pytest.mark.parametrize("window, count", [(1536, 2), (300, 1)])
def test_try_tiles_counts_at_each_tile_size_and_writes_only_the_sheet(
    monkeypatch, capsys, window, count
):
    class Shortsighted(Redness):
        def __call__(self, tiles):
            return [found * (len(found) <= 128) for found in super().__call__(tiles)]

    monkeypatch.setattr(tile_comparison, "MAX_CROP_SIDE", window)
    values = np.zeros((400, 500), np.uint8)
    values[5:30, 5:30] = values[190:220, 240:260] = 255
    monkeypatch.setattr(Predictor, "load_backend", lambda self: Shortsighted())
    assert mmrsod("predict", save(values), "--out", "out", "--try-tiles") == 0
    printed = capsys.readouterr().out
    counts = dict(re.findall(r"(whole|tile \d+): (\d+)", printed))
    assert (counts["whole"], counts["tile 192"], counts["tile 128"]) == ("0", "0", str(count))
    assert ("central 300 x 300 of 500 x 400" in printed) == (window == 300)
    assert listing("out") == ["views"]
    assert listing("out/views") == ["scene.png"]
    assert (np.asarray(Image.open("out/views/scene.png")) == (255, 255, 0)).all(axis=2).any()

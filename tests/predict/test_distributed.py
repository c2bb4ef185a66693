"""Ranks share the inputs or a lone scene, and none is left waiting for one that has failed."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from ranked import Contrast, predict_on_ranks
from rasters import noise, predict_all, save
from support import REPO, listing

from mmrsod import Predictor
from mmrsod.imaging import open_image
from mmrsod.predict.inference import predict_tiles
from mmrsod.predict.tiling import TileGrid, tile_offsets

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback")


@pytest.fixture(autouse=True)
def scene(in_tmp_path):
    values = noise(3, 1300, 900)
    values[:, :200, :300] = 0
    save(values, nodata=0, tiled=True, blockxsize=16, blockysize=16)


def results():
    files = [*Path("out").glob("[!.]*.*"), *Path("out/masks").iterdir()]
    return {path: path.read_bytes() for path in files}


def results_of_one_process(names):
    predict_all(names, Contrast(), dict(mask=True))
    expected = results()
    shutil.rmtree("out")
    return expected


@pytest.mark.parametrize("count", [2, 3])  # 19 tiles to a row, in batches of 3
def test_ranks_share_one_scene_and_write_what_one_process_writes(count):
    expected = results_of_one_process(["scene.tif"])
    assert predict_on_ranks(["scene.tif"], count) == [{"scene.tif": None}] + [{}] * (count - 1)
    assert len(list(Path().glob("worked-*"))) == count
    assert len(expected) == 2
    assert results() == expected


def test_a_rank_reads_only_the_rows_that_it_needs(monkeypatch):
    grid = TileGrid((64, 64), tile_offsets(1300, 64, 0.25), tile_offsets(900, 64, 0.25), 1)
    numbers = [10, 18, 19, *grid.numbers[-25:]]
    with open_image(Path("scene.tif")) as image:
        expected = list(predict_tiles(Contrast(), image, grid, None, None))
        tops, read = set(), image.read
        monkeypatch.setattr(image, "read", lambda window: tops.add(window.row_off) or read(window))
        tiles = list(predict_tiles(Contrast(), image, grid, None, None, numbers))
    np.testing.assert_equal(tiles, [expected[number] for number in numbers])
    assert not [top for top in tops if 128 < top < 900]


@pytest.mark.parametrize("name", ["scene.tif", "missing.tif"])
def test_a_lone_input_that_needs_no_work_leaves_no_rank_waiting(name):
    predict_all(["scene.tif"], Contrast(), dict(mask=True))
    first, second = predict_on_ranks([name], skip_existing=True)
    assert bool(first[name]) == (name == "missing.tif")
    assert second == {}
    assert not list(Path().glob("worked-*"))


def test_three_ranks_take_their_own_inputs():
    Image.fromarray(noise(40, 50, 3)).save("photo.png")
    Path("broken.tif").touch()
    names = ["scene.tif", "broken.tif", save(noise(3, 300, 200), "small.tif"), "photo.png"]
    expected = results_of_one_process(names)
    first, *others = predict_on_ranks(names, count=3)
    assert list(first) == names
    assert [name for name in first if first[name]] == ["broken.tif"]
    assert others == [{}, {}]
    assert Path("worked-2").exists()
    assert len(expected) == 6
    assert results() == expected


@pytest.mark.parametrize(
    "rank, failure",
    [
        *((rank, each) for rank in (0, 1) for each in ("is killed", "runs out of memory")),
        (0, "is interrupted"),
        (1, "has no model"),
        (1, "has another model"),
    ],
)
def test_a_lost_rank_ends_the_other_and_the_earlier_result_stays(rank, failure):
    predict_all(["scene.tif"], outputs=dict(mask=True))
    earlier = results()
    messages = predict_on_ranks(["scene.tif"], failures={rank: failure})
    assert "another rank" in str(messages[1 - rank])
    assert results() == earlier


@pytest.mark.parametrize("rank", ["0", "1"])
def test_a_call_from_python_writes_its_own_inputs_under_torchrun(monkeypatch, rank):
    for name, value in dict(TORCHELASTIC_RUN_ID="test", RANK=rank, WORLD_SIZE="2").items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("MASTER_ADDR", raising=False)  # so it cannot wait for another rank
    names = ["a.png", "b.png"]
    for name in names:
        Image.fromarray(noise(40, 50, 3)).save(name)
    predictor = Predictor(REPO / "tests/stored/rdnet_format1.onnx", device="cpu")
    assert predictor.write(names, "out", polygons="geojson") == [Path("out", n) for n in names]
    assert "objects.csv" in listing("out")
    assert len(predictor.try_tiles(names, "out")) == 2

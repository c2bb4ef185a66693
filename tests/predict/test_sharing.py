"""Ranks share a scene's tiles, and none is left waiting for one that has failed."""

import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image
from ranked import Contrast, predict_on_ranks
from rasters import noise, predict_all, save
from support import listing

from mmrsod.predict.sharing import map_on_ranks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback")


@pytest.fixture(autouse=True)
def scene(in_tmp_path):
    values = noise(3, 700, 900)
    values[:, :200, :300], values[:, 500:] = 0, 255  # no data, and a fill that repeats
    save(values, nodata=0)


def results():
    files = [*Path("out").glob("[!.]*.*"), *Path("out/masks").iterdir()]
    return {path: path.read_bytes() for path in files}


def results_of_one_process(names):
    predict_all(names, Contrast(), dict(mask=True))
    expected = results()
    shutil.rmtree("out")
    return expected


def test_two_ranks_share_one_scene_and_write_what_one_process_writes():
    expected = results_of_one_process(["scene.tif"])
    assert predict_on_ranks(["scene.tif"], runs=2) == [{"scene.tif": None}] * 2
    assert Path("worked-0").exists() and Path("worked-1").exists()
    assert len(expected) == 2 and results() == expected


def test_three_ranks_take_their_own_inputs_and_then_help():
    Image.fromarray(noise(40, 50, 3)).save("photo.png")
    Path("broken.tif").touch()
    names = ["scene.tif", "broken.tif", save(noise(3, 300, 200), "small.tif"), "photo.png"]
    expected = results_of_one_process(names)
    first, *others = predict_on_ranks(names, count=3)
    assert others == [first] * 2 and [name for name in first if first[name]] == ["broken.tif"]
    assert Path("worked-1").exists()  # which had no tiles of its own
    assert len(expected) == 6 and results() == expected


@pytest.mark.parametrize(
    "rank, mishap", [(1, "is killed"), (0, "is killed"), (0, "is interrupted")]
)
def test_a_lost_rank_ends_the_other_and_the_earlier_result_stays(rank, mishap):
    predict_all(["scene.tif"], outputs=dict(mask=True))
    earlier = results()
    messages = predict_on_ranks(["scene.tif"], mishaps={rank: mishap})
    assert messages[1 - rank].startswith(f"Rank {rank} has ended")
    assert results() == earlier


def test_a_rank_that_cannot_start_ends_the_other():
    messages = predict_on_ranks(["scene.tif"], mishaps={1: "has no model"}, shares=False)
    assert "has ended" in messages[0] and messages[1] == "It has no model."


@pytest.mark.parametrize(
    "mishap, reason",
    [("runs out of memory", "MemoryError"), ("has another model", "another model")],
)
def test_tiles_that_a_rank_cannot_predict_fail_their_scene(mishap, reason):
    first, second = predict_on_ranks(["scene.tif"], mishaps={1: mishap})
    assert first == second and "Rank 1" in first["scene.tif"] and reason in first["scene.tif"]
    assert listing("out") == []


@pytest.mark.parametrize("pixels, most", [(2 * 576**2, 101), (4096**2, 5)])
def test_the_batches_held_do_not_grow_with_the_ranks(pixels, most):
    ranks = SimpleNamespace(count=500, offers=lambda: [(rank, 8) for rank in range(1, 500)])
    taken = []
    batches = (taken.append(number) or number for number in range(300))
    done = map_on_ranks(ranks, Contrast(), lambda model, number: number, batches, pixels)
    for expected, number in enumerate(done):
        assert number == expected and len(taken) - number <= most
    assert len(taken) == 300

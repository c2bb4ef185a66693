"""Results replace only our own unedited files, and always make one consistent set."""

import http.server
import json
import os
import shutil
import threading
from ast import literal_eval
from pathlib import Path

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasterio.control import GroundControlPoint
from rasters import UTM, Redness, close_to, noise, predict, predict_all, save, ship
from support import listing, mmrsod, run

from mmrsod import Predictor
from mmrsod.predict.tiling import tile_offsets

pytestmark = [
    pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning"),
    pytest.mark.usefixtures("in_tmp_path"),
]
VALUES, GROUND_TRUTH = ship(96)
EVERYTHING = dict(mask=True, overlay=True, polygons="geojson")


def contents():
    files = (path for path in Path("out").rglob("*.*") if ".mmrsod" not in path.parts)
    return {path.as_posix(): path.read_bytes() for path in files}


class Greenness(Redness):
    identity = "greenness"

    def __call__(self, tiles):
        return super().__call__([tile[:, :, 1:] for tile in tiles])


@pytest.mark.parametrize("name", ["scene.geojson", "masks/scene.tif", "scene.tif"])
def test_an_edited_file_outlives_any_rerun(name):
    save(VALUES)
    predict(outputs=EVERYTHING)
    edited, date = Path("out", name), Path("out", name).stat().st_mtime_ns
    edited.write_bytes(edited.read_bytes()[:-1] + b"?")
    os.utime(edited, ns=(date, date))
    before = contents()
    for backend in Redness(), Greenness():
        for outputs in {}, EVERYTHING:
            predict_all(["scene.tif"], backend, outputs)
            assert contents() == before
    error = predict(backend=Greenness())
    assert str(edited) in error
    assert "edited" in error


@pytest.mark.parametrize("change", ["input", "model", "bands", "threshold", "tile", "place"])
@pytest.mark.parametrize("skip_existing", [False, True])
def test_a_rerun_with_other_settings_remakes_the_outdated_files(change, skip_existing):
    save(VALUES)
    predict(outputs=EVERYTHING)
    if change in ("input", "place"):
        save(VALUES[::-1] if change == "input" else VALUES, place=UTM if change == "input" else {})
    settings = dict(
        backend=Greenness() if change == "model" else None,
        outputs=dict(threshold=0.6 if change == "threshold" else 0.5),
        bands=[2] if change == "bands" else None,
        tile=48 if change == "tile" else 64,
    )
    (result,) = predict_all(["scene.tif"], skip_existing=skip_existing, **settings).values()
    assert not result.skipped
    remade = contents()
    shutil.rmtree("out")
    settings["outputs"] |= EVERYTHING
    predict_all(["scene.tif"], **settings)
    assert remade == contents()


def test_a_rerun_with_the_same_settings_keeps_its_other_files_and_can_be_skipped(
    model_file, capsys
):
    save(VALUES)
    command = "predict", "scene.tif", "--model", model_file, "--out", "out"
    assert mmrsod(*command, "--mask") == mmrsod(*command, "--polygons") == 0
    assert {"masks", "objects.csv", "scene.geojson"} < set(listing("out"))
    assert listing("out/masks")
    os.utime("scene.tif")  # neither a new date nor a viewer's statistics are a change
    with rasterio.open("scene.tif") as file:
        file.stats()
    assert mmrsod(*command, "--mask", "--polygons", "--skip-existing") == 0
    assert "1 skipped" in capsys.readouterr().out
    for more in ("--tta",), ("--tta", "--polygons", "--min-area", 3):
        assert mmrsod(*command, *more, "--skip-existing") == 0
        assert "0 skipped" in capsys.readouterr().out
    with rasterio.open("out/scene.tif") as file:
        assert "; model " in file.tags()["TIFFTAG_SOFTWARE"]
        assert os.getcwd() not in str(file.tags())


def test_other_weights_in_the_same_file_are_another_model(model_file):
    save(VALUES)
    Predictor(shutil.copy(model_file, "m.safetensors")).write("scene.tif", "out", mask=True)
    before = contents()
    content = bytearray(Path("m.safetensors").read_bytes())
    content[-4] ^= 1
    Path("m.safetensors").write_bytes(content)
    Predictor("m.safetensors").write("scene.tif", "out", skip_existing=True)
    assert all(contents()[name] != content for name, content in before.items())


def test_an_input_keeps_its_stem_when_another_shares_it():
    predict(save(VALUES, "a.tif"))
    predict_all(["a.tif", save(VALUES, "a.png", place={})], Greenness())
    assert listing("out") == ["a.png.png", "a.tif"]


def test_nothing_is_removed_before_its_successor_exists_or_while_it_is_an_input():
    class Broken(Greenness):
        def __call__(self, tiles):
            raise MemoryError

    predict(save(VALUES, "a.tif"), outputs=EVERYTHING)
    before = contents()
    predict_all(["a.tif", save(VALUES, "b/a.tif")], Broken())
    assert contents() == before
    results = predict_all(["a.tif", "out/overlays/a.png"], Greenness())
    assert "is an input" in results[Path("a.tif")].error
    del before["out/objects.csv"], before["out/all_objects.geojson"]  # they gain the other input
    assert before.items() <= contents().items()


def test_any_error_in_one_input_leaves_the_others_done():
    class Touchy(Redness):
        def __call__(self, tiles):
            if any(tile[0, 0, 0] == 9 for tile in tiles):
                raise ZeroDivisionError("nine")
            return super().__call__(tiles)

    names = [save(np.full((1, 40, 40), level, "u1"), f"{level}.tif") for level in (8, 9, 10, 11)]
    Path("out").mkdir()
    Path("out/10.tif").write_text("the user's")
    for tile in None, 32:
        results = predict_all(names, Touchy(), tile=tile).values()
        assert [bool(result.map) for result in results] == [True, False, False, True]
    assert Path("out/10.tif").read_text() == "the user's"


def test_a_second_run_within_the_first_leaves_one_whole_result():
    class Interrupted(Redness):
        streams = 1

        def __call__(self, tiles):
            if len(self.tiles) == 3:
                assert predict(backend=Greenness(), outputs=EVERYTHING) == close_to(values[1])
            return super().__call__(tiles)

    save(values := noise(3, 100, 120))
    assert predict(backend=Interrupted()) == close_to(values[0])
    left = contents()
    shutil.rmtree("out")
    predict(outputs=EVERYTHING)
    assert left == contents()


@pytest.mark.parametrize("name", ["table.tex", "index.html", "best.pth"])
def test_eval_replaces_nothing_of_the_users(capsys, name):
    for folder in "gt", "maps":
        save(GROUND_TRUTH * np.uint8(255), f"{folder}/a.tif")
    Path("paper").mkdir()
    Path("paper", name).write_text("mine")
    command = "eval", "--gt", "gt", "--pred", "maps"
    assert mmrsod(*command, "--json", f"paper/{name}") == 1
    assert name == "best.pth" or mmrsod(*command, "--report", "paper") == 1
    assert f"paper/{name}" in capsys.readouterr().err
    assert listing("paper") == [name]
    assert Path("paper", name).read_text() == "mine"


def test_a_record_cannot_send_the_writer_out_of_its_folder():
    predict(save(VALUES))
    (path,) = Path("out/.mmrsod").glob("*.json")
    record = json.loads(path.read_text())
    shutil.copy("out/scene.tif", "mine.tif")
    record["digests"]["../mine.tif"] = record["digests"]["scene.tif"]
    path.write_text(json.dumps(record))
    assert "no record" in predict(backend=Greenness())
    assert Path("mine.tif").exists()


@pytest.mark.parametrize("kind", ["gcps", "transform"])
def test_pixel_is_point_moves_nothing(kind):
    corners = [(0, 0), (0, 96), (96, 0)]
    points = [GroundControlPoint(r, c, 5e5 + 2 * c, 5e6 - 2 * r, 0) for r, c in corners]
    save(VALUES, place=dict(crs=UTM["crs"], gcps=points) if kind == "gcps" else UTM)
    with rasterio.open("scene.tif", "r+") as file:
        file.update_tags(AREA_OR_POINT="Point")
    predict()
    with rasterio.open("scene.tif") as scene, rasterio.open("out/scene.tif") as result:
        assert (str(result.gcps), result.transform) == (str(scene.gcps), scene.transform)


def test_tiles_overlap_even_when_asked_not_to():
    starts = [span.start for span in tile_offsets(1152, 576, 0)]
    assert np.diff(starts).max() <= 576 - 36


@pytest.mark.parametrize("resolution", [1e308, 1e-320])
def test_an_absurd_resolution_gets_a_message(resolution):
    assert "must be 32 to 4096" in predict(save(VALUES), tile=None, resolution=resolution)


def test_a_world_file_gives_a_geotiff():
    Image.fromarray(VALUES.transpose(1, 2, 0)).save("a.png")
    Path("a.pgw").write_text("2\n0\n0\n-2\n500001\n4999999\n")
    Path("a.prj").write_text(rasterio.CRS.from_epsg(32633).to_wkt())
    assert predict("a.png") == close_to(VALUES[0])
    with rasterio.open("out/a.tif") as file:
        assert (file.crs, file.transform) == (UTM["crs"], UTM["transform"])


def test_a_file_that_describes_a_map_server_reaches_none(monkeypatch):
    asked = []

    class Server(http.server.HTTPServer):
        def verify_request(self, request, address):
            asked.append(address)
            return False

    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    with Server(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        Path("map.tif").write_text(
            f'<GDAL_WMS><Service name="WMS"><ServerUrl>http://127.0.0.1:{server.server_port}/?'
            "</ServerUrl><Layers>a</Layers></Service><DataWindow><UpperLeftX>0</UpperLeftX>"
            "<UpperLeftY>1</UpperLeftY><LowerRightX>1</LowerRightX><LowerRightY>0</LowerRightY>"
            "<SizeX>64</SizeX><SizeY>64</SizeY></DataWindow></GDAL_WMS>"
        )
        message = predict("map.tif")
        server.shutdown()
    assert "map.tif cannot be read" in message
    assert not asked
    assert os.environ["no_proxy"] == "127.0.0.1"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_runs_that_are_killed_or_out_of_space_break_and_lose_nothing():
    endings = literal_eval(run(Path(__file__).with_name("interrupted_runs.py"), 10).stdout)
    assert endings["killed"] == endings["refused"] == 10

"""What a run shows of the objects that its filters removed, and objects that stay in pixels."""

import json
from pathlib import Path

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasterio.rpc import RPC
from rasters import UTM, Redness, predict_all, save
from shapely.geometry import shape
from support import mmrsod

from mmrsod import Predictor
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.geo.object_filter import ObjectFilter, describe_filters
from mmrsod.geo.stored_maps import objects_of_map
from mmrsod.predict import overlays

pytestmark = pytest.mark.usefixtures("in_tmp_path")
YELLOW, BLACK = (255, 255, 0), (0, 0, 0)


class FineTuned(Redness):
    defaults = PredictDefaults(min_pixels=60)


def marina():
    """Return a map with one boat at the top, and below it six regions that filters can remove."""
    values = np.zeros((100, 100), np.uint8)
    values[10:30, 10:30] = 255
    values[60:62, 10:12] = values[60:62, 20:22] = values[60:62, 30:32] = 255  # 4 px each
    values[70:74, 10:14] = 255  # 16 px
    values[90, 10:60] = 255  # a sliver
    values[70:77, 40:47] = 160  # 49 px, and unsure
    return values


def test_each_filter_says_how_many_objects_it_removed():
    Image.fromarray(marina()).save("photo.png")
    strict = ObjectFilter(min_pixels=5, min_area=20, min_width=2, min_unsure_pixels=50)
    photo = objects_of_map(Path("photo.png"), strict)
    assert len(photo) == 1
    assert photo.removed == dict(min_pixels=3, min_area=1, min_width=1, min_unsure_pixels=1)

    in_metres = ObjectFilter(min_pixels=3, min_area=20)  # a pixel has 4 square metres
    scene = objects_of_map(save(marina()), in_metres)
    assert scene.removed == dict(min_area=3)
    lines = describe_filters([(strict, photo), (in_metres, scene)])
    expected = [("3 to 5 px", 3), ("20 px", 1), ("20 m2", 3), ("2 px", 1), ("50 px", 1)]
    for line, (size, count) in zip(lines, expected, strict=True):
        assert size in line
        assert f"removed {count} object" in line
    assert describe_filters([(ObjectFilter(), scene)]) == []


@pytest.mark.parametrize("polygons", [None, "geojson"])
@pytest.mark.parametrize("place, step", [({}, 1), (UTM, 1), (UTM, 2)])
def test_the_overlay_shows_only_what_was_counted(monkeypatch, place, step, polygons):
    monkeypatch.setattr(overlays, "_MAX_SCENE_OVERLAY_SIDE", 100 // step)
    white = np.full((100, 100), 255, np.uint8)
    name = save(np.stack([marina(), white, white]), place=place)
    predict_all([name], FineTuned(), dict(overlay=True, polygons=polygons), tile=100)
    overlay = np.asarray(Image.open("out/overlays/scene.png"))
    assert (overlay[50 // step :, :, 1:] == 255).all()  # neither tinted nor outlined
    edge, outline, inside = overlay[20 // step, 10 // step - 2 : 10 // step + 1].tolist()
    assert (tuple(edge), tuple(outline)) == (BLACK, YELLOW)
    assert inside[1] < 200


def test_the_overlay_of_an_image_whose_objects_were_all_removed():
    predict_all([save(marina())], outputs=dict(overlay=True, min_area=1e6))
    assert (np.asarray(Image.open("out/overlays/scene.png")) == marina()[:, :, None]).all()


def test_the_run_and_the_report_say_what_the_models_minimum_removed(monkeypatch, capsys):
    monkeypatch.setattr(Predictor, "load_backend", lambda self: FineTuned())
    for flag in "--overlay", "--report":
        assert mmrsod("predict", save(marina()), "--out", "out", flag) == 0
        assert "60 px removed 6 objects" in capsys.readouterr().out
    assert "60 px removed 6 objects" in Path("out/report.html").read_text(encoding="utf-8")


FLAT, ALONG = [1.0] + [0.0] * 19, [0.0, 1.0] + [0.0] * 18


@pytest.mark.parametrize("polygons", ["geojson", "gpkg"])
@pytest.mark.parametrize(
    "place",
    [
        dict(UTM, crs=rasterio.CRS.from_wkt('LOCAL_CS["site",UNIT["metre",1]]')),
        dict(rpcs=RPC(0, 1, 45, 1, FLAT, ALONG, 0, 1, 9, 1, FLAT, ALONG, 0, 1)),
        dict(transform=UTM["transform"]),
        dict(crs=4326),
    ],
)
def test_a_scene_that_cannot_be_located_gets_polygons_in_pixels(capsys, place, polygons):
    predict_all([save(marina(), place=place)], outputs=dict(polygons=polygons, min_area=60))
    assert "in pixels" in capsys.readouterr().err
    layer = json.loads(Path("out/scene.geojson").read_text())
    (boat,) = layer["features"]
    assert layer["coordinates_in"] == "pixels"
    assert shape(boat["geometry"]).bounds == (10, 10, 30, 30)
    assert boat["properties"]["area_px"] == 400

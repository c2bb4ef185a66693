"""Reading, tiling and writing scenes, with a stand-in network whose right answer is known."""

import http.server
import json
import os
import threading
from pathlib import Path

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from rasterio.control import GroundControlPoint
from rasterio.enums import ColorInterp
from rasterio.rpc import RPC
from rasterio.transform import Affine
from rasterio.warp import transform_geom
from rasters import UTM, Redness, close_to, noise, predict, save, ship
from scipy import ndimage
from shapely.geometry import shape
from support import listing, mmrsod, run

from mmrsod import Predictor
from mmrsod.imaging import open_image, read_image
from mmrsod.predict import row_buffer, writers
from mmrsod.predict.inference import predict_array
from mmrsod.predict.options import Tiling

pytestmark = [
    pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning"),
    pytest.mark.usefixtures("in_tmp_path"),
]


def tiled(backend, pixels, tiling):
    with open_image(pixels) as image:
        return predict_array(backend, image, tiling)


@settings(max_examples=60)
@given(st.integers(1, 400), st.integers(1, 400), st.integers(32, 130), st.floats(0, 0.75))
def test_tiles_cover_every_pixel_with_weights_that_sum_to_one(height, width, tile, overlap):
    pixels = noise(height, width, 3)
    result = tiled(Redness(), pixels, Tiling(tile, overlap=overlap))
    assert np.abs(result - pixels[:, :, 0] / 255).max() < 1e-5


def test_tiles_that_disagree_leave_no_seam():
    class Moody(Redness):
        def __call__(self, tiles):
            self.tiles += tiles
            return [np.full((128, 128), len(self.tiles) % 2, "f") for _ in tiles]

    result = tiled(Moody(), noise(500, 700, 3), Tiling(128))
    assert np.ptp(result) > 0.99
    assert max(np.abs(np.diff(result, axis=axis)).max() for axis in (0, 1)) < 0.07


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize(
    "size, name, options",
    [
        ((700, 130), "scene.tif", dict(tiled=True, blockxsize=48, blockysize=48)),
        ((40, 17_000), "scene.tif", dict(compress="lzw", blockysize=7)),
        ((700, 130), "scene.tif", dict(compress="deflate", blockysize=700, interleave="band")),
        ((90, 130), "scene.jp2", dict(reversible=True, quality=100)),
        ((90, 130), "scene.png", {}),  # with a sidecar
        ((5, 9), "scene.tif", {}),
    ],
)
def test_any_layout_gives_every_pixel(monkeypatch, size, name, options, on_disk):
    if on_disk:
        monkeypatch.setattr(row_buffer, "MAX_BYTES_IN_MEMORY", 0)
    save(values := noise(3, *size), name, **options)
    assert np.abs(predict(name) - values[0] / 255).max() < 0.002
    assert listing("out") == ["scene.tif"]


@pytest.mark.parametrize("way", ["nodata", "nan", "alpha", "mask", "deep"])
def test_gaps_are_kept_apart_from_zero_and_cost_nothing(way):
    values = noise(3, 150, 400) // 2 + 100
    rows, columns = np.indices((150, 400))
    gaps = columns > rows + 30
    values[:, gaps], values[0, 5, 5] = 0, 0  # real data, with no red
    if way == "nan":
        save(np.where(gaps, np.nan, values).astype("f"), photometric="rgb")
    elif way == "deep":
        save(np.where(gaps, -9999, values.astype("i2")), photometric="rgb", nodata=-9999)
    elif way == "alpha":
        save(np.concatenate([values, ~gaps[None] * np.uint8(255)]), photometric="rgb", alpha="yes")
    else:
        save(values, nodata=0 if way == "nodata" else None)
    if way == "mask":
        with rasterio.open("scene.tif", "r+") as file:
            file.write_mask(~gaps)
    result = predict(backend=(backend := Redness()))
    assert np.array_equal(np.isnan(result), gaps)
    assert result[5, 5] == 0
    assert len(backend.tiles) == 9  # of 24: the first 2, 3 and 4 of the three rows hold data


@pytest.mark.parametrize("dtype, gain, base", [("u2", 16, 5000), ("i2", 8, -900), ("f4", 1e-3, 0)])
def test_deep_data_is_stretched_once_for_the_scene(dtype, gain, base):
    levels = np.tile(np.arange(256.0), (3, 100, 1))  # each tile sees a quarter of the range
    values = levels * gain + base
    values[:, 0, 0], values[:, 50:] = base + 1000 * gain, 30000  # a glint, and nodata
    save(values.astype(dtype), photometric="rgb", nodata=30000)
    assert predict()[1:50] == close_to(levels[0, 1:50])


def test_bands():
    save(values := noise(6, 40, 40))
    assert "which bands are red" in predict()
    assert "has bands 1 to 6" in predict(bands=[7])
    assert predict(bands=[3, 2, 1]) == close_to(values[2])
    assert predict(bands=[5]) == close_to(values[4])
    with rasterio.open("scene.tif", "r+") as file:
        file.descriptions = "coastal", "Blue", "Green", "Red", "nir", None
    assert predict() == close_to(values[3])
    save(values[:3])
    with rasterio.open("scene.tif", "r+") as file:
        file.colorinterp = ColorInterp.blue, ColorInterp.green, ColorInterp.red
    assert predict() == close_to(values[2])
    with rasterio.open("scene.tif", "r+") as file:
        file.descriptions = "red", "green", "blue"
    assert "which bands are red" in predict()
    save(values[:1])
    assert predict() == close_to(values[0])
    with rasterio.open("scene.tif", "r+") as file:
        file.write_colormap(1, {index: (255 - index, 0, 0, 255) for index in range(256)})
    assert predict() == close_to(255 - values[0])


def test_the_resolution_sets_the_tile_in_metres():
    # At 60 degrees north, 0.00001 degrees are 1.114 m northwards and 0.558 m eastwards.
    save(noise(3, 300, 300), place=dict(crs=4326, transform=Affine(1e-5, 0, 9, 0, -1e-5, 60)))
    predict(backend=(backend := Redness()), tile=None, resolution=1)
    assert {tile.shape for tile in backend.tiles} == {(90, 179, 3)}
    assert "must be 32 to 4096" in predict(tile=None, resolution=100)


CORNERS = [(0, 0), (0, 700), (600, 0), (600, 700)]
POINTS = [GroundControlPoint(r, c, 500_000 + 2 * c + r, 5e6 - 2 * r, 0) for r, c in CORNERS]
FLAT, ALONG = [1.0] + [0.0] * 19, [0.0, 1.0] + [0.0] * 18
ORBIT = RPC(0, 1, 45, 1, FLAT, ALONG, 0, 1, 9, 1, FLAT, ALONG, 0, 1)


@pytest.mark.parametrize(
    "place",
    [
        dict(UTM, transform=Affine(1.7, -1, 500_000, -1, -1.7, 5_000_000)),
        dict(crs="+proj=laea +lat_0=12 +lon_0=34 +ellps=intl", transform=Affine.scale(3, 5)),
        dict(crs=UTM["crs"], gcps=POINTS),
        dict(rpcs=ORBIT),
        dict(crs=rasterio.CRS(), gcps=POINTS),
        dict(crs="+proj=ob_tran +o_proj=longlat +o_lat_p=40", transform=Affine.scale(0.01)),
    ],
)
def test_the_result_is_a_cog_on_the_same_grid(place):
    save(values := noise(3, 600, 700), place=place)
    predict(outputs=dict(mask=True, overlay=True), tile=256)
    for name in ("out/scene.tif", "out/masks/scene.tif"):
        with rasterio.open("scene.tif") as scene, rasterio.open(name) as result:
            for part in ("shape", "crs", "transform", "rpcs"):
                assert getattr(result, part) == getattr(scene, part)
            assert str(result.gcps) == str(scene.gcps)
            structure = result.tags(ns="IMAGE_STRUCTURE")
            assert (structure["LAYOUT"], structure["COMPRESSION"]) == ("COG", "DEFLATE")
            assert result.overviews(1) == [2]
            assert result.nodata == 255
            mask = result.read(1)
    assert np.array_equal(mask[values[0] != 128], values[0][values[0] != 128] > 128)
    assert Image.open("out/overlays/scene.png").size == (700, 600)


def features():
    return json.loads(Path("out/scene.geojson").read_text())["features"]


@pytest.mark.parametrize(
    "place, pixel_area",
    [
        (UTM, 4 / 0.9996**2),
        (dict(crs=UTM["crs"], gcps=POINTS), 4 / 0.9996**2),
        (dict(crs=4326, transform=Affine(1e-5, 0, 9, 0, -1e-5, 60)), 1.11412 * 0.55800),
        # The same place, where Web Mercator doubles lengths and takes the Earth for a sphere.
        (dict(crs=3857, transform=Affine(2, 0, 0, 0, -2, 8_399_738)), 1.00083 * 1.00252),
        (dict(crs=2263, transform=Affine(1, 0, 1e6, 0, -1, 2e5)), 0.3048**2),  # in feet
    ],
)
def test_polygons(place, pixel_area):
    values = np.zeros((3, 200, 300), np.uint8)
    values[0, 20:180, 20:250], values[0, 50:100, 50:100] = 204, 100  # over many tiles, with a hole
    values[0, 190:, 290:] = 255
    save(values, place=place)
    predict(outputs=dict(polygons="geojson"))
    small, large = sorted(features(), key=lambda feature: feature["properties"]["area_m2"])
    for feature, pixels, mean in ((small, 100, 1), (large, 160 * 230 - 2500, 0.8)):
        expected = dict(area_m2=pixels * pixel_area, mean_probability=mean)
        assert {key: feature["properties"][key] for key in expected} == pytest.approx(
            expected, rel=1.5e-3
        )
    polygon = shape(large["geometry"])
    assert polygon.exterior.is_ccw
    assert [ring.is_ccw for ring in polygon.interiors] == [False]

    predict(outputs=dict(polygons="gpkg", min_area=200 * pixel_area))
    meta, _, (outline,), fields = pyogrio.raw.read("out/scene.gpkg")
    assert rasterio.CRS.from_user_input(meta["crs"]) == rasterio.CRS.from_user_input(place["crs"])
    assert fields[0][0] == large["properties"]["area_m2"]
    in_degrees = shape(transform_geom(meta["crs"], "EPSG:4326", shapely.from_wkb(outline)))
    assert in_degrees.hausdorff_distance(polygon) < 1e-7
    if "transform" in place:
        corner = shapely.Point(rasterio.transform.xy(place["transform"], 20, 20, offset="ul"))
        assert shapely.from_wkb(outline).exterior.distance(corner) < 1e-9


@pytest.mark.parametrize("share", [0, 0.3, 0.6, 0.8, 1])
def test_each_object_of_any_shape_is_one_valid_polygon(share):
    objects = noise(30, 40) <= 255 * share
    save(
        objects[None] * np.uint8(255),
        place=dict(UTM, transform=Affine(1.6, -1.2, 500_000, -1.2, -1.6, 5_000_000)),
    )
    predict(outputs=dict(polygons="geojson"))
    assert all(shape(feature["geometry"]).is_valid for feature in features())
    sizes = sorted(round(f["properties"]["area_m2"] * 0.9996**2 / 4) for f in features())
    assert sizes == sorted(np.bincount(ndimage.label(objects)[0].ravel())[1:])
    for _ in range(2):  # a rerun replaces, and does not append
        predict(outputs=dict(polygons="gpkg"))
    outlines = shapely.from_wkb(pyogrio.raw.read("out/scene.gpkg")[2])
    assert len(outlines) == len(sizes)
    assert shapely.is_valid(outlines).all()


def test_an_object_on_the_antimeridian_is_cut_there():
    place = dict(crs=32660, transform=Affine(10, 0, 833_500, 0, -10, 1000))
    save(np.full((1, 50, 100), 255, np.uint8), place=place)
    predict(outputs=dict(polygons="geojson"))
    (feature,) = features()
    parts = shape(feature["geometry"]).geoms
    assert sorted(round(part.centroid.x) for part in parts) == [-180, 180]
    assert all(part.bounds[0] >= -180 and part.bounds[2] <= 180 for part in parts)
    assert feature["properties"]["area_m2"] == pytest.approx(500_000, rel=0.003)


@pytest.mark.parametrize("name", ["large.png", "large.bmp"])
def test_a_plain_image_too_large_to_decode_whole(monkeypatch, name):
    monkeypatch.setattr(writers, "MAX_PIXELS", 1000)
    Image.fromarray(pixels := noise(300, 200, 3)).save(name)
    for _ in range(2):
        assert predict(name, outputs=dict(mask=True)) == close_to(pixels[:, :, 0], 1e-6)
    assert listing("out") == ["large.png", "masks"]


@pytest.mark.parametrize("name", ["scene.tif", "scene.jpg", "scene.png", "scene.jp2"])
def test_a_scene_cut_short_leaves_nothing(name):
    save(noise(3, 400, 300), name)
    os.truncate(name, os.path.getsize(name) // 2)
    assert name in predict(name, outputs=dict(polygons="geojson"))
    assert not list(Path().glob("out/[!.]*"))


def test_a_kill_leaves_nothing_that_looks_finished():
    save(ship()[0])
    die = (
        "import os, rasterio.shutil as shutil; copy = shutil.copy; "
        "shutil.copy = lambda *args, **options: copy(*args, **options) or os._exit(9)"
    )
    args = ["predict", "scene.tif", "--out", "out", "--polygons"]
    script = f"{die}; from mmrsod.cli.main import main; main({args})"
    assert run("-c", script, check=False).returncode == 9
    assert listing("out") == []
    assert mmrsod(*args, "--skip-existing") == 0
    assert listing("out") == ["all_objects.geojson", "objects.csv", "scene.geojson", "scene.tif"]
    with rasterio.open("out/scene.tif") as file:
        stored = file.read(1) * file.scales[0]
    assert stored == pytest.approx(Predictor()("scene.tif"), abs=0.002)


@pytest.mark.parametrize(
    "count, top, options",
    [
        (3, 2047, {}),
        (1, 2047, {}),
        (3, 65535, dict(interleave="band")),
        (5, 65535, {}),
        (3, 255, dict(compress="lerc")),
    ],
)
def test_tiffs_that_pillow_garbles_are_read_alike_for_training(count, top, options):
    ramp = np.tile(np.linspace(0, 1, 256), (count, 40, 1))
    values = (ramp * top).round().astype("u2" if top > 255 else "u1")
    save(values, place={}, photometric="rgb" if count > 1 else "minisblack", **options)
    assert predict(tile=None) == close_to(ramp[0] * 255, 0.008)
    assert read_image("scene.tif")[:, :, 0] / 255 == close_to(ramp[0] * 255, 0.008)


def test_a_tiled_images_alpha_is_honoured():
    pixels = np.full((100, 100, 4), 255, np.uint8)
    pixels[50:, :, 3] = 0
    Image.fromarray(pixels).save("clear.png")
    assert predict("clear.png") == close_to(pixels[:, :, 3])


def write_vrt(source, side=50):
    Path("scene.vrt").write_text(
        f'<VRTDataset rasterXSize="{side}" rasterYSize="{side}"><SRS>EPSG:32633</SRS>'
        '<GeoTransform>0,1,0,0,0,-1</GeoTransform><VRTRasterBand dataType="Byte" band="1">'
        f"<SimpleSource><SourceFilename>{source}</SourceFilename></SimpleSource>"
        "</VRTRasterBand></VRTDataset>"
    )


def test_a_vrt_is_read_unless_it_is_too_large_or_its_source_is_gone():
    save(values := noise(1, 50, 50))
    write_vrt("scene.tif")
    assert predict("scene.vrt") == close_to(values[0])
    write_vrt("gone.tif")
    assert "gone.tif" in predict("scene.vrt")
    write_vrt("scene.tif", 70_000)
    assert "past the limit" in predict("scene.vrt")


@pytest.mark.parametrize("source", ["{}", "/vsicurl/{}", "NETCDF:&quot;{}&quot;:v"])
def test_a_vrt_reaches_no_server(monkeypatch, source):
    asked = []

    class Server(http.server.HTTPServer):
        def verify_request(self, request, address):
            asked.append(address)
            return False

    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    with Server(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        write_vrt(source.format(f"http://127.0.0.1:{server.server_port}/a.tif"))
        os.rename("scene.vrt", "inner.vrt")
        write_vrt("inner.vrt")
        message = predict("scene.vrt")
        server.shutdown()
    assert "scene.vrt names a server" in message
    assert not asked

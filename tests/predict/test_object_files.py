"""Files of objects, for each input and for the whole run, from `predict` and from `objects`."""

import base64
import csv
import io
import json
import re
import shutil
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image
from pycocotools.coco import COCO
from rasterio import features
from rasterio.transform import Affine
from rasters import UTM, Redness, noise, predict_all, save
from scipy import ndimage
from support import listing, mmrsod, run

from mmrsod import UserError, apis
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.labels import read_labels
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.run import predict_files

pytestmark = [
    pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),  # pycocotools, on NumPy 2
    pytest.mark.usefixtures("in_tmp_path"),
]
VALUES = np.zeros((60, 90), np.uint8)
VALUES[:, 70:], VALUES[20:30, 75:80] = 250, 0  # with a hole, and from top to bottom
VALUES[5:15, 10:40], VALUES[15:25, 10:15], VALUES[40:50, 20:30], VALUES[55:57, 2:4] = (
    220,
    220,
    150,
    255,
)
AREAS = [4, 100, 350, 1150]
POLYGONS = dict(polygons="geojson")


def photo(name="a.png", values=VALUES):
    Image.fromarray(values).save(name)
    return name


def table(folder="out"):
    with open(f"{folder}/objects.csv", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def areas(folder="out"):
    return sorted(float(row["area_px"]) for row in table(folder))


def test_a_run_lists_photos_in_pixels_and_scenes_on_the_ground():
    names = [photo('=1+1, "é".png'), save(VALUES, "all_objects.tif")]
    predict_all(names, outputs=POLYGONS)
    layer = json.loads(Path('out/=1+1, "é".geojson').read_text())
    shapes = [feature["geometry"] for feature in layer["features"]]
    assert layer["coordinates_in"] == "pixels"
    assert np.array_equal(features.rasterize(shapes, VALUES.shape), VALUES > 127)

    rows, merged = table(), geopandas.read_file("out/all_objects.geojson")
    assert [row["source"] for row in rows] == ["'" + names[0]] * 4 + [names[1]] * 4
    assert [row["area_m2"] for row in rows[:4]] == [""] * 4
    assert list(merged.source) == names[1:] * 4
    on_grid = merged.to_crs(UTM["crs"])
    assert list(on_grid.area) == pytest.approx(
        [4 * float(row["area_px"]) for row in rows[4:]], 1e-3
    )
    assert list(merged.area_m2) == pytest.approx([float(row["area_m2"]) for row in rows[4:]])


@pytest.mark.parametrize("zone, crs", [(32633, 32633), (32634, 4326)])
def test_the_merged_layer_keeps_a_crs_that_all_scenes_share(zone, crs):
    place = dict(crs=zone, transform=Affine(2, 0, 400_000, 0, -2, 5e6))
    names = [save(VALUES, "a.tif"), save(VALUES, "b.tif", place), photo("c.png")]
    predict_all(names, outputs=dict(polygons="gpkg"))
    merged = geopandas.read_file("out/all_objects.gpkg")
    assert merged.crs == crs
    assert len(merged) == 8
    assert "c.geojson" in listing("out")
    own = geopandas.read_file("out/b.gpkg").to_crs(crs).geometry.values
    assert shapely.hausdorff_distance(merged.geometry.values[4:], own).max() < 1e-7


@pytest.mark.parametrize("values", [VALUES, noise(30, 40) // 2 + 90])
def test_pycocotools_reads_every_pixel_back(values):
    predict_all([photo(values=values), photo("b.png", 0 * values)], outputs=dict(polygons="coco"))
    coco, (labels, count) = COCO("out/objects.coco.json"), ndimage.label(values > 127)
    assert [image["file_name"] for image in coco.imgs.values()] == ["a.png", "b.png"]
    assert len(coco.anns) == count
    assert "a.geojson" in listing("out")
    for annotation in coco.anns.values():
        mask = coco.annToMask(annotation) > 0
        assert np.array_equal(mask, labels == labels[mask][0])
        rows, columns = np.nonzero(mask)
        assert annotation["bbox"] == [
            columns.min(),
            rows.min(),
            np.ptp(columns) + 1,
            np.ptp(rows) + 1,
        ]


def test_labelme_files_lead_to_their_images_and_keep_holes():
    predict_all([photo(), save(VALUES)], outputs=dict(polygons="labelme"))
    plain, scene = (json.loads(Path(f"out/labelme/{n}.json").read_text()) for n in ("a", "scene"))
    assert Path("out/labelme", plain["imagePath"]).samefile("a.png")
    assert not plain["imageData"]

    def decoded(text):
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(text))))

    assert np.array_equal(decoded(scene["imageData"])[:, :, 0], VALUES)
    drawn = np.zeros(VALUES.shape, bool)
    for shape in plain["shapes"]:
        if shape["shape_type"] == "mask":
            (left, top), (right, bottom) = shape["points"]  # as LabelMe's shapes_to_label
            drawn[top : bottom + 1, left : right + 1] |= decoded(shape["mask"])
        else:
            drawn |= features.rasterize([shapely.Polygon(shape["points"])], VALUES.shape) > 0
    assert np.array_equal(drawn, VALUES > 127)


def test_the_summary_covers_skipped_inputs_and_is_never_stale():
    predict_all([photo()], outputs=POLYGONS)
    results = predict_all(["a.png", save(VALUES)], outputs=POLYGONS, skip_existing=True)
    assert results[Path("a.png")].skipped
    assert areas() == sorted(AREAS * 2)
    predict_all(["a.png", photo("other.png")])
    assert areas() == sorted(AREAS * 3)

    class Stopped(Redness):
        def __call__(self, tiles):
            if "objects.csv" not in listing("out"):
                raise KeyboardInterrupt
            return super().__call__(tiles)

    with pytest.raises(KeyboardInterrupt):
        predict_all(["a.png", "scene.tif"], Stopped(), dict(threshold=0.7))
    assert not {"objects.csv", "all_objects.geojson"} & set(listing("out"))
    predict_all(["other.png"], skip_existing=True)
    assert areas() == sorted([*AREAS * 2, 4, 350, 1150])
    assert "all_objects.geojson" in listing("out")


def test_an_edited_table_is_neither_replaced_nor_outdated():
    predict_all([photo()], outputs=POLYGONS)
    Path("out/objects.csv").write_text("mine")
    with pytest.raises(UserError, match="edited"):
        predict_all(["a.png"], backend := Redness(), POLYGONS)
    (result,) = predict_all(["a.png"], backend, dict(threshold=0.7), True).values()
    assert "objects.csv" in result.error
    assert "edited" in result.error
    assert not backend.tiles
    predict_all(["a.png"], outputs=POLYGONS, skip_existing=True)
    assert Path("out/objects.csv").read_text() == "mine"


def test_outside_the_area_is_nodata_and_another_area_is_predicted_again():
    save(values := noise(3, 700, 2600), tiled=True)

    def predict_in(box):
        grid = shapely.affinity.affine_transform(box, UTM["transform"].to_shapely())
        geopandas.GeoSeries([grid], crs=UTM["crs"]).to_file("area.gpkg")
        work = ["scene.tif"], Path("out"), Tiling(128), OutputOptions(), True
        (result,) = predict_files(lambda: backend, *work, area="area.gpkg").values()
        return result.skipped

    backend, box = Redness(), shapely.box(2000, 500, 2060, 530)
    assert not predict_in(shapely.box(0, 0, 9, 9))
    assert not predict_in(box)
    assert predict_in(box)
    with rasterio.open("out/scene.tif") as file:
        result = file.read(1, masked=True)
    assert result.count() == 60 * 30
    assert len(backend.tiles) <= 1 + 4
    assert np.abs(result / 254 - values[0] / 255).max() < 0.002
    assert all(tile.all() for tile in backend.tiles)  # with its surroundings


@pytest.mark.parametrize("make", [photo, lambda: save(VALUES, "a.tif")])
def test_objects_finds_what_predict_would_and_leaves_nothing_outdated(make):
    backend, name = Redness(), make()
    backend.defaults = PredictDefaults(tile=100, min_pixels=10)
    predict_all([name], backend, POLYGONS | dict(threshold=0.7), tile=None)
    expected = table()
    predict_all([name], backend, dict(polygons="labelme", mask=True, overlay=True), tile=None)
    stored = Path("out", name).read_bytes()

    assert mmrsod("objects", "out", "--threshold", 0.7, "--out", "elsewhere") == 0
    assert table("elsewhere") == expected
    assert areas() == AREAS[1:]
    assert mmrsod("objects", "out", "--min-area", 0) == 0
    assert areas() == AREAS
    assert listing("out/masks")
    assert listing("out/overlays")
    assert mmrsod("objects", "out", "--threshold", 0.7) == 0
    assert table() == expected
    assert Path("out", name).read_bytes() == stored
    assert np.array_equal(np.array(Image.open(Path("out/masks", name))) > 0, VALUES > 0.7 * 255)
    assert len(json.loads(Path("out/labelme/a.json").read_text())["shapes"]) == 2
    assert len(apis.objects("out", polygons="labelme", report=True)[name]) == 3
    predict_all([name], backend, POLYGONS | dict(threshold=0.9), skip_existing=True, tile=None)
    assert areas() == [1150]
    assert "report.html" in listing("out")


def test_a_small_object_counts_only_if_it_is_confident():
    values = np.zeros((3, 100, 100), np.uint8)
    for row, (width, level) in enumerate([(2, 250), (8, 235), (9, 225), (30, 225)]):
        values[:, 20 * row : 20 * row + 4, :width] = level
    backend = Redness()
    backend.defaults = PredictDefaults(tile=100, min_pixels=10, min_unsure_pixels=100)
    predict_all([save(values, "a.tif", {})], backend, POLYGONS, tile=None)
    assert sorted(areas()) == [32, 120]  # 235 / 255 is over 0.9, and 225 / 255 under it
    assert mmrsod("objects", "out", "--out", "again") == 0
    assert table("again") == table()
    assert mmrsod("objects", "out", "--threshold", 0.85) == 0
    assert areas() == [120]  # confident at 0.97
    assert mmrsod("objects", "out", "--min-area", 0) == 0
    assert sorted(areas()) == [8, 32, 36, 120]


def test_objects_takes_maps_without_their_records_and_needs_no_torch(capsys):
    predict_all([photo()], outputs=dict(mask=True, min_area=50))
    shutil.rmtree("out/.mmrsod")
    assert mmrsod("objects", "out", "--threshold", 0.7) == 1
    assert re.search("masks/a.png.*threshold 0.5", capsys.readouterr().err)
    script = "import sys; from mmrsod.cli.main import main; main(['objects', 'out'])"
    run("-c", f"{script}; assert 'torch' not in sys.modules")
    assert areas() == AREAS[1:]
    photo("colour.png", noise(9, 9, 3))
    assert mmrsod("objects", ".", "--out", "other") == 1  # a.png is any program's map
    assert "colour.png is not a map" in capsys.readouterr().err
    assert areas("other") == AREAS


@pytest.mark.parametrize(
    "polygon_format, labels",
    [
        ("geojson", "out"),
        ("gpkg", "out"),
        ("coco", "out/objects.coco.json"),
        ("labelme", "out/labelme"),
    ],
)
def test_our_objects_go_back_in_as_labels(polygon_format, labels):
    names = [photo(), save(VALUES)]
    predict_all(names, outputs=dict(polygons=polygon_format))
    images = read_labels(labels, {Path(name).stem: Path(name) for name in names}).images
    found = [sorted(shapely.area(image.objects)) for image in images]
    assert found == [pytest.approx(AREAS, rel=1e-3)] * 2


@pytest.mark.parametrize("name", ["ship", "油罐 (oil); tank"])
def test_exported_shapes_have_the_models_class(name):
    backend, images = Redness(), {"a": Path(photo())}
    backend.defaults = PredictDefaults(classes=(name, "boat"))
    predict_all(["a.png"], backend, dict(polygons="labelme"))
    assert read_labels("out/labelme", images, [name]).counts.objects == 4
    shutil.rmtree("out/.mmrsod")  # the map alone knows it
    assert mmrsod("objects", "out", "--polygon-format", "coco", "--out", "again") == 0
    assert read_labels("again/objects.coco.json", images).classes == [name]


def test_labelme_polygons_have_few_vertices_and_keep_their_shape():
    y, x = np.mgrid[-30:30, -45:45]
    ellipse = ((x + y) / 40) ** 2 + ((x - y) / 16) ** 2 < 1
    predict_all([photo(values=ellipse * np.uint8(255))], outputs=dict(polygons="labelme"))
    (shape,) = json.loads(Path("out/labelme/a.json").read_text())["shapes"]
    drawn = features.rasterize([shapely.Polygon(shape["points"])], ellipse.shape) > 0
    assert len(shape["points"]) <= 20
    assert (drawn & ellipse).sum() > 0.9 * (drawn | ellipse).sum()

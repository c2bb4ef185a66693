import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import geopandas
import numpy as np
import pytest
import shapely
from rasterio.control import GroundControlPoint
from rasterio.transform import Affine
from rasters import UTM, save
from shapely.affinity import affine_transform

from mmrsod.labels import find_images, read_area, read_labels
from mmrsod.utils.errors import UserError

pytestmark = [
    pytest.mark.usefixtures("in_tmp_path"),
    pytest.mark.filterwarnings("ignore:'crs' was not provided"),
]
BLANK = np.zeros((40, 60), np.uint8)
BOXES = [shapely.box(10, 5, 20, 15), shapely.box(50, 30, 70, 35)]
EXPECTED = BLANK.astype(bool)
EXPECTED[5:15, 10:20] = EXPECTED[30:35, 50:] = True


def frame(boxes=BOXES, place=UTM, **fields):
    shapes = [affine_transform(box, place["transform"].to_shapely()) for box in boxes]
    return geopandas.GeoDataFrame(fields, geometry=shapes, crs=place["crs"])


def read(labels, images="scene.tif", **options):
    return read_labels(labels, find_images(images), **options)


def assert_expected(labels):
    (image,) = labels.images
    assert (image.to_mask().foreground == EXPECTED).all()
    assert [one.area for one in image.objects] == pytest.approx([100, 50], abs=0.01)


@pytest.mark.parametrize("crs", [32633, 4326, 3035])
@pytest.mark.parametrize("name", ["l.geojson", "l.gpkg", "l.shp"])
def test_any_format_in_any_crs(name, crs):
    save(BLANK)
    frame().to_crs(crs).to_file(name)
    assert_expected(read(name))


@pytest.mark.parametrize(("name", "crs"), [("l.geojson", 32633), ("l.shp", 32633), ("l.shp", 4326)])
def test_a_missing_crs_is_assumed_with_a_warning(name, crs):
    save(BLANK)
    frame().to_crs(crs).set_crs(None, allow_override=True).to_file(name)
    assert_expected(labels := read(name))
    assert "no CRS" in labels.notes[0]


def test_control_points():
    corners = [(0, 0), (60, 0), (0, 40), (60, 40)]
    gcps = [GroundControlPoint(y, x, 500_000 + 2 * x, 5_000_000 - 2 * y) for x, y in corners]
    save(BLANK, place=dict(crs=UTM["crs"], gcps=gcps))
    frame().to_crs(4326).to_file("l.geojson")
    assert_expected(read("l.geojson"))


@pytest.mark.parametrize(
    "place",
    [
        dict(crs="EPSG:32660", transform=Affine(100, 0, 831_000, 0, -100, 100_000)),
        dict(crs="EPSG:4326", transform=Affine(0.001, 0, 179.97, 0, -0.001, 10)),
    ],
)
def test_a_scene_across_180_degrees(place):
    save(BLANK, place=place)
    labels = frame(place=place).to_crs(4326)
    labels.transform(lambda xy: (xy + 180) % 360 - 180).to_file("l.geojson")
    assert_expected(read("l.geojson"))


@pytest.mark.parametrize("sign", [1, -1])
def test_pixels_also_as_qgis_shows_them(sign):
    save(BLANK, place={})
    frame(place=dict(crs=4326, transform=Affine.scale(1, sign))).to_file("l.geojson")
    Path("l.geojson").write_text(Path("l.geojson").read_text(), "utf-16")
    assert_expected(read("l.geojson"))


def test_labels_that_overlap_no_image():
    save(BLANK), save(BLANK, "plain.tif", place={})
    frame([shapely.box(500, 0, 510, 9)]).to_file("far.gpkg")
    frame().to_crs(4326).to_file("l.geojson")
    with pytest.raises(UserError, match=r"No label overlaps.*501000.*500000"):
        read("far.gpkg")
    with pytest.raises(UserError, match="not georeferenced"):
        read("l.geojson", "plain.tif")
    with pytest.raises(UserError, match="overlaps none"):
        read("l.geojson", area="far.gpkg")


def test_classes_by_field_or_layer():
    save(BLANK)
    frame(Class=["ship", "car"], floors=[2, None]).to_file("fields.gpkg")
    frame(BOXES[:1]).to_file("layers.gpkg", layer="ship")
    frame(BOXES[1:]).to_file("layers.gpkg", layer="car")
    for name in "fields.gpkg", "layers.gpkg":
        assert read(name).images[0].classes == ["ship", "car"]
        assert read(name, classes=["car"]).images[0].objects[0].area == 50
    assert read("fields.gpkg", classes=["floors=2"]).images[0].objects[0].area == 100


def test_an_area_decides_which_images_are_covered():
    for number in range(3):
        grid = Affine(2, 0, 500_000 + 200 * number, 0, -2, 5_000_000)
        save(BLANK, f"tiles/{number}.tif", UTM | dict(transform=grid))
    frame().to_file("l.gpkg")
    assert [len(image.objects) for image in read("l.gpkg", "tiles").images] == [2, 0, 0]
    frame([shapely.box(-9, -9, 130, 99)]).to_file("area.gpkg")
    whole, half = read("l.gpkg", "tiles", area="area.gpkg").images
    assert whole.area is None
    assert not half.objects
    assert half.to_mask().valid.sum() == 30 * 40
    geopandas.GeoSeries([shapely.box(-170, -80, 170, 80)], crs=4326).to_file("world.geojson")
    images = read("l.gpkg", "tiles", area="world.geojson").images
    assert [image.area for image in images] == [None] * 3


RING = [[10, 5], [20, 5], [20, 15], [10, 15], [10, 5]]


def geojson(*geometries, header=(("coordinates_in", "pixels"),), **properties):
    features = [dict(type="Feature", properties=properties, geometry=one) for one in geometries]
    document = dict(header, type="FeatureCollection", features=features)
    Path("l.geojson").write_text(json.dumps(document))
    return "l.geojson"


def polygon(*rings):
    return dict(type="Polygon", coordinates=rings)


@pytest.mark.parametrize(
    "damaged",
    [
        polygon(*RING),
        polygon(RING, RING[0]),
        polygon([*RING[:2], ["x", None], *RING[2:]]),
        polygon([*RING[:2], [float("nan"), 9], *RING[2:]]),
        dict(type="MultiPolygon", coordinates=[[RING], RING]),
        dict(type="Circle", coordinates=[5, 5], radius=3),
        "POLYGON ((0 0, 5 0, 5 5, 0 0))",
    ],
)
def test_features_that_cannot_be_parsed_are_an_error_with_the_count(damaged):
    save(BLANK)
    with pytest.raises(UserError, match="2 features of 3"):
        read(geojson(damaged, polygon(RING), damaged))


def test_a_truncated_shapefile_is_an_error_with_the_count():
    save(BLANK)
    frame().to_file("l.shp")
    Path("l.shp").write_bytes(Path("l.shp").read_bytes()[:-40])
    with pytest.raises(UserError, match="1 feature of 2"):
        read("l.shp")


def test_fields_that_pyogrio_cannot_convert_do_not_matter():
    save(BLANK)
    for value in "2024-02-30", [True, False]:
        assert read(geojson(polygon(RING), note=value, label="ship")).classes == ["ship"]
    seen = np.array(["2024-02-01"] * 2, "datetime64[ms]")
    frame(seen=seen, label=["ship"] * 2).to_file("l.gpkg", SPATIAL_INDEX="NO")
    with closing(sqlite3.connect("l.gpkg")) as database, database:
        database.execute("update l set seen = '2024-02-30T00:00:00.000'")
    assert_expected(read("l.gpkg", classes=["ship"]))


@pytest.mark.parametrize(
    ("field", "name", "encoding"), [("类", "船", "UTF-8"), ("é", "é", "latin1")]
)
def test_a_shapefile_without_its_cpg(field, name, encoding):
    save(BLANK)
    frame(**{"class": [name] * 2, field: [name] * 2}).to_file("l.shp", encoding=encoding)
    Path("l.cpg").unlink()
    assert read("l.shp").classes == [name]
    assert_expected(read("l.shp", classes=[f"{field}={name}"]))


def test_pixels_on_a_georeferenced_image_name_the_member_to_add():
    save(BLANK)
    with pytest.raises(UserError, match="coordinates_in"):
        read(geojson(polygon(RING), header={}))


@pytest.mark.parametrize("latitude", [-90.00000001, -400])
def test_one_latitude_past_a_pole_keeps_the_crs(latitude):
    save(BLANK)
    shapes = [*frame().to_crs(4326).geometry, shapely.box(0, latitude, 1, -89)]
    geopandas.GeoSeries(shapes, crs=4326).to_file("l.gpkg")
    assert_expected(read("l.gpkg"))


def test_an_area_that_reaches_just_past_the_pole():
    save(BLANK, place=dict(crs="EPSG:3031", transform=Affine(100, 0, -3000, 0, -100, 2000)))
    cap = shapely.box(0, -90.00000001, 90, -89)
    geopandas.GeoSeries([cap], crs=4326).to_file("l.gpkg")
    assert read("l.gpkg").images[0].objects[0].area == pytest.approx(30 * 20, rel=0.01)


@pytest.mark.parametrize("folder", ["plain", "new!"])
def test_shapefiles_in_folders_and_archives(folder):
    save(BLANK)
    Path("export").mkdir()
    frame().to_crs(3035).to_file("export/scene.shp")
    shutil.copytree("export", f"{folder}/loose")
    for name, root, base in ("flat", "export", "."), ("nested", ".", "export"):
        shutil.make_archive(f"{folder}/{name}/scene", "zip", root, base)
    with zipfile.ZipFile(f"{folder}/nested/scene.zip", "a") as archive:
        archive.writestr("__MACOSX/export/._scene.shp", "Finder's metadata")
    for name in "loose/scene.shp", "flat/scene.zip", "nested/scene.zip", "loose", "flat", "nested":
        assert_expected(read(f"{folder}/{name}"))


def test_a_changed_area_is_read_again():
    for side in 5, 10:
        Path("area.geojson").write_text(shapely.to_geojson(shapely.box(0, 0, side, side)))
        assert read_area("area.geojson", "a", (40, 60), None, "a").area == side**2


def test_the_folder_that_predict_writes():
    for folder in "images", "found":
        save(BLANK, f"{folder}/a.tif"), save(BLANK, f"{folder}/b.tif", place={})
    frame().to_file("found/a.gpkg")
    frame().to_file("found/all_objects.gpkg")
    empty = dict(type="FeatureCollection", coordinates_in="pixels", features=[])
    Path("found/b.geojson").write_text(json.dumps(empty))
    Path("found/objects.coco.json").touch()
    labels = read("found", "images")
    assert [len(image.objects) for image in labels.images] == [2, 0]
    assert not labels.notes


def test_a_mask_gives_4_connected_parts_and_its_nodata():
    mask = EXPECTED.astype(np.uint8)
    mask[15, 20], mask[:2] = 1, 255
    save(BLANK), save(mask, "mask.tif", nodata=255)
    (image,) = read("mask.tif").images
    assert sorted(one.area for one in image.objects) == [1, 50, 100]
    assert (np.array(image.to_mask()) == [mask == 1, mask != 255]).all()


def test_a_mask_of_only_the_ignore_index_is_not_an_object():
    for stem, values in ("a", [1, 2, 255]), ("b", [255]):
        mask = BLANK.copy()
        for position, value in enumerate(values):
            mask[5:15, 20 * position : 20 * position + 10] = value
        save(BLANK, f"images/{stem}.tif")
        save(mask, f"masks/{stem}.tif")
    with pytest.raises(UserError, match=r"ignore index.* b\b"):
        read("masks", "images")


def test_a_mask_without_0_needs_a_picked_value():
    save(BLANK)
    save(EXPECTED.astype(np.uint8) + 1, "masks/scene.tif")
    for labels in "masks", "masks/scene.tif":
        assert_expected(read(labels, classes=["value=2"]))
        with pytest.raises(UserError, match="background"):
            read(labels)


@pytest.mark.parametrize(("between", "objects"), [(0, 2), (5, 1)])
def test_parts_of_one_id_are_joined_only_across_another_object(between, objects):
    mask = BLANK.copy()
    for value in 2, 3, 4, 5:
        mask[25:35, 12 * value - 24 : 12 * value - 14] = value
    if between:
        mask[mask == between] = 0
    mask[5:15, 5:35], mask[5:15, 15:25] = 1, between
    save(BLANK)
    save(mask, "mask.tif")
    assert read("mask.tif", classes=["value=1"]).counts.objects == objects

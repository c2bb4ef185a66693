"""GeoDataFrames and shapely geometries as labels and areas, and arrays with a georeference."""

from pathlib import Path

import geopandas
import numpy as np
import pytest
import shapely
from rasterio.transform import Affine
from rasters import UTM, Redness, save
from shapely.affinity import affine_transform

import mmrsod
from mmrsod import Predictor, UserError
from mmrsod.apis import check
from mmrsod.labels import find_images, read_labels

pytestmark = pytest.mark.usefixtures("in_tmp_path")
BOXES = [shapely.box(x, y, x + 10, y + 10) for x in (10, 70) for y in (10, 70)]
LEFT = shapely.box(0, 0, 50, 100)
DEGREES = dict(crs="EPSG:4326", transform=Affine(1e-5, 0, 15, 0, -1e-5, 45))


class RednessPredictor(Predictor):
    def load_backend(self):
        return Redness()


def pixels():
    values = np.zeros((3, 100, 100), np.uint8)
    for left, top, right, bottom in shapely.bounds(BOXES).astype(int):
        values[:, top:bottom, left:right] = 255
    return values


def on_map(geometry, place=UTM):
    return affine_transform(geometry, place["transform"].to_shapely())


def table(geometries, **columns):
    return geopandas.GeoDataFrame(columns, geometry=list(map(on_map, geometries)), crs=UTM["crs"])


def corners(geometries):
    return sorted(tuple(np.round(geometry.bounds[:2], 2)) for geometry in geometries)


@pytest.mark.parametrize(
    "place, area",
    [
        (UTM, LEFT),
        (UTM, shapely.box(-10, -900, 50, 100)),
        (UTM, on_map(LEFT)),
        (UTM, [on_map(box) for box in BOXES[:2]]),
        (UTM, table([LEFT])),
        (UTM, table([LEFT]).to_crs("+proj=laea +lat_0=45 +lon_0=15").geometry),
        (UTM, table([LEFT]).to_crs(4326).geometry[0]),  # as pixels, a speck on the image
        (DEGREES, on_map(LEFT, DEGREES)),
        (DEGREES, shapely.box(13, 43, 15.0005, 47)),
        ({}, LEFT),
    ],
)
def test_an_area_in_pixels_or_map_coordinates_is_used(place, area):
    objects = RednessPredictor().objects(save(pixels(), place=place), area=area)
    assert corners(each.pixels for each in objects) == [(10, 10), (10, 70)]


def test_an_area_that_fits_both_ways_is_in_pixels_unless_it_has_a_crs():
    save(pixels(), place=dict(crs=UTM["crs"], transform=Affine(1, 0, 0, 0, -1, 100)))
    area = shapely.box(0, 0, 50, 50)
    with pytest.warns(UserWarning, match="both"):
        (found,) = RednessPredictor().objects("scene.tif", area=area)
    assert corners([found.pixels]) == [(10, 10)]
    (found,) = RednessPredictor().objects("scene.tif", area=geopandas.GeoSeries(area, crs=32633))
    assert corners([found.pixels]) == [(10, 70)]


def test_an_area_off_the_image_is_an_error():
    far = shapely.box(900, 900, 990, 990)
    table([far]).to_file("far.gpkg")
    for area in far, on_map(far), table([far]), "far.gpkg", shapely.box(2, 3, 2.01, 3.01):
        with pytest.raises(UserError, match=r"^(`area`|far.gpkg) does not overlap scene"):
            RednessPredictor().objects(save(pixels()), area=area)


def test_an_area_may_miss_some_files_of_a_survey_but_not_all():
    save(pixels(), "survey/a.tif", UTM | dict(transform=Affine(2, 0, 400_000, 0, -2, 5_000_000)))
    save(pixels(), "survey/b.tif")
    RednessPredictor().write("survey", "out", area=on_map(LEFT), polygons="gpkg")
    assert len(geopandas.read_file("out/b.gpkg")) == 2
    before = Path("out/b.tif").read_bytes()
    with pytest.raises(UserError, match="does not overlap"):
        RednessPredictor().write("survey", "out", area=table([shapely.box(900, 0, 990, 9)]))
    assert Path("out/b.tif").read_bytes() == before


def test_an_array_with_a_transform_gives_the_objects_of_its_file():
    predictor = RednessPredictor()
    objects = predictor.objects(pixels(), **UTM, area=table([LEFT]).to_crs(4326), min_area=300)
    assert objects.crs == UTM["crs"]
    assert corners(each.geometry for each in objects) == [(500020, 4999840), (500020, 4999960)]
    from_file = predictor.objects(save(pixels()))
    assert predictor.objects(pixels(), **UTM).__geo_interface__ == from_file.__geo_interface__
    assert RednessPredictor(resolution=1)(pixels(), **UTM) == pytest.approx(pixels()[0] / 255)
    for source, place in [
        (pixels(), dict(crs=UTM["crs"])),
        (pixels(), UTM | dict(transform=UTM["transform"].to_gdal())),
        (pixels(), UTM | dict(crs="nonsense")),
        ("scene.tif", UTM),
    ]:
        with pytest.raises(UserError, match=r"transform|CRS"):
            predictor(source, **place)


def test_labels_in_memory_keep_their_classes_and_crs():
    images = find_images(save(pixels()))
    labels = table(BOXES, label=["bus", "bus", "car", None], seen=np.datetime64("2024-05-01"))
    (image,) = read_labels(labels.to_crs(4326), images, ["bus"]).images
    assert corners(image.objects) == [(10, 10), (10, 70)]
    for geometries in labels.geometry, list(labels.geometry), labels.geometry.to_numpy():
        (image,) = read_labels(geometries, images, area=on_map(LEFT)).images
        assert corners(image.objects) == corners(BOXES)
        assert image.area.equals(LEFT)
    with pytest.raises(UserError, match="GeoDataFrame"):
        read_labels(labels.drop(columns="geometry"), images)


def test_labels_without_a_crs_are_not_taken_for_degrees():
    place = dict(crs=UTM["crs"], transform=Affine(0.5, 0, 0, 0, -0.5, 50))
    labels = geopandas.GeoSeries([on_map(box, place) for box in BOXES])
    (image,) = read_labels(labels, find_images(save(pixels(), place=place))).images
    assert corners(image.objects) == corners(BOXES)


def test_check_and_evaluate_take_labels_in_memory():
    RednessPredictor().write(save(pixels()), "out")
    labels = table(BOXES[:3])
    assert not check(images="scene.tif", labels=labels, area=table([LEFT])).errors
    assert mmrsod.evaluate(labels, "out", objects=True)["precision"] == 0.75
    assert mmrsod.evaluate(list(labels.geometry), "out", objects=True)["precision"] == 0.75
    assert mmrsod.evaluate(labels, "out", area=on_map(LEFT), objects=True)["precision"] == 1


def test_a_run_on_labels_in_memory_resumes_and_rebuilds_its_dataset(model_file):
    from mmengine import Config

    from mmrsod.datasets import ObjectCropDataset

    def train(labels, steps, **options):
        options.update(work_dir="run", cfg_options={"train_cfg.max_iters": steps})
        mmrsod.train(model_file, images="scene.tif", labels=labels, area=on_map(LEFT), **options)

    save(pixels())
    train(table(BOXES), 2)
    train(table(BOXES), 3, resume=True)
    assert Path("run/iter_3.pth").exists()
    with pytest.raises(UserError, match="other data"):
        train(table(BOXES[1:]), 4, resume=True)

    (config,) = Path("run").glob("*.py")
    stored = Config.fromfile(config).train_dataloader.dataset
    (source,) = ObjectCropDataset(
        stored.images, stored.labels, area=stored.area, held_out=0
    ).sources
    assert corners(source.image.objects) == corners(BOXES)
    assert source.area.equals(LEFT)

"""GeoJSON and GeoPackage files: what a GIS reads from them, and writes that fail."""

import json
import os
import pickle
import resource
import sqlite3
from contextlib import closing
from pathlib import Path

import pyogrio
import pytest
import shapely
from rasterio.crs import CRS
from rasterio.transform import Affine

from mmrsod.geo.object_files import encode_csv, write_objects
from mmrsod.geo.objects import Objects, Outlines
from mmrsod.geo.transform import PixelTransformer
from mmrsod.imaging.rasters import Georeference

UTM = Georeference(CRS.from_epsg(32633), Affine(2, 0, 500_000, 0, -2, 5_000_000))
TRANSFORMER = PixelTransformer(UTM, (100, 100), "scene.tif")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def squares(count):
    """One pixel each, down the diagonal, with made-up degrees and values that tell them apart."""
    found = [
        Outlines([shapely.box(i, i, i + 1, i + 1)], TRANSFORMER)
        .to_objects()[0]
        ._replace(
            degrees=shapely.box(i, 45, i + 0.5, 46), area_m2=4.0 + i, mean_probability=1 / (i + 1)
        )
        for i in range(count)
    ]
    return Objects(found, UTM.crs, (100, 100))


@pytest.mark.parametrize(
    "name, crs, last",
    [
        ("objects.geojson", "EPSG:4326", shapely.box(4, 45, 4.5, 46)),
        ("objects.gpkg", "EPSG:32633", shapely.box(500_008, 4_999_990, 500_010, 4_999_992)),
    ],
)
def test_gdal_reads_the_objects_in_order_and_in_place(name, crs, last):
    write_objects(squares(5), Path(name), "mark")
    layer, ids, outlines, (areas, probabilities, *_) = pyogrio.raw.read(name, return_fids=True)
    assert (layer["crs"], list(layer["fields"][:2])) == (crs, ["area_m2", "mean_probability"])
    assert list(ids) == [1, 2, 3, 4, 5]
    assert list(areas) == [4, 5, 6, 7, 8]
    assert list(probabilities) == [1, 1 / 2, 1 / 3, 1 / 4, 1 / 5]
    outline = shapely.from_wkb(outlines[-1])
    assert outline.equals(last)
    assert outline.exterior.is_ccw
    x, y = last.centroid.coords[0]
    _, _, _, (found, *_) = pyogrio.raw.read(name, bbox=(x - 0.1, y - 0.1, x + 0.1, y + 0.1))
    assert list(found) == [8]  # in a GeoPackage, through the spatial index


def test_another_suffix_is_refused_and_its_file_stays():
    (path := Path("objects.shp")).write_text("mine")
    with pytest.raises(ValueError, match="neither"):
        write_objects(squares(1), path, "mark")
    assert path.read_text() == "mine"


def mark_and_count(path):
    if path.suffix == ".geojson":
        collection = json.loads(path.read_text())
        return collection["generator"], len(collection["features"])
    with closing(sqlite3.connect(path)) as database:
        query = "SELECT description, (SELECT count(*) FROM objects) FROM gpkg_contents"
        return database.execute(query).fetchone()


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg"])
@pytest.mark.parametrize("folder", ["plain", "a!b", "a?b#c;d", "é %20"])
def test_a_file_is_replaced_and_marked(suffix, folder):
    objects = squares(5)
    os.mkdir(folder)
    path, mark = Path(folder, f"objects{suffix}"), 'mmrsod {"model": "C:\\é\'s"}'
    for count in (5, 4, 0):
        write_objects(objects[:count], path, mark)
        assert mark_and_count(path) == (mark, count)
    assert os.listdir(folder) == [path.name]


def test_a_geopackage_is_written_where_sqlite_cannot_lock(monkeypatch):
    def connect(path, real=sqlite3.connect):
        if Path(path).resolve().is_relative_to(Path.cwd()):
            raise sqlite3.OperationalError("database is locked")
        return real(path)

    monkeypatch.setattr(sqlite3, "connect", connect)
    write_objects(squares(3), Path("objects.gpkg"), "mark")
    assert pyogrio.read_info("objects.gpkg")["features"] == 3


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # GDAL's own reports of the failure
@pytest.mark.parametrize("suffix", [".geojson", ".gpkg"])
def test_a_disk_that_fills_at_any_point_is_an_error(suffix):
    objects = squares(100)
    write_objects(objects, whole := Path(f"whole{suffix}"), "mark")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in range(whole.stat().st_size - 1, 0, -4096):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            with pytest.raises(OSError):
                write_objects(objects, Path(f"{room}{suffix}"), "mark")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_the_columns_and_their_order():
    in_pixels = Objects(Outlines([shapely.box(1, 2, 5, 4)], None).to_objects(), None, (9, 9))
    assert encode_csv({"a.png": in_pixels}).decode().splitlines() == [
        "source,object,x_px,y_px,area_px,length_px,width_px,orientation_deg,mean_probability",
        "a.png,1,3.0,3.0,8.0,4.0,2.0,90.0,1.0",
    ]
    header = encode_csv({"a.png": in_pixels, "b.tif": squares(1)}).decode().splitlines()[0]
    assert "width_px,longitude,latitude,area_m2,length_m,width_m,orientation_deg" in header
    for objects, fields in (
        (in_pixels, "area_px mean_probability length_px width_px orientation_deg"),
        (squares(1), "area_m2 mean_probability length_m width_m orientation_deg"),
    ):
        write_objects(objects, Path("objects.geojson"), "mark")
        assert list(pyogrio.read_info("objects.geojson")["fields"]) == fields.split()


def test_objects_can_be_pickled():
    objects = squares(2)
    assert list(pickle.loads(pickle.dumps(objects))) == list(objects)

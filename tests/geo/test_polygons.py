"""Objects traced, measured and written, anywhere on the globe."""

import json
from pathlib import Path

import numpy as np
import pyogrio
import pyproj
import pytest
import rasterio
import shapely
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.transform import Affine
from rasterio.windows import Window
from scipy import ndimage
from shapely.geometry import shape

from mmrsod.geo.object_files import write_objects
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.polygons import find_objects
from mmrsod.geo.transform import PixelTransformer
from mmrsod.imaging.rasters import Georeference

pytestmark = pytest.mark.filterwarnings(
    "ignore::rasterio.errors.NotGeoreferencedWarning",
    "ignore:Conversion of an array with ndim:DeprecationWarning",  # pyproj, given one point
)
EARTH = pyproj.Geod(ellps="WGS84")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def grid(crs, *coefficients):
    return Georeference(CRS.from_user_input(crs), Affine(*coefficients))


UTM = grid(32633, 2, 0, 500_000, 0, -2, 5_000_000)


def trace(mask, georeference, values=None, min_area=0):
    values = (mask * 254 if values is None else values).astype("uint8")
    whole, transformer = (
        Window(0, 0, *mask.shape[::-1]),
        PixelTransformer(georeference, mask.shape, "scene.tif"),
    )
    return find_objects(
        [(whole, values)], 254, mask.shape, transformer, ObjectFilter(min_area=min_area)
    )


def written(mask, georeference):
    """Each object's GeoJSON geometry and area, once both formats are seen to be sound."""
    objects = trace(mask, georeference)
    for name in ("objects.geojson", "objects.gpkg"):
        write_objects(objects, Path(name), "mark")
    features = json.loads(Path("objects.geojson").read_text())["features"]
    _, _, outlines, (areas, *_) = pyogrio.raw.read("objects.gpkg")
    assert len(features) == len(outlines) == ndimage.label(mask)[1] > 0
    assert shapely.is_valid(shapely.from_wkb(outlines)).all()
    assert list(areas) == [feature["properties"]["area_m2"] for feature in features]

    geometries = [shape(feature["geometry"]) for feature in features]
    for geometry in geometries:
        assert geometry.is_valid
        assert shapely.box(-180, -90, 180, 90).covers(geometry)
        for part in shapely.get_parts(geometry):
            assert part.exterior.is_ccw
            assert not any(hole.is_ccw for hole in part.interiors)
    return geometries, areas


def assert_covers_the_mask(geometries, mask, georeference):
    """Each pixel's centre lies in one polygon if it is on an object, and otherwise in none."""
    rows, columns = np.indices(mask.shape).reshape(2, -1)
    x, y = rasterio.transform.xy(georeference.transform, rows + 0.01, columns + 0.02)
    to_degrees = pyproj.Transformer.from_crs(georeference.crs.to_wkt(), 4326, always_xy=True)
    longitude, latitude = to_degrees.transform(x, y)
    longitude = (longitude + 180) % 360 - 180
    hits = sum(shapely.intersects_xy(geometry, longitude, latitude) for geometry in geometries)
    assert np.array_equal(hits, mask.ravel())


def test_area_and_mean_probability():
    values = np.zeros((200, 300), int)
    values[20:180, 20:135], values[20:180, 135:250], values[50:100, 110:160] = 200, 220, 100
    values[190:, 290:] = 254
    large, small = trace(values > 127, UTM, values)
    pixel_area = 4 / 0.9996**2  # UTM's scale on its central meridian
    assert large.area_m2 == pytest.approx((160 * 230 - 2500) * pixel_area, rel=1e-6)
    assert small.area_m2 == pytest.approx(100 * pixel_area, rel=1e-6)
    assert (large.mean_probability, small.mean_probability) == (round(210 / 254, 4), 1)
    assert list(trace(values > 127, UTM, values, min_area=401)) == [large]


@pytest.mark.parametrize("step", range(8))  # a failure may turn on rounding
def test_an_object_across_the_antimeridian_is_cut_there(step):
    x, y = pyproj.Transformer.from_crs(4326, 32660, always_xy=True).transform(180, 51.5)
    place = grid(32660, 10, 0, round(x) - 300 + 20 * step, 0, -10, round(y))
    mask = np.hypot(*(np.indices((60, 60)) - 29.5)) < 28
    mask[20:30, 10:40] = mask[40, 12] = mask[40, 45] = False  # holes on the cut and on each side
    (geometry,), (area,) = written(mask, place)
    assert sorted(round(part.centroid.x) for part in geometry.geoms) == [-180, 180]
    scale = pyproj.Proj(32660).get_factors(180, 51.5).areal_scale
    assert area == pytest.approx(mask.sum() * 100 / scale, rel=1e-5)
    assert EARTH.geometry_area_perimeter(geometry)[0] == pytest.approx(area, rel=1e-5)
    assert_covers_the_mask([geometry], mask, place)


def test_control_points_on_both_sides_of_the_antimeridian():
    gcps = tuple(
        GroundControlPoint(row, column, longitude, latitude)
        for column, longitude in ((0, 179.99), (200, -179.99))
        for row, latitude in ((0, 0.0031), (31, 0))
    )
    place = Georeference(CRS.from_epsg(4326), None, gcps)
    (geometry,), (area,) = written(np.ones((31, 200), bool), place)
    assert area == pytest.approx(0.02 * 111_319.5 * 0.0031 * 110_574.3, rel=1e-5)  # 0.76 km2
    halves = [shapely.box(179.99, 0, 180, 0.0031), shapely.box(-180, 0, -179.99, 0.0031)]
    assert geometry.equals(shapely.MultiPolygon(halves))


@pytest.mark.parametrize("crs", [3413, 3031, 6931])
@pytest.mark.parametrize("hole", [False, True])
@pytest.mark.parametrize(
    "column, row",
    [(20, 20), (18.5, 21.5), (0, 0), (0, 13.3), (40, 20), (15, 15), (-0.2, 20)],
    ids=["centre", "in a pixel", "corner", "edge", "vertex", "hole's corner", "outside"],
)
def test_an_object_at_a_pole(crs, hole, column, row):
    mask = np.ones((40, 40), bool)
    mask[15:25, 15:25] = not hole
    place = grid(crs, 100, 0, -100 * column, 0, -100, 100 * row)
    geometries, (area,) = written(mask, place)
    scale = pyproj.Proj(crs).get_factors(0, -89.98 if crs == 3031 else 89.98).areal_scale
    assert area == pytest.approx(mask.sum() * 100**2 / scale, rel=1e-4)
    assert_covers_the_mask(geometries, mask, place)
    assert np.abs(shapely.get_coordinates(geometries)[:, 1]).min() > 89.9


@pytest.mark.parametrize("west", [-180, 0, -540])
@pytest.mark.parametrize("rows, share", [(90, 0.5), (180, 1), (120, 0.74916)])
def test_an_object_around_the_world(west, rows, share):
    # On WGS 84, the zone between the equator and 30 degrees is 0.24916 of 510,065,622 km2.
    (geometry,), (area,) = written(np.ones((rows, 360), bool), grid(4326, 1, 0, west, 0, -1, 90))
    assert geometry.equals(shapely.box(-180, 90 - rows, 180, 90))
    assert area == pytest.approx(share * 510_065_622e6, rel=1e-4)


@pytest.mark.parametrize("rows, share", [(91, 0.5 + 0.0043437), (181, 1)])
def test_a_world_grid_with_pixel_centres_on_the_poles(rows, share):
    # On WGS 84, the zone between the equator and half a degree is 0.0043437 of the globe.
    place = grid(4326, 1, 0, -180.5, 0, -1, 90.5)
    (geometry,), (area,) = written(np.ones((rows, 360), bool), place)
    assert geometry.equals(shapely.box(-180, max(90.5 - rows, -90), 180, 90))
    assert area == pytest.approx(share * 510_065_622e6, rel=1e-4)


@pytest.mark.parametrize("seed", range(24))
def test_any_shape_anywhere_keeps_its_pixels_and_its_area(seed):
    random = np.random.default_rng(seed)
    mask = random.random((14, 18)) < random.uniform(0.5, 0.9)
    longitude, latitude = [(180, random.uniform(-85, 85)), (0, 90), (70, -90), (9, 45)][seed % 4]
    side = random.choice([0.5, 30, 1000])
    if seed % 8 < 4:  # the centre of the projection on a corner of pixels, or anywhere
        angle, centre = 0, random.integers(0, 14, 2)
    else:
        angle, centre = random.uniform(0, 360), random.uniform(0, 14, 2)
    matrix = np.array(Affine.rotation(angle).column_vectors[:2]) * side
    matrix[1] *= random.choice([-1, 1])
    # Within 25 km of its centre, this projection keeps areas to 1 part in 100,000.
    crs = f"+proj=stere +lon_0={longitude} +lat_0={latitude} +datum=WGS84"
    place = grid(crs, *np.column_stack([matrix, -matrix @ centre]).ravel())

    geometries, areas = written(mask, place)
    sizes = np.bincount(ndimage.label(mask)[0].ravel())[1:]
    # Around a pole, pyproj takes a difference of hemispheres, in which a float's step is 0.03 m2.
    assert np.sort(areas) == pytest.approx(np.sort(sizes) * side**2, rel=1e-4, abs=0.05)
    assert_covers_the_mask(geometries, mask, place)


@pytest.mark.parametrize("seed", range(40))
def test_areas_are_pyprojs_geodesic_areas_at_any_latitude_and_pixel_size(seed):
    random = np.random.default_rng(seed)
    longitude, latitude = random.uniform(-170, 170), random.uniform(-89, 89)
    side = 10 ** random.uniform(0, 3)
    crs = f"+proj=stere +lon_0={longitude} +lat_0={latitude} +datum=WGS84"
    objects = trace(random.random((20, 20)) < 0.6, grid(crs, side, 0, 0, 0, -side, 0))
    expected = [EARTH.geometry_area_perimeter(item.degrees)[0] for item in objects]
    # The vertices in degrees are rounded to 0.1 mm.
    assert [item.area_m2 for item in objects] == pytest.approx(expected, rel=1e-6 + 3e-4 / side)

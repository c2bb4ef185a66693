"""Pixels placed by a grid or by control points, against values worked by hand."""

import numpy as np
import pyproj
import pytest
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.rpc import RPC
from rasterio.transform import Affine

from mmrsod.geo.transform import PixelTransformer
from mmrsod.imaging.rasters import Georeference
from mmrsod.utils.errors import UserError

# pyproj warns when it is given one point.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Conversion of an array with ndim:DeprecationWarning"
)
CORNERS = [(0, 0), (100, 0), (0, 100), (100, 100)]
LATTICE = [(column, row) for column in (0, 30, 70, 100) for row in (0, 50, 100)]
TWO_ROWS = [(column, row) for column in range(0, 101, 20) for row in (0, 100)]
DEGREES, UTM = CRS.from_epsg(4326), CRS.from_epsg(32633)


def by_gcps(pixels, place, crs=DEGREES):
    gcps = tuple(GroundControlPoint(row, column, *place(column, row)) for column, row in pixels)
    return PixelTransformer(Georeference(crs, None, gcps), (100, 100), "scene.tif")


def test_a_grid():
    grid = Georeference(DEGREES, Affine(1e-5, 0, 9, 0, -1e-5, 60))
    transformer = PixelTransformer(grid, (300, 200), "scene.tif")
    assert transformer.crs == DEGREES
    assert transformer.to_crs(np.array([[100, 200]]))[0] == pytest.approx(
        (9.001, 59.998), abs=1e-12
    )
    # At 60 degrees north, a degree is 111,412 m northwards and 55,800 m eastwards.
    assert transformer.pixel_metres() == pytest.approx((1.11412, 0.55800), rel=1e-4)


@pytest.mark.parametrize("pixels", [CORNERS[:3], CORNERS, LATTICE, TWO_ROWS])
def test_control_points(pixels):
    transformer = by_gcps(pixels, lambda column, row: (5e5 + 2 * column + row, 5e6 - 2 * row), UTM)
    assert transformer.to_crs(np.array([[10, 40]]))[0] == pytest.approx(
        (500_060, 4_999_920), abs=1e-5
    )


def test_many_control_points_follow_a_curve():
    transformer = by_gcps(
        LATTICE, lambda column, row: (5e5 + column + row**2 / 100, 5e6 - row), UTM
    )
    assert transformer.to_crs(np.array([[10, 20]]))[0] == pytest.approx(
        (500_014, 4_999_980), abs=1e-5
    )


@pytest.mark.parametrize("pixels", [CORNERS, CORNERS[::-1], LATTICE, TWO_ROWS])
@pytest.mark.parametrize("seam", [180, 360])
def test_control_points_on_both_sides_of_the_longitudes_seam(pixels, seam):
    def place(column, row):
        longitude = seam - 0.01 + column * 2e-4
        return longitude - 360 * (longitude > seam), 0.01 - row * 2e-4

    transformer = by_gcps(pixels, place)
    # On the equator, a degree is 110,574 m northwards and 111,319 m eastwards.
    assert transformer.pixel_metres() == pytest.approx((22.1148, 22.2638), rel=1e-4)
    assert transformer.to_lonlat(np.array([[25, 50]]))[0, 0] % 360 == pytest.approx(seam - 0.005)


@pytest.mark.parametrize("pixels", [CORNERS, LATTICE])
@pytest.mark.parametrize("east", [170, 180])
def test_control_points_of_a_world_map_are_not_taken_for_a_seam(pixels, east):
    transformer = by_gcps(pixels, lambda column, row: (east * (column / 50 - 1), 80 - 1.6 * row))
    assert transformer.to_lonlat(np.array([[75, 25]]))[0] == pytest.approx((east / 2, 40))


@pytest.mark.parametrize("pixels", [CORNERS, LATTICE])
@pytest.mark.parametrize("pole", [90, -90])
def test_control_points_around_a_pole(pixels, pole):
    true_to_scale = pyproj.Proj(proj="aeqd", lat_0=pole, ellps="WGS84")
    transformer = by_gcps(
        pixels, lambda c, r: true_to_scale(10 * c - 400, 450 - 10 * r, inverse=True)
    )
    assert transformer.pixel_metres() == pytest.approx((10, 10), rel=1e-5)
    assert transformer.to_lonlat(np.array([[40, 45]]))[0, 1] == pytest.approx(pole, abs=1e-7)


@pytest.mark.parametrize("crs", [DEGREES, UTM])
@pytest.mark.parametrize(
    "pixels, place",
    [
        (CORNERS[:1], lambda column, row: (9, 50)),
        (CORNERS[::3], lambda column, row: (9 + column / 1e3, 50 - row / 1e3)),
        ([(0, 0), (33.3, 66.7), (50, 100)], lambda column, row: (9 + column, 50 - row / 1e3)),
        ([(5, 5)] * 4, lambda column, row: (9, 50)),
        (CORNERS, lambda column, row: (9, 50)),
        (LATTICE, lambda column, row: (9 + (column + row) / 1e3, 50 + (column + row) / 1e3)),
        (CORNERS, lambda column, row: (np.nan, row)),
    ],
)
def test_degenerate_control_points_are_refused(pixels, place, crs):
    with pytest.raises(UserError, match=r"scene\.tif.*one line"):
        by_gcps(pixels, place, crs)


FLAT, ALONG = [1.0] + [0.0] * 19, [0.0, 1.0] + [0.0] * 18
ORBIT = RPC(0, 1, 45, 1, FLAT, ALONG, 0, 1, 9, 1, FLAT, ALONG, 0, 1)


@pytest.mark.parametrize(
    "georeference, message",
    [
        (None, "no CRS"),
        (Georeference(None, Affine.scale(2)), "no CRS"),
        (Georeference(UTM, None), "no CRS"),
        (Georeference(None, None, rpcs=ORBIT), "no CRS"),
        (Georeference(UTM, Affine(1, 1, 0, 1, 1, 0)), "no area"),
        (Georeference(CRS.from_wkt('LOCAL_CS["site",UNIT["metre",1]]'), Affine.scale(2)), "Earth"),
        (Georeference(DEGREES, Affine(2, 0, 5e5, 0, -2, 5e6)), "outside its CRS"),
    ],
)
def test_a_scene_without_usable_georeferencing_gets_a_message_without_flags(georeference, message):
    with pytest.raises(UserError, match=f"scene.tif.*{message}") as caught:
        PixelTransformer(georeference, (9, 9), "scene.tif").pixel_metres()
    assert " -" not in str(caught.value)

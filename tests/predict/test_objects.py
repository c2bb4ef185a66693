"""Objects in memory: their measures, the filters and the area."""

import geopandas
import numpy as np
import pytest
import shapely
from rasterio import features
from rasterio.transform import Affine
from rasters import UTM, Redness, noise, save
from scipy import ndimage
from shapely import affinity
from support import REPO

from mmrsod import Predictor, UserError
from mmrsod.imaging import open_image
from mmrsod.predict.inference import predict_objects
from mmrsod.predict.options import OutputOptions, Tiling

pytestmark = [
    pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning"),
    pytest.mark.usefixtures("in_tmp_path"),
]


def find(values, place=None, area=None, tile=64, backend=None, **options):
    values = values.astype(np.uint8)
    with open_image(save(values, place=place) if place else values) as image:
        return predict_objects(
            backend or Redness(), image, Tiling(tile), OutputOptions(**options), area
        )


def test_objects_are_the_connected_pixels_above_the_threshold():
    values = noise(40, 70)
    labels, count = ndimage.label(values > 0.6 * 255)
    numbers = range(1, count + 1)
    rows, columns = np.transpose(ndimage.center_of_mass(labels > 0, labels, numbers)) + 0.5
    objects = find(values, threshold=0.6)
    inside = [found.pixels.representative_point() for found in objects]
    order = [labels[int(point.y), int(point.x)] - 1 for point in inside]
    assert sorted(order) == list(range(count))
    assert objects.crs is None
    expected = dict(
        x_px=columns,
        y_px=rows,
        area_px=np.bincount(labels.ravel())[1:],
        mean_probability=ndimage.mean(values / 255, labels, numbers),
    )
    for name, values in expected.items():
        assert [getattr(found, name) for found in objects] == pytest.approx(
            values[order], abs=0.006
        )


@pytest.mark.parametrize(
    "place, metres, turn",
    [
        (None, None, 0),
        (UTM, 2, 0),
        (dict(UTM, transform=UTM["transform"] * Affine.rotation(30)), 2, 30),
        (dict(crs=2263, transform=Affine(1, 0, 984_250, 0, -1, 2e5)), 0.3048, 0),  # in feet
    ],
)
def test_a_turned_rectangle_has_its_length_width_and_bearing(place, metres, turn):
    ship = affinity.rotate(shapely.box(130, 50, 170, 250), 25)  # clockwise, as y points down
    objects = find(features.rasterize([ship], (300, 300)) * 255, place)
    (found,) = objects
    assert (found.length_px, found.width_px) == pytest.approx((200, 40), abs=1.5)
    assert found.orientation_deg == pytest.approx(25 + turn, abs=0.5)
    frame = geopandas.GeoDataFrame.from_features(objects, crs=objects.crs)
    if not place:
        assert frame.crs is None
        assert frame.area[0] == frame.area_px[0]
        return
    sizes = np.array([found.length_px, found.width_px]) * metres
    assert (frame.length_m[0], frame.width_m[0]) == pytest.approx(sizes, rel=1e-3)
    centre = frame.centroid.to_crs(4326)[0]
    assert (found.longitude, found.latitude) == pytest.approx((centre.x, centre.y), abs=1e-7)


@pytest.mark.parametrize("place, unit", [(None, 1), (UTM, 2)])
def test_holes_slivers_and_outlines(place, unit):
    values = np.zeros((100, 200))
    values[5:55, 5:55], values[10:15, 10:15], values[12, 12], values[30:50, 30:50] = 255, 0, 255, 0
    values[60:62, 10:90] = values[60:95, 10:12] = 255  # a bent sliver, in a wide rectangle
    values[:, 100:] = 255 * (np.hypot(*np.indices((100, 100)) - 49.5) < 40)
    disc = (values[:, 100:] > 0).sum()

    def areas(**options):
        return sorted(found.area_px for found in find(values, place, **options))

    assert areas() == [1, 226, 2075, disc]
    assert areas(min_hole=30 * unit**2) == [226, 2100, disc]
    assert areas(min_width=3 * unit) == areas(min_area=230 * unit**2) == [2075, disc]
    assert areas(min_width=1.9 * unit) == [226, 2075, disc]
    for before, after in zip(
        find(values, place), find(values, place, simplify=1.5 * unit), strict=True
    ):
        assert after.pixels.is_valid
        assert after.pixels.hausdorff_distance(before.pixels) <= 1.5
        counts = shapely.get_num_coordinates([before.geometry, after.geometry])
        assert before.area_px == after.area_px
        assert before.area_px != disc or counts[1] < counts[0] / 5


@pytest.mark.parametrize("tile", [64, "whole"])
def test_an_area_limits_the_work_but_not_what_the_model_sees(tile):
    values, area = np.full((300, 400), 255), shapely.box(5, 10, 30, 40)
    (found,) = find(values, UTM, area, tile, backend := Redness())
    assert found.pixels.equals(area)
    assert len(backend.tiles) == 1
    assert backend.tiles[0].all()
    assert not find(values, UTM, shapely.Polygon(), tile, backend)
    assert len(backend.tiles) == 1


def test_a_predictor_takes_an_area_as_a_file_or_a_geometry():
    predictor, box = Predictor(REPO / "tests/stored/rdnet_format1.onnx"), shapely.box(5, 10, 30, 40)
    save(noise(3, 60, 60))
    on_ground = affinity.affine_transform(box, UTM["transform"].to_shapely())
    geopandas.GeoSeries([on_ground], crs=UTM["crs"]).to_crs(4326).to_file("area.geojson")
    for area in box, "area.geojson":
        (found,) = predictor.objects("scene.tif", threshold=1e-6, area=area)
        assert found.pixels.equals(box)
    with pytest.raises(UserError, match="polygon"):
        predictor.objects("scene.tif", area=box.centroid)

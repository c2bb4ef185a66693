"""Cores grown to outlines and boxes, peaks as points, and classes."""

import numpy as np
import pytest
import shapely
from rasterio.windows import Window
from scipy import ndimage

from mmrsod.geo import regions
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.polygons import find_objects


def find(values, **settings):
    shape = values.shape[-2:]
    windows = [(Window(0, 0, *shape[::-1]), values.astype("uint8"))]
    return find_objects(windows, 255, shape, None, ObjectFilter(**settings))


@pytest.fixture(params=["in memory", "in small windows on disk"])
def storage(request, monkeypatch):
    if request.param != "in memory":
        monkeypatch.setattr(regions, "_MAX_PIXELS_IN_MEMORY", 0)
        monkeypatch.setattr(regions, "_STRIP_PIXELS", 500)
        monkeypatch.setattr(regions, "_PEAK_WINDOW_SIDE", 16)


@pytest.mark.parametrize("shape", ["outline", "box", "oriented_box"])
def test_cores_grow_about_their_centres_and_end_at_the_border(shape):
    values = np.zeros((40, 60))
    values[0:4, 50:58] = values[10:14, 10:20] = values[15:19, 10:20] = 255
    found = find(values, shape=shape, core=0.5)
    expected = [(46, 0, 60, 6), (5, 8, 25, 16), (5, 13, 25, 21)]
    assert shapely.equals([item.pixels for item in found], shapely.box(*np.array(expected).T)).all()
    assert [item.area_px for item in found] == [84, 160, 160]
    assert len(find(values, shape=shape, core=0.5, min_pixels=33)) == 2  # the cores: 32, 40, 40
    assert len(find(values, shape=shape, core=0.5, min_area=84)) == 3


def test_a_slanted_core_as_a_box_and_as_an_oriented_box():
    values = np.zeros((60, 60))
    for step in range(20, 30):
        values[step, step : step + 2] = 255
    (box,) = find(values, shape="box", core=0.5)
    assert box.pixels.bounds == (14.5, 15, 36.5, 35)
    (oriented,) = find(values, shape="oriented_box", core=0.5)
    assert oriented.orientation_deg == 135
    assert (oriented.length_px, oriented.width_px) == pytest.approx((21 * 2**0.5, 3 * 2**0.5), 1e-3)


def test_means_and_classes_are_those_of_the_labelled_pixels(storage):
    random = np.random.default_rng(0)
    values = np.stack([random.integers(20, 256, (50, 70)), random.integers(1, 4, (50, 70))])
    labels, count = ndimage.label(values[0] > 127.5)
    found = find(values, classes=("a", "b", "c"))
    assert len(found) == count
    for item in found:
        inside = item.pixels.representative_point()
        probability, classes = values[:, labels == labels[int(inside.y), int(inside.x)]]
        assert item.mean_probability == pytest.approx(probability.mean() / 255, abs=5.1e-5)
        assert item.class_name == " abc"[np.bincount(classes).argmax()]


@pytest.mark.parametrize("distance", [1.5, 2.5, 4])
def test_points_are_the_maxima_of_the_blurred_map(storage, distance):
    values = np.random.default_rng(1).integers(0, 256, (2, 50, 70))
    values[1] = values[1] % 2 + 1
    blurred = ndimage.gaussian_filter(values[0] / 255, distance / 2)
    disc = np.hypot(*np.indices((9, 9)) - 4) <= distance
    highest = ndimage.maximum_filter(blurred, footprint=disc, mode="constant")
    rows, columns = np.nonzero((blurred == highest) & (blurred > 0.55))
    found = find(values, shape="point", min_distance=distance, threshold=0.55, classes=("a", "b"))
    assert [item.pixels for item in found] == list(shapely.points(columns + 0.5, rows + 0.5))
    probabilities = [item.mean_probability for item in found]
    assert probabilities == pytest.approx(blurred[rows, columns], abs=6e-5)
    assert [item.class_name for item in found] == [" ab"[i] for i in values[1, rows, columns]]
    assert {(item.area_px, item.length_px, item.orientation_deg) for item in found} == {(None,) * 3}


def test_a_plateau_is_one_point(storage):
    values = np.zeros((60, 80))
    values[5:45, 10:50] = 255
    (item,) = find(values, shape="point", min_distance=3, min_pixels=5)
    assert (item.x_px, item.y_px, item.mean_probability) == (30, 25, 1)
    assert not find(values * 0, shape="point", min_distance=3)


def test_a_filter_survives_its_tag():
    original = ObjectFilter(min_pixels=3, shape="box", core=0.55, classes=("a, b; (c)", "Öl"))
    tag = {name: str(value) for name, value in original.to_tag().items()}
    assert ObjectFilter.from_tag(tag) == ObjectFilter(**original.to_dict()) == original

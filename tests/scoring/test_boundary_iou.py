import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmrsod.scoring import score_map


def boundary_iou(found, mask, **options):
    return score_map(found * np.uint8(255), mask, extras=["bIoU"], **options).metrics["bIoU"]


def band_by_definition(mask, width):
    """Cheng et al. 2021, eq. 1: the mask's pixels within `width` of its contour."""
    outside = np.argwhere(~np.pad(mask, 1)) - 1
    return {(y, x) for y, x in np.argwhere(mask) if np.abs(outside - (y, x)).max(1).min() <= width}


def band_by_erosion(mask, width):
    eroded = cv2.erode(np.pad(mask, 1).astype(np.uint8), np.ones((3, 3)), iterations=width)
    return set(map(tuple, np.argwhere(mask & (eroded[1:-1, 1:-1] == 0))))


def boxes(shape, random):
    mask = np.zeros(shape, bool)
    for top, left, height, width in random.integers(0, 24, (3, 4)):
        mask[top : top + height, left : left + width] = True
    return mask


@settings(max_examples=12)
@given(seed=st.integers(0, 1000), case=st.sampled_from([((9, 14), 1), ((28, 96), 2)]))
def test_it_follows_the_definition(seed, case):
    (shape, width), random = case, np.random.default_rng(seed)
    found, mask = boxes(shape, random), boxes(shape, random)
    for band in band_by_definition, band_by_erosion:
        ours, theirs = band(found, width), band(mask, width)
        assert boundary_iou(found, mask) == len(ours & theirs) / max(len(ours | theirs), 1)


def test_a_worked_example_alone_and_in_a_frame_of_nodata():
    # The diagonal is 100, so the bands are 2 wide: 20 * 20 - 16 * 16 = 144 pixels each. Moved by
    # one column, they share 2 * 2 * 19 along top and bottom, and 2 * 16 along the sides.
    mask = np.zeros((60, 80), bool)
    mask[10:30, 10:30] = True
    found = np.roll(mask, 1, axis=1)
    assert boundary_iou(found, mask) == pytest.approx(108 / (288 - 108))
    framed = [np.pad(layer, 70) for layer in (found, mask, np.ones_like(mask))]
    assert boundary_iou(*framed[:2], valid=framed[2]) == pytest.approx(108 / 180)
    assert boundary_iou(mask, mask) == 1
    assert boundary_iou(mask & False, mask & False) == 0

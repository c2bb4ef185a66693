from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from mmrsod.geo.geometry import trace_mask
from mmrsod.labels import LabelledImage
from mmrsod.scoring.object_metrics import ObjectCounts, match_objects

SIDE = 12


def blob(random):
    """Crowded and coarse, so that rivals and ties are common."""
    pixels = np.zeros((SIDE, SIDE), bool, order="F")
    for _ in range(random.integers(1, 3)):
        (top, left), (height, width) = random.integers(0, 3, 2) * 2, random.integers(2, 5, 2) * 2
        pixels[top : top + height, left : left + width] = True
    return pixels


def as_coco(masks, extras):
    coco = COCO()
    records = [
        dict(id=number, image_id=1, category_id=1, area=1, **extra)
        | dict(segmentation=coco_mask.encode(np.asfortranarray(mask, np.uint8)))
        for number, (mask, extra) in enumerate(zip(masks, extras, strict=True), 1)
    ]
    images = [dict(id=1, height=SIDE, width=SIDE)]
    coco.dataset = dict(images=images, categories=[dict(id=1)], annotations=records)
    coco.createIndex()
    return coco


@given(st.integers(0, 2**32), st.sampled_from([0.3, 0.5, 0.75]))
def test_counts_are_those_of_cocoeval(seed, iou):
    random = np.random.default_rng(seed)
    true, found = ([blob(random) for _ in range(random.integers(low, 7))] for low in (1, 0))
    scores = random.integers(1, 4, len(found)).tolist()
    reference = COCOeval(
        as_coco(true, [dict(iscrowd=0)] * len(true)),
        as_coco(found, [dict(score=score) for score in scores]),
    )
    reference.params.iouThrs = np.array([iou])
    reference.evaluate()
    matched = np.count_nonzero(reference.evalImgs[0]["dtMatches"])
    labels = LabelledImage("a", Path(), (SIDE, SIDE), list(map(trace_mask, true)))
    counts = match_objects(list(map(trace_mask, found)), scores, labels, iou)
    assert counts == (matched, len(found) - matched, len(true) - matched)


def test_objects_mostly_outside_the_area_count_for_nothing():
    def boxes(*corners):
        return [shapely.box(x, y, x + 10, y + 10) for x, y in corners]

    true = boxes((0, 0), (46, 0), (70, 0), (44, 40))
    labels = LabelledImage("a", Path(), (99, 99), true, shapely.box(0, 0, 50, 99))
    found = boxes((0, 0), (44, 0), (46, 20), (44, 60))
    assert match_objects(found, [1] * 4, labels) == (1, 1, 1)
    assert match_objects(found, [1] * 4, labels._replace(objects=[])) == (0, 3, 0)


def test_counts_pool():
    total = ObjectCounts(2, 1, 0) + ObjectCounts(1, 0, 3)
    assert total.metrics() == pytest.approx(dict(precision=0.75, recall=0.5, F1=0.6))
    assert set(ObjectCounts().metrics().values()) == {0}

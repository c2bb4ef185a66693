from itertools import permutations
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
from mmrsod.scoring.object_metrics import ObjectCounts, find_matches, match_objects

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


def labelled(objects, kind="outline", **fields):
    return LabelledImage("a", Path(), (99, 99), objects, kinds=[kind] * len(objects), **fields)


@given(st.integers(0, 2**32), st.booleans())
def test_box_counts_by_class_are_those_of_cocoeval(seed, labels_are_boxes):
    random = np.random.default_rng(seed)
    true, found = ([blob(random) for _ in range(random.integers(low, 7))] for low in (1, 0))
    scores = random.integers(1, 4, len(found)).tolist()
    true_ids, found_ids = (random.integers(1, 3, len(each)).tolist() for each in (true, found))
    cocos = [
        as_coco(true, [dict(iscrowd=0)] * len(true)),
        as_coco(found, [dict(score=score) for score in scores]),
    ]
    for coco, ids in zip(cocos, (true_ids, found_ids), strict=True):
        coco.dataset["categories"] = [dict(id=1), dict(id=2)]
        for record, category in zip(coco.dataset["annotations"], ids, strict=True):
            record.update(category_id=category, bbox=coco_mask.toBbox(record["segmentation"]))
        coco.createIndex()
    reference = COCOeval(*cocos, "bbox")
    reference.params.iouThrs, reference.params.areaRng = np.array([0.5]), [[0, 1e9]]
    reference.evaluate()
    matched = sum(np.count_nonzero(each["dtMatches"]) for each in reference.evalImgs if each)

    true, found = list(map(trace_mask, true)), list(map(trace_mask, found))
    if labels_are_boxes:
        labels, shape = labelled([each.envelope for each in true], "box"), None
    else:
        labels, shape, found = labelled(true), "box", [each.envelope for each in found]
    labels = labels._replace(classes=[f"Class_{number}" for number in true_ids])
    classes = [f"class {number}" for number in found_ids]
    counts = match_objects(found, scores, labels, classes=classes, shape=shape)
    assert counts == (matched, len(found) - matched, len(true) - matched)


def test_an_oriented_box_is_compared_with_the_smallest_rotated_rectangle():
    box = shapely.Polygon([(10, 0), (50, 40), (40, 50), (0, 10)])  # 800 of its bounds' 2500 pixels
    frame = box - box.buffer(-1)
    assert match_objects([frame], [1], labelled([box])) == (0, 1, 1)
    (match,) = find_matches([frame], [1], labelled([box], "oriented_box"))
    assert match.iou == pytest.approx(1)
    (match,) = find_matches([box.envelope], [1], labelled([box], "oriented_box"), 0.3)
    assert match.iou == pytest.approx(800 / 2500)
    (match,) = find_matches([box.envelope], [1], labelled([box], "oriented_box"), shape="box")
    assert match.iou == 1


def test_classes_are_compared_only_where_both_sides_have_one():
    boxes = [shapely.box(x, 0, x + 10, 10) for x in (0, 20, 40)]
    labels = labelled(boxes, classes=["ship", "tank", ""])
    assert match_objects(boxes, [1] * 3, labels) == (3, 0, 0)
    matches = find_matches(boxes, [1] * 3, labels, classes=[None, "ship", "tank"])
    assert [(match.result, match.class_name) for match in matches] == [
        ("true", "ship"),
        ("false", "ship"),
        ("true", "tank"),
        ("missed", "tank"),
    ]


@given(st.integers(0, 2**32))
def test_points_get_the_most_matches_that_any_pairing_has(seed):
    random = np.random.default_rng(seed)
    true, found = (random.integers(0, 12, (random.integers(0, 6), 2)) for _ in range(2))
    is_near = np.zeros((5, 5), bool)
    is_near[: len(found), : len(true)] = ((found[:, None] - true) ** 2).sum(axis=2) <= 25
    most = max(is_near[range(5), order].sum() for order in permutations(range(5)))
    labels = labelled(list(shapely.points(true)), "point")
    counts = match_objects(list(shapely.points(found)), [1] * len(found), labels, distance=5)
    assert counts == (most, len(found) - most, len(true) - most)


def test_a_point_takes_the_nearest_label_that_counts():
    points = list(shapely.points([(10, 10), (14, 10), (48, 10), (52, 10), (52, 40)]))
    labels = labelled(points, "point", area=shapely.box(0, 0, 50, 99))
    found = list(shapely.points([(13, 10), (51, 10), (49, 40), (70, 70)]))
    matches = find_matches(found, [1] * 4, labels, distance=5)
    assert [match.result for match in matches] == ["true", "true", "missed"]
    assert [match.distance for match in matches[:2]] == [1, 3]


def test_points_and_areas_match_each_other():
    box, point = shapely.box(0, 0, 40, 40), shapely.Point(23, 24)
    assert match_objects([box], [1], labelled([point], "point"), distance=5) == (1, 0, 0)
    assert match_objects([box], [1], labelled([point], "point"), distance=4) == (0, 1, 1)
    found = list(shapely.points([(1, 1), (39, 39), (41, 20)]))
    assert match_objects(found, [1] * 3, labelled([box], "box"), distance=1) == (1, 2, 0)
    mixed = labelled([box, point])._replace(kinds=["box", "point"])
    assert match_objects([box], [1], mixed) == (1, 0, 1)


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

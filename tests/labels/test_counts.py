"""Every annotation is accounted for, in every format."""

import json
from collections import Counter
from pathlib import Path

import geopandas
import numpy as np
import pytest
import shapely
from rasterio.transform import Affine
from rasters import UTM, save
from shapely.affinity import affine_transform

from mmrsod.labels import find_images, read_labels

pytestmark = pytest.mark.usefixtures("in_tmp_path")
SIDE, CELL = 100, 20
COMMON = ["ship", "Ship", "duplicate", "car", "unnamed", "point", "off", "empty"]
ROLES = dict(
    coco=[*COMMON, "box", "crowd"],
    labelme=[*COMMON, "box", "ignore", "group", "hole", "covered"],
)


def draw(random, roles):
    """Return triples of a class, a kind and a geometry in separate cells, and the true counts."""
    shapes, expected = [], Counter()
    picks = ["ship", *random.choice(roles, random.integers(24))]
    for cell, role in zip(random.permutation(25), picks, strict=False):
        x, y = (CELL * int(index) + 5 for index in divmod(cell, 5))
        box, corner = shapely.box(x, y, x + 10, y + 10), shapely.box(x + 1, y + 1, x + 3, y + 3)
        ship = "ship", "polygon", box
        added, uses = dict(
            ship=([ship], "object"),
            Ship=([("Ship", "polygon", box)], "object"),
            duplicate=([ship, ship], "object merged"),
            car=([("car", "polygon", box)], "not_picked"),
            unnamed=([("", "polygon", box)], "not_picked"),
            point=([("ship", "point", box.centroid)], "object"),
            off=([("ship", "polygon", shapely.box(x + 500, y, x + 510, y + 10))], "ignored"),
            empty=([("ship", "point", shapely.Point())], "ignored"),
            box=([("ship", "rectangle", box)], "object"),
            crowd=([("ship", "crowd", box)], "ignored"),
            ignore=([("__ignore__", "polygon", box)], "ignored"),
            group=([("ship", cell, corner), ("ship", cell, box)], "object merged"),
            hole=([ship, ("_background_", "polygon", corner)], "object not_picked"),
            covered=([ship, ("car", "polygon", box)], "ignored not_picked"),
        )[role]
        shapes += added
        expected.update(uses.split())
    return shapes, expected


def write_coco(shapes):
    names, records = ["ship", "Ship", "car", ""], []
    for name, kind, shape in shapes:
        record = dict(image_id=1, category_id=names.index(name), iscrowd=int(kind == "crowd"))
        if kind == "rectangle":
            record["bbox"] = [*shape.bounds[:2], 10, 10]
        elif kind == "point":
            record["keypoints"] = [] if shape.is_empty else [shape.x, shape.y, 2]
        else:
            record["segmentation"] = [shapely.get_coordinates(shape).ravel().tolist()]
        records.append(record)
    categories = [dict(id=number, name=name) for number, name in enumerate(names)]
    images = [dict(id=1, file_name="a.tif")]
    document = dict(images=images, categories=categories, annotations=records)
    Path("l.json").write_text(json.dumps(document))
    return "l.json"


def write_labelme(shapes):
    records = []
    for name, kind, shape in shapes:
        how = dict(shape_type=kind) if isinstance(kind, str) else dict(group_id=int(kind))
        records.append(dict(label=name, points=shapely.get_coordinates(shape).tolist(), **how))
    Path("a.json").write_text(json.dumps(dict(shapes=records)))
    return "a.json"


def write_vectors(shapes, name):
    grid = UTM["transform"].to_shapely()
    geometry = [None if one.is_empty else affine_transform(one, grid) for _, _, one in shapes]
    labels = [label or None for label, _, _ in shapes]
    geopandas.GeoDataFrame(dict(label=labels), geometry=geometry, crs=UTM["crs"]).to_file(name)
    return name


@pytest.mark.parametrize("form", ["coco", "labelme", "geojson", "gpkg", "shp", "shp.zip"])
def test_the_counts_add_up(form):
    images = find_images(save(np.zeros((SIDE, SIDE), np.uint8), "a.tif"))
    roles = ROLES.get(form, [role for role in COMMON if role != "point" or "shp" not in form])
    for seed in range(12):
        shapes, expected = draw(np.random.default_rng(seed), roles)
        write = dict(coco=write_coco, labelme=write_labelme).get(form)
        path = write(shapes) if write else write_vectors(shapes, f"{seed}.{form}")
        labels = read_labels(path, images, ["ship"])
        objects, *others = labels.counts
        assert labels.counts.total == len(shapes)
        assert objects == expected["object"] == len(labels.images[0].objects)
        sums = [sum(group.values()) for group in others]
        assert sums == [expected[use] for use in ("merged", "not_picked", "ignored")]


def test_the_counts_of_a_mask_add_up():
    images = find_images(save(np.zeros((SIDE, SIDE), np.uint8), "a.tif"))
    for seed in range(6):
        cells = np.random.default_rng(seed).choice(np.uint8([0, 1, 9]), (5, 5))
        save(np.kron(cells, np.pad(np.ones((10, 10), np.uint8), 5)), "mask.tif", nodata=9)
        counts = read_labels("mask.tif", images).counts
        assert counts == ((cells == 1).sum(), {}, {}, {"regions marked to ignore": 1})


def test_a_feature_on_two_images_counts_once_and_one_outside_the_area_is_ignored():
    for number in range(2):
        grid = Affine(2, 0, 500_000 + 2 * SIDE * number, 0, -2, 5_000_000)
        save(np.zeros((SIDE, SIDE), np.uint8), f"tiles/{number}.tif", UTM | dict(transform=grid))
    boxes = shapely.box(90, 0, 110, 10), shapely.box(10, 80, 20, 90)
    write_vectors([("ship", "polygon", box) for box in boxes], "l.gpkg")
    write_vectors([("", "polygon", shapely.box(0, 0, 200, 50))], "area.gpkg")
    counts = read_labels("l.gpkg", find_images("tiles"), area="area.gpkg").counts
    assert str(counts) == "2 = 1 object + 1 ignored (outside the area: 1)"

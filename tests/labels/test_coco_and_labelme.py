import base64
import io
import json
import tracemalloc
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image
from pycocotools import mask as coco_mask

from mmrsod.labels import find_images, read_labels
from mmrsod.utils.errors import UserError

pytestmark = [
    pytest.mark.usefixtures("images"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools"),
]
SQUARE = [[10, 10, 20, 10, 20, 20, 10, 20]]


@pytest.fixture
def images(in_tmp_path):
    Path("images").mkdir()
    for stem in "a", "b", unicodedata.normalize("NFD", "é"):
        Image.new("RGB", (60, 40)).save(f"images/{stem}.jpg")


def coco(*records, classes=(), encoding="utf-8", crowds=None, header=(), **entry):
    document = dict(
        images=[
            dict(id=1, file_name="x\\y/a.jpg", width=60, height=40) | entry,
            dict(id=2, file_name="é.jpg"),
        ],
        categories=[dict(id=n, name=name) for n, name in enumerate(["ship", "car", "unused"])],
        annotations=[dict(image_id=1, category_id=0) | record for record in records],
    )
    text = json.dumps(document | dict(header), indent=1, ensure_ascii=False)
    Path("coco.json").write_text(text, encoding, newline="\r\n")
    return read_labels(
        "coco.json", find_images("images"), classes, **(dict(crowds=crowds) if crowds else {})
    )


def test_polygons_have_the_pixels_that_pycocotools_gives_on_the_whole_image():
    random = np.random.default_rng(0)
    for _ in range(60):
        rings = (random.uniform((0, 0), (60, 40)) + random.normal(0, 7, (2, 6, 2))).round(1)
        rings = rings.reshape(2, -1).tolist()
        expected = coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(rings, 40, 60)))
        image = coco(dict(segmentation=rings)).images[0]
        assert (image.to_mask().foreground == expected).all()
        assert image.objects[0].is_valid
        assert image.objects[0].area == expected.sum()


def test_both_forms_of_rle():
    pixels = np.asfortranarray(np.random.default_rng(0).random((40, 60)) < 0.6, np.uint8)
    pixels[:5] = pixels[:, :7] = 0
    edges = np.flatnonzero(np.diff(pixels.ravel("F"))) + 1
    plain = np.diff([0, *edges, pixels.size]).tolist()
    for counts in plain, coco_mask.encode(pixels)["counts"].decode():
        image = coco(dict(segmentation=dict(size=[40, 60], counts=counts))).images[0]
        assert image.objects[0].is_valid
        assert (image.to_mask().foreground == pixels).all()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_listed_images_are_negatives_and_others_are_left_out(encoding):
    labels = coco(dict(segmentation=SQUARE), encoding=encoding)
    assert [(image.stem, len(image.objects)) for image in labels.images] == [("a", 1), ("é", 0)]
    (warning,) = labels.notes
    assert "1 image (b)" in warning
    assert labels.classes == ["ship"]
    assert labels.images[0].area is None


def test_crowds_are_unlabelled_except_under_outlines_and_boxes_are_objects():
    crowd = dict(segmentation=[[0, 0, 20, 0, 20, 20, 0, 20]], iscrowd=1)
    labels = coco(dict(segmentation=SQUARE), crowd, dict(segmentation=[], bbox=[40, 5, 10, 5]))
    foreground, valid = labels.images[0].to_mask()
    assert (foreground.sum(), (~valid).sum(), len(labels.notes)) == (150, 300, 2)
    assert labels.images[0].kinds == ["outline", "box"]


def test_classes():
    squares = [(np.array(SQUARE) + 5 * step).tolist() for step in range(3)]
    records = [dict(segmentation=s, category_id=n) for s, n in zip(squares, (0, 1, 1), strict=True)]
    with pytest.raises(UserError, match=r"car \(2\), ship \(1\)\.") as raised:
        coco(*records, classes=["unused"])
    assert raised.value.options == ("classes",)
    assert coco(*records).classes == ["car", "ship"]
    assert coco(*records).images[0].classes == ["ship", "car", "car"]
    assert coco(*records, classes=["1"]).images[0].classes == ["car", "car"]
    for classes, count in (["car"], 2), (["car", "ship"], 3), (["category_id=0"], 1):
        assert len(coco(*records, classes=classes).images[0].objects) == count


@pytest.mark.parametrize(
    ("record", "entry", "message"),
    [
        (dict(bbox=[]), {}, "without a shape"),
        (dict(segmentation=SQUARE), dict(width=120), "120 x 40, but .* is 60 x 40"),
        (dict(segmentation=[[100, 100, 120, 100, 110, 120]]), {}, "No label overlaps"),
        (dict(segmentation=dict(size=[40, 60], counts=[5])), {}, "do not add up"),
        (dict(segmentation=[[1, 2, 3]]), {}, "not valid COCO"),
        (dict(segmentation=SQUARE), dict(file_name="z/é.png"), "same stem"),
    ],
)
def test_errors_in_coco(record, entry, message):
    with pytest.raises(UserError, match=message):
        coco(record, **entry)


def rle(left, has_hole=False):
    pixels = np.zeros((40, 60), np.uint8, order="F")
    pixels[25:35, left : left + 10] = 1
    pixels[30, left + 5] = not has_hole
    return dict(size=[40, 60], counts=coco_mask.encode(pixels)["counts"].decode())


POLYGON, CVAT = dict(segmentation=SQUARE, iscrowd=0), dict(attributes=dict(occluded=False))
SOLID, HOLED = dict(segmentation=rle(0), iscrowd=1), dict(segmentation=rle(20, True), iscrowd=1)
CC_BY = dict(id=1, url="https://creativecommons.org/licenses/by/4.0/", name="CC BY 4.0")


@pytest.mark.parametrize(
    ("records", "options", "objects"),
    [
        ([SOLID | CVAT, HOLED | CVAT], {}, 2),
        ([POLYGON, SOLID], dict(header=dict(licenses=[dict(name="", id=0, url="")])), 2),
        ([POLYGON, HOLED], dict(header=dict(info={}, licenses=[CC_BY])), 2),  # supervision
        ([POLYGON, HOLED], dict(coco_url="http://images.cocodataset.org/val2017/a.jpg"), 1),
        ([SOLID | CVAT | dict(iscrowd=0), HOLED | CVAT], {}, 1),
        ([POLYGON, HOLED | dict(category_id=1)], dict(classes=["ship"]), 1),
        ([POLYGON, SOLID], dict(crowds="objects"), 2),
        ([POLYGON, SOLID | CVAT], dict(crowds="ignore"), 1),
    ],
)
def test_iscrowd_means_what_the_tool_means(records, options, objects):
    assert len(coco(*records, **options).images[0].objects) == objects


@pytest.mark.parametrize("records", [[SOLID, HOLED], [POLYGON, HOLED], [POLYGON, SOLID]])
def test_iscrowd_that_may_mean_either_names_the_option(records):
    with pytest.raises(UserError, match="iscrowd") as raised:
        coco(*records)
    assert raised.value.options == ("crowds",)
    assert len(coco(*records, crowds="objects").images[0].objects) == 2


def test_cvat_boxes_turn_clockwise_about_their_centre():
    turned = dict(bbox=[10, 18, 20, 4], segmentation=[], attributes=dict(rotation=45.0))
    level = dict(bbox=[40, 5, 10, 4], segmentation=[], attributes=dict(rotation=0.0))
    first, second = coco(turned, level).images[0].objects
    assert first.area == pytest.approx(80)
    assert first.contains(shapely.Point(26, 26))
    assert second.bounds == (40, 5, 50, 9)
    assert coco(turned, level).images[0].kinds == ["oriented_box"] * 2
    assert coco(level).images[0].kinds == ["box"]


def test_coco_points_and_a_box_that_repeats_an_outline():
    points = dict(keypoints=[30, 5, 2]), dict(bbox=[40, 6, 0, 0])
    triangle = dict(segmentation=[[0, 0, 30, 0, 30, 4, 4, 30, 0, 30]])
    (image, _) = coco(dict(bbox=[0, 0, 30, 30]), triangle, *points).images
    assert image.kinds == ["outline", "point", "point"]
    assert image.objects[1:] == [shapely.Point(30, 5), shapely.Point(40, 6)]


def test_an_image_id_that_is_not_listed_is_an_error_with_the_count():
    with pytest.raises(UserError, match=r"2 annotations of 3 .*image_id"):
        coco(POLYGON, POLYGON | dict(image_id=0), POLYGON | dict(image_id=7))


def test_annotations_of_an_absent_image_are_counted():
    labels = coco(POLYGON, POLYGON | dict(image_id=2), file_name="absent.jpg")
    assert labels.counts == (1, {}, {}, {"not on these images": 1})


def test_a_nearly_equal_outline_is_a_duplicate_but_an_overlapping_one_is_not():
    boxes = (0, 0, 30, 30), (1, 0, 30, 30), (10, 0, 40, 30)
    records = [dict(segmentation=[[x, y, r, y, r, b, x, b]]) for x, y, r, b in boxes]
    assert [one.bounds for one in coco(*records).images[0].objects] == [boxes[0], boxes[2]]


def test_random_rles_have_the_pixels_that_were_encoded():
    random = np.random.default_rng(0)
    for _ in range(30):
        pixels = np.zeros((40, 60), np.uint8, order="F")
        for top, left, height, width in random.integers(-20, 60, (3, 4)).clip(0):
            pixels[top : top + height, left : left + width] ^= 1
        pixels[random.choice([0, 20, 39]), random.choice([0, 30, 59])] = 1
        encoded = dict(size=[40, 60], counts=coco_mask.encode(pixels)["counts"].decode())
        assert (coco(dict(segmentation=encoded)).images[0].to_mask().foreground == pixels).all()


def test_an_rle_costs_its_object_and_not_its_image():
    side = 20_000
    vrt = f'<VRTDataset rasterXSize="{side}" rasterYSize="{side}"><VRTRasterBand/></VRTDataset>'
    Path("images/large.vrt").write_text(vrt)
    counts = [7 * side + 5, 3, side - 3, 3, (side - 8) * side - 8]
    record = dict(segmentation=dict(size=[side, side], counts=counts))
    tracemalloc.start()
    try:
        labels = coco(record, file_name="large.vrt", width=side, height=side)
        assert tracemalloc.get_traced_memory()[1] < side * side / 20
    finally:
        tracemalloc.stop()
    assert labels.images[0].objects[0].bounds == (7, 5, 9, 8)


def test_the_stored_size_of_a_photo_with_an_exif_rotation():
    exif = Image.Exif()
    exif[274] = 6
    Image.new("RGB", (40, 60)).save("images/a.jpg", exif=exif)
    # 25% to 50% of the upright width, and 10% to 20% of its height
    record, stored = dict(segmentation=[[10, 6, 20, 6, 20, 12, 10, 12]]), dict(width=40, height=60)
    studio = dict(info=dict(contributor="Label Studio"))
    assert coco(record, header=studio, **stored).images[0].objects[0].bounds == (15, 4, 30, 8)
    with pytest.raises(UserError, match="EXIF"):
        coco(record, **stored)
    Image.new("RGB", (60, 40)).save("images/a.jpg")  # turned since, perhaps another way
    with pytest.raises(UserError, match="EXIF"):
        coco(record, header=studio, **stored)


def test_json_nested_too_deeply():
    Path("deep.json").write_text('{"images": ' + "[" * 100_000 + "]" * 100_000 + "}")
    with pytest.raises(UserError, match="nested"):
        read_labels("deep.json", find_images("images"))


def labelme(*shapes, classes=()):
    shapes = [dict(label="ship", shape_type=kind, points=at) | more for kind, at, more in shapes]
    Path("images/a.json").write_text(json.dumps(dict(shapes=shapes, imageWidth=60, imageHeight=40)))
    return read_labels("images", find_images("images"), classes)


def square(x, y, side, **more):
    return "polygon", [[x, y], [x + side, y], [x + side, y + side], [x, y + side]], more


def areas(labels):
    return [one.area for one in labels.images[0].objects]


@pytest.mark.parametrize("kind", ["rotation", "quadrilateral", "oriented_rectangle"])
def test_rotated_boxes_are_objects_unless_their_group_has_an_outline(kind):
    diamond = [[20, 10], [30, 20], [20, 30], [10, 20]]
    assert areas(labelme((kind, diamond, {}))) == [200]
    assert areas(labelme((kind, diamond, dict(group_id=1)), square(18, 18, 4, group_id=1))) == [16]


def test_an_unknown_shape_type_is_refused_by_its_name():
    with pytest.raises(UserError, match="cuboid"):
        labelme(square(0, 0, 9), ("cuboid", [[1, 1]] * 8, {}))


@pytest.mark.parametrize("label", ["_background_", "yard", "__ignore__"])
def test_later_shapes_of_other_classes_are_cut_out(label):
    roof, hole, island = square(0, 0, 30), square(10, 10, 10, label=label), square(12, 12, 2)
    labels = labelme(roof, hole, island, classes=["ship"] if label == "yard" else ())
    assert areas(labels) == [800, 4]
    assert labels.images[0].to_mask().valid[18, 18] == (label != "__ignore__")
    assert areas(labelme(hole, roof, classes=["ship"])) == [900]


def test_background_is_cut_out_in_coco_too():
    names = dict(categories=[dict(id=0, name="ship"), dict(id=1, name="_background_")])
    hole = dict(segmentation=[[12, 12, 15, 12, 15, 15, 12, 15]], category_id=1)
    assert areas(coco(POLYGON, hole, header=names)) == [91]


@pytest.mark.parametrize("group", ["", " ", "null"])
def test_a_blank_group_id_joins_nothing(group):
    assert areas(labelme(square(0, 0, 5, group_id=group), square(9, 9, 4, group_id=group))) == [
        25,
        16,
    ]


def test_case_does_not_make_another_class_and_near_misses_are_listed():
    names = ["oil_tank", "Oil Tank", "oil_tanks", "", "car"]
    shapes = [square(10 * step, 0, 5, label=name) for step, name in enumerate(names)]
    labels = labelme(*shapes, classes=["oil_tank"])
    assert len(areas(labels)) == 2
    assert "Oil Tank (1)." in labels.notes[0]
    assert "oil_tanks (1), unnamed (1)." in labels.notes[1]
    assert labels.counts.not_picked == {"oil_tanks": 1, "unnamed": 1, "car": 1}
    assert labelme(*shapes[:2]).classes == ["oil_tank"]


def test_an_object_marked_by_a_line_is_not_background():
    labels = labelme(square(0, 0, 10), ("point", [[9, 9]], {}), ("line", [[40, 20], [41, 20]], {}))
    valid = labels.images[0].to_mask().valid
    assert not valid[16:24, 36:44].any()
    assert valid[:, :30].all()


def test_labelme_shapes():
    png = io.BytesIO()
    Image.fromarray(np.eye(3, dtype=np.uint8)).save(png, "PNG")
    labels = labelme(
        ("circle", [[30, 20], [33, 24]], {}),
        ("mask", [[50, 30], [52, 32]], dict(mask=base64.b64encode(png.getvalue()).decode())),
        ("polygon", [[0, 20], [10, 30], [10, 20], [0, 30]], {}),
        ("polygon", [[0, 0], [4, 0], [0, 4]], dict(group_id=0)),
        ("polygon", [[10, 0], [14, 0], [10, 4]], dict(group_id=0)),
        ("point", [[5, 5]], {}),
    )
    (image,) = labels.images
    assert [one.area for one in image.objects] == pytest.approx(
        [25 * np.pi, 3, 50, 0, 16], rel=0.01
    )
    assert image.objects[1].bounds == (50, 30, 53, 33)
    assert "repaired: 1" in labels.notes[0]
    assert labels.counts == (5, {"parts": 1}, {}, {})


def test_labelme_without_outlines():
    (image,) = labelme(
        ("rectangle", [[9, 9], [1, 2]], {}), ("points", [[20, 1], [30, 9]], {})
    ).images
    assert image.kinds == ["box", "point", "point"]
    assert [one.bounds for one in image.objects] == [(1, 2, 9, 9), (20, 1, 20, 1), (30, 9, 30, 9)]
    with pytest.raises(UserError, match="only lines"):
        labelme(("line", [[1, 1], [9, 9]], {}))


@pytest.mark.parametrize(("label", "area"), [("harbor", 100), ("_background_", 50)])
def test_a_later_upright_box_cuts_only_under_a_reserved_name(label, area):
    box = "rectangle", [[0, 0], [15, 30]], dict(label=label)
    assert areas(labelme(square(10, 10, 10), box, classes=["ship"])) == [area]

import base64
import io
import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask

from mmrsod.imaging.labels import find_images, read_labels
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


def coco(*records, classes=(), encoding="utf-8", **entry):
    document = dict(
        images=[
            dict(id=1, file_name="x\\y/a.jpg", width=60, height=40) | entry,
            dict(id=2, file_name="é.jpg"),
        ],
        categories=[dict(id=n, name=name) for n, name in enumerate(["ship", "car", "unused"])],
        annotations=[dict(image_id=1, category_id=0) | record for record in records],
    )
    text = json.dumps(document, indent=1, ensure_ascii=False)
    Path("coco.json").write_text(text, encoding, newline="\r\n")
    return read_labels("coco.json", find_images("images"), classes)


def test_polygons_have_the_pixels_that_pycocotools_gives_on_the_whole_image():
    random = np.random.default_rng(0)
    for _ in range(60):
        rings = (random.uniform((0, 0), (60, 40)) + random.normal(0, 7, (2, 6, 2))).round(1)
        rings = rings.reshape(2, -1).tolist()
        expected = coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(rings, 40, 60)))
        image = coco(dict(segmentation=rings)).images[0]
        assert (image.to_mask().foreground == expected).all()
        assert image.objects[0].is_valid and image.objects[0].area == expected.sum()


def test_both_forms_of_rle():
    pixels = np.asfortranarray(np.random.default_rng(0).random((40, 60)) < 0.6, np.uint8)
    pixels[:5] = pixels[:, :7] = 0
    edges = np.flatnonzero(np.diff(pixels.ravel("F"))) + 1
    plain = np.diff([0, *edges, pixels.size]).tolist()
    for counts in plain, coco_mask.encode(pixels)["counts"].decode():
        image = coco(dict(segmentation=dict(size=[40, 60], counts=counts))).images[0]
        assert image.objects[0].is_valid and (image.to_mask().foreground == pixels).all()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_listed_images_are_negatives_and_others_are_left_out(encoding):
    labels = coco(dict(segmentation=SQUARE), encoding=encoding)
    assert [(image.stem, len(image.objects)) for image in labels.images] == [("a", 1), ("é", 0)]
    assert labels.notes == ["Not labelled, so left out: 1 image (b)."]
    assert labels.classes == ["ship"] and labels.images[0].area is None


def test_crowds_and_boxes_are_unlabelled_ground_except_under_outlines():
    crowd = dict(segmentation=[[0, 0, 20, 0, 20, 20, 0, 20]], iscrowd=1)
    labels = coco(dict(segmentation=SQUARE), crowd, dict(segmentation=[], bbox=[40, 5, 10, 5]))
    foreground, valid = labels.images[0].to_mask()
    assert (foreground.sum(), (~valid).sum(), len(labels.notes)) == (100, 350, 3)


def test_classes():
    squares = [(np.array(SQUARE) + 5 * step).tolist() for step in range(3)]
    records = [dict(segmentation=s, category_id=n) for s, n in zip(squares, (0, 1, 1), strict=True)]
    for classes in [], ["unused"]:
        with pytest.raises(UserError, match=r"car \(2\), ship \(1\)\.") as raised:
            coco(*records, classes=classes)
        assert raised.value.options == ("classes",)
    for classes, count in (["car"], 2), (["car", "ship"], 3), (["category_id=0"], 1):
        assert len(coco(*records, classes=classes).images[0].objects) == count


@pytest.mark.parametrize(
    ("record", "entry", "message"),
    [
        (dict(bbox=[1, 1, 5, 5]), {}, "boxes but no outlines"),
        (dict(segmentation=SQUARE), dict(width=120), "120 x 40, but .* is 60 x 40"),
        (dict(segmentation=[[100, 100, 120, 100, 110, 120]]), {}, "miss the images"),
        (dict(segmentation=dict(size=[40, 60], counts=[5])), {}, "do not add up"),
        (dict(segmentation=[[1, 2, 3]]), {}, "not valid COCO"),
        (dict(segmentation=SQUARE), dict(file_name="z/é.png"), "same stem"),
    ],
)
def test_faults_in_coco(record, entry, message):
    with pytest.raises(UserError, match=message):
        coco(record, **entry)


def labelme(*shapes):
    shapes = [dict(label="ship", shape_type=kind, points=at, **more) for kind, at, more in shapes]
    Path("images/a.json").write_text(json.dumps(dict(shapes=shapes, imageWidth=60, imageHeight=40)))
    return read_labels("images", find_images("images"))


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
    assert [one.area for one in image.objects] == pytest.approx([25 * np.pi, 3, 50, 16], rel=0.01)
    assert image.objects[1].bounds == (50, 30, 53, 33)
    assert labels.notes[0] == "Invalid outlines, repaired: 1."
    assert labels.counts == (4, {"parts": 1}, {}, {"points and lines": 1})


@pytest.mark.parametrize(("kind", "message"), [("rectangle", "boxes"), ("line", "points or lines")])
def test_labelme_without_outlines(kind, message):
    with pytest.raises(UserError, match=f"{message} but no outlines"):
        labelme((kind, [[1, 1], [9, 9]], {}))

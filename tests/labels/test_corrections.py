"""Several sources of labels."""

from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

from mmrsod.labels import LabelledImage, find_images, read_labels
from mmrsod.labels.dataset import hold_out, indices_in_area, objects_in_area
from mmrsod.utils.errors import UserError

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def table(name, *rows, side=100):
    """Write rows of a stem, a geometry and a class as a CSV file, and make their images."""
    Path("images").mkdir(exist_ok=True)
    for stem in {stem for stem, _, _ in rows}:
        Image.new("L", (side, side)).save(f"images/{stem}.png")
    lines = [f'{stem}.png,"{shape}",{label}' for stem, shape, label in rows]
    Path(name).write_text("\n".join(["image,wkt,class", *lines]))
    return name


def square(x, y=0):
    return shapely.box(x, y, x + 10, y + 10)


def read(*sources, classes=()):
    return read_labels(sources, find_images("images"), classes)


def test_later_labels_add_replace_and_remove():
    first = table("1.csv", *[("a", square(x), "ship") for x in (0, 20, 40, 60)])
    second = table(
        "2.csv",
        ("a", square(22), "ship"),  # moved
        ("a", square(40), "car"),  # of another class
        ("a", square(61).buffer(3), "_background_"),
        ("a", square(0, 10), "ship"),  # missed, and touching another
        ("b", square(0), "ship"),
    )
    labels = read(first, second, classes=["ship"])
    assert [image.objects for image in labels.images] == [
        [square(0), square(22), square(0, 10)],
        [square(0)],
    ]
    assert "adds 4 objects on 2 images (1 not labelled before)" in labels.notes[0]
    assert labels.counts.total == 9
    assert labels.counts.ignored == {"replaced or removed by later labels": 3}


def test_points_and_shapes_of_one_object_count_once():
    point = shapely.Point
    first = table("1.csv", *[("a", s, "") for s in (square(0), *shapely.points([30, 40, 50], 5))])
    second = table("2.csv", *[("a", s, "") for s in (point(5, 5), point(32, 5), point(40, 13))])
    third = table("3.csv", ("a", square(45), ""))
    (image,) = read(first, second, third).images
    assert image.objects == [square(0), point(40, 5), point(32, 5), point(40, 13), square(45)]


def test_a_box_does_not_replace_the_neighbours_that_it_covers():
    table("unused.csv", ("a", square(0), ""))
    Path("1.csv").write_text("xmin,ymin,xmax,ymax\n0,0,30,30\n4,4,34,34\n50,50,58,58")
    Path("2.csv").write_text("xmin,ymin,xmax,ymax\n0,0,31,31\n48,48,80,80")
    (image,) = read("1.csv", "2.csv").images
    assert [each.bounds[2] for each in image.objects] == [34, 58, 31, 80]


def test_corrections_without_a_class_take_the_only_one():
    first = table("1.csv", ("a", square(0), "ship"), ("a", square(20), "car"))
    second = table("2.csv", ("a", square(40), ""))
    assert read(first, second, classes=["ship"]).images[0].classes == ["ship", "ship"]
    with pytest.raises(UserError, match=r"2\.csv have no class"):
        read(first, second, classes=["ship", "car"])


def test_the_validation_images_stay_the_same():
    first = table("1.csv", *[(f"{n:02}", square(0), "") for n in range(20)])
    before = [image.stem for image in hold_out(read(first).images, 0.15, 100)[1]]
    added = [(stem, square(x, 50), "") for stem in before for x in range(0, 90, 15)]
    second = table("2.csv", *added, *[(f"new{n}", square(0), "") for n in range(15)])
    training, validation = hold_out(read(first, second).images, 0.15, 100)
    assert [image.stem for image in validation] == before
    assert [len(image.objects) for image in validation] == [7] * 3
    assert len(training) == 32


def test_the_validation_blocks_stay_the_same_and_share_no_point_with_training():
    corners = np.mgrid[0:400:50, 0:400:50].reshape(2, -1).T  # many lie on the edges of blocks
    first = table("1.csv", *[("a", point, "") for point in shapely.points(corners)], side=400)
    (before,) = hold_out(read(first).images, 0.2, 100)[1]
    added = [("a", point, "") for point in shapely.points(corners[:20] + 20)]
    second = table("2.csv", *added, *[(stem, square(0), "") for stem in "bcde"], side=400)
    training, (after,) = hold_out(read(first, second).images, 0.2, 100)
    assert after.area.equals(before.area)
    assert len(objects_in_area(training[0])) + len(objects_in_area(after)) == 84


@pytest.mark.parametrize("image_count", [1, 8])  # blocks, and whole images
def test_the_only_objects_of_a_class_are_never_held_out(image_count):
    points = [shapely.Point(x, y) for x in range(5, 80, 10) for y in range(5, 80, 10)]
    images = [
        LabelledImage(str(stem), Path(), (80, 80), points, None, ["tree"] * 64)
        for stem in range(image_count)
    ]
    held_out = hold_out(images, 0.15, 40)[1][0]
    position, classes = int(held_out.stem), ["tree"] * 64
    classes[indices_in_area(held_out)[0]] = "palm"
    images[position] = images[position]._replace(classes=classes)
    training, validation = hold_out(images, 0.15, 40)
    assert validation
    assert "palm" in [one.classes[index] for one in training for index in indices_in_area(one)]

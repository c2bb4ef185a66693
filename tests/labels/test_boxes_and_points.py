"""YOLO, DOTA, Pascal VOC and CSV files, points in vector files, and the class of each object."""

import json
from pathlib import Path

import numpy as np
import pyproj
import pytest
import shapely
from PIL import Image
from rasters import save
from support import mmrsod

from mmrsod.labels import find_images, read_labels
from mmrsod.utils.errors import UserError

pytestmark = pytest.mark.usefixtures("images")
BLANK = np.zeros((40, 60), np.uint8)
BOX, YOLO_BOX = (15, 5, 45, 15), "0.5 0.25 0.5 0.25"
DIAMOND = shapely.Polygon([(15, 10), (30, 20), (15, 30), (0, 20)])
YOLO_DIAMOND = ".25 .25 .5 .5 .25 .75 0 .5"


@pytest.fixture
def images(in_tmp_path):
    save(BLANK, "images/a.tif")  # 2 m pixels from 500 000, 5 000 000 in UTM zone 33


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def read(labels, *classes, **options):
    return read_labels(labels, find_images("images"), classes, **options)


def found(labels, *classes):
    image = read(labels, *classes).images[0]
    bounds = [tuple(np.round(each.bounds, 2)) for each in image.objects]
    return list(zip(image.classes, image.kinds, bounds, strict=True))


def geojson(name, *features):
    features = [
        dict(type="Feature", geometry=shape.__geo_interface__, properties=fields)
        for shape, fields in features
    ]
    document = dict(type="FeatureCollection", coordinates_in="pixels", features=features)
    return write(name, json.dumps(document))


@pytest.mark.parametrize(
    "line", [f"1 {YOLO_BOX}", f"\ufeff1.0\t{YOLO_BOX} 0.87\r\n\r\n", "1 0,5 0,25 0,5 0,25"]
)
def test_yolo_boxes(line):
    assert found(write("labels/a.txt", line)) == [("1", "box", BOX)]


def test_yolo_polygons_are_oriented_boxes_if_all_have_four_corners():
    write("labels/a.txt", f"0 {YOLO_DIAMOND}")
    (image,) = read("labels").images
    assert image.objects[0].equals(DIAMOND)
    assert image.kinds == ["oriented_box"]
    save(BLANK, "images/b.tif"), write("labels/b.txt", "0 0 0 1 0 1 1")
    assert [image.kinds for image in read("labels").images] == [["outline"]] * 2


@pytest.mark.parametrize(
    ("folder", "name", "text"),
    [
        ("images", "images/classes.txt", "no\r\nship\r\n"),
        ("set/labels", "set/labels/classes.txt", "no\nship"),
        ("set/obj_train_data", "set/obj.names", "no\nship\n"),
        ("set/train/labels", "set/data.yaml", "nc: 2\nnames: [no, 'ship']"),
        ("set/labels/val", "set/boats.yaml", "names:\n  0: no\n  1: ship"),
    ],
)
def test_yolo_class_names(folder, name, text):
    write(name, text), write(f"{folder}/a.txt", f"1 {YOLO_BOX}\n0 .1 .9 .1 .1")
    write(f"{folder}/README.txt", "Exported on 2 May.")
    assert read(folder).classes == ["no", "ship"]
    assert found(folder, "1") == found(folder, "ship") == [("ship", "box", BOX)]
    assert "not found" not in str(read(folder).notes)
    write(f"{folder}/a.txt", f"2 {YOLO_BOX}")
    with pytest.raises(UserError, match=r"class 2.*no name"):
        read(folder)


def test_yolo_and_points_need_no_file_for_an_empty_image():
    for stem in "bc":
        save(BLANK, f"images/{stem}.tif")
    write("yolo/a.txt", f"0 {YOLO_BOX}"), write("yolo/b.txt", "")
    geojson("points/a.json", (shapely.Point(3, 4), {})), geojson("points/b.json")
    for folder in "yolo", "points":
        images = read(folder, for_training=True).images
        assert [len(image.objects) for image in images] == [1, 0, 0]
    Path("yolo/b.txt").unlink()  # now most images may just not be labelled yet
    with pytest.raises(UserError, match="no file for 2 images"):
        read("yolo", for_training=True)
    assert len(read("yolo", for_training=True, area="all").images) == 3


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("imagesource:GoogleEarth\r\ngsd:null\r\n{} ship 1\r\n", "ship"),
        ("{} storage tank", "storage tank"),
        ("{} 3 0\n", "3"),
    ],
)
def test_dota(text, name):
    write("images/a.txt", text.format("15 10 30.0 20 0 20 15 30"))  # in crossing order
    (image,) = read("images").images
    assert (image.classes, image.kinds) == ([name], ["oriented_box"])
    assert image.objects[0].equals(DIAMOND)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 30 10 30 10", "line 1.*fractions"),
        (f"0 {YOLO_BOX}\n0 .5 .5", "line 2"),
        (f"0 {YOLO_BOX}\n0 .5 .5 nan .1", "line 2"),
        ("gsd:1\n1 2 3 4 ship 0", "line 2.*DOTA"),
        ("a ship", "line 1"),
    ],
)
def test_a_malformed_line_is_named(text, message):
    write("labels/a.txt", text)
    with pytest.raises(UserError, match=message):
        read("labels")


BNDBOX = "<bndbox><ymin>5</ymin><xmin>15.0</xmin><xmax>45</xmax><ymax>15</ymax></bndbox>"


def voc(shape, name="ship", start="", width=60):
    size = f"<size><width>{width}</width><height>40</height></size>"
    text = f"{start}<annotation>{size}<object><name>{name}</name>{shape}</object></annotation>"
    return write("images/a.xml", text)


def test_voc():
    write("images/a.tif.aux.xml", "<PAMDataset/>")
    voc(f"<part><name>bow</name>{BNDBOX.replace('45', '20')}</part>{BNDBOX}")
    assert found("images") == [("ship", "box", BOX)]
    turned = "<robndbox><cx>30</cx><cy>10</cy><w>10</w><h>30</h><angle>1.570796</angle></robndbox>"
    assert found(voc(turned)) == [("ship", "oriented_box", BOX)]
    with pytest.raises(UserError, match="120 x 40"):
        read(voc(BNDBOX, width=120))
    with pytest.raises(UserError, match="entity"):
        read(voc(BNDBOX, "&a;", '<!DOCTYPE annotation [<!ENTITY a "ship">]>'))


def test_masks_beside_notes_and_sidecars_are_still_masks():
    save(np.pad(np.ones((10, 10), np.uint8), ((0, 30), (0, 50))), "masks/a.tif")
    write("masks/a.xml", "<metadata/>"), write("masks/notes.txt", "")
    write("masks/boxes.csv", "image,xmin,ymin,xmax,ymax\n")
    assert found("masks") == [("", "outline", (0, 0, 10, 10))]


LON, LAT = pyproj.Transformer.from_crs(32633, 4326, always_xy=True).transform(500_030, 4_999_990)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("image_path,xmin,ymin,xmax,ymax,label\nx\\a.tif,15,5,45,15,Tree", "box"),
        ("\ufeffsep=;\r\nLabel;X min;Y min;X max;Y max\r\nTree;15,0;5;45;15\r\n;;;;\r\n", "box"),
        ("xmin,ymin,xmax,ymax,class\n500030,4999970,500090,4999990,Tree", "box"),
        ("filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,60,40,Tree,15,5,45,15", "box"),
        (f'xmin,ymin,xmax,ymax,label,geometry\n15,5,45,15,Tree,"{shapely.box(*BOX)}"', "box"),
        (f'label,WKT\nTree,"{shapely.box(*BOX)}"', "outline"),
        ("image,x,y,label\na,15,5,Tree", "point"),
        ("x,y,label\n500030,4999990,Tree", "point"),
        (f"Latitude,Longitude,label\n{LAT},{LON},Tree", "point"),
        (f"x,y,label\n{LON},{LAT},Tree", "point"),
    ],
)
def test_csv(text, kind):
    expected = [("Tree", kind, (15, 5, 15, 5) if kind == "point" else BOX)]
    assert found(write("table.csv", text)) == expected
    write("labels/a.csv", text)
    assert found("labels") == expected


def test_a_csv_covers_the_images_that_it_names():
    for stem in "bc":
        Image.new("RGB", (60, 40)).save(f"images/{stem}.png")
    labels = read(write("l.csv", "image_path,xmin,ymin,xmax,ymax\na.tif,1,1,9,9\nb.png,0,0,0,0"))
    assert [(image.stem, len(image.objects)) for image in labels.images] == [("a", 1), ("b", 0)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,width,height\n1,1,9,9", "xmin"),
        ("x,y\n1,1\n2,", "line 3"),
        ("x,y\n900,900", "No label overlaps"),
        ("id,wkt\n1,POLYGON((1 1", "line 2"),
    ],
)
def test_errors_in_a_csv(text, message):
    with pytest.raises(UserError, match=message):
        read(write("l.csv", text))


def test_each_point_of_a_multipoint_is_an_object_and_a_repeated_one_is_not():
    points = shapely.MultiPoint([(0, 0), (9, 9)]), shapely.Point(9, 9), shapely.Point(99, 9)
    labels = read(geojson("l.geojson", *[(point, {}) for point in points]))
    assert labels.images[0].objects == [shapely.Point(0, 0), shapely.Point(9, 9)]
    assert labels.counts == (2, {"duplicates": 1}, {}, {"not on these images": 1})


def test_predicted_boxes_and_those_drawn_beside_them_are_boxes_of_the_class():
    predicted = shapely.box(*BOX), {"class": "ship", "shape": "box"}
    drawn = shapely.box(20, 10, 50, 20), {"class": None, "shape": None}
    assert found(geojson("a.geojson", predicted, drawn)) == [
        ("ship", "box", BOX),
        ("ship", "box", (20, 10, 50, 20)),
    ]
    with pytest.raises(UserError, match="without one"):
        read(geojson("a.geojson", predicted, drawn, (DIAMOND, {"class": "car"})))


@pytest.mark.parametrize(
    ("field", "names", "classes"),
    [("label", "abcdef", ""), ("name", "aabbab", ""), ("label", "babbab", "ab")],
)
def test_a_name_for_each_feature_is_not_a_class(field, names, classes):
    features = [(shapely.Point(5 * n, 9), {field: name}) for n, name in enumerate(names)]
    labels = read(geojson("l.geojson", *features))
    assert (labels.classes, labels.counts.objects) == (list(classes), 6)


def test_the_ids_of_masks_are_classes_unless_they_are_instances():
    def masks(*rows):
        for stem, ids in zip("ab", rows, strict=True):
            mask = BLANK.copy()
            for position, value in enumerate(ids):
                mask[5:15, 15 * position : 15 * position + 10] = value
            save(BLANK, f"images/{stem}.tif"), save(mask, f"masks/{stem}.tif")
        return "masks"

    def classes(*arguments):
        return [image.classes for image in read(*arguments).images]

    assert classes(masks([1, 2, 1, 1], [2, 2])) == [["1", "1", "1", "2"], ["2", "2"]]
    assert classes("masks", "value=2") == [["value=2"], ["value=2"] * 2]
    assert classes(masks([1, 2, 3], [1])) == [["", "", ""], [""]]
    assert classes("masks", "3") == [["3"], []]
    assert read(masks([1, 1], [255, 255])).classes == []


def test_check_counts_each_class_and_kind_of_several_sources(capfd):
    write("yolo/a.txt", f"0 {YOLO_BOX}\n1 .1 .9 .1 .1"), write("yolo/classes.txt", "ship\ncar")
    write("more.csv", "x,y,class\n50,30,ship\n40,30,ship")
    assert mmrsod("check", "--images", "images", "--labels", "yolo", "--labels", "more.csv") == 0
    printed = capfd.readouterr().out
    assert "car: 1 box\n" in printed
    assert "ship: 2 points, 1 box\n" in printed
    assert "more.csv adds 2 objects" in printed

"""The HTML report of `predict`, used in a browser as an analyst would use it."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from browser import chromium
from PIL import Image
from rasterio.transform import Affine
from rasters import UTM, Redness, noise, predict_all, save
from support import mmrsod

from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.predict import report, report_images

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    with chromium(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture
def page(tab):
    yield tab
    assert tab.problems() == []


def photo(name, red, green=0, blue=0):
    """Save an image whose probabilities are `red`."""
    Image.fromarray(np.dstack(np.broadcast_arrays(red, green, blue)).astype(np.uint8)).save(name)
    return name


def dots(name, count):
    values = np.zeros((40, 100), np.uint8)
    for index in range(count):
        values[10:20, 10 * index : 10 * index + 5] = 250 - 10 * index
    return photo(name, values)


def write_report(*names, **outputs):
    predict_all(names, outputs=dict(report=True, polygons="geojson", **outputs), tile="whole")


def on_screen(page, x, y):
    point = f"new DOMPoint({x}, {y}).matrixTransform(image.getScreenCTM())"
    return page.evaluate(f"[{point}.x, {point}.y]")


def colours(page, *points):
    """Return the colours that the screen has at these points of the image."""
    screen = page.screenshot()
    return [screen[int(y), int(x)].tolist() for x, y in (on_screen(page, *at) for at in points)]


def shown_row(page):
    """Return the row of objects.csv that the page names, after checking the cells that it shows."""
    number = int(page.texts("#status")[0].split()[1])
    with Path("out/objects.csv").open(encoding="utf-8") as file:
        row = list(csv.DictReader(file))[number - 2]
    shown = dict(zip(page.texts("#cells dt"), page.texts("#cells dd"), strict=True))
    assert shown == {name: cell for name, cell in row.items() if cell}
    return row


def test_a_large_doubtful_object_comes_first_and_leads_to_its_place_and_row(page):
    values = np.zeros((600, 800), np.uint8)
    for index in range(60):  # specks, which are less probable
        values[20:23, 10 * index : 10 * index + 3] = 135
    values[100:500, 50:450] = 245  # an island, which is far larger
    values[400:430, 600:641] = 168
    values[550, 700] = 255
    write_report(save(np.full((9, 9), 255, np.uint8)), photo("harbour.png", values), min_area=2)
    page.open("out/report.html")
    assert "2 px removed 1 object" in page.texts("#notes")[0]
    assert len(page.texts("#thumbnails a")) == 48
    assert "p 0.66" in page.texts("#thumbnails a")[0]

    page.click("#thumbnails a")
    row = shown_row(page)
    assert (row["source"], row["area_px"]) == ("harbour.png", "1230.0")
    assert on_screen(page, 620.5, 415) == pytest.approx(page.centre("#image"), abs=1)
    inside, outside = colours(page, (620, 415), (590, 415))
    assert inside[0] > 150 > outside[0]

    page.click("#next")
    assert shown_row(page)["area_px"] == "160000.0"
    page.click("#zoom-whole")
    page.click(on_screen(page, 101, 21))
    assert shown_row(page)["x_px"] == "101.5"
    page.enter("#go-to", "64")  # after the header and the harbour's 62 objects
    assert shown_row(page)["source"] == "scene.tif"


def test_zooming_into_a_large_scene_shows_a_small_missed_object(page):
    values = np.zeros((3, 300, 8000), np.uint8)
    values[1, 150:154, 7000:7004] = 255  # green, so it is missed
    write_report(save(values))
    page.open("out/report.html")
    assert colours(page, (7002, 152))[0][1] < 150
    page.mouse("mouseWheel", on_screen(page, 7002, 152), deltaX=0, deltaY=-1400)
    x, y = on_screen(page, 7002, 152)
    page.click((x, y), drag_to=(x - 100, y + 20))
    assert on_screen(page, 7002, 152) == pytest.approx((x - 100, y + 20), abs=1)
    missed, beside = colours(page, (7002, 152), (7008, 152))
    assert missed[1] > 200
    assert beside[1] < 40


@pytest.mark.parametrize("selectable", [2, 1])
def test_every_outline_shows_on_white_even_beyond_the_limit(page, monkeypatch, selectable):
    monkeypatch.setattr(report, "MAX_SELECTABLE", selectable)
    monkeypatch.setattr(report, "MAX_THUMBNAILS", 1)
    values = np.full((100, 200), 255, np.uint8)
    Image.fromarray(values).save("roofs.png")
    write_report("roofs.png")
    values[:] = 0
    values[30:70, 30:70], values[30:70, 130:170] = 200, 250
    Image.fromarray(values).save("out/roofs.png")
    assert mmrsod("objects", "out", "--report") == 0
    page.open("out/report.html")
    for left in 30, 130:
        across = np.array(colours(page, *((left + x / 8, 50) for x in range(-16, 17))))
        assert (across.max(axis=1) < 110).any()
        assert (across[:, 0] - across[:, 2] > 40).any()


def test_names_are_text_and_the_page_says_what_it_leaves_out(page, monkeypatch):
    monkeypatch.setattr(report, "MAX_DRAWN", 2)
    monkeypatch.setattr(report, "MAX_LISTED", 9)
    names = ['<!--<script><img src=x> "&amp;.png', "$rows.png"]
    blank = [dots(f"blank{index}.png", 0) for index in range(8)]
    write_report(*blank, dots(names[0], 5), dots(names[1], 1), "gone.png")
    page.open(shutil.move("out/report.html", "."))
    (text,) = page.texts("main")
    for part in "6 objects in 10 inputs", "Only 2 of the 10", "Only 9 of the 10", "gone.png":
        assert part in text
    assert len(page.texts("#inputs tbody tr")) == 6
    assert "3 more" in page.texts("#inputs tfoot")[0]
    page.click("#inputs tfoot label")
    assert len(page.texts("#inputs tbody tr")) == 9
    assert sorted(page.texts("#inputs a")) == sorted(names)
    page.click("#thumbnails a")
    assert shown_row(page)["source"] == names[0]


def test_only_the_area_that_was_predicted_is_drawn(page):
    save(np.full((3, 300, 400), 120, np.uint8))
    ring = [[500_000 + 2 * x, 5_000_000 - 2 * y] for x, y in ((100, 50), (200, 50), (100, 150))]
    Path("area.geojson").write_text(
        '{"type": "Polygon", "crs": {"type": "name", "properties": {"name": "EPSG:32633"}}, '
        f'"coordinates": [{[*ring, ring[0]]}]}}'
    )
    assert mmrsod("predict", "scene.tif", "--out", "out", "--area", "area.geojson", "--report") == 0
    page.open("out/report.html")
    page.click("#show-outlines")
    assert on_screen(page, 150, 100) == pytest.approx(page.centre("#image"), abs=8)
    inside, outside = colours(page, (120, 70), (180, 130))
    assert inside[0] > 2 * outside[0]


def test_an_object_on_a_seam_is_outlined_in_both_files_and_edits_keep_their_rows(page):
    values = np.zeros((3, 60, 200), np.uint8)
    values[0, 20:40, 70:120] = 170
    values[0, 5:10, 150:155], values[0, 45:50, 150:155] = 250, 240
    east = dict(UTM, transform=UTM["transform"] * Affine.translation(100, 0))
    write_report(save(values[:, :, :100], "a.tif"), save(values[:, :, 100:], "b.tif", east))
    layer = json.loads(Path("out/b.geojson").read_text())
    del layer["features"][0]
    Path("out/b.geojson").write_text(json.dumps(layer))
    assert mmrsod("objects", "out") == 0

    page.open("out/report.html")
    page.click("#thumbnails a")
    assert (shown_row(page)["source"], shown_row(page)["area_px"]) == ("a.tif", "1000.0")
    page.click("#thumbnails a:last-child")
    assert (shown_row(page)["source"], shown_row(page)["object"]) == ("b.tif", "2")
    along = colours(page, *((20 + x / 16, y / 2) for x in (-1, 0, 1) for y in range(44, 76)))
    assert any(green > 150 for _, green, _ in along)


def test_the_size_of_the_page_and_the_pixels_read_for_it_are_bounded(monkeypatch):
    limits = dict(PAGE_PIXELS=500_000, JPEG_BYTES=100_000, READ_PIXELS=2_500_000, THUMBNAILS=2)
    for name, value in limits.items():
        monkeypatch.setattr(report, f"MAX_{name}", value)
    monkeypatch.setattr(report_images, "_TILE_SIDE", 128)
    write_report(*(photo(f"{name}.png", 0, *noise(2, 1000, 1000)) for name in "abc"))
    text = Path("out/report.html").read_text(encoding="utf-8")
    assert len(text) < 100_000 * 1.25 * 4 / 3 + 30_000  # with overviews, in base64, and the viewer
    assert "Only 2 of the 3" in text
    assert "reduced resolution" in text


@pytest.mark.parametrize(
    "damage", [lambda name: Path(name).write_text("x"), lambda name: photo(name, noise(5, 5))]
)
def test_an_image_that_has_changed_does_not_stop_the_report(damage):
    write_report(dots("a.png", 2), dots("b.png", 1))
    damage("a.png")
    assert mmrsod("objects", "out", "--threshold", 0.6) == 0
    text = Path("out/report.html").read_text(encoding="utf-8")
    assert "3 objects in 2 inputs" in text
    assert "a.png is not drawn" in text


@pytest.mark.parametrize("shape", ["box", "point"])
def test_classes_are_text_and_colour_their_objects(page, shape):
    class Classes(Redness):
        classes = "<img src=x>", "tank"
        defaults = PredictDefaults(classes=classes, shape=shape, min_distance=4)

        def __call__(self, tiles):
            return [tile[:, :, :2] / np.float32(255) for tile in tiles]

    red, green = np.zeros((2, 100, 100))
    red[10:20, 10:20], green[50:60, 50:60] = 200, 250
    predict_all([photo("a.png", red, green)], Classes(), dict(report=True), tile="whole")
    page.open("out/report.html")
    assert page.texts("#legend span") == list(Classes.classes)
    strokes = page.evaluate("[...$('classes').children].map((p) => getComputedStyle(p).stroke)")
    swatches = "[...document.querySelectorAll('#legend i')].map((i) => i.style.backgroundColor)"
    assert strokes == page.evaluate(swatches)
    page.click(on_screen(page, 15, 15))
    assert shown_row(page)["class"] == "<img src=x>"

"""Masks of classes and instances, soft masks that resemble them, and masks on other grids."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from pyproj import Transformer
from rasterio.control import GroundControlPoint
from rasterio.transform import Affine
from rasters import UTM, noise, predict_all, save, ship

import mmrsod
from mmrsod import UserError
from mmrsod.cli.main import main
from mmrsod.imaging import Pair, load_mask, read_mask
from mmrsod.imaging.audit import audit_pairs
from mmrsod.imaging.masks import decode_if_mask, load_pair
from mmrsod.imaging.sources import open_raster
from mmrsod.labels import read_labels

pytestmark = [
    pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning"),
    pytest.mark.filterwarnings("ignore:Use `@` matmul"),  # which older releases of affine lack
    pytest.mark.usefixtures("in_tmp_path"),
]
_, SHIP = ship()
VOC = np.array(
    [
        [sum((i >> (3 * bit + c) & 1) << (7 - bit) for bit in range(3)) for c in range(3)]
        for i in range(256)
    ],
    np.uint8,
)


def squares(values, side=6, pitch=10, dtype="u1"):
    """One square for each value, twenty to a row, in a margin of background."""
    ids = np.zeros((8 + pitch * (len(values) // 20 + 1), 8 + pitch * 20), dtype)
    for number, value in enumerate(values):
        top, left = 4 + number // 20 * pitch, 4 + number % 20 * pitch
        ids[top : top + side, left : left + side] = value
    return ids


def write(values, name="m.png", palette=None, **options):
    image = Image.fromarray(values)
    if palette is not None:
        image.putpalette(palette.tobytes())
    Path(name).parent.mkdir(exist_ok=True)
    image.save(name, **options)
    return name


def labelled_objects(mask, *classes):
    with Image.open(mask) as file:
        Image.new("RGB", file.size).save("image.png")
    return read_labels(mask, {"image": Path("image.png")}, classes).images[0].objects


def found_objects(path):
    assert main(["objects", str(path), "--out", "found"]) == 0
    (layer,) = set(Path("found").glob("*.geojson")) - {Path("found/all_objects.geojson")}
    return json.loads(layer.read_text())["features"]


@pytest.mark.parametrize("indices", [range(1, 17), [7], [8, 14], [1, 2, 2, 40]])
@pytest.mark.parametrize("storage", ["grey", "voc", "rgb", "other palette", "tiff"])
def test_every_index_is_an_object_and_255_is_ignored(indices, storage):
    ids = squares(indices)
    ids[(cv2.dilate(ids, np.ones((3, 3))) > 0) & (ids == 0)] = 255  # VOC's borders
    if storage == "rgb":
        path = write(VOC[ids])
    elif storage == "tiff":
        path = write(ids, "m.tif", VOC)
    else:
        path = write(ids, palette={"grey": None, "voc": VOC}.get(storage, noise(256, 3)))
    foreground, valid = load_mask(path)
    assert np.array_equal(valid, ids != 255)
    assert np.array_equal(foreground, (ids > 0) & valid)


@pytest.mark.parametrize(
    "values, dtype",
    [
        (range(1, 21), "u1"),
        (range(1, 201), "u1"),
        (range(1, 256), "u1"),  # 255 is one more id
        (range(1, 281), "u2"),
        ([7, 40, 130, 255], "u2"),
        ([250, 251, 253, 255], "u2"),
        ([7, 40, 41, 254], "u2"),
        (range(26001, 26011), "u2"),
        ([70_000, 90_000, 5], "i4"),
        ([50, 100, 150, 200, 250], "u1"),
        ([128, 255], "u1"),
        (range(1, 21), "f4"),
    ],
)
@pytest.mark.parametrize("side, pitch", [(6, 10), (6, 6), (1, 3)])
def test_each_id_is_one_object(values, dtype, side, pitch):
    ids = squares(values, side, pitch, dtype)
    path = write(ids, "m.tif" if dtype[0] in "if" else "m.png")
    assert np.array_equal(read_mask(path), ids > 0)
    assert [one.area for one in labelled_objects(path)] == [side**2] * len(values)


def test_a_class_has_many_objects():
    assert len(labelled_objects(write(squares([1, 1, 1, 2, 2])))) == 5
    assert len(labelled_objects("m.png", "value=2")) == 2


@pytest.mark.parametrize("palette", [None, VOC])
def test_255_does_not_change_its_meaning_within_a_dataset(palette):
    pairs = []
    for stem, values in dict(a=[1, 255], b=[2, 255], void=[255]).items():
        mask = write(squares(values), f"gt/{stem}.png", palette)
        pairs.append(Pair(stem, Path(write(squares([9]), f"maps/{stem}.png")), Path(mask)))
    assert not audit_pairs(pairs[:2], "train", None).errors
    (error,) = audit_pairs(pairs, "train", None).errors
    assert "object in void" in str(error)
    with pytest.raises(UserError, match="object in void"):
        mmrsod.evaluate("gt", "maps")


def test_black_is_the_background_even_if_the_object_has_index_0():
    indices = np.zeros((40, 40), "u1")
    indices[:15, :15] = 1
    red_then_black = np.uint8([[255, 0, 0], [0, 0, 0]])
    assert np.array_equal(read_mask(write(indices, palette=red_then_black)), indices == 0)


def test_a_mask_whose_background_is_1_is_refused_unless_its_palette_makes_that_black():
    ids = SHIP + np.uint8(1)
    for palette in None, VOC:
        with pytest.raises(UserError, match="ambiguous"):
            read_mask(write(ids, palette=palette))
    black_black_red = np.uint8([[0, 0, 0], [0, 0, 0], [255, 0, 0]])
    assert np.array_equal(read_mask(write(ids, palette=black_black_red)), SHIP)


@pytest.mark.parametrize(
    "background, corner", [(1, 1), (16, 0), (0, 1)], ids=["1/255", "padded", "erased patch"]
)
def test_white_objects_on_an_impure_background_are_not_ignored(background, corner):
    values = np.where(SHIP, 255, background).astype("u1")
    values[:8, :20] = corner
    with pytest.raises(UserError, match="ambiguous"):
        read_mask(write(values))


def test_a_large_ignored_region_that_touches_an_object_is_ignored():
    ids = SHIP.astype("u1")
    ids[:, :60] = 255
    foreground, valid = load_mask(write(ids))
    assert np.array_equal(foreground, ids == 1)
    assert np.array_equal(valid, ids != 255)


@pytest.mark.parametrize("seed", range(8))
def test_a_faint_map_is_told_from_a_mask_of_flat_regions(seed):
    coarse = np.random.default_rng(seed).normal(-7.5, 1.3, (44, 44))
    faint = 255 / (1 + np.exp(-cv2.resize(coarse, (352, 352))))
    with open_raster(faint.round().astype("u1")) as raster:
        assert decode_if_mask(raster) is None
    ids = squares(np.arange(1, 6) * (1 + 6 * seed))
    with open_raster(ids) as raster:
        assert np.array_equal(decode_if_mask(raster).ids, ids)


def iou(found, truth):
    return (found & truth).sum() / (found | truth).sum()


@pytest.mark.parametrize("quality", [10, 50, 75, 95, 100])
@pytest.mark.parametrize("value", [100, 128, 255])
def test_jpeg_noise_is_not_ids(quality, value):
    write(SHIP * np.uint8(value), "m.jpg", quality=quality)
    with Image.open("m.jpg") as file:
        file.save("m.png")
    assert iou(read_mask("m.jpg"), SHIP) > 0.9
    assert iou(read_mask("m.png"), SHIP) > 0.9


@pytest.mark.parametrize("sigma", [0.5, 1, 4])
@pytest.mark.parametrize("zoom", [1, 2, 3])
@pytest.mark.parametrize("shape", [SHIP, squares([1] * 50, 8, 16) > 0], ids=["ship", "squares"])
def test_anti_aliased_edges_are_not_ids(sigma, zoom, shape):
    values = cv2.GaussianBlur(shape * np.uint8(255), (0, 0), sigma if shape is SHIP else sigma / 3)
    values = values.repeat(zoom, 0).repeat(zoom, 1)
    assert np.array_equal(read_mask(write(values)), values > 128)


def test_a_widely_blurred_small_object_is_not_a_grey_class():
    shapes = np.pad(SHIP, 40) * np.uint8(255)
    shapes[20:34, 20:34] = 255
    values = cv2.GaussianBlur(shapes, (0, 0), 7)
    assert np.array_equal(read_mask(write(values)), values > 128)


def test_a_soft_edge_in_a_quantised_palette_is_not_ids():
    red = cv2.GaussianBlur(SHIP * np.uint8(255), (0, 0), 1)
    Image.fromarray(np.dstack([red, red * 0, red * 0])).quantize(16).save("m.png")
    assert iou(read_mask("m.png"), SHIP) > 0.94


def test_specks_do_not_turn_white_into_the_ignore_index():
    values = SHIP * np.uint8(255)
    values[3, 5:60:10], values[9:11, 9:11] = 1, 1
    assert np.array_equal(read_mask(write(values)), SHIP)


@pytest.mark.parametrize("values", [[1, 2, 3], [80, 255], VOC[[1, 8, 16]]])
def test_classes_that_jpeg_has_mixed_are_refused(values):
    painted = np.insert(np.uint8(values), 0, 0, axis=0)[squares(range(1, len(values) + 1), 20, 30)]
    with pytest.raises(UserError, match="ambiguous"):
        read_mask(write(painted, "m.jpg", quality=90))


def test_indices_under_a_palette_that_was_left_black():
    ids = squares([1, 2])
    assert np.array_equal(read_mask(write(ids, palette=VOC * 0)), ids > 0)


TRUTH = np.zeros((40, 60), bool)
TRUTH[4:16, 8:28] = True
GRID = UTM["transform"]


def on_other_grid(case, name):
    """Save the mask `TRUTH` on another grid that covers the same area."""
    values, crs, grid = TRUTH * np.uint8(255), UTM["crs"], GRID
    if case == "shifted":
        values, grid = np.pad(values, ((3, 0), (7, 2))), GRID * Affine.translation(-7, -3)
    elif case == "south-up":
        values, grid = values[::-1], GRID * Affine(1, 0, 0, 0, -1, 40)
    elif case == "finer":
        values, grid = values.repeat(3, 0).repeat(3, 1), GRID * Affine.scale(1 / 3)
    elif case == "coarser":
        values, grid = values[::4, ::4], GRID * Affine.scale(4)
    elif case == "other CRS":
        crs = "EPSG:4326"
        to_degrees = Transformer.from_crs(UTM["crs"], crs, always_xy=True).transform
        origin, right, down = (np.array(to_degrees(*GRID * at)) for at in ((0, 0), (1, 0), (0, 1)))
        grid = Affine(*np.column_stack([right - origin, down - origin, origin]).ravel())
    elif case == "control points":
        corners = [(0, 0), (60, 0), (0, 40), (60, 40)]
        gcps = [GroundControlPoint(40 - y, x, *GRID * (x, y)) for x, y in corners]
        return save(values[::-1], name, dict(crs=crs, gcps=gcps))
    elif case == "world file":
        name = write(values[::-1], name.replace(".tif", ".png"))
        Path(name).with_suffix(".pgw").write_text("2\n0\n0\n2\n500001\n4999921\n")
        return name
    elif case == "far":
        crs = "EPSG:32611"
    return save(values, name, dict(crs=crs, transform=grid))


@pytest.mark.parametrize(
    "case", ["shifted", "south-up", "finer", "coarser", "other CRS", "control points", "world file"]
)
def test_a_mask_is_resampled_to_the_grid_of_its_image_or_map(case):
    image, mask = save(noise(3, 40, 60), "images/a.tif"), on_other_grid(case, "gt/a.tif")
    foreground, valid = load_pair(image, mask, None)[1]
    assert np.array_equal(foreground, TRUTH)
    assert valid.all()
    audit = audit_pairs([Pair("a", Path(image), Path(mask))], "train", None)
    assert not audit.errors
    assert audit.samples[0].share == 0.1
    (found,) = read_labels("gt", {"a": Path(image)}).images[0].objects
    assert found.bounds == (8, 4, 28, 16)

    save(TRUTH * np.uint8(255), "first/a.tif"), on_other_grid("south-up", "second/a.tif")
    scores = mmrsod.evaluate("gt", ["first", "second"], iou=True)
    assert [own["IoU"] for own in scores.values()] == [1, 1]


def test_training_ignores_nodata_and_what_the_mask_does_not_cover():
    from mmrsod.datasets import LoadSODMask

    ids = TRUTH[:, 20:] * np.uint16(300)
    ids[30:] = 9
    mask = save(ids, "m.tif", UTM | dict(transform=GRID * Affine.translation(20, 0)), nodata=9)
    expected = TRUTH.astype("u1")
    expected[30:], expected[:, :20] = 255, 255
    sample = LoadSODMask()(dict(img_path=save(noise(3, 40, 60)), seg_map_path=mask))
    assert np.array_equal(sample["gt_seg_map"], expected)


def test_a_mask_of_another_place_is_refused():
    image, mask = save(TRUTH * np.uint8(255), "maps/a.tif"), on_other_grid("far", "gt/a.tif")
    with pytest.raises(UserError, match="does not overlap"):
        load_pair(image, mask, None)
    for objects in False, True:
        with pytest.raises(UserError, match="does not overlap"):
            mmrsod.evaluate("gt", "maps", objects=objects)


def test_objects_are_found_in_the_masks_that_predict_wrote():
    predict_all([save(np.stack([TRUTH * np.uint8(255)] * 3))], outputs=dict(mask=True))
    assert len(found_objects("out/masks")) == 1


@pytest.mark.parametrize(
    "ids, palette, count",
    [
        (squares([1, 1, 1]), None, 3),
        (squares([1, 2, 2, 255]), None, 3),
        (squares([7, 8, 255]), VOC, 2),
        (squares(range(1, 201), pitch=6), None, 200),
        (squares(range(1, 281), pitch=6, dtype="u2"), None, 280),
        (cv2.GaussianBlur(SHIP * np.uint8(4), (0, 0), 4), None, 0),  # a faint map
    ],
)
def test_objects_are_found_in_masks_of_ids(ids, palette, count):
    assert len(found_objects(write(ids, palette=palette))) == count

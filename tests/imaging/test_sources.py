"""One image, however it is stored and handed over, gives one input and one map."""

import functools
import os

import numpy as np
import pytest
import rasterio
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from rasterio.enums import ColorInterp
from rasters import UTM, save, ship

from mmrsod import Predictor
from mmrsod.datasets import LoadSODImage, LoadSODMask
from mmrsod.imaging import read_image

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
BANDS, SHIP = ship(64)
SENSED = ((BANDS + np.random.default_rng(1).random(BANDS.shape)) * 7 + 160).astype(np.uint16)
GAPS = np.indices(SHIP.shape).sum(axis=0) < 25
# The type, what the values are multiplied by, and a fill that is usual in it.
TYPES = [("u1", 1, 0), ("u2", 1, 65535), ("u2", 16, 65535), ("i2", 1, -9999), ("i4", 1000, -9999)]
TYPES += [("u4", 257, 2**32 - 1), ("i8", 1, -9999), ("f4", 1 / 256, -9999), ("f8", 1 / 4096, 1e20)]
LAYOUTS = [
    {},
    dict(interleave="band", compress="lzw"),
    dict(tiled=True, blockxsize=16, blockysize=48, compress="deflate"),
    dict(bigtiff="yes", blockysize=5),
    dict(endianness="big"),
]


@pytest.fixture(scope="module")
def predictor_for(model_file):
    return functools.cache(lambda bands: Predictor(model_file, bands=bands))


@functools.cache
def reference(predictor, is_deep, has_gaps):
    """Return the model's input and output for the plain array."""
    array = np.ma.array(SENSED if is_deep else BANDS, mask=[GAPS & has_gaps] * 3)
    return read_image(array), predictor(array)


@settings(max_examples=150)
@given(
    is_deep=st.booleans(),
    storage=st.sampled_from(TYPES),
    order=st.sampled_from([(1, 2, 3), (3, 2, 1), (4, 3, 2), (5, 1, 3)]),
    layout=st.sampled_from(LAYOUTS),
    gaps=st.sampled_from([None, "declared", "undeclared", "nan", "mask", "alpha"]),
    place=st.sampled_from([{}, UTM]),
)
def test_any_storage_gives_the_same_map_by_path_as_an_array_and_in_training(
    tmp_path_factory, predictor_for, is_deep, storage, order, layout, gaps, place
):
    dtype, gain, fill = storage
    assume(dtype != "u1" or not (is_deep or gaps == "undeclared"))
    assume(gaps != "nan" or dtype[0] == "f")
    assume(gaps != "alpha" or (max(order) == 3 and dtype in ("u1", "u2")))
    image, hidden = SENSED if is_deep else BANDS, GAPS & bool(gaps)
    expected_rgb, expected = reference(predictor_for(None), is_deep, bool(gaps))
    if not is_deep:
        assert np.array_equal(expected_rgb, (BANDS * ~hidden).transpose(1, 2, 0))

    values = np.full((max(order), *SHIP.shape), 77, dtype)
    values[np.array(order) - 1] = image.astype("f8") * gain
    values[:, hidden] = np.nan if gaps == "nan" else fill
    options = dict(layout, photometric="minisblack", nodata=fill if gaps == "declared" else None)
    if gaps == "alpha":
        values = np.concatenate([values, (~hidden[None] * np.iinfo(dtype).max).astype(dtype)])
        options["edit"] = dict(colorinterp=[ColorInterp.undefined] * 3 + [ColorInterp.alpha])
    folder = tmp_path_factory.mktemp("stored")
    path = save(values, folder / "image.tif", place, **options)
    if gaps == "mask":
        with rasterio.open(path, "r+") as file:
            file.write_mask(~hidden)

    predictor = predictor_for(order)
    by_path = predictor(path)
    np.testing.assert_allclose(by_path, expected, atol=2e-3 * is_deep)
    with rasterio.open(path) as file:
        masked = file.read(masked=True)
        for source in path, file, masked, np.moveaxis(masked, 0, 2):
            # A stretch in another unit can round a value halfway between integers the other way.
            assert np.abs(read_image(source, order) - expected_rgb.astype(int)).max() <= is_deep
            if source is not path:
                assert np.array_equal(predictor(source), by_path, equal_nan=True)

    mask = save(SHIP.astype("u1"), folder / "mask.tif", place)
    sample = LoadSODMask()(LoadSODImage()(dict(img_path=path, seg_map_path=mask, bands=order)))
    assert np.array_equal(sample["img"][:, :, ::-1], read_image(os.fspath(path), order))
    assert np.array_equal(sample["gt_seg_map"], np.where(hidden, 255, SHIP))


def test_a_large_scene_is_tiled_as_an_array_too(tmp_path, predictor_for):
    path = save(np.tile(SENSED, (1, 2, 17)), tmp_path / "scene.tif")
    with rasterio.open(path) as file:
        assert np.array_equal(predictor_for(None)(file.read()), predictor_for(None)(path))

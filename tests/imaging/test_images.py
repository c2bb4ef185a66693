"""Images as sensors and GIS tools write them, against the 8-bit pixels they were made from."""

import io
import os
from pathlib import Path

import cv2
import numpy as np
import pytest
import rasterio
from PIL import Image, features
from rasterio.enums import ColorInterp
from rasterio.rpc import RPC
from rasters import UTM, noise, save, ship

from mmrsod import UserError
from mmrsod.imaging import load_image, open_image, read_image

pytestmark = [
    pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning"),
    pytest.mark.usefixtures("in_tmp_path"),
]
BANDS, SHIP = ship()
RGB = BANDS.transpose(1, 2, 0)
# As a sensor gives it: with an offset, and every value in between.
SENSED = ((BANDS + np.random.default_rng(1).random(BANDS.shape)) * 7 + 160).astype(np.uint16)


def warnings_for(source, bands=None):
    with open_image(source, bands) as image:
        image.read()
        return " ".join(image.warnings)


def max_difference(first, second):
    return np.abs(first.astype(int) - second).max()


@pytest.mark.parametrize("clean", [SENSED, BANDS * np.uint16(4), SENSED / np.float32(1e4)])
@pytest.mark.parametrize("pixels, times", [(1, 3), (1, 36), (30, 2.3), (400, 36)])
def test_a_glint_changes_nothing_else(clean, pixels, times):
    spoilt, elsewhere = clean.copy(), np.ones(SHIP.shape, bool)
    elsewhere[10:30, 10:30].flat[:pixels] = False
    spoilt[:, ~elsewhere] = clean.max() * times
    without_them = read_image(np.ma.array(clean, mask=[~elsewhere] * 3))
    rgb, valid = load_image(save(spoilt, place={}))
    assert max_difference(rgb[elsewhere], without_them[elsewhere]) <= 1
    assert valid.all()
    assert (rgb[~elsewhere] == 255).all()
    assert rgb[SHIP].mean() > 150


def test_the_stretch_runs_from_the_0_1_to_the_99_9_percentile():
    ramp = np.linspace(1660, 8650, 40_000).reshape(200, 200).astype(np.uint16)
    low, high = np.percentile(ramp, [0.1, 99.9])
    assert (
        max_difference(
            read_image(ramp)[..., 0], (ramp - low).clip(0, high - low) * 255 / (high - low)
        )
        < 1
    )


@pytest.mark.parametrize("deviation", [2, 10, 40])
@pytest.mark.parametrize("scale", [1, 1e-4])
def test_the_noise_of_open_water_is_not_amplified(deviation, scale):
    water = np.random.default_rng(0).normal((420, 510, 560), deviation, (96, 96, 3)).round() * scale
    assert read_image(water).std(axis=(0, 1)).max() < 3.5


@pytest.mark.parametrize(
    "dtype, fill",
    [
        ("f4", -9999),
        ("f4", -3.4028235e38),
        ("f4", 3.4028235e38),
        ("f8", 1e20),
        ("u2", 65535),
        ("i2", -32768),
        ("i2", 32767),
        ("i4", -(2**31)),
        ("u4", 2**32 - 1),
        ("u2", 0),
    ],
)
@pytest.mark.parametrize("columns", [1, 8, 100])
def test_an_undeclared_fill_gives_what_a_declared_one_does(dtype, fill, columns):
    values = SENSED.astype(dtype)
    values[:, :, :columns] = fill
    declared = load_image(save(values, "declared.tif", nodata=values[0, 0, 0].item()))
    found = load_image(save(values))
    assert np.array_equal(found.rgb, declared.rgb)
    assert np.array_equal(found.valid, declared.valid)
    assert (~found.valid).sum() == 128 * columns
    assert "not declared" in warnings_for("scene.tif")


@pytest.mark.parametrize("fill, stray", [(-9999, -20000), (9999, 12000), (16383, 30000), (0, -3)])
def test_a_stray_pixel_does_not_hide_a_fill(fill, stray):
    values = SENSED.astype("i2")
    values[:, :, :20] = fill
    clean = load_image(values)
    values[0, 5, 100] = stray
    rgb, valid = load_image(values)
    assert np.array_equal(valid, clean.valid)
    assert valid.all() == (fill == 16383)
    assert max_difference(rgb[6:, 20:], read_image(SENSED[:, :, 20:])[6:]) <= 8


def test_a_resampled_or_rescaled_fill_does_not_set_the_stretch():
    values = SENSED.astype("f4")
    values[:, :, :20] = -9999 * np.array([1, 1.1, 0.9])[:, None, None]
    values[:, :, 20] = np.linspace(-11000, 0, 128)
    assert np.ptp(read_image(values)[:, 21:]) > np.ptp(read_image(SENSED)) / 4


def test_a_saturated_object_is_white_and_valid():
    rgb, valid = load_image(np.where(SHIP, 65535, SENSED).astype("u2"))
    assert valid.all()
    assert (rgb[SHIP] == 255).all()


def test_white_is_no_fill_in_8_bits_times_257():
    values = BANDS.copy()
    values[:, :40] = 255
    rgb, valid = load_image(values * np.uint16(257))
    assert valid.all()
    assert np.array_equal(rgb, values.transpose(1, 2, 0))


def test_a_rounded_nodata_tag_still_masks_its_pixels():
    values = SENSED.astype("f4")
    values[:, :9] = -np.finfo("f4").max
    valid = load_image(save(values, nodata=-3.40282e38, photometric="rgb")).valid
    assert not valid[:9].any()
    assert valid[9:].all()
    assert not warnings_for("scene.tif")


@pytest.mark.parametrize("bands", [None, (1, 2, 3)])
def test_infrared_tagged_as_alpha_hides_nothing(bands):
    save(np.concatenate([BANDS, SHIP[None] * np.uint8(180)]))
    with rasterio.open("scene.tif") as file:
        assert file.colorinterp[3] is ColorInterp.alpha
        for source in "scene.tif", file, file.read(), file.read(masked=True):
            rgb, valid = load_image(source, bands)
            assert valid.all()
            assert np.array_equal(rgb, RGB)
    assert "alpha" in warnings_for("scene.tif", bands)


def test_each_bands_scale_and_offset_are_applied():
    grey = SENSED[0].astype(np.int32)
    edit = dict(scales=(0.01, 0.001, 0.01), offsets=(0, 0, -5))
    rgb = read_image(save(np.stack([grey, grey * 10, grey + 500]), edit=edit))
    assert np.ptp(rgb, axis=2).max() <= 1
    assert np.ptp(rgb) > 150


def test_three_unnamed_bands_are_taken_in_order_with_a_warning():
    assert np.array_equal(read_image(save(BANDS, photometric="minisblack")), RGB)
    assert "1, 2, 3" in warnings_for("scene.tif")
    assert not warnings_for("scene.tif", (1, 2, 3))
    save(BANDS, photometric="minisblack", edit=dict(descriptions=("nir", "red", "green")))
    with pytest.raises(UserError, match="which bands"):
        read_image("scene.tif")


def test_a_sparse_tiff_is_black_where_nothing_is_stored():
    values = BANDS.copy()
    values[:, :64] = 0
    save(values, place={}, sparse_ok=True, tiled=True, blockxsize=32, blockysize=32)
    assert np.array_equal(read_image("scene.tif"), values.transpose(1, 2, 0))


@pytest.mark.skipif(not features.check("avif"), reason="Pillow has no AVIF")
def test_avif_is_read():
    Image.fromarray(RGB).save("a.avif", quality=95)
    with open_image("a.avif") as image:
        assert np.abs(image.read().rgb - RGB.astype(int)).mean() < 4
        assert image.raster.georeference is None


def test_a_palette_band_with_no_table_is_grey():
    save(BANDS[0], "a.tif")
    Path("a.vrt").write_text(
        '<VRTDataset rasterXSize="128" rasterYSize="128"><VRTRasterBand dataType="Byte" band="1">'
        "<ColorInterp>Palette</ColorInterp><SimpleSource><SourceFilename>a.tif</SourceFilename>"
        "</SimpleSource></VRTRasterBand></VRTDataset>"
    )
    assert np.array_equal(read_image("a.vrt"), np.dstack([BANDS[0]] * 3))


def test_a_tiff_in_which_zero_is_white():
    save(255 - BANDS[0], photometric="miniswhite")
    assert np.array_equal(read_image("scene.tif")[..., 0], BANDS[0])


@pytest.mark.parametrize(
    "name, world_file",
    [("a.jpg", "A.JGW"), ("A.b.JPEG", "a.b.jpegw"), ("a.png", "a.wld"), ("a.bmp", "a.bpw")],
)
def test_a_world_file_is_found_under_any_name_that_gdal_takes(name, world_file):
    Image.fromarray(RGB).save(name)
    with open_image(name) as image:
        assert image.raster.georeference is None
    Path(world_file).write_text("2\n0\n0\n-2\n500001\n4999999\n")
    with open_image(name) as image:
        assert image.raster.georeference.transform == UTM["transform"]


def test_georeferencing_in_files_beside_the_image():
    Image.fromarray(RGB).save("a.jpg")
    Path("a.jgw").write_text("2\n0\n0\n-2\n500001\n4999999\n")
    Path("a.prj").write_text(rasterio.CRS.from_epsg(32633).to_wkt(version="WKT1_ESRI"))
    with open_image("a.jpg") as image:
        assert image.raster.georeference.transform == UTM["transform"]
        assert image.raster.georeference.crs.to_epsg() == 32633

    flat, along = [1.0] + [0.0] * 19, [0.0, 1.0] + [0.0] * 18
    orbit = RPC(0, 1, 45, 1, flat, along, 0, 1, 9, 1, flat, along, 0, 1)
    save(BANDS, "x.tif", place=dict(rpcs=orbit), rpctxt="yes", profile="baseline")
    for name in set(os.listdir()) & {"x.RPB", "x.tif.aux.xml"}:
        os.remove(name)
    os.rename("x_RPC.TXT", "x_rpc.TXT")
    with open_image("x.tif") as image:
        assert image.raster.georeference.rpcs.lat_off == 45


@pytest.mark.parametrize("has_sidecar", [False, True])
def test_jpegs_that_viewers_show(has_sidecar):
    exif, content = Image.Exif(), io.BytesIO()
    exif[0x0112] = 0
    Image.fromarray(RGB).save(content, "JPEG", quality=98, subsampling=0, exif=exif)
    Path("a.jpg").write_bytes(content.getvalue().replace(b"\xff\xda", b"\0\0\xff\xda", 1))
    if has_sidecar:  # which hands the file to GDAL
        band = '<PAMRasterBand band="1"><Description>red</Description></PAMRasterBand>'
        Path("a.jpg.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>")
    assert max_difference(read_image("a.jpg"), RGB) < 12


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
def test_a_viewers_statistics_change_no_pixel(name):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(noise(20, 30, 3)).save(name, exif=exif)
    expected = read_image(name)
    with rasterio.open(name) as file:
        file.stats()
    assert Path(f"{name}.aux.xml").is_file()
    assert expected.shape == (30, 20, 3)
    assert np.array_equal(read_image(name), expected)


def test_a_png_with_nodata_in_a_sidecar_is_still_turned_upright():
    exif, grey = Image.Exif(), noise(20, 30)
    exif[0x0112] = 6
    Image.fromarray(grey).save("a.png", exif=exif)
    band = '<PAMRasterBand band="1"><NoDataValue>7</NoDataValue></PAMRasterBand>'
    Path("a.png.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>")
    assert np.array_equal(load_image("a.png").valid, np.rot90(grey, -1) != 7)


@pytest.mark.parametrize("frame", [0, 1])
def test_each_frame_of_a_drones_jpeg_is_read(frame):
    first, second = Image.fromarray(RGB), Image.fromarray(255 - RGB)
    first.save("a.jpg", "MPO", save_all=True, append_images=[second])
    with Image.open("a.jpg") as photo:
        photo.seek(frame)
        assert photo.format == "MPO"
        assert np.array_equal(read_image(photo), np.asarray(photo))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_deep_tiff_is_turned_as_pillow_turns_a_plain_one(orientation):
    grey = noise(20, 30)
    Image.fromarray(grey).save("plain.tif", tiffinfo={0x0112: orientation})
    Image.fromarray(grey * np.uint16(16)).save("deep.tif", tiffinfo={0x0112: orientation})
    with Image.open(io.BytesIO(Path("plain.tif").read_bytes())) as shown:
        assert np.array_equal(read_image("deep.tif")[..., 0], np.asarray(shown))


def test_a_pillow_image_gives_what_its_file_does_until_it_is_changed():
    cv2.imwrite("deep.png", np.ascontiguousarray(SENSED[::-1].transpose(1, 2, 0)))
    assert np.array_equal(read_image(Image.open("deep.png")), read_image(SENSED))
    Image.fromarray(RGB).save("a.png")
    changed = Image.open("a.png")
    changed.paste((1, 2, 3), (0, 0, 5, 5))
    assert read_image(changed)[0, 0].tolist() == [1, 2, 3]


@pytest.mark.parametrize("name", ["deep.png", "deep.ppm"])
def test_16_bit_colour_keeps_its_low_bits(name):
    cv2.imwrite(name, np.ascontiguousarray(SENSED[::-1].transpose(1, 2, 0)))
    assert np.array_equal(read_image(name), read_image(SENSED))


def test_a_name_that_is_not_utf_8():
    os.rename(save(SENSED), name := os.fsdecode(b"caf\xe9.tif"))
    assert np.array_equal(read_image(name), read_image(SENSED))


def test_a_large_scene_is_stretched_alike_in_any_layout():
    values = np.tile(SENSED[:1], (1, 9, 10)) + np.arange(1280, dtype=np.uint16)
    tiled = save(values, "tiled.tif", tiled=True, blockxsize=48, blockysize=48)
    assert np.array_equal(read_image(tiled), read_image(values))
    assert np.array_equal(read_image(save(values, blockysize=7)), read_image(values))

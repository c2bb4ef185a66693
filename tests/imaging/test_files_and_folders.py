import re
import shutil
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from mmrsod import UserError
from mmrsod.imaging import find_split, pair_folders, read_image, read_mask
from mmrsod.imaging.audit import audit_pairs


def paint(mask, off, on, dtype=np.uint8):
    return Image.fromarray(np.array([off, on], dtype)[mask.astype(int)])


def palette(mask, indices, colours):
    image = paint(mask, *indices)
    image.putpalette(colours)
    return image


ENCODINGS = {
    "0-255.png": lambda m: paint(m, 0, 255),
    "0-1.png": lambda m: paint(m, 0, 1),
    "1-bit.png": Image.fromarray,
    "1-bit.bmp": Image.fromarray,
    "16-bit.png": lambda m: paint(m, 0, 65535, np.uint16),
    "16-bit-0-255.png": lambda m: paint(m, 0, 255, np.uint16),
    "16-bit-0-1.tif": lambda m: paint(m, 0, 1, np.uint16),
    "float.tif": lambda m: paint(m, 0, 1, np.float32),
    "palette.png": lambda m: palette(m, (0, 1), [0, 0, 0, 255, 255, 255]),
    "palette-white-first.png": lambda m: palette(m, (1, 0), [255, 255, 255, 0, 0, 0]),
    "palette-voc.png": lambda m: palette(m, (0, 1), [0, 0, 0, 128, 0, 0]),
    "rgb.png": lambda m: paint(m, [0] * 3, [255] * 3),
    "rgb-0-1.png": lambda m: paint(m, [0] * 3, [1] * 3),
    "red.png": lambda m: paint(m, [0] * 3, [255, 0, 0]),
    "rgba.png": lambda m: paint(m, [0, 0, 0, 255], [255] * 4),
    "rgba-clear-black.png": lambda m: paint(m, [0] * 4, [255] * 4),
    "rgba-clear-white.png": lambda m: paint(m, [255, 255, 255, 0], [255] * 4),
    "grey-alpha.png": lambda m: paint(m, [0, 255], [255, 255]),
}


@pytest.mark.parametrize("name", ENCODINGS)
@given(mask=arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9)))
def test_every_encoding_gives_the_same_mask(tmp_path_factory, name, mask):
    path = tmp_path_factory.getbasetemp() / name
    ENCODINGS[name](mask).save(path)
    np.testing.assert_array_equal(read_mask(path), mask, strict=True)


@pytest.mark.parametrize(("dtype", "scale"), [(np.uint8, 1), (np.uint16, 257)])
def test_soft_edges_are_foreground_above_128(tmp_path, dtype, scale):
    values = np.array([[0, 1, 127, 128, 129, 255]], dtype) * dtype(scale)
    Image.fromarray(values).save(tmp_path / "m.png")
    assert read_mask(tmp_path / "m.png").tolist() == [[False] * 4 + [True] * 2]


@pytest.mark.parametrize("values", [[0, 20, 90], [0, 1, 255], [90, 90, 90]])
def test_an_ambiguous_mask_is_named(tmp_path, values):
    Image.fromarray(np.array([values], np.uint8)).save(tmp_path / "odd.png")
    with pytest.raises(UserError, match=r"odd\.png is ambiguous"):
        read_mask(tmp_path / "odd.png")


def test_real_masks_are_read_as_the_protocols_define(real_data):
    for stem in ("0004", "0006", "0136", "0746", "1459", "1460"):
        path = real_data / f"EORSSD/test-labels/{stem}.png"
        assert (read_mask(path) == (np.asarray(Image.open(path).convert("L")) > 128)).all()


def test_images_as_people_save_them(tmp_path):
    grey = np.random.default_rng(0).integers(0, 256, (5, 8), dtype=np.uint8)
    image, turned = Image.fromarray(grey), Image.Exif()
    turned[0x0112] = 6
    for mode in ("L", "P", "RGB", "RGBA", "CMYK"):
        image.convert(mode).save(tmp_path / f"{mode}.tif")
    Image.fromarray(grey * np.uint16(257)).save(tmp_path / "deep.png")
    Image.fromarray(np.rot90(grey)).save(tmp_path / "turned.png", exif=turned)
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(read_image(path), np.dstack([grey] * 3), path.name)


def test_an_oversized_image_is_refused_from_its_header(tmp_path):
    Image.new("L", (1, 1)).save(tmp_path / "huge.png")
    content = bytearray((tmp_path / "huge.png").read_bytes())
    content[16:24] = struct.pack(">II", 9000, 9000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "huge.png").write_bytes(content)
    with pytest.raises(UserError, match="9000 x 9000"):
        read_image(tmp_path / "huge.png")


@pytest.mark.parametrize(
    "layout",
    [
        "{}-images {}-labels",
        "Image-{} GT-{}",
        "{}/image {}/GT",
        "{}_Image {}_GT",
        "{}set/images {}set/gt",
        "{}/images {}/lables",
        "{}/Image {}/gt",
    ],
)
def test_each_known_layout_is_found(tmp_path, layout):
    splits = {s: [tmp_path / part.format(s) for part in layout.split()] for s in ("train", "test")}
    for folder in (*splits["train"], *splits["test"]):
        folder.mkdir(parents=True)
    assert {split: list(find_split(tmp_path, split)) for split in splits} == splits


def test_a_wrong_root_says_what_is_there(data):
    with pytest.raises(UserError, match="folders: data"):
        find_split(data.parent, "train")
    with pytest.raises(UserError, match="nowhere"):
        find_split(data / "nowhere", "train")


@given(
    stems=st.sets(st.text("a1 ().[é图", min_size=1).filter(lambda s: s[0] != "."), min_size=1),
    suffixes=st.tuples(*[st.sampled_from([".jpg", ".JPG", ".jpeg", ".Png", ".tif", ".BMP"])] * 2),
)
def test_files_pair_by_stem_and_other_files_are_ignored(tmp_path_factory, stems, suffixes):
    folders = [tmp_path_factory.mktemp("pairs") for _ in range(2)]
    for folder, suffix in zip(folders, suffixes, strict=True):
        for name in ("Thumbs.db", ".DS_Store", "._a.jpg", "desktop.ini", "a.png.aux.xml"):
            (folder / name).touch()
        (folder / "__MACOSX").mkdir()
        for stem in stems:
            (folder / (stem[:40] + suffix)).touch()
    pairs, _, unpaired, errors = pair_folders(*folders)
    expected = [(s + suffixes[0], s + suffixes[1]) for s in sorted({s[:40] for s in stems})]
    assert [(pair.image.name, pair.mask.name) for pair in pairs] == expected
    assert unpaired == errors == []


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda image, mask: mask.unlink(), "synthetic_002.jpg has no mask"),
        (lambda image, mask: shutil.copy(image, image.with_suffix(".PNG")), "002.* same stem"),
        (lambda image, mask: Image.new("L", (7, 9)).save(mask), "002.png is 7 x 9"),
        (lambda image, mask: image.write_bytes(image.read_bytes()[:900]), "002.jpg cannot be read"),
        (lambda image, mask: mask.write_bytes(b""), "002.png cannot be read"),
    ],
)
def test_errors_name_the_file(data, tmp_path, damage, message):
    images, masks = find_split(shutil.copytree(data, tmp_path / "copy"), "test")
    damage(images / "synthetic_002.jpg", masks / "synthetic_002.png")
    pairing = pair_folders(images, masks)
    (error,) = pairing.errors + audit_pairs(pairing.pairs, "test", None).errors
    assert re.search(message, str(error))

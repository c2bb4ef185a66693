"""`mmrsod predict` and `Predictor`, on images."""

import json
import os
import shutil
import struct
import time
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import TINY, free_port, listing, mmrsod, run

from mmrsod import Predictor, UserError
from mmrsod.predict.inputs import output_stems


@pytest.fixture(scope="module")
def predictor(model_file):
    return Predictor(model_file)


@pytest.fixture
def image(data):
    return Image.open(data / "test-images/synthetic_001.jpg").convert("RGB")


@pytest.fixture
def predict(model_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *args, out="out": mmrsod("predict", *args, "--model", model_file, "--out", out)


def read_values(path):
    return np.array(Image.open(path), int)


@pytest.mark.parametrize("flags", [(), ("--tta",)])
def test_its_maps_are_the_ones_that_test_scores(predict, data, trained, flags):
    args = "--data-root", data, "--out", "tested", *flags
    assert mmrsod("test", TINY, trained / "epoch_4.pth", *args) == 0
    assert predict(data / "test-images", *flags) == 0
    assert listing("out") == listing("tested")
    for name in listing("tested"):
        tested = read_values(f"tested/{name}")
        assert np.abs(read_values(f"out/{name}") - tested).max() <= 1  # batches round differently
        assert 10 < np.ptp(tested) < 255  # so a stretch would show


def test_images_as_people_have_them(predict, predictor, image, tmp_path):
    grey, few = image.convert("L"), image.quantize(64)
    turned = Image.Exif()
    turned[0x0112] = 6
    sideways = image.transpose(Image.Transpose.ROTATE_90)
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    files = {
        "rgba.png": (image.convert("RGBA"), {}, image),
        "port of 東京 (2).BMP": (image, {}, image),
        "صورة.webp": (image, dict(lossless=True), image),
        "[red]-lzw.TIFF": (image, dict(compression="tiff_lzw"), image),
        "cmyk.tif": (image.convert("CMYK"), {}, image),
        "turned.png": (sideways, dict(exif=turned), image),
        "turned too.tif": (sideways, dict(exif=turned), image),
        os.fsdecode(b"caf\xe9.png"): (image, {}, image),
        "grey.png": (grey, {}, grey),
        "grey alpha.png": (grey.convert("LA"), {}, grey),
        "deep.png": (deep, {}, grey),
        "deep too.tif": (deep, {}, grey),
        "palette.png": (few, {}, few),
        "dot.png": (image.resize((1, 1)), {}, image.resize((1, 1))),
        "narrow.png": (image.resize((3, 2000)), {}, image.resize((3, 2000))),
        "long.png": (image.resize((4100, 2)), {}, image.resize((4100, 2))),
    }
    (tmp_path / "in").mkdir()
    for name, (saved, options, _) in files.items():
        saved.save(tmp_path / "in" / name, **options)
    for litter in (".DS_Store", "._rgba.png", "Thumbs.db", "notes.txt"):
        (tmp_path / "in" / litter).write_text("litter")
    assert predict("in") == 0
    assert len(listing("out")) == len(files)
    for name, (_, _, clean) in files.items():
        expected = predictor(np.asarray(clean.convert("RGB"))) * 255
        assert read_values(f"out/{Path(name).stem}.png") == pytest.approx(expected, abs=0.6), name


def test_arrays(predictor, image):
    rgb, grey = np.asarray(image), np.asarray(image.convert("L"))
    expected = predictor(rgb)
    assert (expected.dtype, expected.shape) == (np.float32, rgb.shape[:2])
    assert not np.allclose(predictor(rgb[:, :, ::-1]), expected)
    others = rgb / 255, rgb * 1.0, rgb.astype(int), rgb.astype(np.uint16) * 257
    for same in (image, *others, rgb.transpose(2, 0, 1), np.dstack([rgb, grey])):
        assert np.array_equal(predictor(same), expected)
    assert np.array_equal(predictor(grey), predictor(np.dstack([grey] * 3)))
    assert np.isnan(predictor(rgb * np.nan)).all()
    for wrong in (rgb[:0], rgb[None], rgb * 1j, np.dstack([rgb, rgb]), None):
        with pytest.raises(UserError):
            predictor(wrong)


def test_mask_and_overlay(predict, predictor, image):
    image.save("a.png")
    threshold = float(np.quantile(predictor(image), 0.9))
    assert predict("a.png", "--mask", "--overlay", "--threshold", threshold) == 0
    objects = read_values("out/a.png") / 255 > threshold
    assert 0.05 < objects.mean() < 0.15
    assert np.array_equal(read_values("out/masks/a.png"), objects * 255)
    change = read_values("out/overlays/a.png") - np.asarray(image)
    assert (change[objects][:, 0] >= 0).all()
    assert (change[objects][:, 1] < 0).all()


def test_unreadable_files_are_named_and_the_rest_done(predict, image, capfd):
    for name in ("a.png", "cut.jpg", "z.png"):
        image.save(name)
    Path("cut.jpg").write_bytes(Path("cut.jpg").read_bytes()[:900])
    Path("empty.png").touch()
    Path("phone.heic").write_text("not an image")
    assert predict(".", "gone.jpg") == 1
    assert listing("out") == ["a.png", "z.png"]
    out, err = capfd.readouterr()
    assert all(name in err for name in ("cut.jpg", "empty.png", "phone.heic", "gone.jpg"))
    assert "2 of 6" in out


def test_an_image_past_the_limit_is_refused_undecoded(predict, image, capfd):
    image.save("huge.png")
    content = bytearray(Path("huge.png").read_bytes())
    content[16:24] = struct.pack(">II", 70_000, 70_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    Path("huge.png").write_bytes(content)
    start = time.process_time()
    assert predict("huge.png") == 1
    assert time.process_time() - start < 2
    assert "70000 x 70000, past the limit" in capfd.readouterr().err


def test_inputs_with_one_stem_get_their_own_maps(predict, image):
    names = ("a/x.jpg", "a/x.png", "b/x.png", "b/y.png")
    for side, name in enumerate(names, 10):
        Path(name).parent.mkdir(exist_ok=True)
        image.resize((side, side)).save(name)
    assert predict("a", "b", "b/../b/y.png") == 0
    sides = {path.name: len(read_values(path)) for path in Path("out").glob("*.png")}
    assert sides == {"x.jpg.png": 10, "a_x.png.png": 11, "b_x.png.png": 12, "y.png": 13}


@given(st.sets(st.from_regex(r"([aA]/){0,2}(x|X|a_x|x_2)(\.png|\.jpg){1,2}", fullmatch=True)))
def test_no_two_inputs_share_an_output_on_any_disk(names):
    assert len({stem.lower() for stem in output_stems([*map(Path, names)])}) == len(names)


def test_nothing_of_the_users_is_overwritten(predict, image, capfd):
    Path("labels").mkdir()
    for name in ("photo.jpg", "labels/photo.png"):
        image.save(name)
    Path("link").symlink_to("labels")
    label = Path("labels/photo.png").read_bytes()
    assert predict("labels/photo.png", out="link") == 1
    assert "no record" in capfd.readouterr().err
    assert predict("photo.jpg", out="labels") == 1
    assert "no record" in capfd.readouterr().err
    assert Path("labels/photo.png").read_bytes() == label
    # Its own maps are replaced, and are no inputs, unless they are named.
    assert predict(".", out=".") == predict(".", out=".") == 0
    assert listing(".") == ["labels", "link", "photo.jpg", "photo.png"]
    first_map = Path("photo.png").read_bytes()
    image.rotate(90).save("labels/photo.jpg")
    for other in "photo.png", "labels/photo.jpg":
        assert predict(other, out=".") == 0
        assert "share a stem" in capfd.readouterr().err
    assert Path("photo.png").read_bytes() == first_map
    assert {"photo.png.png", "labels_photo.jpg.png"} < set(listing("."))


def test_ranks_share_the_inputs_and_a_rerun_skips_finished_ones(predict, model_file, data, capfd):
    shutil.copytree(data / "test-images", "in")
    Path("in/broken.jpg").touch()
    torchrun = "-m", "torch.distributed.run", "--nproc-per-node=2", f"--master-port={free_port()}"
    args = "-m", "mmrsod", "predict", "in", "--model", model_file, "--out", "out", "--polygons"
    done = run(*torchrun, "--master-addr=127.0.0.1", *args, check=False)
    assert done.returncode
    assert done.stdout.count("5 of 6") == 1
    assert done.stderr.count("Failed: ") == 1
    layers = [json.loads(path.read_text()) for path in Path("out").glob("*.geojson")]
    count = sum(len(layer["features"]) for layer in layers)
    assert len(layers) == 5
    assert f"Found {count} objects in 5 inputs" in done.stdout
    assert len(Path("out/objects.csv").read_text().splitlines()) == 1 + count

    Path("in/broken.jpg").unlink()
    lost, *kept = sorted(Path("out").glob("*.png"))
    lost.unlink()
    written = [path.stat().st_mtime_ns for path in kept]
    assert predict("in", "--skip-existing") == 0
    assert lost.exists()
    assert [path.stat().st_mtime_ns for path in kept] == written

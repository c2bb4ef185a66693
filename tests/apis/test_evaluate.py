import json
import shutil
import tracemalloc

import numpy as np
import pytest
import rasters
from PIL import Image
from rasterio.transform import Affine
from scoring import per_pixel
from scoring.generated import make_maps, make_masks, save

from mmrsod import UserError, evaluate
from mmrsod.cli.main import main
from mmrsod.imaging.released_maps import find_maps, read_map
from mmrsod.scoring.named_paths import name_methods

RAMP = np.arange(256, dtype=np.uint8).reshape(16, 16)


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_json_and_console_hold_each_methods_metrics(tmp_path, capsys):
    masks = make_masks(tmp_path / "gt")
    maps = {"a": make_maps(tmp_path / "a", masks), "[red]B": make_maps(tmp_path / "b", masks, 90)}
    assert main(["eval", "--gt=gt", "--pred", "a", "[red]B=b", "--iou", "--json=new/s.json"]) == 0
    record, printed = json.loads((tmp_path / "new/s.json").read_text()), capsys.readouterr().out
    assert (record["protocol"], record["size"], record["images"]) == ("matlab", None, 6)
    assert "6 images, matlab protocol" in printed
    for name, metrics in record["methods"].items():
        expected = [per_pixel.score(maps[name][stem], masks[stem]) for stem in masks]
        for metric in "S", "MAE", "F_mean", "E_adp":
            assert metrics[metric] == pytest.approx(np.mean([row[metric] for row in expected]))
        assert "IoU" in metrics
        assert "wF" not in metrics
        assert [name, f"{metrics['S']:.4f}"] in [line.split()[:2] for line in printed.splitlines()]
    assert list(record["methods"]) == list(maps)


@pytest.mark.parametrize(
    ("name", "pixels", "tolerance"),
    [
        ("rgb.png", np.dstack([RAMP] * 3), 0),
        ("opaque.png", np.dstack([RAMP] * 3 + [RAMP | 255]), 0),
        ("alpha.png", np.dstack([RAMP | 255] * 3 + [RAMP]), 0),
        ("deep.png", RAMP * np.uint16(257), 0),
        ("shallow.png", RAMP.astype(np.uint16), 0),
        ("float.tif", RAMP / np.float32(255), 0),
        ("palette.gif", RAMP, 0),
        ("lossy.jpg", RAMP, 4),
    ],
)
def test_map_encodings(tmp_path, name, pixels, tolerance):
    save(pixels, tmp_path / name)
    np.testing.assert_allclose(read_map(name).astype(int), RAMP, atol=tolerance)


@pytest.mark.parametrize("value", [-3.0, np.inf])
def test_logits_are_refused(tmp_path, value):
    save(np.full((4, 4), value, np.float32), tmp_path / "logits.tif")
    with pytest.raises(UserError, match=r"logits\.tif"):
        read_map("logits.tif")


def test_maps_of_another_size(tmp_path, capsys):
    for stem, mask in make_masks(tmp_path / "gt").items():
        save(np.kron(mask, np.full((3, 2), 255, np.uint8)), tmp_path / f"m/{stem}_Net_R.png")
    command = ["eval", "--gt=gt", "--pred=m", "--json=s.json"]
    for flags, said in ([], "6 maps were resized"), (["--protocol=pysod", "--size=64"], "64 x 64"):
        assert main(command + flags) == 0
        assert said in capsys.readouterr().out
        assert json.loads((tmp_path / "s.json").read_text())["methods"]["m"]["MAE"] < 0.02
    assert main([*command, "--protocol=pysod"]) == 1
    error = capsys.readouterr().err
    assert "0000_Net_R.png" in error
    assert "a size resizes" in error
    assert "matlab" in error


@pytest.fixture
def scene():
    """A georeferenced mask with two objects. Two methods find the left one; one map is cropped."""
    mask = np.zeros((40, 120), np.uint8)
    mask[10:20, 10:20] = mask[10:20, 90:100] = 255
    rasters.save(mask, "gt/a.tif")
    rasters.save(mask[:, :60], "cropped/a.tif")
    rasters.save(mask * (np.arange(120) < 60), "full/a.tif")
    return mask


@pytest.mark.parametrize("objects", [False, True])
@pytest.mark.parametrize("methods", [["cropped", "full"], ["full", "cropped"]])
def test_maps_of_different_extents_are_refused(scene, methods, objects):
    with pytest.raises(UserError, match=r"cropped.a\.tif covers 50%"):
        evaluate("gt", methods, objects=objects)


def test_maps_of_different_extents_are_refused_with_vector_labels(scene):
    ring = [(500_020, 4_999_980), (500_040, 4_999_980), (500_040, 4_999_960), (500_020, 4_999_980)]
    feature = dict(type="Feature", properties={}, geometry=dict(type="Polygon", coordinates=[ring]))
    crs = dict(type="name", properties=dict(name="EPSG:32633"))
    with open("labels.geojson", "w") as file:
        json.dump(dict(type="FeatureCollection", crs=crs, features=[feature]), file)
    with pytest.raises(UserError, match=r"cropped.a\.tif covers 50%"):
        evaluate("labels.geojson", ["cropped", "full"])


@pytest.mark.parametrize("objects", [False, True])
def test_a_map_of_part_of_its_mask_is_scored_there_with_a_warning(scene, objects, capsys):
    assert evaluate("gt", "cropped", iou=True, objects=objects)["IoU"] == 1
    assert "a (50%)" in capsys.readouterr().err


def test_maps_that_cover_the_whole_mask_may_have_any_grid(scene, capsys):
    coarse = rasters.UTM | dict(transform=Affine(4, 0, 500_000, 0, -4, 5_000_000))
    rasters.save(np.pad(scene[::2, ::2], (0, 9)), "wider/a.tif", coarse)
    for methods in ["full", "wider"], ["wider", "full"]:
        metrics = evaluate("gt", methods, iou=True)
        assert (metrics["full"]["IoU"], metrics["wider"]["IoU"]) == (0.5, 1)
    assert "cover" not in capsys.readouterr().err


def touch(folder, names):
    for name in names:
        (folder / name).touch()


@pytest.mark.parametrize("suffix", ["", "_HFANet_R", "-sal", ".jpg", " (1)", "_1"])
def test_each_stem_gets_its_own_map(tmp_path, suffix):
    stems = ["1", "10", "1_1", "a  (2)", "a", "end "]
    touch(tmp_path, [f"{stem}{suffix}.png" for stem in [*stems, "other"]])
    maps, unused = find_maps(tmp_path, stems)
    assert {stem: path.stem for stem, path in maps.items()} == {s: s + suffix for s in stems}
    assert [path.stem for path in unused] == [f"other{suffix}"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("2.png", "no map for 1 of 2 masks: '1'"),
        ("10.png 20.png", "no map for 2 of 2"),
        ("1_90.png 2.png", "no map .* '1'"),
        ("1.png 1.jpg 2.png", "'1' .* ambiguous: 1.jpg, 1.png"),
        ("1_a.png 2_a.png 2_b.png", "ambiguous: 2_a.png, 2_b.png"),
        ("1_a.png 2_a.png 2.png", "ambiguous: 2_a.png, 2.png"),
        ("1.png 2.png 1_edge.png 2_edge.png", "ambiguous: 1.png, 1_edge.png"),
        ("notes.txt", "no images"),
    ],
)
def test_missing_and_ambiguous_maps_are_named(tmp_path, names, message):
    touch(tmp_path, names.split())
    with pytest.raises(UserError, match=message):
        find_maps(tmp_path, ["1", "2"])


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["A/EORSSD"], ["A"]),
        (["A/maps", "B/maps"], ["A", "B"]),
        (["A/maps", "B/maps", "C"], ["A/maps", "B/maps", "C"]),
        (["lr=1", "k=3=C", "x=lr=1"], ["lr=1", "k=3", "x"]),
    ],
)
def test_method_names(tmp_path, arguments, names):
    for folder in "A/EORSSD", "A/maps", "B/maps", "C", "lr=1":
        (tmp_path / folder).mkdir(parents=True)
    assert list(name_methods(arguments)) == names


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--pred=m"], "both named 'm'"),
        (["--pred=x=nowhere"], "x=nowhere"),
        (["--pred=a\nb=m"], "cannot be printed"),
        (["--size=-1"], "size -1"),
        (["--images=gt"], "--report"),
        (["--report=r", "--images=few"], "no image for '0001'"),
        (["--pred=broken"], "0003.png cannot be read"),
        (["--json=gt/0001.png"], "Give a .json file"),
        (["--report=m"], "holds inputs"),
        (["--report=m/../gt"], "holds inputs"),
        (["--report=gt/0001.png"], "is a file"),
    ],
)
def test_mistakes_end_with_a_message_and_change_nothing(tmp_path, capsys, flags, message):
    masks = make_masks(tmp_path / "gt")
    make_maps(tmp_path / "m", masks)
    make_maps(tmp_path / "broken", masks)
    make_masks(tmp_path / "few", [3])
    (tmp_path / "broken/0003.png").write_bytes(b"\x89PNG")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert main(["eval", "--gt=gt", "--pred=m", *flags]) == 1
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_memory_does_not_grow_with_pixels_scored(tmp_path):
    Image.new("L", (600, 600)).save("blank.png")

    def peak(count):
        folder = tmp_path / str(count)
        folder.mkdir()
        for index in range(count):
            shutil.copy("blank.png", folder / f"{index}.png")
        tracemalloc.start()
        evaluate(folder, folder)
        maximum = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return maximum

    # Keeping the maps and masks would take 720 kB for each further image.
    assert peak(220) - peak(20) < 200 * 72_000

import shutil

import numpy as np
import pytest
from PIL import Image

from mmrsod.cli.main import main
from mmrsod.imaging.folders import LAYOUTS

SIDES = (0, 8, 12, 30, 40)  # in 48 x 56: empty, two small, one medium, one large


def make_dataset(root, layout=LAYOUTS[0]):
    random = np.random.default_rng(0)
    for split in "train", "test":
        images, masks = (root / name.format(split=split) for name in layout)
        images.mkdir(parents=True)
        masks.mkdir(parents=True)
        for index, side in enumerate(SIDES):
            terrain = Image.fromarray(random.integers(0, 256, (12, 14, 3), np.uint8))
            terrain.resize((56, 48)).save(images / f"{index}.png")
            mask = np.zeros((48, 56), np.uint8)
            mask[:side, :side] = 255
            Image.fromarray(mask).save(masks / f"{index}.png")
    return root


@pytest.fixture
def root(tmp_path):
    return make_dataset(tmp_path / "data")


@pytest.fixture
def check(capsys):
    def run(*arguments):
        status = main(["check", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_valid_dataset_in_each_layout(tmp_path, check, layout):
    status, output = check(make_dataset(tmp_path, layout))
    assert status == 0
    assert "0 errors, 0 warnings" in output
    assert "test: {}/ and {}/".format(*layout).format(split="test") in output
    assert output.count("5 images, 5 masks") == output.count("empty masks 1 (0)") == 2
    assert "under 0.5%: 0, 0.5-1%: 0, 1-3%: 1, 3-10%: 1, over 10%: 2" in output


def test_all_errors_are_named_in_one_run(root, check):
    (root / "train-labels/1.png").unlink()
    (root / "train-images/2.png").write_bytes((root / "train-images/2.png").read_bytes()[:200])
    Image.new("L", (10, 12)).save(root / "train-labels/3.png")
    shutil.copy(root / "test-images/1.png", root / "test-images/1.jpg")
    Image.fromarray(np.tile(np.uint8([0, 20, 60, 90]), (48, 14))).save(root / "test-labels/2.png")
    status, output = check(root)
    assert status == 1
    assert "5 errors" in output
    errors = "1.png has no mask", "2.png cannot be read", "3.png is 10 x 12", "have the same stem"
    assert all(error in output for error in (*errors, "2.png is ambiguous"))


def test_what_a_run_survives_is_only_a_warning(root, check):
    root = root.rename(root.with_name("my_eorssd"))
    (root / "train-images/1.png").unlink()
    (root / "train-images/notes.txt").touch()
    status, output = check(root)
    assert status == 0
    assert "0 errors, 4 warnings" in output
    assert "train has 4 images, but EORSSD's official split has 1400" in output
    assert "train-labels: 1.png" in output
    assert "notes.txt" in output


def test_mask_encodings(root, check):
    masks = [np.array(Image.open(root / f"test-labels/{index}.png")) for index in range(5)]
    masks[4][0, 0] = 200
    changed = masks[1] > 0, masks[2] // 255, masks[3] * np.uint16(257), np.dstack([masks[4]] * 3)
    for index, mask in enumerate(changed, 1):
        Image.fromarray(mask).save(root / f"test-labels/{index}.png")
    status, output = check(root)
    kinds = (
        "1-bit PNG",
        "8-bit grey PNG, 0/1: 1 (2)",
        "0/65535: 1 (3)",
        "RGB PNG, soft edges: 1 (4)",
    )
    assert status == 0
    assert all(kind in output for kind in kinds)


def test_duplicates_survive_encoding_resizing_and_rotation(root, check):
    shutil.copy(root / "train-images/0.png", root / "test-images/3.png")
    shutil.copy(root / "test-images/1.png", root / "test-images/2.png")
    copy = Image.open(root / "train-images/4.png").transpose(Image.Transpose.TRANSPOSE)
    copy.resize((96, 112)).save(root / "test-images/turned.jpg", quality=85)
    Image.new("L", (96, 112)).save(root / "test-labels/turned.png")
    status, output = check(root)
    assert status == 0
    assert "3 warnings" in output
    assert "Identical images across splits: train 0, test 3." in output
    assert "Identical images within a split: test 1, test 2." in output
    assert "Near-identical images across splits: train 4, test turned." in output


def test_different_coasts_and_flat_scenes_are_not_duplicates(root, check):
    random = np.random.default_rng(1)
    for index in range(5):
        coast = np.linspace(40, 210, 56) + random.normal(0, 6, (48, 56))
        Image.fromarray(coast.astype(np.uint8)).save(root / f"train-images/{index}.png")
        Image.new("L", (56, 48), 50 * index).save(root / f"test-images/{index}.png")
    assert "0 warnings" in check(root)[1]


def test_offline_copies_are_counted_not_listed(root, check):
    for folder in root / "train-images", root / "train-labels":
        for suffix in "_90", "_180", "_270", "_fl", "_fl90", "_fl180", "_fl270":
            shutil.copy(folder / "1.png", folder / f"1{suffix}.png")
    output = check(root)[1]
    assert "7 are flipped and rotated copies" in output
    assert "0 warnings" in output


def test_training_on_empty_masks_is_an_error(root, check):
    for path in (root / "train-labels").iterdir():
        Image.new("L", (56, 48)).save(path)
    status, output = check(root)
    assert status == 1
    assert "Every mask" in output


def test_a_split_may_be_absent_but_not_half_there(root, check):
    shutil.rmtree(root / "train-labels")
    assert check(root)[0] == 1
    shutil.rmtree(root / "train-images")
    status, output = check(root)
    assert status == 0
    assert "no train split" in output


def test_the_error_for_a_wrong_folder_lists_the_layouts(root, check):
    status, output = check(root.parent)
    assert status == 1
    assert "test-images/" in output
    assert "--data-root" not in output
    assert "not a folder" in check(root / "nowhere")[1]


def test_long_lists_are_cut_unless_asked_for(root, check):
    for index in range(25):
        shutil.copy(root / "test-images/0.png", root / f"test-images/lone{index}.png")
    assert check(root)[1].count("has no mask") == 20
    assert check(root, "--all")[1].count("has no mask") == 25


def test_real_eorssd(real_data, check):
    status, output = check(real_data / "EORSSD")
    assert status == 0
    assert "Identical images across splits: train 0003, test 0005." in output
    assert "Identical images within a split: test 0015, test 0016." in output
    assert "1400 images, 1400 masks (official: 1400)" in output
    assert "empty masks 52" in output
    assert "empty masks 18" in output
    assert "under 0.5%: 260, 0.5-1%: 229, 1-3%: 401, 3-10%: 232, over 10%: 226" in output
    assert "under 0.5%: 125, 0.5-1%: 92, 1-3%: 163, 3-10%: 121, over 10%: 81" in output
    assert "RGB PNG, soft edges: 4 (0006, 0746, 1459, 1460)" in output

"""Configs as users write them: children of ours, with their own modules or mmseg's bases."""

import sys

import pytest
from support import REPO, TINY, mmrsod

from mmrsod import UserError, config_path
from mmrsod.apis.configs import read_config

RESIZE = "resize = dict(scale=(96, 96))"


def child(path, base, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([f"_base_ = {str(base)!r}", *lines, ""]))
    return path


@pytest.mark.parametrize("base", ["rdnet_lite_eorssd", "dcpnet_pvt_r50_eorssd"])
@pytest.mark.parametrize(
    "line", [RESIZE, "resize = dict(keep_ratio=True)", "_base_.resize = dict(scale=(96, 96))"]
)
def test_a_resize_that_changes_nothing_is_refused(tmp_path, base, line):
    config = child(tmp_path / "child.py", config_path(base), line)
    for path in (config, child(tmp_path / "grandchild.py", config, "# the same pipelines")):
        with pytest.raises(UserError, match="resize changes nothing"):
            read_config(path)


@pytest.mark.parametrize("name", ["rdnet_lite_eorssd", "shipped"])
def test_a_resize_option_is_refused(name):
    with pytest.raises(UserError, match="resize changes nothing"):
        read_config(name, {"resize.scale": (96, 96)})


def test_a_size_that_reaches_a_pipeline_is_accepted(tmp_path):
    step = "_base_.train_dataloader.dataset.pipeline[2]"
    used = child(tmp_path / "used.py", TINY, RESIZE, f"{step}.update(resize)")
    changed_again = child(tmp_path / "again.py", used, f"{step}.update(scale=(32, 32))")
    read_config(changed_again).dump(flattened := tmp_path / "flattened.py")
    for path, side in ((used, 96), (changed_again, 32), (flattened, 32)):
        assert read_config(path).train_dataloader.dataset.pipeline[2].scale == (side, side)


def test_every_shipped_config_is_accepted():
    paths = [path for path in (REPO / "configs").glob("[!_]*/*.py")]
    assert len(paths) > 15
    assert all("model" in read_config(path) for path in paths)


@pytest.fixture
def package(tmp_path, monkeypatch):
    """`project/my_parts/`, which is not on the path."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    (folder := tmp_path / "project/my_parts").mkdir(parents=True)
    (folder / "__init__.py").touch()
    yield folder
    for name in ("my_parts", "my_parts.losses"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("place", ["beside the config", "beside a base", "in the current folder"])
def test_custom_imports_are_found(package, tmp_path, monkeypatch, place):
    (package / "losses.py").write_text("WEIGHT = 3")
    folder = tmp_path / "elsewhere" if place == "in the current folder" else package.parent
    config = child(folder / "own.py", TINY, "custom_imports = dict(imports=['my_parts.losses'])")
    if place == "beside a base":
        config = child(tmp_path / "elsewhere/child.py", config)
    monkeypatch.chdir(package.parent if place == "in the current folder" else tmp_path)
    read_config(config)
    assert sys.modules["my_parts.losses"].WEIGHT == 3


def test_a_failed_custom_import_gives_its_cause(package):
    (package / "losses.py").write_text("import not_installed")
    line = "custom_imports = dict(imports='my_parts.losses')"
    with pytest.raises(UserError, match=r"my_parts\.losses.*No module named 'not_installed'"):
        read_config(child(package.parent / "own.py", TINY, line))


def test_our_head_and_data_train_on_a_stock_model_base(data, tmp_path, capfd):
    ours = "datasets/eorssd.py", "schedules/adamw_60e.py", "default_runtime.py"
    bases = ["mmseg::_base_/models/upernet_r50.py", *(config_path(f"_base_/{b}") for b in ours)]
    model = dict(
        pretrained=None,
        backbone=dict(stem_channels=4, base_channels=2),
        decode_head=dict(_delete_=True, type="RDNetHead", in_channels=(8, 16, 32, 64), channels=4),
        auxiliary_head=dict(in_channels=32, channels=4, num_classes=2),
    )
    (config := tmp_path / "stock.py").write_text(f"_base_ = {bases}\nmodel = {model}")
    options = "train_cfg.max_epochs=1", "train_dataloader.dataset.indices=4"
    args = config, "--data-root", data, "--work-dir", tmp_path / "run", "--cfg-options", *options
    both = "model.data_preprocessor.size=(384,384)", "model.data_preprocessor.size_divisor=32"
    assert mmrsod("train", *args, *both) == 1
    assert "Set one of them to None" in capfd.readouterr().err
    assert mmrsod("train", *args) == 0
    assert (tmp_path / "run/epoch_1.pth").exists()


def test_a_named_part_that_reaches_no_list_is_refused(tmp_path):
    with pytest.raises(UserError, match="dad alone"):
        read_config(TINY, {"dad.extractor": False})
    with pytest.raises(UserError, match="dad alone"):
        read_config(child(tmp_path / "own.py", TINY, "dad = dict(extractor=False)"))


def test_a_variable_that_a_child_uses_is_accepted(tmp_path):
    parent = child(tmp_path / "parent.py", TINY, "dad = dict(extractor=False)")
    necks = "model = dict(neck=[_base_.rpl, _base_.fce, _base_.dad])"
    assert read_config(child(tmp_path / "child.py", parent, necks)).model.neck[2].extractor is False


def test_two_packages_of_one_name_are_not_confused(package, tmp_path):
    line = "custom_imports = dict(imports='my_parts')"
    (tmp_path / "other/my_parts").mkdir(parents=True)
    (tmp_path / "other/my_parts/__init__.py").touch()
    read_config(child(package.parent / "own.py", TINY, line))
    with pytest.raises(UserError, match="Rename one"):
        read_config(child(tmp_path / "other/own.py", TINY, line))


def test_an_error_in_a_custom_import_gives_its_line(package):
    (package / "losses.py").write_text("\nnn.Conv2d")
    line = "custom_imports = dict(imports='my_parts.losses')"
    with pytest.raises(UserError, match=r"NameError.*losses\.py, line 2"):
        read_config(child(package.parent / "own.py", TINY, line))

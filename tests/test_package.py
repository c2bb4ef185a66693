"""The package as a user gets it."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from support import REPO, mmrsod, run

from mmrsod.cli.main import COMMANDS


@pytest.mark.parametrize(
    "line", ["import mmrsod.engine", "from mmrsod import UserError", "from ...apis import configs"]
)
def test_the_linter_sees_an_upward_import(tmp_path, line):
    shutil.copytree(REPO / "mmrsod", tmp_path / "mmrsod", ignore=shutil.ignore_patterns("weights"))
    shutil.copy(REPO / "pyproject.toml", tmp_path)
    (tmp_path / "mmrsod/models/necks/new.py").write_text(line)
    done = run(Path(sys.executable).with_name("lint-imports"), cwd=tmp_path, check=False)
    assert done.returncode
    assert "mmrsod.models.necks.new -> mmrsod" in done.stdout


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_help_imports_no_torch(command):
    done = run("-X", "importtime", "-m", "mmrsod", *command, "--help")
    assert "usage: mmrsod" in done.stdout
    assert "torch" not in done.stderr


def test_a_misspelt_config_gets_a_suggestion(capfd):
    assert mmrsod("train", "rdnet_lite_eorsd") == 1
    assert "Did you mean rdnet_lite_eorssd" in capfd.readouterr().err


@pytest.mark.parametrize("version", ["2.2.0", "2.10.0rc1", "1.7.2"])
def test_an_mmcv_that_mmseg_refuses_gets_one_line(tmp_path, version):
    program = (
        f"import mmcv; mmcv.__version__ = {version!r}\n"
        "from mmrsod.cli.main import main; raise SystemExit(main())"
    )
    done = run("-c", program, "export", "shipped", "--out", tmp_path / "x.safetensors", check=False)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"is {version}" in line
    assert "'mmcv-lite>=2.1,<2.2'" in line


def test_the_manual_installs_the_versions_that_the_package_asks_for():
    required = (REPO / "pyproject.toml").read_text()
    (command,) = re.findall(r"--no-deps \.\n(.*?)```", (REPO / "docs/index.md").read_text(), re.S)
    packages = command.replace("'", "").replace("\\", "").split()[3:]
    assert len(packages) > 10
    assert [name for name in packages if f'"{name}"' not in required] == []


def test_the_wheel_runs_the_demo_offline_outside_the_checkout(tmp_path):
    source, site, home = tmp_path / "source", tmp_path / "site", tmp_path / "home"
    for folder in ("mmrsod", "configs"):
        shutil.copytree(REPO / folder, source / folder)
    for file in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(REPO / file, source)
    run("-m", "build", "--no-isolation", source)  # the wheel is built from the source archive
    (wheel,) = source.glob("dist/*.whl")
    shutil.unpack_archive(wheel, site, "zip")
    for folder, installed in (("configs", "mmrsod/configs"), ("mmrsod", "mmrsod")):
        for path in (REPO / folder).rglob("*.*"):
            if path.suffix not in (".pyc", ".md"):
                assert (site / installed / path.relative_to(REPO / folder)).exists()

    home.mkdir()
    user = dict(cwd=home, PYTHONPATH=site, HF_HUB_OFFLINE=1, HF_HOME=home, PATH="")
    where = run("-c", "import mmrsod; print(mmrsod.config_path('rdnet_demo'))", **user).stdout
    assert where.startswith(str(site))
    shortened = (
        "import mmrsod.apis.demo as demo; from mmrsod.cli.main import main\n"
        "demo._TRAINING_SCENES, demo._TEST_SCENES, demo._FINE_TUNING_STEPS = 20, 4, 2\n"
        "raise SystemExit(main())"
    )
    assert "Object F1 on the unseen scenes" in run("-c", shortened, "demo", **user).stdout
    assert len(list(home.glob("work_dirs/demo-1/pictures/*.png"))) == 4
    assert len(list(home.glob("work_dirs/demo-1/shipped/overlays/*.png"))) == 4
    assert "not empty" in run("-m", "mmrsod", "demo", "--out", home, check=False, **user).stderr


@pytest.mark.long
def test_the_demos_models_learn(tmp_path):
    printed = run("-m", "mmrsod", "demo", cwd=tmp_path).stdout
    assert float(re.search(r"unseen synthetic scenes: S ([\d.]+)", printed)[1]) > 0.85
    assert float(re.search(r"Object F1 on the unseen scenes: (\d\.\d+)", printed)[1]) > 0.7

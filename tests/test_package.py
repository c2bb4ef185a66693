"""The package as a user gets it."""

import ast
import re
import shutil
from importlib.util import resolve_name

import pytest
from support import REPO, mmrsod, run

from mmrsod.cli.main import COMMANDS

LAYERS = {
    "imaging": set(),
    "geo": {"imaging"},
    "scoring": {"imaging"},
    "models": {"imaging", "scoring"},
    "datasets": {"imaging", "scoring"},
    "evaluation": {"imaging", "scoring"},
    "engine": {"imaging", "scoring"},
    "inference": {"imaging", "geo", "scoring", "models", "datasets", "evaluation", "engine"},
}


def imported_names(source, package):
    """Each import's full dotted name, for source that lies in `package`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
            yield from (arg.value for arg in node.args[:1] if isinstance(arg, ast.Constant))


def upward_imports(source, package):
    layer = package.split(".")[1]
    # The top-level package holds `Predictor`, so it is above every layer too.
    above = {*LAYERS, "cli", "Predictor"} - {layer, *LAYERS[layer]}
    return [
        name
        for name in imported_names(source, package)
        if name == "mmrsod" or (name.startswith("mmrsod.") and name.split(".")[1] in above)
    ]


def test_every_package_has_a_layer():
    assert {path.parent.name for path in REPO.glob("mmrsod/*/*.py")} == {*LAYERS, "cli"}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    for path in (REPO / "mmrsod" / layer).rglob("*.py"):
        package = ".".join(path.parent.relative_to(REPO).parts)
        assert upward_imports(path.read_text(encoding="utf-8"), package) == [], path


@pytest.mark.parametrize(
    "source",
    [
        "from mmrsod.engine.wrappers import unwrap",
        "import mmrsod.engine",
        "import os, mmrsod.cli.main as main",
        "from mmrsod import engine",
        "from mmrsod import Predictor",
        "import mmrsod",
        "from ... import engine",
        "from ...engine import wrappers",
        "def later(): import mmrsod.inference",
        "importlib.import_module('mmrsod.engine')",
    ],
)
def test_an_upward_import_is_seen_in_any_form(source):
    allowed = "import mmrsod.imaging; from . import dad; from ..layers import conv_block"
    assert len(upward_imports(f"{allowed}\n{source}", "mmrsod.models.necks")) == 1


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_help_imports_no_torch(command):
    done = run("-X", "importtime", "-m", "mmrsod", *command, "--help")
    assert "usage: mmrsod" in done.stdout and "torch" not in done.stderr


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
    assert done.returncode == 1 and f"is {version}" in line and "'mmcv-lite>=2.1,<2.2'" in line


def test_the_manual_installs_the_versions_that_the_package_asks_for():
    required = (REPO / "pyproject.toml").read_text()
    (command,) = re.findall(r"--no-deps \.\n(.*?)```", (REPO / "docs/install.md").read_text(), re.S)
    packages = command.replace("'", "").replace("\\", "").split()[3:]
    assert len(packages) > 10 and [name for name in packages if f'"{name}"' not in required] == []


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
    printed = run("-m", "mmrsod", "demo", **user).stdout
    assert float(re.search(r"unseen synthetic scenes: S ([\d.]+)", printed)[1]) > 0.85
    assert len(list(home.glob("work_dirs/demo-1/pictures/*.png"))) == 24
    assert len(list(home.glob("work_dirs/demo-1/shipped/overlays/*.png"))) == 24
    assert "not empty" in run("-m", "mmrsod", "demo", "--out", home, check=False, **user).stderr

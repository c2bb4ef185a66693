import functools
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support import TINY, mmrsod

from mmrsod.visualization.synthetic import write_dataset

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds EORSSD/, ORSSD/ and maps/."""
    if not os.environ.get("MMRSOD_DATA"):
        pytest.skip("MMRSOD_DATA is not set")
    return Path(os.environ["MMRSOD_DATA"]).resolve()


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """20 training and 5 test scenes. Tests that change them work on a copy."""
    root = tmp_path_factory.mktemp("scenes") / "data"
    write_dataset(root, train=20, test=5, side=64)
    return root


@pytest.fixture(scope="session")
def trained(data, tmp_path_factory):
    """The folder of a finished run of the tiny RDNet."""
    work_dir = tmp_path_factory.mktemp("trained")
    assert mmrsod("train", TINY, "--data-root", data, "--work-dir", work_dir) == 0
    return work_dir


@pytest.fixture(autouse=True)
def isolated():
    """Seed torch, and drop the loggers and visualizers that mmengine shares by name."""
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)
    yield
    if "mmengine.visualization" in sys.modules:
        from mmengine.logging import MessageHub, MMLogger
        from mmseg.visualization import SegLocalVisualizer

        for shared in (MessageHub, MMLogger, SegLocalVisualizer):
            shared._instance_dict.clear()


@pytest.fixture(scope="session")
def model_file(trained, tmp_path_factory):
    """That run's last checkpoint, exported."""
    path = tmp_path_factory.mktemp("exported") / "tiny.safetensors"
    assert mmrsod("export", TINY, "--checkpoint", trained / "epoch_4.pth", "--out", path) == 0
    return path


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def quick_runners():
    """mmengine spends over a second of each run on tidying. Tests in a subprocess still do."""
    from mmengine.runner import runner

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "mmengine.config.config.FormatCode", lambda text, **_: (text, False), raising=False
        )
        patch.setattr("gc.collect", lambda generation=2: 0)
        patch.setattr(runner, "collect_env", functools.cache(runner.collect_env))
        yield

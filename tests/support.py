"""What several test files need."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from mmrsod.cli.main import main

REPO = Path(__file__).parents[1]
TINY = REPO / "tests/configs/tiny_rdnet.py"
TINY_DCPNET = REPO / "tests/configs/tiny_dcpnet.py"


def mmrsod(*args):
    """Run a command in this process and return its exit status."""
    return main([str(arg) for arg in args])


def run(*args, cwd=None, check=True, **env):
    """Run a program; a `.py` file or a flag is given to Python."""
    args = [str(arg) for arg in args]
    if args[0].endswith(".py") or args[0].startswith("-"):
        args.insert(0, sys.executable)
    env = os.environ | dict(OMP_NUM_THREADS="1") | {k: str(v) for k, v in env.items()}
    done = subprocess.run(args, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)
    assert not check or done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done


def logged_scores(work_dir):
    """The figures of the one test run in a folder."""
    (file,) = Path(work_dir).glob("*/2*.json")
    return {k: v for k, v in json.loads(file.read_text()).items() if "time" not in k}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def build_model(config=TINY):
    from mmengine import Config
    from mmengine.registry import init_default_scope
    from mmseg.registry import MODELS

    cfg = config if isinstance(config, Config) else Config.fromfile(config)
    init_default_scope("mmseg")
    return MODELS.build(cfg.model)


def samples(labels):
    """N x H x W labels as mmseg's data samples."""
    from mmengine.structures import PixelData
    from mmseg.structures import SegDataSample

    return [SegDataSample(gt_sem_seg=PixelData(data=label[None])) for label in labels]


class Trap:
    """Creates a file when unpickled."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


def listing(folder):
    """Its names in order, less the writer's own bookkeeping."""
    return sorted(set(os.listdir(folder)) - {".mmrsod"})

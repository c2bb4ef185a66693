"""`mmrsod train`, sent SIGKILL at a moment that each line of input names, and gives the flags for.

Each run is forked from this process, which spares it the imports. Its exit code is printed.
"""

import gc
import json
import os
import signal
import sys
from pathlib import Path

import matplotlib.backends.backend_agg
import matplotlib.figure  # noqa: F401  # each run's visualizer would import these
import mmengine.config.config
import mmengine.runner.runner
import torch._dynamo  # noqa: F401  # each run's optimiser would import it
from mmengine.fileio import LocalBackend
from mmengine.hooks import IterTimerHook

import mmrsod.apis.training  # noqa: F401
from mmrsod.cli.main import main

put, replace, after_iter = LocalBackend.put, Path.replace, IterTimerHook._after_iter


def die_if(condition):
    if condition:
        os.kill(os.getpid(), signal.SIGKILL)


def put_half(self, content, path):
    hit = kind == "writing" and Path(path).name.startswith(f".{when}")
    put(self, content[: len(content) // 2] if hit else content, path)
    die_if(hit)


def replace_and_die(self, target):
    replace(self, target)
    die_if(kind == "renamed" and target.name.startswith(when))


def step_and_die(self, runner, *args, **kwargs):
    after_iter(self, runner, *args, **kwargs)
    die_if(kind == "step" and runner.iter == int(when))


LocalBackend.put, Path.replace, IterTimerHook._after_iter = put_half, replace_and_die, step_and_die
# As in conftest.py: skip what takes seconds in each run and has no bearing on checkpoints.
mmengine.config.config.FormatCode = lambda text, **_: (text, False)
mmengine.runner.runner.collect_env = dict
gc.collect = lambda generation=2: 0
gc.freeze()
for line in sys.stdin:
    moment, *flags = json.loads(line)
    kind, _, when = moment.partition(":")
    if not os.fork():
        os.dup2(2, 1)
        os._exit(main(["train", *flags]))
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)

"""`mmrsod train`, sent SIGKILL at a chosen moment. Usage: killed_run.py MOMENT TRAIN_ARGS..."""

import os
import signal
import sys
from pathlib import Path

from mmengine.fileio import LocalBackend
from mmengine.hooks import IterTimerHook

from mmrsod.cli.main import main

kind, _, when = sys.argv[1].partition(":")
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
main(["train", *sys.argv[2:]])

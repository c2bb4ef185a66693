"""The command scores in forked workers, and the function in threads."""

import json
import signal
import subprocess
import sys
import time

import pytest
from scoring.generated import make_maps, make_masks
from support import run

from mmrsod import evaluate
from mmrsod.utils.threads import worker_count

pytestmark = pytest.mark.skipif(sys.platform != "linux" or worker_count() == 1, reason="no forks")

WAITING = """
import os, signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
from mmrsod.utils.processes import iterate_in_processes
work = lambda item: time.sleep(0 if item < 4 else 1) or os.getpid()
for worker in iterate_in_processes(work, range(9999), "Waiting"):
    print(worker, flush=True)
"""


def test_workers_give_the_threads_scores_and_name_a_damaged_map(tmp_path):
    gt, pred, out = tmp_path / "gt", tmp_path / "ours", tmp_path / "scores.json"
    make_maps(pred, make_masks(gt, sides=[*range(25)] * 2))
    command = "-m", "mmrsod", "eval", "--gt", gt, "--pred", pred
    run(*command, "--json", out)
    assert json.loads(out.read_text())["methods"] == {"ours": evaluate(gt, pred)}

    damaged = pred / "0041.png"
    damaged.write_bytes(damaged.read_bytes()[:200])
    done = run(*command, check=False)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"{damaged} cannot be read" in line


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_command(ending):
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", WAITING], **pipes) as command:
        assert int(command.stdout.readline()) != command.pid
        for _ in range(2):  # as an impatient user does
            time.sleep(0.2)
            command.send_signal(ending)
        command.communicate(timeout=20)  # which waits for all who hold the pipes
    assert command.returncode == -ending

"""Checks `benchmarks/commands.py` without doing the work that it times."""

import inspect
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import REPO

from mmrsod import apis
from mmrsod.cli.main import COMMANDS, main

pytestmark = [
    pytest.mark.usefixtures("in_tmp_path"),
    pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux"),
]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(REPO / "benchmarks")
    return import_module("commands")


def test_the_default_cases_call_every_command_and_function_correctly(script, monkeypatch):
    commands, functions, clock = set(), set(), iter(range(1, 1000))

    def checked(name):
        def bind(*args, **kwargs):
            functions.add(name)
            inspect.signature(getattr(apis, name)).bind(*args, **kwargs)
            write = inspect.signature(apis.Predictor.write)
            return SimpleNamespace(write=lambda *args, **kwargs: write.bind(None, *args, **kwargs))

        return bind

    def measure(flag, code, *arguments):
        if flag == "-m":
            commands.add(arguments[0])
            monkeypatch.setattr(f"mmrsod.cli.{arguments[0]}.run", lambda args: 0)
            assert main(arguments) == 0
        elif code.startswith("from mmrsod import apis; "):
            stand_ins = SimpleNamespace(**{name: checked(name) for name in apis.__all__})
            exec(code.partition("; ")[2], dict(apis=stand_ins))
        return script.Cost(next(clock), 1, 1)

    monkeypatch.setattr(script, "measure", measure)
    monkeypatch.setattr(script, "call_elsewhere", lambda *args: None)
    for name in script.DEFAULT_CASES:
        script.CASES[name](script.Benchmark(Path("EORSSD"), None, 1))
    assert commands == set(COMMANDS)
    assert functions == set(apis.__all__)


def test_the_cost_covers_child_processes(script):
    # Two children hold 100 MB each, and spin for 0.3 s of CPU time.
    child = (
        "import time; held = b'x' * 10**8; start = time.process_time()\n"
        "while time.process_time() < start + 0.3: pass\n"
        "time.sleep(1.7)"
    )
    parent = (
        "import subprocess, sys\n"
        f"for each in [subprocess.Popen([sys.executable, '-c', {child!r}]) for _ in range(2)]:\n"
        "    each.wait()"
    )
    cost = script.measure("-c", parent)
    assert cost.seconds > 2
    assert cost.cpu_seconds > 0.6
    assert cost.megabytes > 200
    with pytest.raises(RuntimeError, match="no such input"):
        script.measure("-c", "raise SystemExit('no such input')")

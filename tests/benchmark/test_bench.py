"""`mmrsod bench`: what it counts and reports. No test depends on how fast anything is."""

import json
import pickle
import sys
import time

import pytest
import torch
from safetensors.torch import load_file
from support import REPO, TINY, TINY_DCPNET, build_model, mmrsod, run
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from mmrsod.apis import bench
from mmrsod.benchmark import measure, runner
from mmrsod.formats.model_file import read_model_spec, write_model_file
from mmrsod.models.complexity import count_costs
from mmrsod.zoo import SHIPPED_MODEL


@pytest.fixture
def one_process(monkeypatch):
    """Measure in this process, since each new one would import torch again."""
    monkeypatch.setattr(runner, "run_in_process", lambda task: pickle.loads(pickle.dumps(task))())


def test_costs_by_hand():
    model = build_model().eval()
    costs = count_costs(model, 64, 64)
    assert sum(own for own, _ in costs.values()) == sum(w.numel() for w in model.parameters())
    # Two joins of two 3 x 3 convolutions, 8 wide, at 16 and at 32 px; then the classifier.
    join = 9 * 8 * ((8 + 4) + 8)
    head = join * (16**2 + 32**2) + 8 * 32**2
    assert costs["decode_head (RDNetHead)"][1] == pytest.approx(head / 1e9)


def test_every_part_of_dcpnet_is_counted():
    model = build_model(TINY_DCPNET).eval()
    costs = count_costs(model, 64, 64)
    with FlopCounterMode(display=False) as counter, sdpa_kernel(SDPBackend.MATH), torch.no_grad():
        model(torch.zeros(1, 3, 64, 64))
    assert sum(gmac for _, gmac in costs.values()) == pytest.approx(counter.get_total_flops() / 2e9)
    assert len(costs) == 8
    assert all(min(cost) > 0 for cost in costs.values())


def test_the_median_leaves_out_warm_up_and_outliers(monkeypatch):
    clock, steps = [0.0], iter([100, 50, 2, 90, 3])
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    assert measure.median_seconds(lambda: clock.insert(0, clock[0] + next(steps)), 1) == 3


def test_a_bare_config_without_the_extras(one_process, tmp_path, monkeypatch, capfd):
    for package in ("onnxruntime", "openvino"):
        monkeypatch.setitem(sys.modules, package, None)
    out = tmp_path / "bench.json"
    assert mmrsod("bench", TINY, "--device", "cpu", "--seconds", 0, "--json", out) == 0
    printed, results = capfd.readouterr().out, json.loads(out.read_text())
    assert "64 x 64, random weights" in printed
    assert "of its cores" in printed
    assert "Not measured: openvino. Run: pip install openvino" in printed
    eager, fast = (results["inference"][name] for name in ("eager", "pytorch"))
    row = next(line for line in printed.splitlines() if line.startswith("pytorch ")).split()
    assert float(row[2]) == pytest.approx(eager["latency_ms"] / fast["latency_ms"], abs=0.006)
    assert float(row[4]) == pytest.approx(fast["images_per_s"] / eager["images_per_s"], abs=0.006)
    assert sum(fast["shares"].values()) == pytest.approx(1)
    assert results["training"]["eager"]["batch_size"] == 4


def test_a_step_that_fails_is_named_and_the_rest_is_kept(one_process, tmp_path, capfd):
    config = tmp_path / "config.py"
    config.write_text(f"_base_ = {str(TINY)!r}\noptim_wrapper = dict(optimizer=dict(lrr=1))")
    assert mmrsod("bench", config, "--runtimes", "eager", "--seconds", 0) == 0
    printed = capfd.readouterr().out
    assert "Latency" in printed
    assert "Not measured: training, eager." in printed


def test_the_shipped_model_is_timed_as_predict_runs_it(one_process, tmp_path):
    spec = read_model_spec(SHIPPED_MODEL)
    spec.steps[0]["scale"] = 64, 64
    write_model_file(small := tmp_path / "m.safetensors", spec, load_file(SHIPPED_MODEL))
    settings = dict(runtimes=["built-in"], training=False, device="cpu", seconds=0)
    assert list(bench(small, **settings)["inference"]) == ["eager", "built-in"]
    assert list(bench(TINY, **settings)["left_out"]) == ["built-in"]


def test_an_exported_graph_in_a_process_of_its_own(tmp_path):
    model, out = REPO / "tests/stored/rdnet_format1.onnx", tmp_path / "bench.json"
    assert mmrsod("bench", model, "--seconds", 0, "--json", out) == 0
    results = json.loads(out.read_text())
    assert results["parameters"] == sum(weight.numel() for weight in build_model().parameters())
    assert results["inference"]["onnxruntime"]["peak_mib"] > 20


def test_json_replaces_no_other_file(tmp_path, capfd):
    (notes := tmp_path / "notes.json").write_text('{"modules": 1}')
    assert mmrsod("bench", "--json", notes) == 1
    assert "notes.json" in capfd.readouterr().err
    assert notes.read_text() == '{"modules": 1}'


def test_the_parent_process_imports_no_torch():
    """Every child's peak memory would start at the parent's."""
    program = "import sys, mmrsod.cli.bench; print('torch' in sys.modules)"
    assert run("-c", program).stdout.split() == ["False"]

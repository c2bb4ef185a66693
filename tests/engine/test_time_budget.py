"""Running a whole schedule within a time limit, or in a number of steps."""

import math
import shutil
import sys
import time

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from mmengine.hooks import Hook
from mmseg.registry import HOOKS
from support import TINY, mmrsod
from torch.testing import assert_close

from mmrsod import UserError, train
from mmrsod.apis.reproducing import reproduce
from mmrsod.engine.time_budget import StepClock, StepPlan, apply_time_budget
from mmrsod.utils.durations import parse_duration


@HOOKS.register_module(force=True)
class SharedDeviceHook(Hook):
    """A clock on which a step takes 10 s, and 30 s once a neighbour starts. It logs each rate."""

    now = 0.0
    rates = []  # noqa: RUF012

    def before_train_iter(self, runner, **kwargs):
        SharedDeviceHook.now += 10 if runner.iter < 10 else 30
        self.rates.append(max(runner.optim_wrapper.get_lr()["lr"]))

    def before_val_epoch(self, runner):
        SharedDeviceHook.now += 8


@pytest.fixture
def fake_clock(monkeypatch):
    """Make the package read the time from `SharedDeviceHook.now`."""
    SharedDeviceHook.now = 0.0
    for name, module in list(sys.modules.items()):
        if name.startswith("mmrsod.") and vars(module).get("monotonic") is time.monotonic:
            monkeypatch.setattr(module, "monotonic", lambda: SharedDeviceHook.now)


@pytest.fixture
def fit(data, fake_clock):
    def fit(work_dir, options=(), **arguments):
        SharedDeviceHook.now, SharedDeviceHook.rates = 0.0, []
        own = {"train_cfg.max_epochs": 50, "train_cfg.val_interval": 3, **dict(options)}
        own |= {"custom_hooks": [dict(type="SharedDeviceHook")]}
        own |= {"default_hooks.checkpoint.max_keep_ckpts": -1}
        train(TINY, data_root=data, work_dir=work_dir, cfg_options=own, **arguments)
        return torch.load((work_dir / "last_checkpoint").read_text())

    return fit


def test_a_timed_run_ends_in_time_and_its_record_repeats_and_resumes_it(fit, tmp_path):
    timed = fit(tmp_path / "timed", time_limit="8m")
    assert 0.85 * 480 < SharedDeviceHook.now <= 480
    assert SharedDeviceHook.rates[-1] < 0.15 * max(SharedDeviceHook.rates)
    record = (tmp_path / "timed/steps.txt").read_text().strip()
    assert record.count(",") >= 1  # it noticed the neighbour
    assert record.endswith(f":{timed['meta']['iter']}")

    repeated = fit(tmp_path / "repeated", steps=record)
    assert_close(repeated["state_dict"], timed["state_dict"], rtol=0, atol=0)

    cut = shutil.copytree(tmp_path / "repeated", tmp_path / "cut")
    for path in cut.glob("*.pth"):
        if path.name != "epoch_2.pth":
            path.unlink()
    assert_close(fit(cut, resume=True)["state_dict"], timed["state_dict"], rtol=0, atol=0)
    fit(cut, resume=True, time_limit="1h")
    assert SharedDeviceHook.rates == []  # a finished run stays finished
    with pytest.raises(UserError, match="another schedule"):
        fit(cut, {"train_cfg.max_epochs": 60}, resume=True)


def test_a_run_that_ends_early_still_keeps_its_time_limit(fit, tmp_path, monkeypatch):
    def finish_early(runner, steps, deadline):  # 25 steps fit only until the neighbour starts
        apply_time_budget(runner, steps, deadline, lambda step: 25)

    monkeypatch.setattr("mmrsod.apis.training.apply_time_budget", finish_early)
    fit(tmp_path, {"train_cfg.val_interval": 50}, time_limit="7m")
    assert (tmp_path / "steps.txt").read_text().startswith("1:25,")
    assert SharedDeviceHook.now <= 420


def test_the_steps_run_through_the_whole_schedule(fit, tmp_path):
    cosine = dict(type="CosineAnnealingLR", eta_min=0, convert_to_iter_based=True)
    drop = dict(type="MultiStepLR", milestones=[30], gamma=0.1)
    last = fit(tmp_path / "cosine", {"param_scheduler": [cosine]}, steps=5)
    expected = [0.02 * (1 + math.cos(math.pi * step / 5)) / 2 for step in range(5)]
    assert SharedDeviceHook.rates == pytest.approx(expected)
    assert (last["meta"]["epoch"], last["meta"]["iter"]) == (2, 5)  # 4 steps make an epoch
    assert list((tmp_path / "cosine").glob("best_S_epoch_2.pth"))
    fit(tmp_path / "drop", {"param_scheduler": [drop]}, steps=5)
    assert SharedDeviceHook.rates == pytest.approx([0.02] * 3 + [0.002] * 2)


def test_a_number_of_steps_keeps_the_warm_up(fit, tmp_path):
    warm_up = dict(type="LinearLR", start_factor=0.25, by_epoch=False, end=3)
    options = {"param_scheduler": [warm_up], "train_cfg.val_interval": 50, "train_cfg.val_begin": 9}
    fit(tmp_path, options, steps=20)
    assert SharedDeviceHook.rates[:4] == pytest.approx([0.005, 0.0125, 0.02, 0.02])
    assert (tmp_path / "steps.txt").read_text() == "2:20\n"
    assert (tmp_path / "best_S_epoch_5.pth").exists()  # though it ended before val_begin


def simulate(limit, step_seconds, scheduler_seconds=0, config_steps=100_000):
    """Follow a clock without training, and return the share of the schedule before the last step.

    `scheduler_seconds` is the time that computing all the config's learning rates takes.
    """
    clock, plan, step = StepClock(limit, 1, 0, 1000), StepPlan(), 0
    while step < plan.total(step, config_steps):
        step += 1
        SharedDeviceHook.now += step_seconds(step, SharedDeviceHook.now / limit)
        start, end = (plan.position(at, config_steps) / config_steps for at in (step - 1, step))
        if step < plan.total(step, config_steps):
            SharedDeviceHook.now += (end - start) * scheduler_seconds
            clock.record_step()
            plan = clock.revise(plan, step, config_steps)
    return start


@pytest.mark.parametrize(
    "step_seconds",
    [
        lambda step, elapsed: 0.5 if elapsed < 0.5 else 1.5,
        lambda step, elapsed: 1.5 if elapsed < 0.5 else 0.5,
        lambda step, elapsed: 0.5 if elapsed < 0.8 else 1.5,
        lambda step, elapsed: (0.5, 1.5)[int(elapsed * 7) % 2],
        lambda step, elapsed: 40 if step in (200, 201) else 0.5,  # as when compiling again
    ],
    ids=["slows down", "speeds up", "slows down late", "alternates", "stalls"],
)
@pytest.mark.parametrize("scheduler_seconds", [0, 60])
def test_a_run_of_varying_speed_finishes_its_schedule_on_time(
    fake_clock, step_seconds, scheduler_seconds
):
    assert simulate(900, step_seconds, scheduler_seconds) > 0.97
    assert 0.97 * 900 < SharedDeviceHook.now <= 900


def test_a_schedule_too_long_to_run_through_is_refused(fit, tmp_path):
    with pytest.raises(UserError, match="40,000,000,000 steps"):
        fit(tmp_path, {"train_cfg.max_epochs": 10**10}, time_limit="1h")
    with pytest.raises(UserError, match="20,000,000 steps"):  # about a minute of learning rates
        fit(tmp_path, {"train_cfg.max_epochs": 5 * 10**6}, time_limit="60s")


def test_a_limit_never_lengthens_a_run(fit, trained, tmp_path):
    last = fit(tmp_path, {"train_cfg.max_epochs": 4}, time_limit="2h")
    plain = torch.load(trained / "epoch_4.pth")
    assert_close(last["state_dict"], plain["state_dict"])
    assert (tmp_path / "steps.txt").read_text() == "16\n"


def test_reproduce_shares_its_time_between_the_runs(fake_clock, data, tmp_path):
    config = tmp_path / "long.py"
    hooks = [dict(type="SharedDeviceHook")]
    config.write_text(f"_base_ = {str(TINY)!r}\ncustom_hooks = {hooks}")
    arguments = dict(seeds=[0, 1], data_root=data, work_dir=tmp_path / "runs")
    reproduce(config, time_limit=240, **arguments)
    assert 180 < SharedDeviceHook.now <= 240
    records = [path.read_text() for path in tmp_path.glob("runs/*/steps.txt")]
    shortest, longest = sorted(StepPlan.parse(record).changes[-1].total for record in records)
    assert longest < 16
    assert f" {shortest} " in (tmp_path / "runs/table.md").read_text()
    with pytest.raises(UserError, match="other settings"):
        reproduce(config, **arguments)


@given(st.integers(10, 10**6), st.lists(st.tuples(st.floats(0, 1), st.integers(1, 40)), max_size=5))
def test_any_plan_goes_forward_and_arrives(full, draws):
    plan, step = StepPlan.parse(30), 0
    for share, steps_left in draws:
        step += 1 + int(share * (plan.total(step, full) - step - 1))
        if step == plan.total(step, full):
            break
        plan = plan.with_total(step, step + steps_left)
    positions = [plan.position(step, full) for step in range(plan.changes[-1].total + 1)]
    assert positions == sorted(positions)
    assert (positions[0], positions[-1]) == (0, full)
    assert StepPlan.parse(str(plan)) == plan


@pytest.mark.parametrize(
    ("text", "seconds"),
    [(90, 90), ("2.5", 2.5), ("45m", 2700), ("1H 30min", 5400), ("1:30:00", 5400), ("1d", 86400)],
)
def test_a_limit_as_people_type_it(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    "words",
    [
        *(["--time-limit", text] for text in ("0", "nan", "soon", "1:30", "")),
        *(["--steps", text] for text in ("0", "1.5", "9:4", "2:9,1:8", "")),
        ["--steps", "4", "--time-limit", "1h"],
    ],
)
def test_a_wrong_limit_is_refused(words, capsys):
    assert mmrsod("train", TINY, *words) == 1
    assert words[0] in capsys.readouterr().err

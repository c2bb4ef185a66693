"""Fitting a schedule to a time limit or a number of steps."""

import math
import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from mmengine.hooks import Hook
from mmseg.registry import HOOKS
from support import TINY, mmrsod
from torch.testing import assert_close

from mmrsod import UserError, train
from mmrsod.apis import reproducing, training
from mmrsod.engine.fitting import fitted_schedule_hook, step_clock
from mmrsod.engine.fitting.step_plan import StepPlan
from mmrsod.utils.durations import seconds_of


@HOOKS.register_module(force=True)
class SharedDeviceHook(Hook):
    """A clock on which a step takes 10 s, and 30 s once a neighbour starts. It notes each rate."""

    now = 0.0
    rates = []  # noqa: RUF012

    def before_train_iter(self, runner, **kwargs):
        SharedDeviceHook.now += 10 if runner.iter < 10 else 30
        self.rates.append(max(runner.optim_wrapper.get_lr()["lr"]))

    def before_val_epoch(self, runner):
        SharedDeviceHook.now += 8


@pytest.fixture
def fit(data, monkeypatch):
    for module in training, reproducing, fitted_schedule_hook, step_clock:
        monkeypatch.setattr(module, "monotonic", lambda: SharedDeviceHook.now)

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


def test_a_number_of_steps_spares_the_warm_up(fit, tmp_path):
    warm_up = dict(type="LinearLR", start_factor=0.25, by_epoch=False, end=3)
    options = {"param_scheduler": [warm_up], "train_cfg.val_interval": 50, "train_cfg.val_begin": 9}
    fit(tmp_path, options, steps=20)
    assert SharedDeviceHook.rates[:4] == pytest.approx([0.005, 0.0125, 0.02, 0.02])
    assert (tmp_path / "steps.txt").read_text() == "2:20\n"
    assert (tmp_path / "best_S_epoch_5.pth").exists()  # though it ended before val_begin


def test_a_stall_does_not_end_a_run_early(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(step_clock, "monotonic", lambda: now[0])
    clock, step, total = step_clock.StepClock(3600, 1, 0, 1000), 0, math.inf
    while step < total:
        step += 1
        now[0] += 150 if step in (400, 401) else 0.1  # as when compiling for another batch size
        clock.note_step(0)
        if (left := clock.steps_left(0)) is not None:
            total = step + left
    assert 0.98 * 3600 < now[0] <= 3600


def test_a_schedule_too_long_to_run_through_is_refused(fit, tmp_path):
    with pytest.raises(UserError, match="40,000,000,000 steps"):
        fit(tmp_path, {"train_cfg.max_epochs": 10**10}, time_limit="1h")


def test_a_limit_never_lengthens_a_run(fit, trained, tmp_path):
    last = fit(tmp_path, {"train_cfg.max_epochs": 4}, time_limit="2h")
    plain = torch.load(trained / "epoch_4.pth")
    assert_close(last["state_dict"], plain["state_dict"])
    assert (tmp_path / "steps.txt").read_text() == "16\n"


def test_reproduce_shares_its_time_between_the_runs(fit, data, tmp_path):
    SharedDeviceHook.now = 0.0
    config = tmp_path / "long.py"
    hooks = [dict(type="SharedDeviceHook")]
    config.write_text(f"_base_ = {str(TINY)!r}\ncustom_hooks = {hooks}")
    arguments = dict(seeds=[0, 1], data_root=data, work_dir=tmp_path / "runs")
    reproducing.reproduce(config, time_limit=240, **arguments)
    assert 180 < SharedDeviceHook.now <= 240
    records = [path.read_text() for path in tmp_path.glob("runs/*/steps.txt")]
    least, most = sorted(StepPlan.parse(record).changes[-1].total for record in records)
    assert most < 16 and f"schedule fitted to {least} " in (tmp_path / "runs/table.md").read_text()
    with pytest.raises(UserError, match="other settings"):
        reproducing.reproduce(config, **arguments)


@given(st.integers(10, 10**6), st.lists(st.tuples(st.floats(0, 1), st.integers(1, 40)), max_size=5))
def test_any_plan_goes_forward_and_arrives(full, draws):
    plan, step = StepPlan.parse(30), 0
    for share, steps_left in draws:
        step += 1 + int(share * (plan.total(step, full) - step - 1))
        if step == plan.total(step, full):
            break
        plan = plan.changed(step, step + steps_left)
    positions = [plan.position(step, full) for step in range(plan.changes[-1].total + 1)]
    assert positions == sorted(positions) and (positions[0], positions[-1]) == (0, full)
    assert StepPlan.parse(str(plan)) == plan


@pytest.mark.parametrize(
    ("text", "seconds"),
    [(90, 90), ("2.5", 2.5), ("45m", 2700), ("1H 30min", 5400), ("1:30:00", 5400), ("1d", 86400)],
)
def test_a_limit_as_people_type_it(text, seconds):
    assert seconds_of(text) == seconds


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

"""Forces each rank's samples into a bin of its own, and stores what each rank ends with."""

import torch
from mmengine.hooks import Hook
from mmseg.registry import HOOKS

from mmrsod.cli.main import main


@HOOKS.register_module()
class RankProbe(Hook):
    def before_train(self, runner):
        assert not runner.model.find_unused_parameters
        rpl, _, dad = runner.model.module.neck
        rpl.proportion.register_forward_hook(lambda _, args, share: share * 0.1 + 0.8 * runner.rank)
        self.bins = set()
        dad.register_forward_pre_hook(lambda _, x: self.bins.update(dad.choose_bins(*x).tolist()))

    def after_train(self, runner):
        state = dict(bins=sorted(self.bins), weights=dict(runner.model.named_parameters()))
        torch.save(state, f"{runner.work_dir}/rank{runner.rank}.pt")


@HOOKS.register_module()
class NextCommand(Hook):
    """Runs another command in these processes, which take seconds to start."""

    def __init__(self, words):
        self.words = words

    def after_run(self, runner):
        assert main(self.words) == 0


@HOOKS.register_module()
class WeightsProbe(Hook):
    def after_train(self, runner):
        state = dict(steps=runner.iter, weights=dict(runner.model.named_parameters()))
        torch.save(state, f"{runner.work_dir}/rank{runner.rank}.pt")

"""Forces each rank's samples into a bin of its own, and stores what each rank ends with."""

import torch
from mmengine.hooks import Hook
from mmseg.registry import HOOKS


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

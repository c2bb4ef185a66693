"""Times training through the runner, from files, against a bare loop on tensors in memory.

python benchmarks/train_speed.py --data-root data/EORSSD

The two take turns on the same model, so that a noisy machine slows both alike.
"""

import argparse
import statistics
import tempfile
import time

import torch
from mmengine.hooks import Hook

from mmrsod.apis.runs import point_at_data, read_run_config
from mmrsod.engine.launch import open_runner

TURN = 20  # steps, which include one of the logger's lines


class TakeTurns(Hook):
    priority = "LOWEST"

    def before_train(self, runner):
        self.pairs, self.start = [], None
        self.wrapper, self.optimiser = runner.optim_wrapper, runner.optim_wrapper.optimizer

    def after_train_iter(self, runner, batch_idx, data_batch, outputs):
        if (batch_idx + 1) % TURN:
            return
        through_runner = self.start and time.perf_counter() - self.start
        bare = self.bare_loop(runner.model, data_batch)
        if through_runner:
            self.pairs.append((through_runner / TURN, bare / TURN))
        self.start = time.perf_counter()

    def bare_loop(self, model, data_batch):
        batch = model.data_preprocessor(data_batch, True)
        start = time.perf_counter()
        for _ in range(TURN):
            with self.wrapper.optim_context(model):
                losses = model.loss(batch["inputs"], batch["data_samples"])
            sum(losses.values()).backward()
            self.optimiser.step()
            self.optimiser.zero_grad()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-root", required=True)
    parser.add_argument("--config", default="rdnet_lite_eorssd")
    parser.add_argument("--turns", type=int, default=4)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cfg = read_run_config(args.config, {"train_cfg.max_epochs": 1}, folder)
        point_at_data(cfg, args.data_root, None, None, None)
        loader = cfg.train_dataloader
        loader.dataset.indices = loader.batch_size * TURN * (args.turns + 1)
        with open_runner(cfg) as runner:
            runner.register_hook(turns := TakeTurns())
            runner.train()
    for ours, bare in turns.pairs:
        print(f"Runner {ours:.3f} s a step, bare loop {bare:.3f} s: {ours / bare:.3f} times")
    print(f"Median: {statistics.median(ours / bare for ours, bare in turns.pairs):.3f} times")


if __name__ == "__main__":
    main()

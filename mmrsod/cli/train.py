"""`mmrsod train`"""

import argparse

from mmrsod import UserError
from mmrsod.cli._options import add_run_arguments, config_from
from mmrsod.memory import starting_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument("--resume", action="store_true", help="continue the run in --work-dir")


def run(args: argparse.Namespace) -> None:
    cfg = config_from(args)
    cfg.resume = args.resume or cfg.get("resume", False)

    with starting_up():
        from mmengine.device import get_device

        from mmrsod.cli._runner import open_runner
        from mmrsod.engine.wrappers import mixed_precision_wrapper
        from mmrsod.inference.configs import has_shared_work_dir

    if args.amp:
        wrapper = cfg.optim_wrapper.get("type", "OptimWrapper")
        if wrapper not in ("OptimWrapper", "AmpOptimWrapper", "BFloat16OptimWrapper"):
            raise UserError(f"--amp cannot be combined with this config's {wrapper}.")
        if wrapper == "OptimWrapper":
            cfg.optim_wrapper.type = mixed_precision_wrapper(get_device())
    numbered = not args.work_dir and has_shared_work_dir(cfg)
    with open_runner(cfg, training=True, numbered=numbered) as runner:
        runner.train()
        if runner.rank == 0:
            print(f"The checkpoints are in {runner.work_dir}")

"""`mmrsod test`"""

import argparse

from mmrsod.cli._options import add_run_arguments, config_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument("checkpoint", help="a .pth file from train or convert")
    parser.add_argument("--out", metavar="DIR", help="write 8-bit STEM.png maps here")
    parser.add_argument("--tta", action="store_true", help="average the four flips")


def run(args: argparse.Namespace) -> None:
    # A subfolder, because the runner stores its config, and would replace the training run's.
    cfg = config_from(args, subfolder="test")
    cfg.load_from, cfg.resume = args.checkpoint, False
    if args.out:
        evaluator = cfg.test_evaluator
        (evaluator[0] if isinstance(evaluator, list) else evaluator).output_dir = args.out
    if args.tta:
        cfg.model = dict(type="SODTTAModel", module=cfg.model)

    from mmrsod.cli._runner import open_runner

    with open_runner(cfg) as runner:
        runner.test()

"""`mmrsod test`"""

import argparse
from pathlib import Path

from mmrsod import UserError
from mmrsod.cli._options import add_run_arguments, config_from
from mmrsod.memory import starting_up
from mmrsod.utils.outputs import check_file, write_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument(
        "checkpoint", nargs="?", help="a .pth file from train or convert; a model file needs none"
    )
    parser.add_argument("--out", metavar="DIR", help="write 8-bit STEM.png maps here")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the figures here")
    parser.add_argument("--tta", action="store_true", help="average the four flips")
    parser.add_argument("--show-dir", metavar="DIR", help="draw picture, mask, map and errors here")
    parser.add_argument(
        "--show-features",
        nargs="+",
        default=[],
        metavar="MODULE",
        help="also draw the feature maps before and after these modules, such as neck.2",
    )


def run(args: argparse.Namespace) -> None:
    if args.show_features and not args.show_dir:
        raise UserError("--show-features needs a --show-dir to draw into.")
    if args.show_features and args.compile:
        raise UserError("A compiled model keeps no feature maps to show. Leave out --compile.")
    if args.out and args.show_dir and Path(args.out).resolve() == Path(args.show_dir).resolve():
        raise UserError("--out and --show-dir both write STEM.png. Give them different folders.")
    if args.json:
        check_file(args.json)
    # A subfolder, to keep a test's log and config apart from the training run's.
    cfg = config_from(args, subfolder="test")
    cfg.load_from, cfg.resume = args.checkpoint or cfg.get("model_file"), False
    if not cfg.load_from:
        raise UserError(f"{args.config} is a config, which holds no weights. Add a checkpoint.")
    if args.out:
        evaluator = cfg.test_evaluator
        (evaluator[0] if isinstance(evaluator, list) else evaluator).output_dir = args.out
    if args.show_dir:
        cfg.setdefault("default_hooks", {})["visualization"] = dict(
            type="SODPictureHook", draw=True, out_dir=args.show_dir, features=args.show_features
        )
    if args.amp:
        cfg.test_cfg.fp16 = True
    if args.tta:
        cfg.model = dict(type="SODTTAModel", module=cfg.model)

    with starting_up():
        from mmrsod.cli._runner import open_runner

    with open_runner(cfg) as runner:
        scores = {name: float(value) for name, value in runner.test().items()}
        if args.json and runner.rank == 0:
            write_json(args.json, dict(mmrsod="test", scores=scores))

"""`mmrsod reproduce`"""

import argparse
import hashlib
import json
import statistics
import sys
from pathlib import Path
from subprocess import run as run_program
from typing import Any

from mmrsod import UserError
from mmrsod.atomic import atomic_write
from mmrsod.cli._options import add_run_arguments, config_from
from mmrsod.columns import format_columns
from mmrsod.published import published_for
from mmrsod.scoring import METRICS

_PAPERS_SETTING = "paper/"
_NO_TF32 = "env_cfg.allow_tf32=False"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=[0], metavar="N", help="one run each; default: 0"
    )


def run(args: argparse.Namespace) -> int:
    if args.launcher != "none":
        raise UserError("The papers train on one device, and so does this. Leave out the launcher.")
    if args.images:
        raise UserError("This needs a training and a test split. Give their folder as --data-root.")
    if not all(0 <= seed < 2**32 for seed in args.seeds):
        raise UserError("A seed is a number from 0 to 2 ** 32 - 1.")
    # Compiling changes no result, so a run may go on without it.
    cfg = config_from(argparse.Namespace(**vars(args) | dict(compile=False)), "reproduce")
    folder = Path(cfg.pop("work_dir"))
    if missing := [key for key in ("train_dataloader", "test_dataloader") if not cfg.get(key)]:
        raise UserError(f"{args.config} has no {missing[0]}.")
    recipe = hashlib.sha256(repr([cfg.to_dict(), args.amp]).encode()).hexdigest()

    from mmrsod.engine.run_folder import RunFolder

    parent = RunFolder(folder)
    parent.lock()
    try:
        _claim(folder, recipe)
        return _run_seeds(args, folder, published_for(cfg.filename))
    finally:
        parent.release()


def _run_seeds(args: argparse.Namespace, folder: Path, paper: dict[str, float]) -> int:
    from mmrsod.engine.run_folder import RunFolder

    scores = {}
    for seed in dict.fromkeys(args.seeds):
        own = RunFolder(folder / f"seed_{seed}")
        resume = ["--resume"] * bool(own.checkpoints())
        options = "--cfg-options", *args.cfg_options, _NO_TF32, f"randomness.seed={seed}"
        speed = [*["--amp"] * args.amp, *["--compile"] * args.compile]
        if status := _start("train", args, "--work-dir", own.path, *resume, *speed, *options):
            return status
        if not own.checkpoints():
            raise UserError(f"{args.config} saves no checkpoint, so there is nothing to test.")
        # The last epoch, in float32: no checkpoint is chosen, and rounding is not compared.
        result = own.path / "scores.json"
        places = "--work-dir", own.path / "test", "--json", result
        if status := _start("test", args, own.checkpoints()[-1], *places, *options):
            return status
        scores[seed] = json.loads(result.read_text())["scores"]
    print(f"\n{_compare(args, paper, scores)}")
    return 0


def _claim(folder: Path, recipe: str) -> None:
    """Or a full run would carry on from a rehearsal's checkpoints."""
    record = folder / ".recipe"
    if any(folder.glob("seed_*/*.pth")) and not (record.exists() and record.read_text() == recipe):
        raise UserError(f"{folder} holds runs with other settings. Choose another --work-dir.")
    with atomic_write(record) as file:
        file.write(recipe.encode())


def _start(command: str, args: argparse.Namespace, *rest: object) -> int:
    """In a process of its own, since mmengine shares its loggers between the runs of one."""
    data = ["--data-root", args.data_root] if args.data_root else []
    data += ["--bands", ",".join(map(str, args.bands))] if args.bands else []
    words = [sys.executable, "-m", "mmrsod", command, args.config, *data, *map(str, rest)]
    return run_program(words, check=False).returncode


def _compare(args: argparse.Namespace, paper: dict[str, float], scores: dict[int, Any]) -> str:
    first = next(iter(scores.values()))
    prefix = _PAPERS_SETTING if f"{_PAPERS_SETTING}S" in first else ""
    names = [name for name in METRICS if name in first] or list(first)
    ours = {name: [own[prefix + name] for own in scores.values()] for name in names}
    rows: dict[str, Any] = {"Paper": paper} if paper else {}
    for index, seed in enumerate(scores):
        rows[f"Ours, seed {seed}"] = {name: values[index] for name, values in ours.items()}
    means = {name: statistics.mean(values) for name, values in ours.items()}
    if len(scores) > 1:
        rows["Ours, mean"] = means
        rows["Standard deviation"] = {name: statistics.stdev(ours[name]) for name in names}
    if paper:
        rows["Ours minus paper"] = {n: means[n] - paper[n] for n in names if n in paper}
    table = [
        [label, *(f"{row[name]:.4f}" if name in row else "-" for name in names)]
        for label, row in rows.items()
    ]
    setting = "in the paper's setting" if prefix else "by its own evaluator"
    lines = [f"{args.config}, scored {setting}", format_columns([["", *names], *table])]
    if not paper:
        lines.append("No figures are published for this config.")
    elif changes := [*["--amp"] * args.amp, *args.cfg_options]:
        lines.append(f"Ours is not the paper's recipe: {' '.join(changes)}")
    return "\n".join(lines)

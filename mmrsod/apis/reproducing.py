"""`reproduce`: trains and tests a paper's config, and sets the result beside the paper's."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmrsod.apis.runs import point_at_data, read_run_config
from mmrsod.apis.testing import test
from mmrsod.apis.training import train
from mmrsod.engine.run_folder import RunFolder
from mmrsod.scoring import METRICS
from mmrsod.scoring.published import published_for
from mmrsod.utils.atomic import atomic_write
from mmrsod.utils.columns import format_columns
from mmrsod.utils.digests import digest_of_bytes
from mmrsod.utils.errors import UserError

_PAPERS_SETTING = "paper/"


@dataclass
class Reproduction:
    """Printing it gives the table."""

    config: str
    paper: dict[str, float]
    seeds: dict[int, dict[str, float]]  # each run's metrics
    changes: list[str]  # to the paper's recipe

    def __str__(self) -> str:
        return _compare(self.config, self.paper, self.seeds, self.changes)


def reproduce(
    config: str | Path,
    *,
    seeds: Sequence[int] = (0,),
    data_root: str | Path | None = None,
    bands: Sequence[int] | None = None,
    work_dir: str | Path | None = None,
    cfg_options: Mapping[str, Any] | None = None,
    amp: bool = False,
    compile: bool = False,
    verbose: bool = False,
) -> Reproduction:
    """One run for each seed, continued if it was interrupted. The other arguments are `train`'s."""
    if not (seeds and all(0 <= seed < 2**32 for seed in seeds)):
        raise UserError("A seed is a number from 0 to 2 ** 32 - 1.", "seeds")
    # Compiling changes no result, so a run may go on without it.
    cfg = read_run_config(config, cfg_options, work_dir, "reproduce", launcher="none")
    point_at_data(cfg, data_root, None, None, bands)
    folder = RunFolder(cfg.pop("work_dir"))
    if missing := [key for key in ("train_dataloader", "test_dataloader") if not cfg.get(key)]:
        raise UserError(f"{config} has no {missing[0]}.")

    changes = [f"{key}={value}" for key, value in (cfg_options or {}).items()]
    changes += ["mixed precision"] if amp else []
    result = Reproduction(str(config), published_for(cfg.filename), {}, changes)
    folder.lock()
    try:
        _claim(folder.path, digest_of_bytes(repr([cfg.to_dict(), amp]).encode()))
        for seed in dict.fromkeys(seeds):
            own = RunFolder(folder.path / f"seed_{seed}")
            options = {**(cfg_options or {}), "env_cfg.allow_tf32": False, "randomness.seed": seed}
            shared: dict[str, Any] = dict(data_root=data_root, bands=bands, cfg_options=options)
            shared |= dict(launcher="none", verbose=verbose)
            resume = bool(own.checkpoints())
            train(config, work_dir=own.path, resume=resume, amp=amp, compile=compile, **shared)
            if not own.checkpoints():
                raise UserError(f"{config} saves no checkpoint, so there is nothing to test.")
            # The last epoch, in float32: no checkpoint is chosen, and rounding is not compared.
            shared |= dict(work_dir=own.path / "test", json=own.path / "scores.json")
            result.seeds[seed] = test(config, own.checkpoints()[-1], **shared)
    finally:
        folder.release()
    return result


def _claim(folder: Path, recipe: str) -> None:
    """Or a full run would carry on from a rehearsal's checkpoints."""
    record = folder / ".recipe"
    if any(folder.glob("seed_*/*.pth")) and not (record.exists() and record.read_text() == recipe):
        raise UserError(f"{folder} holds runs with other settings. Choose another.", "work_dir")
    with atomic_write(record) as file:
        file.write(recipe.encode())


def _compare(
    config: str, paper: dict[str, float], scores: dict[int, Any], changes: list[str]
) -> str:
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
    lines = [f"{config}, scored {setting}", format_columns([["", *names], *table])]
    if not paper:
        lines.append("No metrics are published for this config.")
    elif changes:
        lines.append(f"Ours is not the paper's recipe: {', '.join(changes)}")
    return "\n".join(lines)

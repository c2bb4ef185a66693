"""Trains a config, or fine-tunes a model file: `mmrsod.train`."""

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from mmengine.config import Config

from mmrsod.apis.configs import has_shared_work_dir
from mmrsod.apis.runs import (
    check_is_whole_config,
    defaults_of,
    point_at_data,
    read_run_config,
    record_bands,
    record_spec_in_file,
    record_whole_size,
)
from mmrsod.apis.training_options import (
    add_teachers,
    add_unlabelled,
    choose_precision,
    whole_unlabelled_images,
)
from mmrsod.engine.distributed import on_main_process
from mmrsod.engine.hooks.checkpoint_hook import final_checkpoint
from mmrsod.engine.runner import open_runner
from mmrsod.engine.time_budget import StepPlan, apply_time_budget
from mmrsod.labels.in_memory import Geometries, TemporaryPath, accepts_geometries
from mmrsod.utils.durations import parse_duration
from mmrsod.utils.errors import UserError, refuse_empty_strings
from mmrsod.zoo import is_model_file


@accepts_geometries("labels", "area")
def train(
    config: str | Path,
    *,
    data_root: str | Path | None = None,
    images: str | Path | None = None,
    masks: str | Path | None = None,
    labels: str | Path | Geometries | Sequence[str | Path | Geometries] | None = None,
    classes: Sequence[str] = (),
    area: str | Path | Geometries | None = None,
    crowds: str | None = None,
    bands: Sequence[int] | None = None,
    teachers: Sequence[str | Path] = (),
    unlabelled: str | Path | None = None,
    work_dir: str | Path | None = None,
    cfg_options: Mapping[str, Any] | None = None,
    time_limit: float | str | None = None,
    steps: int | str | None = None,
    resume: bool = False,
    amp: bool = False,
    compile: bool = False,
    launcher: str | None = None,
    verbose: bool = False,
) -> Path:
    """Train a config, or fine-tune a model file.

    Args:
        config: A config file, a shipped config's name, a `.safetensors` model file, or `shipped`.
        data_root: One dataset's folder.
        images, masks: In place of `data_root`, any two folders, whose files pair by stem.
        labels: In place of `masks`, objects in any format of `read_labels`. Then `images` may be
            one scene, and `config` is a model file. A GeoDataFrame or shapely geometries, here or
            as `area`, are stored in the work folder. A list adds later sources, such as
            corrections, to the first.
        classes, area: The labels' classes to find, and polygons within which they are complete.
        crowds: What COCO's `iscrowd=1` marks, where the file does not tell: `objects` or `ignore`.
        bands: The images' red, green and blue bands, or one band, counted from 1.
        teachers: Model files whose maps and features the model learns from, beside its labels.
        unlabelled: A folder of more images to learn from; with `labels`, perhaps one scene.
        work_dir: The run's folder; by default one under `work_dirs`.
        cfg_options: Overrides, such as `{"train_cfg.max_epochs": 20}`.
        time_limit: Seconds, or text such as `1h30m`. If the config would take longer, its whole
            schedule is scaled to fewer steps, which `steps.txt` in `work_dir` records.
        steps: In place of a time limit, the number of steps, or the line in such a record.
        resume: Continue the run in `work_dir`.
        amp: Mixed precision: float16 on a GPU, bfloat16 on a CPU.
        compile: Use `torch.compile`, which takes minutes to start.
        launcher: `pytorch`, `slurm`, `mpi` or `none`; by default `pytorch` under torchrun.
        verbose: Print the whole log, which otherwise goes only to its file.

    Returns:
        The best checkpoint on validation if the config keeps one, and otherwise the last. With
        `labels`, a model file, which also stores the tile size that suits the objects.
    """
    refuse_empty_strings(config=config, data_root=data_root, images=images, masks=masks)
    refuse_empty_strings(labels=labels, classes=classes, area=area, teachers=teachers)
    refuse_empty_strings(unlabelled=unlabelled, work_dir=work_dir, launcher=launcher)
    plan, deadline = read_length(steps, time_limit)
    if labels and (masks or data_root or not images):
        raise UserError("Labels go with images, and with no other data.", "labels", "images")
    if labels and not is_model_file(config):
        raise UserError(f"Labels fine-tune a model file, such as shipped. Export {config} first.")
    if (classes or area or crowds) and not labels:
        raise UserError(
            "Classes, crowds and an area apply only to labels. Give labels too.", "labels"
        )
    if unlabelled and not Path(unlabelled).expanduser().exists():
        raise UserError(f"{unlabelled} does not exist. Give a folder of images.", "unlabelled")
    cfg = read_run_config(config, cfg_options, work_dir, "", compile, launcher, bool(labels))
    check_is_whole_config(cfg, "train_dataloader", "train_cfg", "optim_wrapper")
    fine_tuning = None
    if images and labels:
        from mmrsod.apis.fine_tuning import ObjectFineTuning  # slow to import

        fine_tuning = ObjectFineTuning(
            cfg, cfg_options or {}, images, labels, classes, area, bands, crowds
        )
    else:
        point_at_data(cfg, data_root, images, masks, bands, is_trained=is_model_file(config))
        record_bands(cfg)
        if "predict_cfg.whole_up_to" not in (cfg_options or {}):
            record_whole_size(cfg)
        if tile := defaults_of(cfg).tile:
            print(
                f"This model predicts in tiles of {tile} px, but is trained on whole images here. "
                "Give it images of about that size, or train it with labels.",
                file=sys.stderr,
            )
    if cfg_options or bands is not None:
        record_spec_in_file(cfg, config, bool(labels))
    if teachers:
        add_teachers(cfg, teachers, on_crops=bool(fine_tuning))
    if unlabelled:
        dataset_of = fine_tuning.unlabelled_crops if fine_tuning else whole_unlabelled_images
        add_unlabelled(cfg, dataset_of(cfg, unlabelled))
    cfg.resume = resume or cfg.get("resume", False)
    choose_precision(cfg, amp)
    numbered = not work_dir and has_shared_work_dir(cfg)
    store = partial(_store_geometries, labels=labels, area=area)
    with open_runner(
        cfg, training=True, numbered=numbered, verbose=verbose, prepare=store
    ) as runner:
        if fine_tuning:
            return fine_tuning.run(runner, plan, deadline)
        apply_time_budget(runner, plan, deadline)
        runner.train()
        return final_checkpoint(runner)


def _store_geometries(cfg: Config, **paths: object) -> None:
    """Keep labels that were given in memory in the work folder, and point the dataset at them."""
    dataset = cfg.train_dataloader.dataset
    for key, given in paths.items():
        sources = given if isinstance(given, list | tuple) else [given]
        for index, path in enumerate(sources):
            if isinstance(path, TemporaryPath):
                stored = on_main_process(partial(path.copy_to, Path(cfg.work_dir)))
                if len(sources) == 1:
                    dataset[key] = stored
                else:
                    dataset[key][index] = stored


def read_length(
    steps: int | str | None, time_limit: float | str | None
) -> tuple[StepPlan | None, float | None]:
    """Parse a run's length into a plan of steps or a `time.monotonic` deadline."""
    if time_limit is not None and steps is not None:
        raise UserError("Give a time limit or the steps, not both.", "time_limit", "steps")
    plan = None if steps is None else StepPlan.parse(steps)
    deadline = None if time_limit is None else monotonic() + parse_duration(time_limit)
    return plan, deadline

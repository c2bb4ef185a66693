"""Fine-tune a model file on labelled objects: `mmrsod train FILE --images ... --labels ...`.

The labels decide the tile size, the objects' shape and the classes. The held-out ones decide when
training ends, and the threshold. All of these settings are stored with the new weights.
"""

import copy
import json
import math
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from mmengine.config import Config
from mmengine.device import get_device
from mmengine.runner import Runner

from mmrsod.apis.held_out import HeldOutMap, count_objects, fit_settings
from mmrsod.apis.loading import load_model
from mmrsod.apis.object_tiling import choose_tiling, pixel_size_in_metres
from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.devices import cpu_has_bfloat16
from mmrsod.backends.pytorch import EagerBackend, LoadedModel
from mmrsod.backends.selection import select_backend
from mmrsod.datasets.object_targets import ObjectTarget, choose_target
from mmrsod.engine.distributed import on_main_process
from mmrsod.engine.hooks.checkpoint_hook import final_checkpoint
from mmrsod.engine.time_budget import StepPlan, apply_time_budget
from mmrsod.engine.wrappers import unwrap
from mmrsod.formats import predict_defaults
from mmrsod.formats.checkpoint import Checkpoint, read_checkpoint
from mmrsod.formats.model_file import model_file_bytes
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.formats.predict_defaults import PredictDefaults, head_channels
from mmrsod.formats.segmentor import load_segmentor
from mmrsod.imaging.bands import shared_band_names, shared_band_numbers
from mmrsod.imaging.folders import find_images
from mmrsod.labels import LabelledImage, read_labels
from mmrsod.labels.dataset import (
    KIND_NOUNS,
    MIN_SCORED_OBJECTS,
    hold_out,
    indices_in_area,
    labelled_area,
    objects_in_area,
    original_images,
)
from mmrsod.outputs import check_file, write_file, write_json
from mmrsod.predict.options import DEFAULT_TILE
from mmrsod.scoring.object_metrics import ObjectCounts
from mmrsod.utils.errors import UserError, count_of, some_of
from mmrsod.utils.files import find_copies
from mmrsod.utils.progress import with_progress
from mmrsod.utils.run_log import warn

MODEL_FILE = "model.safetensors"
SCORE_FILE = "held_out.json"

# A run has failed if its F1 on the held-out labels is below the first, or fell by the second.
_MIN_F1 = 0.2
_MAX_F1_DROP = 0.1

_MAX_CLASSES = 100
_CHOSEN_KEYS = ("dataset.zoom", "dataset.shape", "dataset.core", "predict_cfg.resolution")


class ObjectFineTuning:
    """One fine-tuning run: completes the config from the labels, then trains, scores and saves.

    Args:
        cfg: The fine-tuning recipe for a model file. It is modified in place.
        cfg_options: The user's overrides, which take priority over what is chosen here.
        images, labels, classes, area, bands, crowds: As for `mmrsod.train`.
    """

    def __init__(
        self,
        cfg: Config,
        cfg_options: Mapping[str, Any],
        images: str | Path,
        labels: str | Path | Sequence[str | Path],
        classes: Sequence[str],
        area: str | Path | None,
        bands: Sequence[int] | None,
        crowds: str | None = None,
    ) -> None:
        paths = find_images(images)
        self._labels = read_labels(labels, paths, classes, area, crowds, for_training=True)
        self._model_file = cfg.model_file
        self._original = load_model(self._model_file, None)
        backend = EagerBackend(self._original, RuntimeOptions("cpu"))
        backend.check_gives_saliency()
        self._input_side = min(backend.input_size(DEFAULT_TILE, DEFAULT_TILE))
        if not bands and (model_bands := backend.defaults.model_bands):
            bands = shared_band_numbers([image.path for image in self._labels.images], model_bands)

        self._overrides = _read_overrides(cfg_options)
        target = self._choose_target(can_tell_classes="decode_head" in cfg.model)
        tiling = choose_tiling(
            self._labels.images, self._input_side, bands, self._overrides.tile, target
        )
        self._defaults = self._complete_defaults(tiling.defaults, self._overrides)
        cfg[predict_defaults.KEY] = self._defaults.to_dict()
        # Class and band names come from the user's files, so validate them before they are stored.
        PredictDefaults.from_dict(self._defaults.to_dict(), f"a model of {labels}")

        # The dataset reads the labels again, so that the stored config alone describes the run.
        sources = [labels] if isinstance(labels, str | Path) else labels
        label_paths = [str(Path(source).expanduser()) for source in sources]
        dataset = cfg.train_dataloader.dataset
        dataset.update(
            images=str(Path(images).expanduser()),
            labels=label_paths if len(label_paths) > 1 else label_paths[0],
            classes=[classes] if isinstance(classes, str) else list(classes),
            area=area and str(Path(area).expanduser()),
            crowds=crowds,
            bands=self._defaults.bands,
            zoom=tiling.zoom,
            block=self._block_side(),
            shape=target.shape,
            core=target.core,
            by_class=bool(target.classes),
        )
        _adapt_to_labels(cfg, cfg_options, self._labels.images, target)
        _enlarge_crops(cfg, cfg_options, tiling.min_crop_side)
        self._wants_score = bool(dataset.held_out)
        self._training, self._validation = hold_out(
            self._labels.images, dataset.held_out, dataset.block
        )
        self._early_finish = cfg.get("early_finish")

        self._spec = self._set_head(cfg, target, backend.segmentor.out_channels)
        bfloat16_is_faster = get_device() == "cpu" and cpu_has_bfloat16()
        if bfloat16_is_faster and "optim_wrapper.type" not in cfg_options:
            cfg.optim_wrapper.type = "BFloat16OptimWrapper"

    def _choose_target(self, can_tell_classes: bool) -> ObjectTarget:
        """Return what the model will learn to predict, from the labels and the user's overrides."""
        images, classes = self._labels.images, self._labels.classes
        if names := self._overrides.classes:
            if len(names) > 1 and list(names) != classes:
                raise UserError(
                    "predict_cfg.classes takes one name, under which all classes are learned as "
                    "one. To rename several, change the labels.",
                    "cfg_options",
                )
            classes = list(names)
        if len(classes) > 1 and not can_tell_classes:
            warn("This model has no decode_head to give classes to, so it learns them as one.")
            classes = []
        target = choose_target(images, classes, self._overrides.shape, self._overrides.core)
        if len(target.classes) > _MAX_CLASSES:
            raise UserError(
                f"The labels have {len(classes)} classes. Pick at most {_MAX_CLASSES}, or learn "
                "them as one with the option predict_cfg.classes=[NAME].",
                "classes",
            )
        return target

    def _complete_defaults(
        self, defaults: PredictDefaults, overrides: PredictDefaults
    ) -> PredictDefaults:
        """Add the class names, the user's overrides and the band names to the chosen settings."""
        defaults = defaults._replace(classes=tuple(self._labels.classes) or None)
        defaults = defaults._replace(**overrides.to_dict())
        if defaults.bands:
            paths = [image.path for image in self._labels.images]
            defaults = defaults._replace(band_names=shared_band_names(paths, defaults.bands))
        if overrides.min_pixels is not None:  # it replaces both minimum areas, as --min-area does
            defaults = defaults._replace(min_unsure_pixels=overrides.min_unsure_pixels)
        return defaults

    def _block_side(self) -> int | None:
        """Return the side of held-out blocks: the tile size that the first labels alone give."""
        first = original_images(self._labels.images)
        if not any(map(objects_in_area, first)):
            return self._defaults.tile
        target = choose_target(first, (), self._overrides.shape)
        tiling = choose_tiling(first, self._input_side, None, self._overrides.tile, target)
        return tiling.defaults.tile

    def _set_head(self, cfg: Config, target: ObjectTarget, out_channels: int) -> ModelSpec:
        """Give the config's head its classes and losses, and return the new model's spec."""
        model = copy.deepcopy(self._original.spec.model)
        heads = [cfg.model.get("decode_head", cfg.model)]  # a ModuleSegmentor has its own losses
        if target.classes or out_channels > 2:
            class_count = max(len(target.classes), 1) + 1
            out_channels = class_count if target.classes else 1
            heads = _all_heads(cfg.model)
            for head in *heads, *_all_heads(model):
                head.update(num_classes=class_count, out_channels=out_channels)
                head.pop("loss_decode", None)  # it may not fit these channels
            cfg.custom_hooks = [*cfg.get("custom_hooks", []), dict(type="NewClassesHook")]
        for head in heads:
            if out_channels != 2:  # a softmax over two classes keeps its own
                head.update(copy.deepcopy(cfg.head_losses))
            if target.classes:
                head.loss_decode = dict(type="ObjectClassLoss", object_losses=head.loss_decode)
        return self._original.spec._replace(model=model, defaults=self._defaults)

    def unlabelled_crops(self, cfg: Config, images: str | Path) -> dict[str, Any]:
        """Return the config of a dataset that crops unlabelled images like the labelled ones.

        If one of them is a copy of a validation image, its held-out area is left out.
        """
        paths = find_images(images)
        validation = {Path(image.path): image for image in self._validation}
        training_stems = {image.stem for image in self._training}
        copies = find_copies(list(paths.values()), list(validation))
        zooms, held_out = {}, {}
        for stem, path in paths.items():
            if path in copies:
                original = validation[copies[path]]
                if original.stem not in training_stems:
                    continue  # the whole image is held out
                held_out[stem] = labelled_area(original).wkt
            zooms[stem] = self._zoom_for(path)
        if not zooms:
            raise UserError(f"Every image in {images} is held out. Give others.", "unlabelled")
        labelled = cfg.train_dataloader.dataset
        return dict(
            bands=labelled.bands,
            side=labelled.side,
            pipeline=labelled.pipeline,
            type="UnlabelledCropDataset",
            images=str(Path(images).expanduser()),
            zoom=zooms,
            held_out=held_out,
        )

    def _zoom_for(self, image: Path) -> float:
        """Return the image pixels per input pixel at which the model will see another image."""
        pixel_size = math.sqrt(math.prod(pixel_size_in_metres(image)))
        if self._defaults.resolution and pixel_size:
            return self._defaults.resolution / pixel_size
        return (self._defaults.tile or self._input_side) / self._input_side

    def run(self, runner: Runner, steps: StepPlan | None, deadline: float | None) -> Path:
        """Train, score the held-out labels before and after, and return the new model file."""
        out = Path(runner.work_dir, MODEL_FILE)
        started = monotonic()
        before = on_main_process(lambda: self._before_training(out))
        scoring_seconds = monotonic() - started  # twice this is reserved for the final scoring
        may_finish_early = self._early_finish and self._validation
        shorten = partial(self._early_total, runner) if may_finish_early else None
        apply_time_budget(runner, steps, deadline and deadline - 2 * scoring_seconds, shorten)
        runner.train()
        checkpoint = final_checkpoint(runner)
        on_main_process(lambda: self._after_training(checkpoint, out, before))
        return out

    def _before_training(self, out: Path) -> ObjectCounts | None:
        """Check that the result can be written, describe the run, and score the initial model."""
        check_file(out)
        check_file(out.with_name(SCORE_FILE))
        for warning in self._labels.notes:
            warn(warning)
        warn(f"Annotations: {self._labels.counts}.")
        tile, resolution = self._defaults.tile, self._defaults.resolution
        at_resolution = f", at {resolution:.3g} m per pixel of its input" if resolution else ""
        warn(f"The model will see tiles of {tile} px{at_resolution}.")
        classes = self._defaults.class_names(head_channels(self._spec.model))
        of_classes = f" of {len(classes)} classes: {', '.join(classes)}" if classes else ""
        _, plural = KIND_NOUNS[self._defaults.shape or "outline"]
        warn(f"It will find {plural}{of_classes}.")
        seen = {one.classes[index] for one in self._training for index in indices_in_area(one)}
        if unseen := [name for name in classes if name not in seen]:
            warn(f"There is no object to train on, so none will be found, of: {some_of(unseen)}.")

        training = f"Training on {_describe(self._training)}"
        if not self._validation:
            reason = "Too few can be held out" if self._wants_score else "Nothing is held out"
            warn(f"{training}. {reason}, so there is no score.")
            return None
        training_stems = {image.stem for image in self._training}
        in_blocks = any(image.stem in training_stems for image in self._validation)
        warn(f"{training}; holding out {_describe(self._validation, in_blocks)}.")

        # The original keeps its own kind of objects, and sees the images as the new model will.
        original, new = load_model(self._model_file, None), self._defaults
        settings = original.spec.defaults._replace(
            tile=new.tile, resolution=new.resolution, bands=new.bands, band_names=new.band_names
        )
        maps = self._predict(original._replace(spec=original.spec._replace(defaults=settings)))
        return _log_score("Before", count_objects(maps, settings))

    def _early_total(self, runner: Runner, step: int) -> int | None:
        """Return the number of steps to finish in, if the held-out objects are found already."""
        rule = self._early_finish
        total = round(step * rule.factor)
        check_steps = [round(share * runner.cfg.train_cfg.max_iters) for share in rule.check_at]
        if step not in check_steps or total >= runner.max_iters:
            return None
        maps = self._predict(self._load_model(dict(state_dict=unwrap(runner.model).state_dict())))
        counts = count_objects(maps, fit_settings(maps, self._defaults, self._overrides))
        f1 = counts.metrics()["F1"]
        if f1 < rule.f1 or counts.true + counts.missed < rule.min_objects:
            return None
        warn(f"The held-out F1 is {f1:.3f} after {step} steps, so training ends at step {total}.")
        return total

    def _after_training(self, checkpoint: Path, out: Path, before: ObjectCounts | None) -> None:
        """Fit the settings and score the model, then save it and record whether the run failed."""
        weights, settings = read_checkpoint(checkpoint), self._defaults
        record: dict[str, object] = dict(failed=False)
        if before is not None:
            maps = self._predict(self._load_model(weights))
            settings = fit_settings(maps, settings, self._overrides)
            warn(f"Fitted to the held-out objects: {_describe_settings(settings)}.")
            after = _log_score("After", count_objects(maps, settings))
            if reason := explain_failure(before, after):
                warn(f"The fine-tune failed: {reason}.")
            record = dict(failed=bool(reason), before=before._asdict(), after=after._asdict())
        state = self._load_model(weights).segmentor.state_dict()  # a backend changes its own copy
        write_file(out, model_file_bytes(self._spec._replace(defaults=settings), state))
        write_json(out.with_name(SCORE_FILE), record)

    def _load_model(self, weights: Checkpoint) -> LoadedModel:
        """Build the new model with these weights."""
        segmentor = load_segmentor(self._spec, self._model_file, weights, "This run")
        return self._original._replace(segmentor=segmentor.eval(), spec=self._spec)

    def _predict(self, model: LoadedModel) -> list[HeldOutMap]:
        """Predict the held-out images or blocks, as `predict` would."""
        backend = select_backend(model, RuntimeOptions())
        images = with_progress(self._validation, len(self._validation), "Scoring")
        return [HeldOutMap(backend, labelled) for labelled in images]


def _all_heads(model: Mapping[str, Any]) -> list[Any]:
    """Return the configs of a segmentor's decode head and of its auxiliary heads with classes."""
    auxiliary = model.get("auxiliary_head") or []
    auxiliary = [auxiliary] if isinstance(auxiliary, Mapping) else auxiliary
    return [model["decode_head"], *(head for head in auxiliary if "num_classes" in head)]


def _log_score(when: str, counts: ObjectCounts) -> ObjectCounts:
    """Log the object F1 on the held-out labels, and return the counts."""
    total = counts.true + counts.missed
    warn(
        f"{when}: object F1 {counts.metrics()['F1']:.3f} on {count_of(total, 'held-out object')} "
        f"({counts.true} found, {counts.missed} missed, {counts.false} false)"
        + (", which are too few to rely on" if total < MIN_SCORED_OBJECTS else "")
    )
    return counts


def _describe_settings(settings: PredictDefaults) -> str:
    """Return a phrase with the threshold and the minimum size."""
    area = settings.min_unsure_pixels or settings.min_pixels or 0
    size = f"minimum area {area:g}"
    if settings.shape == "point":
        size = f"minimum distance {settings.min_distance:g}"
    return f"threshold {settings.threshold:g}, {size} px of the model's input"


def explain_failure(before: ObjectCounts, after: ObjectCounts) -> str | None:
    """Return why these counts on the held-out labels show a failed run, or None if they do not."""
    old, new = before.metrics()["F1"], after.metrics()["F1"]
    if new < _MIN_F1:
        return f"its F1 of {new:.3f} is too low to count objects with"
    if new < old - _MAX_F1_DROP:
        return f"the F1 fell from {old:.3f} to {new:.3f}"
    return None


def has_failed(model_file: Path) -> bool:
    """Return whether the run that wrote this model file failed on its held-out labels."""
    return json.loads(model_file.with_name(SCORE_FILE).read_bytes())["failed"]


def _read_overrides(cfg_options: Mapping[str, Any]) -> PredictDefaults:
    """Return the user's `predict_cfg` settings, and refuse options that cannot take effect."""
    overrides = {}
    for key, value in cfg_options.items():
        section, _, name = key.partition(".")
        changes_model = section == "model" and not name.endswith("frozen_levels")
        if changes_model or key.endswith(_CHOSEN_KEYS):
            raise UserError(
                f"{key} cannot be set when fine-tuning on labels. The model comes from the file; "
                "use predict_cfg for the tile, shape or core, and head_losses for the losses.",
                "cfg_options",
            )
        if section == predict_defaults.KEY:
            overrides[name] = value
    # A model of points needs a min_distance, but the user need not give it.
    checked = PredictDefaults.from_dict(dict(min_distance=1) | overrides, "the options")
    return checked if "min_distance" in overrides else checked._replace(min_distance=None)


def _adapt_to_labels(
    cfg: Config,
    cfg_options: Mapping[str, Any],
    images: Sequence[LabelledImage],
    target: ObjectTarget,
) -> None:
    """Train longer on many objects and augment them less. Fade only objects with outlines."""
    dataset = cfg.train_dataloader.dataset
    if sum(len(objects_in_area(image)) for image in images) >= cfg.many_objects.count:
        if "train_cfg.max_iters" not in cfg_options:
            cfg.train_cfg.max_iters = cfg.many_objects.max_iters
        for name, value in cfg.many_objects.dataset.items():
            if not any(key.startswith(f"train_dataloader.dataset.{name}") for key in cfg_options):
                dataset[name] = value
    if target.shape != "outline" or target.core < 1:  # it would show the model where the labels are
        dataset.pipeline = [one for one in dataset.pipeline if one["type"] != "RandomFadeObjects"]


def _enlarge_crops(cfg: Config, cfg_options: Mapping[str, Any], min_side: int) -> None:
    """Make the crops big enough for the objects, with fewer iterations to take the same time."""
    dataset = cfg.train_dataloader.dataset
    if min_side <= dataset.side or "train_dataloader.dataset.side" in cfg_options:
        return
    if "train_cfg.max_iters" not in cfg_options:
        cfg.train_cfg.max_iters = round(cfg.train_cfg.max_iters * (dataset.side / min_side) ** 2)
    dataset.side = min_side


def _describe(images: Sequence[LabelledImage], in_blocks: bool = False) -> str:
    """Return a phrase such as "25 objects in 3 images"."""
    objects = count_of(sum(len(objects_in_area(image)) for image in images), "object")
    where = "in blocks of" if in_blocks else "in"
    return f"{objects} {where} {count_of(len(images), 'image')}"

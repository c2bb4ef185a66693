"""Fine-tune a model file on labelled objects: `mmrsod train FILE --images ... --labels ...`.

The size of the objects decides the tile size, which is stored with the new weights.
"""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import shapely
from mmengine.config import Config
from mmengine.device import get_device
from mmengine.runner import Runner

from mmrsod.apis.loading import load_model
from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.devices import cpu_has_bfloat16
from mmrsod.backends.pytorch import EagerBackend, LoadedModel
from mmrsod.backends.selection import select_backend
from mmrsod.engine.distributed import on_main_process
from mmrsod.engine.hooks.checkpoint_hook import final_checkpoint
from mmrsod.engine.time_budget import StepPlan, apply_time_budget
from mmrsod.formats import predict_defaults
from mmrsod.formats.model_file import model_file_bytes
from mmrsod.formats.predict_defaults import MAX_TILE, PredictDefaults
from mmrsod.geo.transform import transformer_for
from mmrsod.imaging import open_image
from mmrsod.imaging.bands import shared_band_names, shared_band_numbers
from mmrsod.imaging.folders import find_images
from mmrsod.imaging.sources import open_raster
from mmrsod.labels import LabelledImage, read_labels
from mmrsod.labels.dataset import MIN_SCORED_OBJECTS, hold_out, labelled_area, objects_in_area
from mmrsod.outputs import check_file, write_file, write_json
from mmrsod.predict.inference import predict_objects
from mmrsod.predict.options import DEFAULT_TILE, OutputOptions, Tiling
from mmrsod.scoring.object_metrics import ObjectCounts, match_objects
from mmrsod.utils.errors import UserError, count_of
from mmrsod.utils.files import find_copies
from mmrsod.utils.progress import with_progress
from mmrsod.utils.run_log import warn

MODEL_FILE = "model.safetensors"
SCORE_FILE = "held_out.json"

# A run has failed if its F1 on the held-out labels is below the first, or fell by the second.
_MIN_F1 = 0.2
_MAX_F1_DROP = 0.1

_TARGET_OBJECT_SIDE = 32  # in input pixels: the side of a square with the median object's area
_MIN_ZOOM = 0.25  # image pixels per input pixel; magnifying further shows no more detail
_OBJECT_LENGTHS_PER_CROP = 2
_MODEL_STRIDE = 32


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
        labels: str | Path,
        classes: Sequence[str],
        area: str | Path | None,
        bands: Sequence[int] | None,
        crowds: str | None = None,
    ) -> None:
        paths = find_images(images)
        self._labels = read_labels(labels, paths, classes, area, crowds, for_training=True)
        self._model_file = cfg.model_file
        loaded = load_model(self._model_file, None)
        self._spec = loaded.spec
        backend = EagerBackend(loaded, RuntimeOptions("cpu"))
        backend.check_gives_saliency()
        self._input_side = min(backend.input_size(DEFAULT_TILE, DEFAULT_TILE))

        if not bands and (model_bands := backend.defaults.model_bands):
            bands = shared_band_numbers([image.path for image in self._labels.images], model_bands)
        overrides = _read_overrides(cfg_options)
        tiling = choose_tiling(self._labels.images, self._input_side, bands, overrides.tile)
        self._defaults = self._complete_defaults(tiling.defaults, overrides)
        cfg[predict_defaults.KEY] = self._defaults.to_dict()
        # Class and band names come from the user's files, so validate them before they are stored.
        PredictDefaults.from_dict(self._defaults.to_dict(), f"a model of {labels}")

        # The dataset reads the labels again, so that the stored config alone describes the run.
        dataset = cfg.train_dataloader.dataset
        dataset.update(
            images=str(Path(images).expanduser()),
            labels=str(Path(labels).expanduser()),
            classes=[classes] if isinstance(classes, str) else list(classes),
            area=area and str(Path(area).expanduser()),
            bands=self._defaults.bands,
            zoom=tiling.zoom,
            block=tiling.defaults.tile,
        )
        if crowds:  # a run that was started before this key existed must still resume
            dataset.crowds = crowds
        _enlarge_crops(cfg, cfg_options, tiling.min_crop_side)
        self._wants_score = bool(dataset.held_out)
        self._training, self._validation = hold_out(
            self._labels.images, dataset.held_out, dataset.block
        )

        if backend.segmentor.out_channels == 1:
            cfg.model.decode_head.update(cfg.head_losses)
        bfloat16_is_faster = get_device() == "cpu" and cpu_has_bfloat16()
        if bfloat16_is_faster and "optim_wrapper.type" not in cfg_options:
            cfg.optim_wrapper.type = "BFloat16OptimWrapper"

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
        pixel_size = math.sqrt(math.prod(_pixel_size_in_metres(image)))
        if self._defaults.resolution and pixel_size:
            return self._defaults.resolution / pixel_size
        return (self._defaults.tile or self._input_side) / self._input_side

    def run(self, runner: Runner, steps: StepPlan | None, deadline: float | None) -> Path:
        """Train, score the held-out labels before and after, and return the new model file."""
        out = Path(runner.work_dir, MODEL_FILE)
        started = monotonic()
        before = on_main_process(lambda: self._before_training(out))
        scoring_seconds = monotonic() - started  # reserve as long again for the final scoring
        apply_time_budget(runner, steps, deadline and deadline - scoring_seconds)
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

        training = f"Training on {_describe(self._training)}"
        if not self._validation:
            reason = "Too few can be held out" if self._wants_score else "Nothing is held out"
            warn(f"{training}. {reason}, so there is no score.")
            return None
        training_stems = {image.stem for image in self._training}
        in_blocks = any(image.stem in training_stems for image in self._validation)
        warn(f"{training}; holding out {_describe(self._validation, in_blocks)}.")
        return self._score("Before", self._load_model(None))

    def _after_training(self, checkpoint: Path, out: Path, before: ObjectCounts | None) -> None:
        """Save the model file, score it, and record whether the run failed."""
        model = self._load_model(checkpoint)
        write_file(out, model_file_bytes(model.spec, model.segmentor.state_dict()))
        record: dict[str, object] = dict(failed=False)
        if before is not None:
            after = self._score("After", model)
            if reason := explain_failure(before, after):
                warn(f"The fine-tune failed: {reason}.")
            record = dict(failed=bool(reason), before=before._asdict(), after=after._asdict())
        write_json(out.with_name(SCORE_FILE), record)

    def _load_model(self, checkpoint: Path | None) -> LoadedModel:
        """Load the original or the checkpoint's weights, with this run's prediction settings."""
        model = load_model(self._model_file, checkpoint)
        return model._replace(spec=self._spec._replace(defaults=self._defaults))

    def _score(self, when: str, model: LoadedModel) -> ObjectCounts:
        """Score the held-out labels as `predict` and `eval` would, and log the object F1."""
        backend = select_backend(model, RuntimeOptions())
        margin = math.ceil((self._defaults.tile or 0) / 4)  # keeps objects on a block's edge whole
        counts = ObjectCounts()
        for labelled in with_progress(self._validation, len(self._validation), "Scoring"):
            area = labelled.area
            if area is not None:
                area = area.buffer(margin, join_style="mitre")
            with open_image(labelled.path, self._defaults.bands) as image:
                objects = predict_objects(backend, image, Tiling(), OutputOptions(), area)
            polygons = [found.pixels for found in objects]
            scores = [found.mean_probability for found in objects]
            counts += match_objects(polygons, scores, labelled)
        total = counts.true + counts.missed
        warn(
            f"{when}: object F1 {counts.metrics()['F1']:.3f} on "
            f"{count_of(total, 'held-out object')} "
            f"({counts.true} found, {counts.missed} missed, {counts.false} false)"
            + (", which are too few to rely on" if total < MIN_SCORED_OBJECTS else "")
        )
        return counts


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
        if changes_model or key.endswith(("dataset.zoom", "predict_cfg.resolution")):
            raise UserError(
                f"{key} cannot be set when fine-tuning on labels. The model comes from the file; "
                "use predict_cfg.tile to set the tile size, and head_losses to set the losses.",
                "cfg_options",
            )
        if section == predict_defaults.KEY:
            overrides[name] = value
    return PredictDefaults.from_dict(overrides, "the options")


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


class ObjectTiling(NamedTuple):
    """The scale at which a model should see a set of labelled images."""

    defaults: PredictDefaults  # to store in the model file
    zoom: float | dict[str, float]  # image pixels per input pixel; by stem if the images differ
    min_crop_side: int  # in input pixels


def choose_tiling(
    images: Sequence[LabelledImage],
    input_side: int,
    bands: Sequence[int] | None,
    tile: int | None = None,
) -> ObjectTiling:
    """Choose the tile size at which the median object is about 32 pixels wide in the model's input.

    Sizes are compared in metres if every image has a known pixel size, and otherwise in pixels.

    Args:
        images: The labelled images.
        input_side: The side of the model's input.
        bands: The bands to store with the settings.
        tile: A tile size to use instead of the chosen one.
    """
    pixel_sides = np.array([_pixel_size_in_metres(image.path) for image in images])
    pixel_metres = np.sqrt(pixel_sides.prod(axis=1)).tolist()
    in_metres = all(pixel_metres)
    pixel_sizes = pixel_metres if in_metres else [1.0] * len(images)
    median_pixel_size = float(np.median(pixel_sizes))

    areas, lengths = [], []
    for image, pixel_size in zip(images, pixel_sizes, strict=True):
        for geometry in objects_in_area(image):
            areas.append(geometry.area * pixel_size**2)
            lengths.append(2 * shapely.minimum_bounding_radius(geometry) * pixel_size)
    if not areas:
        raise UserError("No object lies within the labelled area.", "labels", "area")

    if not tile:
        ideal = math.sqrt(np.median(areas)) / _TARGET_OBJECT_SIDE / median_pixel_size * input_side
        image_side = float(np.median([max(image.shape) for image in images]))
        # The tile must stay within the limit on the image with the smallest pixels, too.
        max_tile = 0.99 * MAX_TILE * (pixel_sides.min() / median_pixel_size if in_metres else 1)
        min_tile = max(_MIN_ZOOM * input_side, _MODEL_STRIDE)
        tile = round(max(min(ideal, image_side, max_tile), min_tile))
    resolution = tile / input_side * median_pixel_size  # the size of one input pixel

    small_area = float(np.percentile(areas, 10)) / resolution**2  # the minimum may be a sliver
    defaults = PredictDefaults(
        tile=tile,
        resolution=float(f"{resolution:.4g}") if in_metres else None,
        bands=tuple(bands) if bands else None,
        threshold=0.5,
        # Other images may hold much smaller objects, and false specks rarely have high confidence.
        min_pixels=round(small_area / 10, 1),
        min_unsure_pixels=round(small_area, 1),
    )
    zooms = {image.stem: resolution / size for image, size in zip(images, pixel_sizes, strict=True)}
    zoom_is_uniform = max(zooms.values()) < 1.02 * min(zooms.values())
    crop_side = _OBJECT_LENGTHS_PER_CROP * np.percentile(lengths, 90) / resolution
    min_crop_side = min(math.ceil(crop_side / _MODEL_STRIDE) * _MODEL_STRIDE, input_side)
    return ObjectTiling(defaults, tile / input_side if zoom_is_uniform else zooms, min_crop_side)


def _pixel_size_in_metres(image: Path) -> tuple[float, float]:
    """Return a pixel's height and width on the ground, or zeros if they are unknown."""
    with open_raster(image) as raster:
        transformer = transformer_for(raster)
    return transformer.pixel_metres() if transformer else (0.0, 0.0)

"""Fine-tunes a model file on labelled objects, and stores it with the view that they call for."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import Any

from mmengine.config import Config
from mmengine.device import get_device
from mmengine.runner import Runner

from mmrsod.apis.loading import load_model
from mmrsod.apis.object_views import choose_object_view, zoom_on
from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.choosing import backend_of
from mmrsod.backends.devices import cpu_has_bfloat16
from mmrsod.backends.eager import EagerBackend
from mmrsod.backends.pytorch import LoadedModel
from mmrsod.engine.fitting.fitted_schedule_hook import fit_schedule
from mmrsod.engine.fitting.step_plan import StepPlan
from mmrsod.engine.hooks.checkpoint_hook import final_checkpoint
from mmrsod.engine.main_process import on_main_process
from mmrsod.formats import predict_defaults
from mmrsod.formats.model_file import model_file_bytes
from mmrsod.imaging import open_image
from mmrsod.imaging.bands import shared_band_names, shared_band_numbers
from mmrsod.imaging.folders import find_images
from mmrsod.labels import LabelledImage, read_labels
from mmrsod.labels.dataset import hold_out, labelled_area, objects_in_area
from mmrsod.predict.in_memory import find_in_image
from mmrsod.predict.options import DEFAULT_TILE, OutputOptions, Tiling
from mmrsod.scoring.objects import ObjectCounts, match_objects
from mmrsod.utils.errors import UserError, count_of
from mmrsod.utils.files import find_copies
from mmrsod.utils.outputs import check_file, write_file
from mmrsod.utils.progress import with_progress
from mmrsod.utils.run_log import warn

MODEL_FILE = "model.safetensors"


class ObjectFineTuning:
    """Completes `cfg`, which is the recipe around a model file, from the labels."""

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
        sources: dict[str, Any] = dict(
            images=str(Path(images).expanduser()),
            labels=str(Path(labels).expanduser()),
            classes=[classes] if isinstance(classes, str) else list(classes),
            area=area and str(Path(area).expanduser()),
        )
        if crowds:  # a run that was started without the key must still resume
            sources["crowds"] = crowds
        self._labels = read_labels(labels, find_images(images), classes, area, crowds)
        self._source = cfg.model_file
        loaded = load_model(self._source, None)
        self._spec, model = loaded.spec, EagerBackend(loaded, RuntimeOptions("cpu"))
        model.check_gives_saliency()
        self._input_side = input_side = min(model.input_size(DEFAULT_TILE, DEFAULT_TILE))
        paths = [image.path for image in self._labels.images]
        if not bands and (own := model.defaults.model_bands):
            bands = shared_band_numbers(paths, own)
        asked = _asked_defaults(cfg_options)
        view = choose_object_view(self._labels.images, input_side, bands, asked.tile)
        self._defaults = view.defaults._replace(classes=tuple(self._labels.classes) or None)
        self._defaults = self._defaults._replace(**asked.to_dict())
        if self._defaults.bands:
            names = shared_band_names(paths, self._defaults.bands)
            self._defaults = self._defaults._replace(band_names=names)
        if asked.min_pixels is not None:  # it replaces both least sizes, as min_area does
            self._defaults = self._defaults._replace(min_unsure_pixels=asked.min_unsure_pixels)
        cfg[predict_defaults.KEY] = self._defaults.to_dict()
        # The names come from the user's files, so check them before they enter a stored config.
        predict_defaults.PredictDefaults.from_dict(self._defaults.to_dict(), f"a model of {labels}")

        dataset = cfg.train_dataloader.dataset
        dataset.update(
            sources, bands=self._defaults.bands, zoom=view.zoom, block=view.defaults.tile
        )
        if view.least_crop > dataset.side and "train_dataloader.dataset.side" not in cfg_options:
            if "train_cfg.max_iters" not in cfg_options:  # so that it takes as long
                cfg.train_cfg.max_iters = round(
                    cfg.train_cfg.max_iters * (dataset.side / view.least_crop) ** 2
                )
            dataset.side = view.least_crop
        parts = hold_out(self._labels.images, dataset.held_out, dataset.block)
        self._training, self._validation = parts
        if model.segmentor.out_channels == 1:
            cfg.model.decode_head.update(cfg.head_losses)
        is_quicker = get_device() == "cpu" and cpu_has_bfloat16()
        if is_quicker and "optim_wrapper.type" not in cfg_options:
            cfg.optim_wrapper.type = "BFloat16OptimWrapper"

    def unlabelled_crops(self, cfg: Config, images: str | Path) -> dict[str, Any]:
        """The dataset that views `images` as the labelled ones, less any ground held out."""
        paths, scored = find_images(images), {Path(one.path): one for one in self._validation}
        copies = find_copies(list(paths.values()), list(scored))
        zoom, held_out = {}, {}
        for stem, path in paths.items():
            if path in copies:
                original = scored[copies[path]]
                if all(one.stem != original.stem for one in self._training):
                    continue  # it is held out whole
                held_out[stem] = labelled_area(original).wkt
            zoom[stem] = zoom_on(path, self._defaults, self._input_side)
        if not zoom:
            raise UserError(f"Every image in {images} is held out. Give others.", "unlabelled")
        labelled = cfg.train_dataloader.dataset
        return dict(
            {key: labelled[key] for key in ("bands", "side", "pipeline")},
            type="UnlabelledCropDataset",
            images=str(Path(images).expanduser()),
            zoom=zoom,
            held_out=held_out,
        )

    def run(self, runner: Runner, steps: StepPlan | None, deadline: float | None) -> Path:
        out = Path(runner.work_dir, MODEL_FILE)
        started = monotonic()
        on_main_process(lambda: self._start(out))
        scoring_seconds = monotonic() - started  # as long as the scoring at the end will take
        fit_schedule(runner, steps, deadline and deadline - scoring_seconds)
        runner.train()
        checkpoint = final_checkpoint(runner)
        on_main_process(lambda: self._finish(checkpoint, out))
        return out

    def _start(self, out: Path) -> None:
        check_file(out)
        for note in self._labels.notes:
            warn(note)
        warn(f"Annotations: {self._labels.counts}.")
        tile, resolution = self._defaults.tile, self._defaults.resolution
        on_ground = f", at {resolution:.3g} m per pixel of its input" if resolution else ""
        warn(f"The model will see tiles of {tile} px{on_ground}.")
        training = f"Training on {_describe(self._training)}"
        if not self._validation:
            warn(f"{training}. Nothing is held out, so there is no score.")
            return
        is_by_blocks = {one.stem for one in self._validation} & {o.stem for o in self._training}
        warn(f"{training}; holding out {_describe(self._validation, bool(is_by_blocks))}.")
        self._score("Before", self._load(None))

    def _finish(self, checkpoint: Path, out: Path) -> None:
        model = self._load(checkpoint)
        write_file(out, model_file_bytes(model.spec, model.segmentor.state_dict()))
        if self._validation:
            self._score("After", model)

    def _load(self, checkpoint: Path | None) -> LoadedModel:
        model = load_model(self._source, checkpoint)
        return model._replace(spec=self._spec._replace(defaults=self._defaults))

    def _score(self, when: str, model: LoadedModel) -> None:
        """As `predict` and `eval` would."""
        backend, counts = backend_of(model, RuntimeOptions()), ObjectCounts()
        # Without it, objects would be cut at a block's edge.
        margin = math.ceil((self._defaults.tile or 0) / 4)
        for truth in with_progress(self._validation, len(self._validation), "Scoring"):
            area = None if truth.area is None else truth.area.buffer(margin, join_style="mitre")
            with open_image(truth.path, self._defaults.bands) as image:
                found = find_in_image(backend, image, Tiling(), OutputOptions(), area)
            scores = [one.mean_probability for one in found]
            counts += match_objects([one.pixels for one in found], scores, truth)
        warn(
            f"{when}: object F1 {counts.metrics()['F1']:.3f} on what is held out "
            f"({counts.true} found, {counts.missed} missed, {counts.false} false)"
        )


def _asked_defaults(cfg_options: Mapping[str, Any]) -> predict_defaults.PredictDefaults:
    """Refuses the options that would not reach the model file, or would disagree with it."""
    asked = {}
    for key, value in cfg_options.items():
        section, _, name = key.partition(".")
        changes_model = section == "model" and not name.endswith("frozen_levels")
        if changes_model or key.endswith(("dataset.zoom", "predict_cfg.resolution")):
            raise UserError(
                f"{key} cannot be set in a fine-tune on labels. The model is the file's; "
                "predict_cfg.tile sets the view, and head_losses the losses.",
                "cfg_options",
            )
        if section == predict_defaults.KEY:
            asked[name] = value
    return predict_defaults.PredictDefaults.from_dict(asked, "the options")


def _describe(images: Sequence[LabelledImage], in_blocks: bool = False) -> str:
    objects = count_of(sum(len(objects_in_area(image)) for image in images), "object")
    return f"{objects} in {'blocks of ' * in_blocks}{count_of(len(images), 'image')}"

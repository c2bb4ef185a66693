"""Predicts many files into an output folder. If one input fails, the others are still done."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import Backend
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.geo.stored_maps import objects_of_map
from mmrsod.imaging.images import ImageReader, Pixels, open_image
from mmrsod.outputs import OutputFolder, Record
from mmrsod.predict.distributed import (
    SharedScene,
    broadcast,
    gather_results,
    help_with_scene,
    process_group,
)
from mmrsod.predict.inference import (
    TilePredictor,
    full_window,
    predict_whole,
    predict_windows,
    read_whole,
)
from mmrsod.predict.inputs import Input, area_in_pixels, find_inputs, possible_stems
from mmrsod.predict.jobs import Job, plan_job
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.results import (
    Detections,
    Listener,
    PredictResult,
    announce_results,
    recording_failure,
    source_name,
)
from mmrsod.predict.summary import (
    check_stale_summary,
    check_summary,
    remove_stale_summary,
    write_summary,
)
from mmrsod.predict.tiling import TilePlan, check_block_size, plan_tiles
from mmrsod.predict.writers import write_polygon_files, write_rasters
from mmrsod.utils.errors import UserError, some_of
from mmrsod.utils.processes import rank_and_count
from mmrsod.utils.progress import with_progress


def predict_files(
    load_backend: Callable[[], Backend],
    paths: Sequence[str | Path],
    out: Path,
    tiling: Tiling,
    options: OutputOptions,
    skip_existing: bool = False,
    *,
    area: str | Path | None = None,
    distributed: bool = False,
    listener: Listener | None = None,
) -> dict[Path, PredictResult]:
    """Predict files and folders into `out`, and return each input's result.

    `load_backend` is called only if some input can be opened. `Predictor.write` documents the
    other arguments. With `distributed`, only rank 0 returns results.
    """
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give a folder to write to.")
    if area is not None and not Path(area).expanduser().exists():
        raise UserError(f"{area} does not exist. Check the path.", "area")
    listener = listener or Listener()
    inputs = find_inputs(paths, out, listener.warn)
    rank, world_size = rank_and_count() if distributed else (0, 1)

    with OutputFolder(out, (item.path for item in inputs)) as output:
        if not skip_existing:  # otherwise the summary may turn out to need no writing
            check_summary(output, options)
        run = _Run(load_backend, output, tiling, options, area, skip_existing, listener)
        if world_size == 1:
            run.predict(inputs)
        else:
            with process_group():
                inputs = broadcast(inputs)  # all ranks must share out the same list
                run.predict_on_ranks(inputs)
        if rank > 0:
            return {}

        results = {item.path: run.results[item.path] for item in inputs}
        _warn_of_longer_stems(inputs, results, listener)
        announce_results(results, listener)
        write_summary(output, results, options, listener, skip_existing)
    return results


def _warn_of_longer_stems(
    inputs: Sequence[Input], results: dict[Path, PredictResult], listener: Listener
) -> None:
    maps = [results[item.path].map for item in inputs if item.stem != item.path.stem]
    if names := [path.name for path in maps if path]:
        listener.warn(f"Some inputs share a stem, so their maps are named {some_of(names)}.")


@dataclass
class _Run:
    """The settings of one `predict_files` call, and the results so far."""

    load_backend: Callable[[], Backend]
    output: OutputFolder
    tiling: Tiling
    options: OutputOptions
    area: str | Path | None
    skip_existing: bool
    listener: Listener
    results: dict[Path, PredictResult] = field(default_factory=dict)
    backend: Backend = field(init=False)
    tile_predictor: TilePredictor | None = None  # set when several ranks share one scene

    def predict(self, inputs: Sequence[Input]) -> None:
        """Predict the inputs in this process, and store their results."""
        # Loading the model takes seconds, and a run with only mistyped paths should end at once.
        if not any(map(self._can_open, inputs)):
            return
        self.backend = backend = self.load_backend()
        inputs = [item for item in inputs if item.path not in self.results]

        # Images that are predicted whole go first: in batches, and several batches at a time.
        size = backend.batch_size
        groups = [inputs[start : start + size] for start in range(0, len(inputs), size)]
        done = backend.map(self._predict_whole_images, groups, spare=backend.spare_streams)
        plans = list(with_progress(chain.from_iterable(done), len(inputs), "Images"))

        # The rest go one at a time, since the tiles of one image keep all the cores busy.
        for item, plan in zip(inputs, plans, strict=True):
            if plan is not None:
                with self._recording_failure(item), self._open(item) as image:
                    if job := self._plan_job(item, image, plan):
                        self._write(job)

    def predict_on_ranks(self, inputs: list[Input]) -> None:
        """Do this rank's part of the work. Afterwards rank 0 has all results."""
        rank, world_size = rank_and_count()
        if len(inputs) > 1:
            self.predict(inputs[rank::world_size])
            self.results.update(gather_results(self.results))
        elif rank == 0:
            scene = SharedScene()
            self.tile_predictor = scene.predict_tiles
            self.predict(inputs)
            scene.finish()
        else:
            help_with_scene(self.load_backend(), inputs[0].path, self.tiling)

    def _recording_failure(self, item: Input) -> AbstractContextManager[None]:
        return recording_failure(item.path, self.results, self.listener)

    def _open(self, item: Input) -> AbstractContextManager[ImageReader]:
        return open_image(item.path, self.tiling.bands_with(self.backend.defaults))

    def _can_open(self, item: Input) -> bool:
        """Try an input before the model is loaded, and record its failure."""
        # The model may yet name the bands, so band 1 stands in for them.
        bands = self.tiling.bands_with(PredictDefaults(bands=(1,)))
        with self._recording_failure(item), open_image(item.path, bands) as image:
            check_block_size(image)
        return item.path not in self.results

    def _predict_whole_images(self, group: Sequence[Input]) -> list[TilePlan | None]:
        """Predict the inputs that need no tiles. Return the tile plan of each other one."""
        tile_plans: dict[Input, TilePlan] = {}
        with ExitStack() as open_images:
            batch: list[tuple[Job, Pixels]] = []
            for item in group:
                with self._recording_failure(item):
                    image = open_images.enter_context(self._open(item))
                    plan = plan_tiles(self.backend, image, self.tiling)
                    if plan.tile:
                        tile_plans[item] = plan
                    elif job := self._plan_job(item, image, plan):
                        batch.append((job, read_whole(image, job.area)))
                # Large images make smaller batches, to bound the memory.
                largest = max((pixels.valid.size for _, pixels in batch), default=1)
                if len(batch) >= self.backend.batch_size_for(largest):
                    self._write_batch(batch)
                    batch.clear()
                    open_images.close()
            self._write_batch(batch)
        return [tile_plans.get(item) for item in group]

    def _write_batch(self, batch: list[tuple[Job, Pixels]]) -> None:
        """Predict whole images together, and write each one's files."""
        for job, probability in self._predict_batch(batch):
            with self._recording_failure(job.input):
                self._write(job, probability)

    def _predict_batch(self, batch: list[tuple[Job, Pixels]]) -> list[tuple[Job, NDArray]]:
        """Return the probabilities of the images that the model does not fail on."""
        if len(batch) > 1:
            try:
                probabilities = predict_whole(self.backend, [pixels for _, pixels in batch])
                return list(zip([job for job, _ in batch], probabilities, strict=True))
            except Exception:
                pass  # Retry them one by one, so that the error is recorded for the right input.
        predicted = []
        for job, pixels in batch:
            with self._recording_failure(job.input):
                predicted.append((job, predict_whole(self.backend, [pixels])[0]))
        return predicted

    def _plan_job(self, item: Input, image: ImageReader, plan: TilePlan) -> Job | None:
        """Plan an input's files and check that they can be written. Return None to skip it."""
        area = area_in_pixels(self.area, image, item.stem)
        job = plan_job(item, image, self.backend, plan, area, self.options, self.output.path)
        if self.skip_existing and self.output.is_up_to_date(job.record):
            self._skip(job)
            return None
        records = [job.record, *self._records_under_other_stems(job)]
        for record in records:
            self.output.check(record)
        check_stale_summary(self.output, records)
        return job

    def _skip(self, job: Job) -> None:
        """Store the result of an input whose files are up to date."""
        map_path = self.output.path / job.map_name
        detections = self._vectorize(job, map_path)
        self.results[job.input.path] = PredictResult(
            map_path,
            skipped=True,
            warnings=[
                f"{name} has changed since it was written, and is left as it is."
                for name in self.output.edited_files(job.record)
            ],
            tiling=str(job.plan),
            is_blank=detections is not None and not detections.objects,
            detections=detections,
        )

    def _write(self, job: Job, probability: NDArray[np.float32] | None = None) -> None:
        """Write an input's files and store its result. Without `probability`, predict it too."""
        with self.output.staging(job.record) as staging:
            if probability is None:
                windows = predict_windows(
                    self.backend, job.image, job.plan, job.area, staging.folder, self.tile_predictor
                )
                with closing(windows):
                    has_objects = write_rasters(job, windows, staging)
            else:
                has_objects = write_rasters(job, [(full_window(job.image), probability)], staging)

            detections = self._vectorize(job, staging.path(job.map_name), staging.folder)
            if detections:
                write_polygon_files(detections, staging, self.output.path)
                has_objects = bool(detections.objects)

            job.input.check_is_unchanged()
            superseded = list(self._records_under_other_stems(job))
            remove_stale_summary(self.output, [job.record, *superseded])
        for record in superseded:  # only now that their successor exists
            self.output.write(record, {})

        warnings = list(job.image.warnings)
        is_outside_area = job.area is not None and job.area.is_empty
        if is_outside_area:
            warnings.append("Outside the area, and so not predicted.")
        if self._has_foreign_sidecar(job):
            warnings.append(
                "A viewer's .aux.xml beside the map describes an earlier one. Remove it."
            )
        self.results[job.input.path] = PredictResult(
            self.output.path / job.map_name,
            warnings=warnings,
            tiling=str(job.plan),
            is_blank=not (has_objects or is_outside_area),
            detections=detections,
        )

    def _vectorize(
        self, job: Job, map_path: Path, scratch: Path | None = None
    ) -> Detections | None:
        """Find the objects in the stored map, as `mmrsod objects` would, if they are needed."""
        if not self.options.needs_objects:
            return None
        item = job.input
        return Detections(
            source=source_name(item.path, item.stem),
            objects=objects_of_map(map_path, job.object_filter, scratch),
            object_filter=job.object_filter,
            record=job.record,
            image=item.path,
            bands=job.image.indexes,
        )

    def _records_under_other_stems(self, job: Job) -> Iterator[Record]:
        """Yield a record without files for each other stem that earlier runs gave this input.

        A stem depends on the run's other inputs. Writing such a record removes the files under
        the earlier stem if they are outdated.
        """
        for stem in possible_stems(job.input.path):
            if stem != job.record.key and self.output.read_record(stem).origin == job.record.origin:
                yield replace(job.record, key=stem, recipes={})

    def _has_foreign_sidecar(self, job: Job) -> bool:
        """Return whether the map has an `.aux.xml` that mmrsod did not write."""
        name = f"{job.map_name}.aux.xml"
        if not os.path.isfile(self.output.path / name):
            return False
        return name not in self.output.read_record(job.record.key).digests

"""Predicts many files into an output folder. If one input fails, the others are still done."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from numpy.typing import NDArray

from mmrsod.backends.base import Backend
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.imaging.images import ImageReader, Pixels, open_image
from mmrsod.outputs import OutputFolder, Record
from mmrsod.predict.distributed import (
    SharedScene,
    broadcast,
    gather_results,
    help_with_scene,
    process_group,
)
from mmrsod.predict.folder import assign_stems, read_entries, read_entry
from mmrsod.predict.inference import (
    TilePredictor,
    full_window,
    model_filter,
    predict_whole,
    predict_windows,
    read_whole,
)
from mmrsod.predict.inputs import Input, area_in_pixels, check_area, find_inputs
from mmrsod.predict.jobs import (
    Job,
    all_file_names,
    digest_of_input,
    file_names,
    plan_job,
)
from mmrsod.predict.mosaicking import digest_of_neighbours, open_image_mosaic
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.planning import Batch, Work, plan_work
from mmrsod.predict.results import Listener, PredictResult, recording_failure
from mmrsod.predict.summary import Summary
from mmrsod.predict.tiling import TilePlan, check_block_size, plan_tiles
from mmrsod.predict.updating import OUTSIDE_AREA, FolderUpdate
from mmrsod.predict.writers import MapWindows, map_values, write_map
from mmrsod.utils.errors import UserError, first_line, some_of
from mmrsod.utils.processes import rank_and_count
from mmrsod.utils.progress import with_progress

# An edited file stays if its map is predicted again, but not if any of these has changed.
_SETTINGS_OF_EDITS = ("model", "input", "bands", "threshold", "area")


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
    check_area(area, inputs)
    rank, world_size = rank_and_count() if distributed else (0, 1)

    with OutputFolder(out, (item.path for item in inputs)) as output:
        summary = Summary(output, options)
        if not skip_existing:  # otherwise the summary may turn out to need no writing
            summary.check()
        run = _Run(load_backend, output, summary, tiling, options, area, skip_existing, listener)
        if world_size == 1:
            run.work = run.plan(inputs)
            run.predict(run.work.singles, run.work.batches)
        else:
            with process_group():
                # All ranks must share out the same work.
                run.work = broadcast(None if rank else run.plan(inputs))  # type: ignore[assignment]
                run.predict_on_ranks()
        if rank > 0:
            return {}

        inputs = list(run.work.inputs)
        results = {item.path: run.results[item.path] for item in inputs}
        results |= {path: result for path, result in run.results.items() if result.error}
        _warn_of_longer_stems(inputs, results, listener)
        done = {item.stem: item for item in inputs if not results[item.path].error}
        with output.updating():
            summary, entries = Summary(output, options), read_entries(output)  # as they are now
            for stem in done.keys() & entries.keys():
                entries[stem].image = done[stem].source  # no record can reopen a URL
            given = {item.stem: item.path for item in inputs}
            FolderUpdate(output, summary, listener).update_all(entries, results, given)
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
    summary: Summary
    tiling: Tiling
    options: OutputOptions
    area: str | Path | None
    skip_existing: bool
    listener: Listener
    results: dict[Path, PredictResult] = field(default_factory=dict)
    work: Work = field(init=False)
    tile_predictor: TilePredictor | None = None  # set when several ranks share one scene

    @cached_property
    def backend(self) -> Backend:
        return self.load_backend()

    def plan(self, inputs: Sequence[Input]) -> Work:
        """Name the inputs' results, and decide which are predicted together with others."""
        entries = read_entries(self.output)
        inputs = assign_stems(inputs, entries.values())
        settings = self.tiling, self.options, self.area
        return plan_work(inputs, entries, self.output.path, lambda: self.backend, *settings)

    def predict(self, inputs: Sequence[Input], batches: Sequence[Batch] = ()) -> None:
        """Predict inputs on their own and batches of joined ones, and store their results."""
        for batch in batches:
            try:
                self._predict_joined(batch)
            except Exception as error:  # one broken file must not fail its neighbours
                rest = [item for item in batch.inputs if item.path not in self.results]
                names = some_of([item.path.name for item in rest])
                self.listener.warn(f"Predicting {names} file by file, because: {first_line(error)}")
                inputs = [*inputs, *(item for item in rest if item.stem in self.work.stems)]
        # Loading the model takes seconds, and a run with only mistyped paths should end at once.
        if not any(map(self._can_open, inputs)):
            return
        backend = self.backend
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

    def _predict_joined(self, batch: Batch) -> None:
        """Predict joined inputs as one image, and cut each one's map out of the result."""
        group, bands = batch.group, self.tiling.bands_with(self.backend.defaults)
        with open_image_mosaic(group, [item.stem for item in batch.inputs], bands) as mosaic:
            plan = mosaic.plan_tiles(self.backend, self.tiling)
        jobs = []
        for item in batch.inputs:
            with self._recording_failure(item), self._open(item) as image:
                check_block_size(image)
                neighbours = digest_of_neighbours(group, item.stem)
                if job := self._plan_job(item, image, plan, neighbours):
                    jobs.append(job)
        if not jobs:
            return
        if again := [job.input.path.name for job in jobs if job.input.stem not in self.work.stems]:
            self.listener.note(f"Predicting again, now with new neighbours: {some_of(again)}")
        around = {other for job in jobs for other in group.neighbours(job.input.stem)}
        if unseen := [group.entries[s].source for s in around if not group.entries[s].local_image]:
            self.listener.note(
                f"The model cannot see across the seams to {some_of(sorted(unseen))}, whose image "
                "is gone, changed or remote. The maps are still joined."
            )
        areas = {job.input.stem: job.area for job in jobs}
        with self.output.scratch() as scratch:
            with open_image_mosaic(group, list(areas), bands) as mosaic:
                cut_out = mosaic.predict(self.backend, plan, areas, scratch)
            for job in jobs:  # opened again, since there may be too many to keep open
                with self._recording_failure(job.input), self._open(job.input) as image:
                    image.warnings = job.image.warnings
                    reopened = replace(job, image=image)
                    self._write(reopened, cut_out(reopened))

    def predict_on_ranks(self) -> None:
        """Do this rank's part of the work. Afterwards rank 0 has all results."""
        rank, world_size = rank_and_count()
        inputs, batches = self.work.singles, self.work.batches
        if len(inputs) != 1 or batches:
            self.predict(inputs[rank::world_size], batches[rank::world_size])
            self.results.update(gather_results(self.results))
        elif rank == 0:
            scene = SharedScene()
            self.tile_predictor = scene.predict_tiles
            self.predict(inputs)
            scene.finish()
        else:
            help_with_scene(self.backend, inputs[0].source, self.tiling)

    def _recording_failure(self, item: Input) -> AbstractContextManager[None]:
        return recording_failure(item.path, self.results, self.listener)

    def _open(self, item: Input) -> AbstractContextManager[ImageReader]:
        return open_image(item.source, self.tiling.bands_with(self.backend.defaults))

    def _can_open(self, item: Input) -> bool:
        """Try an input before the model is loaded, and record its failure."""
        # The bands of the model are unknown until it is loaded, so try band 1.
        bands = self.tiling.bands_with(PredictDefaults(bands=(1,)))
        with self._recording_failure(item), open_image(item.source, bands) as image:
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
                values = map_values(probability, job.image.raster)
                self._write(job, [(full_window(job.image), values)])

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

    def _plan_job(
        self, item: Input, image: ImageReader, plan: TilePlan, neighbours: str = ""
    ) -> Job | None:
        """Plan an input's files and check that they can be written. Return None to skip it."""
        output, entry = self.output, self.work.entries[item.stem]
        area = area_in_pixels(self.area, image, item.stem)
        digests = dict(input=entry.digest or digest_of_input(item.path, image.raster))
        if neighbours:
            digests["neighbours"] = neighbours
        object_filter = self._choose_filter(item, model_filter(self.backend, image, plan))
        job = plan_job(item, image, self.backend, plan, area, object_filter, output.path, digests)

        entry = replace(
            entry, map=output.path / job.map_name, object_filter=object_filter, tiling=str(plan)
        )
        settings, keep = entry.settings(output.path), all_file_names(item.stem, image.raster)
        # The input's other files stay until they are made again from the new map.
        job = replace(job, record=replace(job.record, settings=settings, keep=keep))
        kinds = {*entry.pending, *self.summary.formats}
        names = file_names(item.stem, image.raster, kinds, image.warnings)
        if self.skip_existing and output.is_up_to_date(job.record):
            self._skip(job)
            return None
        self._check_files(job.record, names)
        return job

    def _check_files(self, record: Record, names: Iterable[str]) -> None:
        """Raise `UserError` if a file is in the way of a map, or of the files made from it."""
        earlier = self.output.read_record(record.key)
        if all(earlier.provenance.get(k) == record.provenance.get(k) for k in _SETTINGS_OF_EDITS):
            names = [name for name in names if name not in earlier.digests]
        recipes = dict.fromkeys(names, "") | record.recipes
        keep = tuple(name for name in record.keep if name not in recipes)
        self.output.check(replace(record, recipes=recipes, keep=keep))
        if self.summary.is_outdated_by(record):
            self.summary.check()

    def _choose_filter(self, item: Input, default: ObjectFilter) -> ObjectFilter:
        """Return the filter for an input's objects, given the model's `default` filter.

        An input that this model has predicted before keeps its earlier size filters, unless the
        run asks for objects or gives size filters of its own.
        """
        requested, earlier = self.options.apply_to(default), self.work.earlier.get(item.stem)
        if earlier is None or not self.backend.identity.startswith(earlier.model):
            return requested
        kept = _with_current_defaults(earlier.object_filter, default)
        if item.stem not in self.work.stems:  # a neighbour, to which the options do not apply
            return kept
        if self.options.needs_objects or self.options.has_size_filters:
            return requested
        return replace(kept, threshold=requested.threshold)

    def _skip(self, job: Job) -> None:
        """Store the result of an input whose map is up to date, and the run's settings for it."""
        earlier = self.output.read_record(job.input.stem)
        record = replace(job.record, recipes={}, keep=tuple(earlier.digests))
        if (record.settings, record.provenance) != (earlier.settings, earlier.provenance):
            self.output.write(record, {})
        edited = self.output.edited_files(record.key, job.record.names)
        self.results[job.input.path] = PredictResult(
            self.output.path / job.map_name,
            skipped=True,
            warnings=[f"{name} was edited, and is left as it is." for name in edited],
            tiling=str(job.plan),
        )

    def _write(self, job: Job, windows: MapWindows | None = None) -> None:
        """Write an input's files and store its result. Without `windows`, predict it too."""
        with self.output.staging(job.record) as staging, ExitStack() as stack:
            if windows is None:
                predicted = predict_windows(
                    self.backend, job.image, job.plan, job.area, staging.folder, self.tile_predictor
                )
                stack.enter_context(closing(predicted))
                windows = ((w, map_values(values, job.image.raster)) for w, values in predicted)
            has_objects = write_map(job, windows, staging)
            job.input.check_is_unchanged()
            self.summary.remove_if_outdated_by(job.record)
        stem = job.input.stem
        if stem not in self.work.joined and (job.record.settings["pending"] or self.summary.names):
            entry = read_entry(self.output.read_record(stem), self.output.path)
            entry.image = job.input.source
            FolderUpdate(self.output, self.summary, self.listener).update_one(entry)

        warnings = list(job.image.warnings)
        is_outside_area = job.area is not None and job.area.is_empty
        if is_outside_area:
            warnings.append(OUTSIDE_AREA)
        if self._has_foreign_sidecar(job):
            warnings.append(
                "A viewer's .aux.xml beside the map describes an earlier one. Remove it."
            )
        self.results[job.input.path] = PredictResult(
            self.output.path / job.map_name,
            warnings=warnings,
            tiling=str(job.plan),
            is_blank=not (has_objects or is_outside_area),
        )

    def _has_foreign_sidecar(self, job: Job) -> bool:
        """Return whether the map has an `.aux.xml` that mmrsod did not write."""
        name = f"{job.map_name}.aux.xml"
        if not os.path.isfile(self.output.path / name):
            return False
        return name not in self.output.read_record(job.record.key).digests


def _with_current_defaults(earlier: ObjectFilter, default: ObjectFilter) -> ObjectFilter:
    """Update the model's settings in an earlier filter: its minimum areas only if it used them.

    Sizes follow the tile size, which may have changed since.
    """
    used = [name for name in ("min_pixels", "min_unsure_pixels") if getattr(earlier, name)]
    used += ["shape", "core", "min_distance", "classes"]
    return replace(earlier, **{name: getattr(default, name) for name in used})

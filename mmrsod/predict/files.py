"""Predicts many files into a folder. One that fails is named, and the rest are done."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

from rasterio.windows import Window

from mmrsod.backends.base import Backend
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.geo.stored_maps import objects_of_map
from mmrsod.imaging.images import ImageReader, Pixels, open_image
from mmrsod.predict.areas import area_in
from mmrsod.predict.distributed import (
    SharedScene,
    broadcast,
    gather_outcomes,
    help_with_scene,
    process_group,
)
from mmrsod.predict.in_memory import predict_whole, read_whole
from mmrsod.predict.inputs import Input, find_inputs, stems_for
from mmrsod.predict.jobs import Job, make_job
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.outcomes import (
    Finding,
    Outcome,
    failing_alone,
    print_notes,
    print_views,
    source_name,
)
from mmrsod.predict.results import Probabilities, draft_rasters
from mmrsod.predict.run_files import (
    check_input_files,
    check_run_files,
    withdraw_run_files_for,
    write_run_files,
)
from mmrsod.predict.tiled import predict_tiles, predict_windows
from mmrsod.predict.views import View, check_is_readable_by_windows, choose_view
from mmrsod.utils.errors import UserError, some_of
from mmrsod.utils.outputs import Drafts, OutputFolder
from mmrsod.utils.processes import rank_and_count
from mmrsod.utils.progress import escaping_stdout, with_progress
from mmrsod.utils.records import Result


@escaping_stdout()
def predict_files(
    load_backend: Callable[[], Backend],
    paths: Sequence[str | Path],
    out: Path,
    tiling: Tiling,
    output_options: OutputOptions,
    skip_existing: bool,
    describe_error: Callable[[UserError], str] = str,
    area: str | Path | None = None,
    distributed: bool = False,
) -> dict[Path, Outcome]:
    """Predict the inputs into `out`, and return each one's outcome.

    `area` is a file of the polygons to which the work is limited. With `distributed`, every rank
    under torchrun must make the same call. They share the work, and only rank 0 gets outcomes.
    """
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give a folder to write to.")
    if area is not None and not Path(area).expanduser().exists():
        raise UserError(f"{area} does not exist. Check the path.", "area")
    inputs = find_inputs(paths, out)
    rank, count = rank_and_count() if distributed else (0, 1)
    with OutputFolder(out, (item.path for item in inputs)) as output:
        if not skip_existing:  # which may find them up to date
            check_run_files(output, output_options)
        run = _Run(output, tiling, output_options, area, skip_existing, describe_error, {})
        if count == 1:
            run.predict(load_backend, inputs)
        else:
            with process_group():
                inputs = broadcast(inputs)  # all must deal from the same list
                run.predict_on_ranks(load_backend, inputs)
        if rank > 0:
            return {}
        outcomes = {item.path: run.outcomes[item.path] for item in inputs}
        print_notes(outcomes)
        _print_renamed(inputs, outcomes)
        print_views(outcomes)
        write_run_files(output, outcomes, output_options, skip_existing)
    return outcomes


class _Opened(NamedTuple):
    item: Input
    image: ImageReader
    job: Job


class _Run(NamedTuple):
    output: OutputFolder
    tiling: Tiling
    output_options: OutputOptions
    area: str | Path | None
    skip_existing: bool
    describe_error: Callable[[UserError], str]
    outcomes: dict[Path, Outcome]
    shared_scene: SharedScene | None = None

    def predict(self, load_backend: Callable[[], Backend], inputs: Sequence[Input]) -> None:
        # Loading takes seconds, and a run of nothing but mistakes should end at once.
        if not any(map(self._can_open, inputs)):
            return
        backend = load_backend()
        due = [item for item in inputs if item.path not in self.outcomes]
        size = backend.batch_size
        groups = [due[start : start + size] for start in range(0, len(due), size)]
        done = backend.map(
            lambda group: self._predict_whole(backend, group), groups, spare=backend.spare_streams
        )
        for _ in with_progress((item for group in done for item in group), len(due), "Images"):
            pass
        # What is left is tiled, one at a time, since each fills all the streams by itself.
        for item in (item for item in due if item.path not in self.outcomes):
            with (
                self._failing_alone(item),
                open_image(item.path, self.tiling.bands_with(backend.defaults)) as image,
            ):
                self._predict_in_tiles(backend, item, image)

    def predict_on_ranks(self, load_backend: Callable[[], Backend], inputs: list[Input]) -> None:
        """Do this rank's part. Afterwards rank 0 has all outcomes."""
        rank, count = rank_and_count()
        if len(inputs) > 1:
            self.predict(load_backend, inputs[rank::count])
            self.outcomes.update(gather_outcomes(self.outcomes))
        elif rank == 0:
            scene = SharedScene()
            self._replace(shared_scene=scene).predict(load_backend, inputs)
            scene.finish()
        else:
            help_with_scene(load_backend(), inputs[0].path, self.tiling)

    def _can_open(self, item: Input) -> bool:
        bands = self.tiling.bands_with(PredictDefaults(bands=(1,)))  # the model may yet name them
        with self._failing_alone(item), open_image(item.path, bands) as image:
            check_is_readable_by_windows(image)
        return item.path not in self.outcomes

    def _failing_alone(self, item: Input) -> AbstractContextManager[None]:
        return failing_alone(item.path, self.outcomes, self.describe_error)

    def _plan(self, backend: Backend, item: Input, image: ImageReader, view: View) -> Job | None:
        """None if the results are there already."""
        area = area_in(image, self.area, item.stem)
        job = make_job(item, image, backend, view, area, self.output_options, self.output.path)
        if self.skip_existing and self.output.is_current(job.result):
            edited = self.output.edited_files(job.result)
            notes = [f"{name} has changed since it was written, and is left so." for name in edited]
            path = self.output.path / job.map
            finding = self._find(_Opened(item, image, job), path)
            is_blank = bool(finding and not finding.objects)
            self.outcomes[item.path] = Outcome(
                path, None, True, notes, str(view), is_blank, finding
            )
            return None
        check_input_files(self.output, job.result, *self._superseded(item, job))
        return job

    def _superseded(self, item: Input, job: Job) -> list[Result]:
        return self.output.superseded(job.result, stems_for(item.path))

    def _find(self, opened: _Opened, stored: Path, scratch: Path | None = None) -> Finding | None:
        """From the stored map, so that a run, a skipped input and a remake find the same."""
        if not (self.output_options.polygons or self.output_options.report):
            return None
        item, image, job = opened
        source, objects = (
            source_name(item.path, item.stem),
            objects_of_map(stored, job.rules, scratch),
        )
        return Finding(source, objects, job.rules, job.result, item.path, image.indexes)

    def _predict_whole(self, backend: Backend, group: Sequence[Input]) -> Sequence[Input]:
        waiting, bands = list(group), self.tiling.bands_with(backend.defaults)
        while waiting:
            with ExitStack() as open_images:
                batch: list[tuple[_Opened, Pixels]] = []
                while waiting and not _is_full(backend, batch):
                    item = waiting.pop(0)
                    with self._failing_alone(item):
                        image = open_images.enter_context(open_image(item.path, bands))
                        view = choose_view(backend, image, self.tiling)
                        if not view.tile and (job := self._plan(backend, item, image, view)):
                            batch.append((_Opened(item, image, job), read_whole(image, job.area)))
                self._predict_batch(backend, batch)
        return group

    def _predict_batch(self, backend: Backend, batch: list[tuple[_Opened, Pixels]]) -> None:
        probabilities = []
        if len(batch) > 1:
            with suppress(Exception):  # taken singly below, the one at fault fails alone
                probabilities = predict_whole(backend, [pixels for _, pixels in batch])
        for index, (opened, pixels) in enumerate(batch):
            with self._failing_alone(opened.item):
                (probability,) = probabilities[index : index + 1] or predict_whole(
                    backend, [pixels]
                )
                whole = Window(0, 0, *probability.shape[::-1])
                with self.output.writing(opened.job.result) as drafts:
                    outcome = self._draft(opened, [(whole, probability)], drafts)
                self._finish(opened, outcome)

    def _predict_in_tiles(self, backend: Backend, item: Input, image: ImageReader) -> None:
        if job := self._plan(backend, item, image, choose_view(backend, image, self.tiling)):
            opened = _Opened(item, image, job)
            predict = self.shared_scene.predict_tiles if self.shared_scene else predict_tiles
            with (
                self.output.writing(job.result) as drafts,
                closing(
                    predict_windows(backend, image, job.view, job.area, drafts.folder, predict)
                ) as windows,
            ):
                outcome = self._draft(opened, windows, drafts)
            self._finish(opened, outcome)

    def _draft(self, opened: _Opened, probabilities: Probabilities, drafts: Drafts) -> Outcome:
        """All that comes before the files take their names."""
        item, image, job = opened
        has_objects = draft_rasters(job, image, probabilities, drafts)
        if finding := self._find(opened, drafts.path(job.map), drafts.folder):
            job.object_files.draft(finding, job.mark, drafts)
            has_objects = bool(finding.objects)
        item.check_is_unchanged()
        withdraw_run_files_for(self.output, job.result, *self._superseded(item, job))

        notes = list(image.notes)
        if is_outside := job.area is not None and job.area.is_empty:
            notes.append("Outside the area, and so not predicted.")
        is_blank = not (has_objects or is_outside)
        return Outcome(
            self.output.path / job.map, None, False, notes, str(job.view), is_blank, finding
        )

    def _finish(self, opened: _Opened, outcome: Outcome) -> None:
        item, _, job = opened
        for earlier in self._superseded(item, job):
            self.output.write(earlier, {})
        sidecar = f"{job.map}.aux.xml"
        is_there = os.path.isfile(self.output.path / sidecar)
        if is_there and sidecar not in self.output.record_of(job.result).digests:
            note = "A viewer's .aux.xml beside the map describes an earlier one. Remove it."
            outcome = outcome._replace(notes=[*outcome.notes, note])
        self.outcomes[item.path] = outcome


def _is_full(backend: Backend, batch: list[tuple[_Opened, Pixels]]) -> bool:
    largest = max((pixels.valid.size for _, pixels in batch), default=1)
    return len(batch) >= backend.batch_size_for(largest)


def _print_renamed(inputs: Sequence[Input], outcomes: dict[Path, Outcome]) -> None:
    maps = [outcomes[item.path].map for item in inputs if item.stem != item.path.stem]
    if renamed := [path.name for path in maps if path]:
        message = f"Some inputs share a stem, so their maps are named {some_of(renamed)}."
        print(message, file=sys.stderr)

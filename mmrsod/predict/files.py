"""Predicts many files into a folder. One that fails is named, and the rest are done."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from rasterio.windows import Window

from mmrsod.backends.base import Backend
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.geo.stored_maps import objects_of_map
from mmrsod.imaging.images import ImageReader, Pixels, open_image
from mmrsod.predict.in_memory import predict_whole, read_whole
from mmrsod.predict.inputs import Input, find_inputs, stems_for
from mmrsod.predict.jobs import Job, make_job
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.results import Probabilities, draft_rasters
from mmrsod.predict.tiled import predict_windows
from mmrsod.predict.views import View, check_is_readable_by_windows, choose_view
from mmrsod.utils.errors import UserError, first_line, some_of
from mmrsod.utils.outputs import Drafts, OutputFolder
from mmrsod.utils.progress import with_progress
from mmrsod.utils.ranks import gathered_from_ranks, rank_and_count


class Outcome(NamedTuple):
    """What became of one input: a map or an error."""

    map: Path | None = None
    error: str | None = None
    was_current: bool = False
    notes: Sequence[str] = ()


def predict_files(
    load_backend: Callable[[], Backend],
    paths: Sequence[str | Path],
    out: Path,
    tiling: Tiling,
    output_options: OutputOptions,
    skip_existing: bool,
    describe_error: Callable[[UserError], str] = str,
) -> dict[Path, Outcome]:
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give a folder to write to.")
    inputs = find_inputs(paths, out)
    rank, count = rank_and_count()
    outcomes: dict[Path, Outcome] = {}
    with gathered_from_ranks(outcomes), OutputFolder(out, (item.path for item in inputs)) as output:
        run = _Run(output, tiling, output_options, skip_existing, describe_error, outcomes)
        run.predict(load_backend, inputs[rank::count])
    outcomes = {item.path: outcomes[item.path] for item in inputs}
    if rank == 0:
        _print_notes(inputs, outcomes)
    return outcomes


class _Opened(NamedTuple):
    item: Input
    image: ImageReader
    job: Job


class _Run(NamedTuple):
    output: OutputFolder
    tiling: Tiling
    output_options: OutputOptions
    skip_existing: bool
    describe_error: Callable[[UserError], str]
    outcomes: dict[Path, Outcome]

    def predict(self, load_backend: Callable[[], Backend], inputs: Sequence[Input]) -> None:
        # Loading takes seconds, and a run of nothing but mistakes should end at once.
        if not any(map(self._can_open, inputs)):
            return
        backend = load_backend()
        due = [item for item in inputs if item.path not in self.outcomes]
        size = backend.batch_size
        groups = [due[start : start + size] for start in range(0, len(due), size)]
        done = backend.map(lambda group: self._predict_whole(backend, group), groups)
        for _ in with_progress((item for group in done for item in group), len(due), "Images"):
            pass
        # What is left is tiled, one at a time, since each fills all the streams by itself.
        for item in (item for item in due if item.path not in self.outcomes):
            with (
                self._failing_alone(item),
                open_image(item.path, self.tiling.bands_with(backend.defaults)) as image,
            ):
                self._predict_in_tiles(backend, item, image)

    def _can_open(self, item: Input) -> bool:
        bands = self.tiling.bands_with(PredictDefaults(bands=(1,)))  # the model may yet name them
        with self._failing_alone(item), open_image(item.path, bands) as image:
            check_is_readable_by_windows(image)
        return item.path not in self.outcomes

    @contextmanager
    def _failing_alone(self, item: Input) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever one file sets off, the others are still due
            message = f"{item.path}: {type(error).__name__}: {first_line(error)}"
            if isinstance(error, UserError):
                message = self.describe_error(error)
            self.outcomes[item.path] = Outcome(error=message)
            print(f"Failed: {message}", file=sys.stderr)

    def _plan(self, backend: Backend, item: Input, image: ImageReader, view: View) -> Job | None:
        """None if the results are there already."""
        job = make_job(item, image, backend, view, None, self.output_options, self.output.path)
        if self.skip_existing and self.output.is_current(job.result):
            edited = self.output.edited_files(job.result)
            notes = [f"{name} has changed since it was written, and is left so." for name in edited]
            self.outcomes[item.path] = Outcome(self.output.path / job.map, None, True, notes)
            return None
        for result in job.result, *self.output.superseded(job.result, stems_for(item.path)):
            self.output.check(result)
        return job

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
                with self._writing(opened) as drafts:
                    self._draft(opened, [(whole, probability)], drafts)

    def _predict_in_tiles(self, backend: Backend, item: Input, image: ImageReader) -> None:
        if job := self._plan(backend, item, image, choose_view(backend, image, self.tiling)):
            opened = _Opened(item, image, job)
            with (
                self._writing(opened) as drafts,
                closing(
                    predict_windows(backend, image, job.view, job.area, drafts.folder)
                ) as windows,
            ):
                self._draft(opened, windows, drafts)

    def _draft(self, opened: _Opened, probabilities: Probabilities, drafts: Drafts) -> None:
        job = opened.job
        draft_rasters(job, opened.image, probabilities, drafts)
        if name := job.object_files.polygons:
            from mmrsod.geo.vector_files import write_objects

            objects = objects_of_map(drafts.path(job.map), job.rules, drafts.folder)
            write_objects(objects, drafts.path(name), job.mark)

    @contextmanager
    def _writing(self, opened: _Opened) -> Iterator[Drafts]:
        item, image, job = opened
        with self.output.writing(job.result) as drafts:
            yield drafts
            item.check_is_unchanged()
        for earlier in self.output.superseded(job.result, stems_for(item.path)):
            self.output.write(earlier, {})
        notes = list(image.notes)
        sidecar = f"{job.map}.aux.xml"
        if os.path.isfile(self.output.path / sidecar) and sidecar not in drafts.sidecars:
            notes.append("A viewer's .aux.xml beside the map describes an earlier one. Remove it.")
        self.outcomes[item.path] = Outcome(self.output.path / job.map, notes=notes)


def _is_full(backend: Backend, batch: list[tuple[_Opened, Pixels]]) -> bool:
    largest = max((pixels.valid.size for _, pixels in batch), default=1)
    return len(batch) >= backend.batch_size_for(largest)


def _print_notes(inputs: Sequence[Input], outcomes: dict[Path, Outcome]) -> None:
    names_by_note: dict[str, list[str]] = {}
    for path, outcome in outcomes.items():
        for note in outcome.notes:
            names_by_note.setdefault(note, []).append(path.name)
    for note, names in names_by_note.items():
        print(f"{some_of(names)}: {note}", file=sys.stderr)
    maps = [outcomes[item.path].map for item in inputs if item.stem != item.path.stem]
    if renamed := [path.name for path in maps if path]:
        message = f"Some inputs share a stem, so their maps are named {some_of(renamed)}."
        print(message, file=sys.stderr)

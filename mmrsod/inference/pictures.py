"""Predicts pictures that the model takes whole, in batches, and writes a picture's results."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mmrsod.errors import UserError
from mmrsod.imaging import read_image
from mmrsod.imaging.maps import save_png, to_levels
from mmrsod.imaging.overlay import draw_overlay
from mmrsod.imaging.progress import with_progress
from mmrsod.inference.jobs import Job
from mmrsod.inference.network import Network

OnFailure = Callable[[Job, Exception], None]


def predict_pictures(
    network: Network, jobs: Sequence[Job], threshold: float, fail: OnFailure
) -> None:
    def predict(group: Sequence[Job]) -> dict[Job, Exception | None]:
        errors: dict[Job, Exception | None] = dict.fromkeys(group)
        for batch in _batches(network, group, errors.__setitem__):
            probabilities = network([picture for _, picture in batch])
            for (job, picture), probability in zip(batch, probabilities, strict=True):
                try:
                    write_picture(job, picture, probability, threshold)
                except OSError as error:
                    errors[job] = error
        return errors

    size = network.batch_size
    groups = (jobs[start : start + size] for start in range(0, len(jobs), size))
    outcomes = (outcome for errors in network.map(predict, groups) for outcome in errors.items())
    for job, error in with_progress(outcomes, len(jobs), "Pictures"):
        if error:
            fail(job, error)


def _batches(
    network: Network, jobs: Iterable[Job], fail: OnFailure
) -> Iterator[list[tuple[Job, NDArray[np.uint8]]]]:
    batch = []
    for job in jobs:
        try:
            batch.append((job, read_image(job.source)))
        except UserError as error:
            fail(job, error)
            continue
        if len(batch) >= network.batch_size_for(max(picture[..., 0].size for _, picture in batch)):
            yield batch
            batch = []
    if batch:
        yield batch


def write_picture(
    job: Job, picture: NDArray[np.uint8], probability: NDArray[np.float32], threshold: float
) -> None:
    levels = to_levels(probability)
    # From the stored levels, so that thresholding the map's file gives the same mask.
    objects = levels > threshold * 255
    if job.mask:
        save_png(objects.astype(np.uint8) * 255, job.mask, job.mark)
    if job.overlay:
        save_png(draw_overlay(picture, levels, objects), job.overlay, job.mark)
    save_png(levels, job.map, job.mark)

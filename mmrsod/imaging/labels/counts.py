"""Counts what became of each annotation, so that none is dropped unnoticed."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

from mmrsod.utils.errors import count_of, some_of

_MAX_LISTED = 30


class Use(IntEnum):
    """A feature that lies on several images counts once, as the first of these that it has."""

    OBJECT = 0
    MERGED = 1
    NOT_PICKED = 2
    IGNORED = 3


class AnnotationCounts(NamedTuple):
    """Each annotation is in exactly one field. One that cannot be read raises an error instead."""

    objects: int
    merged: dict[str, int]  # into an object that is already counted, by reason
    not_picked: dict[str, int]  # background, by class
    ignored: dict[str, int]  # neither object nor background, by reason

    @property
    def total(self) -> int:
        groups = self.merged, self.not_picked, self.ignored
        return self.objects + sum(sum(group.values()) for group in groups)

    def __str__(self) -> str:
        terms = [count_of(self.objects, "object")]
        for name, group in (
            ("merged into them", self.merged),
            ("of classes not picked", self.not_picked),
            ("ignored", self.ignored),
        ):
            if group:
                terms.append(f"{sum(group.values())} {name} ({_list_counts(group)})")
        return f"{self.total} = {' + '.join(terms)}"


def count_uses(
    uses: Iterable[tuple[Hashable, Use, str]], unplaced: Mapping[str, int]
) -> AnnotationCounts:
    """Sum up triples of an annotation's key, its use on one image, and the reason or class.

    `unplaced` counts, by reason, the annotations that lie on no image.
    """
    best: dict[Hashable, tuple[Use, str]] = {}
    for key, use, reason in uses:
        best[key] = min(best.get(key, (use, reason)), (use, reason))
    groups = {use: Counter[str]() for use in Use}
    for use, reason in best.values():
        groups[use][reason] += 1
    groups[Use.IGNORED] += Counter(unplaced)
    objects, merged, not_picked, ignored = groups.values()
    return AnnotationCounts(objects.total(), dict(merged), dict(not_picked), dict(ignored))


def _list_counts(counts: Mapping[str, int]) -> str:
    names = [f"{name}: {count}" for name, count in Counter(counts).most_common()]
    return some_of(names, _MAX_LISTED)

"""Picks the annotations of the classes that are wanted."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from mmrsod.imaging.labels.annotations import Annotation, as_text
from mmrsod.utils.errors import UserError, some_of

_UNNAMED = "unnamed"
_MOST_LISTED = 30


def choose_classes(annotations: list[Annotation], wanted: Sequence[str], path: Path) -> list[str]:
    """The classes to take, each of which occurs. Empty for labels without classes."""
    annotations = [annotation for annotation in annotations if annotation.kind != "gap"]
    counts = Counter(annotation.class_name or _UNNAMED for annotation in annotations)
    if not wanted:
        if len(counts) > 1:
            message = f"{path} has several classes: {_listed(counts)}. Pick one or more."
            raise UserError(message, "classes")
        return [name for name in counts if name != _UNNAMED]
    chosen = list(dict.fromkeys(map(as_text, [wanted] if isinstance(wanted, str) else wanted)))
    for name in chosen:
        if not any(_is_of(annotation, name) for annotation in annotations):
            known = _what_there_is(annotations, counts, name)
            raise UserError(f"{path} has no {name!r} on these images. {known}", "classes")
    return chosen


def is_taken(annotation: Annotation, classes: Sequence[str]) -> bool:
    return not classes or annotation.kind == "gap" or any(_is_of(annotation, c) for c in classes)


def _is_of(annotation: Annotation, name: str) -> bool:
    if name == (annotation.class_name or _UNNAMED):
        return True
    field, equals, value = name.partition("=")
    has_field = bool(equals) and field in annotation.fields
    return has_field and as_text(annotation.fields[field]) == value


def _what_there_is(annotations: list[Annotation], counts: Counter[str], name: str) -> str:
    field, equals, _ = name.partition("=")
    values = Counter(as_text(a.fields[field]) for a in annotations if field in a.fields)
    if equals and values:
        return f"The values of {field} are: {_listed(values)}."
    if not equals and counts.keys() - {_UNNAMED}:
        return f"Its classes are: {_listed(counts)}."
    fields = {key for a in annotations for key, value in a.fields.items() if as_text(value)}
    if not fields:
        return "It has no classes, so pick none."
    return f"Pick no class, or FIELD=VALUE with one of: {some_of(sorted(fields), _MOST_LISTED)}."


def _listed(counts: Counter[str]) -> str:
    names = [f"{name or 'empty'} ({count})" for name, count in counts.most_common()]
    return some_of(names, _MOST_LISTED)

"""Picks the annotations of the wanted classes. A class is a name, a number or `FIELD=VALUE`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from mmrsod.labels.annotations import (
    OBJECT_KINDS,
    Annotation,
    DatasetAnnotations,
    as_text,
    class_key,
)
from mmrsod.utils.errors import UserError, some_of

UNNAMED = "unnamed"  # the class of an annotation that has none
MAX_LISTED = 30  # classes in one message
_MIN_IDENTIFIERS = 5  # fewer different names may well be classes
_UNIQUE_SHARE = 0.9


def choose_classes(annotations: list[Annotation], wanted: Sequence[str], path: str) -> list[str]:
    """Return the classes that count as objects: the `wanted` ones, or else all, sorted by name.

    The list is empty for labels without classes. Raises UserError if a wanted class does not
    occur, or if there are several classes and some objects have none.
    """
    annotations = [item for item in annotations if item.kind not in ("ignore", "background")]
    counts = _count_classes(annotation.class_name or UNNAMED for annotation in annotations)
    if not wanted:
        objects = [item for item in annotations if item.kind in (*OBJECT_KINDS, "crowd_or_outline")]
        counts = _count_classes(item.class_name or UNNAMED for item in objects or annotations)
        named = sorted(counts.keys() - {UNNAMED}, key=_sort_key)
        if len(named) > 1 and UNNAMED in counts:
            raise UserError(
                f"{path} has several classes, and objects without one: {_format_counts(counts)}. "
                "Give those a class, or pick the classes that count.",
                "classes",
            )
        return named
    chosen: dict[str, str] = {}
    for name in map(as_text, [wanted] if isinstance(wanted, str) else wanted):
        if not any(_has_class(annotation, name) for annotation in annotations):
            numbered = (item.class_name for item in annotations if item.class_number == name)
            if not (found := next(numbered, "")):
                choices = _describe_choices(annotations, counts, name)
                raise UserError(f"{path} has no {name!r} on these images. {choices}", "classes")
            name = found
        chosen.setdefault(class_key(name), name)
    return list(chosen.values())


def drop_identifiers(dataset: DatasetAnnotations, path: Path) -> DatasetAnnotations:
    """Clear the classes if they come from a field `label` that names each object, not its class."""
    by_image = [
        {item.key or id(item): item.class_name for item in image.annotations if _is_label(item)}
        for image in dataset.images.values()
    ]
    names = {key: name for image in by_image for key, name in image.items()}
    distinct = [len(set(image.values())) for image in by_image]
    # Objects are numbered either throughout, or anew in each image.
    are_unique = len(set(names.values())) >= max(_MIN_IDENTIFIERS, _UNIQUE_SHARE * len(names))
    are_unique_per_image = sum(distinct) >= _UNIQUE_SHARE * sum(map(len, by_image))
    if not (are_unique or (are_unique_per_image and max(distinct) >= _MIN_IDENTIFIERS)):
        return dataset
    warning = (
        f"The labels in {path} ({some_of(list(dict.fromkeys(names.values())), 3)}) differ for "
        "nearly every object, so they are not taken for classes. If they are, pick them."
    )
    cleared = dataset.map(lambda item: item._replace(class_name="") if _is_label(item) else item)
    return cleared._replace(warnings=[*dataset.warnings, warning])


def _is_label(annotation: Annotation) -> bool:
    """Return whether an object's class was read from a field named `label`."""
    name = annotation.class_name
    return (
        bool(name)
        and annotation.kind in OBJECT_KINDS
        and name in _field_values(annotation, "label")
    )


def name_unnamed(
    dataset: DatasetAnnotations, chosen: Sequence[str], wanted: Sequence[str], path: Path
) -> DatasetAnnotations:
    """Give the only chosen class to a source's objects that have none, as corrections often do.

    If classes are `wanted`, that applies only to a source that says nothing about them.
    """
    objects = [item for item in dataset.annotations() if item.kind in OBJECT_KINDS]
    unnamed = {item.key or id(item) for item in objects if not item.class_name}
    fields = [name.partition("=")[0] for name in chosen if "=" in name]
    tells_classes = wanted and any(
        item.class_name
        or picked_class(item, chosen)
        or any(_field_values(item, field) for field in fields)
        for item in objects
    )
    if tells_classes or not (unnamed and chosen):
        return dataset
    if len(chosen) > 1:
        raise UserError(
            f"The objects in {path} have no class, but there are several: {some_of(list(chosen))}. "
            "Give each its class, in a field named class."
        )
    warning = f"Without a class in {path}, so taken for {chosen[0]}: {len(unnamed)}."
    named = dataset.map(lambda item: item._replace(class_name=item.class_name or chosen[0]))
    return named._replace(warnings=[*dataset.warnings, warning])


def picked_class(annotation: Annotation, classes: Sequence[str]) -> str:
    """Return the first of `classes` that an annotation has, or "" if it has none of them."""
    return next((name for name in classes if _has_class(annotation, name)), "")


def is_picked(annotation: Annotation, classes: Sequence[str]) -> bool:
    """Return whether an annotation applies to these classes. Others are background."""
    if annotation.kind in ("ignore", "background"):
        return annotation.kind == "ignore"
    return not classes or bool(picked_class(annotation, classes))


def warn_of_other_spellings(picked: list[Annotation], chosen: Sequence[str]) -> list[str]:
    """Return a warning if annotations are picked under another spelling of a chosen class."""
    keys = set(map(class_key, chosen))
    names = (annotation.class_name for annotation in picked)
    others = Counter(name for name in names if name not in chosen and class_key(name) in keys)
    return [f"Treated as other spellings of a class: {_format_counts(others)}."] if others else []


def warn_of_similar_classes(not_picked: dict[str, int], chosen: Sequence[str]) -> list[str]:
    """Return a warning if annotations with no class, or nearly a chosen one, are background."""
    keys = [class_key(name) for name in chosen if "=" not in name]
    similar = {
        name: count
        for name, count in not_picked.items()
        if keys and (name == UNNAMED or get_close_matches(class_key(name), keys, cutoff=0.75))
    }
    if not similar:
        return []
    return [f"Treated as background: {_format_counts(similar)}. Pick them too if they are objects."]


def _sort_key(name: str) -> str:
    """Sort names without regard to case, and numbers by their value."""
    return name.zfill(9) if name.isdigit() else class_key(name)


def _count_classes(names: Iterable[str]) -> Counter[str]:
    """Count each class under its most common spelling."""
    spellings_by_key = defaultdict[str, Counter[str]](Counter)
    for name, count in Counter(names).items():
        spellings_by_key[class_key(name)][name] = count
    counts = Counter[str]()
    for spellings in spellings_by_key.values():
        ((most_common, _),) = spellings.most_common(1)
        counts[most_common] = spellings.total()
    return counts


def _has_class(annotation: Annotation, name: str) -> bool:
    if class_key(name) == class_key(annotation.class_name or UNNAMED):
        return True
    if not annotation.class_name and name == annotation.class_number:
        return True
    field, equals, value = name.partition("=")
    return bool(equals) and class_key(value) in map(class_key, _field_values(annotation, field))


def _field_values(annotation: Annotation, field: str) -> list[str]:
    """Return the values of the fields with this name, in any case."""
    fields = annotation.fields
    return [as_text(fields[name]) for name in fields if name.casefold() == field.casefold()]


def _describe_choices(annotations: list[Annotation], counts: Counter[str], name: str) -> str:
    """Return a sentence that says what could be picked instead of `name`."""
    field, equals, _ = name.partition("=")
    values = Counter(value for item in annotations for value in _field_values(item, field))
    if equals and values:
        return f"The values of {field} are: {_format_counts(values)}."
    if not equals and counts.keys() - {UNNAMED}:
        return f"Its classes are: {_format_counts(counts)}."
    fields = {key for item in annotations for key, value in item.fields.items() if as_text(value)}
    if not fields:
        return "It has no classes, so pick none."
    return f"Pick no class, or FIELD=VALUE with one of: {some_of(sorted(fields), MAX_LISTED)}."


def _format_counts(counts: Mapping[str, int]) -> str:
    names = [f"{name or 'empty'} ({count})" for name, count in Counter(counts).most_common()]
    return some_of(names, MAX_LISTED)

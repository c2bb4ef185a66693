"""Picks the annotations of the classes that are wanted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

from mmrsod.imaging.labels.annotations import Annotation, as_text, class_key
from mmrsod.utils.errors import UserError, some_of

UNNAMED = "unnamed"
_MAX_LISTED = 30


def choose_classes(annotations: list[Annotation], wanted: Sequence[str], path: Path) -> list[str]:
    """The classes to take, each of which occurs. Empty for labels without classes."""
    annotations = [one for one in annotations if one.kind not in ("gap", "background")]
    counts = _count_classes(annotation.class_name or UNNAMED for annotation in annotations)
    if not wanted:
        if len(counts) > 1:
            message = f"{path} has several classes: {_listed(counts)}. Pick one or more."
            raise UserError(message, "classes")
        return [name for name in counts if name != UNNAMED]
    chosen = list(dict.fromkeys(map(as_text, [wanted] if isinstance(wanted, str) else wanted)))
    for name in chosen:
        if not any(_is_of(annotation, name) for annotation in annotations):
            known = _what_there_is(annotations, counts, name)
            raise UserError(f"{path} has no {name!r} on these images. {known}", "classes")
    return chosen


def is_taken(annotation: Annotation, classes: Sequence[str]) -> bool:
    if annotation.kind in ("gap", "background"):
        return annotation.kind == "gap"
    return not classes or any(_is_of(annotation, name) for name in classes)


def note_other_spellings(taken: list[Annotation], chosen: Sequence[str]) -> list[str]:
    """Return a note if annotations are taken under another spelling of a chosen class."""
    keys, names = set(map(class_key, chosen)), Counter(one.class_name for one in taken)
    others = {n: count for n, count in names.items() if n not in chosen and class_key(n) in keys}
    return [f"Taken as other spellings of a class: {_listed(Counter(others))}."] if others else []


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
    return [f"Taken as background: {_listed(Counter(similar))}. Pick them too if they are objects."]


def _count_classes(names: Iterable[str]) -> Counter[str]:
    """Count each class under its most common spelling."""
    spellings = defaultdict[str, Counter[str]](Counter)
    for name, count in Counter(names).items():
        spellings[class_key(name)][name] = count
    return Counter({own.most_common(1)[0][0]: own.total() for own in spellings.values()})


def _is_of(annotation: Annotation, name: str) -> bool:
    if class_key(name) == class_key(annotation.class_name or UNNAMED):
        return True
    field, equals, value = name.partition("=")
    return bool(equals) and class_key(value) in map(class_key, _values_of(annotation, field))


def _values_of(annotation: Annotation, field: str) -> list[str]:
    fields = annotation.fields
    return [as_text(fields[name]) for name in fields if name.casefold() == field.casefold()]


def _what_there_is(annotations: list[Annotation], counts: Counter[str], name: str) -> str:
    field, equals, _ = name.partition("=")
    values = Counter(value for one in annotations for value in _values_of(one, field))
    if equals and values:
        return f"The values of {field} are: {_listed(values)}."
    if not equals and counts.keys() - {UNNAMED}:
        return f"Its classes are: {_listed(counts)}."
    fields = {key for a in annotations for key, value in a.fields.items() if as_text(value)}
    if not fields:
        return "It has no classes, so pick none."
    return f"Pick no class, or FIELD=VALUE with one of: {some_of(sorted(fields), _MAX_LISTED)}."


def _listed(counts: Counter[str]) -> str:
    names = [f"{name or 'empty'} ({count})" for name, count in counts.most_common()]
    return some_of(names, _MAX_LISTED)

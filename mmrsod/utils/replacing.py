"""Which earlier files a result may replace or remove: only our own, unedited, of the same input."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from mmrsod.utils.digests import digest_of_file, digest_of_values
from mmrsod.utils.errors import UserError
from mmrsod.utils.records import Record, Result

Hash = Callable[[Path], str]


class Changes(NamedTuple):
    """By name, the digest of each earlier file that a result replaces, removes or keeps."""

    replaced: dict[str, str]
    removed: dict[str, str]
    kept: list[str]


def plan_changes(
    folder: Path, result: Result, record: Record, inputs: Collection[str], digest_of: Hash
) -> Changes:
    """Raise if a file is in the way. `inputs` are real paths, and are never changed."""
    changes = Changes({}, {}, [])
    is_same_work = digest_of_values(record.provenance) == digest_of_values(result.provenance)
    is_same_input = record.origin == result.origin or (
        record.provenance.get("input", "") == result.provenance.get("input")
    )
    for name in {**result.files, **record.digests, **record.replaced}:
        path = folder / name
        if not os.path.lexists(path):
            continue
        if name in result.keeps:
            changes.kept.extend({name} & record.digests.keys())
            continue
        if name not in record.digests and name not in record.replaced:
            raise _refusal(path, "which mmrsod has no record of writing")
        if not is_same_input:
            raise _refusal(path, "the result of another input with the same name")
        digest = digest_unless_open(path, digest_of)
        is_whole_and_recent = digest != record.replaced.get(name) or (
            digest == record.digests.get(name)
        )
        is_ours = digest in (record.digests.get(name), record.replaced.get(name))
        if name not in result.files and name not in record.digests and not is_ours:
            continue  # ours was removed, and the user has since put another there
        if name not in result.files and is_same_work and is_whole_and_recent:
            changes.kept.append(name)
        elif os.path.realpath(path) in inputs:
            raise _refusal(path, "which is an input")
        elif not is_ours:
            raise _refusal(path, "which was edited since mmrsod wrote it")
        else:
            (changes.replaced if name in result.files else changes.removed)[name] = digest
    return changes


def _refusal(path: Path, reason: str) -> UserError:
    return UserError(
        f"A result would replace or outdate {path}, {reason}. Move that file, or write elsewhere."
    )


def digest_unless_open(path: Path, digest_of: Hash = digest_of_file) -> str:
    """A link or a folder is not what we wrote, nor a GeoPackage with edits still in its log."""
    log = path.with_name(f"{path.name}-wal")
    if path.is_symlink() or not path.is_file() or (os.path.isfile(log) and log.stat().st_size):
        return "changed"
    return digest_of(path)

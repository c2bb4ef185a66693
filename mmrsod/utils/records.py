"""What is known of the files that make up one result."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from mmrsod.utils.digests import digest_of_values


@dataclass(frozen=True)
class Result:
    """Files that are made together, and are replaced together.

    Args:
        key: Names the result within its folder.
        files: Each file's path in the folder, and the settings that it alone depends on. They
            take their names in this order.
        provenance: What all the files depend on. Its `input` is the input's content.
        origin: Where the input lies, as a digest.
        source: The way from the folder to the input, for files made later that must name it.
        keeps: Earlier files under this key that stay as they are, whatever the provenance.
    """

    key: str
    files: dict[str, Any]
    provenance: dict[str, Any] = field(default_factory=dict)
    origin: str = ""
    source: str = ""
    keeps: tuple[str, ...] = ()

    def recipe(self, name: str) -> str:
        return digest_of_values(self.provenance, self.files[name])


@dataclass
class Record:
    """`digests` has each file's content as written, and `recipes` what it was made from.

    A record is stored before its files take their names, so `replaced` has the content that a
    kill in between would leave.
    """

    origin: str = ""
    provenance: dict[str, Any] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    recipes: dict[str, str] = field(default_factory=dict)
    replaced: dict[str, str] = field(default_factory=dict)
    source: str = ""

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1, default=str).encode()


def read_record(path: Path) -> Record:
    """Without a record that can be trusted, no file counts as ours."""
    try:
        record = Record(**json.loads(path.read_bytes()))
        names = [Path(name) for name in (*record.digests.keys(), *record.replaced.keys())]
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return Record()
    leaves_the_folder = any(name.anchor or ".." in name.parts for name in names)
    return Record() if leaves_the_folder else record

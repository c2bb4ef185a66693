"""Reads a length of time as people type it."""

import math
import re

from mmrsod.utils.errors import UserError

_NUMBER = r"(\d+(?:\.\d+)?)"
_WITH_UNITS = rf"(?:{_NUMBER}d)?(?:{_NUMBER}h)?(?:{_NUMBER}m(?:in)?)?(?:{_NUMBER}s)?"
_AS_ON_A_CLOCK = r"()(\d+):([0-5]\d):([0-5]\d)"
_UNITS = 86400, 3600, 60, 1


def seconds_of(limit: float | str) -> float:
    """A bare number is seconds; text may be like `90s`, `45m`, `1h30m` or `1:30:00`."""
    text = str(limit).lower().replace(" ", "")
    try:
        seconds = float(text)
    except ValueError:
        match = re.fullmatch(_WITH_UNITS, text) or re.fullmatch(_AS_ON_A_CLOCK, text)
        parts = zip(match.groups(), _UNITS, strict=True) if match else ()
        seconds = sum(float(part or 0) * unit for part, unit in parts)
    if not 0 < seconds < math.inf:
        raise UserError(
            f"A time limit is like 90s, 45m, 1h30m or 1:30:00, not {limit!r:.40}.", "time_limit"
        )
    return seconds

"""Reads a length of time as people type it."""

import math
import re

from mmrsod.utils.errors import UserError

MIN_SECONDS = 0.001  # the limit to pass on when no time is left, since 0 is refused
_NUMBER = r"(\d+(?:\.\d+)?)"
_WITH_UNITS = rf"(?:{_NUMBER}d)?(?:{_NUMBER}h)?(?:{_NUMBER}m(?:in)?)?(?:{_NUMBER}s)?"
_WITH_COLONS = r"()(\d+):([0-5]\d):([0-5]\d)"  # the empty group stands for the days
_UNIT_SECONDS = 86400, 3600, 60, 1


def parse_duration(limit: float | str) -> float:
    """Return the seconds in a plain number, or in text like `90s`, `1h30m` or `1:30:00`."""
    text = str(limit).lower().replace(" ", "")
    try:
        seconds = float(text)
    except ValueError:
        match = re.fullmatch(_WITH_UNITS, text) or re.fullmatch(_WITH_COLONS, text)
        parts = zip(match.groups(), _UNIT_SECONDS, strict=True) if match else ()
        seconds = sum(float(part or 0) * unit for part, unit in parts)
    if not 0 < seconds < math.inf:
        raise UserError(
            f"A time limit is like 90s, 45m, 1h30m or 1:30:00, not {limit!r:.40}.", "time_limit"
        )
    return seconds

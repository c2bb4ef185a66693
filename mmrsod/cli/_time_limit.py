"""The flags that set a time budget for training: `--time-limit` and `--steps`."""

import argparse
from time import monotonic

from mmrsod.utils.durations import MIN_SECONDS, parse_duration

_EXIT_SECONDS = 2.0  # Python's own start, and its unloading of torch


def add_time_arguments(parser: argparse.ArgumentParser, covers: str) -> None:
    """Add both flags. `covers` says in the help what must end within the limit."""
    parser.add_argument(
        "--time-limit",
        metavar="TIME",
        help=f"shorten the schedule so that {covers} within, say, 90s, 45m or 1h30m",
    )
    parser.add_argument(
        "--steps",
        metavar="N",
        help="or run the schedule in N steps, or as recorded in a run's steps.txt",
    )


def time_left(limit: str | None, started: float) -> float | None:
    """Return the seconds left of a limit that counts from the command's start, imports and all."""
    if limit is None:
        return None
    elapsed = monotonic() - started
    return max(parse_duration(limit) - elapsed - _EXIT_SECONDS, MIN_SECONDS)

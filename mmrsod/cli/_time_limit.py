"""The flags that fit a schedule to a time or a number of steps."""

import argparse
from time import monotonic

from mmrsod.utils.durations import LEAST_SECONDS, seconds_of

_EXIT_SECONDS = 2.0  # Python's own start, and its unloading of torch


def add_time_arguments(parser: argparse.ArgumentParser, covers: str) -> None:
    parser.add_argument(
        "--time-limit",
        metavar="TIME",
        help=f"shorten the schedule so that {covers} within, say, 90s, 45m or 1h30m",
    )
    parser.add_argument(
        "--steps", metavar="N", help="or fit it to N steps, or to a fitted run's steps.txt line"
    )


def time_left(limit: str | None, started: float) -> float | None:
    """The limit counts from the command's start, and importing takes seconds."""
    if limit is None:
        return None
    return max(seconds_of(limit) - (monotonic() - started) - _EXIT_SECONDS, LEAST_SECONDS)

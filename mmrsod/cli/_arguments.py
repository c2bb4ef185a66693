"""What the commands' flags have in common."""

import argparse
from typing import Any

from mmrsod.errors import UserError

_INPUT_FLAGS = {"--gt", "--images", "--masks", "--data-root", "--checkpoint", "--model"}


class _StoreInputOnce(argparse.Action):
    """argparse keeps a flag's last value, and a user who gave two would get a wrong result."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        earlier = getattr(namespace, self.dest)
        is_input = _INPUT_FLAGS.intersection(self.option_strings)
        if is_input and earlier is not self.default and earlier != values:
            raise argparse.ArgumentError(self, "is given twice. Run the command once for each.")
        setattr(namespace, self.dest, values)


def refuse_repeated_paths(parser: argparse.ArgumentParser) -> None:
    parser.register("action", None, _StoreInputOnce)


def band_numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def add_bands_argument(parser: Any) -> None:
    """`parser` may be one of its groups, whose type is not public."""
    parser.add_argument(
        "--bands", type=band_numbers, metavar="R,G,B", help="three bands or one, counted from 1"
    )


def with_flag(error: UserError) -> str:
    return f"{error} Use --{error.option.replace('_', '-')}." if error.option else str(error)

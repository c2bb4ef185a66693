"""The flags that several commands share, and the checks that apply to every command line."""

import argparse
import os
import re
from collections.abc import Sequence
from time import monotonic
from typing import Any

from mmrsod.utils.durations import MIN_SECONDS, parse_duration
from mmrsod.utils.errors import UserError

_INPUT_FLAGS = {
    "--groups",
    "--images",
    "--masks",
    "--labels",
    "--area",
    "--zones",
    "--unlabelled",
    "--data-root",
    "--checkpoint",
    "--model",
}
_FLAG_NAMES = dict(classes="class", teachers="teacher")  # where they differ from the argument's
_EXIT_SECONDS = 2.0  # allowed for Python's own start, and for its unloading of torch


class _StoreInputOnce(argparse.Action):
    """argparse's `store` action, but it refuses a second value for a flag that names an input.

    argparse would keep only the last one, and a user who gave two would get a wrong result.
    """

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
            advice = (
                "List all its values after one" if self.nargs else "Run the command once for each"
            )
            raise argparse.ArgumentError(self, f"is given twice. {advice}.")
        setattr(namespace, self.dest, values)


def refuse_repeated_paths(parser: argparse.ArgumentParser) -> None:
    """Make the input flags that are added to `parser` from now on refuse a second value."""
    parser.register("action", None, _StoreInputOnce)


def refuse_empty_values(argv: Sequence[str]) -> None:
    """Refuse what an unset shell variable leaves: `--flag ""`, `--flag=` or `NAME=`.

    As a path it would mean the current folder, and elsewhere that the flag was not given.
    """
    for index, word in enumerate(argv):
        if not word.strip():
            place = f"The argument after {argv[index - 1]}" if index else "The first argument"
        elif re.fullmatch(r"[^=/\\]+=\s*", word) and not os.path.exists(word):
            place = f"The value after {word.strip()}"
        else:
            continue
        raise UserError(f"{place} is empty. Is a shell variable unset? Give a value, or omit it.")


def with_flags(error: UserError) -> str:
    """Return the error's message, followed by the flags that can put it right."""
    message = str(error)
    if not error.options:
        return message
    flags = [f"--{_FLAG_NAMES.get(name, name).replace('_', '-')}" for name in error.options]
    separator = "\n" if "\n" in message else " "
    return f"{message}{separator}See {' and '.join(flags)}."


def band_numbers(text: str) -> list[int]:
    """Parse the value of `--bands`. argparse shows this function's name for a bad value."""
    return [int(number) for number in text.split(",")]


def add_bands_argument(parser: Any) -> None:
    """Add `--bands` to a parser or to one of its groups, whose type is not public."""
    parser.add_argument(
        "--bands", type=band_numbers, metavar="R,G,B", help="three bands or one, counted from 1"
    )


def add_speed_arguments(parser: Any) -> None:
    """Add `--amp` and `--compile` to a parser or to one of its groups."""
    add = parser.add_argument
    add("--amp", action="store_true", help="mixed precision: float16 on a GPU, bfloat16 on a CPU")
    add("--compile", action="store_true", help="use torch.compile, which takes minutes to start")


def add_label_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags of every command that takes labels."""
    from mmrsod.labels.formats import CROWDS  # imports NumPy, which `mmrsod --help` does without

    parser.add_argument(
        "--class",
        dest="classes",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="the classes that count as objects, by name, number or FIELD=VALUE; default: all",
    )
    parser.add_argument(
        "--area", metavar="FILE", help="polygons within which the labelling is complete"
    )
    parser.add_argument(
        "--crowds",
        choices=CROWDS,
        help="what COCO's iscrowd=1 marks; by default, as the tool that wrote the file means it",
    )


def add_config_options(parser: argparse.ArgumentParser, example: str) -> None:
    """Add `--cfg-options`, with an example of KEY=VALUE for its help."""
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help=f"override config values, as in {example}",
    )


def with_config_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the parsed flags as keyword arguments, with `cfg_options` as a dictionary."""
    from mmengine.config import DictAction  # not the flag's own action, because it imports torch

    if malformed := [option for option in args.cfg_options if "=" not in option]:
        raise UserError(f"--cfg-options takes KEY=VALUE, not {malformed[0]}.")
    parsed = argparse.Namespace()
    try:
        DictAction([], "cfg_options")(argparse.ArgumentParser(), parsed, args.cfg_options)
    except AssertionError as error:  # how mmengine reports unbalanced brackets
        raise UserError(f"--cfg-options cannot be read ({error}).") from error
    return vars(args) | vars(parsed)


def add_run_arguments(parser: argparse.ArgumentParser, several_configs: bool = False) -> None:
    """Add the config and the flags that `train`, `test` and `reproduce` share."""
    parser.add_argument(
        "config",
        nargs="+" if several_configs else None,
        help="a config file, a shipped config's name, a .safetensors model file, or: shipped",
    )
    parser.add_argument("--data-root", metavar="DIR", help="one dataset's folder")
    parser.add_argument("--images", metavar="DIR", help="any folder of images, with --masks")
    parser.add_argument("--masks", metavar="DIR", help="their masks, with the same stems")
    add_bands_argument(parser)
    parser.add_argument("--work-dir", metavar="DIR", help="default: under work_dirs/CONFIG")
    add_config_options(parser, "train_cfg.max_epochs=20")
    add_speed_arguments(parser)
    parser.add_argument("--verbose", action="store_true", help="print the whole log")
    parser.add_argument(
        "--launcher",
        choices=["none", "pytorch", "slurm", "mpi"],
        default="pytorch" if "TORCHELASTIC_RUN_ID" in os.environ else "none",
        help="default: pytorch under torchrun, otherwise none",
    )
    parser.add_argument("--local-rank", "--local_rank", type=int, default=0, help=argparse.SUPPRESS)


def run_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """Return the flags of `add_run_arguments`, and the command's own, as keyword arguments."""
    arguments = with_config_options(args)
    # torch.distributed.launch passes the rank as a flag, and mmengine reads it from here.
    os.environ.setdefault("LOCAL_RANK", str(arguments.pop("local_rank")))
    return arguments


def add_time_arguments(parser: argparse.ArgumentParser, covers: str) -> None:
    """Add `--time-limit` and `--steps`. `covers` says in the help what must end in time."""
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

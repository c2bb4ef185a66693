"""What the commands' flags have in common."""

import argparse
import os
import re
from collections.abc import Sequence
from typing import Any

from mmrsod.utils.errors import UserError

_INPUT_FLAGS = {
    "--groups",
    "--images",
    "--masks",
    "--labels",
    "--area",
    "--unlabelled",
    "--data-root",
    "--checkpoint",
    "--model",
}
_FLAGS = dict(classes="class", teachers="teacher")  # where a flag is not its argument's name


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
            advice = (
                "List all its values after one" if self.nargs else "Run the command once for each"
            )
            raise argparse.ArgumentError(self, f"is given twice. {advice}.")
        setattr(namespace, self.dest, values)


def refuse_repeated_paths(parser: argparse.ArgumentParser) -> None:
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


def band_numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def add_bands_argument(parser: Any) -> None:
    """`parser` may be one of its groups, whose type is not public."""
    parser.add_argument(
        "--bands", type=band_numbers, metavar="R,G,B", help="three bands or one, counted from 1"
    )


def add_run_arguments(parser: argparse.ArgumentParser, several_configs: bool = False) -> None:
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


def add_config_options(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help=f"override config values, as in {example}",
    )


def add_speed_arguments(parser: Any) -> None:
    add = parser.add_argument
    add("--amp", action="store_true", help="mixed precision: float16 on a GPU, bfloat16 on a CPU")
    add("--compile", action="store_true", help="use torch.compile, which takes minutes to start")


def run_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """The flags of `add_run_arguments`, and the command's own, as keyword arguments."""
    arguments = with_config_options(args)
    os.environ.setdefault("LOCAL_RANK", str(arguments.pop("local_rank")))
    return arguments


def with_config_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags as keyword arguments, with `cfg_options` as a dictionary."""
    from mmengine.config import DictAction

    if malformed := [option for option in args.cfg_options if "=" not in option]:
        raise UserError(f"--cfg-options takes KEY=VALUE, not {malformed[0]}.")
    parsed = argparse.Namespace()
    try:
        DictAction([], "cfg_options")(argparse.ArgumentParser(), parsed, args.cfg_options)
    except AssertionError as error:  # mmengine's word for unbalanced brackets
        raise UserError(f"--cfg-options cannot be read ({error}).") from error
    return vars(args) | vars(parsed)


def with_flags(error: UserError) -> str:
    flags = " and ".join(
        f"--{_FLAGS.get(option, option).replace('_', '-')}" for option in error.options
    )
    gap = "\n" if "\n" in str(error) else " "
    return f"{error}{gap}See {flags}." if flags else str(error)

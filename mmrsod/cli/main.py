"""Runs a subcommand, and turns a `UserError` into a message and an exit status.

A subcommand is a module with `add_arguments(parser)` and `run(args)`, which may return an exit
status. It imports torch only inside `run`, so that `--help` is instant.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from mmrsod.cli.arguments import refuse_empty_values, refuse_repeated_paths, with_flags
from mmrsod.utils.errors import UserError
from mmrsod.utils.progress import escaping_stdout
from mmrsod.utils.version import __version__

COMMANDS = {
    "predict": "find the salient objects in images and georeferenced scenes",
    "objects": "vectorize stored maps again, say at another threshold; needs no model",
    "demo": "predict, train and score on synthetic scenes; needs no data",
    "list": "list the configs and the trained weights that come with mmrsod",
    "train": "train a config, or fine-tune a model file",
    "test": "score a checkpoint on the test split, and write its maps",
    "reproduce": "train and test configs over seeds, for an ablation table or beside a paper's",
    "export": "store a trained model as a .safetensors, ONNX or OpenVINO file",
    "bench": "measure a model's cost, and its speed on each runtime",
    "convert": "turn a checkpoint released by a paper's authors into ours",
    "check": "inspect a dataset's folder for errors and duplicates",
    "eval": "score and compare folders of saliency maps",
}


@escaping_stdout()
def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, by default `sys.argv`, and return the exit status."""
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="mmrsod", description="Salient object detection in optical remote sensing images."
    )
    parser.add_argument("--version", action="version", version=f"mmrsod {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary)
        if argv and argv[0] == name:  # only this command's module is imported, to start quickly
            command = import_module(f"mmrsod.cli.{name}")
            refuse_repeated_paths(subparser)
            command.add_arguments(subparser)
    if not (argv and argv[0] in COMMANDS):
        parser.parse_args(argv)  # which prints the help, the version or an error
        return 2
    try:
        refuse_empty_values(argv[1:])
        # `parse_args` would miss an input or a checkpoint that comes after a flag.
        args = commands.choices[argv[0]].parse_intermixed_args(argv[1:])
        return command.run(args) or 0
    except (UserError, OSError) as error:
        message = with_flags(error) if isinstance(error, UserError) else error
        print(f"mmrsod {argv[0]}: {message}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"mmrsod {argv[0]}: interrupted", file=sys.stderr)
        return 130

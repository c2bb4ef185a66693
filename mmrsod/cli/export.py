"""`mmrsod export`: write a model file, or an ONNX or OpenVINO graph."""

import argparse
from pathlib import Path

from mmrsod.apis.exporting import export
from mmrsod.cli.arguments import add_bands_argument, add_config_options, with_config_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `mmrsod export`."""
    add = parser.add_argument
    add("model", help="a config, a .safetensors model file, or a zoo name such as shipped")
    add("--checkpoint", metavar="FILE", help="weights for that config or model")
    add(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help="ending in .safetensors, .onnx, or .xml for OpenVINO",
    )
    add("--half", action="store_true", help="for .safetensors: store the weights in float16")
    add("--average-with", metavar="FILE", help="for .safetensors: average with these weights")
    add("--int8", type=Path, metavar="DIR", help="for .onnx or .xml: quantise, calibrated on DIR")
    add_bands_argument(parser)
    add_config_options(parser, "input_size=448")


def run(args: argparse.Namespace) -> None:
    """Export the model, and print what was written."""
    print(export(**with_config_options(args)))

"""`mmrsod export`"""

import argparse
from pathlib import Path

from mmrsod import UserError
from mmrsod.cli._arguments import add_bands_argument
from mmrsod.imaging import list_pictures
from mmrsod.inference.runtimes.extras import needed_for_export, require
from mmrsod.shipped import GRAPH_SUFFIXES

_CALIBRATION_PICTURES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", help="a config, a .safetensors model file, or: shipped")
    add("--checkpoint", metavar="FILE", help="weights for that config or model")
    add(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help="ending in .safetensors, .onnx, or .xml for OpenVINO",
    )
    add("--half", action="store_true", help="for .safetensors: store the weights in float16")
    add("--average-with", metavar="FILE", help="for .safetensors: take the mean with these")
    add("--int8", type=Path, metavar="DIR", help="for .onnx or .xml: quantise, on these pictures")
    add_bands_argument(parser)


def run(args: argparse.Namespace) -> None:
    out = args.out.expanduser()
    is_graph = out.suffix in GRAPH_SUFFIXES
    if not (is_graph or out.suffix == ".safetensors"):
        raise UserError(f"{out} must end in .safetensors, .onnx or .xml.")
    if (args.half or args.average_with) if is_graph else args.int8:
        raise UserError("--half and --average-with are for .safetensors; --int8 is for the others.")
    files = [out, out.with_suffix(".bin")] if out.suffix == ".xml" else [out]
    for file in filter(Path.exists, files):
        raise UserError(f"{file} exists. Remove it or choose another name.")
    remark = (_write_graph if is_graph else _write_model_file)(args, out)
    size = sum(file.stat().st_size for file in files)
    print(f"Wrote {' and '.join(map(str, files))}, {size / 1e6:.1f} MB. {remark}")


def _write_graph(args: argparse.Namespace, out: Path) -> str:
    require(*needed_for_export(out.suffix, bool(args.int8)))
    paths = list(list_pictures(args.int8.expanduser()).values()) if args.int8 else []
    count = min(len(paths), _CALIBRATION_PICTURES)
    calibration = [paths[index * len(paths) // count] for index in range(count)]
    print("Recording and checking the graph. A large model takes minutes.", flush=True)

    from mmrsod.inference.exporting.graphs import export_graph

    return export_graph(args.model, args.checkpoint, out, calibration, args.bands)


def _write_model_file(args: argparse.Namespace, out: Path) -> str:
    from mmrsod.inference.loading import load_model
    from mmrsod.inference.model_file import write_model_file

    model, blueprint = load_model(args.model, args.checkpoint)
    blueprint.check(args.model)
    weights = model.state_dict()
    if args.average_with:
        others = load_model(args.model, args.average_with)[0].state_dict()
        weights = {name: ((own + others[name]) / 2).to(own.dtype) for name, own in weights.items()}
    write_model_file(out, blueprint, weights, args.half)
    return f"It has {sum(weight.numel() for weight in model.parameters()):,} parameters."

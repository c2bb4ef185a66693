"""`mmrsod export`"""

import argparse
from pathlib import Path

from mmrsod import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a config, a .safetensors model file, or: shipped")
    parser.add_argument("--checkpoint", metavar="FILE", help="weights for that config or model")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.safetensors")
    parser.add_argument(
        "--half", action="store_true", help="store the weights in float16, at half the size"
    )


def run(args: argparse.Namespace) -> None:
    out = args.out.expanduser()
    if out.suffix != ".safetensors":
        raise UserError(f"{out} must end in .safetensors.")
    if out.exists():
        raise UserError(f"{out} exists. Remove it or choose another name.")

    from mmrsod.inference.loading import load_model
    from mmrsod.inference.model_file import write_model_file

    model, blueprint = load_model(args.model, args.checkpoint)
    blueprint.check(args.model)
    write_model_file(out, blueprint, model.state_dict(), args.half)
    count = sum(weight.numel() for weight in model.parameters())
    print(f"Wrote {out}: {count:,} parameters, {out.stat().st_size / 1e6:.1f} MB.")

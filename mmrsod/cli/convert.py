"""`mmrsod convert`"""

import argparse
import io
from pathlib import Path

from mmrsod import UserError
from mmrsod.utils.outputs import creating


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("method", choices=["dcpnet"])
    parser.add_argument("authors_file", type=Path, help="the checkpoint as released")
    parser.add_argument("out_file", type=Path, help="the .pth file to create")


def run(args: argparse.Namespace) -> None:
    if args.out_file.exists():
        raise UserError(f"{args.out_file} exists. Remove it or choose another name.")

    import torch
    from mmengine.registry import init_default_scope
    from mmseg.registry import MODELS

    from mmrsod.datasets import SODDataset
    from mmrsod.engine import checkpoint_format as files
    from mmrsod.inference.configs import read_config
    from mmrsod.models.dcpnet_weights import convert_dcpnet_weights

    weights = convert_dcpnet_weights(files.weights_of(files.read_plain_file(args.authors_file)))
    init_default_scope("mmseg")
    model = MODELS.build(read_config("dcpnet_pvt_r50_eorssd").model)
    if faults := files.misfits(model, weights):
        raise UserError(
            f"{args.authors_file} is not a checkpoint of the authors' DCPNet.\n{faults}"
        )
    meta = {files.FORMAT_KEY: files.FORMAT_VERSION, "dataset_meta": SODDataset.METAINFO}
    torch.save(dict(meta=meta, state_dict=weights), content := io.BytesIO())
    with creating(args.out_file) as drafts:
        drafts.write(args.out_file.name, content.getvalue())
    print(f"Wrote {args.out_file}, for the dcpnet_pvt_r50_* configs.")

"""Fine-tunes the shipped model on each class of NWPU VHR-10, with and without frozen levels.

OMP_NUM_THREADS=1 python benchmarks/frozen_levels.py --data-root data/NWPU --seeds 0 1

The folder holds CLASS/train/ and its COCO outlines, CLASS/train.json. Three tenths of those images
are held out, and scored after the last epoch.
"""

import argparse
import itertools
import json
import tempfile
import time
from pathlib import Path

import torch
from PIL import Image, ImageDraw

from mmrsod.cli.main import main as mmrsod


def draw_masks(folder, out):
    coco = json.loads((folder / "train.json").read_text())
    (category,) = (entry["id"] for entry in coco["categories"] if entry["name"] == folder.name)
    out.mkdir()
    for image in coco["images"]:
        mask = Image.new("L", (image["width"], image["height"]))
        for found in coco["annotations"]:
            if (found["image_id"], found["category_id"]) == (image["id"], category):
                for outline in found["segmentation"]:
                    ImageDraw.Draw(mask).polygon(outline, fill=255)
        mask.save(out / f"{Path(image['file_name']).stem}.png")


def fine_tune(folder, frozen, seed):
    with tempfile.TemporaryDirectory() as scratch:
        masks, run = Path(scratch, "masks"), Path(scratch, "run")
        draw_masks(folder, masks)
        words = ["train", "shipped", "--images", folder / "train", "--masks", masks]
        words += ["--work-dir", run, "--cfg-options", "log_level=ERROR", f"randomness.seed={seed}"]
        words += [f"model.backbone.frozen_levels={frozen}", "train_cfg.val_interval=10"]
        words += [f"{split}_dataloader.dataset.val_fraction=0.3" for split in ("train", "val")]
        start = time.process_time()
        assert mmrsod(list(map(str, words))) == 0
        seconds = time.process_time() - start
        return torch.load(run / "best_S_epoch_10.pth")["meta"]["score"], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-root", type=Path, required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    args = parser.parse_args()
    import mmrsod.apis.training  # noqa: F401  # so that the first run's time holds no imports

    folders = sorted(path.parent for path in args.data_root.resolve().glob("*/train.json"))
    for seed, folder, frozen in itertools.product(args.seeds, folders, (2, 0)):
        score, seconds = fine_tune(folder, frozen, seed)
        print(
            f"{folder.name} seed {seed} frozen {frozen}: S {score:.4f}, {seconds:.0f} s", flush=True
        )


if __name__ == "__main__":
    main()

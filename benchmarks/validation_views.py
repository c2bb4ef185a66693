"""Scores all eight flips and rotations of each validation image, which makes the scores steadier.

python benchmarks/validation_views.py --data-root data/EORSSD
"""

import argparse

from mmrsod import Predictor
from mmrsod.datasets import EORSSDDataset
from mmrsod.imaging import read_image, read_mask
from mmrsod.imaging.images import flips_and_rotations
from mmrsod.imaging.maps import to_uint8
from mmrsod.scoring import score_map, summarise


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-root", required=True)
    parser.add_argument("--model", default="shipped")
    parser.add_argument("--checkpoint")
    parser.add_argument("--amp", action="store_true")
    args = parser.parse_args()
    predictor = Predictor(args.model, args.checkpoint, amp=args.amp)
    dataset = EORSSDDataset(args.data_root, split="val", val_fraction=0.05)
    scores = []
    for files in map(dataset.get_data_info, range(len(dataset))):
        image, mask = read_image(files["img_path"]), read_mask(files["seg_map_path"])
        for variant, variant_mask in zip(
            flips_and_rotations(image, (0, 1)), flips_and_rotations(mask), strict=True
        ):
            scores.append(score_map(to_uint8(predictor(variant)), variant_mask, "matlab"))
    summary = summarise(scores)
    print(f"{len(scores)} images: S {summary['S']:.4f}, MAE {summary['MAE']:.4f}")


if __name__ == "__main__":
    main()

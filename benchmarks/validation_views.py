"""Scores all eight flips and turns of each validation image, for a steadier figure than one view.

python benchmarks/validation_views.py --data-root data/EORSSD
"""

import argparse

from mmrsod import Predictor
from mmrsod.datasets import EORSSDDataset
from mmrsod.imaging import read_image, read_mask
from mmrsod.imaging.maps import to_levels
from mmrsod.imaging.symmetries import eight_views
from mmrsod.scoring import score_map, summarise


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-root", required=True)
    parser.add_argument("--model", default="shipped")
    parser.add_argument("--checkpoint")
    args = parser.parse_args()
    predictor = Predictor(args.model, args.checkpoint)
    dataset = EORSSDDataset(args.data_root, split="val", val_fraction=0.05)
    scores = []
    for files in map(dataset.get_data_info, range(len(dataset))):
        image, mask = read_image(files["img_path"]), read_mask(files["seg_map_path"])
        for view, true in zip(eight_views(image, (0, 1)), eight_views(mask), strict=True):
            scores.append(score_map(to_levels(predictor(view)), true, "matlab"))
    summary = summarise(scores)
    print(f"{len(scores)} views: S {summary['S']:.4f}, MAE {summary['MAE']:.4f}")


if __name__ == "__main__":
    main()

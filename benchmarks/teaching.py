"""What a teacher and unlabelled images add to a short run on EORSSD's training split.

    OMP_NUM_THREADS=1 python benchmarks/teaching.py --data-root data/EORSSD --work-dir teaching

Every run leaves out the same 210 training images. The shipped model, as
a teacher, was trained on all but 70 of those, so both sets are scored. The test split is not read.
"""

import argparse
import json
import time
from pathlib import Path

import mmrsod
from mmrsod.imaging import find_split

CONFIG = Path(__file__).with_name("quick_student.py")
LONGER = {"train_cfg.max_iters": 2000}  # sooner, a tenth of the labels does nearly as well
A_TENTH = LONGER | {"train_dataloader.dataset.indices": list(range(0, 1190, 10))}
NO_FEATURES = {"default_hooks.distillation.feature_weight": 0}
HELD_OUT = {"210": 0.15, "70": 0.05}


def arms(images: Path) -> dict[str, dict]:
    return dict(
        all_labels=dict(cfg_options=LONGER),
        tenth=dict(cfg_options=A_TENTH),
        tenth_and_unlabelled=dict(cfg_options=A_TENTH, unlabelled=images),
        untaught=dict(),
        taught_maps=dict(teachers=["shipped"], cfg_options=NO_FEATURES),
        taught_maps_and_features=dict(teachers=["shipped"]),
    )


def measure(settings: dict, seed: int, data_root: Path, work_dir: Path) -> dict:
    options = {**settings.get("cfg_options", {}), "randomness.seed": seed}
    start = time.process_time()
    checkpoint = mmrsod.train(
        CONFIG, data_root=data_root, work_dir=work_dir, **settings | dict(cfg_options=options)
    )
    result = {"CPU seconds": round(time.process_time() - start)}
    for name, fraction in HELD_OUT.items():
        metrics = mmrsod.test(
            CONFIG,
            checkpoint,
            data_root=data_root,
            work_dir=work_dir / "scores",
            cfg_options={"test_dataloader.dataset.val_fraction": fraction},
        )
        result |= {f"{metric} on {name}": round(metrics[metric], 4) for metric in ("S", "MAE")}
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-root", type=Path, required=True)
    parser.add_argument("--work-dir", type=Path, required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--arms", nargs="+", choices=list(arms(Path())))
    args = parser.parse_args()
    settings = arms(find_split(args.data_root, "train")[0])
    for seed in args.seeds:
        for arm in args.arms or settings:
            result = measure(settings[arm], seed, args.data_root, args.work_dir / f"{arm}_{seed}")
            print(f"{arm}, seed {seed}: {json.dumps(result)}", flush=True)


if __name__ == "__main__":
    main()

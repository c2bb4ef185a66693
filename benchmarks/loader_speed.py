"""How many training images a second one core prepares, for a config that is meant for a GPU.

OMP_NUM_THREADS=1 python benchmarks/loader_speed.py --data-root data/EORSSD
"""

import argparse
import itertools
import time

import cv2
from mmengine.registry import init_default_scope
from mmengine.runner import Runner

from mmrsod.apis.runs import point_at_data, read_run_config
from mmrsod.utils.memory import keep_freed_memory

DATASET = "train_dataloader.dataset.dataset"
UNTUNED = {f"{DATASET}.in_memory": False, f"{DATASET}.pipeline.2.backend": "pillow"}
IMAGES = 480


def images_a_cpu_second(config, data_root, options):
    """Of this process, which with workers only receives the batches."""
    cfg = read_run_config(config, {f"{DATASET}.indices": list(range(0, 1330, 5))} | options, None)
    point_at_data(cfg, data_root, None, None, None)
    batches = iter(Runner.build_dataloader(dict(cfg.train_dataloader, pin_memory=False), seed=0))
    next(batches)
    count, start = IMAGES // cfg.train_dataloader.batch_size, time.process_time()
    images = sum(len(batch["inputs"]) for batch in itertools.islice(batches, count))
    return images / (time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-root", required=True)
    args = parser.parse_args()
    init_default_scope("mmseg")
    keep_freed_memory()
    cv2.setNumThreads(0)  # as the runner does
    workers = "train_dataloader.num_workers"
    for config in "rdnet_small_eorssd", "rdnet_large_eorssd":
        for name, options in [
            ("from files, with Pillow", UNTUNED | {workers: 0}),
            ("as configured", {workers: 0}),
            ("received from a worker", {workers: 1}),
        ]:
            speed = images_a_cpu_second(config, args.data_root, options)
            print(f"{config}, {name}: {speed:.0f} images/s a core", flush=True)


if __name__ == "__main__":
    main()

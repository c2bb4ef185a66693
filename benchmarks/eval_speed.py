"""Times `mmrsod eval`, with default settings, against PySODMetrics: as whole processes.

python benchmarks/eval_speed.py --gt EORSSD/test-labels --pred maps/DCPNet/EORSSD
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mmrsod.benchmark.measure import describe_machine

# The usual way to call PySODMetrics.
BASELINE = """
import json, sys, warnings
from pathlib import Path
import cv2, py_sod_metrics as sod
warnings.simplefilter("ignore")
gt, pred, out = map(Path, sys.argv[1:])
measures = sod.Smeasure(), sod.MAE(), sod.Fmeasure(), sod.Emeasure()
for path in sorted(gt.glob("*.png")):
    mask = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    saliency = cv2.imread(str(pred / path.name), cv2.IMREAD_GRAYSCALE)
    for measure in measures:
        measure.step(saliency, mask)
s, mae, f, e = (measure.get_results() for measure in measures)
metrics = {"S": s["sm"], "MAE": mae["mae"]}
for name, result in ("F", f["fm"]), ("E", e["em"]):
    metrics[name + "_max"], metrics[name + "_mean"] = result["curve"].max(), result["curve"].mean()
    metrics[name + "_adp"] = result["adp"]
out.write_text(json.dumps(metrics))
"""


def run(command: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """Run a command, and return its wall time and CPU time in seconds."""
    start, before = time.perf_counter(), os.times()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)
    wall, after = time.perf_counter() - start, os.times()
    user = after.children_user - before.children_user
    return wall, user + after.children_system - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description="Time mmrsod eval against PySODMetrics.")
    parser.add_argument("--gt", required=True, help="PNG masks")
    parser.add_argument("--pred", required=True, help="maps with the masks' names and sizes")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    # pip compiled PySODMetrics when it installed it; a checkout may cache its bytecode too.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as scratch:
        baseline_json, mmrsod_json = (
            Path(scratch, "baseline_json.json"),
            Path(scratch, "mmrsod_json.json"),
        )
        default = [sys.executable, "-m", "mmrsod", "eval", "--gt", args.gt, "--pred", args.pred]
        # Not timed: it gives the metrics to compare, and brings the files into the disk's cache.
        run([*default, "--protocol=pysod", "--json", str(mmrsod_json)], environment)
        commands = {
            "PySODMetrics": [
                sys.executable,
                "-c",
                BASELINE,
                args.gt,
                args.pred,
                str(baseline_json),
            ],
            "mmrsod eval": default,
        }
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(args.rounds):
            for name, command in commands.items():
                wall, cpu = run(command, environment)
                times[name].append(wall)
                print(f"{name}: {wall:.2f} s, with {cpu:.2f} s of CPU time", flush=True)
        expected = json.loads(baseline_json.read_text())
        (metrics,) = json.loads(mmrsod_json.read_text())["methods"].values()
    slow, fast = map(statistics.median, times.values())
    difference = max(abs(metrics[name] - value) for name, value in expected.items())
    print(f"On {describe_machine()}")
    print(f"Medians: {slow:.2f} s and {fast:.2f} s, {slow / fast:.1f} times faster.")
    print(f"Under the pysod protocol, the eight metrics differ by at most {difference:.1e}.")


if __name__ == "__main__":
    main()

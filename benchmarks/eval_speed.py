"""Times `mmrsod eval` against PySODMetrics on the same folders, whole process, in turns.

python benchmarks/eval_speed.py --gt EORSSD/test-labels --pred maps/DCPNet/EORSSD
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The loop of PySODMetrics' usual callers, in a process of its own.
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
figures = {"S": s["sm"], "MAE": mae["mae"]}
for name, result in ("F", f["fm"]), ("E", e["em"]):
    figures[name + "_max"], figures[name + "_mean"] = result["curve"].max(), result["curve"].mean()
    figures[name + "_adp"] = result["adp"]
out.write_text(json.dumps(figures))
"""


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description="Time mmrsod eval against PySODMetrics.")
    parser.add_argument("--gt", required=True, help="PNG masks")
    parser.add_argument("--pred", required=True, help="maps with the masks' names and sizes")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        theirs, ours = Path(scratch, "theirs.json"), Path(scratch, "ours.json")
        flags = ["--gt", args.gt, "--pred", f"maps={args.pred}", "--json", str(ours)]
        commands = {
            "PySODMetrics": [sys.executable, "-c", BASELINE, args.gt, args.pred, str(theirs)],
            "mmrsod eval": [sys.executable, "-m", "mmrsod", "eval", "--protocol=pysod", *flags],
        }
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(args.rounds):
            for name, command in commands.items():
                times[name].append(seconds(command))
                print(f"{name}: {times[name][-1]:.2f} s", flush=True)
        expected = json.loads(theirs.read_text())
        metrics = json.loads(ours.read_text())["methods"]["maps"]
    slow, fast = map(statistics.median, times.values())
    gap = max(abs(metrics[name] - value) for name, value in expected.items())
    print(f"Medians: {slow:.2f} s and {fast:.2f} s, {slow / fast:.1f} times faster.")
    print(f"The eight figures differ by at most {gap:.1e}.")


if __name__ == "__main__":
    main()

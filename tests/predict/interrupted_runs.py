"""Reruns a prediction, killed or out of space at a random moment, and checks what is left.

python interrupted_runs.py COUNT [SMALL_DISK]

It goes on until COUNT runs were killed and COUNT ran out of space, since some finish first.
With the folder of a small, empty disk, that really fills. Otherwise the size of files is limited.
"""

import os
import random
import resource
import shutil
import signal
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing
from importlib import import_module
from pathlib import Path

import numpy as np
import rasterio

sys.path.insert(0, str(Path(__file__).parents[1]))
from rasters import Redness, noise, predict_all, save

from mmrsod import UserError

SUMMARY_FILES = {Path("out/objects.csv"), Path("out/all_objects.gpkg")}
INPUTS = ["scene.tif", "photo.png"]
OUTPUTS = dict(mask=True, overlay=True, polygons="gpkg")


class Model(Redness):
    def __init__(self, band):
        super().__init__()
        self.band, self.identity = band, str(band)

    def __call__(self, tiles):
        return [tile[:, :, self.band] / np.float32(255) for tile in tiles]


def run(band, **options):
    try:
        results = predict_all(INPUTS, Model(band), OUTPUTS, tile=256, **options)
    except UserError:  # from writing the summary
        return True
    return any(result.error for result in results.values())


def in_child(work, kill_after=None):
    """GDAL's threads do not outlive a fork, so the parent never predicts."""
    if not (child := os.fork()):
        status = 2
        try:
            for stream in 1, 2:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            status = int(work())
        finally:
            os._exit(status)
    if kill_after is not None:
        time.sleep(kill_after)
        os.kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def read_results():
    found = {}
    for path in Path("out").rglob("*.*"):
        if path.suffix == ".gpkg" and ".mmrsod" not in path.parts:  # it holds a date
            with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as file:
                ((table,),) = file.execute("select table_name from gpkg_contents")
                assert list(file.execute("pragma integrity_check")) == [("ok",)]
                found[path] = list(file.execute(f'select * from "{table}"'))
        elif ".mmrsod" not in path.parts:
            found[path] = path.read_bytes()
    return found


def check_is_not_stale(left, whole):
    """The summary may lack an input that failed, but lists any other as its map has it."""
    table, layer = Path("out/objects.csv"), Path("out/all_objects.gpkg")
    for name in INPUTS:
        (same,) = (files for files in whole if files[Path("out", name)] == left[Path("out", name)])
        rows, expected = (  # the columns in pixels, which every table has
            [
                row.split(b",")[:7]
                for row in files.get(table, b"").splitlines()
                if row.startswith(name.encode())
            ]
            for files in (left, same)
        )
        assert rows in ([], expected), "stale"
        assert name != "scene.tif" or left.get(layer) in (None, same[layer]), "stale"


def main(count, small_disk=None):
    values = noise(3, 520, 560) // 4
    values[0, 100:300, 50:400] += 150
    values[1, 200:500, 300:500] += 150
    save(values)
    save(values[:, :200, :300], "photo.png", place={})
    if small_disk:
        os.symlink(small_disk, "out")
    Path("out").mkdir(exist_ok=True)
    Path("out/notes.txt").write_text("the user's")
    slow = "cv2", "mmrsod.geo.polygons", "mmrsod.predict.report", "pyogrio.raw", "scipy.ndimage"
    for module in slow:
        import_module(module)  # so that no child spends its time on imports

    whole = []
    for band in 0, 1:
        start = time.perf_counter()
        assert in_child(lambda band=band: run(band)) == 0
        seconds = time.perf_counter() - start
        whole.append(read_results())
    with rasterio.open("out/scene.tif") as file:
        assert np.abs(file.read(1) / 254 - values[1] / 255).max() < 0.002

    chance, endings, band = random.Random(0), Counter(), 1
    while endings["killed"] < count:
        assert endings["finished"] < 10 * count, "the runs are never interrupted"
        band = 1 - band
        if endings["killed"] < endings["refused"]:
            delay = chance.uniform(0, seconds)
            status = in_child(lambda band=band: run(band), delay)
            if status == 0:  # the machine is now faster than when the run was timed
                seconds = delay
        elif small_disk:
            room = chance.randrange(2_400_000)
            Path("out/.mmrsod/filler").write_bytes(bytes(shutil.disk_usage("out").free - room))
            status = in_child(lambda band=band: run(band))
            os.remove("out/.mmrsod/filler")
        else:
            limit = int(10 ** chance.uniform(3.5, 6))

            def limited(band=band, limit=limit):
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
                return run(band)

            status = in_child(limited)
        endings[{0: "finished", 1: "refused", -signal.SIGKILL: "killed"}[status]] += 1
        left = read_results()
        assert left.keys() | SUMMARY_FILES == whole[0].keys(), "a file is lost, or left over"
        assert all(
            left[path] in (whole[0][path], whole[1][path]) for path in left.keys() - SUMMARY_FILES
        ), "broken"
        check_is_not_stale(left, whole)
        assert status or left == whole[band]
        assert in_child(lambda band=band: run(band, skip_existing=True)) == 0
        assert read_results() == whole[band]
    assert in_child(lambda: run(band)) == 0
    assert not list(Path("out/.mmrsod").glob("drafts-*"))
    print(dict(endings))


if __name__ == "__main__":
    main(int(sys.argv[1]), *sys.argv[2:])

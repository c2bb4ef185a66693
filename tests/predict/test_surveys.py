"""A folder's counts cover all its inputs, across files, runs and an analyst's edits."""

import csv
import json
import os
import shutil
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from pycocotools.coco import COCO
from rasterio.transform import Affine
from rasters import UTM, Redness, noise, predict_all, save
from support import REPO, listing, mmrsod

from mmrsod import apis
from mmrsod.labels import read_labels
from mmrsod.predict import mosaicking, tracing
from mmrsod.predict.joining import group_maps

pytestmark = [
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),  # pycocotools, on NumPy 2
    pytest.mark.usefixtures("in_tmp_path"),
]
# In the west, on the seam at column 60 (mostly west), on all four quarters, and in the east.
SCENE = noise(3, 80, 120) // 8
SCENE[:, 5:15, 5:15] = SCENE[:, 20:26, 40:70] = SCENE[:, 34:50, 55:70] = 250
SCENE[:, 60:70, 100:105] = 160
AREAS = [50, 100, 180, 240]
POLYGONS = dict(polygons="geojson")


class Contrast(Redness):
    """Like a real network, it gives a pixel a value that depends on its whole tile."""

    def __call__(self, tiles):
        return [found * (1 - found.mean() / 4) for found in super().__call__(tiles)]


class Other(Redness):
    identity = "another"


def part(name, left=0, right=120, top=0, bottom=80, values=SCENE, east=0, **options):
    place = dict(UTM, transform=Affine(2, 0, 500_000 + 2 * (left + east), 0, -2, 5e6 - 2 * top))
    return save(values[:, top:bottom, left:right], name, place, **options)


def quarters(margin=0):
    columns, rows = [(0, 60 + margin), (60 - margin, 120)], [(0, 40 + margin), (40 - margin, 80)]
    return [part(f"{c[0]}_{r[0]}.tif", *c, *r) for r in rows for c in columns]


def table(name="out/objects.csv"):
    with open(name, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def areas():
    return sorted(float(row["area_px"]) for row in table())


def merged():
    frame = geopandas.read_file("out/all_objects.geojson").sort_values("area_m2")
    return [*frame.geometry.normalize().to_wkt(rounding_precision=7), *frame.mean_probability]


def edit_layer(path, change):
    frame = change(geopandas.read_file(path, fid_as_index=True))
    os.remove(path)
    frame.to_file(path, layer="objects", index=True) if path.endswith("gpkg") else frame.to_file(
        path
    )


def test_later_runs_add_to_every_summary_and_trace_only_their_own_inputs(monkeypatch):
    predict_all([part("a.tif")], outputs=dict(polygons="coco", report=True))
    traced, trace = [], tracing.objects_of_map
    monkeypatch.setattr(tracing, "objects_of_map", lambda *a: traced.append(a[0].name) or trace(*a))
    predict_all([part("b.tif", east=500)])
    assert traced == ["b.tif"]
    assert areas() == sorted(AREAS * 2)
    assert set(geopandas.read_file("out/all_objects.geojson").source) == {"a.tif", "b.tif"}
    assert len(COCO("out/objects.coco.json").anns) == 8
    assert all(name in Path("out/report.html").read_text("utf-8") for name in ("a.tif", "b.tif"))


def test_a_rerun_remakes_all_that_the_folder_had():
    everything = dict(polygons="gpkg", report=True, mask=True, overlay=True, min_area=450)
    predict_all([part("a.tif")], outputs=everything)
    before = listing("out")
    predict_all(["a.tif"], outputs=dict(threshold=0.7))
    assert listing("out") == before
    assert areas() == [180, 240]
    with rasterio.open("out/masks/a.tif") as file:
        assert file.read().sum() == 100 + 180 + 240


@pytest.mark.parametrize("margin", [0, 12, 30])
@pytest.mark.parametrize("days", [1, 2])
def test_tiles_give_the_objects_of_one_file(margin, days, capsys):
    predict_all([part("one.tif")], Contrast(), POLYGONS)
    expected = merged()
    shutil.rmtree("out")
    names = quarters(margin)
    for day in range(days):
        predict_all(names[day::days], Contrast(), dict(polygons="coco", overlay=True))
    assert merged() == expected
    assert sum(len(geopandas.read_file(path)) for path in Path("out").glob("[0-9]*.geojson")) == 4
    assert "Joined 4 files" in capsys.readouterr().err
    assert [len(group) for group in group_maps([Path("out", name) for name in names])] == [4]
    coco = COCO("out/objects.coco.json")
    assert all(coco.annToMask(each).sum() == each["area"] for each in coco.anns.values())
    predict_all(names, backend := Contrast(), skip_existing=True)
    assert not backend.tiles
    assert mmrsod("objects", "out", "--out", "again") == 0
    assert table("again/objects.csv") == table()


def test_a_large_mosaic_is_redone_only_near_a_new_file_and_long_objects_stay_whole(monkeypatch):
    monkeypatch.setattr(mosaicking, "_MAX_SMALL_PIXELS", 0)
    monkeypatch.setattr(tracing, "_FIRST_MARGIN", 4)
    strip = np.zeros((3, 40, 320), np.uint8)
    strip[:, 5:10, 30:310] = strip[:, 20:30, 35:50] = 250
    names = [part(f"{n}.tif", 40 * n, 40 * n + 40, values=strip) for n in range(8)]
    predict_all(names[:-1], outputs=POLYGONS)
    inodes = [Path("out", name).stat().st_ino for name in names[:6]]
    predict_all(names[-1:])
    assert [Path("out", name).stat().st_ino for name in names[:6]] == inodes
    assert areas() == [150, 5 * 280]


@pytest.mark.parametrize("margin", [0, 10])
def test_a_neighbour_whose_image_is_gone_is_joined_by_its_map(margin):
    predict_all([part("west.tif", right=60 + margin)], outputs=POLYGONS | dict(overlay=True))
    os.remove("west.tif")
    results = predict_all([part("east.tif", left=60 - margin)])
    assert not any(result.error for result in results.values())
    assert areas() == AREAS


def test_a_broken_tile_fails_alone():
    names = [part("west.tif", right=60), part("east.tif", left=60, compress="deflate")]
    content = Path("east.tif").read_bytes()
    Path("east.tif").write_bytes(content[:-500])
    results = predict_all(names, outputs=POLYGONS)
    assert [bool(result.error) for result in results.values()] == [False, True]
    assert areas() == [80, 100, 120]


def test_separate_acquisitions_stay_apart_unless_they_are_joined_on_request(capsys):
    july = np.where(SCENE > 100, SCENE, SCENE + 1)
    names = [
        part(f"{month}_{side}.tif", left, left + 60, values=values)
        for month, values in (("june", SCENE), ("july", july))
        for side, left in (("west", 0), ("east", 60))
    ]
    predict_all(names, outputs=POLYGONS)
    assert areas() == sorted(AREAS * 2)
    assert "separate acquisitions" in capsys.readouterr().err
    groups = group_maps([Path("out", name) for name in names])
    assert [{path.name[:4] for path in group} for group in groups] == [{"july"}, {"june"}]
    assert mmrsod("objects", "out", "--join", "always") == 0
    assert areas() == AREAS


def test_files_that_differ_in_a_small_overlap_stay_apart():
    predict_all([part("a.tif", right=70), part("b.tif", 50, values=SCENE + 1)], outputs=POLYGONS)
    assert len(areas()) == 6


def test_jpeg_noise_does_not_make_another_acquisition():
    jpeg = dict(compress="jpeg", jpeg_quality=90)
    predict_all([part("a.tif", right=75, **jpeg), part("b.tif", 45, **jpeg)], outputs=POLYGONS)
    assert areas() == AREAS


def test_chips_stay_apart_on_request_also_in_later_runs():
    predict_all([part("west.tif", right=60)], outputs=POLYGONS | dict(join="never"))
    predict_all(["west.tif", part("east.tif", left=60)])
    assert areas() == [50, 60, 80, 100, 120, 160]


@pytest.mark.parametrize("suffix", ["gpkg", "geojson"])
def test_an_edited_layer_is_counted_as_it_is_drawn(suffix):
    predict_all([part("a.tif"), part("b.tif", east=500)], outputs=dict(polygons=suffix))
    corner = UTM["transform"].c, UTM["transform"].f
    drawn = shapely.MultiPolygon([shapely.box(0, -4, 6, 0), shapely.box(10, -2, 12, 0)])

    def change(frame):
        frame = frame.to_crs(UTM["crs"])
        frame = frame[frame.area > 500].copy()
        frame.loc[9, "geometry"] = shapely.affinity.translate(drawn, *corner)
        return frame.set_crs(UTM["crs"], allow_override=True)

    edit_layer(layer := f"out/a.{suffix}", change)
    content = Path(layer).read_bytes()
    assert mmrsod("objects", "out", "--report") == 0
    assert areas() == sorted([7, 180, 240, *AREAS])
    predict_all(["a.tif", part("c.tif", east=900)], outputs=dict(polygons="coco"))
    assert Path(layer).read_bytes() == content
    assert len(geopandas.read_file(f"out/all_objects.{suffix}")) == 3 + 4 + 4
    if suffix == "gpkg":
        assert [row["object"] for row in table()[:3]] == ["2", "3", "9"]


@pytest.mark.parametrize("margin", [0, 25])
def test_edits_hold_when_a_neighbour_arrives(margin):
    predict_all([part("west.tif", right=60)], outputs=dict(polygons="gpkg"))
    edit_layer("out/west.gpkg", lambda frame: frame[frame.area != 4 * 120])  # the larger part
    predict_all([part("east.tif", left=60 - margin)])
    rows = sorted((float(row["area_px"]), row["source"]) for row in table())
    assert rows == [(50, "east.tif"), (100, "west.tif"), (240, "west.tif")]


def labelled_pixels(labels):
    return {image.stem: image.to_mask()[0] > 0 for image in labels.images}


@pytest.mark.parametrize("margin, suffix", [(0, "geojson"), (12, "gpkg")])
def test_corrected_layers_as_labels_cover_their_objects_in_every_tile(margin, suffix):
    images = {Path(name).stem: Path(name) for name in quarters(margin)}
    predict_all(list(images.values()), outputs=dict(polygons=suffix))
    edit_layer(
        f"out/0_0.{suffix}", lambda frame: frame[frame.to_crs(UTM["crs"]).area.round() != 4 * 100]
    )
    labels = read_labels("out", images)
    assert labels.counts.total == labels.counts.objects == 3

    truth = SCENE[0] > 128
    truth[5:15, 5:15] = False
    for stem, found in labelled_pixels(labels).items():
        left, top = map(int, stem.split("_"))
        assert (found == truth[top:, left:][: 40 + margin, : 60 + margin]).all()
        alone = read_labels("out", {stem: images[stem]})
        assert (labelled_pixels(alone)[stem] == found).all()


def test_layers_of_joined_tiles_without_their_records_get_a_warning():
    images = {Path(name).stem: Path(name) for name in quarters()}
    predict_all(list(images.values()), outputs=POLYGONS)
    assert "past the edge" not in str(read_labels("out", images).notes)
    shutil.rmtree("out/.mmrsod")
    assert "past the edge" in str(read_labels("out", images).notes)


def test_layers_as_labels_stay_apart_for_separate_acquisitions():
    names = [part("monday.tif"), part("friday.tif", values=noise(3, 80, 120) // 9)]
    predict_all(names, outputs=POLYGONS)
    labels = read_labels("out", {Path(name).stem: Path(name) for name in names})
    assert [len(image.objects) for image in labels.images] == [4, 0]


def test_two_deliveries_with_one_name_count_once_each():
    names = [part("north/ortho.tif"), part("south/ortho.tif", right=30, east=500)]
    for inputs in names[:1], names[1:], names:
        assert not any(result.error for result in predict_all(inputs, outputs=POLYGONS).values())
    shutil.move("south", "archive")
    predict_all(["archive/ortho.tif"])
    assert mmrsod("objects", "out") == 0
    assert areas() == sorted([100, *AREAS])
    assert len({row["source"] for row in table()}) == len(list(Path("out").glob("*.tif"))) == 2


def test_two_models_are_counted_apart(capsys):
    predict_all([part("a.tif")])
    predict_all([part("b.tif", right=30, east=120)], Other())
    assert mmrsod("objects", "out") == 0
    printed = capsys.readouterr().out
    assert "redness found 4 objects" in printed
    assert "another found 1 object" in printed
    assert "5 objects" not in printed
    assert [row["model"] for row in table()] == ["redness"] * 4 + ["another"]


@pytest.mark.parametrize("crs", [UTM["crs"], 4326])
def test_zones_get_counts_and_areas_also_from_later_runs(crs):
    boxes = [shapely.box(0, 0, 60, 80), shapely.box(60, 0, 120, 80), shapely.box(0, 500, 9, 509)]
    zones = geopandas.GeoDataFrame(dict(name=["west", "east", "=far"]), geometry=boxes)
    zones.geometry = zones.affine_transform(UTM["transform"].to_shapely())
    predict_all([part("west.tif", right=60)])
    apis.objects("out", zones=zones.set_crs(UTM["crs"]).to_crs(crs))
    predict_all([part("east.tif", left=60)])
    rows = table("out/zones.csv")
    assert [(row["zone"], row["objects"]) for row in rows] == [
        ("west", "2"),
        ("east", "2"),
        ("'=far", "0"),
    ]
    assert [float(row["area_m2"]) for row in rows] == pytest.approx([4 * 300, 4 * 270, 0], 2e-3)
    assert float(rows[0]["zone_area_m2"]) == pytest.approx(4 * 60 * 80, 2e-3)
    assert sorted(row["zone"] for row in table()) == ["east", "east", "west", "west"]


def test_zones_of_a_photo_are_in_pixels():
    Path("zones.geojson").write_text(shapely.to_geojson(shapely.box(0, 0, 30, 30)))
    predict_all([save(SCENE, "a.png", place={})], outputs=dict(zones="zones.geojson"))
    (row,) = table("out/zones.csv")
    assert (row["objects"], row["area_px"]) == ("1", "100.0")


def test_the_inputs_of_a_stored_folder_stay_in_its_table():
    shutil.copytree(REPO / "tests/stored/results_format1/found", "out")
    before = table()
    predict_all([part("new.tif")])
    after = [{key: row[key] for key in before[0]} for row in table()[4:]]
    # The scene is measured again, and since 0.3.1 by a formula that rounds differently.
    old_area, new_area = (float(rows[1].pop("area_m2")) for rows in (before, after))
    assert new_area == pytest.approx(old_area, rel=1e-7)
    assert after == before
    assert len(json.loads(Path("out/all_objects.geojson").read_text())["features"]) == 4 + 1


def test_a_stored_folder_of_joined_files_stays_joined():
    """The sample is from release 0.2.0, whose records name an input's neighbours."""
    shutil.copytree(REPO / "tests/stored/results_joined", ".", dirs_exist_ok=True)
    os.remove("out/objects.csv")
    assert mmrsod("objects", "out") == 0
    assert areas() == AREAS


@pytest.mark.parametrize("deleted", [["west"], ["east"], ["west", "east"]])
def test_a_joined_input_whose_map_is_deleted_counts_by_its_layer(deleted):
    predict_all([part("west.tif", right=60), part("east.tif", left=60)], outputs=POLYGONS)
    for stem in deleted:
        os.remove(f"out/{stem}.tif")
    results = predict_all([part("far.tif", right=30, east=500)])
    assert not any(result.error for result in results.values())
    assert [row["source"] for row in table()] == ["east.tif"] * 2 + ["far.tif"] + ["west.tif"] * 2


def test_overlays_are_not_taken_for_deleted_maps(capsys):
    predict_all([part("a.tif")], outputs=dict(overlay=True))
    os.remove("out/a.tif")
    assert mmrsod("objects", "out") != 0
    assert "holds no maps" in capsys.readouterr().err


def test_the_same_pixels_in_another_encoding_count_once():
    predict_all([part("a.tif"), part("b.tif", compress="deflate")], outputs=POLYGONS)
    assert areas() == AREAS


@pytest.mark.parametrize(("options", "join"), [(dict(nodata=0), None), ({}, "always")])
def test_a_collar_does_not_hide_its_neighbour(options, join):
    is_west, values = np.arange(120) < 60, np.maximum(SCENE, 1)
    names = [
        part("west.tif", values=values * is_west, **options),
        part("east.tif", values=values * ~is_west, **options),
    ]
    predict_all(names, outputs=POLYGONS | dict(join=join))
    assert areas() == AREAS


def test_objects_says_when_it_drops_the_filters_of_the_last_run(capsys):
    predict_all([part("a.tif")])
    assert mmrsod("objects", "out", "--threshold", "0.7", "--min-area", "450") == 0
    for is_dropped in True, False:
        assert mmrsod("objects", "out") == 0
        assert ("give them again" in capsys.readouterr().err) == is_dropped
    assert areas() == AREAS

import pickle
import subprocess
import sys

import numpy as np
import py_sod_metrics as sod
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scoring import per_pixel

from mmrsod import UserError
from mmrsod.scoring import METRICS, PROTOCOLS, score_map, summarise
from mmrsod.visualization.drawing import draw_error_map

pytestmark = pytest.mark.filterwarnings("ignore:::py_sod_metrics", "ignore:::numpy")
IN_PYSOD = "wF", "IoU"  # the extras that PySODMetrics has


@st.composite
def scenes(draw):
    height, width = draw(st.integers(1, 24)), draw(st.integers(2, 24))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    y, x = draw(st.integers(0, height - 1)), draw(st.integers(0, width - 1))
    mask = np.zeros((height, width), bool)
    kind = draw(st.sampled_from(["box", "noise", "border", "pixel", "empty", "full"]))
    if kind == "noise":
        mask = random.random(mask.shape) < random.random()
    elif kind != "empty":
        parts = {"box": np.s_[y // 2 : y + 1, x // 2 : x + 1], "border": np.s_[y:, : x + 1]}
        mask[{**parts, "pixel": np.s_[y, x], "full": np.s_[:]}[kind]] = True
    a, b, c = (draw(st.integers(0, 255)) for _ in range(3))
    maps = [
        random.normal(30 + 190 * mask, 40).clip(0, 255),
        random.integers(min(a, b), max(a, b) + 1, mask.shape),
        np.full(mask.shape, a),
        np.where(mask, a, b),
        random.choice([a, b, c], mask.shape),
        random.choice([0, 51, 102, 255], mask.shape),  # values that tie with thresholds
    ]
    return maps[draw(st.integers(0, len(maps) - 1))].astype(np.uint8), mask


class WeightlessEmptyQuadrants(sod.Smeasure):
    """PySODMetrics, but for its NaN when the centroid lies on the last row or column."""

    def ssim(self, pred, gt):
        return super().ssim(pred, gt) if pred.size else 0


def pysod_metrics(pairs):
    iou = sod.FmeasureV2({"iou": sod.IOUHandler(False, False, with_binary=True)})
    meters = WeightlessEmptyQuadrants(), sod.MAE(), sod.Fmeasure(), sod.Emeasure()
    results = {}
    for meter in (*meters, sod.WeightedFmeasure(), iou):
        for saliency, mask in pairs:
            meter.step(saliency, mask * np.uint8(255))
        results |= meter.get_results()
    metrics = {"S": results["sm"], "MAE": results["mae"], "wF": results["wfm"]}
    metrics["IoU"] = results["iou"]["binary"]
    for name, result in ("F", results["fm"]), ("E", results["em"]):
        curve = result["curve"]
        metrics |= {f"{name}_max": curve.max(), f"{name}_mean": curve.mean()}
        metrics[f"{name}_adp"] = result["adp"]
    return metrics, results


@settings(max_examples=600)
@given(scenes())
@example((np.uint8([[0, 9], [30, 200]]), np.array([[False, False], [False, True]])))
def test_pysod_equals_pysodmetrics_per_image(scene):
    score = score_map(*scene, "pysod", extras=IN_PYSOD)
    metrics, results = pysod_metrics([scene])
    assert summarise([score]) == pytest.approx(metrics, abs=1e-6)
    curves = results["pr"]["p"], results["pr"]["r"], results["fm"]["curve"], results["em"]["curve"]
    np.testing.assert_allclose(list(score.curves.values()), np.fliplr(curves), rtol=0, atol=1e-6)


@settings(max_examples=20)
@given(st.lists(scenes(), min_size=2, max_size=5))
def test_curves_are_averaged_before_their_maximum_is_taken(pairs):
    ours = summarise(score_map(*pair, "pysod", extras=IN_PYSOD) for pair in pairs)
    assert ours == pytest.approx(pysod_metrics(pairs)[0], abs=1e-6)


@pytest.mark.parametrize("grey", [0, 1, 77, 128, 200, 255])
def test_pysod_equals_pysodmetrics_on_a_large_constant_map(grey):
    mask = np.zeros((230, 310), bool)
    mask[100, 140] = True
    pair = np.full(mask.shape, grey, np.uint8), mask
    ours = summarise([score_map(*pair, "pysod", extras=IN_PYSOD)])
    assert ours == pytest.approx(pysod_metrics([pair])[0], abs=1e-6)


@settings(max_examples=150)
@given(scenes())
def test_matlab_equals_the_equations(scene):
    assert summarise([score_map(*scene)]) == pytest.approx(per_pixel.score(*scene), abs=1e-9)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_single_pixel_scores_finitely(protocol):
    metrics = summarise([score_map(np.uint8([[255]]), np.array([[True]]), protocol)])
    assert tuple(metrics) == METRICS
    assert all(0 <= value <= 1 for value in metrics.values())


def test_a_score_is_small_whatever_the_image():
    score = score_map(np.zeros((1500, 1500), np.uint8), np.eye(1500, dtype=bool))
    packed = pickle.dumps(score)
    assert len(packed) < 10_000
    assert summarise([pickle.loads(packed)]) == summarise([score])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"saliency": np.zeros((4, 4))}, "H x W uint8"),
        ({"mask": np.zeros((4, 4), np.uint8)}, "H x W bool"),
        ({"protocol": "octave"}, "matlab or pysod"),
        ({"size": 0}, "size 0"),
        ({"extras": ["dice"]}, "wF, IoU"),
        ({"protocol": "pysod", "mask": np.zeros((5, 4), bool)}, "a size resizes"),
    ],
)
def test_mistakes_name_their_remedy(change, message):
    arguments = {"saliency": np.zeros((4, 4), np.uint8), "mask": np.zeros((4, 4), bool)}
    with pytest.raises(UserError, match=message):
        score_map(**arguments | change)


def test_error_map_colours():
    drawn = draw_error_map(np.uint8([[255, 255, 0, 0]]), np.array([[True, False, True, False]]))
    assert drawn.dtype == np.uint8
    assert drawn.tolist() == [[[255, 255, 255], [255, 0, 0], [0, 0, 255], [0, 0, 0]]]


def test_imports_are_light():
    code = (
        "import sys, mmrsod.scoring, mmrsod.cli.eval, mmrsod.cli.check;"
        "print({'torch', 'scipy', 'matplotlib', 'cv2'} & set(sys.modules));"
        "import mmrsod.scoring.report; print('torch' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.split() == ["set()", "False"]

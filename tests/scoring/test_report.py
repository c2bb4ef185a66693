import base64
import csv
import io
import json
import os
import re
import shutil
import subprocess
from html import unescape

import numpy as np
import pytest
from markdown_it import MarkdownIt
from PIL import Image
from scipy import stats
from scoring.generated import make_maps, make_masks, save

from mmrsod.cli.main import main
from mmrsod.scoring import METRICS, score_map, summarise
from mmrsod.scoring.latex import escape

NAMES = [
    "_ours & co 100%",
    "[1] a|b {c} #2",
    r"*star* $\bad{$ ~^",
    '<script>alert("x")</script>',
    "=1+1",
    "Müller-Çé ß ą β†",
    "显著性",
    "遥感图",
]
ROWS = [*NAMES[1:], NAMES[0]]  # of the main table, in which ours is last
STEMS = ["=cmd()", "<img src=x>", "a  (2)", "$x$", "end ", "&amp;"]


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {missing}")


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout.decode(errors="replace")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    root = tmp_path_factory.mktemp("scored")
    masks = make_masks(root / "gt", stems=STEMS)
    make_maps(root / "images", masks)
    command = ["eval", f"--gt={root}/gt", f"--images={root}/images", "--protocol=pysod"]
    command += ["--size-bins", "25", "50%"]
    for index, name in enumerate(NAMES):
        make_maps(root / str(index), masks, noise=15 + 20 * index, seed=index)
        command.append(f"--pred={name}={root}/{index}")
    assert main([*command, f"--report={root}/report", f"--json={root}/report/s.json"]) == 0
    return root / "report"


def test_every_table_names_the_protocol(report):
    for name in "table", "t_tests", "intervals", "by_size":
        for kind in "md", "tex":
            assert "pysod protocol" in (report / f"{name}.{kind}").read_text("utf-8")
    assert [{row["protocol"] for row in rows_of(p)} for p in report.glob("*.csv")] == [
        {"pysod"}
    ] * 6


def test_per_image_scores_average_to_the_table(report):
    metrics = json.loads((report / "s.json").read_text())["methods"]
    images, curves = rows_of(report / "per_image.csv"), rows_of(report / "curves.csv")
    for name, row in zip(ROWS, rows_of(report / "table.csv"), strict=True):
        own = [image for image in images if image["method"] == row["method"]]
        for metric in METRICS:
            assert float(row[metric]) == metrics[name][metric]
            assert np.mean([float(image[metric]) for image in own]) == pytest.approx(
                float(row[metric])
            )
        best = max(float(point["F"]) for point in curves if point["method"] == row["method"])
        assert best == pytest.approx(metrics[name]["F_max"])


def test_t_tests_follow_from_the_per_image_scores(report):
    images, tests = rows_of(report / "per_image.csv"), rows_of(report / "t_tests.csv")
    assert len(tests) == 7 * 8
    for test in (test for test in tests if test["metric"] in ("S", "MAE")):
        first, other = (
            [float(row[test["metric"]]) for row in images if row["method"] == name]
            for name in (NAMES[0], test["method"])
        )
        expected = tuple(stats.ttest_rel(first, other))
        assert (float(test["t"]), float(test["p"])) == pytest.approx(expected)
        assert float(test["low"]) < float(test["difference"]) < float(test["high"])
    smallest = min(tests, key=lambda test: float(test["p"]))
    assert float(smallest["p_holm"]) == pytest.approx(56 * float(smallest["p"]))
    s, mae = (report / "t_tests.md").read_text("utf-8").splitlines()[-1].split("|")[2:4]
    assert "(+)" in s
    assert "(+)" in mae


def test_a_size_bin_scores_as_its_images_alone(report):
    rows = [row for row in rows_of(report / "by_size.csv") if row["method"] == NAMES[0]]
    counts = {row["foreground"]: row["images"] for row in rows}
    assert counts == {"empty": "1", "under 25%": "3", "25-50%": "1", "over 50%": "1"}
    saliency, mask = (np.array(Image.open(report.parent / f / "&amp;.png")) for f in ("0", "gt"))
    alone = summarise([score_map(saliency, mask > 0, "pysod")])
    assert {metric: float(rows[-1][metric]) for metric in METRICS} == alone


def test_csv_holds_no_formula(report):
    rows = rows_of(report / "per_image.csv")
    assert {row["method"] for row in rows} == {*NAMES, "'=1+1"} - {"=1+1"}
    assert {row["image"] for row in rows} == {*STEMS[1:], "'=cmd()"}


def test_markdown_renders_names_as_text_and_marks_the_best_two(report):
    html = MarkdownIt().enable("table").render((report / "table.md").read_text("utf-8"))
    rows = [re.findall("<td.*?>(.*)</td>", row) for row in html.split("<tr>")[2:]]
    assert [unescape(row[0]) for row in rows] == ROWS
    assert not any("<" in row[0] for row in rows)
    metrics = list(map(json.loads((report / "s.json").read_text())["methods"].get, ROWS))
    for column, metric, sign in (1, "S", -1), (2, "MAE", 1):
        order = np.argsort([sign * method[metric] for method in metrics])
        marks = [re.findall(r"<(\w+)>", rows[index][column]) for index in order]
        assert marks == [["strong"], ["ins"]] + [[]] * 6


def test_plots_show_something_and_embed_real_fonts(report):
    for name in "pr_curve", "f_curve", "e_curve", *(f"box_{metric}" for metric in METRICS):
        pixels = np.array(Image.open(report / f"{name}.png").convert("RGB"))
        assert (np.ptp(pixels[: len(pixels) // 2], axis=2) > 60).mean() > 0.001, name
        pdf = (report / f"{name}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF")
        assert b"/Type3" not in pdf


@needs("pdftotext", "pdfinfo")
@pytest.mark.parametrize("plot", ["pr_curve", "box_S"])
def test_plots_print_names_as_typed(report, plot):
    text = run("pdftotext", report / f"{plot}.pdf", "-")
    assert all(name in text for name in [*NAMES[:5], "(U+663E)"])
    assert "pysod protocol" in run("pdfinfo", report / f"{plot}.pdf")


@needs("pdflatex", "pdftotext")
def test_latex_compiles_alone_and_in_a_paper_without_packages(report, tmp_path):
    every_character = escape("".join(map(chr, [*range(32, 0x500), *range(0x2010, 0x2030)])))
    body = f"\\input{{{report.as_posix()}/table}}\n" + every_character.replace(")", ") ")
    paper = tmp_path / "paper.tex"
    paper.write_text(
        f"\\documentclass{{article}}\\begin{{document}}{body}\\end{{document}}", "ascii"
    )
    for source in paper, report / "all_tables.tex":
        run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", source, cwd=tmp_path)
        text = run("pdftotext", f"{source.stem}.pdf", "-", cwd=tmp_path)
        assert all(part in text for part in ["& co 100%", "[1] a|b {c} #2", "*star*", "U+9065"])


@needs("chromium")
def test_a_browser_shows_names_as_text_and_needs_no_other_file(report, tmp_path):
    page = shutil.copy(report / "index.html", tmp_path)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    flags += " --disable-background-networking --disable-component-update"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    dom = run("chromium", *flags.split(), f"--user-data-dir={tmp_path}/profile", f"file://{page}")
    assert [unescape(name) for name in re.findall('scope="row">([^<]*)</th>', dom)[:8]] == ROWS
    assert {unescape(stem) for stem in re.findall("<h3>([^<]*)</h3>", dom)} == set(STEMS)
    sources = re.findall(r'<\w+ [^>]*src="(.{5})', dom)
    assert sources == ["data:"] * (14 + 2 * 6 * (2 + 8) + 8 * 6)  # figures, galleries, by method
    assert re.sub('"[^"]*"', "", dom).count("<script") == 1  # the viewer's


def test_gallery_leads_with_the_worst_and_the_most_disputed(report):
    scores = {}
    for row in rows_of(report / "per_image.csv"):
        scores.setdefault(row["image"].lstrip("'"), []).append(float(row["S"]))
    html = (report / "index.html").read_text("utf-8")
    stems = [unescape(stem) for stem in re.findall("<h3>(.*?)</h3>", html)]
    assert stems[:6] == sorted(scores, key=lambda stem: np.mean(scores[stem]))
    assert stems[6:] == sorted(scores, key=lambda stem: -np.ptp(scores[stem]))


def test_one_method_on_one_image_replaces_an_earlier_report(report, tmp_path):
    mask = make_masks(tmp_path / "gt", [10])["0000"]
    save(np.roll(mask, 15, axis=1) * np.uint8(9), tmp_path / "m/0000.png")
    out = shutil.copytree(report, tmp_path / "out")
    command = ["eval", f"--gt={tmp_path}/gt", f"--pred={tmp_path}/m", f"--report={out}"]
    command += ["--metrics", "S"]
    assert main([*command, "--weighted-f"]) == 0
    assert (out / "box_wF.png").exists()
    assert main(command) == 0
    assert rows_of(out / "t_tests.csv") == []
    assert not (out / "box_wF.png").exists()
    html = (out / "index.html").read_text("utf-8")
    assert "need at least two methods" in html
    errors = Image.open(io.BytesIO(base64.b64decode(re.findall('base64,(.*?)"', html)[-1])))
    # The faint map is drawn stretched, as it was scored.
    assert (errors.getpixel((8, 5)), errors.getpixel((23, 5))) == ((0, 0, 255), (255, 0, 0))

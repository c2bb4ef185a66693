"""The report's figures and web page, measured in their PDF files and in a browser."""

import csv
import itertools
import json
import re
import shutil
import subprocess
from html import unescape
from urllib.parse import unquote

import matplotlib.lines
import numpy as np
import pytest
from browser import chromium
from PIL import Image
from scipy import ndimage
from scoring.generated import make_maps, make_masks, save
from support import mmrsod

from mmrsod import evaluate
from mmrsod.scoring.folders import score_folders
from mmrsod.scoring.ground_truth import find_dataset
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.report.qualitative import choose_stems
from mmrsod.scoring.report.style import line_style, read_style, use_style
from mmrsod.utils.errors import UserError

METHODS = ["Ours", "CorrNet", "$x^2$", "<b>_y", *(f"Net{letter}" for letter in "ABCDEFGHIJKLMNOP")]
BENCH = dict(size=[32, 32], parameters=1e6, modules=dict(all=[1e6, 900]), inference={})
STYLE = """figure.figsize: 3.25, 2
font.family: DejaVu Serif
savefig.dpi: 100
axes.prop_cycle: cycler(color=["00FF00", "FF00FF"])
text.usetex: True
pdf.fonttype: 3
savefig.bbox: tight
axes.formatter.use_mathtext: True
"""
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")


@pytest.fixture(scope="module")
def twenty(tmp_path_factory):
    """A report on twenty methods. Each gets another image wrong, so its MAE spans decades."""
    root = tmp_path_factory.mktemp("twenty")
    masks = make_masks(root / "gt", range(2, 28))
    for index in range(len(METHODS)):
        for number, (stem, mask) in enumerate(masks.items()):
            saliency = mask.copy()
            saliency[1:-2, 1:-1] |= number == index
            saliency[-1, : 1 + number // 4] = True
            save(saliency * np.uint8(255), root / str(index) / f"{stem}.png")
    (root / "bench.json").write_text(json.dumps(BENCH))
    pred = {name: root / str(index) for index, name in enumerate(METHODS)}
    options = dict(published=True, costs={"Ours": root / "bench.json"}, metrics="MAE")
    evaluate({"ORSSD": root / "gt"}, pred, report=root / "report", **options)
    return root / "report"


@pytest.fixture(scope="module")
def styled(tmp_path_factory):
    """A report on two datasets with a style file, chosen images and chosen methods."""
    root = tmp_path_factory.mktemp("styled")
    for dataset in "one", "two #2":
        masks = make_masks(root / dataset / "gt", [6, 10, 20])
        make_maps(root / dataset / "noisy", masks)
        for stem, mask in masks.items():
            save(mask * np.uint8(255), root / dataset / "exact" / f"{stem}.png")
            save(np.roll(mask, 5, 1) * np.uint8(255), root / dataset / "shifted" / f"{stem}.png")
    (root / "my.mplstyle").write_text(STYLE, "utf-8-sig")  # as Notepad may save it
    (root / "bench.json").write_text(json.dumps(BENCH))
    flags = "--pred Ours={dataset}/exact SeaNet={dataset}/noisy Shifted={dataset}/shifted"
    flags += " --show 2 1 --show-methods Shifted Ours --style my.mplstyle --metrics S"
    flags += " --costs Ours=bench.json --report report"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        assert mmrsod("eval", "--gt", "one=one/gt", "two #2=two #2/gt", *flags.split()) == 0
    return root / "report"


def page_size(pdf):
    box = re.search(rb"/MediaBox \[(.*?)\]", pdf.read_bytes())[1].split()
    return float(box[2]) / 72, float(box[3]) / 72


def words(pdf):
    """Return each word of a PDF file with its left, top, right and bottom, in inches."""
    html = subprocess.check_output(["pdftotext", "-bbox", pdf, "-"], text=True)
    found = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', html)
    return [(unescape(word), np.array(box, float) / 72) for *box, word in found]


def pixels(png):
    return np.array(Image.open(png).convert("RGB"))


def tiles(png):
    """Return the black squares of a qualitative figure, in reading order."""
    image = pixels(png)
    boxes = ndimage.find_objects(ndimage.label(image.max(axis=2) < 10)[0])
    return [image[box] for box in boxes if min(image[box].shape[:2]) > image.shape[1] / 30]


@pytest.mark.parametrize(
    ("report", "column", "page"), [("twenty", 3.5, 7.16), ("styled", 3.25, 6.66)]
)
def test_every_figure_fits_a_column_or_a_page_and_embeds_its_fonts(report, column, page, request):
    figures = list(request.getfixturevalue(report).rglob("*.pdf"))
    assert len(figures) >= 9
    for pdf in figures:
        width, height = page_size(pdf)
        assert round(width, 2) in (column, page), pdf
        assert height < 9, pdf
        assert b"/Type3" not in pdf.read_bytes()
        assert b"/FontFile2" in pdf.read_bytes()


@needs_poppler
@pytest.mark.parametrize("name", ["all_curves", "pr_curve", "qualitative", "box_MAE"])
def test_twenty_names_are_printed_as_typed_within_the_figure(twenty, name):
    found = dict(words(twenty / f"{name}.pdf"))
    boxes = np.array([found[method] for method in METHODS])
    assert (boxes[:, :2] >= 0).all()
    assert (boxes[:, 2:] <= np.add(page_size(twenty / f"{name}.pdf"), 0.03)).all()


def test_twenty_methods_keep_large_tiles(twenty):
    squares = tiles(twenty / "qualitative.png")
    assert len(squares) == 6 * (20 + 2)  # the mask is in both blocks
    assert min(len(square) for square in squares) > 0.55 * 300


@needs_poppler
def test_the_cost_plot_names_each_method_apart_and_in_the_order_of_its_cost(twenty):
    names = [(word, box) for word, box in words(twenty / "accuracy_params.pdf") if "Net" in word]
    assert len(names) == len(dict(names)) > 25
    for (one, a), (other, b) in itertools.combinations(names, 2):
        shared = np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])
        assert shared[0] <= 0 or shared[1] < 0.06, (one, other)  # a font's box exceeds its letters
    params, flops = (dict(words(twenty / f"accuracy_{cost}.pdf")) for cost in ("params", "GMAC"))
    assert params["Ours"][0] < params["CorrNet"][0] < params["HFANet"][0]  # 1, 4 and 61 million
    assert flops["SeaNet"][0] < flops["CorrNet"][0] < flops["Ours"][0]  # 2, 21 and 900 billion
    assert "NetA" not in params


@needs_poppler
def test_a_scored_method_has_its_published_cost_without_published_rows(styled):
    assert {"Ours", "SeaNet"} <= dict(words(styled / "one/accuracy_params.pdf")).keys()
    page = (styled / "index.html").read_text("utf-8")
    assert "published one for SeaNet." in page
    assert "unknown: Shifted." in page


def test_one_bad_image_does_not_flatten_the_boxes_of_mae(twenty):
    # The quartiles are 2 and 5 pixels of 1280, which is 0.2% of a linear axis.
    red, green, _ = pixels(twenty / "box_MAE.png").astype(int).transpose(2, 0, 1)
    is_first_box = (red > 200) & (abs(green - 115) < 10)
    assert is_first_box.any(axis=0).mean() > 0.05


def test_the_qualitative_figure_has_the_chosen_images_methods_and_error_colours(styled):
    def shares(name, colour):
        squares = tiles(styled / f"{name}_one.png")
        return [(abs(one - np.array(colour)).max(axis=2) < 128).mean() * 32 * 40 for one in squares]

    # The columns are the mask, Shifted and Ours. The rows have squares of 20 and 10 pixels.
    assert shares("qualitative", (255, 255, 255)) == pytest.approx([400] * 3 + [100] * 3, abs=20)
    for colour in (255, 0, 0), (0, 0, 255):
        assert shares("error_maps", colour) == pytest.approx([0, 100, 0, 0, 50, 0], abs=12)
    shifted = tiles(styled / "error_maps_one.png")[1]
    row = shifted[len(shifted) // 3]
    assert [row[len(row) * x // 40].tolist() for x in (7, 27)] == [[0, 0, 255], [255, 0, 0]]


def test_the_figure_chooses_by_size_and_dispute_but_not_by_winner(tmp_path):
    masks = make_masks(tmp_path / "gt", [0, *range(4, 16)])
    for method, failures in ("a", ["0001", "0004", "0005"]), ("b", ["0008", "0009", "0012"]):
        for stem, mask in masks.items():
            save((mask ^ (stem in failures)) * np.uint8(255), tmp_path / method / f"{stem}.png")
    dataset = find_dataset("D", tmp_path / "gt", dict(a=tmp_path / "a", b=tmp_path / "b"))
    chosen = choose_stems(score_folders(dataset, Setting()), ["a", "b"])
    assert chosen == ["0001", "0004", "0005", "0008", "0009", "0012"]


def test_the_first_of_36_methods_stands_out_and_no_two_lines_match():
    with use_style({}):
        first, *others = (matplotlib.lines.Line2D([], [], **line_style(i)) for i in range(36))
        dashes = [line_style(index).get("linestyle", "-") for index in range(1, 36)]
    assert len(set(zip((one.get_color() for one in others), dashes, strict=True))) == 35
    assert all(one.get_color() != first.get_color() for one in others)
    assert first.get_linewidth() >= 2 * max(one.get_linewidth() for one in others)


def test_a_style_file_restyles_every_figure_and_nothing_else(styled):
    for pdf in styled.rglob("*.pdf"):
        assert b"DejaVuSerif" in pdf.read_bytes(), pdf
        assert Image.open(pdf.with_suffix(".png")).width in (325, 666)
    for name in "all_curves", "one/pr_curve", "one/accuracy_GMAC":
        assert (pixels(styled / f"{name}.png") == (0, 255, 0)).all(axis=2).any(), name
    assert matplotlib.rcParams["font.family"] != ["DejaVu Serif"]
    assert read_style("grayscale")["image.cmap"] == "gray"
    assert "figure.figsize" not in read_style("classic")


@needs_poppler
def test_the_panel_of_curves_has_a_row_for_each_dataset_and_one_legend(styled):
    found = [word for word, _ in words(styled / "all_curves.pdf")]
    assert [found.count(word) for word in ("one", "two", "Recall", "Shifted")] == [3, 3, 2, 1]
    assert not any("mathdefault" in word for word in found)


@pytest.mark.parametrize(
    ("options", "style", "message"),
    [
        (dict(show_methods="b"), "", "No method is named 'b'"),
        (dict(style="absent"), "", "neither a file"),
        (dict(style="s"), "font.size: big", "font.size"),
        (dict(style="s"), "axes.facecolor: #eeeeee", "without it"),
        (dict(style="s"), "font.family: No Such Font", "not installed: No Such Font"),
        (dict(style="s"), "", "sets no style"),
        (dict(style="s", report=None), "font.size: 9", "only for the report"),
    ],
)
def test_mistakes_are_refused_before_scoring(options, style, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_masks(tmp_path / "a", [4])
    (tmp_path / "s").write_text(style)
    with pytest.raises(UserError, match=message):
        evaluate("a", "a", on_scores=pytest.fail, **dict(report="r") | options)


def test_the_page_links_every_latex_csv_and_pdf_file(styled):
    links = re.findall('href="([^#"]+)"', (styled / "index.html").read_text("utf-8"))
    linked = {styled / unquote(link) for link in links}
    assert all(path.is_file() for path in linked)
    assert {path for kind in ("tex", "csv", "pdf") for path in styled.rglob(f"*.{kind}")} <= linked


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_in_a_browser(twenty, tmp_path):
    with (twenty / "per_image.csv").open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: float(row["S"]))
    worst = [[row["image"] for row in rows if row["method"] == name][:6] for name in METHODS]
    with chromium(tmp_path) as tab:
        tab.open(twenty / "index.html")
        assert tab.texts(".by-method h4") == METHODS
        listed = [text.split(",")[0].strip() for text in tab.texts(".by-method .tile")]
        assert listed == [stem for stems in worst for stem in stems]

        assert "0019" not in tab.texts("h3")  # so its other tiles are in no visible gallery
        tab.click(".by-method .tiles:last-child .tile")
        tab.call("Input.dispatchKeyEvent", type="keyDown", key="ArrowUp", windowsVirtualKeyCode=38)
        shown = "[...document.querySelectorAll('#viewer img')].map(e => [e.alt, e.width > 600])"
        assert tab.evaluate(shown) == [["0019: Mask", True], ["0019: NetO", True]]
        tab.click("#viewer button")

        tab.resize(200, 400)
        in_corner = """{
            const box = document.querySelector('.scroll');
            box.scrollIntoView(); box.scrollTo(999, 300);
            const {x, y} = box.getBoundingClientRect();
            [box.scrollLeft > 0, box.scrollTop, document.elementFromPoint(x + 5, y + 9).innerText,
             document.elementFromPoint(x + 5, y + 99).scope]
        }"""
        assert tab.evaluate(in_corner) == [True, 300, "Method", "row"]
        assert tab.problems() == []

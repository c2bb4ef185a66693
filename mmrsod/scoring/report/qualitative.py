"""A paper's qualitative figure: image, mask and each method's map in grey, for a few images."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.images import read_image
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report.dataset import DatasetReport
from mmrsod.scoring.report.figures import Plot, lettered, paper_style, save
from mmrsod.scoring.report.gallery import as_scored, s_measures

_CHOSEN = 6
_MOST_ACROSS = 11  # panels of one image; more go down the page instead
_PAGE_INCHES = 6.9, 8.5  # the two columns of an IEEE page, less the labels and a caption
_LARGEST_TILE_INCHES = 1.1
_DPI = 300
_GAP = 0.03  # of a tile
_CHARACTERS_PER_INCH = 15


def choose_stems(evaluation: Evaluation) -> list[str]:
    """From small objects to large; of each size, where the methods differ most, whoever wins."""
    shares, scores = np.array(evaluation.shares), s_measures(evaluation)
    by_size = [index for index in np.argsort(shares, kind="stable") if shares[index] > 0]
    candidates = np.array(by_size or range(len(shares)))
    stems, chosen = list(evaluation.masks), []
    for part in np.array_split(candidates, min(_CHOSEN, len(candidates))):
        if len(scores) > 1:
            place = np.ptp(scores[:, part], axis=0).argmax()
        else:  # a typical result
            place = np.argsort(scores[0, part], kind="stable")[len(part) // 2]
        chosen.append(stems[part[place]])
    return chosen


def draw_qualitative(report: DatasetReport) -> Plot:
    evaluation = report.evaluation
    stems = [stem for stem in report.show if stem in evaluation.masks] or choose_stems(evaluation)
    panels = [*(["Image"] if report.images else []), "Mask", *evaluation.maps]
    is_across = len(panels) <= _MOST_ACROSS
    columns, rows = (panels, stems) if is_across else (stems, panels)
    width = _PAGE_INCHES[0] - (0 if is_across else 0.8)
    inches = min(width / len(columns), _PAGE_INCHES[1] / len(rows), _LARGEST_TILE_INCHES)

    pitch = max(round(inches * _DPI), 8)
    side = pitch - max(round(pitch * _GAP), 1)
    sheet = Image.new("RGB", (len(columns) * pitch, len(rows) * pitch), "white")
    for i, stem in enumerate(stems):
        for j, pixels in enumerate(_panels_of(report, stem)):
            tile = Image.fromarray(pixels).resize((side, side), Image.Resampling.BILINEAR)
            sheet.paste(tile, (j * pitch, i * pitch) if is_across else (i * pitch, j * pitch))

    with paper_style():
        axes = Figure((sheet.width / _DPI, sheet.height / _DPI)).add_axes((0, 0, 1, 1))
        axes.imshow(sheet, extent=(0, len(columns), len(rows), 0), interpolation="none")
        _label(axes, columns, rows, inches, is_across)
        return save(axes, f"Each method's map of {', '.join(stems)}")


def _panels_of(report: DatasetReport, stem: str) -> list[NDArray[np.uint8]]:
    mask, loaded = report.evaluation.load(stem)
    maps = [found.levels for found in as_scored(report.evaluation, mask, loaded).values()]
    image = [read_image(*report.images[stem])] if report.images else []
    return [*image, mask.foreground * np.uint8(255), *maps]


def _label(axes: Axes, columns: list[str], rows: list[str], inches: float, is_across: bool) -> None:
    """Names run along their tiles where all fit, and otherwise point at them."""
    fitting, gap = int(inches * _CHARACTERS_PER_INCH), 0.04 / inches
    axes.set_axis_off()
    fit = max(map(len, columns)) <= fitting
    below = dict(ha="center") if fit else dict(ha="right", rotation=35, rotation_mode="anchor")
    for number, name in enumerate(lettered(columns)):
        axes.text(number + 0.5, len(rows) + gap / 2, name, below, fontsize=7, va="top")
    rotation = 90 if is_across and max(map(len, rows)) <= 2 * fitting else 0
    beside = dict(fontsize=7, ha="right", va="center", rotation=rotation)
    for number, name in enumerate(lettered(rows, max(fitting, 1) if rotation else 16)):
        axes.text(-gap, number + 0.5, name, beside)

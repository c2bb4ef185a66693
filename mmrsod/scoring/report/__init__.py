"""Writes the folder of `mmrsod eval --report`."""

from collections.abc import Iterator
from pathlib import Path

from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report import latex, tables
from mmrsod.scoring.report.formats import to_csv, to_markdown
from mmrsod.scoring.report.gallery import Images
from mmrsod.scoring.report.page import render_page
from mmrsod.scoring.report.plots import draw_plots
from mmrsod.utils.outputs import write_files


def write_report(evaluation: Evaluation, folder: Path, images: Images) -> Path:
    """Write every file and return the web page's path. `images`, by stem, may be empty."""
    contents = {
        # A stem need not be UTF-8.
        name: content.encode(errors="backslashreplace") if isinstance(content, str) else content
        for name, content in _render(evaluation, images)
    }
    write_files(folder, "/report", contents)
    return folder / "index.html"


def _render(evaluation: Evaluation, images: Images) -> Iterator[tuple[str, str | bytes]]:
    sections = tables.sections(evaluation)
    for section in sections:
        yield f"{section.name}.md", to_markdown(section)
        yield f"{section.name}.tex", latex.to_latex(section)
        yield f"{section.name}.csv", to_csv(section.records, evaluation)
    yield "all_tables.tex", latex.document(sections)
    yield "per_image.csv", to_csv(tables.per_image_records(evaluation), evaluation)
    yield "curves.csv", to_csv(tables.curve_records(evaluation), evaluation)
    plots = draw_plots(evaluation)
    for plot in plots:
        yield f"{plot.name}.png", plot.png
        yield f"{plot.name}.pdf", plot.pdf
    yield "index.html", render_page(evaluation, sections, plots, images)

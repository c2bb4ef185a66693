"""Writes the folder of `mmrsod eval --report`."""

from collections.abc import Iterator
from pathlib import Path

from mmrsod.atomic import atomic_write
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report import latex, tables
from mmrsod.scoring.report.formats import to_csv, to_markdown
from mmrsod.scoring.report.page import render_page
from mmrsod.scoring.report.plots import draw_plots
from mmrsod.scoring.score import EXTRAS


def write_report(evaluation: Evaluation, folder: Path, pictures: dict[str, Path]) -> Path:
    """Write every file and return the web page's path. `pictures`, by stem, may be empty."""
    # Rendered in full first, so that an unreadable picture leaves an earlier report as it was.
    files = dict(_render(evaluation, pictures))
    for name, content in files.items():
        if isinstance(content, str):
            content = content.encode(errors="backslashreplace")  # a stem need not be UTF-8
        with atomic_write(folder / name) as file:
            file.write(content)
    # An earlier report's plots of other figures would pass for this one's.
    for name in {f"box_{extra}.{kind}" for extra in EXTRAS for kind in ("png", "pdf")} - set(files):
        (folder / name).unlink(missing_ok=True)
    return folder / "index.html"


def _render(evaluation: Evaluation, pictures: dict[str, Path]) -> Iterator[tuple[str, str | bytes]]:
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
    yield "index.html", render_page(evaluation, sections, plots, pictures)

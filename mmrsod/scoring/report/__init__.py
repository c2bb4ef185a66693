"""Writes the folder of `mmrsod eval --report`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mmrsod.scoring.named_paths import as_file_name
from mmrsod.scoring.report.dataset import DatasetReport
from mmrsod.scoring.report.figures import Plot
from mmrsod.scoring.report.page import render_dataset, render_page
from mmrsod.scoring.report.plots import draw_plots
from mmrsod.scoring.report.qualitative import draw_qualitative
from mmrsod.scoring.report.sections import curve_records, per_image_records, sections_of
from mmrsod.scoring.tables import files_of, latex
from mmrsod.scoring.tables.formats import to_csv
from mmrsod.scoring.tables.model import Section
from mmrsod.utils.outputs import write_files

__all__ = ["DatasetReport", "write_report"]

Files = Iterator[tuple[str, str | bytes]]


def write_report(
    folder: Path, main: Section, reports: Sequence[DatasetReport], methods: Sequence[str]
) -> None:
    """With several datasets, each has a subfolder. `methods` are those of all the datasets."""
    contents = {
        # A stem need not be UTF-8.
        name: content.encode(errors="backslashreplace") if isinstance(content, str) else content
        for name, content in _render(main, reports, methods)
    }
    write_files(folder, "/report", contents)


def _render(main: Section, reports: Sequence[DatasetReport], methods: Sequence[str]) -> Files:
    yield from files_of(main).items()
    every_section, parts = [main], {}
    for number, report in enumerate(reports, 1):
        evaluation = report.evaluation
        own_name = as_file_name(evaluation.dataset)
        home, ending = (f"{own_name}/", f"_{own_name}") if reports[1:] else ("", "")
        sections, plots = sections_of(report), draw_plots(evaluation, methods)
        qualitative = draw_qualitative(report)
        for section in sections:
            yield from ((home + name, text) for name, text in files_of(section).items())
        yield f"{home}per_image.csv", to_csv(per_image_records(evaluation))
        yield f"{home}curves.csv", to_csv(curve_records(evaluation))
        for name, plot in plots.items():
            yield from _plot_files(home + name, plot)
        yield from _plot_files(f"qualitative{ending}", qualitative)
        every_section += sections
        prefix = f"d{number}-" if reports[1:] else ""
        parts[evaluation.dataset] = render_dataset(report, sections, plots, qualitative, prefix)
    yield "all_tables.tex", latex.document(every_section)
    yield "index.html", render_page(main, parts, reports[0].evaluation.setting)


def _plot_files(name: str, plot: Plot) -> Files:
    yield f"{name}.png", plot.png
    yield f"{name}.pdf", plot.pdf

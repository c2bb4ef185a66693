"""Writes the folder of `mmrsod eval --report`: tables, plots and one self-contained web page."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mmrsod.outputs import write_files
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.groups import Groups
from mmrsod.scoring.latex import to_latex_document
from mmrsod.scoring.named_paths import to_file_name
from mmrsod.scoring.report import gallery
from mmrsod.scoring.report.plots import Plot, draw_plots
from mmrsod.scoring.report.sections import curve_records, make_sections, per_image_records
from mmrsod.scoring.table_formats import encode_text, section_files, to_csv
from mmrsod.scoring.tables import BEST, SECOND, Section, plain_heading
from mmrsod.utils.version import __version__
from mmrsod.visualization.html import img_tag, render_template

__all__ = ["DatasetReport", "write_report"]


class DatasetReport:
    """Computes one dataset's tables, plots and galleries, which `index.html` lays out.

    Args:
        evaluation: The dataset's scores.
        methods: The methods of all the datasets, so that each has the same colour in every plot.
        size_bins: The edges of the object size bins, in percent.
        groupings: Further groups of images, by kind: attribute, subfolder or group.
        show: The stems for the qualitative figure, or nothing to choose them automatically.
        bands: The bands of the dataset's images to show.
    """

    def __init__(
        self,
        evaluation: Evaluation,
        methods: Sequence[str],
        size_bins: Sequence[float],
        groupings: Mapping[str, Groups],
        show: Sequence[str],
        bands: Sequence[int] | None,
    ) -> None:
        self.name = evaluation.dataset.name
        self.evaluation = evaluation
        self.groupings = groupings
        self.sections = {one.name: one for one in make_sections(evaluation, size_bins, groupings)}
        self.plots = draw_plots(evaluation, methods)
        self.qualitative = gallery.draw_qualitative(evaluation, show, bands)
        self.worst = gallery.draw_gallery(evaluation, gallery.worst_images(evaluation), bands)
        self.disputed = gallery.draw_gallery(evaluation, gallery.disputed_images(evaluation), bands)

    def files(self) -> dict[str, bytes]:
        """Return the contents of the dataset's tables and plots, by file name."""
        files: dict[str, bytes] = {}
        for section in self.sections.values():
            files |= section_files(section)
        files["per_image.csv"] = encode_text(to_csv(per_image_records(self.evaluation)))
        files["curves.csv"] = encode_text(to_csv(curve_records(self.evaluation)))
        for name, plot in self.plots.items():
            files |= _plot_files(name, plot)
        return files


def write_report(
    folder: Path, main: Section, datasets: Sequence[DatasetReport], objects: Section | None = None
) -> None:
    """Write the report around the main table. With several datasets, each gets a subfolder."""
    files, sections = section_files(main), [main]
    if objects:
        files |= section_files(objects)
        sections.append(objects)
    for dataset in datasets:
        name = to_file_name(dataset.name)
        subfolder, suffix = (f"{name}/", f"_{name}") if len(datasets) > 1 else ("", "")
        files |= {subfolder + file: content for file, content in dataset.files().items()}
        files |= _plot_files(f"qualitative{suffix}", dataset.qualitative)
        sections += dataset.sections.values()
    files["all_tables.tex"] = encode_text(to_latex_document(sections))
    page = render_template(
        "scoring/report/index.html",
        main=main,
        objects=objects,
        datasets=datasets,
        setting=datasets[0].evaluation.setting,
        version=__version__,
        img_tag=img_tag,
        plain_heading=plain_heading,
        BEST=BEST,
        SECOND=SECOND,
    )
    files["index.html"] = encode_text(page)
    write_files(folder, "/report", files)


def _plot_files(name: str, plot: Plot) -> dict[str, bytes]:
    return {f"{name}.png": plot.png, f"{name}.pdf": plot.pdf}

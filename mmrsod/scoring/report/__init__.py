"""Writes the folder of `mmrsod eval --report`: tables, figures and one self-contained web page."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mmrsod.outputs import write_files
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.groups import Groups
from mmrsod.scoring.latex import to_latex_document
from mmrsod.scoring.named_paths import to_file_name
from mmrsod.scoring.report.costs import draw_cost_plots
from mmrsod.scoring.report.gallery import Gallery
from mmrsod.scoring.report.plots import draw_all_curves, draw_box_plot, draw_curves
from mmrsod.scoring.report.qualitative import choose_stems, draw_qualitative
from mmrsod.scoring.report.sections import curve_records, make_sections, per_image_records
from mmrsod.scoring.report.style import LineStyles, Plot, line_style, read_style, use_style
from mmrsod.scoring.table_formats import encode_text, section_files, to_csv
from mmrsod.scoring.tables import BEST, SECOND, Row, Section, plain_heading
from mmrsod.utils.errors import UserError
from mmrsod.utils.version import __version__
from mmrsod.visualization.html import img_tag, render_template, script_hash

__all__ = ["Report"]


class Report:
    """Checks the report's options before any scoring, and writes the report after it.

    Args:
        methods: The methods of all the datasets. The first is the user's own.
        size_bins: The edges of the object size bins, in percent.
        groupings: By dataset, further groups of images by kind: attribute, subfolder or group.
        show: By dataset, the stems for the qualitative figure, or none to have them chosen.
        show_methods: The methods of the qualitative figure, in order, or none for the table's.
        bands: The bands of the images to show.
        style: A matplotlib style file, or the name of one of matplotlib's styles.
    """

    def __init__(
        self,
        methods: Sequence[str],
        size_bins: Sequence[float],
        groupings: Mapping[str, Mapping[str, Groups]],
        show: Mapping[str, Sequence[str]],
        show_methods: Sequence[str],
        bands: Sequence[int] | None,
        style: str | Path | None,
    ) -> None:
        if unknown := [name for name in show_methods if name not in methods]:
            message = f"No method is named {unknown[0]!r}. The methods are {', '.join(methods)}."
            raise UserError(message, "show_methods")
        self.methods = methods
        self.size_bins = size_bins
        self.groupings = groupings
        self.show = show
        self.show_methods = list(dict.fromkeys(show_methods))
        self.bands = bands
        self.style = read_style(style)

    def write(
        self,
        folder: Path,
        evaluations: Sequence[Evaluation],
        main: Section,
        objects: Section | None = None,
    ) -> None:
        """Write the report around the main table, and the tables of object metrics if any."""
        rows = main.tables[0].rows
        with use_style(self.style):
            styles = {method: line_style(index) for index, method in enumerate(self.methods)}
            all_curves = draw_all_curves(evaluations, styles)
            datasets = [
                _DatasetReport(self, evaluation, styles, rows, len(evaluations) > 1)
                for evaluation in evaluations
            ]
        files = _plot_files("all_curves", all_curves)
        sections = [main, objects] if objects else [main]
        for section in sections:
            files |= section_files(section)
        for dataset in datasets:
            files |= dataset.files()
            sections += dataset.sections.values()
        files["all_tables.tex"] = encode_text(to_latex_document(sections))
        page = render_template(
            "scoring/report/index.html",
            main=main,
            objects=objects,
            all_curves=all_curves,
            datasets=datasets,
            files=list(files),
            setting=evaluations[0].setting,
            version=__version__,
            img_tag=img_tag,
            plain_heading=plain_heading,
            script_hash=script_hash,
            BEST=BEST,
            SECOND=SECOND,
        )
        files["index.html"] = encode_text(page)
        write_files(folder, "/report", files)


class _DatasetReport:
    """One dataset's tables, figures and gallery. The figures are by their path without a suffix."""

    def __init__(
        self,
        report: Report,
        evaluation: Evaluation,
        styles: LineStyles,
        rows: Sequence[Row],
        has_subfolder: bool,
    ) -> None:
        self.name = name = evaluation.dataset.name
        self.evaluation = evaluation
        self.folder = f"{to_file_name(name)}/" if has_subfolder else ""
        self.groupings = report.groupings[name]
        order = [row.name for row in rows]
        sections = make_sections(evaluation, report.size_bins, self.groupings, order)
        self.sections = {section.name: section for section in sections}
        self.gallery = Gallery(evaluation, report.bands)

        first = report.methods[0]
        self.curves = self._in_folder(draw_curves(evaluation, styles))
        self.costs = self._in_folder(draw_cost_plots(evaluation, rows))
        self.boxes = {
            f"{self.folder}box_{metric}": draw_box_plot(evaluation, styles, metric)
            for metric in evaluation.metric_names
        }
        self.maps: dict[str, Plot] = {}
        if methods := [name for name in report.show_methods or order if name in evaluation.scores]:
            stems = [stem for stem in report.show[name] if stem in evaluation.stems]
            stems = stems or choose_stems(evaluation, methods)
            plots = draw_qualitative(evaluation, stems, methods, first, report.bands)
            suffix = f"_{to_file_name(name)}" if has_subfolder else ""
            self.maps = {stem + suffix: plot for stem, plot in plots.items()}

    def _in_folder(self, plots: Mapping[str, Plot]) -> dict[str, Plot]:
        return {self.folder + stem: plot for stem, plot in plots.items()}

    def files(self) -> dict[str, bytes]:
        """Return the contents of the dataset's tables and figures, by path."""
        tables = {
            "per_image.csv": encode_text(to_csv(per_image_records(self.evaluation))),
            "curves.csv": encode_text(to_csv(curve_records(self.evaluation))),
        }
        for section in self.sections.values():
            tables |= section_files(section)
        files = {self.folder + name: content for name, content in tables.items()}
        for path, plot in (self.maps | self.curves | self.costs | self.boxes).items():
            files |= _plot_files(path, plot)
        return files


def _plot_files(path: str, plot: Plot) -> dict[str, bytes]:
    return {f"{path}.pdf": plot.pdf, f"{path}.png": plot.png}

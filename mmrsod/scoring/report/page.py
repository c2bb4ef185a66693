"""The report as one web page, with its images inside it and no script."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from string import Template

from mmrsod.scoring.console import remarks_on
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.report import gallery
from mmrsod.scoring.report.dataset import DatasetReport
from mmrsod.scoring.report.figures import Plot
from mmrsod.scoring.tables.formats import to_html
from mmrsod.scoring.tables.model import Section
from mmrsod.utils.threads import map_in_threads
from mmrsod.utils.version import __version__


def render_page(main: Section, parts: Mapping[str, str], setting: Setting) -> str:
    """`parts` has each dataset's own."""
    links = [f'<a href="#d{n}-top">{escape(name)}</a>' for n, name in enumerate(parts, 1)]
    return _template("page.html").substitute(
        setting=setting,
        version=__version__,
        table=_tables(main),
        links=" ".join(links) if links[1:] else "",
        datasets="\n".join(parts.values()),
    )


def render_dataset(
    report: DatasetReport,
    sections: Sequence[Section],
    plots: Mapping[str, Plot],
    qualitative: Plot,
    prefix: str,
) -> str:
    """`prefix` keeps its anchors apart from other datasets'."""
    evaluation = report.evaluation
    tables = {section.name: _tables(section) for section in sections}
    drawn = {name: _image(plot.description, "png", plot.png) for name, plot in plots.items()}
    return _template("dataset.html").substitute(
        tables,
        id=prefix,
        dataset=escape(evaluation.dataset),
        remarks="".join(f"<p>{escape(remark)}</p>" for remark in remarks_on(evaluation)),
        qualitative=_image(qualitative.description, "png", qualitative.png),
        curves=drawn["pr_curve"] + drawn["f_curve"] + drawn["e_curve"],
        boxes="".join(drawn[f"box_{metric}"] for metric in evaluation.metric_names),
        group_links=" ".join(f'<a href="#{prefix}{k}">By {k}</a>' for k in report.groupings),
        groups="".join(
            f'<h2 id="{prefix}{kind}">By {kind}</h2>{tables[f"by_{kind}"]}'
            for kind in report.groupings
        ),
        worst=_gallery(report, gallery.worst(evaluation)),
        disputed=_gallery(report, gallery.most_disputed(evaluation))
        or "<p>None: this takes two methods that differ.</p>",
    )


def _template(name: str) -> Template:
    return Template(files("mmrsod.scoring.report").joinpath(name).read_text(encoding="utf-8"))


def _tables(section: Section) -> str:
    return "\n".join(map(to_html, section.tables))


def _image(description: str, kind: str, content: bytes) -> str:
    source = f"data:image/{kind};base64,{b64encode(content).decode()}"
    return f'<img alt="{escape(description)}" src="{source}">'


def _gallery(report: DatasetReport, indices: list[int]) -> str:
    stems = list(report.evaluation.masks)

    def row(index: int) -> str:
        figures = "".join(
            f'<figure tabindex="0">{_image(*tile)}<figcaption>{escape(tile.caption)}</figcaption>'
            "</figure>"
            for tile in gallery.draw_row(report.evaluation, index, report.images)
        )
        return f'<h3>{escape(stems[index])}</h3><div class="tiles">{figures}</div>'

    return "\n".join(map_in_threads(row, indices, "Drawing the gallery"))

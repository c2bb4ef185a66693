"""The report as one web page, with its images inside it and no script."""

from base64 import b64encode
from html import escape
from importlib.resources import files
from string import Template

from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report import gallery
from mmrsod.scoring.report.formats import to_html
from mmrsod.scoring.report.plots import Plot
from mmrsod.scoring.report.tables import Section
from mmrsod.utils.threads import map_in_threads
from mmrsod.utils.version import __version__


def render_page(
    evaluation: Evaluation, sections: list[Section], plots: list[Plot], images: gallery.Images
) -> str:
    tables = {section.name: "\n".join(map(to_html, section.tables)) for section in sections}
    drawn = {plot.name: _image(plot.description, "png", plot.png) for plot in plots}
    resized = [
        f"<p>{escape(method)}: {count} maps were resized to their masks.</p>"
        for method, count in evaluation.resized.items()
        if count
    ]
    template = files("mmrsod.scoring.report").joinpath("page.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        tables,
        setting=evaluation.setting,
        version=__version__,
        resized="".join(resized),
        curves=drawn["pr_curve"] + drawn["f_curve"],
        boxes="".join(drawn[f"box_{metric}"] for metric in evaluation.metric_names),
        worst=_gallery(evaluation, gallery.worst(evaluation), images),
        disputed=_gallery(evaluation, gallery.most_disputed(evaluation), images)
        or "<p>None: this takes two methods that differ.</p>",
    )


def _image(description: str, kind: str, content: bytes) -> str:
    source = f"data:image/{kind};base64,{b64encode(content).decode()}"
    return f'<img alt="{escape(description)}" src="{source}">'


def _gallery(evaluation: Evaluation, indices: list[int], images: gallery.Images) -> str:
    stems = list(evaluation.masks)

    def row(index: int) -> str:
        figures = "".join(
            f'<figure tabindex="0">{_image(*tile)}<figcaption>{escape(tile.caption)}</figcaption>'
            "</figure>"
            for tile in gallery.draw_row(evaluation, index, images)
        )
        return f'<h3>{escape(stems[index])}</h3><div class="tiles">{figures}</div>'

    return "\n".join(map_in_threads(row, indices, "Drawing the gallery"))

"""The report as one web page, with its pictures inside it and no script."""

from base64 import b64encode
from html import escape
from importlib.resources import files
from string import Template

from mmrsod import __version__
from mmrsod.imaging.parallel import map_in_threads
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report import gallery
from mmrsod.scoring.report.formats import to_html
from mmrsod.scoring.report.plots import Plot
from mmrsod.scoring.report.tables import Section


def render_page(
    evaluation: Evaluation, sections: list[Section], plots: list[Plot], pictures: gallery.Images
) -> str:
    tables = {section.name: "\n".join(map(to_html, section.tables)) for section in sections}
    images = {plot.name: _image(plot.description, "png", plot.png) for plot in plots}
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
        curves=images["pr_curve"] + images["f_curve"],
        boxes="".join(images[f"box_{metric}"] for metric in evaluation.metrics),
        worst=_gallery(evaluation, gallery.worst(evaluation), pictures),
        disputed=_gallery(evaluation, gallery.most_disputed(evaluation), pictures)
        or "<p>None: this takes two methods that differ.</p>",
    )


def _image(description: str, kind: str, content: bytes) -> str:
    source = f"data:image/{kind};base64,{b64encode(content).decode()}"
    return f'<img alt="{escape(description)}" src="{source}">'


def _gallery(evaluation: Evaluation, indices: list[int], pictures: gallery.Images) -> str:
    stems = list(evaluation.masks)

    def row(index: int) -> str:
        figures = "".join(
            f'<figure tabindex="0">{_image(*tile)}<figcaption>{escape(tile.caption)}</figcaption>'
            "</figure>"
            for tile in gallery.draw_row(evaluation, index, pictures)
        )
        return f'<h3>{escape(stems[index])}</h3><div class="tiles">{figures}</div>'

    return "\n".join(map_in_threads(row, indices, "Drawing the gallery"))

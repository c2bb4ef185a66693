"""The tables of a paper, as text, Markdown, LaTeX, CSV and HTML. Quick to import."""

from mmrsod.scoring.tables.formats import to_csv, to_markdown
from mmrsod.scoring.tables.latex import to_latex
from mmrsod.scoring.tables.model import Section


def files_of(section: Section) -> dict[str, str]:
    return {
        f"{section.name}.md": to_markdown(section),
        f"{section.name}.tex": to_latex(section),
        f"{section.name}.csv": to_csv(section.records),
    }

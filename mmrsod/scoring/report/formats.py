"""Tables as Markdown, CSV and HTML. Names come from users and files, so each stays plain text."""

import csv
import io
import re
from html import escape

from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report.labels import plain_heading
from mmrsod.scoring.report.tables import BEST, SECOND, Records, Section, Table
from mmrsod.utils.spreadsheets import as_cell

_MARKDOWN_MARKS = {0: "{}", BEST: "**{}**", SECOND: "<ins>{}</ins>"}  # GitHub drops <u>
_HTML_MARKS = {0: "{}", BEST: "<b>{}</b>", SECOND: "<u>{}</u>"}


def _markdown_text(text: str) -> str:
    # Not every dialect lets a backslash escape the second set.
    text = re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", text)
    return re.sub(r"[&<>~$]", lambda match: f"&#{ord(match[0])};", text)


def to_markdown(section: Section) -> str:
    blocks = []
    for table in section.tables:
        blocks.append(_markdown_text(table.caption))
        if table.rows:
            lines = [
                ["Method", *map(plain_heading, table.metrics)],
                [":--", *["--:"] * len(table.metrics)],
            ]
            for method, cells in table.rows.items():
                marked = [_MARKDOWN_MARKS[mark].format(text) for text, mark in cells]
                lines.append([_markdown_text(method), *marked])
            blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(blocks) + "\n"


def to_csv(records: Records, evaluation: Evaluation) -> str:
    header, *rows = records
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*header, "protocol", "size"])
    writer.writerows([*map(as_cell, row), evaluation.protocol, evaluation.size] for row in rows)
    return text.getvalue()


def to_html(table: Table) -> str:
    caption = f"<p>{escape(table.caption)}</p>"
    if not table.rows:
        return caption
    head = "".join(f'<th scope="col">{plain_heading(metric)}</th>' for metric in table.metrics)
    body = "".join(
        f'<tr><th scope="row">{escape(method)}</th>'
        + "".join(f"<td>{_HTML_MARKS[mark].format(text)}</td>" for text, mark in cells)
        + "</tr>\n"
        for method, cells in table.rows.items()
    )
    return (
        f'{caption}<div class="scroll"><table><thead><tr><th scope="col">Method</th>{head}</tr>'
        f"</thead><tbody>\n{body}</tbody></table></div>"
    )

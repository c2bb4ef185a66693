"""Tables as text, Markdown, CSV and HTML. Names come from users and files, so each stays text."""

import csv
import io
import re
import textwrap
from html import escape

from mmrsod.scoring.tables.labels import COSTS, plain_heading
from mmrsod.scoring.tables.model import BEST, SECOND, Cell, Records, Section, Table
from mmrsod.utils.columns import format_columns
from mmrsod.utils.spreadsheets import as_cell

_MARKDOWN_MARKS = {BEST: "**{}**", SECOND: "<ins>{}</ins>"}  # GitHub drops <u>
_HTML_MARKS = {BEST: "<b>{}</b>", SECOND: "<u>{}</u>"}
_LINE = 100


def _marked(cell: Cell, marks: dict[int, str]) -> str:
    text = marks.get(cell.mark, "{}").format(cell.text or "\N{EN DASH}")
    return f"{text} ± {cell.deviation}" if cell.deviation else text


def _superscript(key: str) -> str:
    return f"<sup>{key}</sup>" if key else ""


def to_text(table: Table) -> str:
    """For a terminal, so it adds nothing but ASCII."""
    lines = [["Method", *(COSTS.get(column.metric, column.metric) for column in table.columns)]]
    if spans := table.spans():
        lines.insert(0, ["", *(name * (i == 0) for name, count in spans for i in range(count))])
    titles = {}
    for title, rows in table.blocks():
        titles[len(lines)] = title
        for row in rows:
            cells = ["+-".join(filter(None, (c.text or "-", c.deviation))) for c in row.cells]
            lines.append([f"{row.name} ({row.note})" if row.note else row.name, *cells])
    printed = []
    for number, line in enumerate(format_columns(lines).split("\n")):
        printed += [f"-- {titles[number]}", line] if titles.get(number) else [line]
    for text, key in table.notes:
        note = f"({key}) {text}" if key else text
        printed += textwrap.wrap(note, _LINE, break_long_words=False, break_on_hyphens=False)
    return "\n".join(printed)


def _markdown_text(text: str) -> str:
    # Not every dialect lets a backslash escape the second set.
    text = re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", text)
    return re.sub(r"[&<>~$]|^[#+-]", lambda match: f"&#{ord(match[0])};", text)


def to_markdown(section: Section) -> str:
    paragraphs = []
    for table in section.tables:
        paragraphs.append(_markdown_text(table.caption))
        if table.rows:
            paragraphs.append(_markdown_table(table))
        paragraphs += [_superscript(key) + _markdown_text(text) for text, key in table.notes]
    return "\n\n".join(paragraphs) + "\n"


def _markdown_table(table: Table) -> str:
    headings = [f"{group} {plain_heading(metric)}".strip() for metric, group in table.columns]
    lines = [["Method", *map(_markdown_text, headings)], [":--", *["--:"] * len(headings)]]
    for title, rows in table.blocks():
        if title:
            lines.append([f"*{_markdown_text(title)}*", *[""] * len(headings)])
        for row in rows:
            cells = (_marked(cell, _MARKDOWN_MARKS) for cell in row.cells)
            lines.append([_markdown_text(row.name) + _superscript(row.note), *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def to_csv(records: Records) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(as_cell, row) for row in records)
    return text.getvalue()


def to_html(table: Table) -> str:
    caption = f"<p>{escape(table.caption)}</p>"
    if not table.rows:
        return caption
    head = "".join(f'<th scope="col">{escape(plain_heading(c.metric))}</th>' for c in table.columns)
    head = f'<tr><th scope="col">Method</th>{head}</tr>'
    if spans := table.spans():
        groups = "".join(f'<th colspan="{count}">{escape(name)}</th>' for name, count in spans)
        head = f'<tr class="groups"><th></th>{groups}</tr>{head}'
    body = []
    for title, rows in table.blocks():
        if title:
            width = len(table.columns) + 1
            body.append(f'<tr class="block"><th colspan="{width}">{escape(title)}</th></tr>')
        for row in rows:
            name = f'<th scope="row">{escape(row.name)}{_superscript(row.note)}</th>'
            cells = "".join(f"<td>{_marked(cell, _HTML_MARKS)}</td>" for cell in row.cells)
            body.append(f"<tr>{name}{cells}</tr>")
    notes = [f'<p class="note">{_superscript(key)}{escape(text)}</p>' for text, key in table.notes]
    opening = f'<div class="scroll"><table><thead>{head}</thead><tbody>'
    return "\n".join([caption, opening, *body, "</tbody></table></div>", *notes])

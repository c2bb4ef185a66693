"""Merges what is known about each method into one row of the main table, and orders the rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mmrsod.imaging.folders import BENCHMARKS
from mmrsod.scoring.literature import known_methods, literature_rows
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.published_rows import ResultRow, method_key
from mmrsod.scoring.tables import COSTS, DETAILS, LOWER_IS_BETTER, Column
from mmrsod.utils.errors import UserError

# On published maps, the protocols differ by about 0.0001 or less in every other metric.
PROTOCOL_DEPENDENT_METRIC = "E_adp"


def is_comparable(metric: str, one: Setting, other: Setting) -> bool:
    """Tell whether values of a metric under two settings can be ranked against each other."""
    return one == other if metric == PROTOCOL_DEPENDENT_METRIC else one.size == other.size


@dataclass
class MethodRow:
    """One method's values, all under one setting, and where they come from."""

    name: str
    setting: Setting
    is_scored: bool = False
    is_ours: bool = False
    details: dict[str, str] = field(default_factory=dict)  # `DETAILS`, "cite" and "group"
    values: dict[Column, float] = field(default_factory=dict)
    sources: dict[Column, str] = field(default_factory=dict)  # of the values that are quoted

    @property
    def group(self) -> str:
        """Return the title of the row's group, or an empty string."""
        return self.details.get("group", "")

    def quote(self, row: ResultRow, columns: Collection[Column]) -> None:
        """Take these columns from a quoted row, unless they have a value already."""
        for column in columns:
            if column in row.values and column not in self.values:
                self.values[column], self.sources[column] = row.values[column], row.source

    def with_measured(self, group: str, values: Mapping[str, float]) -> "MethodRow":
        """Return a copy in which measured values replace a dataset's metrics, or else the costs."""
        kept = {column: value for column, value in self.values.items() if column.group != group}
        sources = {column: self.sources[column] for column in kept if column in self.sources}
        kept |= {Column(name, group): value for name, value in values.items()}
        return replace(self, values=kept, sources=sources)


def merge_rows(
    scored: Sequence[str],
    user_rows: Sequence[ResultRow],
    literature: Sequence[ResultRow],
    setting: Setting,
    metrics: Sequence[str],
) -> list[MethodRow]:
    """Return one row for each method, without its scores. It may have none of the `metrics`.

    The rows are in the order of the literature, then of the user's files, then of `scored`.
    A scored method gets its published costs even if it is not in `literature`.
    """
    names: dict[str, list[str]] = {}  # two scored methods may differ only in case
    for row in literature:
        names.setdefault(method_key(row.name), [row.name])
    for key, name in {method_key(row.name): row.name for row in user_rows}.items():
        names.pop(key, None)
        names[key] = [name]
    for key in dict.fromkeys(map(method_key, scored)):
        names[key] = [name for name in scored if method_key(name) == key]

    known, all_published = known_methods(), literature_rows((), list(BENCHMARKS))
    rows = []
    for key, spellings in names.items():
        own = [row for row in user_rows if method_key(row.name) == key]
        published = [row for row in literature if method_key(row.name) == key]
        for name in spellings:
            merged = MethodRow(name, setting, name in scored, name == scored[0])
            for details in known.get(key, {}), *(row.details for row in published + own):
                merged.details |= details
            _quote_metrics(merged, [row for row in own if row.has_metrics] or published, metrics)
            cost_rows = published
            if merged.is_scored and not published:
                cost_rows = [row for row in all_published if method_key(row.name) == key]
            # Sources count costs differently, so prefer the one that the metrics come from.
            used = set(merged.sources.values())
            for row in own + sorted(cost_rows, key=lambda row: row.source not in used):
                merged.quote(row, [Column(cost) for cost in COSTS])
            rows.append(merged)
    return rows


def _quote_metrics(merged: MethodRow, rows: Sequence[ResultRow], metrics: Sequence[str]) -> None:
    """Fill each dataset from the one row that has most of its `metrics`.

    Sources may have scored different maps of a method, so they are not mixed within a dataset.
    Another setting than the table's is used only if the method has nothing else to show, and then
    preferably one of the same size, which can be ranked.
    """

    def count(row: ResultRow, dataset: str | None = None) -> int:
        return sum(name in metrics and dataset in (None, group) for name, group in row.values)

    rows = [row for row in rows if count(row)]
    if rows and not merged.is_scored and all(row.setting != merged.setting for row in rows):
        same_size = [row for row in rows if row.setting.size == merged.setting.size]
        merged.setting = max(same_size or rows, key=count).setting
    rows = [row for row in rows if row.setting == merged.setting]
    for dataset in dict.fromkeys(group for row in rows for _, group in row.values if group):
        best = max(rows, key=lambda row: count(row, dataset))
        merged.quote(best, [column for column in best.values if column.group == dataset])


def parse_order(
    order: Sequence[str], rows: Sequence[MethodRow], metrics: Sequence[str]
) -> tuple[list[str], str]:
    """Return the methods that `order` names, or else the one column that it names to sort by."""
    by_key = {method_key(row.name): row.name for row in rows}
    exact = {row.name for row in rows}
    names = [name if name in exact else by_key.get(method_key(name), "") for name in order]
    if all(names):
        return list(dict.fromkeys(names)), ""
    columns = {name.lower(): name for name in ("name", *DETAILS, *COSTS, *metrics)}
    if len(order) == 1 and order[0].lower() in columns:
        return [], columns[order[0].lower()]
    raise UserError(
        f"The table has no row named {order[names.index('')]!r}. Name methods "
        f"({', '.join(row.name for row in rows)}), or one column to sort by "
        f"({', '.join(columns.values())}).",
        "order",
    )


def order_rows(
    rows: Sequence[MethodRow], first: Sequence[str], sort_by: str, dataset: str
) -> list[MethodRow]:
    """Order the rows, keeping each group together. Ours is last unless it is named in `first`.

    Args:
        rows: The rows in their default order.
        first: The names of the rows that come first.
        sort_by: A column to sort each group by, or an empty string. A metric sorts from worst to
            best, and rows without a value come first.
        dataset: The dataset whose metric is sorted by.
    """
    positions = {name: index for index, name in enumerate(first)}

    def position(row: MethodRow) -> int:
        return positions.get(row.name, len(first) + row.is_ours)

    def sort_value(row: MethodRow) -> tuple[bool, float, str]:
        value = row.values.get(Column(sort_by, "" if sort_by in COSTS else dataset))
        text = row.name if sort_by == "name" else row.details.get(sort_by, "")
        sign = -1 if sort_by in LOWER_IS_BETTER else 1
        return value is not None, sign * (value or 0), text.casefold()

    groups: dict[tuple[str, bool], list[MethodRow]] = {}
    is_grouped = any(row.group for row in rows)
    for row in sorted(rows, key=position):
        stands_alone = is_grouped and row.is_ours and not row.group
        groups.setdefault((row.group, stands_alone), []).append(row)

    def group_position(group: list[MethodRow]) -> tuple[int, bool]:
        named = [position(row) for row in group if row.name in positions]
        return min(named, default=max(map(position, group))), not group[0].group

    return [
        row
        for group in sorted(groups.values(), key=group_position)
        for row in sorted(group, key=lambda row: (position(row), sort_value(row)))
    ]

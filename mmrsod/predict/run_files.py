"""The files that cover all inputs of a run: the table, the merged layer, COCO and the report.

They are one result. They are removed before any input's files change under them, and written
after the last, so a run that is stopped may leave none, but never leaves stale ones.
"""

from collections.abc import Mapping
from pathlib import Path

from mmrsod.imaging.maps import MARK
from mmrsod.predict.inputs import MERGED_STEM
from mmrsod.predict.object_files import class_name_of
from mmrsod.predict.options import OutputOptions
from mmrsod.predict.outcomes import Finding, Outcome
from mmrsod.utils.digests import digest_of_values
from mmrsod.utils.errors import UserError, count_of
from mmrsod.utils.outputs import Drafts, OutputFolder
from mmrsod.utils.records import Result

TABLE, COCO, REPORT = "objects.csv", "objects.coco.json", "report.html"
_KEY = "/objects"  # no stem has a slash
_WITHDRAWN = Result(_KEY, {})


def check_run_files(output: OutputFolder, options: OutputOptions) -> None:
    """Refuse, before the work, a file that is in their way."""
    if names := _names(options, has_scenes=True):
        output.check(Result(_KEY, dict.fromkeys(names)))


def check_input_files(output: OutputFolder, *results: Result) -> bool:
    """Refuse what writing these would refuse. Return whether they outdate the run's files."""
    outdated = [name for result in results for name in output.outdated_by(result)]
    return bool(outdated and output.outdated_by(_WITHDRAWN))


def withdraw_run_files_for(output: OutputFolder, *results: Result) -> None:
    """Call it just before these take their names."""
    if check_input_files(output, *results):
        output.write(_WITHDRAWN, {})


def write_run_files(
    output: OutputFolder,
    outcomes: Mapping[Path, Outcome],
    options: OutputOptions,
    skip_existing: bool = False,
) -> None:
    """Write them, and print the count."""
    if not (findings := [outcome.finding for outcome in outcomes.values() if outcome.finding]):
        return
    names = _names(options, any(finding.objects.crs for finding in findings))
    made_of = [(each.source, each.result.provenance, each.rules) for each in findings]
    failed = [path.name for path, outcome in outcomes.items() if outcome.error]
    files = {name: failed if name == REPORT else None for name in names}
    result = Result(_KEY, files, dict(inputs=digest_of_values(made_of)))
    if not (skip_existing and output.is_current(result)):
        with output.writing(result) as drafts:
            for name in names:
                _draft(name, findings, outcomes, drafts)
            if not all(output.is_current(finding.result) for finding in findings):
                raise UserError(f"Another run changed the results in {output.path}. Run it again.")
    count = count_of(sum(len(finding.objects) for finding in findings), "object")
    paths = ", ".join(str(output.path / name) for name in names)
    print(f"Found {count} in {count_of(len(findings), 'input')}: {paths}")


def _names(options: OutputOptions, has_scenes: bool) -> list[str]:
    merged = f"{MERGED_STEM}.{'gpkg' if options.polygons == 'gpkg' else 'geojson'}"
    is_due = {
        TABLE: options.polygons,
        merged: options.polygons and has_scenes,
        COCO: options.polygons == "coco",
        REPORT: options.report,
    }
    return [name for name in is_due if is_due[name]]


def _draft(
    name: str, findings: list[Finding], outcomes: Mapping[Path, Outcome], drafts: Drafts
) -> None:
    from mmrsod.geo.label_files import as_coco  # shapely is slow to import
    from mmrsod.geo.object_tables import as_csv
    from mmrsod.geo.vector_files import write_merged
    from mmrsod.predict.report import render_report

    by_source = {finding.source: finding.objects for finding in findings}
    if name == TABLE:
        drafts.write(name, as_csv(by_source))
    elif name == COCO:
        class_names = {finding.source: class_name_of(finding) for finding in findings}
        drafts.write(name, as_coco(by_source, MARK, class_names))
    elif name == REPORT:
        drafts.write(name, render_report(outcomes).encode(errors="backslashreplace"))
    else:
        scenes = {source: objects for source, objects in by_source.items() if objects.crs}
        write_merged(scenes, drafts.path(name), MARK)

"""`objects`: polygons from stored maps, without torch or the model."""

from pathlib import Path

from mmrsod.geo.objects import Objects
from mmrsod.predict.options import POLYGON_FORMATS, OutputOptions
from mmrsod.predict.outcomes import raise_failures
from mmrsod.predict.remaking import remake_objects
from mmrsod.utils.errors import check_choice


def objects(
    maps: str | Path,
    out: str | Path | None = None,
    *,
    threshold: float | None = None,
    polygons: str = "geojson",
    min_area: float | None = None,
    min_hole: float = 0.0,
    min_width: float = 0.0,
    simplify: float = 0.0,
    report: bool = False,
) -> dict[str, Objects]:
    """Remake the polygons and `objects.csv`, and return the objects by their source's name.

    Args:
        maps: A folder that `predict` wrote, or one map.
        out: By default the maps' folder, where masks, overlays and polygons of another threshold
            are removed.
        threshold, min_area: By default those that each map was made with.
        polygons, min_hole, min_width, simplify, report: As in `Predictor.write`.
    """
    check_choice("polygons", polygons, POLYGON_FORMATS)
    sizes = min_area, min_hole, min_width, simplify
    options = OutputOptions(False, False, polygons, threshold, *sizes, report)
    folder = Path(out).expanduser() if out else None
    outcomes = remake_objects(Path(maps).expanduser(), folder, options)
    raise_failures(outcomes)
    findings = (outcome.finding for outcome in outcomes.values())
    return {finding.source: finding.objects for finding in findings if finding}

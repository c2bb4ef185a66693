"""Several images' objects as one CSV table."""

import csv
import io
from collections.abc import Mapping

from mmrsod.geo.objects import Objects
from mmrsod.utils.spreadsheets import as_cell

_IN_PIXELS = ("x_px", "y_px", "area_px", "length_px", "width_px")
_ON_GROUND = ("longitude", "latitude", "area_m2", "length_m", "width_m")


def as_csv(by_source: Mapping[str, Objects]) -> bytes:
    """`object` is a feature's id in its source's own file of polygons."""
    on_ground = _ON_GROUND if any(objects.crs for objects in by_source.values()) else ()
    fields = (*_IN_PIXELS, *on_ground, "orientation_deg", "mean_probability")
    table = csv.writer(text := io.StringIO())
    table.writerow(("source", "object", *fields))
    for source, objects in by_source.items():
        for number, found in enumerate(objects, 1):
            values = (getattr(found, field) for field in fields)
            table.writerow((as_cell(source), number, *(v and round(v, 8) for v in values)))
    return text.getvalue().encode()

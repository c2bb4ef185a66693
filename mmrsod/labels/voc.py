"""Reads Pascal VOC's XML files, each of which labels one image."""

import math
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np
import shapely
from shapely.affinity import rotate

from mmrsod.labels.annotations import (
    Annotation,
    ImageAnnotations,
    as_text,
    check_image_shape,
    from_corners,
    from_geometry,
    with_class,
)
from mmrsod.labels.formats import LabelFile, parsing


def read_voc(file: LabelFile, image: Path) -> ImageAnnotations:
    """Return one annotation for each <object>. Its simple elements, such as <pose>, are fields."""
    with parsing("Pascal VOC", file.path):
        root = _parse(file.path)
        if root.tag != "annotation":
            raise ValueError(f"its root is <{root.tag}>, not <annotation>")
        annotations = []
        for element in root.iter("object"):
            fields = {child.tag: as_text(child.text) for child in element if not len(child)}
            for attribute in element.iterfind("attributes/attribute"):  # CVAT's
                fields[as_text(attribute.findtext("name"))] = as_text(attribute.findtext("value"))
            shape = _read_shape(element, float(fields.get("rotation") or 0))
            annotations.append(with_class(shape, fields.get("name", ""), fields))
        height, width = (float(root.findtext(f"size/{tag}") or 0) for tag in ("height", "width"))
    stated = int(height) if height.is_integer() else 0, int(width) if width.is_integer() else 0
    return ImageAnnotations(check_image_shape(image, stated, file.path), annotations)


def _parse(path: Path) -> Element:
    """Parse XML, but refuse entities, which could include other files or fill the memory."""

    def refuse_entity(*_: object) -> None:
        raise ValueError("it declares an XML entity")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(path.read_bytes().lstrip(), True)
    except expat.ExpatError as error:
        raise ValueError(str(error)) from error
    return builder.close()


def _read_shape(element: Element, degrees: float) -> Annotation:
    """Return an object's polygon, or else its rotated box, or else its box turned by `degrees`."""

    def read(parent: str, *tags: str) -> list[float]:
        texts = {tag: element.findtext(f"{parent}/{tag}") for tag in tags}
        if missing := [tag for tag, text in texts.items() if not text]:
            raise ValueError(f"an object has no <{missing[0]}> in a <{parent}>")
        return [float(str(text).replace(",", ".")) for text in texts.values()]

    coordinates = [each for each in element.iterfind("polygon//*") if each.tag[0] in "xy"]
    if len(coordinates) >= 6:
        points = np.array([each.text for each in coordinates], float).reshape(-1, 2)
        if not np.isfinite(points).all():
            raise ValueError("a vertex is not a number")
        return from_geometry(shapely.Polygon(points))
    if element.find("robndbox/x_left_top") is not None:  # DIOR-R
        corners = "left_top", "right_top", "right_bottom", "left_bottom"
        tags = [f"{axis}_{corner}" for corner in corners for axis in "xy"]
        return from_corners(read("robndbox", *tags), "oriented_box")
    if is_rotated := element.find("robndbox") is not None:  # roLabelImg
        x, y, width, height, radians = read("robndbox", "cx", "cy", "w", "h", "angle")
        bounds = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
        degrees = math.degrees(radians)
    else:
        bounds = read("bndbox", "xmin", "ymin", "xmax", "ymax")
    box = from_corners(bounds, "box")
    if is_rotated or degrees:
        return from_corners(shapely.get_coordinates(rotate(box.geometry, degrees)), "oriented_box")
    return box

"""Scores a method's objects on a whole dataset, by image and by class, and tabulates the scores."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from mmrsod.geo.transform import transformer_for
from mmrsod.imaging.sources import open_raster
from mmrsod.labels import LabelledImage
from mmrsod.labels.annotations import class_key
from mmrsod.scoring.ground_truth import EvalDataset
from mmrsod.scoring.object_metrics import DEFAULT_DISTANCE, Match, count_matches, find_matches
from mmrsod.scoring.predicted_objects import Prediction
from mmrsod.scoring.scenes import Scene
from mmrsod.scoring.tables import Cell, Column, Records, Row, Section, Table, join_with_and
from mmrsod.utils.errors import UserError, count_of, some_of
from mmrsod.utils.progress import with_progress

_ALL_CLASSES = "all classes"
_BOXES = ("box", "oriented_box")


class ObjectScores(NamedTuple):
    """One method's matched objects on one dataset.

    Attributes:
        by_scene: The matches of each image. Joined files are one image.
        matches: The same, each in the pixels of the file that holds most of it.
        classes: The classes that were told apart, if there are several.
        rule: A phrase that says how objects were matched.
        source: A phrase that says whether vector files or maps were counted, and what was not.
    """

    by_scene: dict[str, list[Match]]
    matches: list[tuple[LabelledImage, Match]]
    classes: list[str]
    rule: str
    source: str

    def metrics(self) -> dict[str, Any]:
        """Return the metrics of all objects, and under `per_class` those of each class."""
        per_class = {name: self.class_metrics(name) for name in self.classes}
        return self.class_metrics(None) | (dict(per_class=per_class) if per_class else {})

    def class_metrics(self, name: str | None) -> dict[str, float]:
        """Return the pooled metrics, counts and count errors of one class, or of all for None."""
        by_scene = [
            [match for match in matches if name in (None, match.class_name)]
            for matches in self.by_scene.values()
        ]
        total = count_matches(match for matches in by_scene for match in matches)
        errors = [abs(count_matches(matches).error) for matches in by_scene]
        count_errors = dict(count_error=total.error, count_MAE=float(np.mean(errors)))
        return total.metrics() | total._asdict() | count_errors

    def per_image(self) -> dict[str, dict[str, int]]:
        """Return each image's numbers of labelled and predicted objects, and their difference."""
        by_scene = {name: count_matches(matches) for name, matches in self.by_scene.items()}
        return {
            name: dict(
                labelled=counts.true + counts.missed,
                predicted=counts.true + counts.false,
                count_error=counts.error,
                **counts._asdict(),
            )
            for name, counts in by_scene.items()
        }


def score_objects(
    dataset: EvalDataset,
    scenes: Sequence[Scene],
    predictions: Sequence[list[Prediction]],
    source: str,
    model_classes: Sequence[str],
    distance: float | None,
) -> ObjectScores:
    """Match one method's objects in all the scenes.

    Args:
        dataset: The dataset that the scenes belong to.
        scenes: The labels.
        predictions: The predicted objects of each scene.
        source: A phrase that says where they come from.
        model_classes: The classes that the method is known to tell apart, even if it found none.
        distance: For labelled points; in metres if a scene is georeferenced, and else in pixels.
    """
    counts = Counter(each.class_name for objects in predictions for each in objects)
    names = _pair_classes([*model_classes, *counts], dataset)
    if left_out := [f"{name} ({count})" for name, count in counts.items() if name not in names]:
        source += f", without the classes that were not picked: {some_of(left_out)}"

    by_scene, rules = {}, set()
    located: list[tuple[LabelledImage, Match]] = []
    labelled_scenes = zip(scenes, predictions, strict=True)
    for scene, objects in with_progress(labelled_scenes, len(scenes), "Matching objects"):
        objects = [each for each in objects if each.class_name in names]
        shape = next((each.kind for each in objects if each.kind in _BOXES), None)
        pixel_axes = _pixel_axes(scene.labels) if distance else None
        matches = find_matches(
            [each.geometry for each in objects],
            [each.score for each in objects],
            scene.labels,
            classes=[names[each.class_name] for each in objects],
            distance=distance,
            shape=shape,
            pixel_axes=pixel_axes,
        )
        by_scene[scene.labels.stem] = matches
        located += _locate(matches, scene)
        reach = f"{distance or DEFAULT_DISTANCE:g} {'pixels' if pixel_axes is None else 'm'}"
        rules |= _describe_rules(scene.labels, objects, shape, reach)

    rule = join_with_and(sorted(rules) or ["at IoU 0.5"])
    classes = list(filter(None, names.values()))
    classes = list(dict.fromkeys([*dataset.classes, *classes])) if classes else []
    if len(classes) < 2:
        return ObjectScores(by_scene, located, [], rule, source)
    return ObjectScores(by_scene, located, classes, f"{rule}, class by class", source)


def _pair_classes(predicted: Sequence[str], dataset: EvalDataset) -> dict[str, str]:
    """Return the name under which each predicted class is scored, or "" to compare no class.

    A class is missing from the result if the user picked only others.
    """
    # A class that is picked as FIELD=VALUE also goes by its value.
    labelled = {class_key(name.rpartition("=")[2]): name for name in dataset.classes}
    labelled |= {class_key(name): name for name in dataset.classes}
    named = {class_key(name): name for name in predicted if name}
    if labelled.keys().isdisjoint(named):
        if labelled and len(named) > 1:
            raise UserError(
                f"The predicted classes ({some_of(list(named.values()))}) are none of the labels' "
                f"({some_of(list(dataset.classes))}). Give both the same names.",
                "gt",
            )
        return dict.fromkeys(predicted, "")  # one side does not tell classes apart
    known = labelled if dataset.picks_classes else named | labelled
    return {"": ""} | {n: known[class_key(n)] for n in predicted if class_key(n) in known}


def _pixel_axes(image: LabelledImage) -> NDArray | None:
    """Return the matrix that turns an image's pixel offsets into metres, if that is known."""
    with open_raster(image.path) as raster:
        transformer = transformer_for(raster)
    return transformer.pixel_axes(np.array(transformer.shape[::-1]) / 2) if transformer else None


def _describe_rules(
    labels: LabelledImage, objects: Sequence[Prediction], shape: str | None, reach: str
) -> set[str]:
    """Return a phrase for each way in which `find_matches` matches these objects."""
    has_area = {bool(each.geometry.area) for each in objects}
    rules = set()
    for kind in set(labels.object_kinds):
        if kind == "point":
            rules.add(f"within {reach}")
            continue
        if False in has_area:
            rules.add("by the label that contains each point")
        if True in has_area:
            boxes = [name for name in _BOXES if name in (kind, shape)]
            rules.add(f"at {boxes[0].replace('_', ' ')} IoU 0.5" if boxes else "at IoU 0.5")
    return rules


def _locate(matches: Sequence[Match], scene: Scene) -> Iterator[tuple[LabelledImage, Match]]:
    """Yield each match in the pixels of the scene's file that holds most of it."""
    if not scene.georeference:
        yield from ((scene.labels, match) for match in matches)
        return
    index = shapely.STRtree([tile.box for tile in scene.tiles])
    for match in matches:
        near = np.sort(index.query(match.geometry))
        shares = shapely.area(shapely.intersection(index.geometries[near], match.geometry))
        tile = scene.tiles[near[shares.argmax()] if near.size else 0]
        yield tile.image, match._replace(geometry=tile.from_scene(match.geometry))


def object_section(scores: Mapping[str, Mapping[str, ObjectScores]]) -> Section:
    """Return the report's tables of object scores, which are given by dataset and method."""
    records: Records = []
    for dataset, by_method in scores.items():
        for name, method, metrics in _rows(by_method):
            records = records or [["dataset", "method", "class", *metrics]]
            records.append([dataset, method, name, *metrics.values()])
    return Section("object_scores", [object_table(*item) for item in scores.items()], records)


def object_table(dataset: str, by_method: Mapping[str, ObjectScores]) -> Table:
    """Return one dataset's object scores, with a block of rows for each class."""
    images = count_of(len(next(iter(by_method.values())).by_scene), "image")
    rules = {method: scores.rule for method, scores in by_method.items()}
    rule = "; ".join(f"{rule} ({method})" for method, rule in rules.items())
    if len(set(rules.values())) == 1:
        (rule,) = set(rules.values())
    rows = list(_rows(by_method))
    has_classes = any(scores.classes for scores in by_method.values())
    return Table(
        f"Objects in {images} of {dataset}, matched {rule}.",
        f"{dataset} objects",
        list(map(Column, rows[0][2])),
        [
            Row(
                method,
                [Cell(format_number(*item)) for item in metrics.items()],
                block=(name or _ALL_CLASSES) if has_classes else "",
            )
            for name, method, metrics in rows
        ],
    )


def _rows(
    by_method: Mapping[str, ObjectScores],
) -> Iterator[tuple[str | None, str, dict[str, float]]]:
    """Yield the class, the method and the metrics of each row. The class None stands for all."""
    classes = dict.fromkeys(name for scores in by_method.values() for name in scores.classes)
    for name in None, *classes:
        for method, scores in by_method.items():
            if name is None or name in scores.classes:
                yield name, method, scores.class_metrics(name)


def format_number(name: str, value: float) -> str:
    """Format a count or a metric. A count error has a sign."""
    if name == "count_error" and value:
        return f"{value:+}"
    return str(value) if isinstance(value, int) else f"{value:.4f}"

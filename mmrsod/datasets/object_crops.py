"""Datasets of random crops from images or scenes of any size, for fine-tuning on labels.

Every run imports this module, so what needs shapely is imported only when a dataset is built.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from mmengine.dataset import Compose
from mmseg.registry import DATASETS
from numpy.typing import NDArray
from torch.utils.data import Dataset

from mmrsod.datasets.sod import SODDataset
from mmrsod.datasets.unlabelled import weak_augmentation
from mmrsod.imaging.folders import find_images
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import digest_of_file, digest_of_values
from mmrsod.utils.threads import map_in_threads

if TYPE_CHECKING:
    from mmrsod.datasets.cropping import CropSource
    from mmrsod.datasets.object_targets import ObjectTarget
    from mmrsod.labels import LabelledImage

Item = TypeVar("Item")

MAX_CACHED_PIXELS = 2**29  # 2 GiB at 4 bytes per pixel; further images are read by windows
_MAX_ZOOM_JITTER = 1.5  # that the cached images have enough detail for
_MAX_SHIFT = 0.4  # of an object from the crop's centre, as a fraction of the crop's side


class _CropDataset(Dataset[Any]):
    """Random crops. The index is ignored, so train by iterations, not epochs."""

    metainfo = SODDataset.METAINFO
    zoom_jitter = _MAX_ZOOM_JITTER

    def __init__(
        self,
        images: Sequence["LabelledImage"],
        bands: Sequence[int] | None,
        zoom: float | Mapping[str, float],
        side: int,
        on_objects: float,
        pipeline: Sequence[Any],
        target: "ObjectTarget",
    ) -> None:
        self.bands, self.target = bands, target
        self.zooms = zoom if isinstance(zoom, Mapping) else {image.stem: zoom for image in images}
        self.side = side
        self.on_objects = on_objects
        self.sources = _open_sources(images, bands, self.zooms, target)
        self.pipeline = Compose(pipeline)
        self._sources_by_class: dict[str, list[CropSource]] = {}
        for source in self.sources:
            for name in source.object_points:
                self._sources_by_class.setdefault(name, []).append(source)
        areas = np.array([source.area.area for source in self.sources])
        self._area_weights = areas / areas.sum()

    def content_digest(self) -> str:
        """Return a digest of the images and labels, which must not change when a run resumes."""
        contents = [
            (
                digest_of_file(Path(source.image.path)),
                [geometry.wkb_hex for geometry in (source.area, *source.image.objects)],
            )
            for source in self.sources
        ]
        classes = [list(source.image.classes) for source in self.sources if self.target.classes]
        return digest_of_values(contents, self.bands, dict(self.zooms), *classes)

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, index: int) -> Any:
        from mmrsod.datasets.cropping import Crop

        is_on_object = np.random.rand() < self.on_objects
        if is_on_object:
            name = _draw(list(self._sources_by_class))  # so that a rare class is seen as often
            source = _draw(self._sources_by_class[name])
        else:
            source = self.sources[np.random.choice(len(self.sources), p=self._area_weights)]
        zoom = self.zooms[source.image.stem] * self.zoom_jitter ** np.random.uniform(-1, 1)

        centre: NDArray
        if is_on_object:
            point = _draw(source.object_points[name])
            centre = point + np.random.uniform(-_MAX_SHIFT, _MAX_SHIFT, 2) * self.side * zoom
        else:
            centre = source.random_point()
        height, width = source.image.shape
        x, y = centre.clip(0, [width - 1, height - 1]).tolist()

        # An upright box does not say what the box of the rotated object would be.
        degrees = 0 if self.target.shape == "box" else np.random.uniform(0, 360)
        rgb, labels = source.cut(Crop((x, y), zoom, degrees, self.side))
        return self.pipeline(
            dict(
                img_path=str(source.image.path),
                img=np.ascontiguousarray(rgb[:, :, ::-1]),
                gt_seg_map=labels,
                seg_fields=["gt_seg_map"],
                img_shape=labels.shape,
                ori_shape=labels.shape,
            )
        )


def _draw(items: Sequence[Item]) -> Item:
    return items[np.random.randint(len(items))]


def _open_sources(
    images: Sequence["LabelledImage"],
    bands: Sequence[int] | None,
    zooms: Mapping[str, float],
    target: "ObjectTarget",
) -> list["CropSource"]:
    """Prepare each image for cropping, and cache as many in memory as the limit allows."""
    from mmrsod.datasets.cropping import CropSource

    # Every crop shrinks its image by at least this factor, so the cache loses no detail.
    downscales = {stem: max(int(zoom / _MAX_ZOOM_JITTER), 1) for stem, zoom in zooms.items()}
    sizes = {image.stem: math.prod(image.shape) / downscales[image.stem] ** 2 for image in images}
    cacheable = [stem for stem, size in sizes.items() if size <= MAX_PIXELS]
    total_sizes = np.cumsum([sizes[stem] for stem in cacheable])
    cached = set(cacheable[: total_sizes.searchsorted(MAX_CACHED_PIXELS)])

    def open_source(image: "LabelledImage") -> CropSource:
        stem = image.stem
        return CropSource(image, bands, stem in cached, downscales[stem], target, zooms[stem])

    return map_in_threads(open_source, images, "Reading")


@DATASETS.register_module()
class ObjectCropDataset(_CropDataset):
    """Random crops of labelled images, some of them centred near an object.

    Args:
        images: A folder of images, or one scene.
        labels: A label file or folder, or several, as for `mmrsod.train`.
        classes: The classes that count as objects.
        area: A vector file of the area that is completely labelled.
        bands: The red, green and blue bands, or one band, counted from 1.
        zoom: Image pixels per crop pixel, for all images or by stem.
        side: The side of a crop, in pixels.
        on_objects: The fraction of crops that contain an object. The others lie anywhere.
        held_out: The fraction of the labels that is left out, for validation.
        block: The side of the held-out blocks, if there are too few images to hold out whole ones.
        pipeline: The transforms to apply to each crop, a BGR image with labels. These are 0 for
            the background, 255 where unknown, and else 1 or the number of the object's class.
        crowds: How to treat COCO's `iscrowd` annotations, as for `mmrsod.train`.
        shape, core: What the labels show of each object, as in a model's `predict_cfg`.
        by_class: Give each class a label of its own.
        zoom_jitter: The largest factor by which a crop is randomly zoomed in or out.
    """

    def __init__(
        self,
        images: str,
        labels: str | Sequence[str],
        classes: Sequence[str] = (),
        area: str | None = None,
        bands: Sequence[int] | None = None,
        zoom: float | Mapping[str, float] = 1.0,
        side: int = 192,
        on_objects: float = 0.4,
        held_out: float = 0.0,
        block: int = 352,
        pipeline: Sequence[Any] = (),
        crowds: str | None = None,
        shape: str = "outline",
        core: float = 1.0,
        by_class: bool = False,
        zoom_jitter: float = _MAX_ZOOM_JITTER,
    ) -> None:
        from mmrsod.datasets.object_targets import ObjectTarget
        from mmrsod.labels import read_labels
        from mmrsod.labels.dataset import hold_out

        labelled = read_labels(
            labels, find_images(images), classes, area, crowds, for_training=True
        )
        training, _ = hold_out(labelled.images, held_out, block)
        target = ObjectTarget(shape, core, labelled.classes if by_class else ())
        super().__init__(training, bands, zoom, side, on_objects, pipeline, target)
        self.zoom_jitter = zoom_jitter
        if not self._sources_by_class:
            raise UserError(f"{labels} has no object within the labelled area to train on.")


@DATASETS.register_module()
class UnlabelledCropDataset(_CropDataset):
    """Random crops of images without labels, for `MeanTeacherHook`.

    Args:
        images: A folder of images, or one scene.
        zoom: Image pixels per crop pixel, by stem. Only these images are used.
        bands: The red, green and blue bands, or one band, counted from 1.
        side: The side of a crop, in pixels.
        held_out: By stem, the validation area to leave out, as WKT in pixel coordinates.
        pipeline: A training pipeline. Its loaders and strong augmentations are skipped.
    """

    def __init__(
        self,
        images: str,
        zoom: Mapping[str, float],
        bands: Sequence[int] | None = None,
        side: int = 192,
        held_out: Mapping[str, str] | None = None,
        pipeline: Sequence[Any] = (),
    ) -> None:
        import shapely

        from mmrsod.datasets.object_targets import ObjectTarget
        from mmrsod.geo.geometry import image_box
        from mmrsod.labels import LabelledImage

        paths = find_images(images)
        unlabelled = []
        for stem in zoom:
            with open_raster(paths[stem]) as raster:
                shape = raster.shape
            held_out_wkt = (held_out or {}).get(stem)
            area = image_box(shape) - shapely.from_wkt(held_out_wkt) if held_out_wkt else None
            unlabelled.append(LabelledImage(stem, paths[stem], shape, [], area))
        transforms = weak_augmentation(pipeline)
        super().__init__(
            unlabelled,
            bands,
            zoom,
            side,
            on_objects=0.0,
            pipeline=transforms,
            target=ObjectTarget(),
        )

"""Datasets of random crops, on and off objects, from images or scenes of any size."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from mmengine.dataset import Compose
from mmseg.registry import DATASETS
from numpy.typing import NDArray
from torch.utils.data import Dataset

from mmrsod.datasets.sod import SODDataset
from mmrsod.datasets.unlabelled import mild_steps
from mmrsod.imaging import MAX_PIXELS
from mmrsod.utils.digests import digest_of_file, digest_of_values
from mmrsod.utils.errors import UserError
from mmrsod.utils.threads import map_in_threads

if TYPE_CHECKING:  # every run imports this module, and few need shapely
    from mmrsod.imaging.labels import LabelledImage

_CACHED_PIXELS = 2**29  # 2 GiB with their validity; other images are read by windows
_MOST_ZOOM_CHANGE = 1.5
_MOST_SHIFT = 0.4  # of an object from its crop's centre, in sides


class _CropDataset(Dataset[Any]):
    """Every item is a new draw, turned by any angle, so train by iterations."""

    metainfo = SODDataset.METAINFO

    def __init__(
        self,
        images: Sequence["LabelledImage"],
        bands: Sequence[int] | None,
        zoom: float | Mapping[str, float],
        side: int,
        on_objects: float,
        pipeline: Sequence[Any],
    ) -> None:
        from mmrsod.datasets.crop_sources import CropSource

        zooms = zoom if isinstance(zoom, Mapping) else {image.stem: zoom for image in images}
        # No crop magnifies more than this, so no detail is lost.
        times = {stem: max(int(own / _MOST_ZOOM_CHANGE), 1) for stem, own in zooms.items()}
        sizes = {one.stem: math.prod(one.shape) / times[one.stem] ** 2 for one in images}
        small = [stem for stem, size in sizes.items() if size <= MAX_PIXELS]
        totals = np.cumsum([sizes[stem] for stem in small])
        cached = set(small[: totals.searchsorted(_CACHED_PIXELS)])
        self._sources: list[CropSource] = map_in_threads(
            lambda one: CropSource(one, bands, one.stem in cached, times[one.stem]),
            images,
            "Reading",
        )
        self._with_objects = [source for source in self._sources if len(source.object_points)]
        areas = np.array([source.area.area for source in self._sources])
        self._area_shares = areas / areas.sum()
        self.bands, self.zooms, self.side, self.on_objects = bands, zooms, side, on_objects
        self.pipeline = Compose(pipeline)

    def content_digest(self) -> str:
        """What a resumed run must find again."""
        contents = [
            (
                digest_of_file(Path(source.image.path)),
                [one.wkb_hex for one in (source.area, *source.image.objects)],
            )
            for source in self._sources
        ]
        return digest_of_values(contents, self.bands, dict(self.zooms))

    def __len__(self) -> int:
        return len(self._sources)

    def __getitem__(self, index: int) -> Any:
        from mmrsod.datasets.crops import Crop

        is_on_object = np.random.rand() < self.on_objects
        if is_on_object:
            source = self._with_objects[np.random.randint(len(self._with_objects))]
        else:
            source = self._sources[np.random.choice(len(self._sources), p=self._area_shares)]
        zoom = self.zooms[source.image.stem] * _MOST_ZOOM_CHANGE ** np.random.uniform(-1, 1)
        centre: NDArray
        if is_on_object:
            centre = source.object_points[np.random.randint(len(source.object_points))]
            centre = centre + np.random.uniform(-_MOST_SHIFT, _MOST_SHIFT, 2) * self.side * zoom
        else:
            centre = source.random_point()
        x, y = centre.clip(0, np.array(source.image.shape[::-1]) - 1).tolist()
        rgb, labels = source.cut(Crop((x, y), zoom, np.random.uniform(0, 360), self.side))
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


@DATASETS.register_module()
class ObjectCropDataset(_CropDataset):
    """Crops of the images that labels cover.

    Args:
        images, labels, classes, area, crowds: As for `mmrsod.train`.
        zoom: The image's pixels per pixel of a crop, for all images or by stem.
        side: Of a crop.
        on_objects: The share of crops that lie on an object. The rest lie anywhere.
        held_out, block: The share that `hold_out` keeps from training, and its blocks' side.
        pipeline: What follows the cutting, on a BGR image and labels of 0, 1 and 255.
    """

    def __init__(
        self,
        images: str,
        labels: str,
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
    ) -> None:
        from mmrsod.imaging.labels import find_images, read_labels
        from mmrsod.imaging.labels.holding_out import hold_out

        labelled = read_labels(labels, find_images(images), classes, area, crowds).images
        training = hold_out(labelled, held_out, block)[0]
        super().__init__(training, bands, zoom, side, on_objects, pipeline)
        if not self._with_objects:
            raise UserError(f"{labels} has no object within the labelled area to train on.")


@DATASETS.register_module()
class UnlabelledCropDataset(_CropDataset):
    """Crops from anywhere in images without labels, for `MeanTeacherHook`.

    Args:
        zoom: By stem, for each of the `images` that is taken.
        held_out: By stem, ground that is scored and so left out, as WKT in pixels.
        pipeline: A training pipeline, of which the `mild_steps` are taken.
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

        from mmrsod.imaging.labels import LabelledImage, find_images
        from mmrsod.imaging.labels.geometry import frame_of
        from mmrsod.imaging.sources import open_raster

        paths, unlabelled = find_images(images), []
        for stem in zoom:
            with open_raster(paths[stem]) as raster:
                shape = raster.shape
            scored = (held_out or {}).get(stem)
            area = frame_of(shape) - shapely.from_wkt(scored) if scored else None
            unlabelled.append(LabelledImage(stem, paths[stem], shape, [], area))
        super().__init__(unlabelled, bands, zoom, side, 0.0, mild_steps(pipeline))

"""Images without labels, viewed as a config views its training images."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.dataset import Compose
from mmseg.registry import DATASETS
from torch.utils.data import Dataset

from mmrsod.datasets.transforms.loading import IGNORE_INDEX, LoadSODImage
from mmrsod.imaging import load_image
from mmrsod.imaging.pairing import find_images
from mmrsod.utils.digests import find_copies
from mmrsod.utils.errors import UserError, count_of, raise_together
from mmrsod.utils.run_log import warn
from mmrsod.utils.threads import map_in_threads

_READERS = ("LoadImageFromFile", "LoadSODImage", "LoadAnnotations", "LoadSODMask")
_HARSH = ("RandomColours", "RandomBlurGamma", "PhotoMetricDistortion", "RandomMosaicView")


def mild_steps(pipeline: Sequence[Any]) -> list[Any]:
    """A training pipeline less its readers, and what would make a teacher's work harder."""
    return [step for step in pipeline if step["type"] not in _READERS + _HARSH]


@DATASETS.register_module()
class UnlabelledDataset(Dataset[Any]):
    """Its labels are 0, and 255 where an image has no data, so any training pipeline fits.

    Args:
        images: A folder of images, all decoded once when the dataset is built.
        pipeline: A training pipeline, of which the `mild_steps` are taken.
        bands: As for `SODDataset`.
        validation, test_images: A dataset and folders that are scored. Copies of their images
            are left out.
    """

    def __init__(
        self,
        images: str,
        pipeline: Sequence[Any] = (),
        bands: Sequence[int] | None = None,
        validation: dict[str, Any] | None = None,
        test_images: Sequence[str] = (),
    ) -> None:
        self.bands, self._read = bands, LoadSODImage()
        self.pipeline = Compose(mild_steps(pipeline))
        found = list(find_images(images).values())
        scored = [path for folder in test_images for path in find_images(folder).values()]
        scored += _images_of(validation) if validation else []
        copies = find_copies(found, scored)
        self.paths = [path for path in found if path not in copies]
        if not self.paths:
            raise UserError(
                f"Every image in {images} is one that the model is validated or tested on. Give "
                "other images.",
                "unlabelled",
            )
        if copies:
            count = count_of(len(copies), "unlabelled image")
            warn(f"Leaving out {count} that the model is validated or tested on.")
        faults = map_in_threads(self._fault_of, self.paths, "Checking the unlabelled images")
        raise_together([fault for fault in faults if fault])

    def _fault_of(self, path: Path) -> UserError | None:
        try:
            load_image(path, self.bands)
        except UserError as error:
            return error
        return None

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> Any:
        results = self._read.transform(dict(img_path=str(self.paths[index]), bands=self.bands))
        labels = np.zeros(results["img_shape"], np.uint8)
        if "ori_valid" in results:
            labels[~results["ori_valid"]] = IGNORE_INDEX
        return self.pipeline(results | dict(gt_seg_map=labels, seg_fields=["gt_seg_map"]))


def _images_of(settings: dict[str, Any]) -> list[Path]:
    dataset = DATASETS.build(settings)
    return [Path(dataset.get_data_info(index)["img_path"]) for index in range(len(dataset))]

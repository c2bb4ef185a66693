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
from mmrsod.imaging.duplicates import Fingerprint, fingerprint, repeats_any
from mmrsod.imaging.pairing import find_images
from mmrsod.utils.digests import digest_of_values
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
        validation, test_images: Datasets and folders that are scored. Copies of their images are
            left out, even if they were re-encoded, resized, flipped or turned.
    """

    def __init__(
        self,
        images: str,
        pipeline: Sequence[Any] = (),
        bands: Sequence[int] | None = None,
        validation: Sequence[dict[str, Any]] = (),
        test_images: Sequence[str] = (),
    ) -> None:
        self.bands, self._read = bands, LoadSODImage()
        self.pipeline = Compose(mild_steps(pipeline))
        found, faults = self._fingerprints(list(find_images(images).values()), "unlabelled")
        raise_together(faults)
        scored = [path for folder in test_images for path in find_images(folder).values()]
        scored += [path for dataset in validation for path in _images_of(dataset)]
        # A fault in one of those is for the test to report.
        is_copy = repeats_any(found, self._fingerprints(list(dict.fromkeys(scored)), "scored")[0])
        kept = [one for one, is_left_out in zip(found, is_copy, strict=True) if not is_left_out]
        self.paths = [one.path for one in kept]
        self._digest = digest_of_values(sorted(one.digest.hex() for one in kept))
        if not self.paths:
            raise UserError(
                f"Every image in {images} is one that the model is validated or tested on. Give "
                "other images.",
                "unlabelled",
            )
        if any(is_copy):
            count = count_of(sum(is_copy), "unlabelled image")
            warn(f"Leaving out {count} that the model is validated or tested on.")

    def _fingerprints(
        self, paths: list[Path], kind: str
    ) -> tuple[list[Fingerprint], list[UserError]]:
        def read(path: Path) -> Fingerprint | UserError:
            try:
                return fingerprint(path, self.bands, load_image(path, self.bands).rgb)
            except UserError as error:
                return error

        results = map_in_threads(read, paths, f"Reading the {kind} images")
        faults = [result for result in results if isinstance(result, UserError)]
        return [result for result in results if isinstance(result, Fingerprint)], faults

    def content_digest(self) -> str:
        """What a resumed run must find again."""
        return self._digest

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

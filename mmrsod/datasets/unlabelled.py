"""A dataset of images without labels, for semi-supervised training."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.dataset import Compose
from mmseg.registry import DATASETS
from torch.utils.data import Dataset

from mmrsod.datasets.transforms.loading import LoadSODImage
from mmrsod.imaging import load_image
from mmrsod.imaging.duplicates import Fingerprint, fingerprint, repeats_any
from mmrsod.imaging.folders import find_images
from mmrsod.imaging.masks import IGNORE_INDEX
from mmrsod.utils.errors import UserError, count_of, raise_together
from mmrsod.utils.files import digest_of_values
from mmrsod.utils.run_log import warn
from mmrsod.utils.threads import map_in_threads

_LOADERS = ("LoadImageFromFile", "LoadSODImage", "LoadAnnotations", "LoadSODMask")
_STRONG_AUGMENTATIONS = (
    "RandomColours",
    "RandomBlurGamma",
    "PhotoMetricDistortion",
    "RandomMosaicView",
)


def weak_augmentation(pipeline: Sequence[Any]) -> list[Any]:
    """Remove the loaders from a training pipeline, and the augmentations that hinder a teacher."""
    skipped = _LOADERS + _STRONG_AUGMENTATIONS
    return [transform for transform in pipeline if transform["type"] not in skipped]


@DATASETS.register_module()
class UnlabelledDataset(Dataset[Any]):
    """Images without labels, for `MeanTeacherHook`.

    Each gets a placeholder mask of 0, with 255 at nodata, so that any training pipeline works.

    Args:
        images: A folder of images, which are all checked when the dataset is built.
        pipeline: A training pipeline. Its loaders and strong augmentations are skipped.
        bands: As for `SODDataset`.
        validation: The configs of the validation datasets. Copies of their images are left out,
            even if they were re-encoded, resized, flipped or rotated.
        test_images: Folders of test images, whose copies are also left out.
    """

    def __init__(
        self,
        images: str,
        pipeline: Sequence[Any] = (),
        bands: Sequence[int] | None = None,
        validation: Sequence[dict[str, Any]] = (),
        test_images: Sequence[str] = (),
    ) -> None:
        self.bands = bands
        self._loader = LoadSODImage()
        self.pipeline = Compose(weak_augmentation(pipeline))
        found, errors = self._read_fingerprints(list(find_images(images).values()), "unlabelled")
        raise_together(errors)

        scored = [path for folder in test_images for path in find_images(folder).values()]
        scored += [path for dataset in validation for path in _list_dataset_images(dataset)]
        # An unreadable validation or test image is reported when it is scored.
        scored_fingerprints, _ = self._read_fingerprints(list(dict.fromkeys(scored)), "scored")
        is_copy = repeats_any(found, scored_fingerprints)
        kept = [image for image, left_out in zip(found, is_copy, strict=True) if not left_out]
        self.paths = [image.path for image in kept]
        self._digest = digest_of_values(sorted(image.digest.hex() for image in kept))
        if not self.paths:
            raise UserError(
                f"Every image in {images} is one that the model is validated or tested on. Give "
                "other images.",
                "unlabelled",
            )
        if any(is_copy):
            count = count_of(sum(is_copy), "unlabelled image")
            warn(f"Leaving out {count} that the model is validated or tested on.")

    def _read_fingerprints(
        self, paths: list[Path], kind: str
    ) -> tuple[list[Fingerprint], list[UserError]]:
        """Return the fingerprints of the readable images, and the errors of the others."""

        def read(path: Path) -> Fingerprint | UserError:
            try:
                return fingerprint(path, self.bands, load_image(path, self.bands).rgb)
            except UserError as error:
                return error

        results = map_in_threads(read, paths, f"Reading the {kind} images")
        errors = [result for result in results if isinstance(result, UserError)]
        return [result for result in results if isinstance(result, Fingerprint)], errors

    def content_digest(self) -> str:
        """Return a digest of the images, which must not change when a run resumes."""
        return self._digest

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> Any:
        results = self._loader.transform(dict(img_path=str(self.paths[index]), bands=self.bands))
        labels = np.zeros(results["img_shape"], np.uint8)
        if "ori_valid" in results:
            labels[~results["ori_valid"]] = IGNORE_INDEX
        return self.pipeline(results | dict(gt_seg_map=labels, seg_fields=["gt_seg_map"]))


def _list_dataset_images(dataset_cfg: dict[str, Any]) -> list[Path]:
    """Build a dataset from its config, and list its images."""
    dataset = DATASETS.build(dataset_cfg)
    return [Path(dataset.get_data_info(index)["img_path"]) for index in range(len(dataset))]

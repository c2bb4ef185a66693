"""Datasets of images and masks for salient object detection (SOD)."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from mmengine.logging import print_log
from mmseg.datasets import BaseSegDataset
from mmseg.registry import DATASETS

from mmrsod.datasets.input_size_check import check_input_size_is_applied
from mmrsod.datasets.transforms.loading import DECODED, LoadSODImage, LoadSODMask, Results
from mmrsod.imaging import BENCHMARKS, Pair, find_split, offline_copies, pair_folders
from mmrsod.imaging.audit import audit_pairs
from mmrsod.imaging.bands import check_bands
from mmrsod.imaging.folders import list_class_files, match_benchmark, stems_repeat
from mmrsod.utils.errors import UserError, check_choice, raise_together, some_of
from mmrsod.utils.run_log import warn
from mmrsod.utils.threads import map_in_threads

# Configs must name mmseg's loaders, because its inference APIs look for those exact names. The
# dataset replaces them, since mmseg would read the foreground of a 0/255 mask as `ignore_index`.
_OUR_LOADERS = {"LoadImageFromFile": "LoadSODImage", "LoadAnnotations": "LoadSODMask"}
# Arguments of mmseg's loaders, with the values that match what our loaders do anyway.
_HARMLESS_ARGUMENTS: dict[str, tuple[object, ...]] = dict(
    color_type=("color",),
    imdecode_backend=("cv2", "pillow"),
    ignore_empty=(False,),
    reduce_zero_label=(False, None),
    backend_args=(None,),
    file_client_args=(None,),
)


def _replace_mmseg_loader(transform: Any) -> Any:
    """Return our loader's config in place of mmseg's. Other transforms are unchanged."""
    if not (isinstance(transform, dict) and transform["type"] in _OUR_LOADERS):
        return transform
    replacement = dict(type=_OUR_LOADERS[transform["type"]])
    for name, value in transform.items():
        if name == "to_float32" and transform["type"] == "LoadImageFromFile":
            replacement[name] = value
        elif name != "type" and value not in _HARMLESS_ARGUMENTS.get(name, ()):
            raise UserError(
                f"{transform['type']}({name}={value!r}) has no meaning in a saliency dataset, "
                "which reads every image as three bands and every mask as two classes. Remove it."
            )
    return replacement


@DATASETS.register_module()
class SODDataset(BaseSegDataset):
    """Images and masks, paired by file stem. All files are checked when the dataset is built.

    Args:
        data_root: A folder in one of the known layouts, unless `data_prefix` is given.
        data_prefix: `img_path` and `seg_map_path`: any two folders, relative to `data_root`.
        split: `train`, `val` or `test`. `val` is held out from the training folders.
        val_fraction: The fraction of the training images to hold out. Use the same value for
            `train` and `val`. If either is 0, `mmrsod train` uses all images and does not validate.
        pipeline: The transforms. mmseg's two loaders are replaced by mmrsod's.
        bands: The images' red, green and blue bands, or one band, by_count from 1.
        in_memory: Keep all images and masks decoded in memory, at 4 bytes per pixel. On Linux
            the data loader's workers share them.
        kwargs: As for any mmseg dataset.
    """

    METAINFO: ClassVar = dict(
        classes=("background", "salient"), palette=[[0, 0, 0], [255, 255, 255]]
    )

    def __init__(
        self,
        data_root: str | None = None,
        data_prefix: dict[str, str] | None = None,
        split: str = "train",
        val_fraction: float = 0.0,
        pipeline: Sequence[Any] = (),
        bands: Sequence[int] | None = None,
        in_memory: bool = False,
        **kwargs: Any,
    ) -> None:
        check_input_size_is_applied()
        check_choice("split", split, ("train", "val", "test"))
        if not (isinstance(val_fraction, int | float) and 0 <= val_fraction < 1):
            raise UserError(f"val_fraction must be at least 0 and under 1, not {val_fraction!r}.")
        if split == "val" and not val_fraction:
            raise UserError(
                "The val split needs a val_fraction above 0. To train without validation under "
                "mmseg's train.py, also set val_dataloader, val_evaluator and val_cfg to None."
            )
        if kwargs.get("ann_file") or kwargs.get("reduce_zero_label"):
            raise UserError(f"{type(self).__name__} takes no ann_file or reduce_zero_label.")
        if data_prefix and set(data_prefix) != {"img_path", "seg_map_path"}:
            raise UserError(f"data_prefix needs img_path and seg_map_path, not {data_prefix}.")
        check_bands(bands)

        self.split = split
        self.val_fraction = val_fraction
        self.bands = bands
        self.source_split = "test" if split == "test" else "train"
        root = Path(data_root or ".").expanduser()
        if data_prefix:
            self.image_dir = root / data_prefix["img_path"]
            self.mask_dir = root / data_prefix["seg_map_path"]
        else:
            self.image_dir, self.mask_dir = find_split(root, self.source_split)
        if metainfo := self._extra_metainfo():
            kwargs["metainfo"] = dict(kwargs.get("metainfo") or {}, **metainfo)
        transforms = [_replace_mmseg_loader(transform) for transform in pipeline]
        super().__init__(data_root=str(root), pipeline=transforms, **kwargs)
        self._decoded: list[Results] = []
        if in_memory:
            self._decoded = map_in_threads(self._decode, range(len(self)), "Reading into memory")

    def _decode(self, index: int) -> Results:
        return LoadSODMask().transform(LoadSODImage().transform(self.get_data_info(index)))

    def prepare_data(self, idx: int) -> Any:
        if not self._decoded:
            return super().prepare_data(idx)
        return self.pipeline(self.get_data_info(idx) | {DECODED: self._decoded[idx]})

    def _extra_metainfo(self) -> dict[str, Any]:
        """Return what the metric and the hooks need to reread images and to name output files."""
        metainfo: dict[str, Any] = dict(bands=list(self.bands)) if self.bands else {}
        # Training sets have no outputs, and can be concatenated only if their metainfo is equal.
        if self.split != "train":
            images, masks = list_class_files(self.image_dir), list_class_files(self.mask_dir)
            if images or masks:
                roots = [str(self.image_dir), str(self.mask_dir)]
                metainfo |= dict(class_roots=roots, stems_repeat=stems_repeat(images))
        return metainfo

    def find_pairs(self) -> list[Pair]:
        """Pair all images with their masks, before any are held out."""
        pairs, _, unpaired_masks, errors = pair_folders(self.image_dir, self.mask_dir)
        raise_together(errors)
        if unpaired_masks:
            names = some_of([mask.name for mask in unpaired_masks])
            warn(f"Masks in {self.mask_dir} without an image are left out: {names}")
        return pairs

    def load_data_list(self) -> list[dict[str, Any]]:
        """List the samples of this split, after checking that every file can be read."""
        pairs = self.find_pairs()
        if self.split != "test" and self.val_fraction:
            held_out = self._choose_validation_stems([pair.stem for pair in pairs])
            is_val = self.split == "val"
            pairs = [pair for pair in pairs if (pair.stem in held_out) == is_val]
        print_log(f"Checking the {len(pairs)} {self.split} pairs in {self.image_dir}", "current")
        audit = audit_pairs(pairs, self.split, self.bands)
        raise_together(audit.errors)
        for warning in audit.warnings:
            warn(warning)
        return [
            dict(img_path=str(image), seg_map_path=str(mask), seg_fields=[], bands=self.bands)
            for _, image, mask in pairs
        ]

    def _choose_validation_stems(self, stems: list[str]) -> set[str]:
        """Choose the validation images by a hash of the stem, which is the same on any machine.

        An offline-augmented copy always goes to the same split as its original.
        """
        copies = offline_copies(stems)
        originals = sorted(
            set(stems) - set(copies),
            key=lambda stem: hashlib.sha256(stem.encode(errors="surrogateescape")).digest(),
        )
        count = max(round(self.val_fraction * len(originals)), 1)
        if count >= len(originals):
            raise UserError(
                f"{self.image_dir} has too few images to both train and validate. Add images, or "
                "set train_dataloader.dataset.val_fraction=0 to train without validation."
            )
        chosen = set(originals[:count])
        return {stem for stem in stems if copies.get(stem, stem) in chosen}


class BenchmarkDataset(SODDataset):
    """A public benchmark. It takes the arguments of `SODDataset`, with `data/NAME` as the root.

    It skips offline-augmented copies, and warns if a split does not have its official size.
    """

    NAME: ClassVar[str]

    def __init__(self, data_root: str | None = None, **kwargs: Any) -> None:
        super().__init__(data_root or f"data/{self.NAME}", **kwargs)

    def find_pairs(self) -> list[Pair]:
        pairs = super().find_pairs()
        # The pipelines flip and rotate on the fly; with the copies an epoch would be eight epochs.
        if self.source_split == "train" and (copies := offline_copies([p.stem for p in pairs])):
            warn(
                f"Leaving out {len(copies)} flipped and rotated copies among the {len(pairs)} "
                f"images in {self.image_dir}. SODDataset would keep them."
            )
            pairs = [pair for pair in pairs if pair.stem not in copies]
        if len(pairs) != BENCHMARKS[self.NAME][self.source_split]:
            name = self._identify_benchmark(len(pairs))
            if len(pairs) != (official := BENCHMARKS[name][self.source_split]):
                warn(
                    f"{self.image_dir} has {len(pairs)} images, but {name}'s official "
                    f"{self.source_split} split has {official}. Scores will not be comparable "
                    "with published ones."
                )
        return pairs

    def _identify_benchmark(self, count: int) -> str:
        """Identify the benchmark by its folder's name, or else by its number of images.

        A config for one benchmark is often pointed at another's folder.
        """
        folders = "/".join(self.image_dir.absolute().parts[-3:])  # a layout adds at most two
        words = re.findall(r"ORSI?[\W_]?4199|E?ORSSD", folders, re.IGNORECASE)
        by_name = [name for word in reversed(words) if (name := match_benchmark(word))]
        by_count = [name for name in BENCHMARKS if BENCHMARKS[name][self.source_split] == count]
        return [*by_name, *by_count, self.NAME][0]


@DATASETS.register_module()
class ORSSDDataset(BenchmarkDataset):
    """ORSSD (Li et al., 2019): 600 training and 200 test images."""

    NAME = "ORSSD"


@DATASETS.register_module()
class EORSSDDataset(BenchmarkDataset):
    """EORSSD (Zhang et al., 2021): 1400 training and 600 test images."""

    NAME = "EORSSD"


@DATASETS.register_module()
class ORSI4199Dataset(BenchmarkDataset):
    """ORSI-4199 (Tu et al., 2022): 2000 training and 2199 test images."""

    NAME = "ORSI-4199"

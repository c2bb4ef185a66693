"""Datasets of images and binary masks."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from mmengine.logging import print_log
from mmseg.datasets import BaseSegDataset
from mmseg.registry import DATASETS

from mmrsod.datasets.transforms.loading import DECODED, LoadSODImage, LoadSODMask, Results
from mmrsod.imaging import BENCHMARKS, Pair, find_split, offline_copies, pair_folders
from mmrsod.imaging.audit import audit_pairs
from mmrsod.imaging.bands import check_bands
from mmrsod.imaging.layouts import benchmark_named
from mmrsod.imaging.pairing import files_by_class, stems_repeat
from mmrsod.utils.errors import UserError, check_choice, raise_together, some_of
from mmrsod.utils.run_log import warn
from mmrsod.utils.threads import map_in_threads

# Configs must name mmseg's loaders, because its inference APIs look for those very names.
# Its mask loader would take all foreground of a 0/255 file for `ignore_index`.
_READERS = {"LoadImageFromFile": "LoadSODImage", "LoadAnnotations": "LoadSODMask"}
# The values of their arguments that ask for what our readers do anyway.
_HARMLESS_ARGUMENTS: dict[str, tuple[object, ...]] = dict(
    color_type=("color",),
    imdecode_backend=("cv2", "pillow"),
    ignore_empty=(False,),
    reduce_zero_label=(False, None),
    backend_args=(None,),
    file_client_args=(None,),
)


def _with_our_reader(step: Any) -> Any:
    if not (isinstance(step, dict) and step["type"] in _READERS):
        return step
    ours = dict(type=_READERS[step["type"]])
    for name, value in step.items():
        if name == "to_float32" and step["type"] == "LoadImageFromFile":
            ours[name] = value
        elif name != "type" and value not in _HARMLESS_ARGUMENTS.get(name, ()):
            raise UserError(
                f"{step['type']}({name}={value!r}) has no meaning in a saliency dataset, which "
                "reads every image as three bands and every mask as two classes. Remove it."
            )
    return ours


@DATASETS.register_module()
class SODDataset(BaseSegDataset):
    """Images and masks, paired by stem and all decoded once when the dataset is built.

    Args:
        data_root: A folder in one of the known layouts, unless `data_prefix` is given.
        data_prefix: `img_path` and `seg_map_path`: any two folders, relative to `data_root`.
        split: `train`, `test`, or `val`: the part of the training folders that `train` leaves out.
        val_fraction: How much that is. Give `train` and `val` the same value. With 0 for either,
            `mmrsod train` trains on every image and does not validate.
        bands: The images' red, green and blue bands, or one band, counted from 1.
        in_memory: Hold them decoded, at 4 bytes a pixel, which loader processes share on Linux.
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
        self.split, self.val_fraction, self.bands = split, val_fraction, bands
        self.source_split = "test" if split == "test" else "train"
        root = Path(data_root or ".").expanduser()
        self.image_dir, self.mask_dir = (
            (root / data_prefix["img_path"], root / data_prefix["seg_map_path"])
            if data_prefix
            else find_split(root, self.source_split)
        )
        if facts := self._facts_for_outputs():
            kwargs["metainfo"] = dict(kwargs.get("metainfo") or {}, **facts)
        steps = [_with_our_reader(step) for step in pipeline]
        super().__init__(data_root=str(root), pipeline=steps, **kwargs)
        self._decoded: list[Results] = []
        if in_memory:
            self._decoded = map_in_threads(self._decode, range(len(self)), "Reading into memory")

    def _decode(self, index: int) -> Results:
        return LoadSODMask().transform(LoadSODImage().transform(self.get_data_info(index)))

    def prepare_data(self, idx: int) -> Any:
        if not self._decoded:
            return super().prepare_data(idx)
        return self.pipeline(self.get_data_info(idx) | {DECODED: self._decoded[idx]})

    def _facts_for_outputs(self) -> dict[str, Any]:
        """For the metric and the hooks, which read the images again and name files after them."""
        facts: dict[str, Any] = dict(bands=list(self.bands)) if self.bands else {}
        # Training sets write nothing, and can be joined only if their metainfo is the same.
        if self.split != "train":
            images, masks = files_by_class(self.image_dir), files_by_class(self.mask_dir)
            if images or masks:
                roots = [str(self.image_dir), str(self.mask_dir)]
                facts |= dict(class_roots=roots, stems_repeat=stems_repeat(images))
        return facts

    def find_pairs(self) -> list[Pair]:
        pairs, _, lone_masks, errors = pair_folders(self.image_dir, self.mask_dir)
        raise_together(errors)
        if lone_masks:
            names = some_of([mask.name for mask in lone_masks])
            message = f"Masks in {self.mask_dir} without an image are left out: {names}"
            warn(message)
        return pairs

    def load_data_list(self) -> list[dict[str, Any]]:
        pairs = self.find_pairs()
        if self.split != "test" and self.val_fraction:
            held_out = self._held_out([pair.stem for pair in pairs])
            pairs = [pair for pair in pairs if (pair.stem in held_out) == (self.split == "val")]
        print_log(f"Checking the {len(pairs)} {self.split} pairs in {self.image_dir}", "current")
        audit = audit_pairs(pairs, self.split, self.bands)
        raise_together(audit.errors)
        for warning in audit.warnings:
            warn(warning)
        return [
            dict(img_path=str(image), seg_map_path=str(mask), seg_fields=[], bands=self.bands)
            for _, image, mask in pairs
        ]

    def _held_out(self, stems: list[str]) -> set[str]:
        """Choose by a hash of the stem: the same on every machine, and a copy with its original."""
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
    """A public benchmark, whose official counts are known."""

    NAME: ClassVar[str]

    def __init__(self, data_root: str | None = None, **kwargs: Any) -> None:
        super().__init__(data_root or f"data/{self.NAME}", **kwargs)

    def find_pairs(self) -> list[Pair]:
        pairs = super().find_pairs()
        # The recipes flip and turn as they go; with the copies an epoch would be eight epochs.
        if self.source_split == "train" and (copies := offline_copies([p.stem for p in pairs])):
            warn(
                f"Leaving out {len(copies)} flipped and turned copies among the {len(pairs)} "
                f"images in {self.image_dir}. SODDataset would keep them."
            )
            pairs = [pair for pair in pairs if pair.stem not in copies]
        if len(pairs) != BENCHMARKS[self.NAME][self.source_split]:
            name = self._benchmark_in_folder(len(pairs))
            if len(pairs) != (official := BENCHMARKS[name][self.source_split]):
                warn(
                    f"{self.image_dir} has {len(pairs)} images, but {name}'s official "
                    f"{self.source_split} split has {official}. Scores will not compare with "
                    "papers'."
                )
        return pairs

    def _benchmark_in_folder(self, count: int) -> str:
        """Identify the data by its folder's name, or else by its count.

        A config for one benchmark is often pointed at another's folder.
        """
        folders = "/".join(self.image_dir.absolute().parts[-3:])  # a layout is up to two deep
        words = re.findall(r"ORSI?[\W_]?4199|E?ORSSD", folders, re.IGNORECASE)
        named = [name for word in reversed(words) if (name := benchmark_named(word))]
        counted = [name for name in BENCHMARKS if BENCHMARKS[name][self.source_split] == count]
        return [*named, *counted, self.NAME][0]


@DATASETS.register_module()
class ORSSDDataset(BenchmarkDataset):
    NAME = "ORSSD"


@DATASETS.register_module()
class EORSSDDataset(BenchmarkDataset):
    NAME = "EORSSD"


@DATASETS.register_module()
class ORSI4199Dataset(BenchmarkDataset):
    NAME = "ORSI-4199"

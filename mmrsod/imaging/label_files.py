from mmrsod.labels.formats import CROWDS as CROWDS  # SHIM  # noqa  # fmt: skip
from mmrsod.labels.formats import check_label_paths as check_label_paths  # SHIM  # noqa  # fmt: skip
from mmrsod.labels.formats import is_label_folder as is_folder  # SHIM  # noqa  # fmt: skip
from mmrsod.labels.formats import is_mask_file as is_mask  # SHIM  # noqa  # fmt: skip
from mmrsod.labels.formats import find_annotation_files as outline_files  # SHIM  # noqa  # fmt: skip
from mmrsod.labels.formats import find_label_files as label_files  # SHIM  # noqa  # fmt: skip

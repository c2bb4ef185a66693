"""What the report takes for each dataset."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.groups import Groups

Images = dict[str, tuple[Path, Sequence[int] | None]]  # by stem: the file, and its bands


class DatasetReport(NamedTuple):
    evaluation: Evaluation
    images: Images  # may be empty
    size_bins: Sequence[float]
    groupings: Mapping[str, Groups]  # by what they go by: attribute, subfolder or group
    show: Sequence[str]  # the stems of the qualitative figure, unless it is to choose

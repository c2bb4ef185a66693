from mmrsod.formats.input_size import check_resumes_at_trained_size as check_resumes_at_trained_size  # SHIM  # noqa  # fmt: skip
from mmrsod.formats.input_size import size_override as size_override  # SHIM  # noqa  # fmt: skip
from mmrsod.datasets.input_size_check import CheckedPackSegInputs as CheckedPackSegInputs  # SHIM  # noqa  # fmt: skip

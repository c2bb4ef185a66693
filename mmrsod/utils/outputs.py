from mmrsod.outputs import OutputFolder as OutputFolder  # SHIM  # noqa  # fmt: skip
from mmrsod.outputs import StagingDir as Drafts  # SHIM  # noqa  # fmt: skip
from mmrsod.outputs import check_file as check_file  # SHIM  # noqa  # fmt: skip
from mmrsod.outputs import write_file as write_file  # SHIM  # noqa  # fmt: skip
from mmrsod.outputs import write_files as write_files  # SHIM  # noqa  # fmt: skip
from mmrsod.outputs import write_json as write_json  # SHIM  # noqa  # fmt: skip
from mmrsod.outputs import refuse_existing as check_are_new  # SHIM  # noqa  # fmt: skip
from mmrsod.outputs import create_new_files as creating  # SHIM  # noqa  # fmt: skip

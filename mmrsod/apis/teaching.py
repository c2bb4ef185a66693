from mmrsod.apis.training_options import add_teachers as add_teachers  # SHIM  # noqa  # fmt: skip
from mmrsod.apis.training_options import add_unlabelled as add_unlabelled  # SHIM  # noqa  # fmt: skip
from mmrsod.apis.training_options import whole_unlabelled_images as whole_unlabelled_images  # SHIM  # noqa  # fmt: skip

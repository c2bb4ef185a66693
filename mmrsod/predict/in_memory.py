from mmrsod.predict.inference import predict_array as predict_array  # SHIM  # fmt: skip
from mmrsod.predict.inference import predict_objects as find_in_image  # SHIM  # noqa  # fmt: skip

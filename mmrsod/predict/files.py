from mmrsod.predict.run import predict_files as predict_files  # SHIM  # fmt: skip

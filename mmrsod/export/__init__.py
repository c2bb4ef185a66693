"""Exports a model as an ONNX or OpenVINO graph, in float32 or int8."""

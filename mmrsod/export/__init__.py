"""Turns a model into an ONNX or OpenVINO graph."""

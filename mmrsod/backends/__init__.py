"""Backends run a trained model: on PyTorch, or as a graph on ONNX Runtime or OpenVINO.

Only `pytorch.py` imports torch, so import from the submodule that you need.
"""
